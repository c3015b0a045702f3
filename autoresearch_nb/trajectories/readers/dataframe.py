"""A table that is in memory already, made to look like one from a file."""

import json
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from autoresearch_nb._util import limits
from autoresearch_nb._util.delimited import column_name
from autoresearch_nb.trajectories.readers.raw_log import RawLog


def is_table(source: object) -> bool:
    """Of pandas, or of a library such as Polars."""
    return isinstance(source, pd.DataFrame | pd.Series) or type(source).__name__ == "DataFrame"


def read_table(table: Any) -> RawLog:
    if isinstance(table, pd.Series):
        table = table.to_frame("metric" if table.name is None else table.name)
    elif not isinstance(table, pd.DataFrame):
        table = pd.DataFrame({name: list(table[name]) for name in table.columns})
    limits.check_table(*table.shape)
    if any(name is not None and name not in table.columns for name in table.index.names):
        table = table.reset_index(allow_duplicates=True)
    elif table.index.inferred_type == "string" and "name" not in table.columns:
        table = table.reset_index(names="name")
    frame = typed(table.set_axis(pd.RangeIndex(1, len(table) + 1)))
    # What is left of an index that was saved to a file and read back.
    return RawLog(frame.rename(columns={"unnamed:_0": "column_1"}))


def unique_names(header: Iterable[str]) -> list[str]:
    names: dict[str, None] = {}
    for position, name in enumerate(header, 1):
        name = column_name(name) or f"column_{position}"
        while name in names:
            name = f"{name}_{position}"
        names[name] = None
    return list(names)


def typed(frame: pd.DataFrame) -> pd.DataFrame:
    """A copy with our spelling of the names, in which each column holds numbers or text."""

    def flat(name: object) -> str:
        if isinstance(name, tuple):
            return "_".join(str(part) for part in name if part != "")
        return "" if isinstance(name, int) else str(name)

    names = unique_names(map(flat, frame.columns))
    return pd.DataFrame({name: _column(frame.iloc[:, at]) for at, name in enumerate(names)}, index=frame.index)


def _column(cells: "pd.Series[Any]") -> "pd.Series[Any]":
    cells = cells.astype(object).infer_objects() if cells.dtype.kind == "O" else cells
    if cells.dtype.kind == "m":
        return pd.Series(cells.dt.total_seconds())
    if cells.dtype.kind in "iuf":
        return cells.astype(float)
    return as_text(cells)


def as_text(cells: "pd.Series[Any]") -> "pd.Series[Any]":
    def text(value: Any) -> str | None:
        if isinstance(value, str):
            return value.encode(errors="replace").decode().strip() or None  # JSON can hold half a character
        if isinstance(value, bool | list | dict):
            return json.dumps(value, ensure_ascii=False, default=str, skipkeys=True)
        if getattr(value, "ndim", None) == 0 and hasattr(value, "item"):  # a tensor, or one of NumPy's numbers
            value = value.item()
        return (
            None
            if value is None or (np.isscalar(value) and value != value) or value is pd.NA or value is pd.NaT
            else str(value)
        )

    return pd.Series([text(value) for value in cells.tolist()], index=cells.index, dtype=object)
