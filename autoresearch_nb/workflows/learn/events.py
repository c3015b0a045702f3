"""What happens in a run of learn, and what it finds. These are stored, so no field may change."""

from pydantic import BaseModel

from autoresearch_nb.engine.events import Event
from autoresearch_nb.workflows._shared.docs.records import Patch, WriteResult
from autoresearch_nb.workflows._shared.findings import Finding
from autoresearch_nb.workflows.learn.options import Mode

_MOST_LINES, _MOST_SHORT_LINES = 800, 300


def line_limit(path: str) -> int:
    return _MOST_SHORT_LINES if path.lower().startswith(("readme.", "wiki/")) else _MOST_LINES


class Page(BaseModel):
    path: str
    lines: int
    digest: str
    days_behind: int | None = None
    """By how long the code's last change followed its own. None if it did not, or if it tells of the past."""

    @property
    def is_within_size(self) -> bool:
        return self.lines <= line_limit(self.path)

    @property
    def age(self) -> str:
        days = self.days_behind or 0
        return "fresh" if days < 7 else "stale" if days <= 30 else "very stale"


class Health(BaseModel):
    pages: list[Page] = []
    findings: list[Finding] = []
    missing: list[str] = []
    """The core documents that the project lacks."""
    unread: list[str] = []
    """Why each document that could not be read was not."""


class Folder(BaseModel):
    path: str
    files: int
    lines: int
    names: list[str]
    """Some of the classes and functions in its largest files."""


class Task(BaseModel):
    """A document to be written or brought up to date."""

    path: str
    purpose: str = ""
    """What it is to hold, if it is written whole."""
    scope: list[str] = []


class Surveyed(Event, tag="Surveyed"):
    mode: Mode
    health: Health
    stack: str
    folders: list[Folder]
    tasks: list[Task]
    deferred: int = 0
    """The tasks that are over the cap."""
    wiki: list[str] = []
    """All the pages that a wiki is to have."""
    seconds: float = 0


class Revised(Event, tag="Revised"):
    """One pass over the documents, and the check after it."""

    patches: list[Patch]
    outcome: WriteResult
    health: Health
    notes: dict[str, str] = {}
    """What was done, by document."""
    dismissed: dict[str, str] = {}
    """Why a model holds that a finding is no fault, by its id."""
    seconds: float = 0


class Undone(Event, tag="Undone"):
    outcome: WriteResult
    health: Health


class Applied(Event, tag="Applied"):
    """A dry run's changes have been written."""

    outcome: WriteResult
