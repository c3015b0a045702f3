"""The shape of a workflow. Fronts and storage know nothing more about one than this."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from autoresearch_nb.engine.context import ChainContext
from autoresearch_nb.engine.effects import Event, Steps, Tick
from autoresearch_nb.engine.options import Options
from autoresearch_nb.engine.report import Report
from autoresearch_nb.engine.status import Status
from autoresearch_nb.engine.usage import ModelUsage


class State(Protocol):
    """A pure fold of a run's events."""

    options: Any
    log: list[str]

    def apply(self, event: Event) -> None: ...

    @property
    def name(self) -> str | None:
        """What the run is about, once that is known. The folder is named after it."""

    @property
    def ending(self) -> tuple[Status, str] | None:
        """How and why the workflow ended, if it has."""

    @property
    def should_persist(self) -> bool:
        """False while stopping should leave no folder behind."""

    @property
    def inputs(self) -> dict[str, str]:
        """The digest of each file that the run read, by absolute path."""


@dataclass(frozen=True)
class RunInfo:
    """What only the driver knows about a run."""

    status: Status
    reason: str
    created: str
    commit: str | None
    usage: ModelUsage
    folder: Path | None


@dataclass(frozen=True)
class Handoff:
    """A run that the user has agreed should follow."""

    workflow: str
    options: dict[str, Any]
    detach: bool = False


@dataclass(frozen=True)
class Workflow:
    name: str
    options: type[Options]
    events: Sequence[type[Event]]
    start: Callable[[Any], State]
    """The state before any event, from the options."""
    steps: Callable[[Any], Steps[None]]
    """Goes on from any state. Each phase ends in one event, so a restart repeats no event."""
    report: Callable[[Any, RunInfo], Report]
    files: Callable[[Any, RunInfo], Mapping[str, str | bytes]]
    check: Callable[[Any, bool], None]
    """Refuses options that cannot work here, given whether somebody is there to answer."""
    question_ids: str
    """A pattern for every id that the workflow can ask, to catch slips in an answers file."""
    answer_table: str = ""
    """The ledger that can be filled in with a spreadsheet."""
    warm_up: Callable[[Tick], object] = lambda tick: None
    """Slow preparation that can be done while the user reads."""
    is_long: bool = False
    """Whether it works for long without a question, so that its files and its panel must keep up meanwhile."""
    enter: Callable[[Any, Path], None] = lambda state, folder: None
    """Tells the state where its work can keep files."""
    leave: Callable[[Any], None] = lambda state: None
    """Releases what its work has held, whenever the run ends or waits."""
    adds: Callable[[Any], ChainContext] = lambda state: ChainContext()
    """What it has established, for the stages after it. What `options.known` holds is passed on anyway."""
    handoff_keys: Callable[[Any, RunInfo], Mapping[str, Any]] = lambda state, info: {}
    """Its own part of handoff.json, such as `findings`."""
    goes_on: Callable[[Any], bool] = lambda state: True
    """False if the way that it ended leaves nothing for a later stage to build on."""
    handoff: Callable[[Any], "Handoff | None"] = lambda state: None
