"""Phases 6 and 7 for a whole round: answering from evidence, and turning the answers into atoms."""

import itertools
from collections.abc import Iterator, Sequence
from functools import partial

from autoresearch_nb.engine.effects import Progress, Tick
from autoresearch_nb.engine.forms import Rows, assignee_in
from autoresearch_nb.offline.grammar import as_sentence, sentences
from autoresearch_nb.offline.local_models import load_models
from autoresearch_nb.offline.sentence_kinds import EMPTY, Kind, kind_of
from autoresearch_nb.workflows.probe import follow_ups
from autoresearch_nb.workflows.probe.events import AtomsExtracted
from autoresearch_nb.workflows.probe.records import (
    DEMANDS,
    NO_STATEMENT,
    Asked,
    Atom,
    AtomType,
    Resolution,
    SelfAnswer,
    is_whole,
)
from autoresearch_nb.workflows.probe.rules import choices
from autoresearch_nb.workflows.probe.rules.extraction import Judge, Reading, read_answer, read_brief, type_of
from autoresearch_nb.workflows.probe.rules.posts import read_post
from autoresearch_nb.workflows.probe.rules.referrals import referred_to
from autoresearch_nb.workflows.probe.state import ProbeState, Round


def answer_from_evidence(questions: Sequence[Asked]) -> dict[str, SelfAnswer]:
    """Autonomous mode without a model. It confirms what the code settles, and leaves every other question open."""
    settled = (asked for asked in questions if asked.settled)
    return {a.id: SelfAnswer(text=a.keeps, confidence="high", basis=str(a.shown[0].at)) for a in settled}


def atom_ids(state: ProbeState) -> Iterator[str]:
    used = sum(
        len(entry.extracted.atoms) + len(entry.extracted.asides) for entry in [*state.completed, *state.team.changes]
    )
    return (f"a{number}" for number in itertools.count(used + 1))


def extract(state: ProbeState, current: Round, tick: Tick) -> AtomsExtracted:
    def judge(sentence: str) -> Kind:
        tick(Progress(""))
        return kind_of(sentence, load_models(tick)[0])

    event, names = AtomsExtracted(), atom_ids(state)

    def take(reading: Reading, persona: str, source: str, by: str = "") -> None:
        own = current.captured.self_answers.get(source)
        atom = partial(
            Atom,
            round=current.number,
            persona=persona,
            source=source,
            by=by,
            confidence=own.confidence if own else None,
        )
        event.atoms += (atom(id=next(names), **fields) for fields in reading.statements)
        event.asides += (atom(id=next(names), **fields) for fields in reading.asides)
        event.config |= reading.config

    if current.drafted.kind == "brief":
        take(read_brief(state.options.brief or "", judge), "Brief", "brief")
        for name, post in state.options.thread.named_posts().items() if state.options.thread else ():
            take(read_post(post.text, judge, load_models(tick)[0], is_comment=name != "issue"), "Issue", name, post.by)
    for asked in current.drafted.asked:
        answer = current.captured.answers.get(asked.id, "")
        to, answer, referrals = _without_referral(asked, answer, tick)
        if asked.conflict:
            resolution, reading = _settle(state, asked, answer, judge)
            event.resolutions |= {asked.conflict: resolution} if resolution else {}
        else:
            reading = read_answer(asked, answer, asked.original, judge)
        if asked.fills and reading.outcome in ("nothing", "not applicable"):
            reading.config[asked.fills] = ""  # there is none, so it is not asked for again
        if to:
            event.assigned[asked.id] = to
            if reading.outcome != "answered":  # "I don't know. Ask Dana."
                reading = Reading("skipped")
            aside = {"type": asked.type, "heading": asked.heading, "answers": asked.original}
            reading.asides += (aside | {"text": as_sentence(text), "said": text} for text in referrals)
        event.outcomes[asked.id] = reading.outcome
        take(reading, asked.persona, asked.id)
    return event


def _without_referral(asked: Asked, answer: str, tick: Tick) -> tuple[str, str, list[str]]:
    """Who is to be asked instead, the rest of the answer, and the sentences that say so."""
    if to := assignee_in(answer):
        return to, "", []
    typed = [text for text in sentences(answer) if text not in asked.question.options and " " in text]
    models = load_models(tick)[0] if typed else None
    found = {text: name for text in typed if (name := referred_to(text, models))}
    if not found and len(typed) == 2 and kind_of(typed[0], models) in EMPTY:  # "I don't know." makes the next one clear
        found = dict.fromkeys(typed, name) if (name := referred_to(" ".join(typed), models)) else {}
    rest = "\n".join(text for text in sentences(answer) if text not in found) if found else answer
    return next(iter(found.values()), ""), rest, list(found)


def restate(state: ProbeState, current: Round, tick: Tick) -> AtomsExtracted:
    """A statement in the user's new words, none of which are set aside. A model judges them afterwards."""
    old, names = current.begun.restated, atom_ids(state)
    assert old is not None
    fresh = {"judgement": None, "restates": None, "confidence": None, "is_hedge": False, "question": ""}
    event, text = AtomsExtracted(), current.begun.text
    for part in [text] if text == old.text else sentences(text):
        kind = old.type
        if not (state.options.model or part == old.text):
            found = type_of(part, kind_of(part, load_models(tick)[0]), old.type)
            kind = found if old.type in DEMANDS or not found.is_settled else old.type
        own = {"id": next(names), "text": as_sentence(part), "said": part, "type": kind}
        event.atoms.append(old.model_copy(update=fresh | own | {"by": current.captured.authors[old.id]}))
    return event


def _settle(state: ProbeState, asked: Asked, answer: str, judge: Judge) -> tuple[Resolution | None, Reading]:
    """No statement is given up on a guess: after an answer that could mean either side, the question comes back."""
    conflict = state.conflicts[asked.conflict]
    if side := choices.side_meant(state, conflict, answer) if answer not in asked.question.options else None:
        return side, Reading()
    if option := choices.option_meant(answer, asked.question.options):
        return follow_ups.CHOICES[option], Reading()
    reading = read_answer(asked, answer, state.atoms[conflict.atom].answers, judge)
    if reading.outcome == "not applicable":
        return "dismissed", Reading()
    if reading.outcome == "answered" and any(is_whole(fields["text"]) for fields in reading.statements):
        return "reworded", reading
    return None, Reading("skipped")


def reviewed(current: Round, rows: Rows) -> list[Atom]:
    """The atoms as the user left them: reworded, retyped or dropped."""
    edits = {row["id"]: row for row in rows if row["atom"].strip() and row["type"] != NO_STATEMENT}
    kept = []
    for atom in (atom for atom in [*current.atoms, *current.extracted.asides] if atom.id in edits):
        text, kind = edits[atom.id]["atom"].strip(), AtomType(edits[atom.id]["type"])
        if text != atom.text:
            if kind is atom.type is AtomType.AMBIGUITY and not atom.judgement:
                kind = type_of(text, "plain", AtomType.REQUIREMENT)  # rewording it is how it gets cleared up
            atom = atom.model_copy(update={"text": text, "said": text, "judgement": None, "restates": None})
        kept.append(atom.model_copy(update={"type": kind, "is_hedge": atom.is_hedge and not kind.is_settled}))
    return kept
