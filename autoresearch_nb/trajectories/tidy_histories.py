"""From a tool's trials or curves to the table that a loop's log becomes. Each study or run is a segment."""

from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from autoresearch_nb._util.delimited import column_name
from autoresearch_nb._util.errors import InputError, suggest
from autoresearch_nb._util.text import counted
from autoresearch_nb.trajectories.formatting import line_ranges, number, short_list
from autoresearch_nb.trajectories.metric_names import (
    is_counter,
    is_quality,
    is_setting,
    likeliest,
    split_of,
    without_split,
)
from autoresearch_nb.trajectories.readers.history import History
from autoresearch_nb.trajectories.segments import Segment
from autoresearch_nb.trajectories.tidy import COLUMNS, TidyLog, whole_if_possible
from autoresearch_nb.trajectories.vocabulary import Direction, direction_by_name, is_label, key_name, words

_PREFIXES = ("metrics.", "user_attrs_", "value_")  # that a tool's export puts before a metric's own name


def tidy_histories(histories: list[History], name: str, metric: str | None, direction: Direction | None) -> TidyLog:
    histories = [each for each in histories if len(each.frame)] or histories[-1:]
    if not histories:
        raise InputError(f"{name} has no study or run yet. Read it again when one has begun.")
    parts: dict[int, TidyLog] = {}
    frames, segments, lacking, count, start = [], [], [], 0, 0
    for history in histories:
        column = _named_column(history, metric) if metric else None
        if metric and column is None:
            lacking.append(history.title)
            count += 1
            continue
        part = _tidy(history, column, direction)
        frames.append(part.frame.assign(segment=part.frame["segment"] + count))
        for each in part.segments:
            rows = slice(start + each.rows.start, start + each.rows.stop)
            segments.append(replace(each, number=count, rows=rows))
            parts[count] = part
            count += 1
        start += len(part.frame)
    numeric = list(dict.fromkeys(column for each in histories for column in _numeric(each)))
    if not parts:
        mend = suggest(str(metric), numeric) if numeric else "Leave metric out."
        raise InputError(f"metric: {name} has no numbers in a column {metric!r}. {mend}")
    last = parts[segments[-1].number]
    notes = [*last.notes, *([f"Left out, as they have no `{metric}`: {short_list(lacking)}."] if lacking else [])]
    frame = pd.concat(frames, ignore_index=True)
    frame = frame[[*frame.columns.drop("line"), "line"]]
    return replace(
        last,
        frame=frame,
        statuses=pd.Categorical(frame["status"]),
        segments=segments,
        numeric=numeric,
        notes=notes,
        parts=parts,
    )


def _numeric(history: History) -> list[str]:
    frame = history.frame
    names = (name for name in frame.columns if frame[name].dtype.kind == "f" and name != history.counter)
    return [name for name in names if name in history.objectives or (frame[name].count() and not is_label(name))]


def _own_name(column: str) -> str:
    return next((column.removeprefix(prefix) for prefix in _PREFIXES if column.startswith(prefix)), column)


def _named_column(history: History, metric: str) -> str | None:
    numeric, spellings = _numeric(history), (metric, column_name(metric), key_name(metric))
    alike = (name for name in numeric if _own_name(name) in map(_own_name, spellings))
    return next((name for name in spellings if name in numeric), None) or next(alike, None)


def _choices(history: History) -> list[str]:
    """More than one means that it is ambiguous."""
    numeric, frame = _numeric(history), history.frame
    if objectives := [name for name in history.objectives if name in numeric]:
        return objectives
    names = [name for name in numeric if name not in history.not_metrics]
    if history.kind == "curve":
        # A test at the end is no curve.
        curves = [name for name in names if frame[name].count() > 1 or split_of(name) == "validation"]
        choices = likeliest([name for name in curves if not is_setting(name)] or names, of_tool=True)
        # The loss is what trainers watch, unless they are told otherwise.
        return [name for name in choices if without_split(name) == ("loss",)] or choices
    # What only a few runs have, such as a parent's summary, does not rank the others.
    most = max((frame[name].count() for name in names), default=0)
    usual = [name for name in names if 2 * frame[name].count() >= most and not is_setting(name)]
    return sorted(likeliest(usual or names, of_tool=True), key=lambda name: -frame[name].count())


def _tidy(history: History, asked: str | None, given: Direction | None) -> TidyLog:
    choices = [asked] if asked else _choices(history)
    column, notes = next(iter(choices), None), list(history.notes)
    shape = _curve_rows if history.kind == "curve" else _trial_rows
    rows, others = shape(history, column, notes)
    values = others[column] if column else pd.Series(np.nan, index=others.index)
    if len(broken := rows["iteration"][np.isinf(values)]):
        place = f"{history.counter or 'step'} " if history.kind == "curve" else "#"
        notes.append(f"`{column}` is NaN or infinite {counted(len(broken), 'time')}, first at {place}{broken.iloc[0]}.")
    rows["metric"] = values.where(np.isfinite(values))
    others = others.replace([np.inf, -np.inf], np.nan).drop(columns=["metric"] if column == "metric" else [])
    others = pd.DataFrame(
        {name: cells if name == column else whole_if_possible(cells) for name, cells in others.items()},
        index=others.index,
    )
    others = others.rename(columns={name: f"logged_{name}" for name in (*COLUMNS, "line")} | {"iteration": "iter"})
    frame = pd.concat([rows[list(COLUMNS)], others, rows["line"]], axis=1).astype({"status": str, "description": str})

    name = _own_name(column or "metric")
    declared = given or history.objectives.get(column or "")
    direction = declared or direction_by_name(name)
    whole = Segment(0, slice(0, 0), name, direction, "the metric's name" if direction and not declared else "")
    whole = replace(whole, kind=history.kind, counter=history.counter or "step", title=history.title)
    edges = [0, *(np.flatnonzero(np.diff(rows["segment"])) + 1).tolist(), len(rows)]
    segments = [replace(whole, number=at, rows=slice(*edges[at : at + 2])) for at in range(len(edges) - 1)]
    if not asked and len(choices) == 1:
        rest = [each for each in _numeric(history) if each != column and each not in history.not_metrics]
        if rest := list(filter(is_quality, rest)):
            notes.append(f"It also has {short_list(rest)}; choose one with metric=.")
    if history.hides_nan and (
        empty := [each for each in frame.columns if is_quality(each) and not frame[each].count()]
    ):
        notes += [f"There are no numbers in {short_list(empty)}."] if history.kind == "curve" and column else []
    open_choices = choices if len(choices) > 1 else []
    statuses, skipped = pd.Categorical(frame["status"]), dict(sorted(history.skipped.items()))
    return TidyLog(frame, statuses, segments, column, open_choices, _numeric(history), skipped, notes)


def _trial_rows(history: History, column: str | None, notes: list[str]) -> tuple[pd.DataFrame, pd.DataFrame]:
    frame = history.frame
    states = [state.strip().lower() for state in history.states or [""] * len(frame)]
    rows = pd.DataFrame({"line": frame.index, "segment": 0, "description": history.descriptions or ""})
    rows["status"] = pd.Series(
        ["crash" if state in words("states", "failed") else state for state in states], dtype=str
    )
    frame = frame.reset_index(drop=True)
    counts = frame[history.counter] if history.counter else None
    is_own = counts is not None and counts.is_monotonic_increasing and (counts.round() == counts).all()
    rows["iteration"] = counts.astype("int64") if counts is not None and is_own else np.arange(len(frame))
    if column:
        is_unfinished = rows["status"].isin(["crash", *words("states", "unfinished")]) & frame[column].notna()
        if is_unfinished.any():
            kinds = short_list(
                f"{count:,} {word}" for word, count in rows["status"][is_unfinished].value_counts().items()
            )
            notes.append(f"Only trials that finished well count. These have a value, and do not: {kinds}.")
    return rows, frame.drop(columns=["status"] if history.states else [], errors="ignore")


def _curve_rows(history: History, column: str | None, notes: list[str]) -> tuple[pd.DataFrame, pd.DataFrame]:
    frame, counter = history.frame, history.counter or "step"
    steps = frame[counter] if history.counter else pd.Series(np.nan, index=frame.index)
    is_measured = frame[column].notna().to_numpy() if column else np.ones(len(frame), dtype=bool)
    lines = frame.index[steps.isna().to_numpy() & is_measured]
    if 0 < len(lines) < is_measured.sum() / 2:  # such as a mean at the end
        history.skipped.update(dict.fromkeys(lines, f"no {counter}"))
        return _curve_rows(replace(history, frame=frame.drop(index=lines)), column, notes)
    if len(lines):
        notes.append(f"There is no {counter} on {line_ranges(lines)}, so the one before is taken.")
    steps = steps.ffill().fillna(0)
    segments = _restarts(steps.to_numpy(), is_measured)
    frame = _by_step(frame.rename(columns={"line": "logged_line"}).assign(line=frame.index), steps, segments, column)
    rows = pd.DataFrame({"line": frame.pop("line").astype("int64"), "status": "", "description": ""})
    rows["segment"], rows["iteration"] = (frame.index.get_level_values(level) for level in (0, 1))
    rows, frame = rows.reset_index(drop=True), frame.reset_index(drop=True)
    rows["iteration"] = whole_if_possible(rows["iteration"])
    if column:
        notes += _gaps(history, column, rows, frame[column].notna())
    return rows, frame


def _restarts(steps: NDArray[np.float64], is_measured: NDArray[np.bool_]) -> NDArray[np.int64]:
    """For each row, how often training has begun again. Other metrics may count other steps, so they have no say."""
    starts, at = np.zeros(len(steps), dtype=np.int64), np.flatnonzero(is_measured)
    first = steps[at[0]] if len(at) else 0
    for drop in np.flatnonzero(np.diff(steps[at]) < 0):
        before, after = at[drop], at[drop + 1]
        if steps[after] <= first:  # and otherwise it goes on from a checkpoint
            starts[before + 1 + np.argmax(np.diff(steps[before : after + 1]) < 0)] = 1
            first = steps[after]
    return np.cumsum(starts)


def _by_step(
    frame: pd.DataFrame, steps: "pd.Series[float]", segments: NDArray[np.int64], column: str | None
) -> pd.DataFrame:
    """A row for each step, though training and validation are logged apart. A value that comes again gets another."""
    frame = frame.set_axis(pd.MultiIndex.from_arrays([segments, steps.to_numpy()]))
    if frame.index.is_unique or (column and frame[column].notna().all()):
        return frame.iloc[np.lexsort((steps.to_numpy(), segments))]

    def numbered(cells: "pd.Series[float]") -> "pd.Series[float]":
        turn = cells.groupby(level=[0, 1]).cumcount().to_numpy()
        return cells.set_axis(pd.MultiIndex.from_arrays([*map(cells.index.get_level_values, (0, 1)), turn]))

    shared = [name for name in frame.columns if name == "line" or is_counter(name) or frame[name].dtype.kind == "O"]
    firsts = frame[shared].groupby(level=[0, 1]).first()
    values = {name: numbered(frame[name].dropna()) for name in frame.columns if name not in shared}
    merged: pd.DataFrame = pd.concat({**values, "line": numbered(firsts["line"])}, axis=1).sort_index()
    merged[shared] = firsts.reindex(merged.droplevel(2).index).set_axis(merged.index)
    if column in values:
        merged["line"] = numbered(frame["line"][frame[column].notna()]).reindex(merged.index).fillna(merged["line"])
    return merged[frame.columns]


def _gaps(history: History, column: str, rows: pd.DataFrame, is_measured: "pd.Series[bool]") -> list[str]:
    counter, measured, notes = history.counter, rows[is_measured], []
    if again := int(measured.duplicated(["segment", "iteration"]).sum()):
        notes.append(f"`{column}` comes again for the same {counter} {counted(again, 'time')}. Each value counts.")
    if history.hides_nan and len(measured):
        own, end = measured["iteration"][measured["segment"] == rows["segment"].iloc[-1]], rows["iteration"].iloc[-1]
        was_always_there = is_measured.is_monotonic_decreasing and not is_measured.iloc[-1]
        if len(own) > 1 and end - own.iloc[-1] > (0 if was_always_there else own.diff().max()):
            span = f"after {counter} {number(own.iloc[-1])}, though the log goes on to {number(end)}"
            notes.append(f"`{column}` has no number {span}. Training may have diverged.")
    return notes
