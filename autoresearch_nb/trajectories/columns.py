"""Which columns of a log hold the status, the description, the iteration and numbers."""

import re
from collections.abc import Callable, Container
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from autoresearch_nb.trajectories.formatting import line_ranges
from autoresearch_nb.trajectories.numbers import is_missing, is_number, numbers
from autoresearch_nb.trajectories.readers.raw_log import RawLog
from autoresearch_nb.trajectories.vocabulary import decision, is_label, is_unnamed, named, words

_TWO_WORDS = re.compile(r"[^\W\d] | [^\W\d]")
_SAMPLE = 400  # rows, spread over the log, that settle what a column is


@dataclass(frozen=True)
class Roles:
    status: str | None
    description: str | None
    iteration: str | None
    numeric: list[str]
    """The other columns that mostly hold numbers, or that are empty and so might."""


def is_text(cells: "pd.Series[Any]") -> bool:
    return cells.dtype.kind == "O"


def _sample(cells: "pd.Series[Any]") -> list[str]:
    some = cells.iloc[:: len(cells) // _SAMPLE + 1].dropna()
    some = cells.dropna().iloc[:_SAMPLE] if some.empty else some
    if not is_text(cells):
        return [str(value).removesuffix(".0") for value in some.tolist()]
    return [text for text in map(str, some.tolist()) if not is_missing(text)]


def _share(texts: list[str], test: Callable[[str], object]) -> float:
    verdicts = {text: bool(test(text)) for text in set(texts)}
    return sum(verdicts[text] for text in texts) / max(1, len(texts))


def status_of(text: str, column: str) -> str:
    """One of our four words, or else the log's own in lower case."""
    word = text.strip().lower()
    if column in words("yes_or_no") and word in (*words("yes"), *words("no")):
        return "keep" if word in words("yes") else "discard"
    return decision(text) or ("" if is_missing(text) else word)


def find_roles(frame: pd.DataFrame) -> Roles:
    samples = {str(name): _sample(frame[name]) for name in frame.columns}
    numeric = [name for name, texts in samples.items() if not texts or _is_numeric(name, frame[name], texts)]
    status = _status(frame, samples, numeric)
    texts = [name for name in samples if name != status and (name not in numeric or not samples[name])]
    described = [name for name in named(frame, "description") if name in texts]
    unlabelled = [name for name in texts if not is_label(name)]
    wordy = [name for name in unlabelled if is_unnamed(name) or _share(samples[name], _TWO_WORDS.search) > 0.5]
    longest = max(wordy, key=lambda name: sum(map(len, samples[name])), default=None)
    description = next((name for name in described if samples[name]), next(iter(described), longest))
    counters = [name for name in named(frame, "iteration") if name not in (status, description)]
    first = next(iter(samples), "")
    if not counters and first in numeric and len(numeric) > 1 and _counts_rows(first, samples[first]):
        counters = [first]
    numbered = [name for name in counters if _share(samples[name], re.compile(r"\d").search) >= 0.5]
    iteration = next(iter(numbered or [name for name in counters if not samples[name]]), None)
    numeric = [name for name in numeric if name not in (status, description, iteration)]
    return Roles(status, description, iteration, numeric)


def _is_numeric(name: str, cells: "pd.Series[Any]", texts: list[str]) -> bool:
    if not is_text(cells):
        return True
    if _share(texts, lambda text: re.fullmatch(r"(?=.*[a-f])[0-9a-f]{7,40}|0\d+", text)) > 0.3:
        return False  # hashes, of which some look like numbers
    # A metric's column may hold a word wherever the run failed.
    return _share(texts, is_number) >= (0.1 if name in (*words("columns", "metric"), "score") else 0.5)


def _counts_rows(name: str, texts: list[str]) -> bool:
    if not all(text.isdecimal() for text in texts):
        return False
    steps = np.diff([float(text) for text in texts])
    return len(steps) >= 2 and bool(np.mean(steps == 1) >= (0.3 if is_unnamed(name) else 1))


def _status(frame: pd.DataFrame, samples: dict[str, list[str]], numeric: list[str]) -> str | None:
    """The column with the most decisions in it, or failing that, the one with the likeliest name."""
    by_name = named(frame, "status")

    def decided(name: str) -> float:
        if name in numeric and name not in words("yes_or_no"):
            return 0
        # In a column of another name, a long text that starts with "Keep" is no status.
        meanings = {text: status_of(text, name) for text in set(samples[name]) if name in by_name or len(text) < 20}
        statuses = [meanings.get(text, "") for text in samples[name]]
        share = _share(statuses, lambda status: status in ("keep", "discard", "crash", "baseline"))
        judges = "keep" in statuses or "discard" in statuses
        if name in by_name and name not in numeric:
            # A column that keeps and discards beats one that only says whether the run crashed.
            return share + judges
        return share + judges if share >= (0.9 if name in numeric else 0.5) and (judges or is_unnamed(name)) else 0

    best = max(dict.fromkeys([*by_name, *samples]), key=decided, default=None)
    if best and decided(best):
        return best
    return next((name for name in by_name if name not in numeric or (not samples[name] and name != "result")), None)


def realign(raw: RawLog, status: str) -> bool:
    """Move the end of a row that lacks cells in its middle back under the right columns, going by its status.

    Returns whether there was such a row.
    """
    frame = raw.frame
    at = list(frame.columns).index(status)
    undecided = [text for text in raw.distinct(status)[1] if not decision(str(text))]
    is_bare = raw.distinct(status)[0] < 0
    if not undecided and not is_bare.any():
        return False
    suspects = frame[is_bare | frame[status].isin(undecided)]
    suspects = suspects[suspects.iloc[:, -1].isna()]
    moved: dict[int, list[Any]] = {}
    for line, *cells in suspects.itertuples(name=None):
        for gap in range(1, at):
            word = cells[at - gap]
            if isinstance(word, str) and decision(word) and len(word) < 20 and all(map(pd.isna, cells[-gap:])):
                moved[line] = [*cells[: at - gap], *[None] * gap, *cells[at - gap : -gap]]
                break
    if not moved:
        return False
    raw.frame = frame = frame.copy()
    for position, name in enumerate(frame.columns):
        after = pd.Series([cells[position] for cells in moved.values()], index=list(moved), dtype=object)
        if not after.equals(frame[name].loc[after.index].astype(object)):
            column = frame[name].astype(object)
            column.loc[after.index] = after
            frame[name] = column.map(str, na_action="ignore").astype(object)
    raw.notes.append(f"Cells are missing before the status on {line_ranges(moved)}, and are taken to be empty.")
    return True


def as_numbers(raw: RawLog, name: str) -> "pd.Series[float]":
    cells = raw.frame[name]
    values = numbers(cells, raw.mark) if is_text(cells) else cells.astype(float)
    return values.where(np.isfinite(values))


def unread_lines(raw: RawLog, name: str, values: "pd.Series[float]") -> list[int]:
    """The lines on which a column holds something that could not be read as a number."""
    cells = raw.frame[name][values.isna()].dropna() if is_text(raw.frame[name]) else pd.Series()
    return [int(str(line)) for line, text in cells.items() if not is_missing(text)]


def number_notes(raw: RawLog, name: str, values: "pd.Series[float]", excused: Container[int] = ()) -> list[str]:
    """On the cells that are no numbers, except on the `excused` lines, and on those that can be read in two ways."""
    cells, notes = raw.frame[name], []
    if unread := [line for line in unread_lines(raw, name, values) if line not in excused]:
        notes.append(f"`{name}` is not a number like the others on {line_ranges(unread)} ({cells[unread[0]][:30]!r}).")
    if not raw.is_mark_known and is_text(cells):
        either = cells.str.extract(r"^\W*(\d{1,3}[.,]\d{3})(?!\d)")[0].dropna()
        if not either.empty:
            line = either.index[0]
            notes.append(
                f"{either[line]} on line {line} is read as {abs(values[line]):g}: nothing shows whether "
                "its mark is for decimals or thousands. If that is wrong, save it with a decimal point and no grouping."
            )
    return notes
