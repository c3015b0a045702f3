"""Autoresearch for Jupyter: pin down what you want, then improve one number.

What this module exports is public, and everything else is private. Names load on first use, so importing is quick.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from autoresearch_nb import registry as _registry

if TYPE_CHECKING:
    from autoresearch_nb._util.errors import AutoresearchError, InputError, RunError
    from autoresearch_nb.analysis import find_conflicts, relevant_files
    from autoresearch_nb.api import load
    from autoresearch_nb.batches.parameters import check_parameters
    from autoresearch_nb.engine.status import Status
    from autoresearch_nb.frontends.batches import batch
    from autoresearch_nb.frontends.checking import check
    from autoresearch_nb.frontends.logs import compare, explore_results, read_results
    from autoresearch_nb.frontends.run_table import runs
    from autoresearch_nb.models.standalone import RepliesNeeded
    from autoresearch_nb.run import Run

_HOMES = {
    **dict.fromkeys(("AutoresearchError", "InputError", "RunError"), "_util.errors"),
    **dict.fromkeys(("find_conflicts", "relevant_files"), "analysis"),
    **dict.fromkeys(("compare", "explore_results", "read_results"), "frontends.logs"),
    "RepliesNeeded": "models.standalone",
    "Run": "run",
    "Status": "engine.status",
    "batch": "frontends.batches",
    "check": "frontends.checking",
    "check_parameters": "batches.parameters",
    "load": "api",
    "runs": "frontends.run_table",
}
__all__ = ["AutoresearchError", "InputError", "Run", "RunError", "Status", "batch", "check_parameters", "compare"]
__all__ += ["explore_results", "find_conflicts", "load", "read_results", "relevant_files", "runs"]
__all__ += ["RepliesNeeded", "check"]
__all__.extend(_registry.COMMANDS)


def __getattr__(name: str) -> Any:
    if name in _registry.COMMANDS:
        return import_module(f"{__name__}.api").workflow_function(name)
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
