"""`fix` by itself. It is no workflow of its own: it starts the loop, or a plan, with the option `fix`."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field

from autoresearch_nb._util import paths
from autoresearch_nb._util.errors import InputError
from autoresearch_nb.engine import journal
from autoresearch_nb.engine.folders import run_folders
from autoresearch_nb.engine.options import ANY_CASE, Options, only_given
from autoresearch_nb.engine.workflow import Workflow
from autoresearch_nb.experiment import snapshot
from autoresearch_nb.workflows import workflow_named
from autoresearch_nb.workflows._shared.checks import source_globs
from autoresearch_nb.workflows.loop.options import LoopOptions

_METRICS = {"build": "build errors", "test": "failing tests", "type": "type errors", "lint": "lint errors"}
_OWN = ("target", "category", "from_debug")
_OF_THE_LOOP = (
    "verify scope guard protect link approach agent proposer iterations hours patience timeout accept".split()
)


class _Target(Options):
    target: str | None = Field(
        None, description="The checker whose errors are to go, or a debug run. Default: a plan finds one."
    )
    category: Annotated[Literal["build", "test", "type", "lint"] | None, ANY_CASE] = Field(
        None, description="With no target, the errors to fix: build, test, type or lint."
    )
    from_debug: bool = Field(False, description="Take the project's last debug run as the target.")


class FixOptions(_Target, LoopOptions):
    """The run that it returns is a loop, or with no target the plan that leads to one."""

    subject = "target"

    @classmethod
    def descriptions(cls) -> dict[str, str]:
        described = super().descriptions() | {"verify": "Another name for `target`, as the loop calls it."}
        return {name: described[name] for name in (*_OWN, *_OF_THE_LOOP, *Options.descriptions())}


def workflow_and_options(given: Mapping[str, Any]) -> tuple[Workflow, dict[str, Any]]:
    keys = {name: value for name, value in only_given(given).items() if name not in _OWN}
    own = _Target.parse({name: given.get(name) for name in ("category", "from_debug", "repo")})
    targets = [each for each in (given.get("target"), keys.pop("verify", None), own.from_debug, own.category) if each]
    if targets[1:]:
        raise InputError("Give only one of target, verify, category and from_debug.")
    if own.category or not targets:
        if "proposer" in keys:
            raise InputError("proposer: it needs a `target`, such as the command that runs the tests.")
        chain = ["loop", *Options.parse({"chain": keys.get("chain")}).chain]
        plan = {"goal": "Fix the errors", "metric": _METRICS.get(own.category or "")}
        return workflow_named("plan"), plan | keys | {"fix": True, "chain": chain}
    target = next(run_folders(own.repo / "debug"), None) if own.from_debug else getattr(targets[0], "path", targets[0])
    if target is None:
        raise InputError(f"from_debug: {own.repo} has no debug run. Run debug first, or name a run's folder.")
    if (folder := paths.existing(str(target), given.get("repo"))) and journal.is_run_folder(folder):
        return workflow_named("loop"), keys | {"config": Path(folder), "fix": True}
    scope = keys.get("scope") or source_globs(snapshot.project_files(own.repo))
    return workflow_named("loop"), keys | {"verify": str(target), "scope": scope, "fix": True}
