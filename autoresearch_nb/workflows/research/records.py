"""What the events of research hold. It is stored, so a field may be added, with a default, and none may change."""

from collections.abc import Iterable
from typing import Literal, Self

from pydantic import BaseModel

from autoresearch_nb.engine.forms import Evidence
from autoresearch_nb.project.patterns import Pattern

Confidence = Literal["HIGH", "MEDIUM", "LOW", "UNKNOWN"]
Impact = Literal["HIGH", "MEDIUM", "LOW"]
Category = Literal["Technical", "Scope", "Integration", "Terminology"]
Kind = Literal["where", "similar", "pattern", "integration", "edges", "settings", "tests", "free"]
Role = Literal["", "new", "part"]

CONFIDENCES: tuple[Confidence, ...] = ("HIGH", "MEDIUM", "LOW", "UNKNOWN")
IMPACTS: tuple[Impact, ...] = ("HIGH", "MEDIUM", "LOW")
CATEGORIES: tuple[Category, ...] = ("Technical", "Scope", "Integration", "Terminology")


def weaker(*levels: Confidence) -> Confidence:
    return max(levels, key=CONFIDENCES.index)


class Query(BaseModel, frozen=True):
    id: str = ""
    text: str
    kind: Kind = "free"
    subject: str = ""
    source: Literal["request", "user", "earlier stage", "model"] = "request"
    role: Role = ""
    """Whether the request says that the subject is to be added, or has it only as part of a longer name."""


class Doubt(BaseModel, frozen=True):
    """An ambiguity. One that a model has flagged may have no category yet."""

    text: str
    category: Category | None = None
    impact: Impact | None = None


class Answer(BaseModel, frozen=True):
    id: str = ""
    answer: str
    confidence: Confidence
    evidence: list[Evidence] = []
    ambiguities: list[Doubt] = []

    @classmethod
    def of(
        cls, confidence: Confidence, *sentences: str, evidence: Iterable[Evidence] = (), doubt: Doubt | None = None
    ) -> Self:
        """Empty sentences are left out."""
        text, doubts = " ".join(filter(None, sentences)), [doubt] if doubt else []
        return cls(answer=text, confidence=confidence, evidence=list(evidence), ambiguities=doubts)

    def at_most(self, confidence: Confidence) -> Self:
        return self.model_copy(update={"confidence": weaker(self.confidence, confidence)})


class SearchResult(BaseModel):
    """What one attempt of the researcher brings back."""

    findings: list[Answer] = []
    patterns: list[Pattern] = []
    unknowns: list[str] = []
    added: list[Query] = []
    """The questions that a model found missing."""
    files: dict[str, str] = {}
    """The digest of each cited file."""
    error: str = ""
