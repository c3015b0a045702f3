"""Numbers as people and spreadsheets spell them: 1.234,5 and 84.5% and (3) and 120 ms."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import Literal

import numpy as np
import pandas as pd

from autoresearch_nb.trajectories.vocabulary import half_width, words

Mark = Literal[".", ","]

_NUMBER = re.compile(
    r"[~≈*]*(?P<open>\()?(?P<sign>[-+−–]?)\s*+[$€£¥]?\s*+(?P<late_sign>[-−]?)"
    r"(?P<digits>\d[\d.,'’]*(?:\s\d{3}[\d.,]*)*|[.,]\d+)(?P<exponent>[eE][-+]?\d+)?(?P<last_sign>-?)"
    r"(?:\s*(?:±|\+/-)\s*[\d.,]+)?\s*(?P<unit>%+|[$€£¥]|[a-zA-Zµμ×]{1,7}(?:/[a-z]+)?)?(?(open)\))\**"
)
_GROUPED = {
    ".": re.compile(r"(\d*|[1-9]\d{0,2}(,\d{2,3})*,\d{3})(\.\d*)?"),
    ",": re.compile(r"(\d*|[1-9]\d{0,2}(\.\d{3})+)(,\d*)?"),
}


def is_missing(cell: str) -> bool:
    return cell.strip().lower() in words("missing")


def _match_number(cell: str) -> re.Match[str] | None:
    return _NUMBER.fullmatch(half_width(cell).strip())


def _digits(found: re.Match[str]) -> str:
    return re.sub(r"[\s'’]", "", found["digits"])


def is_number(cell: str) -> bool:
    found = _match_number(cell)
    return found is not None and any(pattern.fullmatch(_digits(found)) for pattern in _GROUPED.values())


def decimal_mark(cells: Iterable[str]) -> Mark | None:
    """The mark that most cells need, of those that can be read in one way only. 1,234 tells nothing."""
    votes: Counter[Mark] = Counter()
    for cell in cells:
        if found := _match_number(cell):
            point, comma = (_GROUPED[mark].fullmatch(_digits(found)) is not None for mark in ".,")
            if point != comma:
                votes["." if point else ","] += 1
    return votes.most_common(1)[0][0] if votes else None


def _number(cell: str, mark: Mark) -> tuple[float, str]:
    """The value, and the unit that it is written in."""
    found = _match_number(cell)
    if found is None:
        return np.nan, ""
    digits = _digits(found)
    # A row that a program added to a re-saved log has the other mark, which does no harm if it is plain to see.
    fitting = [each for each in (mark, *_GROUPED) if _GROUPED[each].fullmatch(digits)]
    if not fitting:
        return np.nan, ""
    plain = digits.replace(",", "") if fitting[0] == "." else digits.replace(".", "").replace(",", ".")
    is_negative = found["open"] or found["late_sign"] or found["last_sign"] or found["sign"] not in ("", "+")
    unit = (found["unit"] or "").lower().replace("%%", "%").strip("$€£¥")
    return float(plain + (found["exponent"] or "")) * (-1 if is_negative else 1), unit


def numbers(cells: "pd.Series[str]", mark: Mark) -> "pd.Series[float]":
    """NaN for a cell that is no number, or is in another unit than most: 900 ms among seconds is not 900."""
    codes, texts = pd.factorize(cells)
    values, units = np.full(len(texts) + 1, np.nan), np.full(len(texts) + 1, "", dtype=object)
    is_plain = np.asarray(texts.str.fullmatch(r"[-+]?\d+(\.\d+)?" if mark == "." else r"[-+]?\d+"), dtype=bool)
    values[:-1][is_plain] = np.asarray(texts[is_plain], dtype=object).astype(float)
    for at, text in zip(np.flatnonzero(~is_plain), texts[~is_plain], strict=True):
        values[at], units[at] = _number(text, mark)
    values, units = values[codes], units[codes]
    has_size = np.isfinite(values) & (values != 0)
    if has_size.any():
        usual = Counter(units[has_size]).most_common(1)[0][0]
        values[has_size & (units != usual)] = np.nan
    return pd.Series(values, index=cells.index)
