"""The checks, a closer look at what fails, and then one hypothesis after another."""

from functools import partial

from autoresearch_nb._util.text import counted, shorten
from autoresearch_nb.engine.effects import Steps, work
from autoresearch_nb.engine.events import Event, Finished, Opened, Reopened
from autoresearch_nb.engine.status import Status
from autoresearch_nb.experiment import snapshot
from autoresearch_nb.workflows._shared.reopening import offer_reopening
from autoresearch_nb.workflows.debug import assisted, events, experiments, forms, survey
from autoresearch_nb.workflows.debug.bisecting import bisect
from autoresearch_nb.workflows.debug.records import Bisection, Trial
from autoresearch_nb.workflows.debug.state import DebugState

_LEADS = 3
"""The failing checks that are looked into before a model starts to hunt."""
_BISECTIONS = 5


def steps(state: DebugState) -> Steps[None]:
    if not state.should_persist:
        yield Opened()
    while True:
        yield (yield from _next(state, f"step-{state.step}"))


def _next(state: DebugState, key: str) -> Steps[Event]:
    options, evaluator = state.options, state.evaluator
    if state.finished:
        yield from offer_reopening(key, "Look further")
        return Reopened()
    if options.model and state.is_allowed is None:
        return events.Allowed(is_allowed=(yield from forms.allow(state, f"{key}-allow")))
    if state.surveyed is None:
        take = partial(snapshot.take, options.repo)
        taken = yield from work(f"{key}-snapshot", "Taking a snapshot", snapshot.Snapshot, lambda tick: take())
        evaluator.use(taken, [])
        return (yield from evaluator.work(key, "Running the checks", events.Surveyed, partial(survey.survey, state)))
    evaluator.use(state.survey.snapshot, [])
    # Bisecting is slow, and with a symptom a failing check may be beside the point. A model can judge that.
    leads = int(bool(options.command)) if options.symptom else _LEADS
    if state.waiting and state.left > 0 and not (state.has_model and len(state.trials) >= leads):
        failure = state.waiting[0]
        title, do = f"Running {shorten(failure.command, 80)}", partial(experiments.repeat, state, key, failure)
        trial = yield from evaluator.work(f"{key}-check", title, Trial, do)
        return events.Tested(trial=(yield from _traced(state, key, trial, failure.test.partition("::")[0])))
    if not (state.has_model or state.bugs or state.was_asked):
        return events.CommandGiven(command=(yield from forms.command(state, f"{key}-command")))
    if state.has_model and state.conclusion is None and state.left > 0:
        turn = yield from assisted.propose(state, f"{key}-turn")
        if turn.hypothesis is None:
            return events.Concluded(conclusion=turn.conclusion, files_read=turn.files_read)
        title, test = f"Experiment {len(state.trials) + 1}", partial(experiments.test, state, key, turn.hypothesis)
        trial = yield from evaluator.work(f"{key}-experiment", title, Trial, test)
        return events.Tested(trial=(yield from _traced(state, key, trial)), files_read=turn.files_read)
    return _ending(state)


def _traced(state: DebugState, key: str, trial: Trial, test_file: str = "") -> Steps[Trial]:
    """With the commit that brought its failure in."""
    outcome = trial.outcome
    is_failure = trial.result == "confirmed" or (trial.type == "check" and trial.result == "new_lead")
    is_wanted = trial.proposed or sum(bool(earlier.bisection) for earlier in state.trials) < _BISECTIONS
    if not (outcome and is_failure and is_wanted):
        return trial
    search = partial(bisect, state, key, outcome, test_file, trial.proposed.change if trial.proposed else [])
    found = yield from state.evaluator.work(f"{key}-bisect", "Bisecting", Bisection, search)
    # A failed assertion leaves no line of the source in its traceback. The commit that broke it has some.
    is_placed = trial.proposed or (trial.at and trial.at.path in state.survey.files)
    at = found.lines[0] if found.lines and not is_placed else trial.at
    return trial.model_copy(update={"bisection": found, "at": at})


def _ending(state: DebugState) -> Finished:
    count = len(state.bugs)
    found = f"{counted(count, 'bug')} confirmed" if count else "No bug was confirmed"
    if state.left <= 0 and (state.has_model or state.waiting):
        limit = counted(state.options.limit, "experiment")
        return Finished(status=Status.BOUNDED, reason=f"{found}. The limit of {limit} was reached.")
    return Finished(status=Status.COMPLETE, reason=f"{found}, in {counted(len(state.trials), 'experiment')}.")
