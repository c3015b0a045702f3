"""Ledgers as typed frames and as TSV, and the one reader for tables that come back from a spreadsheet."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from autoresearch_nb.core.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

# A spreadsheet takes these for the start of a formula. An apostrophe in front keeps the cell as text; text that
# already looks guarded gets a second one, so that reading can always take one off.
_FORMULA = re.compile(r"'*(\s*[=+\-@]|[\t\r])")


def ledger(columns: Mapping[str, str], rows: Iterable[Sequence[Any]]) -> pd.DataFrame:
    """A frame with these columns and dtypes, even when there are no rows."""
    import pandas as pd

    return pd.DataFrame(list(rows), columns=list(columns)).astype(dict(columns))


def write_tsv(frame: pd.DataFrame) -> str:
    lines = ["\t".join(frame.columns)]
    lines += ["\t".join(map(_cell, row)) for row in frame.itertuples(index=False)]
    return "\n".join(lines) + "\n"


def _cell(value: Any) -> str:
    if not isinstance(value, str):
        return str(value)
    text = f"'{value}" if _FORMULA.match(value) else value
    # Commas and semicolons are quoted too: an import dialog often splits on them as well as on tabs.
    return '"' + text.replace('"', '""') + '"' if re.search(r'[\t\r\n",;]', text) else text


def _unguard(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def read_table(text: str, required: Sequence[str], source: str) -> list[tuple[int, dict[str, str]]] | None:
    """The rows under the first header that has the `required` columns, as text, each with its line number.

    The header settles the delimiter, and whatever stands above it is a title. Column names are lower-cased.
    Returns None if there is no such header.
    """
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    lines = io.StringIO(text, newline="").readlines()
    for start, line in enumerate(lines[:50]):
        for delimiter in "\t;,|":
            header = [_column_name(name) for name in next(csv.reader([line], delimiter=delimiter), [])]
            if set(required) <= set(header):
                return _rows(lines, start, header, delimiter, source)
    return None


def _column_name(name: str) -> str:
    return re.sub(r"[\s-]+", "_", name.strip().strip('"').lower())


def _rows(
    lines: list[str], start: int, header: list[str], delimiter: str, source: str
) -> list[tuple[int, dict[str, str]]]:
    reader = csv.reader(lines[start + 1 :], delimiter=delimiter, strict=True)
    rows = []
    number = start + 2
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells[len(header) :]):
                raise InputError(
                    f"{source}, line {number}: more cells than columns. Put quotes around text that holds "
                    f"{delimiter!r}."
                )
            if any(cell.strip() for cell in cells):
                padded = [*map(_unguard, cells), *[""] * len(header)]
                rows.append((number, dict(zip(header, padded, strict=False))))
            number = start + 2 + reader.line_num
    except csv.Error:
        raise InputError(
            f'{source}, line {number}: a quote is out of place. Put the whole cell in quotes, and write "" inside it.'
        ) from None
    return rows
