"""The events of a convergence."""

from autoresearch_nb.engine.events import Event, Opened
from autoresearch_nb.workflows.converge.records import Decision, FixPlan, Module, Review, SectionVerdict, WriteResult


class Located(Event, tag="Located"):
    paths: list[str]
    dry_run: bool


class ModulesFound(Opened, tag="Opened"):
    modules: list[Module]
    review: str
    fingerprint: str
    title: str = ""
    """What the documents are about."""


class Reviewed(Event, tag="Reviewed"):
    reviews: dict[str, Review]
    verdicts: dict[str, SectionVerdict] = {}
    """A model's new verdicts, by the digest of their section."""


class Fixed(Event, tag="Fixed"):
    plans: dict[str, FixPlan]
    outcome: WriteResult


class Reverted(Event, tag="Reverted"):
    modules: list[str]
    outcome: WriteResult


class Decided(Event, tag="Decided"):
    answers: dict[str, Decision]


class UndoAsked(Event, tag="UndoAsked"):
    pass


class Undone(Event, tag="Undone"):
    outcome: WriteResult
