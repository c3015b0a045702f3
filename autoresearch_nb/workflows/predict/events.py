"""What happens in a review."""

from typing import Literal

from pydantic import BaseModel

from autoresearch_nb.engine.events import Event
from autoresearch_nb.engine.forms import Evidence
from autoresearch_nb.engine.issues import SEVERITIES, Severity
from autoresearch_nb.workflows._shared.code_map import CodeMap
from autoresearch_nb.workflows._shared.voting import Vote

Confidence = Literal["HIGH", "MEDIUM", "LOW"]


class Claim(BaseModel):
    """A finding before the vote. Its quote has been checked."""

    id: str = ""
    authors: list[str]
    title: str
    severity: Severity
    confidence: Confidence
    at: Evidence
    description: str = ""
    recommendation: str = ""

    @property
    def wording(self) -> tuple[str, str]:
        """Equal for two that are plainly one: they have one line and one title, but for case and spacing."""
        return str(self.at), " ".join(self.title.casefold().split()).rstrip(".")

    def joined(self, other: "Claim") -> "Claim":
        authors = list(dict.fromkeys([*self.authors, *other.authors]))
        severity = min(self.severity, other.severity, key=SEVERITIES.index)
        return self.model_copy(update={"authors": authors, "severity": severity})


class Ballot(BaseModel):
    persona: str
    claim: str
    vote: Vote
    severity: Severity | None = None
    reason: str = ""
    objection: str = ""
    at: Evidence | None = None


class Mapped(Event, tag="Mapped"):
    code: CodeMap


class Raised(Event, tag="Raised"):
    claims: list[Claim]
    active: list[str]
    """The reviewers who took part."""
    dropped: list[str] = []
    """Each finding that was left out, and why."""


class Merged(Event, tag="Merged"):
    groups: list[list[str]]
    """Claims that are one fault. The first speaks for the others."""


class Debated(Event, tag="Debated"):
    ballots: list[Ballot]
    claims: list[Claim] = []
    dropped: list[str] = []
