"""A batch's results as a table: a row's own values, its status, its figures, and where its files are."""

from __future__ import annotations

import json
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from autoresearch_nb._util.tables import write_tsv
from autoresearch_nb.batches.batch import Batch

if TYPE_CHECKING:
    import pandas as pd

_FILES = ("output_dir", "notebook", "page")


class ResultTable:
    def __init__(self, batch: Batch) -> None:
        entries, store = batch.entries, batch.store
        outcomes = [entry.outcome for entry in entries]
        status = {"status": [each.status for each in outcomes], "error": [each.error for each in outcomes]}
        details: dict[str, list[Any]] = {
            **({"reason": [each.reason for each in outcomes]} if batch.template.workflow else {}),
            "elapsed": [each.elapsed for each in outcomes],
            "reused": [entry.reused for entry in entries],
            "output_dir": [str(batch.output_dir(entry)) if entry.outcome.cwd else "" for entry in entries],
            "notebook": [str(store.notebook(entry.name)) if entry.outcome.cwd else "" for entry in entries],
            "page": [str(store.page(entry.name)) if entry.record.page else "" for entry in entries],
        }
        self.values = _as_columns([entry.row.cells for entry in entries], [*status, *details], "_parameter")
        """The columns that came from the table."""
        self.figures = _as_columns([each.figures for each in outcomes], [*status, *details, *self.values], "_figure")
        self.columns = self.values | status | self.figures | details
        self.folder = store.folder

    def frame(self) -> pd.DataFrame:
        import pandas as pd

        return pd.DataFrame({name: _series(cells) for name, cells in self.columns.items()})

    def tsv(self) -> str:
        """With paths from the batch's folder, which can then be moved or sent."""
        import pandas as pd

        columns = {name: [self._for_tsv(name, cell) for cell in cells] for name, cells in self.columns.items()}
        return write_tsv(pd.DataFrame(columns, dtype=object))

    def records(self) -> list[dict[str, Any]]:
        """Fit for strict JSON, which has no NaN."""
        rows = [dict(zip(self.columns, cells, strict=True)) for cells in zip(*self.columns.values(), strict=True)]
        strict: list[dict[str, Any]] = json.loads(json.dumps(rows), parse_constant=lambda _: None)
        return strict

    def _for_tsv(self, column: str, cell: Any) -> Any:
        if column in _FILES and Path(cell).is_relative_to(self.folder):
            return Path(cell).relative_to(self.folder).as_posix()
        return json.dumps(cell, ensure_ascii=False) if isinstance(cell, list | dict) else cell


def _as_columns(rows: list[dict[str, Any]], taken: Iterable[str], suffix: str) -> dict[str, list[Any]]:
    """A column for each name. One whose name is taken gets the suffix, and hides nothing."""
    names = dict.fromkeys(name for row in rows for name in row)
    columns: dict[str, list[Any]] = {}
    for name in names:
        column = name
        while column in taken or column in columns or (column != name and column in names):
            column += suffix
        columns[column] = [row.get(name) for row in rows]
    return columns


def _series(cells: list[Any]) -> pd.Series[Any]:
    """Whole numbers stay whole beside a missing value."""
    import pandas as pd

    kinds = {type(cell) for cell in cells if cell is not None}
    if None in cells and kinds == {int} and all(abs(cell or 0) < 2**63 for cell in cells):
        return pd.Series(cells, dtype="Int64")
    return pd.Series(cells, dtype="boolean") if None in cells and kinds == {bool} else pd.Series(cells)
