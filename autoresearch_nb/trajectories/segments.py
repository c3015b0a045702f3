"""A segment is a stretch of a log whose numbers can be compared: one metric, one baseline, one direction."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from autoresearch_nb.trajectories.readers.raw_log import LogSettings, RawLog
from autoresearch_nb.trajectories.vocabulary import Direction, direction_in, named

_SAME_VALUE = 0.05  # a closing "baseline" within this share of the last kept value only measures it again


@dataclass(frozen=True)
class Segment:
    number: int
    rows: slice
    metric_name: str
    direction: Direction | None
    inferred_from: str = ""
    """Empty if the direction is declared or given."""
    title: str = ""
    noise: float | None = None
    kind: Literal["attempts", "trials", "curve"] = "attempts"
    counter: str = "iteration"
    """What a curve's steps are called."""


def _changes(labels: "pd.Series[Any]") -> NDArray[np.bool_]:
    codes = pd.Series(pd.factorize(labels)[0]).replace(-1, np.nan).ffill().bfill().fillna(0).to_numpy()
    return np.asarray(np.diff(codes, prepend=codes[:1]) != 0)


def _rows_after(lines: list[int], frame: pd.DataFrame) -> NDArray[np.intp]:
    rows = np.searchsorted(frame.index, lines)
    return rows[rows < len(frame)]


def _label_columns(frame: pd.DataFrame) -> dict[str, "pd.Series[Any]"]:
    """The columns that say, row by row, which segment it is, what is measured and which way is better."""
    labels = {role: frame[name] for role in ("segment", "metric_name") for name in named(frame, role)[:1]}
    for name in named(frame, "direction"):
        meanings = {text: direction_in(str(text)) for text in frame[name].dropna().unique()}
        if any(meanings.values()):
            labels["direction"] = frame[name].map(meanings)
            break
    return labels


def segment_numbers(raw: RawLog, rows: pd.DataFrame, restarts: "pd.Series[bool]") -> NDArray[np.int64]:
    """For each row of the tidy `rows`, its segment. `restarts` is where the log's own count starts again."""
    frame = raw.frame
    starts = np.zeros(len(frame), dtype=bool)
    starts[_rows_after(list(raw.settings), frame)] = True
    for role, labels in _label_columns(frame).items():
        if role != "segment" or len(raw.settings) < 2:  # config lines settle it, where there are any
            starts |= _changes(labels)
    for row in _rows_after(raw.restarts, frame):
        starts[row] |= rows["description"].iloc[row].lower().startswith("baseline")
    starts |= restarts.to_numpy()
    is_baseline = (rows["status"] == "baseline").to_numpy()
    is_measured = rows["metric"].notna().to_numpy() & (rows["status"] != "crash").to_numpy()
    # Baselines in a row are repeats, and one that follows nothing but failures is a second try.
    attempts = np.cumsum(~is_baseline & is_measured)[is_baseline]
    opening = np.flatnonzero(is_baseline)[np.diff(attempts, prepend=0) > 0]
    starts[opening[:-1] if len(opening) and _is_closing(rows, opening[-1]) else opening] = True
    starts[:1] = False
    return np.cumsum(starts, dtype=np.int64)


def _is_closing(rows: pd.DataFrame, at: int) -> bool:
    if not (rows["status"].iloc[at:] == "baseline").all():
        return False
    before = rows.iloc[:at]
    kept = before["metric"][before["status"].isin(["keep", "baseline"])].dropna()
    return not kept.empty and not abs(rows["metric"].iloc[at] - kept.iloc[-1]) > _SAME_VALUE * abs(kept.iloc[-1])


def segment_settings(raw: RawLog, numbers: NDArray[np.int64]) -> list[tuple[slice, LogSettings]]:
    """Each segment's rows, and what the log says about them. A log with no rows has one segment."""
    frame, lines = raw.frame, sorted(raw.settings)
    if frame.empty:
        return [(slice(0, 0), raw.settings[lines[-1]] if lines else LogSettings())]
    edges = [0, *(np.flatnonzero(np.diff(numbers)) + 1).tolist(), len(frame)]
    labels = {role: cells.ffill().bfill() for role, cells in _label_columns(frame).items()}
    found = []
    for start, stop in pairwise(edges):
        in_force = int(np.searchsorted(lines, frame.index[start], side="right"))
        settings = raw.settings[lines[in_force - 1]] if in_force else LogSettings()
        own = {role: cells.iloc[start] for role, cells in labels.items() if pd.notna(cells.iloc[start])}
        found.append((slice(start, stop), settings.updated(own) if own else settings))
    return found
