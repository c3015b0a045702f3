"""Which stage comes next, and which chains make no sense."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from autoresearch_nb._util.errors import InputError
from autoresearch_nb._util.safe_load import load_data
from autoresearch_nb._util.text import join
from autoresearch_nb.engine.driver import Driver
from autoresearch_nb.engine.options import Options
from autoresearch_nb.engine.workflow import State, Workflow

_WRITE_DOCUMENTS = ("probe", "research", "blueprint")


@cache
def stages() -> dict[str, Any]:
    return dict(load_data("autoresearch_nb.chain", "stages.yml"))


@dataclass(frozen=True)
class NextStage:
    handed_off: list[str] = field(default_factory=list)
    """The stages before the next one that are left to a coding agent."""
    workflow: str | None = None
    options: dict[str, Any] = field(default_factory=dict)
    detach: bool = False
    dropped: list[str] = field(default_factory=list)
    """The stages that are not reached, because of how this one ended."""


def after(workflow: Workflow, state: State) -> NextStage:
    """For a run that has finished."""
    chain: list[str] = list(state.options.chain)
    if not workflow.goes_on(state):
        return NextStage(dropped=chain)
    handed_off = []
    while chain and chain[0] in stages()["handed_off"]:
        handed_off.append(chain.pop(0))
    if agreed := workflow.handoff(state):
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
    return NextStage(handed_off, stage, {"chain": rest})


def check(first: str, chain: Sequence[str], options: Options) -> None:
    """What can be refused before the first stage starts."""
    names = [first, *chain]
    for at, stage in enumerate(chain):
        if stage == names[at]:
            raise InputError(f"chain: {stage} would follow itself. Leave one out.")
        if stage == "converge" and not options.known.documents and set(_WRITE_DOCUMENTS).isdisjoint(names[: at + 1]):
            writers = join(list(_WRITE_DOCUMENTS), "or")
            raise InputError(f"chain: converge would have no documents to review. Put {writers} before it.")
    if needs_git := [stage for stage in chain if stage in ("plan", "loop", "fix")]:
        from autoresearch_nb.experiment.snapshot import locate

        try:
            locate(options.repo)
        except InputError as error:
            raise InputError(f"chain: {needs_git[0]} could not run. {error}") from None


def choose(driver: Driver, chain: str | Sequence[str]) -> None:
    """Give a run other stages to follow it."""
    names = Options.parse({"chain": chain}).chain
    check(driver.workflow.name, names, driver.history.options)
    driver.choose_chain(names)


def workflows_from(name: str, chain: Sequence[str]) -> set[str]:
    """Those that can run from this stage on."""
    later = set(chain) - set(stages()["handed_off"])
    implied = {"plan", "loop"} if later & {"loop", "fix"} else set()
    return {name} | later - {"fix"} | implied


def offers(workflow: Workflow, state: State) -> dict[str, str]:
    """The next steps of a finished run, by their words."""
    return dict(stages()["offers"].get(workflow.name, {})) if workflow.goes_on(state) else {}
