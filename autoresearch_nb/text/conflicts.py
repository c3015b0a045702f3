"""Which statements cannot both hold.

Entailment alone calls almost any two different statements a contradiction, so here it only confirms a pair for which
the rules can name a cause. Numbers never reach it: they are compared as intervals.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher

from autoresearch_nb.text import grammar
from autoresearch_nb.text.claims import Claim, opposite_words, read_claim
from autoresearch_nb.text.embedded import Models
from autoresearch_nb.text.quantities import Quantity
from autoresearch_nb.text.words import measure_words, stem, stem_list, terms, word_list

NEIGHBOURS = 4
"""Each statement is compared with its nearest few, so the cost grows in step with their number."""

_MIN_COSINE = 0.3
_MIN_CONTRADICTION = 0.9
_EXCLUSIVE = re.compile(r"(?i)\b(?:only|solely|exclusively)\b")
_CONFINED = re.compile(r"(?i)\b(?:leaves?|outside|beyond|other than)\b")
_UNIVERSAL = re.compile(r"(?i)\b(?:all|every|each|always|any|fully|zero)\b")
_LOGIC = frozenset(
    (*("all", "any", "some", "most", "only", "not", "no", "never", "same", "different", "multiple", "specific"),
     *("other", "exactly", "more", "less", "one", "every", "each", "unless"))
)  # fmt: skip


@dataclass(frozen=True)
class Conflict:
    a: int
    b: int
    reason: str
    score: float


def find_conflicts(
    statements: Sequence[str], models: Models | None, *, first_new: int = 0, pause: Callable[[], None] = lambda: None
) -> list[Conflict]:
    """Conflicts in which at least one statement stands at `first_new` or later. `pause` is called between steps."""
    claims = [read_claim(statement) for statement in statements]
    found, doubtful = [], []
    for (a, b), cosine in sorted(_candidates(claims, models, first_new).items()):
        first, second = claims[a], claims[b]
        if first.text.lower() == second.text.lower() or _different_cases(first, second):
            continue
        if verdict := _by_rule(first, second):
            found.append(Conflict(a, b, *verdict))
        elif models and _are_related(first, second, cosine) and (cause := _possible_cause(first, second)):
            doubtful.append((a, b, cause))
    for start in range(0, len(doubtful), 16):
        pause()
        assert models is not None
        batch = doubtful[start : start + 16]
        pairs = [(claims[x].text, claims[y].text) for a, b, _ in batch for x, y in ((a, b), (b, a))]
        for (a, b, cause), both in zip(batch, models.entail(pairs)[:, 0].reshape(-1, 2), strict=True):
            if both.max() >= _MIN_CONTRADICTION:
                found.append(Conflict(a, b, cause, round(0.85 * float(both.max()), 2)))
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
        closest: list[int] = []
        if vectors is not None:
            cosines = vectors @ vectors[index]
            closest = (-cosines).argsort(kind="stable")[: NEIGHBOURS + 1].tolist()
        for other in {*near, *closest} - {index}:
            pair = min(index, other), max(index, other)
            pairs[pair] = max(pairs.get(pair, 0.0), float(cosines[other]) if other in closest else 0.0)
    return pairs


def _are_related(a: Claim, b: Claim, cosine: float) -> bool:
    return cosine >= _MIN_COSINE or max(a.covered_by(b), b.covered_by(a)) == 1


def _different_cases(a: Claim, b: Claim) -> bool:
    return bool(a.condition and b.condition and a.condition - b.condition and b.condition - a.condition)


def _by_rule(a: Claim, b: Claim) -> tuple[str, float] | None:
    if numbers := _clashing_numbers(a, b):
        return f'"{numbers[0].text}" and "{numbers[1].text}" cannot both hold', 0.95
    if _comparable(a, b):
        return None  # their numbers agree, or belong to different things
    core_a, core_b = a.core, b.core
    smaller = min(core_a, core_b, key=len)
    if a.negated != b.negated and core_a == core_b and core_a:
        return "one denies what the other states", 0.9
    denied, stated = (core_a, core_b) if a.negated else (core_b, core_a)
    if a.negated != b.negated and len(denied) > 1 and denied < stated and not _is_exception(a, b):
        return "one denies what the other states", 0.8
    words = opposite_words(a.text, b.text)
    if words and a.negated == b.negated and not _leave_room(a, b):
        rest = smaller - {stem(part.lower()) for word in words for part in re.findall(r"\w+", word)}
        if rest <= core_a & core_b and (rest or a.subject == b.subject):
            return f'"{words[0]}" and "{words[1]}" exclude each other', 0.8
    return _two_versions(a, b)


def _is_exception(a: Claim, b: Claim) -> bool:
    defaults = ["default" in claim.terms | claim.condition for claim in (a, b)]
    return defaults[0] != defaults[1] or bool(re.search(r"(?i)\b(?:other|except|unless|else)\b", f"{a.text} {b.text}"))


def _comparable(a: Claim, b: Claim) -> list[tuple[Quantity, Quantity]]:
    return [(x, y) for x in a.quantities for y in b.quantities if x.dimension == y.dimension]


def same_count(one: str, other: str) -> bool:
    """Whether two stems count the same thing. A bare number may count anything."""
    tries = measure_words("attempts") | {"tim"}
    return not one or not other or one == other or {one, other} <= tries


def _clashing_numbers(a: Claim, b: Claim) -> tuple[Quantity, Quantity] | None:
    pairs = [(x, y) for x, y in _comparable(a, b) if same_count(x.noun, y.noun)]
    if not pairs or (a.negated != b.negated and not any("not " in q.text for pair in pairs for q in pair)):
        return None
    if not _same_measure(a, b, pairs[0]):
        return None
    if a.about - b.about and b.about - a.about:
        return None  # reads and writes, free and paid: each names something that the other does not
    if not (
        a.about & b.about or a.measures & b.measures or (pairs[0][0].noun and pairs[0][0].noun == pairs[0][1].noun)
    ):
        return None
    if a.about == b.about and len(a.quantities) == len(b.quantities) > 1:
        pairs = [pair for pair in zip(a.quantities, b.quantities, strict=True) if pair in pairs]
        return next(((x, y) for x, y in pairs if not agree(x, y, a, b)), None)
    return None if any(agree(x, y, a, b) for x, y in pairs) else pairs[0]


def _same_measure(a: Claim, b: Claim, pair: tuple[Quantity, Quantity]) -> bool:
    """Only a time can measure several things about one subject: its timeout, its delay, its lifetime."""
    if pair[0].dimension != "time":
        return not (a.measures and b.measures) or bool(a.measures & b.measures) or pair[0].noun == pair[1].noun
    if "attempts" in a.measures & b.measures:
        # The wait between attempts, the timeout of one and the span of all are three different times.
        return _time_of_attempts(a) == _time_of_attempts(b)
    return not (a.measures and b.measures) or bool(a.measures & b.measures)


def _time_of_attempts(claim: Claim) -> str:
    if "delay" in claim.measures or re.search(r"(?i)\b(?:between|every)\b", claim.text):
        return "wait"
    is_one = "timeout" in claim.measures or re.search(r"(?i)\b(?:each|single|one|per) (?:attempt|try)", claim.text)
    return "one" if is_one else "all"


def agree(x: Quantity, y: Quantity, a: Claim, b: Claim) -> bool:
    """Whether quantity `x` of claim `a` and `y` of `b` can both hold."""
    if x.overlaps(y):
        return True
    # Three retries are four attempts.
    retries = ["retry" in claim.terms and q.noun not in ("attempt", "try") for q, claim in ((x, a), (y, b))]
    if x.dimension == "count" and retries[0] != retries[1]:
        return x.shifted(retries[0]).overlaps(y.shifted(retries[1]))
    return False


def _two_versions(a: Claim, b: Claim) -> tuple[str, float] | None:
    """Long statements that are the same but for a word of logic or a qualifier: one was edited, and one was not.

    Swapping one noun or verb for another makes a sibling rule ("as PDF", "as CSV"), which is no conflict.
    """
    if len(a.terms & b.terms) < 4:
        return None
    first, second = ([word.lower() for word in grammar.tokens(claim.text) if word not in ",:;()"] for claim in (a, b))
    matcher = SequenceMatcher(None, list(map(stem, first)), list(map(stem, second)), autojunk=False)
    if matcher.ratio() < 0.7:
        return None
    edits = [(first[i:j], second[k:m]) for kind, i, j, k, m in matcher.get_opcodes() if kind != "equal"]
    weights = Counter(_edit_kind(old, new) for old, new in edits)
    are_siblings = weights["sibling"] > (1 if weights["logic"] else 0)
    if are_siblings or (a.subject - b.subject and b.subject - a.subject):
        return None
    if not weights["logic"] + weights["quality"] + weights["detail"]:
        return None
    old, new = next(edit for edit in edits if _edit_kind(*edit) not in ("sibling", "wording"))
    change = f'"{" ".join(old)}" against "{" ".join(new)}"' if old and new else f'only one has "{" ".join(old or new)}"'
    return f"two versions of one rule: {change}", 0.7 if weights["logic"] or weights["quality"] else 0.5


def _edit_kind(old: list[str], new: list[str]) -> str:
    if (set(old) ^ set(new)) & _LOGIC or any(word[0].isdigit() for word in set(old) ^ set(new)):
        return "logic"
    old, new = ([word for word in side if word not in word_list("stop")] for side in (old, new))
    if not old or not new:
        return "detail" if old or new else "wording"
    return "quality" if _is_quality(old[-1]) or _is_quality(new[-1]) else "sibling"


def _is_quality(word: str) -> bool:
    known = grammar.lemmas(word.rpartition("-")[2])
    return "ADV" in known or "ADJ" in known or word.endswith(("ed", "ly"))


def _possible_cause(a: Claim, b: Claim) -> str | None:
    """Why the two might exclude each other. Statements that merely differ give no cause."""
    if _comparable(a, b) or (_is_exception(a, b) and a.negated != b.negated):
        return None
    if (words := opposite_words(a.text, b.text)) and a.negated == b.negated:
        distinct = _parallel(a, b, ignoring=" ".join(words)) or _leave_room(a, b)
        related = max(len(a.core), len(b.core)) <= 8 or max(a.covered_by(b), b.covered_by(a)) >= 0.6
        return f'"{words[0]}" and "{words[1]}" exclude each other' if related and not distinct else None
    for one, other in ((a, b), (b, a)):
        if one.negated and not other.negated and not _parallel(a, b) and _rules_out(one, other):
            return "one rules out what the other asks for"
        if not a.negated and not b.negated and _allows_nothing_else(one, other):
            return "one allows nothing else, and the other asks for something else"
        universal = _UNIVERSAL.search(one.text) and not a.negated and not b.negated
        if universal and one.covered_by(other) >= 0.66 and max(len(a.core), len(b.core)) <= 4 and not _parallel(a, b):
            return "one allows no exception, and the other makes one"
    return None


def _rules_out(denial: Claim, other: Claim) -> bool:
    """Whether `other` speaks of what is denied: most of the denial, and all of its subject."""
    if denial.subject - other.wider and other.subject - denial.wider and denial.covered_by(other) < 0.75:
        return False
    rivals = denial.kinds & other.kinds and denial.core - other.wider
    if rivals and not _CONFINED.search(denial.text):
        return False  # "no Redis" leaves other stores open, while "never leaves the EU" rules out other places
    return denial.covered_by(other) >= (0.5 if rivals else 0.66)


def _allows_nothing_else(one: Claim, other: Claim) -> bool:
    limit = _EXCLUSIVE.search(one.text)
    if limit is None:
        return False
    if one.kinds & other.kinds and one.core - other.wider:
        return True  # two products or places of one kind
    # "Only admins can X" and "X only for admins": the other must speak of the same X.
    before, after = terms(one.text[: limit.start()]), terms(one.text[limit.end() :])
    frame = one.core & frozenset(before if set(before) - one.subject - stem_list("light") else before + after[:2])
    if not before:
        frame = one.core - one.subject
    return len(frame) > 1 and frame <= other.wider and bool(one.core - other.wider) and bool(other.core - one.wider)


def _leave_room(a: Claim, b: Claim) -> bool:
    """Opposites can both be allowed, or hold at different times."""
    if all(re.search(r"(?i)\b(?:can|may)\b", claim.text) for claim in (a, b)):
        return True
    before = [bool(re.search(r"(?i)\b(?:before|until)\b", claim.text)) for claim in (a, b)]
    after = [bool(re.search(r"(?i)\b(?:after|once)\b", claim.text)) for claim in (a, b)]
    return (before[0] and after[1]) or (before[1] and after[0])


def _parallel(a: Claim, b: Claim, ignoring: str = "") -> bool:
    """Whether the two say it of different subjects, like "Admins can…" and "Customers cannot…"."""
    skipped = frozenset(terms(ignoring))
    own_a, own_b = a.subject - b.wider - skipped, b.subject - a.wider - skipped
    rest_a, rest_b = (claim.core - claim.subject - skipped for claim in (a, b))
    return bool(own_a and own_b and (rest_a <= rest_b or rest_b <= rest_a or a.subject & b.subject))


def duplicates(new: Sequence[str], old: Sequence[str], models: Models | None) -> Iterator[tuple[int, int]]:
    """For each of `new` that says or asks the same as one of `old`: the positions of the two.

    Without models, the two must have the same words, numbers and logic.
    """
    claims = [read_claim(text) for text in old]
    cosines = models.embed(new) @ models.embed(old).T if models and old and new else None
    for index, text in enumerate(new):
        claim = read_claim(text)
        same = next((at for at, other in enumerate(claims) if _same_words(claim, other)), None)
        if same is None and models and cosines is not None:
            best = int(cosines[index].argmax())
            if _same_meaning(text, old[best], float(cosines[index, best]), models):
                same = best
        if same is not None:
            yield index, same


def _logic_of(claim: Claim) -> tuple[bool, list[str], bool]:
    return claim.negated, sorted(re.findall(r"\d+(?:\.\d+)?", claim.text)), bool(_EXCLUSIVE.search(claim.text))


def _same_words(a: Claim, b: Claim) -> bool:
    bounds = [[(q.low, q.high) for q in claim.quantities] for claim in (a, b)]
    asks = [
        re.findall(r"(?i)\b(?:who|when|where|why|how \w+)\b", c.text.lower()) if "?" in c.text else [] for c in (a, b)
    ]
    same = a.terms == b.terms and a.condition == b.condition and bounds[0] == bounds[1] and asks[0] == asks[1]
    return same and _logic_of(a) == _logic_of(b) and bool(a.terms or a.text == b.text)


def _same_meaning(first: str, second: str, cosine: float, models: Models) -> bool:
    if cosine < 0.4:
        return False
    verdicts = models.entail([(first, second), (second, first)])
    if verdicts[:, 0].min() >= 0.5:
        return False
    return bool(verdicts[:, 1].max() >= 0.6 or (cosine >= 0.65 and verdicts[:, 1].max() >= 0.05))
