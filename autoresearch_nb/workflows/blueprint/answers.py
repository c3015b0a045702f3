"""From each question to the event that its answer makes. An answer that cannot be used is refused, and asked again."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from autoresearch_nb._util.errors import InputError
from autoresearch_nb.engine.effects import Steps, Tick, ask, work
from autoresearch_nb.engine.events import Event
from autoresearch_nb.engine.forms import NOT_APPLICABLE, SKIP, Form, Reply, Rows
from autoresearch_nb.offline import grammar
from autoresearch_nb.project.search import index_of
from autoresearch_nb.project.secrets import redact
from autoresearch_nb.workflows.blueprint import editing, events, forms
from autoresearch_nb.workflows.blueprint import units as unit_rules
from autoresearch_nb.workflows.blueprint.options import check_observable, check_place, check_task
from autoresearch_nb.workflows.blueprint.records import Approach, EarlierPlan, Request, Unit
from autoresearch_nb.workflows.blueprint.rules import approaches, criterion_text, unit_tests
from autoresearch_nb.workflows.blueprint.state import BlueprintState, given

T = TypeVar("T")


def _text(form: Form, read: Callable[[str], T], check: Callable[[T], object] = lambda value: None) -> Steps[T]:
    def value(reply: Reply) -> T:
        text = redact(reply.text(form.questions[0].id)).strip()
        return read("" if text.lower() in (SKIP, NOT_APPLICABLE, "tbd") else text)

    return value((yield from ask(form, lambda reply: check(value(reply)))))


def _table(form: Form, read: Callable[[Rows], T], check: Callable[[T], object] = lambda value: None) -> Steps[T]:
    def value(reply: Reply) -> T:
        (question,) = form.questions
        rows = reply.answers.get(question.id)
        return read(rows if isinstance(rows, list) else question.rows)

    return value((yield from ask(form, lambda reply: check(value(reply)))))


def choose(form: Form) -> Steps[str]:
    """The chosen option, or nothing, which stands for the default."""
    return (yield from _text(form, str))


def _word(form: Form) -> Steps[Any]:
    """What stands before the colon in the chosen option."""
    return ((yield from choose(form)) or form.questions[0].default).partition(":")[0].lower()


def task(state: BlueprintState) -> Steps[Event]:
    text = yield from _text(forms.task(state), lambda text: " ".join(text.split()), check_task)
    return events.Requested(request=state.request.model_copy(update={"task": text}))


def mode(state: BlueprintState) -> Steps[Event]:
    chosen: Any = (yield from choose(forms.mode(state))).partition(":")[0].lower()
    return events.ModeChosen(mode=chosen or None)


def fate(state: BlueprintState, earlier: EarlierPlan) -> Steps[Event]:
    return events.FateChosen(fate=(yield from _word(forms.existing(state, earlier))))


def missing(state: BlueprintState, name: str) -> Steps[Event]:
    def read(text: str) -> Request:
        if name != "criteria":
            if text and name == "behaviour":
                check_observable(name, text)
            return state.request.model_copy(update={name: " ".join(text.split())})
        stated = criterion_text.statements("success", [text])
        if not stated:
            raise InputError("criteria: a plan needs at least one, such as “A failed delivery is tried 5 times”.")
        for statement in stated:
            check_observable(name, statement.text)
        others = [each for each in state.request.statements if each.text not in {new.text for new in stated}]
        return state.request.model_copy(update={"statements": stated + others})

    return events.Requested(request=(yield from _text(forms.missing(state, name), read)))


def approach(state: BlueprintState, need: forms.Need) -> Steps[Event]:
    form, ranked = forms.approach(state, need), state.approaches or []
    answer = yield from choose(form)
    named = dict(zip(form.questions[0].options, ranked, strict=False))
    if not answer or answer in named:
        return events.ApproachChosen(
            approach=named.get(answer) or state.approach or next(iter(ranked), approaches.OPEN)
        )
    description = grammar.as_sentence(" ".join(answer.split()))
    reuse = min(2, max((each.reuse for each in ranked), default=0))
    return events.ApproachChosen(
        approach=Approach(kind="own", name=criterion_text.title_of(answer, 60), description=description, reuse=reuse)
    )


def units(state: BlueprintState, key: str, need: forms.Need) -> Steps[Event]:
    root, before, form = state.options.repo, state.units or [], forms.units(state, need)

    def read(rows: Rows) -> list[Unit] | None:
        return None if rows == form.questions[0].rows else editing.units_from(rows, before, state.highest_unit)

    def check(edited: list[Unit] | None) -> None:
        if edited is not None and (fault := unit_rules.fault(root, edited)):
            hint = f" Write {editing.NEW} after a file that is to be created." * ("does not exist" in fault)
            raise InputError(f"units: {grammar.as_sentence(fault)}{hint}")

    edited = yield from _table(form, read, check)
    if edited is None:
        return events.Edited(are_units_seen=True)

    def complete(tick: Tick) -> list[Unit]:
        return unit_tests.with_tests(index_of(root), edited, given(state.survey).anchor)

    return events.Decomposed(
        units=(yield from work(f"{key}-tests", "Finding the tests", list[Unit], complete)), by="user"
    )


def tier(state: BlueprintState) -> Steps[Event]:
    return events.Edited(tier=(yield from _word(forms.tier(state))))


def tasks(state: BlueprintState) -> Steps[Event]:
    def read(text: str) -> Any:
        if not text:
            raise InputError("tasks: answer yes, review or no. Task files are written only on a yes.")
        return text.partition(":")[0].lower()

    return events.TasksDecided(answer=(yield from _text(forms.tasks(state), read)))


def place(state: BlueprintState, need: forms.Need) -> Steps[Event]:
    return events.Edited(
        focus=(yield from _text(forms.place(state, need), str, partial(check_place, state.options.repo)))
    )


def edit(state: BlueprintState, key: str) -> Steps[Event]:
    """Edit & Retry: which part, and then the part itself."""
    assert state.editing is not None
    match state.editing.part:
        case None:
            phase = state.editing.phase
            return events.EditWanted(
                part=forms.PARTS[phase][(yield from _word(forms.part(state, phase))).title()], phase=phase
            )
        case "scope":
            request = yield from _table(forms.request(state), lambda rows: editing.request_from(rows, state.request))
            return events.Edited() if request == state.request else events.Requested(request=request)
        case "place":
            return (yield from place(state, "required"))
        case "risks":
            areas = [area.name for area in state.research.areas] if state.research else []
            if not areas:
                return events.Edited()
            kept = yield from _table(
                forms.risks(state), lambda rows: [r["area"] for r in rows if r["verdict"] == "keep"]
            )
            return events.Edited(dismissed=[name for name in areas if name not in kept])
        case "approach":
            return (yield from approach(state, "required"))
        case "units":
            return (yield from units(state, key, "required"))
        case "tier":
            return (yield from tier(state))
