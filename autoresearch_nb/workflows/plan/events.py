"""The events of a plan."""

from typing import Any, Literal

from autoresearch_nb.engine import events as lifecycle
from autoresearch_nb.engine.events import Event
from autoresearch_nb.engine.status import Status
from autoresearch_nb.experiment.assumptions import Revised as Revised
from autoresearch_nb.experiment.config import Measured
from autoresearch_nb.experiment.layout import ScopeLayout
from autoresearch_nb.experiment.scorers import Scoring
from autoresearch_nb.experiment.snapshot import Snapshot
from autoresearch_nb.workflows.plan.records import Offer, Proposal
from autoresearch_nb.workflows.plan.tooling import Tooling


class Decided(Event, tag="Decided"):
    values: dict[str, Any]
    """Keys of the config."""
    asked: int = 0
    note: str = ""


class Surveyed(Event, tag="Surveyed"):
    snapshot: Snapshot
    tooling: Tooling
    may_consult: bool = False
    """False in runs of release 0.1.0, whose model was only for the loop."""


class Proposed(Event, tag="Proposed"):
    proposal: Proposal | None
    """None if the model had no usable one."""
    warnings: list[str] = []
    note: str = ""


class Allowed(Event, tag="Allowed"):
    """The user has agreed to the proposal, and its script is in the project."""

    values: dict[str, Any]


class Declined(Event, tag="Declined"):
    metric: str | None = None
    """An answer to the question that comes in its place. An empty one takes that question's default."""


class Suggested(Event, tag="Suggested"):
    offers: list[Offer]
    failures: list[str]


class Checked(Event, tag="Checked"):
    layout: ScopeLayout
    measured: Measured
    notes: list[str]


class GuardsChecked(Event, tag="GuardsChecked"):
    baselines: dict[str, float]
    notes: list[str] = []
    scoring: Scoring = Scoring()


class Rejected(Event, tag="Rejected"):
    """A command failed its check, and is asked for again."""

    part: str
    reason: str


class Finished(lifecycle.Finished, tag="Finished"):
    status: Status = Status.COMPLETE
    reason: str = "The config is checked and written"
    limits: dict[str, Any] = {}
    launch: Literal["no", "here", "detached"]
