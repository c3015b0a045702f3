"""What happens in an exploration, and the situations that it finds. These are stored, so no field may change."""

from typing import Literal

from pydantic import BaseModel

from autoresearch_nb.engine.events import Event
from autoresearch_nb.engine.forms import Evidence
from autoresearch_nb.engine.issues import Severity

Classification = Literal["new", "variant", "duplicate", "out of scope", "low value"]
Handled = Literal["yes", "no", "unknown"]


class Situation(BaseModel):
    id: int = 0
    dimension: str
    title: str
    actors: list[str] = []
    precondition: str = ""
    trigger: str
    flow: list[str] = []
    expected: str = ""
    failures: list[str] = []
    severity: Severity = "MEDIUM"
    handled: Handled = "unknown"
    """Whether today's code gives the expected outcome. It is known only with a place."""
    at: Evidence | None = None
    classification: Classification = "new"
    parent: int | None = None
    """The earlier situation that it varies or repeats."""

    @property
    def is_kept(self) -> bool:
        return self.classification in ("new", "variant")

    @property
    def handling(self) -> str:
        """To follow it in a list, if the code is known to get it right or wrong."""
        return {"yes": " (handled)", "no": f" (NOT handled: {self.at})", "unknown": ""}[self.handled]

    @property
    def sentence(self) -> str:
        parts = {"Given": self.precondition, "When": self.trigger, "Then": self.expected}
        return " ".join(f"{word} {text.rstrip('.')}." for word, text in parts.items() if text)


class Stated(Event, tag="Stated"):
    scenario: str


class Seeded(Event, tag="Seeded"):
    actors: list[str]
    conditions: list[str]


class Explored(Event, tag="Explored"):
    """An iteration for each of the dimensions."""

    dimensions: list[str]
    situations: list[Situation]
    retired: list[str] = []
    """Those to which the person had nothing to add."""
    is_last: bool = False
