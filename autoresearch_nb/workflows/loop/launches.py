"""The part of a loop's state that follows its jobs, from their launch to their rows."""

from __future__ import annotations

import copy
from dataclasses import dataclass
from typing import TYPE_CHECKING

from autoresearch_nb.experiment.job_noise import JobNoise
from autoresearch_nb.experiment.noise import Noise
from autoresearch_nb.experiment.strategies import Choice
from autoresearch_nb.workflows.loop.events import Launched, Screened

if TYPE_CHECKING:
    from autoresearch_nb.workflows.loop.state import LoopState


@dataclass(frozen=True)
class Launch:
    """What a job began with."""

    number: int
    slot: int
    choice: Choice
    noise: Noise
    left: int | None
    usage_key: str
    siblings: int
    """Jobs that were under way with the same choice."""
    is_checker: bool
    """Whether it is its turn to check a metric without noise."""


class Launches:
    def __init__(self) -> None:
        self.in_flight: dict[int, LoopState] = {}
        """By its number, each job's view: the state as it was when the job began."""
        self.screened: list[Screened] = []
        self.latest = self.confirmations = 0
        self.last_word = ""
        """Why the proposer has told a job that it has no more."""
        self._noise, self._open = JobNoise(), dict[int, Launch]()

    def __len__(self) -> int:
        """The attempts that have begun and have no row."""
        return len(self._open)

    def free_slot(self, slots: int) -> int:
        return min(set(range(slots)) - {launch.slot for launch in self._open.values()})

    def begin(self, state: LoopState, event: Launched) -> None:
        view = copy.copy(state)
        view.job = Launch(
            event.number,
            event.slot,
            event.choice,
            self._noise.of(event.slot, state.best.iteration, state.noise),
            state.left,
            state.usage_key,
            siblings=sum(other.choice == event.choice for other in self._open.values()),
            is_checker=event.slot == state.checks % state.options.slots,
        )
        view.choice, view.evaluator = event.choice, state.copies.jobs[event.slot]
        view.rows, view.keeps, view.undecided = list(state.rows), list(state.keeps), dict(state.undecided)
        view.guidance = copy.copy(state.guidance)
        self.latest, self.in_flight[event.number], self._open[event.number] = event.number, view, view.job

    def end(self, event: Screened) -> Choice | None:
        """Gives the job's choice if it made no attempt."""
        del self.in_flight[event.number]
        if event.proposal and event.proposal.is_last:
            self.last_word = event.proposal.reason
            return self._open.pop(event.number).choice
        launch = self._open[event.number]
        self._noise.learn(launch.slot, event.best, launch.noise, event.noise)
        self.screened.append(event)
        return None

    def land(self, number: int) -> Choice:
        (found,) = (event for event in self.screened if event.number == number)
        self.screened.remove(found)
        self.confirmations += found.is_gain
        return self._open.pop(number).choice
