"""What happens in a run of reason. These are stored, so no field may change."""

from typing import Literal

from pydantic import BaseModel, Field

from autoresearch_nb.engine.events import Event

LABELS = "XYZ"


class Weakness(BaseModel):
    grade: Literal["FATAL", "MAJOR", "MINOR"]
    quote: str = Field(description="The words that are at fault, copied exactly. Empty if something is missing.")
    problem: str = Field(min_length=1)


class Ballot(BaseModel):
    """It holds labels, as the judge saw them."""

    ranking: list[str]
    reasoning: str = ""
    strength: str = ""
    gap: str = ""


class Stated(Event, tag="Stated"):
    task: str


class Supplied(Event, tag="Supplied"):
    """Candidates that wait for their round: a person's, or a model's first draft."""

    texts: list[str]


class Contested(Event, tag="Contested"):
    """A round's candidates stand, and its judging begins."""

    texts: dict[str, str]
    """By name. A is the incumbent, B its rewrite and AB their merge; B and C if they were supplied."""
    labels: dict[str, str]
    """From a label to a name."""
    weaknesses: list[Weakness] = []
    timestamp: str


class Voted(Event, tag="Voted"):
    ballots: list[Ballot]
    is_last: bool = False
    """The person has finished the run, so these are all that the round gets."""
