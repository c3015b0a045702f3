"""What a loop records. These models are its part of the run format: a field may be added, with a default."""

from typing import Literal

from pydantic import BaseModel

from autoresearch_nb.engine.effects import Event, Usage
from autoresearch_nb.engine.status import Status
from autoresearch_nb.experiment.assumptions import Revised
from autoresearch_nb.experiment.config import Measured
from autoresearch_nb.experiment.constants import Constant
from autoresearch_nb.experiment.noise import Noise
from autoresearch_nb.experiment.preflight import ScopeLayout
from autoresearch_nb.experiment.snapshot import Snapshot

TrialStatus = Literal[
    "baseline",
    "keep",
    "keep (reworked)",
    "discard",
    "crash",
    "metric-error",
    "no-op",
    "hook-blocked",
    "rejected",
    "duplicate",
]
Proposer = Literal["optuna", "manual", "model", "agent", "function"]


class Proposal(BaseModel):
    time: str
    description: str = ""
    patch: str = ""
    """The digest of the patch, which is in the attempt's folder."""
    result: str = ""
    """A digest of the changed files' new content."""
    values: dict[str, str] = {}
    """For a search: the constants' values."""
    status: TrialStatus | None = None
    """Set if it is not to be measured."""
    reason: str = ""
    is_last: bool = False
    """The proposer has nothing more to try, and this is no attempt."""
    lines: int = 0


class Trial(BaseModel):
    iteration: int
    time: str
    status: TrialStatus
    description: str
    metric: float | None = None
    delta: float | None = None
    commit: str = ""
    guard: Literal["pass", "fail", ""] = ""
    guard_metric: float | None = None
    holdout: float | None = None
    readings: int = 0
    seconds: float = 0.0
    sigma: float = 0.0
    reason: str = ""
    tail: str = ""
    results: list[str] = []
    values: dict[str, str] = {}
    tries: int = 1
    has_patch: bool = False

    @property
    def is_kept(self) -> bool:
        return self.status.startswith("keep")


class Opened(Event):
    """Gives the run its folder, for the output of the checks."""


class Started(Event):
    snapshot: Snapshot
    layout: ScopeLayout
    verify: str
    measured: Measured
    baselines: dict[str, float]
    proposer: Proposer
    constants: list[Constant]
    branch: str
    time: str
    notes: list[str]


class Attempted(Event):
    row: Trial
    noise: Noise
    incumbent: list[float] = []
    """The incumbent's readings, taken beside the candidate's."""


class Finished(Event):
    status: Status
    reason: str
    pairs: list[tuple[float, float]] = []
    """Fresh readings of the baseline and of the best, which no decision has rested on."""


class Reopened(Event):
    stock: Usage


EVENTS = (Opened, Started, Attempted, Revised, Finished, Reopened)
