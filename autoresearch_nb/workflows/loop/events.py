"""The events of a loop."""

from autoresearch_nb.engine import events as lifecycle
from autoresearch_nb.engine.effects import Usage
from autoresearch_nb.engine.events import Event
from autoresearch_nb.experiment.assumptions import Revised as Revised
from autoresearch_nb.experiment.config import Measured
from autoresearch_nb.experiment.constants import Constant
from autoresearch_nb.experiment.layout import ScopeLayout
from autoresearch_nb.experiment.noise import Noise
from autoresearch_nb.experiment.snapshot import Snapshot
from autoresearch_nb.experiment.strategies import Choice
from autoresearch_nb.experiment.tracing import Trace
from autoresearch_nb.workflows.loop.records import Proposal, Proposer, Trial


class Started(Event, tag="Started"):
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
    edition: int = 1
    """Of the rules for comparing. The first is that of release 0.1.0."""
    guard_trace: Trace | None = None


class Attempted(Event, tag="Attempted"):
    row: Trial
    noise: Noise
    incumbent: list[float] = []
    """The incumbent's readings, taken beside the candidate's."""
    checks: int = 0
    """For a metric without noise: how often the incumbent was read to see that this still holds."""
    places: list[str] = []
    """The workers and devices on which that was."""


class Launched(Event, tag="Launched"):
    """With jobs or a population: an attempt has begun, with what the strategy chose for it."""

    number: int
    slot: int
    choice: Choice


class Screened(Event, tag="Screened"):
    """A job has ended. Its attempt has no row yet, and a gain is yet to be confirmed."""

    number: int
    best: int
    """The attempt that it was compared with."""
    row: Trial
    noise: Noise
    checks: int = 0
    places: list[str] = []
    proposal: Proposal | None = None
    """That of a gain, or the proposer's last word."""

    @property
    def is_gain(self) -> bool:
        return self.row.is_kept


class Finished(lifecycle.Finished, tag="Finished"):
    pairs: list[tuple[float, float]] = []
    """Fresh readings of the baseline and of the best, which no decision has rested on."""


class Reopened(lifecycle.Reopened, tag="Reopened"):
    stock: Usage
    """What had been used by then. The limits count from it."""
    again: list[int] = []
    """If there are any, only these attempts are measured again, and the run ends as it had."""
