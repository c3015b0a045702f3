"""What a loop's events hold. It is stored, so a field may be added, with a default, and none may change."""

from typing import Literal

from pydantic import BaseModel, Field

from autoresearch_nb.experiment.curves import Curve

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
    "pruned",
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
    left_out: list[str] = []
    """For the user's own change: files that were edited outside the scope."""
    notes: str = ""
    """What the proposer wants later attempts to know."""
    sketch: str = ""
    """For a population: of the patch, to tell how far apart two programs are."""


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
    is_undecided: bool = False
    """A discard that looked better, though the readings could not tell."""
    left_out: list[str] = []
    notes: str = ""
    sketch: str = ""
    parent: int | None = None
    """With jobs or a population: the attempt whose code the patch changes. Otherwise that is the last keep."""
    rebased_from: int | None = None
    """The parent that it was proposed for, if it was carried over to another."""
    candidate: int | None = None
    """With jobs: its number in the order in which they began."""
    metrics: dict[str, float] = {}
    """Every METRIC line of verify."""
    samples: dict[str, list[float]] = Field(default={}, exclude=True)
    """The readings behind those, while the attempt is in hand."""
    curve: Curve = []

    @property
    def is_kept(self) -> bool:
        return self.status.startswith("keep")
