"""The events of a probe."""

from typing import Literal

from autoresearch_nb.engine import events as lifecycle
from autoresearch_nb.engine.events import Event
from autoresearch_nb.project.grounding import Grounding
from autoresearch_nb.workflows.probe.records import (
    AnswerOutcome,
    Asked,
    Atom,
    CrossCheck,
    Resolution,
    SelfAnswer,
    Setup,
)


class Configured(Event, tag="Configured"):
    settings: Setup


class Grounded(Event, tag="Grounded"):
    grounding: Grounding


class RoundDrafted(Event, tag="RoundDrafted"):
    number: int
    kind: Literal["brief", "round", "closing"] = "round"
    asked: list[Asked] = []
    candidates: int = 0
    dropped: list[str] = []
    set_aside: list[str] = []


class AnswersCaptured(Event, tag="AnswersCaptured"):
    answers: dict[str, str] = {}
    self_answers: dict[str, SelfAnswer] = {}
    enough: bool = False


class AtomsExtracted(Event, tag="AtomsExtracted"):
    outcomes: dict[str, AnswerOutcome] = {}
    atoms: list[Atom] = []
    resolutions: dict[str, Resolution] = {}
    config: dict[str, str] = {}
    set_aside: list[str] = []


class AtomsReviewed(Event, tag="AtomsReviewed"):
    atoms: list[Atom]
    enough: bool = False


class RoundCompleted(Event, tag="RoundCompleted"):
    checked: CrossCheck
    net_new: int
    counts: bool
    """Whether the round enters the saturation window."""


class SpecWorded(Event, tag="SpecWorded"):
    paragraphs: list[tuple[str, list[str]]] = []
    """Each with the ids of the atoms that it states."""
    set_aside: list[str] = []


class Reopened(lifecycle.Reopened, tag="Reopened"):
    max_rounds: int
