"""Phase 7 without a model. Each sentence of an answer is a statement as it stands, or is set aside."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

from autoresearch_nb.engine.forms import NOT_APPLICABLE, SKIP
from autoresearch_nb.offline.claims import read_claim
from autoresearch_nb.offline.grammar import as_sentence
from autoresearch_nb.offline.sentence_kinds import Kind
from autoresearch_nb.offline.words import split_words
from autoresearch_nb.workflows.probe.records import DEMANDS, AnswerOutcome, Asked, AtomType, Part
from autoresearch_nb.workflows.probe.rules.briefs import Passage, passages, under_lead_ins
from autoresearch_nb.workflows.probe.rules.config import value_for, values_in

Judge = Callable[[str], Kind]
Fields = dict[str, Any]
"""Those of an `Atom` that its words decide."""

_TYPES: dict[Kind, AtomType] = {
    "excluded": AtomType.OUT_OF_SCOPE,
    "risk": AtomType.RISK,
    "assumption": AtomType.ASSUMPTION,
    "vague": AtomType.AMBIGUITY,
    "undecided": AtomType.AMBIGUITY,
}
ORDERS = {"must", "shall", "should"}
_CANNOT_END = frozenset("a an the and or but if because when unless than".split())


@dataclass
class Reading:
    outcome: AnswerOutcome = "answered"
    statements: list[Fields] = field(default_factory=list)
    asides: list[Fields] = field(default_factory=list)
    """What is no statement. The user sees it in the review, and can make it one."""
    config: dict[str, str] = field(default_factory=dict)


def type_of(text: str, kind: Kind, expected: AtomType) -> AtomType:
    """`expected` is what the question was after, and holds unless the sentence clearly does something else."""
    claim = read_claim(text)
    is_described = kind == "vague" and (expected not in DEMANDS or claim.quantities)
    if kind in _TYPES and not is_described:
        return _TYPES[kind]
    # "No pagers" is an answer to what is left out, and "nobody reads the logs" to what might go wrong.
    if expected not in DEMANDS and (kind != "demand" or claim.negated):
        return expected
    is_limit = claim.negated or any(amount.low < 0 for amount in claim.quantities)
    return AtomType.CONSTRAINT if is_limit or expected is AtomType.CONSTRAINT else AtomType.REQUIREMENT


def is_fragment(text: str) -> bool:
    """A question in return, or a sentence that breaks off."""
    return text.endswith(("?", "...", "…")) or text.split()[-1] in _CANNOT_END


def fields_of(passage: Passage, kind: Kind, expected: AtomType, heading: str, context: str) -> Fields:
    expected, heading = passage.meaning or (expected, heading)
    is_order = heading == Part.BACKGROUND and ORDERS.intersection(split_words(passage.text))
    is_headed = passage.meaning and expected not in DEMANDS and not is_order
    return {
        "text": as_sentence(passage.text),
        "said": passage.text,
        "type": expected if is_headed else type_of(passage.text, kind, expected),
        "is_hedge": kind == "undecided",
        "heading": heading,
        "answers": context,
        "under": "" if passage.meaning else passage.under,
    }


def _without_config(found: Iterable[Passage], reading: Reading) -> Iterable[Passage]:
    for passage in found:
        if values := values_in(passage.text):
            reading.config |= values
        else:
            yield passage


def read_brief(brief: str, judge: Judge) -> Reading:
    """Nobody reviews these, so a sentence is left out only by its form."""
    reading = Reading()
    for passage in _without_config(passages(brief), reading):
        is_open = passage.meaning and passage.meaning[0] is AtomType.AMBIGUITY
        is_lone_word = len(split_words(passage.text)) < 2 and passage.text.isascii() and not passage.under
        if is_open or not (is_fragment(passage.text) or is_lone_word):
            reading.statements.append(fields_of(passage, judge(passage.text), AtomType.REQUIREMENT, "", ""))
    return reading


def read_answer(asked: Asked, answer: str, context: str, judge: Judge) -> Reading:
    """`context` is the question that its statements are shown with."""
    reading, bare = Reading(), answer.strip().rstrip(".!").lower()
    if bare in ("", SKIP, NOT_APPLICABLE):
        return Reading("not applicable" if bare == NOT_APPLICABLE else "skipped")
    if asked.fills not in ("", "metric") and (value := value_for(asked.fills, answer)):
        return Reading(config={asked.fills: value})
    kinds = []
    for passage in _without_config(under_lead_ins(answer), reading):
        text = passage.text
        kind: Kind = "remark" if is_fragment(text) else judge(text)
        if text in asked.question.options:
            kind = "nothing" if asked.fills or text == "None" else "plain"
        elif kind in ("remark", "nothing") and read_claim(text).quantities and not is_fragment(text):
            kind = "plain"  # an amount says something, whatever stands around it
        kinds.append(kind)
        fields = fields_of(passage, kind, asked.type, asked.heading, context)
        if kind in ("remark", "nothing"):
            reading.asides += [fields] * (kind == "remark" or " " in text)  # "None" is nothing to review
        elif asked.fills == "metric" and kind != "undecided" and "metric" not in reading.config:
            reading.config["metric"] = text.removesuffix(".")
        else:
            reading.statements.append(fields | {"restates": asked.shown[-1].at if text == asked.keeps else None})
    # "Probably fine. Keep it for 30 days." commits itself after all.
    if firm := [fields for fields in reading.statements if not fields["is_hedge"]]:
        reading.asides += (fields for fields in reading.statements if fields["is_hedge"])
        reading.statements = firm
    if not (reading.config or any(fields["type"].is_settled for fields in reading.statements)):
        reading.outcome = "vague" if reading.statements else "nothing" if kinds else "skipped"
    return reading
