"""What an id stands for once a probe is under way, what a change to it replaces, and which decisions are needed."""

import re
from collections.abc import Iterator

from autoresearch_nb._util.text import shorten
from autoresearch_nb.engine.amendments import Item
from autoresearch_nb.engine.events import Amended
from autoresearch_nb.engine.forms import NOT_APPLICABLE, SKIP, Question, assignee_in
from autoresearch_nb.workflows.probe import follow_ups
from autoresearch_nb.workflows.probe.events import ChangeBegun
from autoresearch_nb.workflows.probe.records import Asked, Atom
from autoresearch_nb.workflows.probe.state import TOPIC, ProbeState, Round
from autoresearch_nb.workflows.probe.team import check_of

HOLDS, DROP = "It holds", "Drop it"


def _named(asked: Asked, name: str) -> Asked:
    return asked.model_copy(update={"question": asked.question.model_copy(update={"id": name})})


def _statements(state: ProbeState) -> dict[str, Atom]:
    """With those that were dropped or set aside, which can be brought back."""
    asides = {atom.id: atom for entry in [*state.completed, *state.team.changes] for atom in entry.extracted.asides}
    return {name: atom for name, atom in (state.atoms | asides | state.atoms).items() if name != TOPIC}


def _latest(state: ProbeState, name: str) -> str:
    while name in state.team.successors:
        name = state.team.successors[name]
    return name


def still_holds(state: ProbeState, atom: Atom) -> Asked:
    text, quoted = f"Does this hold? {atom.in_context}", f'"{shorten(atom.in_context.rstrip("."), 240)}"'
    if basis := state.team.rechecks.get(atom.id):
        how = "was dropped in favour of" if atom.id in state.retired else "followed from"
        text = f'{quoted} {how} "{shorten(basis.rstrip("."), 240)}", which has changed since. Does it hold now?'
    question = Question(id=atom.id, text=text, kind="choice", options=[HOLDS, DROP], other="Or reword it")
    return Asked(question=question, intent=check_of(atom.id), original=text)


def retold(state: ProbeState, asked: Asked, text: str) -> str:
    """A question's text for a reader who is not the one that it quotes."""
    name = state.conflicts[asked.conflict].atom if asked.conflict else asked.clarifies or next(iter(asked.follows), "")
    by = state.atoms[name].by if name in state.atoms else ""
    return re.sub(r'\b(?:[Ii]n round \d+ y|[Yy])ou (?=said "|named `)', lambda _: f"{by} ", text) if by else text


def decisions(state: ProbeState) -> list[Asked]:
    """All that is open, under the ids that take an answer: conflicts first, and unanswered questions last."""
    team, waiting = state.team, state.unanswered()
    found = [_named(follow_ups.conflict_question(state, each), each.id) for each in state.open_conflicts]
    found += (still_holds(state, state.atoms[name]) for name in team.rechecks)
    found += (_named(follow_ups.clarification(state, a), a.id) for a in state.active if not a.type.is_settled)
    found += (
        asked for _, asked in team.assigned.values() if team.is_live(asked) and asked.clarifies not in state.retired
    )
    found += sorted((each for each in waiting if not each.clarifies), key=lambda asked: -asked.relevance)
    once: dict[str, Asked] = {}
    for asked in found:
        once.setdefault(asked.intent, asked)
    return list(once.values())


def _asking(state: ProbeState, name: str) -> tuple[Round | None, Asked] | None:
    """The question that an id means. One that was put several times means the asking that got the answer."""
    askings = list(state.askings())
    atom = state.atoms.get(name)
    if name in state.conflicts:
        asked = _named(follow_ups.conflict_question(state, state.conflicts[name]), name)
    elif atom and not atom.type.is_settled and name not in state.retired:
        return None, _named(follow_ups.clarification(state, atom), name)
    elif named := [each for _, each in askings if each.id == name]:
        asked = named[-1]
    else:
        return None
    same = [(entry, each) for entry in state.turns for each in entry.drafted.asked if each.intent == asked.intent]
    answered = [(entry, each) for entry, each in same if entry.outcome(each) != "skipped"]
    return (answered or [pair for pair in same if pair[1].id == name] or [(None, asked)])[-1]  # type: ignore[list-item]


def _standing(state: ProbeState, entry: Round | None, asked: Asked) -> dict[str, str]:
    """The answers that say something, by author."""
    if entry is None or (asked.id not in state.team.answers and entry.outcome(asked) == "skipped"):
        return {}
    return state.team.answers_to(entry, asked)


def begin(state: ProbeState, said: Amended) -> ChangeBegun:
    name, text, is_handed_on = _latest(state, said.item), said.text, assignee_in(said.text) is not None
    atom, found = _statements(state).get(name), _asking(state, name)
    is_blank = text.strip().lower() in ("", SKIP)
    if atom and (found is None or is_blank):
        if is_handed_on:
            return ChangeBegun(text=text, round=atom.round, asked=still_holds(state, atom))
        is_dropped = is_blank or text.strip().lower() in (NOT_APPLICABLE, DROP.lower())
        text = "" if is_dropped else atom.text if text == HOLDS else text.strip()
        return ChangeBegun(text=text, round=atom.round, restated=atom, replaces=[name] * (atom in state.active))
    assert found is not None
    entry, asked = found
    if asked.clarifies in state.retired:
        asked = asked.model_copy(update={"clarifies": ""})

    def is_replaced(old: Atom) -> bool:
        source = state.source_of(old)
        is_anothers = said.keeps_others and old.by.casefold() != said.by.casefold() and old.type.is_settled
        return source is not None and source.intent == asked.intent and not (is_anothers or is_handed_on)

    before = _standing(state, entry, asked)
    return ChangeBegun(
        text=text,
        round=entry.number if entry else state.round_number,
        asked=asked,
        replaces=[old.id for old in state.active if is_replaced(old)],
        before={} if entry and entry.outcome(asked) == "vague" and said.keeps_others else before,
        resolution=state.conflicts[asked.conflict].resolution if asked.conflict else "open",
    )


def items(state: ProbeState) -> list[Item]:
    needed = {asked.id: asked for asked in decisions(state)} if state.is_configured else {}
    return [*_questions(state, needed), *_claims(state, needed)]


def _versions(state: ProbeState, intent: str, name: str) -> list[tuple[str, str]]:
    team = state.team
    given = [
        (entry.captured.authors.get(asked.id, ""), entry.captured.answers.get(asked.id, ""))
        for entry in [*state.rounds, *team.changes]
        for asked in entry.drafted.asked
        if asked.intent == intent
    ]
    given += ((each.by, each.text) for each in team.waiting if each.item == name)
    return [(by, text) for by, text in given if text.strip()]


def _questions(state: ProbeState, needed: dict[str, Asked]) -> Iterator[Item]:
    askings = {asked.id: (entry, asked) for entry, asked in state.askings()}
    for name in [*askings, *state.conflicts]:
        entry, meant = _asking(state, name) or askings[name]
        if meant.conflict and state.conflicts[meant.conflict].resolution == "moot":
            continue
        answers, is_conflict = _standing(state, entry, meant), name in state.conflicts
        own = (
            _named(follow_ups.conflict_question(state, state.conflicts[name]), name)
            if is_conflict
            else askings[name][1]
        )
        yield Item(
            kind="conflict" if is_conflict else "question",
            question=own.question,
            text="\n".join(answers.values()),
            by=", ".join(filter(None, answers)),
            versions=_versions(state, meant.intent, name),
            round=None if is_conflict else askings[name][0].number,
            is_open=name in needed,
            assignee=state.team.assignee(meant),
            retold=retold(state, own, own.question.text),
            is_listed=name in needed or (bool(answers) and meant.id == name),
        )


def _claims(state: ProbeState, needed: dict[str, Asked]) -> Iterator[Item]:
    statements, active = _statements(state), {atom.id for atom in state.active}
    for name, first in statements.items():
        atom, asked = statements[_latest(state, name)], needed.get(name)
        changes = (each.captured for each in state.team.changes if name in each.captured.answers)
        yield Item(
            kind="statement",
            question=asked.question if asked else Question(id=name, text=state.question_of(atom)),
            text=atom.text * (atom.id in active),
            by=atom.by,
            versions=[
                *[(first.by, first.text)] * (name in active),
                *((it.authors[name], it.answers[name]) for it in changes),
            ],
            round=-1,  # a table's rows never mean a statement
            is_open=asked is not None,
            assignee=state.team.assignee(asked) if asked else "",
            retold=retold(state, asked, asked.question.text) if asked else "",
            is_listed=name in active or asked is not None,
        )
