"""Ledgers as typed frames and as TSV, and tables that come back from a spreadsheet as unchanged text."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from autoresearch_nb._util import limits
from autoresearch_nb._util.delimited import Layout, column_name, find_header, split_rows
from autoresearch_nb._util.errors import InputError
from autoresearch_nb._util.markup import to_markdown

if TYPE_CHECKING:
    import pandas as pd

# A spreadsheet takes these for the start of a formula. An apostrophe in front keeps the cell as text; text that
# already looks guarded gets a second one, so that reading can always take one off.
_FORMULA = re.compile(r"'*(\s*[=+\-@]|[\t\r])")


def write_tsv(frame: pd.DataFrame) -> str:
    cells = frame.astype(object).where(frame.notna(), "")
    lines = ["\t".join(map(_cell, frame.columns))]
    lines += ["\t".join(map(_cell, row)) for row in cells.itertuples(index=False)]
    return "\n".join(lines) + "\n"


def markdown_table(frame: pd.DataFrame) -> str:
    head = [str(name).replace("_", " ").capitalize() for name in frame.columns]
    rows = ([to_markdown(str(value)) for value in row] for row in frame.itertuples(index=False))
    return "\n".join(f"| {' | '.join(cells)} |" for cells in [head, ["---"] * len(head), *rows])


def _cell(value: Any) -> str:
    if not isinstance(value, str):
        return str(value)
    text = guard(value)
    # Commas and semicolons are quoted too: an import dialog often splits on them as well as on tabs.
    return '"' + text.replace('"', '""') + '"' if re.search(r'[\t\r\n",;]', text) else text


def guard(cell: str) -> str:
    return f"'{cell}" if _FORMULA.match(cell) else cell


def unguard(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def read_table(text: str, required: Sequence[str], source: str) -> list[tuple[int, dict[str, str]]] | None:
    """The rows under the first header that has the `required` columns, as text, each with its line number.

    The header settles the delimiter, and whatever stands above it is a title. Column names are lower-cased.
    Returns None if there is no such header.
    """
    with limits.naming(source):
        layout = find_header(text, lambda names: set(required) <= set(names))
        if layout is None:
            return None
        header = [column_name(name) for name in layout.names]
        return [(line, dict(zip(header, cells, strict=True))) for line, cells in text_rows(text, layout, source)]


def text_rows(text: str, layout: Layout, source: str) -> Iterator[tuple[int, list[str]]]:
    """The rows that are not blank, each with its line number and a cell for every column. A broken row is an error."""
    width = len(layout.names)
    most = min(limits.TABLE_ROWS, limits.TABLE_CELLS // width)
    for count, row in enumerate(split_rows(text, layout), 1):
        where = f"{source}, line {row.line}"
        if count > most:
            raise InputError(f"{where}: a table of this width may have {most:,} rows. Split it.")
        if not row.is_well_quoted:
            raise InputError(f'{where}: a quote is out of place. Put the whole cell in quotes, and write "" inside it.')
        if any(cell.strip() for cell in row.cells[width:]):
            raise InputError(
                f"{where}: more cells than columns. Put quotes around text that holds {layout.delimiter!r}."
            )
        if any(cell.strip() for cell in row.cells):
            yield row.line, [*map(unguard, row.cells), *[""] * width][:width]
