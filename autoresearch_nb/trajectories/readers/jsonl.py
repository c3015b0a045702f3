"""A log in JSON: an object on each line, a list of objects, or a handoff, which has settings and no rows."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import pandas as pd

from autoresearch_nb._util import limits
from autoresearch_nb.trajectories.formatting import short_list
from autoresearch_nb.trajectories.readers.dataframe import as_text
from autoresearch_nb.trajectories.readers.raw_log import LogSettings, RawLog
from autoresearch_nb.trajectories.vocabulary import key_name, known_names, named

Entry = dict[str, Any]

_METRIC_GROUPS = ("metrics", "results", "scores")  # their members become columns under their own names


def is_json(text: str) -> bool:
    # A log that was cut at the top starts in the middle of a line, so the second line may be the first whole one.
    return re.match(r'(?:\s*(?:#|//|```).*\n)*\s*(?:\[\s*[{\]]|\{\s*["}])|.*\}\s*\n\s*\{"', text[:100_000]) is not None


def _renamed(entry: Mapping[str, Any]) -> Entry:
    return {key_name(key): value for key, value in entry.items()}


def _objects(text: str, skipped: dict[int, str]) -> Iterator[tuple[int, Entry]]:
    """Each object with its line number. Objects that are printed over several lines are taken too."""
    decoder, start, line, counted_to = json.JSONDecoder(strict=False), 0, 1, 0
    line_start, line_end, whole_line = 0, 0, ""
    filled = re.compile(r"[^\s,\[\]\x1a]")
    while found := filled.search(text, start):
        line += text.count("\n", counted_to, found.start())
        counted_to = found.start()
        if counted_to >= line_end:  # a line is cut out once, however many objects it holds
            line_start, line_end = counted_to, text.find("\n", counted_to) % (len(text) + 1)
            whole_line = text[line_start:line_end].rstrip()
        try:
            # A torn line must not borrow the next one's end.
            if counted_to - line_start == len(whole_line) - 1 and whole_line.endswith("{"):
                entry, start = decoder.raw_decode(text, counted_to)
            else:
                entry, end = decoder.raw_decode(whole_line, counted_to - line_start)
                start = line_start + end
        except (ValueError, RecursionError):
            entry, start = None, line_end
        if isinstance(entry, dict):
            yield line, _renamed(entry)
        elif not text.startswith(("#", "//", "```"), counted_to):
            skipped[line] = "half written" if line_end == len(text) and entry is None else "not a JSON object"
            start = max(start, line_end)


def handoff(text: str) -> Entry | None:
    """The object, if the text is one that ends a stage: it has a config, and no list of attempts."""
    try:
        whole = json.loads(text) if len(text) < 1_000_000 else None
    except (ValueError, RecursionError):
        return None
    entry = _renamed(whole) if isinstance(whole, dict) else {}
    is_handoff = isinstance(entry.get("config"), dict) and not {"source", "version"}.isdisjoint(entry)
    return {**entry, "config": _renamed(entry["config"])} if is_handoff else None


def _attempts_in(entry: Entry, notes: list[str]) -> list[Entry]:
    """The rows, if the object is a wrapper around them, or has a list of numbers for each column."""
    lists = {name: each for name, each in entry.items() if isinstance(each, list) and each}
    tables = {name: each for name, each in lists.items() if all(isinstance(row, dict) for row in each)}
    longest = max(tables, key=lambda name: len(tables[name]), default="")
    rows = [_renamed(row) for row in tables.get(longest, [])]
    is_attempt = bool(named(entry, "status") and named(entry, "metric", "likely_metric"))
    if rows and (len(known_names().intersection(rows[0])) >= 2 or (not is_attempt and _has_float(rows[0]))):
        beside = {name: each[0] for name, each in tables.items() if name != longest}
        beside |= {name: each for name, each in entry.items() if isinstance(each, dict)}
        measures = {name for name, value in rows[0].items() if isinstance(value, float)}
        if unread := [f"`{name}`" for name, each in beside.items() if measures.intersection(_renamed(each))]:
            notes.append(f"The rows are those of `{longest}`. The numbers in {short_list(unread)} are not read.")
        return rows
    series = {name: each for name, each in lists.items() if all(isinstance(value, int | float) for value in each)}
    if series and len(series) == len(entry) and len({len(each) for each in series.values()}) == 1:
        return [dict(zip(series, values, strict=True)) for values in zip(*series.values(), strict=True)]
    return []


def _has_float(entry: Entry) -> bool:
    return any(isinstance(value, float) for value in entry.values())


def _is_config(entry: Entry) -> bool:
    if "type" in entry:
        return str(entry["type"]).lower() in ("config", "init")
    is_numbered_row = bool(named(entry, "iteration", "step")) and _has_float(entry)
    return bool(named(entry, "direction")) and not named(entry, "status", "metric") and not is_numbered_row


def read_json(text: str) -> RawLog:
    raw = RawLog(pd.DataFrame())
    entries = list(_objects(text if "\n" in text else text.replace("\r", "\n"), raw.skipped))
    if len(entries) == 1 and (inner := _attempts_in(entries[0][1], raw.notes)):
        raw.settings[0] = LogSettings().updated(entries[0][1])
        entries = list(enumerate(inner, 1))
    elif len({line for line, _ in entries}) < len(entries):  # a list on one line: its members count as lines
        entries = [(number, entry) for number, (_, entry) in enumerate(entries, 1)]
    rows: dict[int, Entry] = {}
    for line, entry in entries:
        if _is_config(entry):
            raw.settings[line] = LogSettings().updated(entry)
        elif str(entry.get("type")).lower() == "hook":
            continue
        elif _is_attempt(entry):
            rows[line] = dict(_flat(entry, raw.not_metrics))
        else:
            raw.skipped[line] = "not an attempt"
    limits.check_table(len(rows), len(set().union(*rows.values())))
    frame = pd.DataFrame(list(rows.values()), index=pd.Index(list(rows), dtype="int64"))
    typed = {name: as_text(cells) if cells.dtype.kind in "Ob" else cells for name, cells in frame.items()}
    raw.frame = pd.DataFrame(typed, index=frame.index)
    return raw


def _is_attempt(entry: Entry) -> bool:
    if named(entry, "status", "metric", "likely_metric"):
        return True
    return "type" not in entry and (_has_float(entry) or bool(named(entry, "iteration", "description")))


def _flat(entry: Entry, notes: set[str]) -> Iterable[tuple[str, Any]]:
    """The members of an inner object become columns. Those of free-form `notes` are never taken for the metric."""
    for key, value in entry.items():
        if not isinstance(value, dict):
            if key != "type":
                yield key, value
            continue
        for inner, member in _renamed(value).items():
            name = inner if key in _METRIC_GROUPS and inner not in entry else f"{key}_{inner}"
            if key not in _METRIC_GROUPS:
                notes.add(name)
            yield name, member
