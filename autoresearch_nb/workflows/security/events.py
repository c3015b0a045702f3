"""What happens in an audit."""

from pydantic import BaseModel, Field

from autoresearch_nb.engine.events import Event
from autoresearch_nb.engine.forms import Evidence
from autoresearch_nb.engine.issues import Issue
from autoresearch_nb.workflows._shared.code_map import CodeMap
from autoresearch_nb.workflows.security.categories import Owasp, Stride, Viewpoint


class Vector(BaseModel):
    """One way in which the code might be attacked."""

    title: str
    owasp: Owasp
    stride: Stride
    viewpoint: Viewpoint = "outside attacker"
    files: list[str] = Field(default=[], description="Where to look.")


class EntryPoint(BaseModel):
    name: str
    at: Evidence


class Trace(BaseModel):
    vector: Vector
    conclusion: str = ""
    at: Evidence | None = None
    """A line that was looked at. Without one, the vector does not count as tested."""
    findings: list[str] = []


class Edit(BaseModel):
    path: str
    old: str
    new: str


class Attempt(BaseModel):
    finding: str
    edits: list[Edit] = []
    problem: str = ""
    """Why it was not kept."""


class Surveyed(Event, tag="Surveyed"):
    code: CodeMap
    stack: list[str]
    routes: list[EntryPoint]
    installed: list[str]
    """The scanners to use."""


class Scanned(Event, tag="Scanned"):
    issues: list[Issue] = []
    ran: list[str] = []
    audited: list[str] = []
    """The files whose dependencies were looked up."""
    gaps: list[str] = []
    """What the scanners did not cover."""
    unaudited: list[str] = []
    """The dependencies that were looked up in no version."""
    excerpts: dict[str, str] = {}
    """For a model: the code around each match of a scanner, by its place."""


class Modelled(Event, tag="Modelled"):
    assets: list[str]
    boundaries: list[str]
    entry_points: list[EntryPoint]
    vectors: list[Vector]
    """In the order in which they are traced."""


class Traced(Event, tag="Traced"):
    traces: list[Trace]
    issues: list[Issue]
    assigned: list[str]
    """The files that somebody was given to read."""
    dropped: list[str]


class Reviewed(Event, tag="Reviewed"):
    issues: list[Issue]
    """Each takes the place of the one with its id."""
    duplicates: dict[str, str]


class Patched(Event, tag="Patched"):
    attempts: list[Attempt]
    diff: str
    """Of all that has been kept so far."""
