"""Scope, Research, Design, Generate and Tasks. Each phase produces an artifact, passes the gates, and may pause."""

import uuid
from datetime import UTC, datetime
from functools import partial

from autoresearch_nb.engine.effects import Steps, Tick, work
from autoresearch_nb.engine.events import Event, Refused
from autoresearch_nb.workflows._shared.reopening import offer_reopening
from autoresearch_nb.workflows.blueprint import (
    choosing,
    designing,
    events,
    forms,
    gates,
    generating,
    pauses,
    store,
    studying,
    units,
)
from autoresearch_nb.workflows.blueprint.records import PHASES, Phase, Scope, Survey, Unit
from autoresearch_nb.workflows.blueprint.rules import assessing, drafting, scoping, surveying
from autoresearch_nb.workflows.blueprint.state import BlueprintState, given

_RETRIES = 1


def steps(state: BlueprintState) -> Steps[None]:
    if state.finished:  # by an abort
        yield events.Resumed()
    while not state.finished:
        event = yield from _next(state, f"step-{state.step}")
        yield event
        if isinstance(event, events.Gated) and state.failures(event.phase) > _RETRIES:
            gate, fault = next(pair for pair in event.faults.items() if pair[1])
            yield Refused(reason=f"The {event.phase} failed the {gate} gate again: {fault}. Resume to try once more.")


def _next(state: BlueprintState, key: str) -> Steps[Event]:
    if event := (yield from _intake(state, key)):
        return event
    if state.editing:
        return (yield from forms.edit(state, state.editing))
    for phase in PHASES:
        if getattr(state, phase) is None:
            return (yield from _produce(state, phase, key))
        if phase not in state.passed:
            return events.Gated(phase=phase, faults=gates.check(state, phase))
        if phase == "design" and state.wants_review:
            return (yield from forms.units(state, "optional"))
        if phase not in state.confirmed:
            reasons = pauses.reasons(state, phase)
            # Whoever has aborted or edited here wants to see the result, whatever has become of the reason.
            if state.mode == "detailed" or (state.mode == "smart" and reasons) or phase == state.paused_at:
                return (yield from forms.confirm(state, phase, reasons))
            return events.Confirmed(phase=phase)
    if not state.is_saved:
        time = yield from work(f"{key}-time", "Saving the plan", str, lambda tick: _now())
        save = partial(generating.save_plan, state, time)
        return (yield from work(f"{key}-save", "Saving the plan", events.Saved, save))
    if state.tasks_answer in ("", "review"):
        if state.wants_tasks is None:
            return (yield from forms.tasks(state))
        return events.TasksDecided(answer="yes" if state.wants_tasks else "no")
    if state.ending is None:
        write = partial(generating.save_tasks, state)
        return (yield from work(f"{key}-tasks", "Writing the tasks", events.TasksSaved, write))
    yield from offer_reopening(f"{key}-again", "Edit and generate again")
    return events.EditWanted(part=None)


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def _intake(state: BlueprintState, key: str) -> Steps[Event | None]:
    request, root = state.request, state.options.repo

    def open_run(tick: Tick) -> events.Numbered:
        time, earlier = _now(), scoping.earlier_plan(root, request.task)
        number = store.next_number(root, time[:10])
        return events.Numbered(number=number, token=uuid.uuid4().hex, time=time, earlier=earlier, keeps_choices=True)

    if not request.task:
        return (yield from forms.task(state))
    if not state.is_mode_asked:
        return (yield from forms.mode(state))
    if state.opened is None:
        return (yield from work(f"{key}-open", "Looking for earlier plans", events.Numbered, open_run))
    if state.opened.earlier and state.fate in ("", "review"):
        if state.mode == "autopilot":
            return events.FateChosen(fate="create-new")
        return (yield from forms.fate(state, state.opened.earlier))
    for name in ("problem", "behaviour"):
        if getattr(request, name) is None:
            return (yield from forms.missing(state, name))
    if request.has_outcome or state.last_units or state.options.model:  # a model proposes criteria
        return None
    return (yield from forms.missing(state, "criteria"))


def _produce(state: BlueprintState, phase: Phase, key: str) -> Steps[Event]:
    root, request = state.options.repo, state.request
    if None in (state.scope, state.survey, state.research, state.approaches):
        if state.study:
            return studying.next_result(state, state.study)
        if state.options.model:
            return (yield from studying.study(state, key))
    if phase == "scope":
        look = partial(scoping.scope, root, request, state.dismissed, state.number, state.mode, bool(state.focus))
        return events.Scoped(scope=(yield from work(f"{key}-scope", "Reading the project's documents", Scope, look)))
    if state.survey is None:
        if given(state.scope).domain != "software":
            return events.Surveyed(survey=Survey())
        search = partial(surveying.survey, root, request, state.options.known.files, state.focus or "")
        return events.Surveyed(survey=(yield from work(f"{key}-survey", "Searching the project", Survey, search)))
    if phase == "research":
        is_a_guess = not state.survey.is_sure and (state.survey.anchor or state.survey.rivals)
        if is_a_guess and state.focus is None and state.mode != "autopilot":
            return (yield from forms.place(state, "optional"))
        research = surveying.research(request, state.survey, state.dismissed, state.number, state.mode)
        return events.Researched(research=research)
    if phase == "design":
        return (yield from _design(state, state.survey, key))
    if state.mode == "detailed" and state.preference is None:
        return (yield from forms.tier(state))
    return events.Planned(plan=designing.plan(state, state.outline) if state.outline else generating.plan(state))


def _design(state: BlueprintState, survey: Survey, key: str) -> Steps[Event]:
    scope, research, approach, model = given(state.scope), given(state.research), state.approach, state.options.model
    if state.approaches is None:
        return events.Proposed(approaches=surveying.approaches(survey))
    if approach is None:
        if state.chosen_approach and (same := choosing.again(state.chosen_approach, state.approaches)):
            return events.ApproachChosen(approach=same)
        if state.mode != "autopilot" and (not state.approaches or choosing.is_close(state.approaches)):
            return (yield from forms.approach(state, "optional"))
        return events.ApproachChosen(approach=next(iter(state.approaches), choosing.OPEN))
    if state.units is not None and state.outline:
        return events.Designed(design=designing.assess(state.outline, research))
    if state.units is not None:
        return events.Designed(design=assessing.assess(research, state.units))
    if model:
        return (yield from designing.design(state, key))
    root = state.options.repo

    def draft(tick: Tick) -> list[Unit]:
        found = drafting.draft(root, state.request, survey, approach, scope.domain == "software", tick)
        kept = state.redraft.with_edits(found)
        return found if kept is found else units.tested(root, kept, survey)

    drafted = yield from work(f"{key}-draft", "Finding the code for each criterion", list[Unit], draft)
    return events.Decomposed(units=units.keep_numbers(drafted, state.last_units, state.highest_unit), by="rules")
