"""Catches a misspelt papermill parameter, about which papermill itself only warns."""

import re

from autoresearch_nb._util.errors import InputError, suggest
from autoresearch_nb._util.ipython import shell

_ASSIGNED = re.compile(r"(?m)^([^\s=#]+) *= ")


def check_parameters() -> None:
    """Refuse any parameter that papermill injected and the notebook's `parameters` cell does not define."""
    cells = shell().user_ns.get("In", []) if shell() else []
    # papermill puts its cell, under this heading, right after the tagged one.
    for at in (at for at, cell in enumerate(cells) if at and cell.startswith("# Parameters\n")):
        known = _ASSIGNED.findall(cells[at - 1])
        for name in _ASSIGNED.findall(cells[at]):
            if known and name not in known:
                raise InputError(f"This notebook has no parameter {name!r}. {suggest(name, known)}")
