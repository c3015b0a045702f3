"""What jobs that are under way share. Only their work reads it, and never the steps, so a replay does not need it."""

from __future__ import annotations

import threading
from typing import TYPE_CHECKING

from autoresearch_nb.workflows.loop.records import Proposal, Trial

if TYPE_CHECKING:
    from autoresearch_nb.workflows.loop.state import LoopState


class Board:
    def __init__(self, live: LoopState) -> None:
        self.live = live
        """The state as it is now, of which a job has an older view."""
        self.commits: dict[int, str] = {}
        """Of attempts that were not kept, and have been built on."""
        self.lock = threading.RLock()
        self._proposals: dict[int, Proposal] = {}

    def post(self, number: int, proposal: Proposal) -> None:
        self._proposals[number] = proposal

    def drop(self, number: int) -> None:
        self._proposals.pop(number, None)

    def others(self, number: int) -> dict[int, Proposal]:
        return {other: proposal for other, proposal in self._proposals.copy().items() if other != number}

    def claim(self, number: int, proposal: Proposal) -> int | None:
        """The job that has this very change already, if any."""
        with self.lock:
            same = next((other for other, each in self.others(number).items() if each.result == proposal.result), None)
            if same is None:
                self.post(number, proposal)
            return same

    def tried(self, number: int) -> list[Trial]:
        """The rows so far, and one with no metric for each change that another job has."""
        waiting = [Trial(iteration=-1, time="", status="no-op", description="", values=each.values)
                   for each in self.others(number).values()]  # fmt: skip
        return [*self.live.rows, *waiting]
