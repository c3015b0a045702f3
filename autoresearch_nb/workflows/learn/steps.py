"""Survey, write, check, and repair for as long as that helps. A finished run can be undone."""

from functools import partial

from autoresearch_nb._util.text import counted
from autoresearch_nb.engine.effects import Steps, ask, get_usage, work
from autoresearch_nb.engine.events import Event, Finished, Refused, Reopened
from autoresearch_nb.engine.forms import APPLY, UNDO, Action
from autoresearch_nb.engine.status import Status
from autoresearch_nb.workflows._shared.docs.files import Files
from autoresearch_nb.workflows._shared.docs.records import Patch, WriteResult
from autoresearch_nb.workflows._shared.reopening import offer_reopening
from autoresearch_nb.workflows.learn import assisted, events, forms, survey
from autoresearch_nb.workflows.learn.editing import Plan
from autoresearch_nb.workflows.learn.state import MOST_REPAIRS, LearnState


def steps(state: LearnState) -> Steps[None]:
    while True:
        yield (yield from _next(state, f"step-{state.step}"))


def _next(state: LearnState, key: str) -> Steps[Event]:
    options = state.options
    if state.finished:
        return (yield from _offer(state, key))
    if state.is_due or state.survey is None:
        take_stock = partial(survey.survey, options, state.files())
        surveyed = yield from work(key, "Checking the documents", events.Surveyed, take_stock)
        return surveyed.model_copy(update={"seconds": (yield from get_usage(key)).seconds})
    has_work = state.survey.tasks if not state.passes else options.model and state.faults and not options.no_fix
    if not has_work or state.last_action or state.passes > MOST_REPAIRS or not state.has_gained:
        return _ending(state)
    if options.model:
        plan = yield from assisted.revise(state, state.survey, key)
    elif state.mode in ("init", "wiki"):
        return Refused(reason=f"Only a model can write in the mode {state.mode}. Resume with one.")
    elif state.mode == "summarize" or options.no_fix:
        return _ending(state)
    else:
        form = forms.choosing(state, key)
        chosen = forms.chosen(state, (yield from ask(form)) if form.questions else None)
        plan = yield from work(f"{key}-plan", "Working out the fixes", Plan, partial(forms.plan, state, chosen))
    return (yield from _write(state, key, plan))


def _check(state: LearnState, key: str, patches: list[Patch]) -> Steps[events.Health]:
    files = Files(state.options.repo, patches, dry_run=state.is_dry)
    return work(f"{key}-check", "Checking the documents", events.Health, partial(survey.health, state.options, files))


def _write(state: LearnState, key: str, plan: Plan) -> Steps[Event]:
    """The patches are on record before the first file is touched, so a kill between two files loses nothing."""
    outcome = yield from work(f"{key}-write", "Writing", WriteResult, lambda tick: state.files().apply(plan.patches))
    outcome.left |= plan.left
    written = [patch for patch in plan.patches if patch.path not in outcome.left]
    health = (yield from _check(state, key, state.patches + written)) if written else state.health

    def count(found: events.Health, path: str) -> int:
        return sum(each.path == path and each.severity == "FAIL" for each in found.findings)

    if worse := [
        each for each in written if state.passes and count(health, each.path) > count(state.health, each.path)
    ]:
        files = Files(state.options.repo, state.patches + written, dry_run=state.is_dry)
        back = yield from work(
            f"{key}-revert", "Taking a repair back", WriteResult, lambda tick: files.take_back(worse)
        )
        written, outcome.diffs = [each for each in written if each.path not in back.diffs], outcome.diffs | back.diffs
        health = yield from _check(state, f"{key}-reverted", state.patches + written)
    seconds = (yield from get_usage(key)).seconds
    return events.Revised(
        patches=written, outcome=outcome, health=health, notes=plan.notes, dismissed=plan.dismissed, seconds=seconds
    )


def _offer(state: LearnState, key: str) -> Steps[Event]:
    action = Action(name=APPLY, label="Apply the changes") if state.is_dry else Action(name=UNDO, label="Undo the run")
    chosen = yield from offer_reopening(key, "Check again", *[action] * bool(state.patches))
    if chosen == APPLY:
        on_disk = Files(state.options.repo)
        outcome = yield from work(f"{key}-apply", "Writing", WriteResult, lambda tick: on_disk.apply(state.patches))
        return events.Applied(outcome=outcome)
    if chosen == UNDO:
        files = state.files()
        outcome = yield from work(f"{key}-undo", "Undoing", WriteResult, lambda tick: files.take_back(state.patches))
        kept = [patch for patch in state.patches if patch.path in outcome.left]
        return events.Undone(outcome=outcome, health=(yield from _check(state, key, kept)))
    return Reopened()


def _ending(state: LearnState) -> Finished:
    changed = f"{counted(len(state.diffs), 'document')} {'would change' if state.is_dry else 'changed'}."
    parts = [state.last_action, changed * (state.mode != "check"), state.progress]
    parts += [f"{path} was left alone, since {why}." for path, why in state.left.items()]
    deferred = state.survey.deferred if state.survey and state.options.model else 0
    parts.append(f"The cap left {counted(deferred, 'document')} for another run." * bool(deferred))
    is_short = deferred or state.left or any(each.severity == "FAIL" for each in state.faults)
    return Finished(status=Status.BOUNDED if is_short else Status.COMPLETE, reason=" ".join(filter(None, parts)))
