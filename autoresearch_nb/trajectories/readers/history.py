"""What a search or a training run recorded. Nothing in it was kept or discarded."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd

from autoresearch_nb._util import limits
from autoresearch_nb._util.disk import read_text
from autoresearch_nb._util.errors import InputError
from autoresearch_nb.trajectories.readers.dataframe import typed
from autoresearch_nb.trajectories.vocabulary import Direction, words


@dataclass
class History:
    kind: Literal["trials", "curve"]
    frame: pd.DataFrame
    """In order, and indexed by line or by position. A curve's value that was logged as NaN is infinite here."""
    counter: str | None = None
    """The column of steps, or of the trials' numbers."""
    objectives: dict[str, Direction | None] = field(default_factory=dict)
    """The columns that the tool says it optimised."""
    not_metrics: set[str] = field(default_factory=set)
    states: Sequence[str] | None = None
    """For each trial, the tool's word for how it ended."""
    descriptions: Sequence[str] | None = None
    title: str = ""
    notes: list[str] = field(default_factory=list)
    skipped: dict[int, str] = field(default_factory=dict)
    hides_nan: bool = False
    """In a table, a value that is not a number looks like one that was not logged."""


def table_of(records: Sequence[Mapping[str, Any]]) -> pd.DataFrame:
    limits.check_table(len(records), len(set().union(*records)))
    return typed(pd.DataFrame(records, index=pd.RangeIndex(1, len(records) + 1)))


def curve_of(points: Iterable[tuple[int, str, float]], **more: Any) -> History:
    """From steps, names and values, in the order of their logging."""
    records: list[dict[str, float]] = []
    for step, name, value in points:
        name = f"logged_{name}" if name.lower() == "step" else name
        if not records or records[-1]["step"] != step or name in records[-1]:
            records.append({"step": step})
        records[-1][name] = value if value == value else np.inf
    return History("curve", table_of(records), "step" if records else None, **more)


def settings_text(frame: pd.DataFrame, prefixes: tuple[str, ...], names: Iterable[Any] = ()) -> list[str]:
    """For each trial, its name and the settings in which the trials differ."""

    def word(value: Any) -> str:
        is_rounded = isinstance(value, float) and not value.is_integer()
        return f"{value:.3g}" if is_rounded else str(value).removesuffix(".0")

    parts = [[str(name) if pd.notna(name) else "" for name in names] or [""] * len(frame)]
    for column, cells in frame.items():
        prefix = next((prefix for prefix in prefixes if str(column).startswith(prefix)), None)
        if prefix and (len(frame) == 1 or cells.nunique(dropna=False) > 1):
            name = str(column).removeprefix(prefix)
            parts.append([f"{name}={word(value)}" if pd.notna(value) else "" for value in cells.tolist()])
    return [", ".join(filter(None, row)) for row in zip(*parts, strict=True)]


def starting(frame: pd.DataFrame, *prefixes: str) -> list[str]:
    return [name for name in frame.columns if name.startswith(prefixes)]


def is_run_state(word: object) -> bool:
    return any(str(word).strip().lower() in words("states", ending) for ending in ("finished", "failed", "unfinished"))


def json_object(path: Path, text: str | None = None) -> dict[str, Any]:
    text = read_text(path, "log", limits.LOG_BYTES) if text is None else text
    try:
        found = json.loads(text)
    except (ValueError, RecursionError):
        found = None
    if not isinstance(found, dict):
        raise InputError(f"{path} is not a whole JSON object. If it is being written, read it again.")
    return found
