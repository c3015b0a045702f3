"""The one reader of delimited text. It finds where a table starts and what divides its cells, and `csv` parses it."""

import csv
import itertools
import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from autoresearch_nb._util import limits

DELIMITERS = "\t;,|"
_SEARCHED_LINES = 100
_LONGEST_PARSED = 1_000_000  # characters of a line that is only being sized up
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")  # str.splitlines would also split at U+2028 and the like


@dataclass(frozen=True)
class Layout:
    delimiter: str
    names: list[str]
    """The header's cells as they are written. All are empty if the table has no header."""
    above: list[str]
    """The lines before the table: titles and comments."""
    offset: int
    line: int
    """Where the rows start: a position in the text, and a line number."""


class Row(NamedTuple):
    """If a quote is out of place, the row is one line, and its quotes are taken for text."""

    line: int
    next_line: int
    text: str
    cells: list[str]
    is_well_quoted: bool


def column_name(name: str) -> str:
    return re.sub(r"[\s-]+", "_", name.strip().strip('"').lower())


def is_comment(line: str) -> bool:
    return re.match(r'\s*"?#+ ', line) is not None


def cells_of(line: str, delimiter: str) -> list[str]:
    """Of a line that is too wide for any table, only enough cells to show that."""
    line = line.rstrip("\r\n")
    if len(line) > _LONGEST_PARSED:
        return line.split(delimiter, limits.COLUMNS)
    try:
        return next(csv.reader([line], delimiter=delimiter, strict=True), [])
    except csv.Error:
        return line.split(delimiter)


def _first_lines(text: str) -> list[str]:
    return [line[0] for line in itertools.islice(_LINE.finditer(text), _SEARCHED_LINES)]


def _layout(lines: list[str], at: int, delimiter: str, *, is_header: bool) -> Layout:
    cells, first_row = cells_of(lines[at], delimiter), at + is_header
    limits.check_table(0, len(cells))
    names = cells if is_header else [""] * len(cells)
    return Layout(delimiter, names, lines[:at], sum(map(len, lines[:first_row])), first_row + 1)


def find_header(text: str, rate: Callable[[list[str]], int]) -> Layout | None:
    """The first of the lines whose column names `rate` highest, if that is above 0. It settles the delimiter."""
    lines = _first_lines(text)
    rated = [
        (rate([column_name(name[:200]) for name in cells_of(line, delimiter)[: limits.COLUMNS]]), at, delimiter)
        for at, line in enumerate(lines)
        for delimiter in DELIMITERS
        if delimiter in line or delimiter == DELIMITERS[0]
    ]
    rating, at, delimiter = max(rated, key=lambda entry: entry[0], default=(0, 0, ""))
    return _layout(lines, at, delimiter, is_header=True) if rating > 0 else None


def find_by_shape(text: str, is_header: Callable[[list[str]], bool]) -> Layout | None:
    """For a table with unknown names, or none: the first delimiter that gives most of the lines one width."""
    lines = _first_lines(text)
    body = [at for at, line in enumerate(lines) if line.strip(DELIMITERS + " \r\n") and not is_comment(line)]
    for delimiter in "\t;|,":  # commas come last, as prose and decimals have them too
        rows = {at: cells_of(lines[at], delimiter) for at in body}
        widths = Counter(len(cells) for cells in rows.values() if sum(map(bool, cells)) > 1)
        if 2 * widths.total() > len(rows) and 2 * max(widths.values()) >= widths.total():
            width = widths.most_common(1)[0][0]
            at = next(at for at, cells in rows.items() if len(cells) == width and sum(map(bool, cells)) > 1)
            return _layout(lines, at, delimiter, is_header=is_header(rows[at]))
    return None


def split_rows(text: str, layout: Layout, *, trust_quotes: bool = True) -> Iterator[Row]:
    """Every row, broken or not.

    A program that knows nothing of quoting may leave a quote open, so without `trust_quotes` a quoted cell cannot
    reach over a line that is a row by itself.
    """
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    offset, line = layout.offset, layout.line
    taken: list[str] = []  # the lines of the row that csv is reading

    def is_whole_row(one_line: str) -> bool:
        return one_line.count(layout.delimiter) == len(layout.names) - 1

    def lines() -> Iterator[str]:
        for found in _LINE.finditer(text, offset):
            if taken and not trust_quotes and is_whole_row(taken[0]) and is_whole_row(found[0]):
                return
            taken.append(found[0])
            yield found[0]

    while offset < len(text):
        try:
            cells = next(csv.reader(lines(), delimiter=layout.delimiter, strict=True))
            row = Row(line, line + len(taken), "".join(taken), cells, is_well_quoted=True)
        except csv.Error:
            row = Row(line, line + 1, taken[0], taken[0].rstrip("\r\n").split(layout.delimiter), is_well_quoted=False)
        yield row
        offset, line = offset + len(row.text), row.next_line
        taken.clear()
