"""Which statements cannot both hold.

Entailment alone calls almost any two different statements a contradiction, so here it only confirms a pair for which
the rules can name a cause. Numbers never reach it: they are compared as intervals.
"""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from autoresearch_nb.offline import quantity_conflicts
from autoresearch_nb.offline.claims import Claim, read_claim
from autoresearch_nb.offline.conflict_rules import EXCLUSIVE, Suspicion, certain_cause, possible_cause
from autoresearch_nb.offline.local_models import Models
from autoresearch_nb.offline.near_duplicates import two_versions

NEIGHBOURS = 4
"""Each statement is compared with its nearest few, so the cost grows in step with their number."""

_MIN_COSINE = 0.3
_MIN_CONTRADICTION = 0.9
_MIN_IMPLICATION = 0.8


@dataclass(frozen=True)
class ConflictPair:
    a: int
    b: int
    reason: str
    score: float


def find_conflicts(
    statements: Sequence[str], models: Models | None, *, first_new: int = 0, pause: Callable[[], None] = lambda: None
) -> list[ConflictPair]:
    """Conflicts in which at least one statement stands at `first_new` or later. `pause` is called between steps."""
    claims = [read_claim(statement) for statement in statements]
    found, doubtful = [], []
    for (a, b), cosine in sorted(_candidates(claims, models, first_new).items()):
        first, second = claims[a], claims[b]
        if first.text.lower() == second.text.lower() or _different_cases(first, second):
            continue
        is_related = cosine >= _MIN_COSINE or first.covered_by(second) == 1 or second.covered_by(first) == 1
        if numbers := quantity_conflicts.clash(first, second):
            found.append(ConflictPair(a, b, f'"{numbers[0]}" and "{numbers[1]}" cannot both hold', 0.95))
        elif any((x.low, x.high) != (y.low, y.high) for x, y in quantity_conflicts.comparable(first, second)):
            continue  # numbers that differ and do not clash agree or are of different things, which explains the words
        elif verdict := certain_cause(first, second) or two_versions(first, second):
            found.append(ConflictPair(a, b, *verdict))
        elif models and is_related and (cause := possible_cause(first, second)):
            doubtful.append((a, b, cause))
    if models:
        for start in range(0, len(doubtful), 16):
            pause()
            found += _confirmed(doubtful[start : start + 16], claims, models)
    return sorted(found, key=lambda conflict: (conflict.a, conflict.b))


def _candidates(claims: list[Claim], models: Models | None, first_new: int) -> dict[tuple[int, int], float]:
    """Pairs worth a closer look, with their cosine (0 without models): neighbours by shared words and by meaning."""
    holders = defaultdict(list)
    for index, claim in enumerate(claims):
        for term in sorted(claim.wider):
            holders[term].append(index)
    vectors = models.embed([claim.text for claim in claims]) if models else None
    pairs: dict[tuple[int, int], float] = {}
    for index in range(first_new, len(claims)):
        shared: dict[int, float] = defaultdict(float)
        for term in sorted(claims[index].terms):
            # A word that is everywhere points to nothing, and following it would make the cost quadratic.
            for other in holders[term] if len(holders[term]) <= 60 else ():
                shared[other] += math.log(1 + len(claims) / len(holders[term])) / math.sqrt(len(claims[other].terms))
        near = sorted(shared, key=lambda other: -shared[other])[: 2 * NEIGHBOURS + 1]
        closest = {}
        if vectors is not None:
            cosines = vectors @ vectors[index]
            closest = {int(at): float(cosines[at]) for at in (-cosines).argsort(kind="stable")[: NEIGHBOURS + 1]}
        for other in {*near, *closest} - {index}:
            pair = min(index, other), max(index, other)
            pairs[pair] = max(pairs.get(pair, 0.0), closest.get(other, 0.0))
    return pairs


def _different_cases(a: Claim, b: Claim) -> bool:
    if a.condition - b.condition and b.condition - a.condition:
        return True
    if a.condition and b.condition and ("not" in a.condition) != ("not" in b.condition):
        return True
    if any(x.dimension == y.dimension and not x.overlaps(y) for x in a.thresholds for y in b.thresholds):
        return True
    return a.is_status_quo != b.is_status_quo  # how it is today says nothing against how it should be


def _confirmed(
    doubtful: list[tuple[int, int, Suspicion]], claims: list[Claim], models: Models
) -> Iterator[ConflictPair]:
    implications = [cause.implies for *_, cause in doubtful if cause.implies]
    implied = dict(zip(implications, models.entail(implications)[:, 1] >= _MIN_IMPLICATION, strict=True))
    doubtful = [(a, b, cause) for a, b, cause in doubtful if cause.implies is None or implied[cause.implies]]
    pairs = [(claims[x].text, claims[y].text) for a, b, _ in doubtful for x, y in ((a, b), (b, a))]
    for (a, b, cause), both in zip(doubtful, models.entail(pairs)[:, 0].reshape(-1, 2), strict=True):
        if both.max() >= _MIN_CONTRADICTION:
            yield ConflictPair(a, b, cause.reason, round(0.85 * float(both.max()), 2))


def duplicates(new: Sequence[str], old: Sequence[str], models: Models | None) -> Iterator[tuple[int, int]]:
    """For each of `new` that says or asks the same as one of `old`: the positions of the two.

    Without models, the two must have the same words, numbers and logic.
    """
    places = {gist(text): at for at, text in reversed(list(enumerate(old)))}
    cosines = models.embed(new) @ models.embed(old).T if models and old and new else None
    for index, text in enumerate(new):
        if gist(text) in places:
            yield index, places[gist(text)]
        elif models and cosines is not None:
            best = int(cosines[index].argmax())
            if _same_meaning(text, old[best], float(cosines[index, best]), models):
                yield index, best


@lru_cache(maxsize=20_000)
def gist(text: str) -> Hashable:
    """Equal for two statements or questions that have the same words, numbers and logic."""
    claim = read_claim(text)
    asks = re.findall(r"\b(?:who|when|where|why|how \w+)\b", claim.text.lower()) if "?" in claim.text else []
    bounds = tuple((quantity.low, quantity.high) for quantity in claim.quantities)
    numbers = tuple(sorted(re.findall(r"\d+(?:\.\d+)?", claim.text)))
    logic = claim.negated, bool(EXCLUSIVE.search(claim.text))
    return claim.terms or claim.text, claim.condition, bounds, numbers, logic, tuple(asks)


def _same_meaning(first: str, second: str, cosine: float, models: Models) -> bool:
    if cosine < 0.4:
        return False
    verdicts = models.entail([(first, second), (second, first)])
    if verdicts[:, 0].min() >= 0.5:
        return False
    return bool(verdicts[:, 1].max() >= 0.6 or (cosine >= 0.65 and verdicts[:, 1].max() >= 0.05))
