"""Whether a sentence hands its question to somebody else, and to whom, by two small fitted models.

`training/fit_referrals.py` writes their weights.
"""

import json
import re
from collections.abc import Mapping, Sequence
from functools import cache
from importlib.resources import files
from itertools import combinations

from autoresearch_nb.offline.local_models import Models
from autoresearch_nb.offline.sentence_kinds import features

SURE = {"meaning": 0.5, "words": 2.0}
"""In log odds. A requirement that is taken for a referral would be lost, so it leans the other way."""
_WORD = re.compile(r"@?\w+(?:['’.@/-]\w+)*|[^\w\s]")
_LONGEST_NAME = 6

Weights = Mapping[str, float]


def words_of(sentence: str) -> list[re.Match[str]]:
    return list(_WORD.finditer(sentence))


def word_features(words: Sequence[str], at: int) -> dict[str, float]:
    padded = ["^", "^", *(word.lower() for word in words), "$", "$"]
    around = [f"{place - 2}:{word}" for place, word in enumerate(padded[at : at + 5])]
    shape = "sign" if not words[at][-1].isalnum() else "@" if "@" in words[at] else str(words[at][0].isupper())
    return dict.fromkeys([*around, " ".join(around[:2]), f"shape {shape} {at == 0}", ""], 1.0)


def score(found: Mapping[str, float], weights: Weights) -> float:
    return sum(value * weights.get(name, 0) for name, value in found.items())


def name_in(sentence: str, weights: Weights) -> str:
    """The run of words that looks most like who is meant, if any does."""
    found = words_of(sentence)
    scores = [score(word_features([word[0] for word in found], at), weights) for at in range(len(found))]
    spans = [(start, end) for start, end in combinations(range(len(found) + 1), 2) if end - start <= _LONGEST_NAME]
    start, end = max(spans, key=lambda span: sum(scores[slice(*span)]), default=(0, 0))
    return sentence[found[start].start() : found[end - 1].end()] if end and sum(scores[start:end]) > -1 else ""


@cache
def _weights() -> dict[str, Weights]:
    return dict(json.loads(files(__package__).joinpath("referrals.json").read_bytes()))


def referred_to(sentence: str, models: Models | None) -> str:
    stage = "meaning" if models else "words"
    is_referral = score(features(sentence, models), _weights()[stage]) >= SURE[stage]
    return name_in(sentence, _weights()["names"]) if is_referral else ""
