"""What a user can start by name: each workflow, and `fix`."""

from collections.abc import Mapping
from typing import Any

from autoresearch_nb.engine.options import Options
from autoresearch_nb.engine.workflow import Workflow
from autoresearch_nb.workflows import workflow_named


def options_of(name: str) -> type[Options]:
    if name != "fix":
        return workflow_named(name).options
    from autoresearch_nb.chain.fix import FixOptions

    return FixOptions


def can_detach(name: str) -> bool:
    return name == "fix" or workflow_named(name).can_detach


def resolve(name: str, given: Mapping[str, Any]) -> tuple[Workflow, Mapping[str, Any]]:
    """The workflow that a call starts, and what is given to that."""
    if name != "fix":
        return workflow_named(name), given
    from autoresearch_nb.chain.fix import workflow_and_options

    return workflow_and_options(given)
