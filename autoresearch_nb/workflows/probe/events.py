"""The events of a probe."""

from typing import Literal

from autoresearch_nb.engine import events as lifecycle
from autoresearch_nb.engine.events import Event
from autoresearch_nb.project.grounding import Grounding
from autoresearch_nb.workflows.probe import records
from autoresearch_nb.workflows.probe.issues.thread import Thread


class Configured(Event, tag="Configured"):
    settings: records.Setup
    thread: Thread | None = None
    """An issue that was named in the setup form."""


class Grounded(Event, tag="Grounded"):
    grounding: Grounding
    conflicts: list[records.Conflict] = []
    """Of the topic with the code, as a model found."""
    by_model: bool = False
    set_aside: list[str] = []


class RoundDrafted(Event, tag="RoundDrafted"):
    number: int
    kind: Literal["brief", "round", "closing"] = "round"
    asked: list[records.Asked] = []
    candidates: int = 0
    dropped: list[str] = []
    by_model: bool = False
    shared_context: bool = False
    """Whether one request spoke for all the personas."""
    set_aside: list[str] = []
    is_exhausted: bool = False
    """Whether the rules had no question left."""


class AnswersCaptured(Event, tag="AnswersCaptured"):
    answers: dict[str, str] = {}
    self_answers: dict[str, records.SelfAnswer] = {}
    enough: bool = False
    by_model: bool = False
    """Whether a model gave the answers, together with their reading."""
    authors: dict[str, str] = {}
    set_aside: list[str] = []


class AtomsExtracted(Event, tag="AtomsExtracted"):
    outcomes: dict[str, records.AnswerOutcome] = {}
    atoms: list[records.Atom] = []
    asides: list[records.Atom] = []
    """Remarks and fragments, which count for nothing unless the review gives them a type."""
    resolutions: dict[str, records.Resolution] = {}
    config: dict[str, str] = {}
    also_answered: list[str] = []
    """Earlier questions that these answers close."""
    assigned: dict[str, str] = {}
    """Who is to answer instead, by question."""
    set_aside: list[str] = []


class AtomsReviewed(Event, tag="AtomsReviewed"):
    atoms: list[records.Atom]
    enough: bool = False
    set_aside: list[str] = []


class RoundCompleted(Event, tag="RoundCompleted"):
    checked: records.CrossCheck
    net_new: int
    counts: bool
    """Whether the round enters the saturation window."""


class ChangeBegun(Event, tag="ChangeBegun"):
    """What the next `Amended` comes to: an answer to a question, or new words for a statement."""

    text: str = ""
    round: int = 0
    asked: records.Asked | None = None
    restated: records.Atom | None = None
    replaces: list[str] = []
    before: dict[str, str] = {}
    """The answers that the question had, by author."""
    resolution: records.Resolution = "open"
    """How the question's conflict stood."""


class SpecWorded(Event, tag="SpecWorded"):
    paragraphs: list[tuple[str, list[str]]] = []
    """Each with the ids of the atoms that it states."""
    overview: str = ""
    set_aside: list[str] = []


class Reopened(lifecycle.Reopened, tag="Reopened"):
    max_rounds: int
