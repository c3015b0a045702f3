"""Gives a job's attempt its row. A gain is first rebased if the best code has moved, and measured again alone."""

import contextlib
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from autoresearch_nb.engine.effects import AwaitAny, Barrier, Steps, Submit, work
from autoresearch_nb.experiment import requirements
from autoresearch_nb.experiment.comparison import is_exact
from autoresearch_nb.experiment.noise import Noise
from autoresearch_nb.workflows.loop.attempt import check_guard, keep
from autoresearch_nb.workflows.loop.events import Attempted, Screened
from autoresearch_nb.workflows.loop.ledgers import REBASED, job_stem_of, rounded, stem_of
from autoresearch_nb.workflows.loop.measuring import measure
from autoresearch_nb.workflows.loop.proposers import propose_rebased
from autoresearch_nb.workflows.loop.readings import Candidate
from autoresearch_nb.workflows.loop.records import Trial
from autoresearch_nb.workflows.loop.state import UNCHECKED, LoopState


def alone(state: LoopState) -> Barrier:
    """Is passed once no job is measuring, and holds for the next gain to get its row."""
    return Barrier(f"alone-{state.launches.confirmations}", "Waiting to confirm a gain alone")


def land(state: LoopState, found: Screened) -> Steps[Attempted]:
    number = len(state.rows)
    source, target = job_stem_of(found.number), stem_of(number)
    yield from work(f"{source}filed", "", bool, lambda tick: _move(state.evaluator.folder, source, target))
    row = found.row.model_copy(update={"iteration": number, "candidate": found.number}, deep=True)
    event = Attempted(row=row, noise=_noise(state, found), checks=found.checks, places=found.places)
    is_stale = found.best != state.best.iteration
    if is_stale and row.metric is not None:
        row.delta = rounded(row.metric - state.level)
    if found.is_gain:
        yield from _confirm(state, found, event)
    elif row.status == "discard" and row.guard != "fail" and row.delta:
        if is_exact(found.noise) and not is_exact(state.noise):
            row.is_undecided, row.reason = True, UNCHECKED
        elif is_stale:
            row.reason += f" (against attempt {found.best})"
    return event


def _move(folder: Path, source: str, target: str) -> bool:
    """Rows are numbered as they are decided, so only now is it known where an attempt's files belong."""
    for path in sorted((folder / source).glob("*")):
        (folder / target).mkdir(exist_ok=True)
        path.replace(folder / target / path.name)
    with contextlib.suppress(FileNotFoundError):
        (folder / source).rmdir()
    return True


def _noise(state: LoopState, found: Screened) -> Noise:
    """Of readings that are taken alone, a job can only show whether the metric is still without noise."""
    noise = state.noise
    if not (is_exact(noise) and found.checks):
        return noise
    return replace(noise, read_at=found.noise.read_at) if is_exact(found.noise) else noise.moved_to(noise.level)


def _confirm(state: LoopState, found: Screened, event: Attempted) -> Steps[None]:
    first, best = event.row, state.best.iteration
    assert found.proposal is not None
    assert first.parent is not None
    own = Candidate(stem_of(first.iteration, first.tries - 1), found.proposal, state.rows[first.parent])
    tries = [own] if found.best == best or state.options.sign * (first.delta or 0) > state.options.min_delta else []
    first.status, first.reason = "discard", f"it beat attempt {found.best}, but attempt {best} has overtaken it"
    # A search's values are a whole, and so is a program from another family.
    if found.best != best and first.parent == found.best and not found.proposal.values:
        rebased = Candidate(own.stem + REBASED, (yield from propose_rebased(state, own)), state.best)
        if rebased.proposal.status is None:
            tries.insert(0, rebased)
        else:
            first.reason = f"it beat attempt {found.best}, but on top of attempt {best}: {rebased.proposal.reason}"
    if tries:
        yield Submit(alone(state))
        yield AwaitAny([alone(state)])
    for candidate, row in _rows(event, tries, own):
        win = yield from measure(state, candidate, event, is_confirmation=True)
        if win and (candidate is not own or requirements.broken(state.options.require, row.metrics)):
            yield from check_guard(state, candidate, row)
        if win and row.guard != "fail":
            yield from keep(state, candidate, event, win)
            return
        where = "alone" if candidate is own else f"on top of attempt {best}"
        row.reason += f" (measured again {where}, after it beat attempt {found.best} in a job)"


def _rows(event: Attempted, tries: list[Candidate], own: Candidate) -> Iterator[tuple[Candidate, Trial]]:
    """Starts the event's row afresh for each try, but for what has been spent."""
    first = event.row
    for candidate in tries:
        spent = event.row.model_dump(include={"readings", "seconds"})
        event.row = first.model_copy(update=spent | {"metric": None, "delta": None, "reason": ""}, deep=True)
        if candidate is not own:
            event.row.parent, event.row.rebased_from, event.row.guard = candidate.parent.iteration, first.parent, ""
            event.row.sketch = candidate.proposal.sketch
            event.row.results.append(candidate.proposal.result)
        yield candidate, event.row
