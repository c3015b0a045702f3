"""Phases 6 and 7 in autonomous mode with a model. One request gives the answers and their reading."""

from dataclasses import replace
from functools import partial

from autoresearch_nb._util.text import shorten
from autoresearch_nb.engine.effects import Steps
from autoresearch_nb.models.citations import fault_in
from autoresearch_nb.workflows._shared.investigate import investigate
from autoresearch_nb.workflows.probe.assisted.context import confirm
from autoresearch_nb.workflows.probe.assisted.literal import is_quoted
from autoresearch_nb.workflows.probe.assisted.reader import Reader, Said
from autoresearch_nb.workflows.probe.assisted.readings import AnswersAndReading, OwnAnswer
from autoresearch_nb.workflows.probe.assisted.statements import take_reading
from autoresearch_nb.workflows.probe.events import AnswersCaptured, AtomsExtracted
from autoresearch_nb.workflows.probe.records import SelfAnswer
from autoresearch_nb.workflows.probe.state import ProbeState, Round


def answer_round(state: ProbeState, current: Round) -> Steps[AnswersCaptured]:
    reader, reply = yield from _ask(state, current)
    given = [own for own in reply.answers if own.id in reader.said and own.answer.strip()]
    cited = yield from confirm(f"own-{current.key}", reader.project, [own.evidence for own in given])
    event = AnswersCaptured(by_model=True)
    for own, proof in zip(given, cited, strict=True):
        basis = ", ".join([*map(str, proof.evidence), *["brief"] * _is_in_brief(state, own)])
        # High and med both say that the evidence is here.
        confidence = own.confidence if basis else "low"
        event.answers[own.id] = own.answer.strip()
        event.self_answers[own.id] = SelfAnswer(
            text=own.answer.strip(), confidence=confidence, basis=basis or "no evidence"
        )
        event.set_aside += proof.notes(f"the answer to {own.id}")
    return event


def read_round(state: ProbeState, current: Round) -> Steps[AtomsExtracted]:
    reader, reply = yield from _ask(state, current)  # recorded already, by `answer_round`
    event = AtomsExtracted()
    yield from take_reading(event, current, reader, reply)
    return event


def _ask(state: ProbeState, current: Round) -> Steps[tuple[Reader, AnswersAndReading]]:
    said = {asked.id: Said("", asked, is_owners=False) for asked in current.drafted.asked}
    blank = Reader(state, f"answering-{current.key}", said, state.active)
    request = replace(blank.request("answer", AnswersAndReading), check=partial(_fault, blank))
    (reply,) = yield from investigate("The model is answering", blank.project, [request])
    return _filled(blank, reply), reply


def _filled(blank: Reader, reply: AnswersAndReading) -> Reader:
    texts = {own.id: own.answer.strip() for own in reply.answers}
    return replace(blank, said={name: replace(said, text=texts.get(name, "")) for name, said in blank.said.items()})


def _is_in_brief(state: ProbeState, own: OwnAnswer) -> bool:
    return is_quoted(own.brief_quote, state.options.background)


def _fault(blank: Reader, reply: AnswersAndReading) -> str:
    faults = [f"{own.id} is no question of this round" for own in reply.answers if own.id not in blank.said]
    misquoted = [own for own in reply.answers if own.brief_quote and not _is_in_brief(blank.state, own)]
    faults += (f"{shorten(own.brief_quote, 80)!r} is not in the brief" for own in misquoted)
    faults.append(fault_in(blank.project, [citation for own in reply.answers for citation in own.evidence]))
    return "; ".join(filter(None, [*faults, _filled(blank, reply).fault(reply)]))
