"""An issue's description and comments as statements, without a model. Much of a thread is talk, which is set aside."""

import re
from dataclasses import replace

from autoresearch_nb.offline.claims import read_claim
from autoresearch_nb.offline.sentence_kinds import EMPTY
from autoresearch_nb.offline.words import split_words, word_list
from autoresearch_nb.workflows.probe.records import AtomType, Part
from autoresearch_nb.workflows.probe.rules.briefs import Passage, passages
from autoresearch_nb.workflows.probe.rules.config import values_in
from autoresearch_nb.workflows.probe.rules.extraction import ORDERS, Judge, Reading, fields_of, is_fragment

# A template's headings are whole prompts, so one word of a heading has to tell what stands under it.
_TODAY = frozenset("problem motivation background current actual reproduce bug".split())
_NOT_WANTED = frozenset("alternative alternatives workaround workarounds environment version versions logs".split())
_PROMPT_WORDS = 4


def _joined(text: str) -> str:
    """People set a value off in a paragraph of its own, in the middle of a sentence."""
    open_ends = "|".join(sorted(word_list("prepositions")))
    return re.sub(rf"(?m)^(?!#)(.*\b(?:{open_ends})) *\n\n(?=\w)|\n\n(?=(?:{open_ends}) *$)", r"\1 ", text)


def read_post(text: str, judge: Judge, *, is_comment: bool) -> Reading:
    """Anybody can write in an issue, so it sets no command."""
    reading = Reading()
    for passage in passages(_joined(text)):
        heading = [] if passage.meaning or passage.under.endswith(":") else split_words(passage.under)
        if _TODAY.intersection(heading):
            passage = Passage(passage.text, meaning=(AtomType.ASSUMPTION, Part.BACKGROUND))
        elif len(heading) >= _PROMPT_WORDS:
            passage = replace(passage, under="")
        kind, words = judge(passage.text), split_words(passage.text)
        is_firm = kind in ("demand", "excluded", "risk", "assumption") or not ORDERS.isdisjoint(words)
        is_plain = kind not in EMPTY or f"- {passage.text}" in text or read_claim(passage.text).quantities
        is_whole = not (is_fragment(passage.text) or (len(words) < 2 and passage.text.isascii()))
        is_open = passage.meaning and passage.meaning[0] is AtomType.AMBIGUITY
        is_wanted = _NOT_WANTED.isdisjoint(heading) and not values_in(passage.text)
        is_statement = is_open or (
            is_whole and is_wanted and (passage.meaning or is_firm or (is_plain and not is_comment))
        )
        fields = fields_of(passage, kind, AtomType.REQUIREMENT, "", "") | {"is_hedge": False}
        (reading.statements if is_statement else reading.asides).append(fields)
    return reading
