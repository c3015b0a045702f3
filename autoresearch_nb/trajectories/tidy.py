"""From what a file holds to a row for each attempt, with one meaning for each column."""

import re
from collections import defaultdict
from dataclasses import dataclass, field, replace
from functools import cache, partial
from typing import Any

import numpy as np
import pandas as pd

from autoresearch_nb._util.delimited import column_name
from autoresearch_nb._util.errors import InputError, suggest
from autoresearch_nb.trajectories import columns
from autoresearch_nb.trajectories.columns import Roles, as_numbers
from autoresearch_nb.trajectories.formatting import line_ranges
from autoresearch_nb.trajectories.inference import Decisions, choose_metric, infer_direction
from autoresearch_nb.trajectories.ordering import time_order
from autoresearch_nb.trajectories.readers.raw_log import LogSettings, RawLog
from autoresearch_nb.trajectories.segments import Segment, segment_numbers, segment_settings
from autoresearch_nb.trajectories.vocabulary import Direction, decision, is_label, key_name, named, words

COLUMNS = ("iteration", "metric", "status", "description", "segment")
_EVIDENCE = 20_000  # rows that are enough to infer from


@dataclass(frozen=True)
class TidyLog:
    frame: pd.DataFrame
    statuses: pd.Categorical
    segments: list[Segment]
    metric: str | None
    metric_choices: list[str]
    """The columns that could each be the metric, if the log leaves that open."""
    numeric: list[str]
    skipped: dict[int, str]
    notes: list[str]
    parts: dict[int, "TidyLog"] = field(default_factory=dict)
    """By segment, if each was read by itself and so has its own metric and notes."""


def tidy(raw: RawLog, name: str, metric: str | None, direction: Direction | None) -> TidyLog:
    roles = _clean_rows(raw)
    frame = raw.frame
    values = cache(partial(as_numbers, raw))
    descriptions = _filled(frame[roles.description]) if roles.description else ""
    rows = pd.DataFrame({"status": _statuses(raw, roles.status), "description": descriptions}, copy=False)
    counts = _label_numbers(frame, roles.iteration)
    candidates = [column for column in roles.numeric if column not in raw.not_metrics]
    names = [column_name(settings.metric_name) for settings in raw.settings.values()]

    # Segments depend a little on the metric, and the choice of metric on segments: a first cut does without it.
    statuses = rows["status"].iloc[:_EVIDENCE]
    rough = Decisions(statuses, (statuses == "baseline").astype(int).cumsum())
    choices = choose_metric(candidates, lambda column: np.asarray(values(column))[:_EVIDENCE], rough, names)
    column = _requested_column(raw, name, metric, roles.numeric, choices) if metric else next(iter(choices), None)
    rows["metric"] = values(column) if column else np.nan
    if column:
        raw.notes += columns.number_notes(raw, column, rows["metric"], rows.index[rows["status"] == "crash"])
    _mark_failures(rows)
    _mark_baseline(rows)
    rows["segment"] = segment_numbers(raw, rows, _restarts(frame, roles.iteration, counts))
    rows["iteration"] = _iterations(counts)
    if roles.iteration:
        _note_duplicates(raw, roles.iteration, rows)

    is_main = column is None or column in (*choices, *names)
    segments = [
        _segment(number, span, settings if is_main else LogSettings(title=settings.title), column)
        for number, (span, settings) in enumerate(segment_settings(raw, rows["segment"].to_numpy()))
    ]
    segments = _with_directions(segments, rows, direction)
    ours = rows[list(COLUMNS)].astype({"status": str, "description": str})
    whole = pd.concat([ours, _other_columns(raw, roles, rows, column), rows.index.to_series(name="line")], axis=1)
    whole.index = pd.RangeIndex(len(whole))
    numeric = [each for each in candidates if not is_label(each)]
    open_choices = choices if len(choices) > 1 and not metric else []
    skipped = dict(sorted(raw.skipped.items()))
    return TidyLog(whole, pd.Categorical(rows["status"]), segments, column, open_choices, numeric, skipped, raw.notes)


def _clean_rows(raw: RawLog) -> Roles:
    """Mend the rows, drop those that are no attempts and put them in order. Returns what the columns are."""
    roles = columns.find_roles(raw.frame)
    if roles.status and columns.realign(raw, roles.status):
        roles = columns.find_roles(raw.frame)
    frame = raw.frame
    if roles.status and roles.description:
        # Prose that has a delimiter in it, or a spreadsheet's row of totals.
        is_bare = raw.distinct(roles.status)[0] < 0
        if 0 < is_bare.sum() < len(frame) / 2:
            bare = frame[is_bare]
            is_stray = bare[roles.description].isna() & _label_numbers(bare, roles.iteration).isna()
            raw.skipped.update(dict.fromkeys(bare.index[is_stray], "not a row"))
            raw.frame = frame = frame.drop(index=bare.index[is_stray])
    counts = _label_numbers(frame, roles.iteration)
    is_shuffled = not counts.is_monotonic_increasing and counts.notna().all() and counts.is_unique
    if is_shuffled and len(raw.settings) < 2 and not raw.restarts:
        raw.frame = frame.loc[counts.sort_values().index]
        raw.notes.append(f"The rows were not in the order of `{roles.iteration}`, and are sorted by it.")
    elif len(frame) > 1 and len(raw.settings) < 2 and not raw.restarts and counts.isna().all():
        _put_oldest_first(raw, is_decided=roles.status is not None)
    return roles


def _put_oldest_first(raw: RawLog, *, is_decided: bool) -> None:
    """A loop's rows are only turned round: clocks that disagree must not shuffle its decisions."""
    frame = raw.frame
    for column in named(frame, "time")[:1]:
        ends = time_order(frame[column].iloc[[0, -1]])
        if is_decided and (ends is None or ends[0] == frame.index[0]):
            return
        order = time_order(frame[column])
        if order is not None and not order.equals(frame.index) and (not is_decided or order.equals(frame.index[::-1])):
            raw.frame = frame.loc[order]
            raw.notes.append(f"The rows were not listed oldest first, and are put in the order of `{column}`.")


def _filled(cells: "pd.Series[Any]") -> "pd.Series[str]":
    is_whole = pd.api.types.infer_dtype(cells, skipna=False) == "string"  # far quicker than looking for gaps
    return (cells if is_whole and cells.dtype == object else cells.fillna("")).astype(str)


def _statuses(raw: RawLog, column: str | None) -> "pd.Series[str]":
    """As categories, which are quick to compare."""
    frame = raw.frame
    codes, texts = raw.distinct(column) if column else pd.factorize(pd.Series(np.nan, index=frame.index))
    ours = [*(columns.status_of(str(text), column or "") for text in texts), ""]
    if set(words("own_columns")) <= set(frame.columns):  # what our loop rejects was never measured against the best
        ours = [text if text == "rejected" else status for text, status in zip([*texts, ""], ours, strict=True)]
    statuses = pd.Categorical(ours, categories=list(dict.fromkeys([*ours, "crash", "baseline"])))
    return pd.Series(statuses.take(codes), index=frame.index)


def _label_numbers(frame: pd.DataFrame, column: str | None) -> "pd.Series[float]":
    """The number in each row's label, such as 7 for "7b" and for "exp_007"."""
    if column is None:
        return pd.Series(np.nan, index=frame.index)
    if not columns.is_text(frame[column]):
        return frame[column].astype(float)
    return frame[column].str.extract(r"^[a-zA-Z#_ -]*(\d{1,9})(?:[a-z]|[-_.,].*)?$")[0].astype(float)


def _restarts(frame: pd.DataFrame, column: str | None, counts: "pd.Series[float]") -> "pd.Series[bool]":
    """Where the count starts again. "check_001" after "try_004" is only another series."""
    known = counts.ffill()
    restarts = (known < known.shift()) & (known <= 1)
    if column and columns.is_text(frame[column]) and restarts.any():
        restarts &= frame[column].str.match(r"\d", na=False).astype(bool) | frame[column].duplicated()
    return restarts


def _note_duplicates(raw: RawLog, column: str, rows: pd.DataFrame) -> None:
    labels = raw.frame[column]
    if not columns.is_text(labels) and (labels.diff().iloc[1:] > 0).all():
        return
    attempts = pd.DataFrame({"label": labels, "segment": rows["segment"]})[rows["status"] != "baseline"].dropna()
    if lines := list(attempts.index[attempts.duplicated()]):
        raw.notes.append(f"`{column}` repeats an earlier number on {line_ranges(lines)}. Each row counts.")


def _iterations(counts: "pd.Series[float]") -> "pd.Series[int]":
    """The log's own numbers if they rise from row to row, and otherwise the positions from 0."""
    is_rising = (counts.round() == counts).all() and (counts.diff().iloc[1:] > 0).all() and counts.max() < 1e9
    return counts.astype("int64") if is_rising else pd.Series(np.arange(len(counts)), index=counts.index)


def _requested_column(raw: RawLog, name: str, metric: str, numeric: list[str], choices: list[str]) -> str:
    column = next((each for each in (metric, column_name(metric), key_name(metric)) if each in raw.frame), None)
    if column in numeric:
        return str(column)
    if choices and any(column_name(metric) == column_name(each.metric_name) for each in raw.settings.values()):
        return choices[0]
    problem = f"no column {metric!r}" if column is None else f"no numbers in the column {metric!r}"
    raise InputError(f"metric: {name} has {problem}. {suggest(metric, numeric) if numeric else 'Leave metric out.'}")


def _mark_baseline(rows: pd.DataFrame) -> None:
    """A first row that was neither kept nor discarded is where the others started from."""
    statuses = rows["status"]
    if len(rows) < 2 or pd.isna(rows["metric"].iloc[0]) or decision(statuses.iloc[0]) or statuses.iloc[1] == "baseline":
        return
    is_called_so = re.match(r"(?i)\W*baseline\b", rows["description"].iloc[0])
    if (is_called_so or not statuses.iloc[0]) and statuses.isin(["keep", "discard"]).any():
        rows.loc[rows.index[0], "status"] = "baseline"


def _mark_failures(rows: pd.DataFrame) -> None:
    """A 0 on a row where nothing was measured only fills the cell."""
    is_blank = rows["metric"].isna() | (rows["metric"] == 0)
    statuses = rows["status"][is_blank]
    spelt = {status: column_name(status) for status in statuses.unique()}
    failed = [status for status, word in spelt.items() if word in words("failures")]
    unmeasured = ["crash", *failed, *(status for status, word in spelt.items() if word in words("unmeasured"))]
    rows.loc[statuses.index[statuses.isin(unmeasured)], "metric"] = np.nan
    rows.loc[statuses.index[statuses.isin(failed)], "status"] = "crash"


def _segment(number: int, rows: slice, settings: LogSettings, column: str | None) -> Segment:
    name = re.sub(r"(?i)(?:(?<!\W)\W++|^)\w+[ _]is[ _]better\W*", " ", settings.metric_name).strip()
    name = name or column or "metric"
    return Segment(number, rows, name, settings.direction, title=settings.title, noise=settings.noise)


def _with_directions(segments: list[Segment], rows: pd.DataFrame, given: Direction | None) -> list[Segment]:
    """Unless one is given, a direction is inferred where none is declared. Segments of one metric pool evidence."""
    if given:
        return [replace(segment, direction=given) for segment in segments]
    undirected = defaultdict(list)
    for segment in segments:
        if segment.direction is None:
            undirected[segment.metric_name].append(segment.number)
    directed = list(segments)
    for name, numbers in undirected.items():
        own = rows.iloc[np.flatnonzero(rows["segment"].isin(numbers))[:_EVIDENCE]]
        direction, evidence = infer_direction(name, own["metric"].to_numpy(), Decisions(own["status"], own["segment"]))
        for number in numbers:
            directed[number] = replace(segments[number], direction=direction, inferred_from=evidence)
    return directed


def _other_columns(raw: RawLog, roles: Roles, rows: pd.DataFrame, metric: str | None) -> pd.DataFrame:
    """The log's other columns. One whose name or meaning we have taken over stays as logged_<name>, if it differs."""
    frame, kept = raw.frame, {}
    for name in frame.columns:
        cells = frame[name]
        if name == roles.description or name == metric == "metric":
            continue
        if name == roles.status:
            codes = pd.Series(raw.distinct(name)[0]).drop_duplicates()
            firsts = cells.iloc[codes.index[codes >= 0]]
            is_failure = firsts.astype(str).str.lower().isin(words("failures"))  # a crash on some rows only
            if (is_failure | (firsts.astype(str).str.lower() != rows["status"][firsts.index].astype(str))).any():
                kept["logged_status"] = cells
        elif name == roles.iteration:
            is_lettered = columns.is_text(cells) and cells.str.contains(r"[^\d.,]").any()
            if is_lettered or not (as_numbers(raw, name) == rows["iteration"]).all():
                kept["logged_iteration"] = cells
        elif name != "segment" or not (as_numbers(raw, name).fillna(rows["segment"]) == rows["segment"]).all():
            cells = rows["metric"] if name == metric else _typed(raw, name, roles)
            kept[f"logged_{name}" if name in (*COLUMNS, "line") else name] = cells
    return pd.DataFrame(kept, index=frame.index, copy=False)


def _typed(raw: RawLog, name: str, roles: Roles) -> "pd.Series[Any]":
    """As numbers if that loses nothing."""
    cells = raw.frame[name]
    if name in roles.numeric and columns.is_text(cells) and not is_label(name):
        values = as_numbers(raw, name)
        cells = cells if columns.unread_lines(raw, name, values) else values
    return whole_if_possible(cells)


def whole_if_possible(cells: "pd.Series[Any]") -> "pd.Series[Any]":
    if cells.dtype.kind != "f":
        return cells.infer_objects()
    values = cells.to_numpy()
    is_whole = len(values) > 0 and all((np.trunc(part) == part).all() for part in (values[:100], values))
    return cells.astype("int64") if is_whole and np.abs(values).max() < 2**53 else cells
