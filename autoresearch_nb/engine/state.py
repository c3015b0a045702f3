"""What every workflow's state has. A state is a pure fold of a run's events."""

from pathlib import Path
from typing import Generic, TypeVar

from autoresearch_nb.engine.events import ContextUpdated, Event, Finished, OptionsChanged, Refused, Reopened
from autoresearch_nb.engine.options import Options
from autoresearch_nb.engine.status import Status

OptionsT = TypeVar("OptionsT", bound=Options)


class State(Generic[OptionsT]):
    """A workflow's state overrides `apply`, and whichever of the properties do not fit it."""

    def __init__(self, options: OptionsT) -> None:
        self.options = options
        self.log: list[str] = []
        """Lines that tell the user how the run is getting on."""
        self.step = 0
        """The number of events so far, which makes a key for the next effect."""
        self.finished: Finished | None = None
        self.refusals = self.reopenings = 0
        self.predates_update = False
        """Whether it had ended when it took in the changes of an earlier stage, and has not been reopened since."""

    def fold(self, event: Event) -> None:
        match event:
            case OptionsChanged():
                self.options = self.options.model_copy(update=event.model_dump())
                return
            case ContextUpdated():  # no step, so that what a loop has in hand keeps its keys
                self.predates_update |= self.ending is not None
                self.options = self.options.with_context(event.known)
                self.apply(event)
                return
            case Finished():
                self.finished = event
            case Reopened():
                self.finished, self.reopenings, self.predates_update = None, self.reopenings + 1, False
            case Refused():
                self.refusals += 1
        self.step += 1
        self.apply(event)

    def apply(self, event: Event) -> None:
        """Takes in an event. It reads nothing else: no file, no clock and no chance."""

    @property
    def name(self) -> str | None:
        """What the run is about, once that is known. The folder is named after it."""
        return getattr(self.options, self.options.subject) or None

    @property
    def ending(self) -> tuple[Status, str] | None:
        """How and why the workflow ended, if it has."""
        return (self.finished.status, self.finished.reason) if self.finished else None

    @property
    def should_persist(self) -> bool:
        """False while stopping should leave no folder behind."""
        return self.step > 0

    @property
    def can_chain(self) -> bool:
        """False if the way that it ended leaves nothing for a later stage to build on."""
        return True

    @property
    def failed_gate(self) -> str:
        """Why a finished run's findings are worse than `fail_on` allows, if they are."""
        return ""

    @property
    def inputs(self) -> dict[str, str]:
        """The digest of each file that the run read, by absolute path."""
        return {}

    def enter(self, folder: Path) -> None:
        """Tells the state where its work can keep files."""

    def leave(self) -> None:
        """Releases what its work has held, whenever the run ends or waits."""
