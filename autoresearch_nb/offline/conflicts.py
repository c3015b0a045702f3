"""Which statements cannot both hold.

Near neighbours are shortlisted, and a fitted model scores each pair. Whether a shortlisted pair is reported depends on
its two statements alone, and not on the list. How it stands out among its neighbours decides only its tier.

So a pair is missed if each of the two has eight others that are nearer to it, both by words and by meaning. Nor is a
narrower case always told from another thing: "The name is required" and "The middle name is optional" is a false alarm.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cache, lru_cache
from typing import Literal

from autoresearch_nb.offline import quantity_conflicts
from autoresearch_nb.offline.claims import Claim, opposite_words, read_claim
from autoresearch_nb.offline.classifier import Stage, classifier
from autoresearch_nb.offline.local_models import Models
from autoresearch_nb.offline.pair_features import Features, meaning_features, nearness_features, word_features
from autoresearch_nb.offline.words import split_words

Tier = Literal["conflict", "worth a look"]

NEIGHBOURS = 8
"""Each statement is compared with its nearest few, so the cost grows in step with their number."""

_LIKELY, _LONG_SHOTS = 0.3, 2
"""Entailment is slow. It reads the pairs that the screen scores this high, and each statement's best few others."""
_BATCH = 8
_CLASH_SCORE = 0.9
"""For amounts that exclude each other, which need no model: the share of such labelled pairs that are conflicts."""
_SIBLINGS = 0.3
"""Below this score in their list, two that are not each other's nearest are likely two of a family of similar rules."""
_FEWEST_FOR_NEARNESS = 12
"""In a shorter list, it says little that two statements are each other's nearest."""


@dataclass(frozen=True)
class ConflictPair:
    a: int
    b: int
    reason: str
    score: float
    tier: Tier = "conflict"


def find_conflicts(
    statements: Sequence[str],
    models: Models | None,
    *,
    first_new: int = 0,
    unsure: bool = False,
    pause: Callable[[], None] = lambda: None,
) -> list[ConflictPair]:
    """Conflicts in which at least one statement stands at `first_new` or later. `pause` is called between steps.

    `unsure` adds the pairs that are worth a look.
    """
    claims = [read_claim(statement) for statement in statements]
    first = classifier("screen" if models else "words")
    found, screened = [], []
    for a, b, features in shortlist(claims, models, first_new, pause):
        if features["amounts clash"]:
            found.append(ConflictPair(a, b, _reason(claims[a], claims[b]), _CLASH_SCORE))
        elif (score := first.score(features)) >= first.unsure:
            screened.append((score, a, b, features))
    doubtful = list(_worth_reading(screened, first_new)) if models else [pair[1:] for pair in screened]
    for start in range(0, len(doubtful), _BATCH):
        pause()
        batch = doubtful[start : start + _BATCH]
        more = meaning_features([(claims[a], claims[b]) for a, b, _ in batch], models) if models else [{}] * len(batch)
        for (a, b, features), added in zip(batch, more, strict=True):
            score, tier = _verdict(features | added, "pair" if models else "words", len(claims))
            if tier and (unsure or tier == "conflict"):
                found.append(ConflictPair(a, b, _reason(claims[a], claims[b]), round(score, 2), tier))
    return sorted(found, key=lambda conflict: (conflict.a, conflict.b))


def _worth_reading(
    screened: list[tuple[float, int, int, Features]], first_new: int
) -> Iterator[tuple[int, int, Features]]:
    long_shots: Counter[int] = Counter()
    for score, a, b, features in sorted(screened, key=lambda pair: -pair[0]):
        long_shots.update((a, b) if score < _LIKELY else ())
        if score >= _LIKELY or any(long_shots[at] <= _LONG_SHOTS for at in (a, b) if at >= first_new):
            yield a, b, features


def _verdict(features: Features, stage: Stage, statements: int) -> tuple[float, Tier | None]:
    alone, in_list = classifier(stage), classifier("list")
    score = alone.score(features)
    if score < alone.unsure:
        return score, None
    if stage != "pair" or statements < _FEWEST_FOR_NEARNESS:
        return score, "conflict" if score >= alone.conflict else "worth a look"
    among_others = in_list.score(features)
    if among_others >= in_list.balanced:
        return max(score, among_others), "conflict"
    stands_out = among_others >= _SIBLINGS or any(features[name] for name in features if "mutually" in name)
    return score, "conflict" if score >= alone.balanced and stands_out else "worth a look"


def shortlist(
    claims: Sequence[Claim], models: Models | None, first_new: int = 0, pause: Callable[[], None] = lambda: None
) -> Iterator[tuple[int, int, Features]]:
    """Neighbours by shared words and by meaning, each pair once, with the features that are cheap to have."""
    import numpy as np

    # A statement that is repeated must not fill the shortlist of the others.
    copies = defaultdict(list)
    for index, claim in enumerate(claims):
        if claim.terms:
            copies[claim.statement.lower()].append(index)
    places = list(copies.values())
    distinct = [claims[indexes[0]] for indexes in places]
    holders = defaultdict(list)
    for index, claim in enumerate(distinct):
        for term in claim.wider:
            holders[term].append(index)
    postings = {term: np.array(indexes) for term, indexes in holders.items()}
    sizes = np.array([len(claim.terms) for claim in distinct])
    vectors = models.embed([claim.statement for claim in distinct]) if models else None

    @cache
    def nearest(index: int) -> dict[str, dict[int, float]]:
        """By each measure, a statement's nearest others and how like it they are."""
        shared = np.bincount(np.concatenate([postings[term] for term in distinct[index].terms]), minlength=len(sizes))
        likenesses = {"words": shared / np.sqrt(sizes * sizes[index])}
        if vectors is not None:
            likenesses["meaning"] = vectors @ vectors[index]
        count = min(NEIGHBOURS + 1, len(distinct))
        return {
            measure: {int(at): float(each[at]) for at in np.argpartition(-each, count - 1)[:count] if at != index}
            for measure, each in likenesses.items()
        }

    seen = set()
    for index, claim in enumerate(distinct):
        if places[index][-1] < first_new:
            continue
        if index % 100 == 0:
            pause()
        for other in sorted({at for near in nearest(index).values() for at in near if near[at] > 0}):
            # How it is today says nothing against how it should be.
            if (other, index) in seen or claim.is_status_quo != distinct[other].is_status_quo:
                continue
            seen.add((index, other))
            features = word_features(claim, distinct[other])
            if vectors is not None:
                features["cosine"] = float(vectors[index] @ vectors[other])
                features |= nearness_features(index, other, nearest(index), nearest(other))
            here, there = places[index], places[other]
            ends = map(sorted, [*((a, there[0]) for a in here), *((here[0], b) for b in there[1:])])
            yield from ((a, b, features) for a, b in ends if b >= first_new)


def _reason(a: Claim, b: Claim) -> str:
    """The plainest difference between the two. It describes the pair, and has no part in the verdict."""
    if amounts := quantity_conflicts.differing(a, b):
        verdict = "are two values for one limit" if amounts[0].overlaps(amounts[1]) else "cannot both hold"
        return f'"{amounts[0].text}" and "{amounts[1].text}" {verdict}'
    if words := quantity_conflicts.clash(a, b):
        return f'"{words[0]}" and "{words[1]}" cannot both hold'
    if a.negated != b.negated:
        return "one denies what the other states"
    if words := opposite_words(a.text, b.text):
        return f'"{words[0]}" and "{words[1]}" exclude each other'
    first, second = (claim.statement.rstrip(".").split()[:200] for claim in (a, b))
    matcher = SequenceMatcher(None, first, second, autojunk=False)
    edits = [edit[1:] for edit in matcher.get_opcodes() if edit[0] != "equal"]
    if not edits or matcher.ratio() < 0.6:
        return "they seem to ask for different things in the same case"
    old, new = " ".join(first[edits[0][0] : edits[-1][1]]), " ".join(second[edits[0][2] : edits[-1][3]])
    return "two versions of one rule: " + (
        f'"{old}" against "{new}"' if old and new else f'only one has "{old or new}"'
    )


@lru_cache(maxsize=20_000)
def gist(text: str) -> Hashable:
    """Equal for two statements or questions that have the same words, numbers and logic."""
    claim = read_claim(text)
    asks = re.findall(r"\b(?:who|when|where|why|how \w+)\b", claim.text.lower()) if "?" in claim.text else []
    bounds = tuple((quantity.low, quantity.high) for quantity in claim.quantities)
    numbers = tuple(sorted(re.findall(r"\d+(?:\.\d+)?", claim.text)))
    logic = claim.negated, {"only", "solely", "exclusively"}.isdisjoint(split_words(claim.text))
    return claim.terms or claim.text, claim.condition, bounds, numbers, logic, tuple(asks)
