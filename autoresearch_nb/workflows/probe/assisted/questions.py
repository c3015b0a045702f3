"""Phases 4 and 5 with a model: the personas draft questions, and the best of them make the round."""

from collections.abc import Sequence
from functools import partial
from typing import Annotated, Any

from pydantic import BaseModel, Field

from autoresearch_nb.engine.effects import ModelRequest, Steps, consult
from autoresearch_nb.engine.forms import Question
from autoresearch_nb.models.abilities import has_separate_contexts
from autoresearch_nb.models.citations import Citation, fault_in
from autoresearch_nb.workflows._shared.investigate import investigate
from autoresearch_nb.workflows.probe import follow_ups
from autoresearch_nb.workflows.probe.assisted.context import Cited, confirm, in_scope, prompt
from autoresearch_nb.workflows.probe.events import RoundDrafted
from autoresearch_nb.workflows.probe.personas import FOCUS
from autoresearch_nb.workflows.probe.records import Asked
from autoresearch_nb.workflows.probe.state import ProbeState
from autoresearch_nb.workflows.probe.synthesis import MAX_QUESTIONS, numbered

_DRAFTS_EACH = 3
_CONFLICTS_FIRST = 3  # of a round's five, so that the interview moves on however many are open


class Draft(BaseModel):
    question: str = Field(min_length=1, max_length=1000)
    why: str = Field(max_length=600, description="One short sentence: what goes wrong if nobody decides this.")
    suggested_answers: list[Annotated[str, Field(max_length=400)]] = Field(
        [], max_length=5, description="Whole answers to pick from, if there are a few obvious ones. Often none."
    )
    evidence: list[Citation] = Field([], max_length=4, description="For what the question says about the code.")
    follows_up: str = Field("", description="The id of the vague statement or unanswered question that it takes up.")
    rests_on: list[str] = Field([], description="The ids of the statements that it takes as given, if any.")


class Drafts(BaseModel):
    drafts: list[Draft] = Field(max_length=2 * _DRAFTS_EACH)


class Chosen(Draft):
    persona: str = Field(description="The name of the persona who asks it.")


class Agenda(BaseModel):
    unknowns: list[Annotated[str, Field(max_length=400)]] = Field(
        max_length=60, description="A few words for each thing that the owner may have decided and has not told yet."
    )
    questions: list[Chosen] = Field(max_length=2 * MAX_QUESTIONS, description="The most valuable first.")


def draft_round(state: ProbeState) -> Steps[RoundDrafted]:
    number = state.round_number + 1
    conflicts = []
    if state.settings.mode == "interactive":
        conflicts = follow_ups.conflicts_to_ask(state) + [a for a in follow_ups.skipped_to_ask(state) if a.conflict]
    event = RoundDrafted(number=number, by_model=True, candidates=len(conflicts))
    first = _first_of(state, conflicts)
    room = MAX_QUESTIONS - len(first)
    event.shared_context = not has_separate_contexts(state.options.model or "")
    agenda, drafted = yield from _agenda(state, number, room, conflicts, is_shared=event.shared_context)
    handed_on = {name for _, asked in state.team.assigned.values() for name in (asked.id, asked.clarifies) if name}
    chosen, fresh = [each for each in agenda.questions if each.follows_up not in handed_on][:room], []
    cited = yield from confirm(f"agenda-{number}", in_scope(state), [each.evidence for each in chosen])
    for place, (question, proof) in enumerate(zip(chosen, cited, strict=True), len(first) + 1):
        fresh.append(_as_asked(state, question, proof, f"r{number}q{place}"))
        event.set_aside += proof.notes(f"r{number}q{place}")
    event.candidates += max(drafted, len(agenda.questions))
    event.dropped = [f"{each.question} (over the limit of {MAX_QUESTIONS})" for each in agenda.questions[room:]]
    others = [asked for asked in conflicts if asked not in first]
    event.asked = numbered((first + fresh + others)[:MAX_QUESTIONS], number)
    return event


def _first_of(state: ProbeState, conflicts: Sequence[Asked]) -> list[Asked]:
    """Those that go before new questions. One for a statement, since settling it often settles that one's others."""
    first, taken = [], set[str]()
    for asked in conflicts:
        conflict = state.conflicts[asked.conflict]
        sides = {conflict.atom, conflict.other} - {""}
        if not sides & taken:
            first.append(asked)
            taken |= sides
    return first[:_CONFLICTS_FIRST]


def _agenda(
    state: ProbeState, number: int, room: int, conflicts: Sequence[Asked], *, is_shared: bool
) -> Steps[tuple[Agenda, int]]:
    """The round's questions, and how many the personas drafted for it."""
    project, title = in_scope(state), "The personas are writing questions"
    personas = {name: FOCUS[name] for name in state.settings.personas}
    asking = partial(prompt, state=state, number=number, conflicts=conflicts, personas=personas)

    def choosing(drafts: dict[str, Any] | None) -> list[ModelRequest[Agenda]]:
        text = asking("agenda", room=room, drafts=drafts)
        return [ModelRequest(f"agenda-{number}", text, Agenda, partial(_agenda_fault, state))]

    if is_shared:
        (agenda,) = yield from investigate(title, project, choosing(None))
        return agenda, 0
    requests = [
        ModelRequest(
            f"persona-{number}-{name}",
            asking("persona", persona=name, count=_DRAFTS_EACH),
            Drafts,
            lambda reply: _fault(state, reply.drafts),
        )
        for name in personas
    ]
    replies = yield from investigate(title, project, requests)
    drafts = {
        name: [draft.model_dump_json(exclude_defaults=True) for draft in reply.drafts]
        for name, reply in zip(personas, replies, strict=True)
    }
    (agenda,) = yield from consult("The model is choosing among the questions", choosing(drafts))
    return agenda, sum(map(len, drafts.values()))


def _fault(state: ProbeState, drafts: Sequence[Draft]) -> str:
    return fault_in(in_scope(state), [citation for draft in drafts for citation in draft.evidence])


def _agenda_fault(state: ProbeState, reply: Agenda) -> str:
    names = state.settings.personas
    if strangers := [each.persona for each in reply.questions if each.persona not in names]:
        return f"{strangers[0]!r} is none of the personas: {', '.join(names)}"
    return _fault(state, reply.questions)


def _as_asked(state: ProbeState, chosen: Chosen, cited: Cited, name: str) -> Asked:
    text, personas = " ".join(chosen.question.split()), state.settings.personas
    question = Question(
        id=name,
        text=text,
        asked_by=chosen.persona if chosen.persona in personas else personas[0],
        why=chosen.why,
        options=list(dict.fromkeys(" ".join(answer.split()) for answer in chosen.suggested_answers if answer.strip())),
        evidence=cited.evidence,
    )
    asked = Asked(question=question, intent=name, original=text, by_model=True)
    asked.follows = [atom.id for atom in state.settled if atom.id in chosen.rests_on]
    for earlier in state.unanswered():
        if earlier.id == chosen.follows_up and not earlier.conflict:
            asked.intent, asked.clarifies, asked.times = earlier.intent, earlier.clarifies, earlier.times + 1
    if any(atom.id == chosen.follows_up and not atom.type.is_settled for atom in state.active):
        asked.clarifies = chosen.follows_up
    return asked
