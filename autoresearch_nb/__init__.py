"""Autoresearch for Jupyter: pin down what you want, then improve one number.

What this module exports is public, and everything else is private. Names load on first use, so importing is quick.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from autoresearch_nb._util.errors import AutoresearchError, InputError, RunError
    from autoresearch_nb.api.analysis import find_conflicts, relevant_files
    from autoresearch_nb.api.blueprint import blueprint
    from autoresearch_nb.api.converge import converge
    from autoresearch_nb.api.research import research
    from autoresearch_nb.api.workflows import load, loop, plan, probe
    from autoresearch_nb.batches.parameters import check_parameters
    from autoresearch_nb.engine.status import Status
    from autoresearch_nb.frontends.batches import batch
    from autoresearch_nb.frontends.logs import compare, explore_results, read_results
    from autoresearch_nb.run import Run

__all__ = [
    "AutoresearchError",
    "InputError",
    "Run",
    "RunError",
    "Status",
    "batch",
    "blueprint",
    "check_parameters",
    "compare",
    "converge",
    "explore_results",
    "find_conflicts",
    "load",
    "loop",
    "plan",
    "probe",
    "read_results",
    "relevant_files",
    "research",
]

_HOMES = {
    **dict.fromkeys(("AutoresearchError", "InputError", "RunError"), "_util.errors"),
    **dict.fromkeys(("find_conflicts", "relevant_files"), "api.analysis"),
    **dict.fromkeys(("compare", "explore_results", "read_results"), "frontends.logs"),
    **{name: f"api.{name}" for name in ("converge", "research", "blueprint")},
    "Run": "run",
    "Status": "engine.status",
    "batch": "frontends.batches",
    "check_parameters": "batches.parameters",
}


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES.get(name, 'api.workflows')}"), name)


def __dir__() -> list[str]:
    return __all__
