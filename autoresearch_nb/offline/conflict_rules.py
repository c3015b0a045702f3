"""What in the wording of two statements makes them exclude each other."""

import re
from dataclasses import dataclass

from autoresearch_nb.offline import grammar
from autoresearch_nb.offline.claims import Claim, opposite_words, read_claim
from autoresearch_nb.offline.words import stem, stem_list, terms

EXCLUSIVE = re.compile(r"(?i)\b(?:only|solely|exclusively)\b")
_CONFINED = re.compile(r"(?i)\b(?:leaves?|outside|beyond|other than)\b")
_UNIVERSAL = re.compile(r"(?i)\b(?:all|every\w*|each|always|any\w*)\b")
_FIXED = re.compile(
    r"(?i)(.+? (?:is|are|be)(?: (written|built|implemented|hosted|stored))?(?: (?:in|on|with))?) (.+?)\.?"
)
_BEFORE = re.compile(r"(?i)\b(?:before|until)\b")
_AFTER = re.compile(r"(?i)\b(?:after|once)\b")
_WITHOUT = re.compile(r"(?i)\bwithout (.+)")
_PERMITTED = re.compile(r"\b(?:can|cannot|may)(?: not)? (?:be )?([a-z]+)")
_NOTHING_ELSE = "one allows nothing else, and the other asks for something else"
_RULES_OUT = "one rules out what the other asks for"


@dataclass(frozen=True)
class Suspicion:
    """A cause that counts only if the entailment model confirms it."""

    reason: str
    implies: tuple[str, str] | None = None
    """Where the words match only in part: a statement, and what it must imply for the two to be about one thing."""


def certain_cause(a: Claim, b: Claim) -> tuple[str, float] | None:
    """A reason and a score, where the words alone settle it."""
    if _holds_elsewhere(a, b) or _holds_elsewhere(b, a):
        return None
    if a.negated != b.negated:
        denied, stated = (a.core, b.core) if a.negated else (b.core, a.core)
        if denied and denied == stated:
            return "one denies what the other states", 0.9
        if len(denied) > 1 and denied < stated and not _is_exception(a, b):
            return "one denies what the other states", 0.8
    elif words := _opposites(a, b):
        opposed = {stem(part.lower()) for word in words for part in re.findall(r"\w+", word)}
        rest = min(a.core, b.core, key=len) - opposed
        if rest <= a.core & b.core and (rest or a.subject == b.subject):
            return f'"{words[0]}" and "{words[1]}" exclude each other', 0.8
    if _takes_a_reserved_right(a, b) or _takes_a_reserved_right(b, a):
        return _NOTHING_ELSE, 0.7
    return _two_values(a, b)


def possible_cause(a: Claim, b: Claim) -> Suspicion | None:
    """Why the two might exclude each other. Statements that merely differ give no cause."""
    if _holds_elsewhere(a, b) or _holds_elsewhere(b, a):
        return None
    if a.negated != b.negated:
        return None if _is_exception(a, b) or _parallel(a, b) else _ruled_out(*((a, b) if a.negated else (b, a)))
    if words := _opposites(a, b):
        related = max(len(a.core), len(b.core)) <= 8 or max(a.covered_by(b), b.covered_by(a)) >= 0.6
        # If each speaks of something that the other does not, only a rule about everything reaches the other.
        rest = [one.core - other.wider - set(terms(" ".join(words))) for one, other in ((a, b), (b, a))]
        reaches = not all(rest) or any(_UNIVERSAL.search(claim.text) for claim in (a, b))
        if related and reaches and not _parallel(a, b, ignoring=" ".join(words)):
            return Suspicion(f'"{words[0]}" and "{words[1]}" exclude each other')
    for one, other in ((a, b), (b, a)) if not a.negated else ():
        if _allows_nothing_else(one, other):
            return Suspicion(_NOTHING_ELSE)
        if _does_without(one, other):
            return Suspicion("one does without what the other requires")
    return None


def _holds_elsewhere(one: Claim, other: Claim) -> bool:
    """Whether `one` holds at another time, or only in a case, that `other` does not cover."""
    if _BEFORE.search(one.text) and _AFTER.search(other.text) and not _AFTER.search(one.text):
        return True
    if one.negated and _WITHOUT.search(one.text) and not _WITHOUT.search(other.text):
        return True  # "not without a key" allows it with one
    # A rule under a condition is an exception to one without, unless that one admits none.
    if not one.condition - other.wider - other.condition - {"default"}:
        return False
    return not (other.negated or _UNIVERSAL.search(other.text) or EXCLUSIVE.search(other.text))


def _is_exception(a: Claim, b: Claim) -> bool:
    is_one_a_default = ("default" in a.terms | a.condition) != ("default" in b.terms | b.condition)
    return is_one_a_default or bool(re.search(r"(?i)\b(?:other|except|unless|else)\b(?! \w+')", f"{a.text} {b.text}"))


def _opposites(a: Claim, b: Claim) -> tuple[str, str] | None:
    """Opposite words, unless both are allowed, or they are said of different subjects or objects."""
    words = opposite_words(a.text, b.text)
    if words is None or all(re.search(r"(?i)\b(?:can|may)\b", claim.text) for claim in (a, b)):
        return None
    stems = [set(terms(word)) for word in words]
    in_subject = [bool(own) and own <= claim.subject for own, claim in zip(stems, (a, b), strict=True)]
    if all(in_subject) or re.search(r"(?i)\b(?:overrid\w+|unless|except|otherwise)\b", f"{a.text} {b.text}"):
        return None
    for is_subject, other in zip(in_subject, (b, a), strict=True):
        if is_subject and other.subject - (a.subject & b.subject) and not _UNIVERSAL.search(other.text):
            return None
    first, second = _object_of(words[0], a), _object_of(words[1], b)
    return None if first and second and not first & second else words


def _object_of(word: str, claim: Claim) -> set[str]:
    """What directly follows a word: the tax in "prices include tax"."""
    following = re.match(r" (?:the |an? |all )?((\w+)(?: \w+)?)", claim.text.partition(word)[2])
    return set(terms(following[1])) if following and terms(following[2]) else set()


def _ruled_out(denial: Claim, other: Claim) -> Suspicion | None:
    """A denial is broken by the same case or a narrower one, and by a wider one only if that admits no exception."""
    covered = denial.covered_by(other)
    if covered == 1 or (_UNIVERSAL.search(other.text) and len(other.core) > 1 and other.covered_by(denial) == 1):
        return Suspicion(_RULES_OUT)
    if covered < 0.5 or (denial.subject - other.wider and other.subject - denial.wider and covered < 0.75):
        return None
    if denial.kinds & other.kinds:
        # "No Redis" leaves other stores open, while "never leaves the EU" rules out other places.
        return Suspicion(_RULES_OUT) if _CONFINED.search(denial.text) else None
    is_another_case = denial.labels - other.labels and other.labels
    if len(denial.core & other.wider) < 2 or other.core < denial.core or is_another_case:
        return None
    denied, stated = (_PERMITTED.search(claim.text) for claim in (denial, other))
    only_denied, only_stated = denial.core - other.wider, other.core - denial.wider
    if denied and stated and stem(denied[1]) in only_denied and stem(stated[1]) in only_stated:
        return None  # one may not delete it, and one may export it
    return Suspicion(_RULES_OUT, implies=(other.text, grammar.affirmed(denial.text)))


def _allows_nothing_else(whole: Claim, other: Claim) -> bool:
    if not EXCLUSIVE.search(whole.text):
        return False
    one = read_claim(next(filter(EXCLUSIVE.search, re.split(r"; |, and ", whole.text))))
    if one.kinds & other.kinds and one.core - other.wider:
        # Two products or places of one kind, unless each is for a different part: the server, the client.
        return not one.subject or not other.subject or bool(one.subject & (other.subject | one.names))
    # "Only admins can X" and "X only for admins": the other must speak of the same X.
    before, after = (terms(part) for part in EXCLUSIVE.split(one.text, maxsplit=1))
    frame = one.core & frozenset(before if set(before) - one.subject - stem_list("light") else before + after[:2])
    if not before:
        frame = one.core - one.subject
    return len(frame) > 1 and frame <= other.wider and bool(one.core - other.wider) and bool(other.core - one.wider)


def _takes_a_reserved_right(one: Claim, other: Claim) -> bool:
    """Only some may do a thing, and others may do the very same."""
    if one.negated or other.negated or not re.match(r"(?i)only .* (?:can|may) ", one.text):
        return False
    right = one.core - one.subject
    return bool(right and other.subject) and right == other.core - other.subject and not other.subject & one.wider


def _does_without(one: Claim, other: Claim) -> bool:
    lacking = _WITHOUT.search(one.text)
    needed = re.search(r"(?i)\b(?:needs?|requires?|must (?:have|include|give|provide)) (.+)", other.text)
    if lacking and other.text.lower() == one.text.lower().replace("without ", "with "):
        return not re.search(r"(?i)\b(?:can|may)\b", one.text)
    if not lacking or not needed or other.subject - one.wider:
        return False
    required = one.terms.intersection(terms(needed[1]))
    return bool(required) and required == set(terms(lacking[1]))


def _two_values(a: Claim, b: Claim) -> tuple[str, float] | None:
    """One thing is given two names: "The launch is in March" and "The launch is in May"."""
    first, second = _FIXED.fullmatch(a.text), _FIXED.fullmatch(b.text)
    if not first or not second or first[1].lower() != second[1].lower() or a.negated or a.condition != b.condition:
        return None
    values = first[3], second[3]
    if not all(re.fullmatch(r"[A-Z][\w.+#-]*(?: [A-Z\d][\w.]*)?", value) for value in values):
        return None
    if values[0].startswith(values[1]) or values[1].startswith(values[0]):
        return None
    is_single = bool(a.kinds & b.kinds) if first[2] else bool(re.match(r"(?i)the .* (?:is|be)\b", first[1]))
    return (f'one says "{values[0]}" where the other says "{values[1]}"', 0.7) if is_single else None


def _parallel(a: Claim, b: Claim, ignoring: str = "") -> bool:
    """Whether the two say it of different subjects, like "Admins can…" and "Customers cannot…"."""
    skipped = frozenset(terms(ignoring))
    own_a, own_b = a.subject - b.wider - skipped, b.subject - a.wider - skipped
    rest_a, rest_b = (claim.core - claim.subject - skipped for claim in (a, b))
    return bool(own_a and own_b and (rest_a <= rest_b or rest_b <= rest_a or a.subject & b.subject))
