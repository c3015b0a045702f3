"""Autoresearch for Jupyter: pin down what you want, then improve one number.

What this module exports is public, and everything else is private. Names load on first use, so importing is quick.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from autoresearch_nb.api import find_conflicts, load, probe, relevant_files
    from autoresearch_nb.core.errors import AutoresearchError, InputError, RunError
    from autoresearch_nb.core.status import Status
    from autoresearch_nb.run import Run
    from autoresearch_nb.runner.parameters import check_parameters

__all__ = [
    "AutoresearchError",
    "InputError",
    "Run",
    "RunError",
    "Status",
    "check_parameters",
    "find_conflicts",
    "load",
    "probe",
    "relevant_files",
]

_HOMES = {
    **dict.fromkeys(("AutoresearchError", "InputError", "RunError"), "core.errors"),
    "Run": "run",
    "Status": "core.status",
    "check_parameters": "runner.parameters",
}


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES.get(name, 'api')}"), name)


def __dir__() -> list[str]:
    return __all__
