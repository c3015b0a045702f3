"""What the events of research hold. It is stored, so a field may be added, with a default, and none may change."""

from collections.abc import Iterable, Sequence
from typing import Literal

from pydantic import BaseModel

from autoresearch_nb.engine.forms import Evidence
from autoresearch_nb.workflows._shared.file_changes import Action
from autoresearch_nb.workflows._shared.patterns import Pattern

Confidence = Literal["HIGH", "MEDIUM", "LOW", "UNKNOWN"]
Impact = Literal["HIGH", "MEDIUM", "LOW"]
Category = Literal["Technical", "Scope", "Integration", "Terminology"]
Kind = Literal["where", "similar", "pattern", "integration", "edges", "settings", "tests", "documents", "free"]

THE_CHANGE = "this change"
"""The subject of a question about the request as a whole."""
CONFIDENCES: tuple[Confidence, ...] = ("HIGH", "MEDIUM", "LOW", "UNKNOWN")
IMPACTS: tuple[Impact, ...] = ("HIGH", "MEDIUM", "LOW")
CATEGORIES: tuple[Category, ...] = ("Technical", "Scope", "Integration", "Terminology")


class Query(BaseModel, frozen=True):
    id: str = ""
    text: str
    kind: Kind = "free"
    subject: str = ""
    source: Literal["request", "user", "earlier stage", "model"] = "request"


def numbered(questions: Iterable[Query], taken: Sequence[Query] = ()) -> list[Query]:
    """With the next free ids, and without those that are asked already."""
    last = max((int(asked.id[1:]) for asked in taken), default=0)
    seen = {asked.text.casefold() for asked in taken}
    new: list[Query] = []
    for asked in questions:
        if asked.text.casefold() not in seen:
            seen.add(asked.text.casefold())
            new.append(asked.model_copy(update={"id": f"Q{last + len(new) + 1}"}))
    return new


class Doubt(BaseModel, frozen=True):
    """An ambiguity. One that a model has left unexplained has no category yet."""

    text: str
    category: Category | None = None
    impact: Impact | None = None

    @property
    def rank(self) -> int:
        return [*IMPACTS, None].index(self.impact)


class Answer(BaseModel, frozen=True):
    id: str = ""
    answer: str
    confidence: Confidence
    evidence: list[Evidence] = []
    ambiguities: list[Doubt] = []
    is_by_model: bool = False
    """If so, no rule adds to its ambiguities."""
    false_citations: int = 0
    """How many were left out, because the quote was not at its place."""


class TouchedFile(BaseModel, frozen=True):
    path: str
    action: Action
    why: str
    evidence: list[Evidence] = []


class Disproof(BaseModel, frozen=True):
    """An earlier stage's assumption, and what the code does instead."""

    assumption: str
    fact: str
    at: Evidence


class SearchResult(BaseModel):
    """What one attempt of the researcher brings back."""

    findings: list[Answer] = []
    patterns: list[Pattern] = []
    unknowns: list[str] = []
    added: list[Query] = []
    """The questions that a model found missing, in release 0.1.0."""
    files: dict[str, str] = {}
    """The digest of each cited file."""
    touched: list[TouchedFile] = []
    """The files that a model expects the change to touch, the surest first."""
    size: str = ""
    """A model's estimate."""
    summary: str = ""
    disproofs: list[Disproof] = []
    error: str = ""
