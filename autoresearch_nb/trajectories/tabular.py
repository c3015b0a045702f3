"""A log that is a table. Agents write these by hand, so a broken row is mended or named, and never an error."""

import csv
import io
import re
from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from autoresearch_nb._util import limits
from autoresearch_nb._util.delimited import (
    Block,
    Layout,
    Record,
    cells_of,
    column_name,
    find_by_shape,
    find_header,
    is_comment,
    scan,
)
from autoresearch_nb._util.tables import unguard
from autoresearch_nb.trajectories.numbers import decimal_mark, is_missing, is_number
from autoresearch_nb.trajectories.source import LogSettings, RawLog
from autoresearch_nb.trajectories.vocabulary import decision, direction_in, is_label, known_names, words

# What stands where a tab was meant: the two characters that `echo` leaves of \t, or spaces.
_FALSE_TABS = (re.compile(r"\\t"), re.compile(r" {2,}"), re.compile(" +"))
_BATCH = 4_000_000  # characters; reusing this much memory is faster than holding a second copy of the log
_SAMPLE = 10_000  # characters that settle the decimal mark, and which columns are plain numbers


def read_tabular(text: str) -> RawLog | None:
    """None if the text is no table."""
    layout = _find(text)
    for pattern in _FALSE_TABS if layout is None else ():
        if find_header(pattern.sub("\t", text[:_SAMPLE]), lambda names: _known(names) >= max(2, len(names) / 2)):
            text = "\n".join(
                line if is_comment(line) else pattern.sub("\t", line.strip()) for line in text.splitlines()
            )
            text += "\n"
            layout = _find(text)
            break
    return None if layout is None else _Reader(text, layout).read()


def _known(names: list[str]) -> int:
    """How many names of a would-be header are known ones. A line that has a number is a row."""
    known = len(known_names().intersection(names))
    return 0 if known < 2 or names[0].startswith("#_") or any(map(is_number, names)) else known


def _find(text: str) -> Layout | None:
    by_shape = find_by_shape(
        text, lambda cells: not any(is_number(cell) or cell in ("discard", "crash") for cell in cells)
    )
    layout = find_header(text, lambda names: _known(names) >= 2)
    if layout is None:
        # Some writers put the header in a comment.
        commented = find_header(text, lambda names: _known([names[0].lstrip("#_"), *names[1:]]) >= 3 if names else 0)
        if commented and by_shape and commented.delimiter == by_shape.delimiter:
            return replace(commented, names=[commented.names[0].lstrip("# "), *commented.names[1:]])
    # Rows may come before a header that was added late, or a row may pass for one.
    is_late = layout and by_shape and not any(by_shape.names) and by_shape.line + 2 < layout.line
    if layout and by_shape and is_late and len(by_shape.names) == len(layout.names):
        has_decision = any(map(decision, cells_of(layout.above[by_shape.line - 1], by_shape.delimiter)))
        return replace(by_shape, names=layout.names) if has_decision else layout
    return layout or by_shape


def _names(written: list[str]) -> list[str]:
    names: dict[str, None] = {}
    for position, name in enumerate(written, 1):
        name = column_name(name) or f"column_{position}"
        while name in names:
            name = f"{name}_{position}"
        names[name] = None
    return list(names)


def _position(names: list[str], role: str) -> int | None:
    return next((names.index(name) for name in words("columns", role) if name in names), None)


class _Reader:
    """Gathers the rows as well-formed text, which pandas then parses in batches."""

    def __init__(self, text: str, layout: Layout) -> None:
        self._text, self._layout = text, layout
        self._names = _names(layout.names)
        self._source = RawLog(pd.DataFrame())
        self._settings = LogSettings()
        self._pieces: list[bytes] = []
        self._size = 0
        self._plain: list[str] | None = None
        self._lines: list[NDArray[np.int64]] = []
        self._frames: list[pd.DataFrame] = []

    def read(self) -> RawLog:
        layout, source = self._layout, self._source
        for line in layout.above:
            self._settings = self._settings.updated(_declared(cells_of(line, layout.delimiter), layout.delimiter))
        source.settings[0] = self._settings
        if not any(layout.names):
            source.notes.append("The log has no header, so its columns are called column_1, column_2 and so on.")
        sample = self._text[layout.offset : layout.offset + _SAMPLE].splitlines()
        mark = decimal_mark(cell for line in sample for cell in cells_of(line, layout.delimiter))
        source.mark, source.is_mark_known = mark or ("," if layout.delimiter == ";" else "."), mark is not None
        while following := self._read_rows():
            self._layout, self._names, self._plain = following, _names(following.names), None
        frame = _joined(self._frames)
        unused = [name for name in frame if re.fullmatch(r"column_\d+", str(name)) and frame[name].isna().all()]
        source.frame = frame.drop(columns=unused) if unused else frame
        if not any(layout.names):  # only a difference is written with a plus
            source.not_metrics = {
                name for name in frame.columns if frame[name].head(200).astype(str).str.match(r"\+").any()
            }
        return source

    def _read_rows(self) -> Layout | None:
        """Up to the end, or up to a header with other columns, whose layout is returned."""
        layout, following = self._layout, None
        mark, offset = re.escape(layout.delimiter), layout.offset
        header = "|".join(re.escape(name) for name in layout.names[:1] if name.strip()) or "(?!)"
        # Comments, headers, rules, and what a spreadsheet makes of a line with one cell or none.
        apart = rf'"?#|"?(?i:{header})"?{mark}|[-=:{mark} ]*+[\r\n]|(?:"[^"\r\n]*+"|[^{mark}\r\n]*+){mark}*+[\r\n]'
        for part in scan(self._text, layout, apart=apart, is_quoting_trusted=False):
            offset += len(part.text)
            if isinstance(part, Block):
                self._add(part.text, np.arange(part.line, part.line + part.rows))
            elif not self._is_header(part.cells):
                self._take(part)
            else:
                self._source.restarts.append(part.line)
                if _names(part.cells) != self._names:
                    following = replace(layout, names=part.cells, offset=offset, line=part.line + 1)
                    break
        self._flush()
        return following

    def _is_header(self, cells: list[str]) -> bool:
        if not 0 < len(cells) <= limits.COLUMNS:
            return False
        names = [column_name(cell) for cell in cells]
        return _names(cells) == self._names or _known(names) >= max(3, len(names) / 2)

    def _add(self, text: str, lines: NDArray[np.int64]) -> None:
        self._pieces.append(text.encode(errors="replace"))
        self._lines.append(lines)
        self._size += len(text)
        if self._size > _BATCH:
            self._flush()

    def _flush(self) -> None:
        self._frames.append(self._parse())
        self._pieces, self._lines, self._size = [], [], 0

    def _take(self, record: Record) -> None:
        filled = [cell for cell in record.cells if cell.strip()]
        if not record.text.strip(f'-=:|{self._layout.delimiter} "\r\n\x1a'):
            return
        if is_comment(record.text) or (record.text.startswith("#") and len(filled) < len(self._names) / 2 + 1):
            settings = self._settings.updated(_declared(record.cells, self._layout.delimiter))
            if (settings.direction, settings.metric_name) != (self._settings.direction, self._settings.metric_name):
                self._source.settings[record.line] = settings
            self._settings = settings
            return
        cells = self._mended(record, filled)
        if isinstance(cells, str):
            self._source.skipped[record.line] = cells
            return
        row = io.StringIO(newline="")
        csv.writer(row, delimiter=self._layout.delimiter).writerow(cells)
        self._add(row.getvalue(), np.array([record.line]))

    def _mended(self, record: Record, filled: list[str]) -> list[str] | str:
        """A cell for each column, or the reason why the line is skipped."""
        cells, width = list(record.cells), len(self._names)
        status, description = (_position(self._names, role) for role in ("status", "description"))
        if len(filled) == 1 and cells[0].strip():
            retabbed = (pattern.split(filled[0].strip()) for pattern in _FALSE_TABS if status is not None)
            cells = next((row for row in retabbed if any(map(decision, row[status : (status or 0) + 1]))), [])
            if not any(map(is_number, cells)):
                return "not a row"
        while len(cells) > width and not cells[-1].strip():
            cells.pop()
        if len(cells) < width and not record.text.endswith(("\n", "\r")) and not any(map(decision, cells)):
            return "half written"
        if len(cells) > width:
            # The delimiter was written inside the description.
            start = width - 1 if description is None else description
            end = start + len(cells) - width + 1
            glue = " " if self._layout.delimiter == "\t" or len(filled) == 1 else self._layout.delimiter
            is_shifted = any(map(decision, cells[start:end])) and not (status is not None and decision(cells[status]))
            # A number at either end may be half of one with a decimal comma.
            if is_shifted or is_number(cells[start]) or (end < len(cells) and is_number(cells[end - 1])):
                return "more cells than columns"
            cells[start:end] = [glue.join(cells[start:end])]
        return cells + [""] * (width - len(cells))

    def _parse(self) -> pd.DataFrame:
        data, names, delimiter = b"".join(self._pieces), self._names, self._layout.delimiter
        if not data:
            return pd.DataFrame(columns=names, dtype=object, index=pd.Index([], dtype="int64"))
        # pandas converts only the columns that are plainly numbers. A hash such as 12e4567 stays text.
        if self._plain is None:
            self._plain = _plain_columns(data, delimiter, names) if self._source.mark == "." else []
        plain = self._plain
        try:
            frame = _read_csv(data, delimiter, names, plain)
        except ValueError:  # further down, one of them holds a word
            frame = _read_csv(data, delimiter, names, plain := [])
        frame.index = pd.Index(np.concatenate(self._lines))
        is_guarded = b"'" in data and re.search(rf"""'(?<![^\n"{re.escape(delimiter)}]')""".encode(), data) is not None
        for name in names:
            if name not in plain and (cells := _trimmed(frame[name], is_guarded)) is not None:
                frame[name] = cells
        return frame


def _joined(frames: list[pd.DataFrame]) -> pd.DataFrame:
    """A column that is text in one frame becomes text in all."""
    frames = [frame for frame in frames if len(frame)] or frames[-1:]
    limits.check_table(sum(map(len, frames)), len({name for frame in frames for name in frame.columns}))
    texts = {name for frame in frames for name in frame.columns if frame[name].dtype == object}
    for frame in frames:
        for name in texts.intersection(frame.select_dtypes(float).columns):
            frame[name] = (
                frame[name].map(lambda value: str(value).removesuffix(".0"), na_action="ignore").astype(object)
            )
    return pd.concat(frames)


def _read_csv(data: bytes, delimiter: str, names: list[str], plain: list[str]) -> pd.DataFrame:
    return pd.read_csv(
        io.BytesIO(data),
        sep=delimiter,
        names=names,
        index_col=False,
        dtype={name: float if name in plain else object for name in names},
        keep_default_na=False,
        na_values={name: list(words("missing")) if name in plain else [""] for name in names},
        skip_blank_lines=False,
        low_memory=False,
    )


def _declared(cells: list[str], delimiter: str) -> dict[str, str]:
    """The setting in a comment or a title, which a spreadsheet may have split or padded."""
    comment = (" " if delimiter == "\t" else delimiter).join(filter(str.strip, cells)).lstrip("# ")
    found = re.fullmatch(r"([\w -]++)\s*[:=]\s*(.*)", comment.strip())
    if found:
        return {column_name(found[1].rstrip()): found[2]}
    return {"direction": comment} if "better" in comment.lower() and direction_in(comment) else {}


def _plain_columns(data: bytes, delimiter: str, names: list[str]) -> list[str]:
    rows = list(csv.reader(io.StringIO(data[:_SAMPLE].decode(errors="replace"), newline=""), delimiter=delimiter))
    rows = rows[:-1] if len(data) > _SAMPLE else rows
    unfit: Counter[str] = Counter()
    for row in rows:
        for name, cell in zip(names, row, strict=False):
            unfit[name] += not (is_missing(cell) or re.fullmatch(r"[-+]?(0|[1-9]\d*)(\.\d+)?([eE][-+]\d+)?", cell))
    texts = (*words("columns", "status"), *words("columns", "description"))
    return [
        name for name in names if not (unfit[name] or name in texts or name.startswith("column_") or is_label(name))
    ]


def _trimmed(cells: "pd.Series[str]", is_guarded: bool) -> "pd.Series[str] | None":
    """Without the spaces around a cell, and the apostrophe that keeps a spreadsheet from computing it.

    None if that changes nothing.
    """
    try:
        trimmed = list(map(str.strip, texts := cells.tolist()))
    except TypeError:  # looking for empty cells first would double the time
        cells = cells.dropna()
        trimmed = list(map(str.strip, texts := cells.tolist()))
    trimmed = list(map(unguard, trimmed)) if is_guarded else trimmed
    return None if trimmed == texts else pd.Series([text or None for text in trimmed], index=cells.index, dtype=object)
