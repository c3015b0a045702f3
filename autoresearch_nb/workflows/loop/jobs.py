"""Several attempts at once. Each goes through the usual steps in its own copy, and its effects are done as jobs."""

from typing import Any

from autoresearch_nb.engine.effects import AwaitAny, Barrier, Consult, GetUsage, Job, Steps, Submit, Work
from autoresearch_nb.experiment.preflight import PreflightError
from autoresearch_nb.workflows.loop.attempt import in_job
from autoresearch_nb.workflows.loop.events import Attempted, Screened
from autoresearch_nb.workflows.loop.landing import alone, land
from autoresearch_nb.workflows.loop.state import LoopState


class InFlight:
    """The attempts' steps, each paused at a job. It holds nothing that the state and the journal cannot give again."""

    def __init__(self, state: LoopState) -> None:
        self._state = state
        self._paused: dict[int, tuple[Steps[Screened], Job]] = {}

    def next(self) -> Steps[Screened | Attempted]:
        state = self._state
        if lost := [found for found in state.launches.screened if not found.is_gain]:
            return (yield from land(state, lost[0]))
        # A gain that has been overtaken may need no reading, and then the other jobs need not stop for it.
        if state.launches.screened and state.options.sign * ((_largest(state).row.metric or 0) - state.level) <= 0:
            return (yield from land(state, _largest(state)))
        for number in [number for number in state.launches.in_flight if number not in self._paused]:
            if ended := (yield from self._go_on(number, in_job(state.launches.in_flight[number]), None)):
                return ended
        quiet = [alone(state)] if state.launches.screened else []
        if quiet:
            yield Submit(quiet[0])
        while True:
            numbers = {job.key: number for number, (_, job) in self._paused.items()}
            job, result = yield AwaitAny([*quiet, *(job for _, job in self._paused.values())])
            if isinstance(job, Barrier):
                return (yield from land(state, _largest(state)))
            number = numbers[job.key]
            if ended := (yield from self._go_on(number, self._paused.pop(number)[0], result)):
                return ended

    def _go_on(self, number: int, steps: Steps[Screened], value: Any) -> Steps[Screened | None]:
        """Takes an attempt to its next job, or to its end."""
        try:
            while isinstance(effect := steps.send(value), GetUsage):
                value = yield effect
        except StopIteration as end:
            ended: Screened = end.value
            return ended
        if not isinstance(effect, Work | Consult):
            raise PreflightError("jobs", "Several jobs need a model to propose their changes. Resume with one.")
        self._paused[number] = steps, effect
        yield Submit(effect)
        return None


def _largest(state: LoopState) -> Screened:
    """Of the gains that wait. It goes first, since the others may then be overtaken."""
    return max(state.launches.screened, key=lambda found: state.options.sign * (found.row.metric or 0))
