"""Takes the readings that the comparison asks for, and puts its verdict into the attempt's row."""

from dataclasses import replace

from autoresearch_nb._util.text import counted, shorten
from autoresearch_nb.engine.effects import Steps
from autoresearch_nb.experiment import legacy_comparison
from autoresearch_nb.experiment.comparison import STALE_SECONDS, Rules, Sample, Verdict, compare, is_exact
from autoresearch_nb.experiment.metric import timed
from autoresearch_nb.experiment.noise import READINGS, SLOW, plain
from autoresearch_nb.workflows.loop.events import Attempted
from autoresearch_nb.workflows.loop.ledgers import rounded
from autoresearch_nb.workflows.loop.readings import Candidate, count_reading, read, read_kept
from autoresearch_nb.workflows.loop.state import LoopState
from autoresearch_nb.workflows.loop.watching import take_in

_CHECK_SHARE = 0.1  # of the run's time, at most, for making sure that a metric has no noise
_MOST_EFFORT = 8


def rules_of(state: LoopState, effort: int = 1) -> Rules:
    options, verify = state.options, state.options.verify or ""
    readings = min(options.readings or READINGS, READINGS) if state.is_legacy and not state.again else options.readings
    return Rules(readings, options.min_delta, state.start.measured.seconds, timed(verify) != verify, effort)


def measure(
    state: LoopState, candidate: Candidate, event: Attempted, *, is_confirmation: bool = False
) -> Steps[Verdict | None]:
    """Fills in the row, and gives the verdict if the candidate wins. A failed reading leaves it with no metric."""
    row, sign, is_legacy = event.row, state.options.sign, state.is_legacy and not state.again
    row.samples, row.curve = {}, []
    sample = yield from _read_candidate(state, candidate, event)
    if sample is None:
        return None
    if not is_legacy and is_exact(event.noise) and _is_check_due(state, event, sample):
        yield from _check(state, candidate, event)
    rules = replace(rules_of(state, _effort(state, candidate)), is_confirmation=is_confirmation)
    test = legacy_comparison.compare(event.noise, rules) if is_legacy else compare(event.noise, rules)
    next(test)
    while sample:
        try:
            side = test.send(sample)
        except StopIteration as end:
            verdict: Verdict = end.value
            break
        sample = yield from (_read_candidate if side == "candidate" else _read_best)(state, candidate, event)
    else:
        return None
    value, gain, event.noise = verdict.value, verdict.gain, verdict.noise
    row.sigma, row.is_undecided = verdict.noise.sigma, verdict.outcome == "undecided"
    if found := verdict.estimate:
        # After a change of load a reading as it is could make a gain look like a loss, so the figure is rescaled.
        best = sign * state.level
        gain, row.sigma = found.scale.moved(best, found.gap) - best, found.scale.in_units(found.scale.sigma, best)
        is_comparable = not verdict.noise.has_drifted and abs(value - best - gain) <= min(2 * row.sigma, abs(gain) / 2)
        value, gain = (value, value - best) if is_comparable else (best + gain, gain)
    row.metric, row.delta = rounded(sign * value), rounded(sign * gain)
    if verdict.is_promising if state.job else verdict.is_better:
        row.is_undecided = False
        return verdict
    row.reason = _legacy_reason(verdict) if is_legacy else _reason(state, verdict, gain, row.readings)
    return None


def _effort(state: LoopState, candidate: Candidate) -> int:
    """Each time that a change is measured again, it gets twice the readings."""
    results = [candidate.proposal.result, *(state.rows[state.again[0]].results[-1:] if state.again else [])]
    times = max(bool(state.again), *(len(state.undecided.get(result, [])) for result in results))
    return min(1 << times, _MOST_EFFORT)


def _read_candidate(state: LoopState, candidate: Candidate, event: Attempted) -> Steps[Sample | None]:
    row = event.row
    title, serial = count_reading(state, row, shorten(row.description, 60))
    name = f"{candidate.stem}verify-{row.readings}"
    reading = yield from read(state, name, candidate, title, serial=serial, may_prune=row.readings == 1)
    row.seconds += reading.seconds
    take_in(row, reading)
    if reading.value is None:
        return None
    return Sample(state.options.sign * reading.value, reading.ended, reading.place)


def _read_best(state: LoopState, candidate: Candidate, event: Attempted) -> Steps[Sample | None]:
    row = event.row
    title, serial = count_reading(state, row, "the best so far")
    value, reading = yield from read_kept(state, f"{candidate.stem}best-{row.readings}", state.best, title, serial)
    event.incumbent.append(value)
    row.seconds += reading.seconds
    return Sample(state.options.sign * value, reading.ended, reading.place)


def _is_check_due(state: LoopState, event: Attempted, sample: Sample) -> bool:
    """Equal readings may be a rounded timing on a quiet machine. That is tested often at first, and then seldom."""
    rules = rules_of(state)
    if event.checks or sample.value == event.noise.level:
        return False
    if rules.is_timed or state.again or sample.place not in state.checked_places:
        return True
    if state.job and not state.job.is_checker:
        return False
    age = sample.time - event.noise.read_at if event.noise.read_at else sample.time - state.started_at
    is_early = rules.seconds <= SLOW and state.unchecked + 1 >= 2**state.checks // 2
    return is_early or age > max(STALE_SECONDS, rules.seconds / _CHECK_SHARE)


def _check(state: LoopState, candidate: Candidate, event: Attempted) -> Steps[None]:
    title, serial = f"{state.label}: checking the best so far", state.readings + event.row.readings + 99
    value, reading = yield from read_kept(state, f"{candidate.stem}best-check", state.best, title, serial)
    event.checks += 1
    event.places += [reading.place] if reading.place else []
    if rounded(state.options.sign * value) == rounded(event.noise.level):
        event.noise = replace(event.noise, read_at=reading.ended)
    else:
        event.noise = event.noise.moved_to(state.options.sign * value)


def _reason(state: LoopState, verdict: Verdict, gain: float, readings: int) -> str:
    found, best = verdict.estimate, state.level
    if found is None:
        return _reason_without_noise(gain)
    is_share = found.scale.is_ratio and best
    amount, margin = (
        f"{plain(100 * size / abs(best), 2)}%" if is_share else plain(size, 2)
        for size in (abs(gain), found.scale.in_units(2 * found.error, best + state.options.sign * gain))
    )
    figures = f"{amount} {'better' if gain > 0 else 'worse'}, give or take {margin}, in {counted(readings, 'reading')}"
    if verdict.outcome == "worse":
        return figures
    if verdict.outcome == "undecided":
        return f"undecided: {figures}"
    is_real = gain <= state.options.min_delta and found.gap > 2 * found.error
    return f"{'the gain is below min_delta' if is_real else 'within the noise'}: {figures}"


def _reason_without_noise(gain: float) -> str:
    return "the gain is below min_delta" if gain > 0 else "worse" if gain else "no better"


def _legacy_reason(verdict: Verdict) -> str:
    is_noise = verdict.outcome == "same"
    return f"within the noise of {verdict.noise.sigma:.2g}" if is_noise else _reason_without_noise(verdict.gain)
