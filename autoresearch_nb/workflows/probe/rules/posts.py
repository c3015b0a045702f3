"""An issue's description and comments as statements, without a model. Much of a thread is talk, which is set aside.

A small fitted model tells what each heading and sentence is for. `training/fit_posts.py` writes its weights.
"""

import json
import re
from dataclasses import replace
from functools import cache
from importlib.resources import files
from typing import Literal, get_args

from autoresearch_nb.offline.claims import read_claim
from autoresearch_nb.offline.local_models import Models
from autoresearch_nb.offline.sentence_kinds import Kind, features
from autoresearch_nb.offline.words import split_words, word_list
from autoresearch_nb.workflows.probe.records import AtomType, Part
from autoresearch_nb.workflows.probe.rules.briefs import Passage, passages
from autoresearch_nb.workflows.probe.rules.config import values_in
from autoresearch_nb.workflows.probe.rules.extraction import Judge, Reading, fields_of, is_fragment

Role = Literal["wanted", "today", "aside"]
ROLES: tuple[Role, ...] = get_args(Role)
_SURE, _SURE_OF_A_HEADING = 0.85, 0.7
"""Below this, what the issue's author wrote is taken as wanted, so that it is not lost on a guess."""
_PROMPT_WORDS = 4  # a longer heading is a template's prompt, and says nothing of its own


@cache
def _weights() -> dict[str, dict[str, list[float]]]:
    return dict(json.loads(files(__package__).joinpath("posts.json").read_bytes()))


def role_of(text: str, unit: Literal["heading", "sentence"], models: Models | None, sure: float = _SURE) -> Role:
    import numpy as np

    weights = _weights()[f"{unit} {'meaning' if models else 'words'}"]
    known = ((name, value) for name, value in features(text, models).items() if name in weights)
    odds = np.exp(sum(value * np.array(weights[name]) for name, value in known))
    return ROLES[odds.argmax()] if odds.max() >= sure * odds.sum() else "wanted"


def _joined(text: str) -> str:
    """People set a value off in a paragraph of its own, in the middle of a sentence."""
    open_ends = "|".join(sorted(word_list("prepositions")))
    return re.sub(rf"(?m)^(?!#)(.*\b(?:{open_ends})) *\n\n(?=\w)|\n\n(?=(?:{open_ends}) *$)", r"\1 ", text)


def _role(passage: Passage, kind: Kind, models: Models | None, *, is_comment: bool, is_item: bool) -> Role:
    """What a sentence stands under counts before its own words."""
    is_headed = bool(passage.under) and not passage.under.endswith(":")
    sure = _SURE_OF_A_HEADING if models else _SURE  # words alone often mistake a heading
    if is_headed and (role := role_of(passage.under, "heading", models, sure)) != "wanted":
        return role
    is_firm = kind in ("excluded", "risk", "assumption") or read_claim(passage.text).quantities
    if is_comment and not is_firm:  # it gets no benefit of the doubt
        return "wanted" if role_of(passage.text, "sentence", models, sure=0) == "wanted" else "aside"
    return "wanted" if is_item else role_of(passage.text, "sentence", models)


def read_post(text: str, judge: Judge, models: Models | None, *, is_comment: bool) -> Reading:
    """Anybody can write in an issue, so it sets no command."""
    reading = Reading()
    for passage in passages(_joined(text)):
        kind, is_item = judge(passage.text), f"- {passage.text}" in text
        role = "wanted" if passage.meaning else _role(passage, kind, models, is_comment=is_comment, is_item=is_item)
        if role == "today":
            passage = Passage(passage.text, meaning=(AtomType.ASSUMPTION, Part.BACKGROUND))
        elif len(split_words(passage.under)) >= _PROMPT_WORDS and not passage.under.endswith(":"):
            passage = replace(passage, under="")
        is_whole = not (is_fragment(passage.text) or (len(split_words(passage.text)) < 2 and passage.text.isascii()))
        is_open = passage.meaning and passage.meaning[0] is AtomType.AMBIGUITY
        is_statement = is_open or (is_whole and role != "aside" and not values_in(passage.text))
        fields = fields_of(passage, kind, AtomType.REQUIREMENT, "", "") | {"is_hedge": False}
        (reading.statements if is_statement else reading.asides).append(fields)
    return reading
