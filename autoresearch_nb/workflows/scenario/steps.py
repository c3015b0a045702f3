"""The dimensions take turns, with a model or a person, until the cap is reached or none has anything new."""

from functools import partial

from autoresearch_nb.engine.effects import Steps, ask, work
from autoresearch_nb.engine.events import Event, Finished, Reopened
from autoresearch_nb.engine.forms import FINISH
from autoresearch_nb.engine.status import Status
from autoresearch_nb.workflows._shared.inputs import ask_subject
from autoresearch_nb.workflows._shared.reopening import offer_reopening
from autoresearch_nb.workflows.scenario import assisted, events, forms, sameness
from autoresearch_nb.workflows.scenario.dimensions import DIMENSIONS
from autoresearch_nb.workflows.scenario.options import EXAMPLE
from autoresearch_nb.workflows.scenario.state import ScenarioState

_QUESTION = "Which feature or flow is to be explored?"
_ASKED_AT_ONCE = 4


def steps(state: ScenarioState) -> Steps[None]:
    while True:
        yield (yield from _next(state, f"step-{state.step}"))


def _next(state: ScenarioState, key: str) -> Steps[Event]:
    if state.scenario is None:
        return events.Stated(scenario=(yield from ask_subject(key, "scenario", _QUESTION, EXAMPLE)))
    if state.finished:
        yield from offer_reopening(key, "Explore further")
        return Reopened()
    if state.retired == set(DIMENSIONS):
        return Finished(status=Status.SATURATED, reason=f"No dimension has anything new. {state.progress}")
    if state.wants_to_finish or not state.due:
        why = "Finished by the user." if state.wants_to_finish else f"The cap on iterations is {state.cap}."
        return Finished(status=Status.BOUNDED, reason=f"{why} {state.progress}")
    if not state.options.model:
        return (yield from _ask_the_person(state, key))
    return (yield from assisted.explore(state, key) if state.seed else assisted.seed(state, key))


def _ask_the_person(state: ScenarioState, key: str) -> Steps[Event]:
    due = state.due[:_ASKED_AT_ONCE]
    leads = yield from work(f"{key}-leads", "Sorting what is known", forms.Leads, partial(forms.leads, state))
    form = forms.exploring(state, key, due, leads)
    reply = yield from ask(form)
    told = {name: forms.situations(name, reply.text(asked.id)) for name, asked in zip(due, form.questions, strict=True)}
    found, is_last = [each for situations in told.values() for each in situations], reply.action == FINISH
    compare = partial(sameness.classified, state.situations, found)
    found = yield from work(f"{key}-compare", "Looking for duplicates", list[events.Situation], compare)
    silent = [name for name in due if not told[name] and not is_last]
    taken = [name for name in due if told[name] or not is_last]
    return events.Explored(dimensions=taken, situations=found, retired=silent, is_last=is_last)
