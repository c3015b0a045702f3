"""Questions that come from earlier rounds: conflicts to settle, vague answers to sharpen, and skipped questions."""

from autoresearch_nb._util.text import shorten
from autoresearch_nb.engine.forms import Question
from autoresearch_nb.offline.grammar import as_sentence
from autoresearch_nb.offline.words import word_list
from autoresearch_nb.workflows.probe.personas import AMBIGUITY, CONTRADICTIONS, SKEPTIC
from autoresearch_nb.workflows.probe.records import Asked, Atom, AtomType, Conflict, Resolution
from autoresearch_nb.workflows.probe.state import ProbeState

_MAX_ASKINGS = 3
BETWEEN_ATOMS: dict[str, Resolution] = {
    "Keep the first": "kept first",
    "Keep the second": "kept second",
    "No conflict": "dismissed",
}
AGAINST_THE_CODE: dict[str, Resolution] = {
    "Change the code": "change the code",
    "Keep the code, and drop my statement": "keep the code",
    "No conflict": "dismissed",
}
CHOICES = BETWEEN_ATOMS | AGAINST_THE_CODE


def _quoted(atom: Atom) -> str:
    quote = f'"{shorten(atom.text.rstrip("."), 240)}"'
    return quote if atom.stands_alone or not atom.context else f"{quote} ({atom.context})"


def _where(state: ProbeState, atom: Atom) -> str:
    if atom.by and state.has_several_authors:
        return f"{atom.by} said"
    return f"The {atom.source} says" if atom.round == 0 else f"In round {atom.round} you said"


def conflict_question(state: ProbeState, conflict: Conflict) -> Asked:
    atom = state.atoms[conflict.atom]
    if fact := conflict.fact:
        today = fact.clause.replace('."', '"')
        if today.partition(" ")[0].lower() in word_list("determiners"):  # any other first word may be a name
            today = today[0].lower() + today[1:]
        question = Question(
            id="",
            text=f"{_where(state, atom)} {_quoted(atom)}, but {today}. Which should hold?",
            asked_by=SKEPTIC,
            why="Accepted in silence, this would overturn something that is already built.",
            kind="choice",
            options=list(AGAINST_THE_CODE),
            other="Or reword your statement",
            evidence=[fact.at],
        )
    else:
        other = state.atoms[conflict.other]
        second = "and also" if other.round == atom.round else f"and in round {atom.round} you said"
        if state.has_several_authors and atom.by != other.by:
            second = f"and {atom.by or 'the brief'} said"
        elif state.has_several_authors and atom.by:
            second = "and also"
        question = Question(
            id="",
            text=f"{_where(state, other)} {_quoted(other)}, {second} {_quoted(atom)}. Which should hold?",
            asked_by=CONTRADICTIONS,
            why=as_sentence(f"They seem to conflict: {conflict.reason}"),
            kind="choice",
            options=list(BETWEEN_ATOMS),
            other="Or reword the second, so that both can hold",
        )
    if dispute := state.team.disputes.get(conflict.id):
        question.text += f" So far, {dispute}."
    text = question.text
    return Asked(
        question=question, intent=conflict.id, type=atom.type, heading=atom.heading, conflict=conflict.id, original=text
    )


def conflicts_to_ask(state: ProbeState) -> list[Asked]:
    seen = {asked.conflict for _, asked in state.askings()} - state.team.disputes.keys() | state.team.assigned.keys()
    return [conflict_question(state, conflict) for conflict in state.open_conflicts if conflict.id not in seen]


def clarification(state: ProbeState, atom: Atom) -> Asked:
    source = state.source_of(atom)
    times = source.times + 1 if source and not source.conflict else 1
    if atom.is_hedge and source:
        text = f'You answered "{shorten(atom.said, 120)}", which cannot be built or tested. {source.original}'
        question = source.question.model_copy(update={"text": text})
        return source.model_copy(update={"question": question, "clarifies": atom.id, "times": times})
    if atom.question:
        asking = atom.question
    elif atom.type is AtomType.CONTRADICTION:
        asking = "You marked that as a contradiction. Which side of it holds?"
    else:
        asking = "What exactly should hold, as a number or as something that a test could see?"
    text = f"{_where(state, atom)} {_quoted(atom)}. {asking}"
    question = Question(id="", text=text, asked_by=AMBIGUITY, why="Two people would build this differently.")
    return Asked(
        question=question,
        intent=source.intent if source and source.clarifies else f"clarify-{atom.id}",
        type=AtomType.CONSTRAINT,
        heading=atom.heading,
        clarifies=atom.id,
        times=times,
        original=text,
    )


def clarifications_to_ask(state: ProbeState) -> list[Asked]:
    seen = {asked.clarifies for _, asked in state.askings()}
    drafts = (clarification(state, atom) for atom in state.active if not atom.type.is_settled and atom.id not in seen)
    return [asked for asked in drafts if asked.times <= _MAX_ASKINGS and not state.team.assignee(asked)]


def skipped_to_ask(state: ProbeState) -> list[Asked]:
    waiting = [asked for asked in state.unanswered() if asked.times < _MAX_ASKINGS and not state.team.assignee(asked)]
    return [asked.model_copy(update={"times": asked.times + 1}) for asked in sorted(waiting, key=lambda a: a.times)]
