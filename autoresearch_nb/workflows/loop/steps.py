"""The loop: checks, then attempts until a limit is reached, then a fresh measure of the gain."""

from collections.abc import Iterator
from functools import partial

from autoresearch_nb._util.text import counted
from autoresearch_nb.engine.effects import Steps, ask, get_usage
from autoresearch_nb.engine.events import Event, Opened, Refused
from autoresearch_nb.engine.report import figure_text
from autoresearch_nb.engine.status import Status
from autoresearch_nb.engine.usage import overspent
from autoresearch_nb.experiment import assumptions
from autoresearch_nb.experiment.assumptions import Revised
from autoresearch_nb.experiment.comparison import is_exact
from autoresearch_nb.experiment.gain import pairs_wanted, turns
from autoresearch_nb.experiment.noise import Noise, plain
from autoresearch_nb.experiment.preflight import PreflightError, duration
from autoresearch_nb.experiment.strategies import Choice
from autoresearch_nb.workflows.loop import events, forms
from autoresearch_nb.workflows.loop.attempt import attempt
from autoresearch_nb.workflows.loop.baseline import start
from autoresearch_nb.workflows.loop.jobs import InFlight
from autoresearch_nb.workflows.loop.measuring import rules_of
from autoresearch_nb.workflows.loop.readings import read_kept
from autoresearch_nb.workflows.loop.state import LoopState

_UNMEASURED = 45


def steps(state: LoopState) -> Steps[None]:
    if not state.should_persist:
        yield Opened()
    try:
        if state.begun is None:
            yield (yield from start(state))
        state.copies.use(state.start.snapshot, state.options.link)
        jobs = InFlight(state)
        while True:
            yield (yield from _reopen(state) if state.ending else _next(state, jobs))
    except PreflightError as error:
        yield Refused(reason=str(error))


def _revisions(state: LoopState) -> Iterator[Revised]:
    options, known, metric = state.options, state.options.known, state.options.metric or ""
    baseline, sigma = state.keeps[0].metric or 0.0, state.sigma
    yield from assumptions.disproved(known, metric, "loop", sigma, baseline, state.level)
    if "plan" not in known.stages or options.measured is None or known.config.get("verify") != options.verify:
        return
    planned = Noise.of(options.measured.readings)
    if abs(planned.level - baseline) > 3 * max(planned.sigma, state.keeps[0].sigma):
        assumed = f"{metric} starts at {figure_text(planned.level)}"
        yield assumptions.revised("plan", assumed, "loop", f"it is {figure_text(baseline)}")
    if planned.sigma == 0 < sigma:
        assumed = f"{metric} is the same at every reading"
        shown = f"{sigma:.2g}" if state.is_legacy else plain(sigma, 2)
        yield assumptions.revised("plan", assumed, "loop", f"readings of the same code vary by {shown}")


def _next(state: LoopState, jobs: InFlight) -> Steps[Event]:
    for revised in _revisions(state):
        if revised.assumption not in [event.assumption for event in state.revised]:
            return revised
    # While a gain waits to be confirmed, a new job would begin on code that is about to be outdated.
    if state.launches.screened or len(state.launches.in_flight) == state.options.slots:
        return (yield from jobs.next())
    ending = yield from _limit(state)
    if ending is None and state.is_launching and not (state.choice or state.again):
        return _launch(state)
    if state.launches.in_flight:
        return (yield from jobs.next())
    if ending is None:
        outcome = yield from attempt(state)
        if isinstance(outcome, events.Attempted):
            return outcome
        ending = events.Finished(status=Status.COMPLETE, reason=outcome.reason)
    ending.pairs = yield from _confirm(state)
    return ending


def _launch(state: LoopState) -> events.Launched:
    number = max(state.launches.latest + 1, len(state.rows))
    slot = state.launches.free_slot(state.options.slots)
    # The user's idea is for the code that they know, which is the best.
    choice = Choice(parent=state.best.iteration) if state.guidance.idea else state.strategy.ask(state.left)
    return events.Launched(number=number, slot=slot, choice=choice)


def _limit(state: LoopState) -> Steps[events.Finished | None]:
    options, (_, before), reason = state.options, state.at_reopening, None
    if state.again:
        return None
    if state.paused:
        return events.Finished(status=state.paused.status, reason=state.paused.reason)
    if state.launches.last_word:
        return events.Finished(status=Status.COMPLETE, reason=state.launches.last_word)
    if options.fix and state.level <= 0:
        return events.Finished(status=Status.COMPLETE, reason=f"No {options.metric} are left.")
    if state.guidance.iterations and (state.left or 0) <= 0:
        reason = f"The limit of {counted(state.guidance.iterations, 'attempt')} was reached."
    elif options.hours or options.budget:
        used = yield from get_usage(state.usage_key)
        if state.guidance.hours and used.seconds - before.seconds >= state.guidance.hours * 3600:
            reason = f"The limit of {duration(state.guidance.hours * 3600)} was reached."
        elif spent := overspent(options.budget, used.usage - before.usage):
            reason = spent.partition(" Resume ")[0]
    if reason is None and not options.iterations and state.unmeasured >= _UNMEASURED:
        reason = f"{_UNMEASURED} attempts in a row gave nothing to measure. The last: {state.rows[-1].reason}."
    if reason:
        return events.Finished(status=Status.BOUNDED, reason=reason)
    if options.plateau and state.since_gain >= options.plateau and state.start.proposer != "manual":
        reason = f"A plateau: {counted(options.plateau, 'measured attempt')} in a row gained nothing."
        return events.Finished(status=Status.SATURATED, reason=reason)
    return None


def _confirm(state: LoopState) -> Steps[list[tuple[float, float]]]:
    """The readings that won a place were lucky on average, so the gain is measured on new ones."""
    if state.pairs or len(state.keeps) == 1 or is_exact(state.noise):
        return state.pairs
    count = pairs_wanted(state.noise, rules_of(state))
    pairs = []
    for number in range(count):
        values, title = {}, f"Measuring the gain afresh: {number + 1} of {count}"
        for is_best in turns(number):
            name = f"final/{state.best.iteration}-{'best' if is_best else 'baseline'}-{number + 1}"
            serial = state.readings + 200 + 2 * number + is_best
            values[is_best], _ = yield from read_kept(state, name, state.keeps[-is_best], title, serial)
        pairs.append((values[False], values[True]))
    return pairs


def _reopen(state: LoopState) -> Steps[events.Reopened]:
    reply = yield from ask(forms.finished(state), partial(forms.to_measure_again, state))
    used = yield from get_usage(f"reopened-{state.reopenings}")
    return events.Reopened(stock=used, again=forms.to_measure_again(state, reply))
