"""A run's tables. pandas is imported only when one is made."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

if TYPE_CHECKING:
    import pandas as pd

Ledger: TypeAlias = "pd.DataFrame"
_DTYPES = {"": "string", "int": "int64", "float": "float64", "bool": "bool"}


def ledger(columns: str, rows: Iterable[Sequence[Any]]) -> Ledger:
    """A frame with columns such as "round:int atom score:float", which have their types even when there are no rows."""
    import pandas as pd

    dtypes = {name: _DTYPES[kind] for name, _, kind in (column.partition(":") for column in columns.split())}
    return pd.DataFrame(list(rows), columns=list(dtypes)).astype(dtypes)
