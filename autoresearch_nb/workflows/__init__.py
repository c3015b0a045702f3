"""A folder for each workflow. None imports another: what several need is in `_shared`."""

from importlib import import_module

from autoresearch_nb._util.errors import InputError
from autoresearch_nb.engine.workflow import Workflow
from autoresearch_nb.registry import WORKFLOWS


def workflow_named(name: str) -> Workflow:
    if name not in WORKFLOWS:
        raise InputError(f"This release has no workflow {name!r}. Upgrade to open the run.")
    workflow: Workflow = import_module(f"{__name__}.{name}").WORKFLOW
    return workflow
