"""Which stage comes next, and which chains make no sense."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from autoresearch_nb._util.errors import InputError
from autoresearch_nb._util.text import join
from autoresearch_nb.engine.driver import Driver
from autoresearch_nb.engine.options import Options
from autoresearch_nb.engine.state import State
from autoresearch_nb.engine.workflow import Workflow
from autoresearch_nb.registry import HANDED_OFF, WORKFLOWS
from autoresearch_nb.workflows import workflow_named


@dataclass(frozen=True)
class NextStage:
    handed_off: list[str] = field(default_factory=list)
    """The stages before the next one that are left to a coding agent."""
    workflow: str | None = None
    options: dict[str, Any] = field(default_factory=dict)
    detach: bool = False
    dropped: list[str] = field(default_factory=list)
    """The stages that are not reached, because of how this one ended."""

    @property
    def with_blocks(self) -> list[str]:
        """The stages that get a block to paste. One that runs here gets it too."""
        return [*self.handed_off, *(stage for stage in HANDED_OFF if stage == self.workflow)]


def is_handed_off(stage: str, *, has_model: bool) -> bool:
    return stage in HANDED_OFF and not (has_model and stage in WORKFLOWS)


def after(workflow: Workflow, state: State[Any]) -> NextStage:
    """For a run that has finished."""
    chain: list[str] = list(state.options.chain)
    if not state.can_chain:
        return NextStage(dropped=chain)
    handed_off, has_model = [], bool(state.options.model and state.options.runs_later_stages)
    while chain and is_handed_off(chain[0], has_model=has_model):
        handed_off.append(chain.pop(0))
    agreed = workflow.handoff(state)
    # In `plan,predict,loop` the review comes first, and the loop is planned again with its findings.
    if agreed and not (agreed.workflow in chain and chain[0] in HANDED_OFF):
        if agreed.workflow in chain:
            chain.remove(agreed.workflow)
        return NextStage(handed_off, agreed.workflow, agreed.options | {"chain": chain}, agreed.detach)
    if not chain:
        return NextStage(handed_off)
    stage, *rest = chain
    if stage == "loop" and workflow.name == "plan":
        return NextStage(handed_off, dropped=chain)
    # A loop is only ever launched by a plan, which checks its commands and asks for consent.
    if stage in ("plan", "loop", "fix"):
        return NextStage(handed_off, "plan", {"chain": ["loop"] * (stage != "plan") + rest, "fix": stage == "fix"})
    # Nothing leaves the machine just because the stage before has ended.
    return NextStage(handed_off, stage, {"chain": rest} | ({"dry_run": True} if stage == "ship" else {}))


def check(first: str, chain: Sequence[str], options: Options) -> None:
    """What can be refused before the first stage starts."""
    names = [first, *chain]
    for at, stage in enumerate(chain):
        if stage == names[at]:
            raise InputError(f"chain: {stage} would follow itself. Leave one out.")
        run = (name for name in chain[:at] if not is_handed_off(name, has_model=bool(options.model)))
        if stage == "converge" and not options.known.documents and not _writers([first, *run]):
            writers = join(_writers(WORKFLOWS), "or")
            raise InputError(f"chain: converge would have no documents to review. Put {writers} before it.")
    if needs_git := [stage for stage in chain if stage in ("plan", "loop", "fix")]:
        from autoresearch_nb.experiment.snapshot import locate

        try:
            locate(options.repo)
        except InputError as error:
            raise InputError(f"chain: {needs_git[0]} could not run. {error}") from None


def _writers(names: Iterable[str]) -> list[str]:
    return [name for name in names if name in WORKFLOWS and workflow_named(name).writes_documents]


def choose(driver: Driver, chain: str | Sequence[str]) -> None:
    """Give a run other stages to follow it."""
    names = Options.parse({"chain": chain}).chain
    check(driver.workflow.name, names, driver.history.options)
    driver.choose_chain(names)


def workflows_from(name: str, chain: Sequence[str]) -> set[str]:
    """Those that can run from this stage on."""
    implied = {"plan", "loop"} if {"loop", "fix"}.intersection(chain) else set()
    return {name} | (set(chain) & set(WORKFLOWS)) | implied


def offers(workflow: Workflow, state: State[Any]) -> dict[str, str]:
    """The next steps of a finished run, by their words."""
    return dict(workflow.offers) if state.can_chain else {}
