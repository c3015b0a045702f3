"""The order in which a table's rows came about, by a column of times."""

import warnings
from typing import Any

import pandas as pd


def time_order(cells: "pd.Series[Any]") -> "pd.Index[int] | None":
    """The index, oldest first. None if a time is missing or unreadable, or if 04-08 and 08-04 give different orders."""
    if cells.isna().any():
        return None
    readings = [cells] if cells.dtype.kind in "fi" else _readings(cells)
    # Of two ways to read the dates, one in which the rows are in order is the right one.
    readings = [each for each in readings if each.is_monotonic_increasing or each.is_monotonic_decreasing] or readings
    # Rows of one minute are newest first if the others are.
    orders = [(each[::-1] if _mostly_falls(each) else each).sort_values(kind="stable").index for each in readings]
    return orders[0] if orders and all(order.equals(orders[0]) for order in orders) else None


def _mostly_falls(times: "pd.Series[Any]") -> bool:
    return bool((times < times.shift()).sum() > (times > times.shift()).sum())


def _readings(cells: "pd.Series[Any]") -> list["pd.Series[Any]"]:
    if cells.str.fullmatch(r"\d+(\.\d+)?").all():
        return [cells.astype(float)]
    iso = pd.to_datetime(cells, format="ISO8601", errors="coerce", utc=True)
    if iso.notna().all():
        return [iso]
    with warnings.catch_warnings(action="ignore"):  # of having to guess the format
        both = [pd.to_datetime(cells, dayfirst=first, errors="coerce", utc=True) for first in (True, False)]
    return [each for each in both if each.notna().all()]
