"""The events of a convergence."""

from autoresearch_nb.engine.events import Event, Opened
from autoresearch_nb.workflows._shared.docs.records import Module, Survey, WriteResult
from autoresearch_nb.workflows.converge.records import Decision, FixPlan, Judgement, Review


class Located(Event, tag="Located"):
    paths: list[str]
    dry_run: bool


class ModulesFound(Opened, tag="Opened"):
    modules: list[Module]
    review: str
    fingerprint: str
    title: str = ""
    """What the documents are about."""
    revision: int = 1
    """Of the steps. In 1, as release 0.1.0 recorded them, neither an undo nor an edit by hand leads to a review."""


class Reviewed(Event, tag="Reviewed"):
    reviews: dict[str, Review]
    survey: Survey | None = None
    judgements: dict[str, Judgement] = {}
    """A model's new ones, by module."""
    overtaken: list[str] = []
    """The modules that were edited while the model worked."""


class Fixed(Event, tag="Fixed"):
    plans: dict[str, FixPlan]
    outcome: WriteResult


class Reverted(Event, tag="Reverted"):
    modules: list[str]
    outcome: WriteResult


class Decided(Event, tag="Decided"):
    answers: dict[str, Decision]
    edited: list[str] = []
    """The files that were changed by hand during the wait."""


class WriteAsked(Event, tag="WriteAsked"):
    pass


class Written(Event, tag="Written"):
    """A dry run's fixes are in the files, and it is a dry run no longer."""

    outcome: WriteResult


class UndoAsked(Event, tag="UndoAsked"):
    pass


class Undone(Event, tag="Undone"):
    outcome: WriteResult
