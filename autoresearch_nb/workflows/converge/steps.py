"""The loop: review, fix what is mechanical, review again, revert what made it worse, and ask about the rest."""

from functools import partial

from pydantic import BaseModel

from autoresearch_nb._util.errors import InputError
from autoresearch_nb._util.text import counted, join
from autoresearch_nb.engine.effects import Progress, Steps, Tick, ask, work
from autoresearch_nb.engine.events import Event, Finished, Refused, Reopened
from autoresearch_nb.engine.forms import APPLY, UNDO, Reply
from autoresearch_nb.engine.status import Status
from autoresearch_nb.workflows._shared.docs.files import Files
from autoresearch_nb.workflows._shared.docs.records import Survey, WriteResult
from autoresearch_nb.workflows._shared.reopening import offer_reopening
from autoresearch_nb.workflows.converge import assisted, events, forms, modules
from autoresearch_nb.workflows.converge.fixing import Planner, is_mended, preview
from autoresearch_nb.workflows.converge.module_state import ROUNDS_TO_STALL, ModuleState
from autoresearch_nb.workflows.converge.options import locate
from autoresearch_nb.workflows.converge.records import FixPlan
from autoresearch_nb.workflows.converge.reviews.reviewer import PartialReview
from autoresearch_nb.workflows.converge.state import ConvergeState

_CHANGED = "The review has changed since the run began, so its scores could no longer be compared."
_NO_MODEL = "The review is for a model to apply. Resume with one."


class _Readings(BaseModel):
    modules: dict[str, PartialReview] = {}
    problem: str = ""
    survey: Survey | None = None


def steps(state: ConvergeState) -> Steps[None]:
    while True:
        yield (yield from _next(state, f"step-{state.step}"))


def _next(state: ConvergeState, key: str) -> Steps[Event]:
    files = state.files()  # this reads nothing until some work asks for a file
    if state.wants_undo:
        outcome = yield from work(key, "Undoing the run", WriteResult, lambda tick: files.take_back(state.patches))
        return events.Undone(outcome=outcome)
    if state.wants_write:
        on_disk = Files(state.options.repo)
        outcome = yield from work(key, "Writing the fixes", WriteResult, lambda tick: on_disk.apply(state.patches))
        return events.Written(outcome=outcome)
    if state.finished:
        action = yield from offer_reopening(key, "Review again", *forms.closing_actions(state))
        return events.UndoAsked() if action == UNDO else events.WriteAsked() if action == APPLY else Reopened()
    if not state.paths:
        return (yield from _locate(state, key))
    if state.opened is None:
        return (yield from work(key, "Finding the documents", events.ModulesFound, partial(_open, state)))
    module_states = state.module_states.values()
    if due := [each for each in module_states if each.is_due]:
        return (yield from _review(state, key, due))
    if state.is_undone:
        return Finished(status=Status.BOUNDED, reason=state.undo_summary)
    if worse := [each.module.name for each in module_states if each.has_regressed]:
        patches = [patch for name in worse for patch in state.rounds[-1].plans[name].patches]
        outcome = yield from work(key, "Reverting the round", WriteResult, lambda tick: files.take_back(patches))
        return events.Reverted(modules=worse, outcome=outcome)
    if ready := [each for each in module_states if state.may_go_on(each) and (each.fixes or each.reasons)]:
        # The patches are on record before the first file is touched, so a kill between two files loses nothing.
        make_plans = partial(_plan, state, ready)
        plans = yield from work(f"{key}-plan", "Working out the fixes", dict[str, FixPlan], make_plans)
        patches = [patch for plan in plans.values() for patch in plan.patches]
        outcome = yield from work(f"{key}-write", "Fixing", WriteResult, lambda tick: files.apply(patches))
        return events.Fixed(plans=plans, outcome=outcome)
    if forms.batch(state):
        return (yield from _decide(state, key))
    return _verdict(state)


def _decide(state: ConvergeState, key: str) -> Steps[Event]:
    diffs = yield from work(f"{key}-diffs", "Preparing the decisions", dict[str, list[str]], partial(_diffs, state))
    reply = yield from ask(forms.decisions(state, key, diffs), partial(forms.answers, state))
    if reply.action == UNDO:
        return events.UndoAsked()
    edited: list[str] = []
    if not state.is_first_revision:
        files, reviewed = state.files(), state.reviewed
        edited = yield from work(f"{key}-edited", "Looking for edits", list[str], lambda tick: files.changed(reviewed))
    return events.Decided(answers=forms.answers(state, reply), edited=edited)


def _locate(state: ConvergeState, key: str) -> Steps[Event]:
    root = state.options.repo

    def check(reply: Reply) -> None:
        if not (paths := locate(reply.text("paths"), root)):
            raise InputError("Name the documents to review, such as docs.")
        state.options.modules(paths)

    found = yield from work(f"{key}-look", "Looking for documents", list[str], lambda tick: modules.suggestions(root))
    reply = yield from ask(forms.setup(key, found, state.dry_run), check)
    typed = reply.text("paths")
    paths = yield from work(f"{key}-paths", "Finding the documents", list[str], lambda tick: locate(typed, root))
    return events.Located(paths=paths, dry_run=state.dry_run or reply.text("mode") == forms.DRY_RUN)


def _open(state: ConvergeState, tick: Tick) -> events.ModulesFound:
    reviewer, found = state.options.reviewer, state.options.modules(state.paths)
    profiles = list(dict.fromkeys(module.profile for module in found))
    built_in = f"the {join(profiles)} profile{'s' if len(profiles) > 1 else ''}"
    return events.ModulesFound(
        modules=found,
        review=built_in if reviewer.kind == "profile" else f"`{reviewer.name}`",
        fingerprint=reviewer.fingerprint(found),
        title=modules.title(found[0], state.files()),
        revision=2,
    )


def _read(state: ConvergeState, due: list[ModuleState], tick: Tick) -> _Readings:
    reviewer, files = state.options.reviewer, state.files()

    def has_changed() -> bool:
        assert state.opened is not None
        first_name = "" if reviewer.kind == "profile" else state.opened.review[1:-1]
        return reviewer.fingerprint(state.modules, first_name) != state.opened.fingerprint

    if has_changed():
        return _Readings(problem=_CHANGED)
    if reviewer.kind == "skill" and not reviewer.has_model:
        return _Readings(problem=_NO_MODEL)
    try:
        found = reviewer.review([each.module for each in due], files, lambda: tick(Progress("")))
    except InputError as error:
        return _Readings(problem=str(error))
    survey = files.survey()
    survey.mended = [warning.id for _, warning in state.cascade_warnings if is_mended(warning, files)]
    # The patches of the first revision have no surroundings, so they could not be found in an edited file.
    readings = _Readings(modules=found, survey=None if state.is_first_revision else survey)
    return _Readings(problem=_CHANGED) if has_changed() else readings


def _refusal(state: ConvergeState, problem: str) -> Event:
    if state.is_undone:
        reason = f"{state.undo_summary} The findings are from the first review, since no new one could be made."
        return Finished(status=Status.BOUNDED, reason=f"{reason} {problem}")
    # A run that has ended can be undone, so one that cannot go on must be able to end.
    if state.refusal.startswith(problem) and state.patches:
        return Finished(status=Status.BOUNDED, reason=f"Not converged. {problem}")
    mend = " Put it back and resume, or start a new run." if problem == _CHANGED else ""
    return Refused(reason=problem + mend + (" The run can still be undone." if state.patches else ""))


def _review(state: ConvergeState, key: str, due: list[ModuleState]) -> Steps[Event]:
    readings = yield from work(key, "Reviewing", _Readings, partial(_read, state, due))
    if readings.problem:
        return _refusal(state, readings.problem)
    reviews = {name: reading.review for name, reading in readings.modules.items()}
    reviewed = events.Reviewed(reviews=reviews, survey=readings.survey)
    instructions = {name: reading.instructions for name, reading in readings.modules.items()}
    if state.options.model:
        return (yield from assisted.review(state, key, reviewed, instructions))
    return _refusal(state, _NO_MODEL) if any(instructions.values()) else reviewed


def _plan(state: ConvergeState, ready: list[ModuleState], tick: Tick) -> dict[str, FixPlan]:
    files, plans = state.files(), {}
    everything = dict.fromkeys(path for module in state.modules for path in (*module.documents, *module.context))
    for module_state in ready:
        tick(Progress(""))
        planner = Planner(module_state.module, module_state.review, files, module_state.kept)
        own = set(module_state.module.documents)
        for finding, fix in module_state.fixes:
            planner.add(finding, fix)
        planner.note(module_state.reasons)
        plans[module_state.module.name] = planner.plan([path for path in everything if path not in own])
    return plans


def _diffs(state: ConvergeState, tick: Tick) -> dict[str, list[str]]:
    files = state.files()
    return {
        finding.id: [preview(each.module, each.review, files, finding, fix, each.kept) for fix in finding.fixes]
        for each, finding in forms.batch(state)
    }


def _verdict(state: ConvergeState) -> Finished:
    failing = [each for each in state.module_states.values() if each.fails]
    unfinished = [each for each in failing if not all(map(each.is_left, each.fails))]
    status, fails, last = Status.BOUNDED, counted(len(state.fails), "FAIL"), state.rounds[-1]
    if not state.options.max_rounds and failing:
        reason = f"Reviewed only: {fails}."
    elif unfinished and all(each.stalled >= ROUNDS_TO_STALL for each in unfinished):
        status, reason = Status.SATURATED, f"Not converged: {fails} after {ROUNDS_TO_STALL} rounds with no improvement."
    elif state.is_blind and state.patches:
        reason = "A command cannot review changes that are not on disk, so this is the first round only."
    elif unfinished:
        budget = counted(state.options.max_rounds, "round")
        reason = f"Not converged: {fails} left, and the budget of {budget} is exhausted."
    elif failing:
        reason = f"Not converged: you left {fails}."
    elif last.checked < last.total:
        reason = f"Not converged: no FAIL was found, but only {last.checked} of {last.total} were checked."
        if state.options.reviewer.kind == "checklist" and not state.options.model:
            reason += " The rest needs a model."
    else:
        status, reason = Status.COMPLETE, f"Converged at 0 FAILs, with {last.checked} of {last.total} checked."
    return Finished(status=status, reason=f"Dry run. {reason}" if state.dry_run else reason)
