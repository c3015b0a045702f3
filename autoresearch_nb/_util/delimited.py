"""The one reader of delimited text: where a table starts, what divides its cells, and where each row ends."""

import csv
import itertools
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from autoresearch_nb._util import limits

DELIMITERS = "\t;,|"
_SEARCHED_LINES = 100
_LONGEST_PARSED = 1_000_000  # characters of a line that is only being sized up
_BLOCK = 1000  # rows
_BYTES = bytes(range(256))
_LINE_END = r"(?:\r\n?|\n)"
_LINE = re.compile(rf"[^\r\n]*{_LINE_END}|[^\r\n]+")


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


@dataclass(frozen=True)
class Block:
    """Lines that are each one well-formed row of the table's width."""

    line: int
    text: str
    rows: int


@dataclass(frozen=True)
class Record:
    """Any other row. If a quote is out of place, it is one line, and its quotes are taken for text."""

    line: int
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


def _layout(lines: Sequence[str], at: int, delimiter: str, *, is_header: bool) -> Layout:
    cells, first_row = cells_of(lines[at], delimiter), at + is_header
    limits.check_table(0, len(cells))
    names = cells if is_header else [""] * len(cells)
    return Layout(delimiter, names, list(lines[:at]), sum(map(len, lines[:first_row])), first_row + 1)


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


def scan(
    text: str, layout: Layout, *, apart: str = "(?!)", is_quoting_trusted: bool = True
) -> Iterator[Block | Record]:
    """The rows, in order. Regular ones come in blocks, which a fast parser can take whole.

    A line that starts like the pattern `apart` is never in a block. A program that knows nothing of quoting may leave
    a quote open, so unless `is_quoting_trusted`, a quoted cell cannot reach over a line that is a row by itself.
    """
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    limits.check_table(_count_lines(text) if len(text) * len(layout.names) > limits.CELLS else 0, len(layout.names))
    mark = re.escape(layout.delimiter)
    cell = rf'(?>(?!")[^{mark}\r\n]*+|"[^"\r\n]*+(?>(?:""[^"\r\n]*+)*)")'
    row = f"{cell}(?:{mark}{cell}){{{len(layout.names) - 1}}}"
    regular = re.compile(rf"(?:(?!{apart}){row}{_LINE_END}){{0,{_BLOCK}}}")
    offset, line, size = layout.offset, layout.line, 0
    while offset < len(text):
        # After a full block, the next stretch is likely to be regular too, and there is a quicker test for that.
        stretch = text[offset : text.find("\n", offset + size) + 1] if size else ""
        count = _count_if_regular(stretch, layout, apart) if stretch else 0
        if not count:
            stretch = found[0] if (found := regular.match(text, offset)) else ""
            count = _count_lines(stretch)
            size = len(stretch) if count == _BLOCK else 0
        part = Block(line, stretch, count) if count else _record(text, offset, line, layout, is_quoting_trusted)
        yield part
        offset += len(part.text)
        line += count or _count_lines(part.text)


def _count_if_regular(lines: str, layout: Layout, apart: str) -> int:
    """The number of rows, or 0. Without its cells, a regular table is one line of delimiters over and over."""
    mark, bare = re.escape(layout.delimiter), lines.replace("\r\n", "\n") if "\r" in lines else lines
    if "\r" in bare or re.search(rf"\n(?:{apart})", f"\n{bare}"):
        return 0
    count, opening = bare.count("\n"), rf'"(?<![^{mark}\n]")'
    if '"' in bare:  # a quoted cell that reaches over a line's end takes it along, which the count then shows
        bare = re.sub(rf'{opening}[^"]*+(?>(?:""[^"]*+)*)"(?=[{mark}\n])', "", bare)
    if '"' in bare and re.search(opening, bare):
        return 0
    row = (layout.delimiter * (len(layout.names) - 1) + "\n").encode()
    return count if bare.encode(errors="replace").translate(None, _BYTES.translate(None, row)) == row * count else 0


def _count_lines(text: str) -> int:
    return text.count("\n") + (text.count("\r") - text.count("\r\n") if "\r" in text else 0)


def _record(text: str, offset: int, line: int, layout: Layout, is_quoting_trusted: bool) -> Record:
    taken: list[str] = []

    def looks_whole(one_line: str) -> bool:
        return len(one_line.split(layout.delimiter)) == len(layout.names)

    def lines() -> Iterator[str]:
        for found in _LINE.finditer(text, offset):
            if taken and not is_quoting_trusted and looks_whole(taken[0]) and looks_whole(found[0]):
                return
            taken.append(found[0])
            yield found[0]

    try:
        cells = next(csv.reader(lines(), delimiter=layout.delimiter, strict=True))
    except (csv.Error, StopIteration):
        return Record(line, taken[0], taken[0].rstrip("\r\n").split(layout.delimiter), is_well_quoted=False)
    return Record(line, "".join(taken), cells, is_well_quoted=True)


def records(text: str, layout: Layout) -> Iterator[Record]:
    """Every row by itself."""
    for part in scan(text, layout):
        if isinstance(part, Record):
            yield part
            continue
        for number, found in enumerate(_LINE.finditer(part.text), part.line):
            cells = next(csv.reader([found[0]], delimiter=layout.delimiter))
            yield Record(number, found[0], cells, is_well_quoted=True)
