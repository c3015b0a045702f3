"""A log that is a table. Agents write these by hand, so a broken row is mended or named, and never an error.

The rows are gathered as well-formed text, which pandas then turns into columns.
"""

import csv
import io
import itertools
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np
import pandas as pd

from autoresearch_nb._util import delimited, limits
from autoresearch_nb._util.delimited import Layout, Row, cells_of, column_name, find_header, is_comment
from autoresearch_nb._util.tables import unguard
from autoresearch_nb.trajectories import vocabulary
from autoresearch_nb.trajectories.numbers import Mark, decimal_mark, is_missing, is_number
from autoresearch_nb.trajectories.readers.dataframe import unique_names
from autoresearch_nb.trajectories.readers.raw_log import LogSettings, RawLog
from autoresearch_nb.trajectories.readers.regular_rows import regular_rows
from autoresearch_nb.trajectories.vocabulary import decision, direction_in, is_label, is_unnamed, named, words

# What stands where a tab was meant: the two characters that `echo` leaves of \t, or spaces.
_FALSE_TABS = (re.compile(r"\\t"), re.compile(r" {2,}"), re.compile(" +"))
_PLAIN_NUMBER = re.compile(r"[-+]?(0|[1-9]\d*)(\.\d+)?([eE][-+]\d+)?")  # a hash such as 12e4567 is none
_BLOCKS = 4_000, 512_000  # the fewest and the most characters that are checked at once
_BATCH = 50_000  # lines; reusing this much memory is faster than holding a second copy of the log
_SAMPLE = 10_000  # characters that settle the decimal mark, and which columns are plain numbers


class _Block(NamedTuple):
    """Well-formed rows of the table's width, one for each line number."""

    line: int
    next_line: int
    text: str


def read_tabular(text: str) -> RawLog | None:
    """None if the text is no table."""
    layout = _find_layout(text)
    for pattern in _FALSE_TABS if layout is None else ():
        if find_header(pattern.sub("\t", text[:_SAMPLE]), lambda names: _known(names) >= max(2, len(names) / 2)):
            lines = (line if is_comment(line) else pattern.sub("\t", line.strip()) for line in text.splitlines())
            text = "\n".join(lines) + "\n"
            layout = _find_layout(text)
            break
    return None if layout is None else _LogReader(text, layout).read()


def _known(names: list[str]) -> int:
    """How many names of a would-be header are known ones. A line that has a number is a row."""
    known = len(vocabulary.known_names().intersection(names))
    return 0 if known < 2 or names[0].startswith("#_") or any(map(is_number, names)) else known


def _find_layout(text: str) -> Layout | None:
    by_shape = delimited.find_by_shape(
        text, lambda cells: not any(is_number(cell) or cell in ("discard", "crash") for cell in cells)
    )
    by_name = find_header(text, lambda names: _known(names) >= 2)
    if by_shape is None:
        return by_name
    if by_name is None:
        # Some writers put the header in a comment.
        commented = find_header(text, lambda names: _known([names[0].lstrip("#_"), *names[1:]]) >= 3 if names else 0)
        if commented and commented.delimiter == by_shape.delimiter:
            return replace(commented, names=[commented.names[0].lstrip("# "), *commented.names[1:]])
        return by_shape
    # Rows may come before a header that was added late, or a row may pass for one.
    is_late = not any(by_shape.names) and by_shape.line + 2 < by_name.line and len(by_shape.names) == len(by_name.names)
    if is_late and any(map(decision, cells_of(by_name.above[by_shape.line - 1], by_shape.delimiter))):
        return replace(by_shape, names=by_name.names)
    return by_name


class _LogReader:
    def __init__(self, text: str, layout: Layout) -> None:
        self._text, self._layout, self._settings = text, layout, LogSettings()
        for line in layout.above:
            self._settings = self._settings.updated(_declared(cells_of(line, layout.delimiter), layout.delimiter))
        sample = text[layout.offset : layout.offset + _SAMPLE].splitlines()
        mark = decimal_mark(cell for line in sample for cell in cells_of(line, layout.delimiter))
        usual: Mark = "," if layout.delimiter == ";" else "."
        self._raw = RawLog(pd.DataFrame(), {0: self._settings}, mark=mark or usual, is_mark_known=mark is not None)
        for number, above in enumerate(layout.above, 1):
            if _is_like_row(cells_of(above, layout.delimiter), len(layout.names)):
                self._raw.skipped[number] = "above the header"

    def read(self) -> RawLog:
        raw, has_header = self._raw, any(self._layout.names)
        frame = _joined(list(self._frames()))
        raw.frame = frame.drop(columns=[name for name in frame.columns if is_unnamed(name) and not frame[name].count()])
        if not has_header:
            raw.notes.append("The log has no header, so its columns are called column_1, column_2 and so on.")
            # Only a difference is written with a plus.
            start = frame.head(200).astype(str)
            raw.not_metrics = {name for name in start.columns if start[name].str.startswith("+").any()}
        return raw

    def _frames(self) -> Iterator[pd.DataFrame]:
        """The rows in batches. The columns may change from one to the next."""
        layout = None
        while layout is not self._layout:
            layout, names, kinds = self._layout, unique_names(self._layout.names), None
            for _, group in itertools.groupby(self._blocks(layout, names), lambda block: block.line // _BATCH):
                batch = list(group)
                data = "".join(block.text for block in batch).encode(errors="replace")
                if kinds is None and data:
                    kinds = _column_kinds(data, layout.delimiter, names)
                plain, few = kinds or ([], [])
                plain = plain if self._raw.mark == "." else []
                lines = np.concatenate([np.arange(block.line, block.next_line) for block in batch])
                yield _parse(data, layout.delimiter, names, plain, few).set_axis(lines)

    def _blocks(self, layout: Layout, names: list[str]) -> Iterator[_Block]:
        """The rows up to the end, or up to a header with other columns, which becomes the layout."""
        offset = layout.offset
        yield _Block(layout.line, layout.line, "")  # a header with no rows still has its columns
        for part in _scan(self._text, layout):
            offset += len(part.text)
            if isinstance(part, _Block):
                yield part
            elif _is_header(part.cells, names):
                self._raw.restarts.append(part.line)
                if unique_names(part.cells) != names:
                    self._layout = replace(layout, names=part.cells, offset=offset, line=part.next_line)
                    return
            elif mended := self._odd_row(part, names):
                yield _Block(part.line, part.line + 1, mended)

    def _odd_row(self, row: Row, names: list[str]) -> str:
        """The row as well-formed text. Empty for a rule, a comment or a line that is skipped."""
        delimiter, filled = self._layout.delimiter, sum(bool(cell.strip()) for cell in row.cells)
        if not row.text.strip(f'-=:|{delimiter} "\r\n\x1a'):
            return ""
        if is_comment(row.text) or (row.text.startswith("#") and filled < len(names) / 2 + 1):
            before, self._settings = self._settings, self._settings.updated(_declared(row.cells, delimiter))
            if (before.direction, before.metric_name) != (self._settings.direction, self._settings.metric_name):
                self._raw.settings[row.line] = self._settings
            if _is_like_row(row.cells, len(names)):
                self._raw.skipped[row.line] = "commented out"
            return ""
        cells = _mended(row, names, delimiter, is_one_cell=filled == 1)
        if isinstance(cells, str):
            self._raw.skipped[row.line] = cells
            return ""
        text = io.StringIO(newline="")
        csv.writer(text, delimiter=delimiter).writerow(cells)
        return text.getvalue()


def _scan(text: str, layout: Layout) -> Iterator[_Block | Row]:
    """Ordinary rows in blocks, and each of the others by itself."""
    width, mark = len(layout.names), re.escape(layout.delimiter)
    header = re.escape(layout.names[0]) if layout.names[0].strip() else "(?!)"
    # Comments, headers, rules, and what a spreadsheet makes of a line with one cell or none.
    odd = re.compile(
        rf'\n(?:"?#|"?(?i:{header})"?{mark}|[-=:{mark} ]*+[\r\n]|(?:"[^"\r\n]*+"|[^{mark}\r\n]*+){mark}*+[\r\n])'
    )
    offset, line, size = layout.offset, layout.line, _BLOCKS[0]
    start = layout.names[0].encode(errors="replace")[:2] if layout.names[0].isascii() else b""
    while offset < len(text):
        limits.check_table(line - layout.line, width)
        block = text[offset : text.rfind("\n", offset, offset + size) + 1]
        end = offset + len(block)
        found = regular_rows(block.encode(errors="replace"), layout.delimiter, width, start) if block else None
        if found and not (found.may_be_odd and odd.search(f"\n{block}")):
            yield _Block(line, line + found.lines, block)
            offset, line, size = end, line + found.lines, min(2 * size, _BLOCKS[1])
            continue
        if size > _BLOCKS[0]:  # close in on the odd row
            size = max(size // 4, _BLOCKS[0])
            continue
        for row in delimited.split_rows(text, replace(layout, offset=offset, line=line), trust_quotes=False):
            is_whole_line = row.next_line == line + 1 and row.text.endswith(("\n", "\r")) and row.is_well_quoted
            is_ordinary = is_whole_line and len(row.cells) == width and not odd.match(f"\n{row.text}")
            yield _Block(line, line + 1, row.text) if is_ordinary else row
            offset, line = offset + len(row.text), row.next_line
            if offset >= end:
                break


def _is_like_row(cells: list[str], width: int) -> bool:
    return abs(len(cells) - width) <= 1 and any(map(is_number, cells[1:]))


def _is_header(cells: list[str], current: list[str]) -> bool:
    if not 0 < len(cells) <= limits.COLUMNS:
        return False
    return unique_names(cells) == current or _known([column_name(cell) for cell in cells]) >= max(3, len(cells) / 2)


def _mended(row: Row, names: list[str], delimiter: str, *, is_one_cell: bool) -> list[str] | str:
    """A cell for each column, or the reason why the line is skipped."""
    cells, width = list(row.cells), len(names)
    status = next(map(names.index, named(names, "status")), None)

    def has_status(cells: list[str]) -> bool:
        return status is not None and status < len(cells) and decision(cells[status]) is not None

    if is_one_cell and cells[0].strip():
        cells = next(filter(has_status, (pattern.split(row.cells[0].strip()) for pattern in _FALSE_TABS)), [])
        if not any(map(is_number, cells)):
            return "not a row"
    while len(cells) > width and not cells[-1].strip():
        cells.pop()
    if len(cells) < width and not row.text.endswith(("\n", "\r")) and not any(map(decision, cells)):
        return "half written"
    if len(cells) > width:
        # The delimiter was written inside the description.
        start = next(map(names.index, named(names, "description")), width - 1)
        end = start + len(cells) - width + 1
        is_shifted = any(map(decision, cells[start:end])) and not has_status(cells)
        # A number at either end may be half of one with a decimal comma.
        if is_shifted or is_number(cells[start]) or (end < len(cells) and is_number(cells[end - 1])):
            return "more cells than columns"
        cells[start:end] = [(" " if delimiter == "\t" or is_one_cell else delimiter).join(cells[start:end])]
    return cells + [""] * (width - len(cells))


def _declared(cells: list[str], delimiter: str) -> dict[str, str]:
    """The setting in a comment or a title, which a spreadsheet may have split or padded."""
    comment = (" " if delimiter == "\t" else delimiter).join(filter(str.strip, cells)).lstrip("# ")
    if found := re.fullmatch(r"([\w -]++)\s*[:=]\s*(.*)", comment.strip()):
        return {column_name(found[1].rstrip()): found[2]}
    return {"direction": comment} if "better" in comment.lower() and direction_in(comment) else {}


def _parse(data: bytes, delimiter: str, names: list[str], plain: list[str], few: list[str]) -> pd.DataFrame:
    """Only the `plain` columns become numbers. The others stay text, without spaces around it.

    Left to itself, pandas looks up each text among the earlier ones. That only pays in the columns with `few` values.
    """
    is_guarded = b"'" in data and re.search(rf"""'(?<![^\n"{re.escape(delimiter)}]')""".encode(), data) is not None
    trimmed = (lambda text: unguard(text.strip())) if is_guarded else str.strip

    def read_csv(numeric: list[str]) -> pd.DataFrame:
        return pd.read_csv(
            io.BytesIO(data),
            sep=delimiter,
            names=names,
            index_col=False,
            dtype=dict.fromkeys(numeric, float),
            converters={name: cache(trimmed) if name in few else trimmed for name in names if name not in numeric},
            keep_default_na=False,
            na_values={name: list(words("missing")) for name in numeric},
            skip_blank_lines=False,
            low_memory=False,
        )

    try:
        frame = read_csv(plain)
    except ValueError:  # further down, one of them holds a word
        frame, plain = read_csv([]), []
    frame = frame.astype({name: object for name in names if name not in plain})
    for name in names:
        if name not in plain and np.count_nonzero(texts := np.asarray(frame[name])) < len(texts):
            frame[name] = pd.Series(np.where(texts == "", np.nan, texts), dtype=object)
    return frame


def _column_kinds(data: bytes, delimiter: str, names: list[str]) -> tuple[list[str], list[str]]:
    """Going by the first rows: the columns of plain numbers, and those of a few texts that come again and again."""
    rows = list(csv.reader(io.StringIO(data[:_SAMPLE].decode(errors="replace"), newline=""), delimiter=delimiter))
    rows = rows[:-1] if len(data) > _SAMPLE else rows
    texts = {*named(names, "status", "description"), *filter(is_label, names)}
    texts.update(name for name in names if name.startswith("column_"))
    few = []
    for name, cells in zip(names, map(set, zip(*rows, strict=False)), strict=False):
        texts.update([] if all(_PLAIN_NUMBER.fullmatch(cell) or is_missing(cell) for cell in cells) else [name])
        few += [name] if name in texts and len(cells) < len(rows) / 4 else []
    return [name for name in names if name not in texts], few


def _joined(frames: list[pd.DataFrame]) -> pd.DataFrame:
    """A column that is text in one frame becomes text in all."""
    frames = [frame for frame in frames if len(frame)] or frames[-1:]
    limits.check_table(sum(map(len, frames)), len({name for frame in frames for name in frame.columns}))
    texts = {name for frame in frames for name in frame.columns if frame[name].dtype == object}
    for frame in frames:
        for name in texts.intersection(frame.select_dtypes(float).columns):
            written = frame[name].map(lambda value: str(value).removesuffix(".0"), na_action="ignore")
            frame[name] = written.astype(object)
    return pd.concat(frames)
