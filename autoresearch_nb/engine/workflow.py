"""The shape of a workflow. Fronts and storage know nothing more about one than this."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from types import ModuleType
from typing import Any

from autoresearch_nb.engine.amendments import Item
from autoresearch_nb.engine.context import ChainContext
from autoresearch_nb.engine.effects import Steps, Tick
from autoresearch_nb.engine.events import LIFECYCLE, Event, Steered
from autoresearch_nb.engine.options import Options
from autoresearch_nb.engine.report import Report
from autoresearch_nb.engine.state import State
from autoresearch_nb.engine.status import Status
from autoresearch_nb.engine.usage import ModelUsage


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
class ImprovedCode:
    """Commits in the repository at `top`: the code as the run found it, and then each better one."""

    top: Path
    commits: list[str]
    users_patches: list[Path]
    """The attempts that the user made in their own files, which may still hold one that lost."""
    branch: str = ""


@dataclass(frozen=True)
class Workflow:
    name: str
    options: type[Options]
    events: ModuleType
    """The module that has its events."""
    state: Callable[[Any], State[Any]]
    """The state before any event, from the options."""
    steps: Callable[[Any], Steps[None]]
    """Goes on from any state. Each phase ends in one event, so a restart repeats no event."""
    report: Callable[[Any, RunInfo], Report]
    question_ids: str
    """A pattern for every id that the workflow can ask, to catch slips in an answers file."""
    files: Callable[[Any, RunInfo], Mapping[str, str | bytes | Callable[[], bytes]]] = lambda state, info: {}
    """What it keeps in the run's folder, by name. A function stands for a chart, which is slow to draw."""
    announce: Callable[[Any, RunInfo], Callable[[], None]] = lambda state, info: lambda: None
    """Starts to tell other services what is new, whenever the files are written. What it returns waits for that."""
    answer_table: str = ""
    """The ledger that can be filled in with a spreadsheet."""
    is_lower_better: bool = False
    """For the `score` in its `rounds` ledger, if it has one, which is read and plotted like any log."""
    warm_up: Callable[[Tick], object] = lambda tick: None
    """Slow preparation that can be done while the user reads."""
    is_long: bool = False
    """Whether it works for long without a question, so that its files and its panel must keep up meanwhile."""
    can_detach: bool = False
    """Whether its function and its command can start it in a process of its own."""
    commands: Callable[[Any], dict[str, str]] = lambda state: {}
    """The commands and the user's code that it may run, by name, as a person is to see them before an agent's run."""
    steering: Callable[[Any, Mapping[str, Any]], tuple[Steered, str]] | None = None
    """If it can be steered: checks what a user gives, and says what will come of it."""
    differences: Callable[[Any, Any], list[str]] = lambda state, options: []
    """The options of a call that the run does not follow, because of what was chosen in its forms."""
    improved_code: Callable[[Any, Path], ImprovedCode | None] = lambda state, folder: None
    """What `run.apply()` puts into the user's files."""
    export_context: Callable[[Any], ChainContext] = lambda state: ChainContext()
    """What it has established, for the stages after it. What `options.known` holds is passed on anyway."""
    handoff_keys: Callable[[Any, RunInfo], Mapping[str, Any]] = lambda state, info: {}
    """Its own part of handoff.json, such as `findings`."""
    handoff: Callable[[Any], Handoff | None] = lambda state: None
    writes_documents: bool = False
    """Whether it passes on `documents`, so that converge can follow it. git ignores any other run's folder."""
    offers: Mapping[str, str] = field(default_factory=dict)
    """What a finished run offers: the words on a button, and the chain that they stand for."""
    items: Callable[[Any], Sequence[Item]] | None = None
    """What can be changed later. A workflow that has this takes `Amended` and `Corrected`, and records authors."""
    after_update: str = ""
    """For one that an update does not run again: what is then still stale, and what the user can do."""

    def event_types(self) -> dict[str, type[Event]]:
        """By tag. A workflow's own event takes the place of the lifecycle event that it extends."""
        found = (kind for kind in vars(self.events).values() if isinstance(kind, type) and issubclass(kind, Event))
        types = {kind.tag: kind for kind in LIFECYCLE}
        for kind in (kind for kind in found if kind is not Event and kind not in LIFECYCLE):
            if not issubclass(kind, earlier := types.get(kind.tag, Event)):
                raise TypeError(f"{kind.__name__} has the tag of {earlier.__name__}. Extend that, or take another tag.")
            types[kind.tag] = kind
        return types
