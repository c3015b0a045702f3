"""What happens in a debug run."""

from autoresearch_nb.engine.events import Event
from autoresearch_nb.engine.forms import Evidence
from autoresearch_nb.experiment.snapshot import Snapshot
from autoresearch_nb.workflows._shared.checks import Outcome
from autoresearch_nb.workflows.debug.records import Failure, Trial


class Surveyed(Event, tag="Surveyed"):
    snapshot: Snapshot
    checks: dict[str, Outcome] = {}
    failures: list[Failure] = []
    guard: str = ""
    """The project's tests, without those that fail already."""
    files: list[str] = []
    """The source files in the scope."""
    frames: list[Evidence] = []
    """Of a traceback in the symptom."""
    likely: list[str] = []
    """The files that share most words with the symptom."""


class Allowed(Event, tag="Allowed"):
    is_allowed: bool


class CommandGiven(Event, tag="CommandGiven"):
    command: str


class Tested(Event, tag="Tested"):
    trial: Trial
    files_read: list[str] = []


class Concluded(Event, tag="Concluded"):
    """The model has no hypothesis left."""

    conclusion: str
    files_read: list[str]
