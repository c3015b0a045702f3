"""Checks thousands of a table's lines at once. Asking `csv`, or a regular expression, takes as long as parsing them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Bytes = NDArray[np.uint8]

_QUOTE, _LINE_END, _RETURN = b'"\n\r'


class Regular(NamedTuple):
    lines: int
    may_be_odd: bool
    """Whether a line may be a comment, a header, a rule or a single cell."""


def _among(values: Bytes, members: bytes) -> NDArray[np.bool_]:
    return np.asarray(np.logical_or.reduce([values == member for member in members]))


def regular_rows(data: bytes, delimiter: str, width: int, header: bytes) -> Regular | None:
    """None unless each line is a whole row of this width, with its quotes in place. `header` is how that starts."""
    mark = ord(delimiter)
    ends = bytes([mark, _LINE_END, _RETURN])
    codes = np.frombuffer(b"\n" + data + b"\n\n", dtype=np.uint8)
    body = codes[:-2]
    if b"\r" in data and (codes[1:][np.flatnonzero(body == _RETURN)] != _LINE_END).any():
        return None
    is_edge = (body == mark) | (body == _LINE_END)
    quotes = np.flatnonzero(body == _QUOTE) if b'"' in data else np.empty(0, dtype=np.intp)
    edges = np.flatnonzero(is_edge)
    if is_edge[quotes - 1].any():  # and otherwise no cell is quoted, so that quotes are text
        opening, closing = quotes[::2], quotes[1::2]
        before, after = codes[opening - 1], codes[closing + 1]
        if len(quotes) % 2 or not (_among(before, ends + b'"').all() and _among(after, ends + b'"').all()):
            return None
        opening, closing = opening[before != _QUOTE], closing[after != _QUOTE]
        first, last = np.searchsorted(edges, opening), np.searchsorted(edges, closing)
        counts = last - first
        inside = np.repeat(last - counts.cumsum(), counts) + np.arange(counts.sum())
        if (codes[edges[inside]] == _LINE_END).any():
            return None
        edges = np.delete(edges, inside)
    starts = edges[::width]
    lines = len(starts) - 1
    if len(edges) != lines * width + 1 or np.count_nonzero(body == _LINE_END) != lines + 1:
        return None
    if (codes[starts] != _LINE_END).any():
        return None

    firsts, seconds = codes[starts[:-1] + 1], codes[starts[:-1] + 2]
    is_header = np.logical_and.reduce(
        [(column | 32) == (code | 32) for column, code in zip((firsts, seconds), header, strict=False)]
    )
    is_one_cell = starts[1:] - edges[1::width] <= width
    may_be_odd = bool(_among(firsts, b'#"-=: ' + ends).any() or np.any(is_header) or is_one_cell.any())
    return Regular(lines, may_be_odd)
