"""Phase 7 with a model. Its statements must rest on the answer's own words, or the rules' reading is used."""

import re
from collections.abc import Iterator
from functools import partial

from pydantic import BaseModel, Field, create_model

from autoresearch_nb._util.text import shorten
from autoresearch_nb.engine.effects import ModelRequest, Steps, consult
from autoresearch_nb.offline import grammar
from autoresearch_nb.offline.quantities import NUMBER_WORDS
from autoresearch_nb.offline.words import terms
from autoresearch_nb.project.secrets import redact
from autoresearch_nb.workflows.probe import answers
from autoresearch_nb.workflows.probe.assisted.context import prompt
from autoresearch_nb.workflows.probe.events import AtomsExtracted
from autoresearch_nb.workflows.probe.records import AtomType
from autoresearch_nb.workflows.probe.rules import briefs, extraction
from autoresearch_nb.workflows.probe.rules.extraction import DraftAtom
from autoresearch_nb.workflows.probe.state import ProbeState, Round

_PASSAGE = 1500  # characters: enough for context, and few enough statements for one reply
_DENIAL = re.compile(
    r"(?i)\b(?:not|no(?![,.]| (?:more|less|later|longer) than)|never|none|nothing|nobody|cannot|without|neither|except"
    r"|exclud\w+|forbid\w*|prohibit\w*|out.of.scope|leaves? out|left out)\b|n['’]t\b"
)


class Found(BaseModel):
    quote: str = Field(max_length=600, description="The words of the answer that it comes from, copied exactly.")
    statement: str = Field(max_length=600)
    type: AtomType
    vague_phrase: str = Field(max_length=80, description="For an Ambiguity: the words that need a number. Else empty.")


class Extraction(BaseModel):
    statements: list[Found]


def _reading_of(answer: str) -> type[Extraction]:
    """With room for what the answer can hold, and no more: a small model repeats itself for as long as it may."""
    most = min(25, 1 + len(answer.split()) // 3 + len(re.findall(r"[,;\n]|[.!?] ", answer)))
    return create_model("Extraction", __base__=Extraction, statements=(list[Found], Field(max_length=most)))


def numbers(text: str) -> set[str]:
    found = set(re.findall(r"\d+(?:\.\d+)?", re.sub(r"(?<=\d),(?=\d{3})", "", text)))
    spelt = (NUMBER_WORDS.get(word, 0) for word in re.findall("[a-z]+", text.lower()))
    return found | {str(number) for number in spelt if number > 1}


def denies(text: str) -> bool:
    """Comparing key words passes over "not", which is the one word whose loss turns a statement round."""
    return bool(_DENIAL.search(extraction.spelt_out(text)))


def share_in(text: str, other: str) -> float:
    """The share of a text's words that another has too."""
    own = set(terms(text))
    return len(own & set(terms(other))) / len(own) if own else 1.0


def is_quoted(quote: str, text: str) -> bool:
    wanted, whole = (" ".join(re.findall(r"\w+", side.lower())) for side in (quote, text))
    return bool(wanted) and f" {wanted} " in f" {whole} "


def _fault(answer: str, context: str, reading: Extraction) -> str:
    for found in reading.statements:
        if not is_quoted(found.quote, answer):
            return f'"{shorten(found.quote, 80)}" is not in the answer'
        if invented := numbers(found.statement) - numbers(f"{answer} {context}"):
            return f"the number {min(invented)} is in neither the answer nor the question"
        if share_in(found.statement, f"{answer} {context}") < 0.5 or share_in(found.quote, found.statement) < 0.4:
            return f'"{shorten(found.statement, 80)}" strays from the words of the answer'
    if denies(answer) and not any(denies(found.statement) or not found.type.is_net_new for found in reading.statements):
        return "the answer rules something out, and no statement does"
    if lost := numbers(answer) - numbers(" ".join(found.statement for found in reading.statements)):
        return f"the number {min(lost)} of the answer is in no statement"
    if not reading.statements or share_in(answer, " ".join(found.quote for found in reading.statements)) < 0.5:
        return "much of the answer is in no statement"
    return ""


def _statement(found: Found) -> DraftAtom:
    text = grammar.as_sentence(" ".join(found.statement.split()))
    expected = found.type if found.type.is_settled else AtomType.REQUIREMENT
    by_rule = extraction.judge(text, found.quote, expected)
    if by_rule.is_hedge or (found.type is AtomType.AMBIGUITY and by_rule.vague):
        return by_rule  # "probably" never becomes a constraint, whoever reads it
    vague = found.vague_phrase if found.type is AtomType.AMBIGUITY and is_quoted(found.vague_phrase, text) else ""
    return DraftAtom(text, found.type, found.quote, vague)


def _passages(text: str) -> Iterator[str]:
    passage = ""
    for sentence in briefs.prose_sentences(text):
        if passage and len(passage) + len(sentence) > _PASSAGE:
            yield passage
            passage = ""
        passage = f"{passage}\n{sentence}".strip()
    if passage:
        yield passage


def _read(
    state: ProbeState, key: str, texts: dict[str, tuple[str, str]]
) -> Steps[tuple[dict[str, list[DraftAtom]], list[str]]]:
    """The statements of each (question, answer) that the model read well, and a note for each of the others."""
    requests = []
    for name, (question, answer) in texts.items():
        text = prompt("extract", state, question=question, answer=answer)
        check = partial(_fault, redact(answer), f"{question} {state.settings.topic.text}")
        requests.append(ModelRequest(f"read-{key}-{name}", text, _reading_of(answer), check))
    replies = yield from consult("The model is reading the answers", requests)
    readings, notes = {}, []
    for name, request, reply in zip(texts, requests, replies, strict=True):
        if fault := request.check(reply):
            notes.append(f"The model's reading of {name} was not used ({fault}), and the rules' was.")
        else:
            readings[name] = [_statement(found) for found in reply.statements]
    return readings, notes


def extract_brief(state: ProbeState) -> Steps[AtomsExtracted]:
    passages = enumerate(_passages(state.options.brief or ""), 1)
    texts = {f"part {number} of the brief": ("What is known so far?", text) for number, text in passages}
    readings, notes = yield from _read(state, "brief", texts)
    statements = []
    for name, (_, text) in texts.items():
        statements += readings.get(name) or extraction.read_prose(text)
    return answers.extract_brief(state, statements).model_copy(update={"set_aside": notes})


def extract_round(state: ProbeState, current: Round) -> Steps[AtomsExtracted]:
    by_rule = answers.extract_round(state, current)
    # What the rules found no statement in is a skip, a choice, a "yes", a command or a bare "TBD".
    worded = {atom.source for atom in by_rule.atoms if not atom.restates and not extraction.says_nothing(atom.said)}
    texts = {
        asked.id: (asked.question.text, current.captured.answers[asked.id].replace(asked.keeps, "").strip())
        for asked in current.drafted.asked
        if asked.id in worded and not asked.fills
    }
    readings, notes = yield from _read(state, current.key, texts)
    return answers.extract_round(state, current, readings).model_copy(update={"set_aside": notes})
