"""A statement's atom type, and the words that make it too vague to have one."""

import re
from functools import cache

from autoresearch_nb.offline import grammar
from autoresearch_nb.offline.claims import read_claim
from autoresearch_nb.offline.words import any_of, terms, word_list
from autoresearch_nb.workflows.probe.records import AtomType

_PERIOD = r"(?:milestone|release|version|phase|sprint|iteration|quarter|project|round|time|work|change)"
_OUT_OF_SCOPE = re.compile(
    r"(?i)out[ -]of[ -]scope|not (?:in|within|part of the) scope|\bnot (?:in |for |part of )?(?:this"
    rf"|the first) {_PERIOD}"
    rf"|\bnon-goal|\b(?:deferred|postponed|descoped)\b|\b(?:later|future|next) {_PERIOD}\b|\b(?:for|until"
    r"|comes?) (?:later|v2)\b"
    r"|(?:\bnot\b|n't\b|\bno\b).*\b(?:for now|yet|this time)\W*$|\bwe(?: won't| will not|'re not"
    r"| are not)(?: going to)? (?:do|build|support|cover|touch)"
    r"|\bleav\w+ (?:\w+ ){0,3}out\b"
)
_RISK = re.compile(r"(?i)\b(?:might|could|risks?|risky|danger\w*|worr\w+|afraid|concern\w*|chance that)\b")
_MAY = re.compile(
    r"(?i)\bmay (?:not )?(?:\w+ )?(?:fail|break|sunset|change|leave|lose|slip|disappear|crash|corrupt|exceed|go"
    r"|run out|stop|drop|overload|ignore|cause|become|get|double)\b"
)
_ASSUMPTION = re.compile(
    r"(?i)\b(?:assum\w+|presum\w+|we (?:expect|believe|trust)|will (?:stay|remain)|is the only|are the only|today"
    r"|currently"
    r"|last (?:week|month|quarter|year))\b"
)
# Comparing what is wanted with the present says nothing about the present.
_AGAINST_TODAY = re.compile(r"(?i)\b(?:as|like|than) (?:\w+ ){0,2}(?:today|currently)\b|(?<=\w )today's\b")
_CONSTRAINT = re.compile(
    r"(?i)\b(?:no|not|never|cannot|only|at most|within|limit(?:ed)?|capped|budget|deadline|unchanged|stays?|without"
    r"|max(?:imum)?)\b|n't\b"
)
_REQUIREMENT = re.compile(r"(?i)\b(?:must|shall|should|needs? to|ha(?:s|ve) to)\b")
_FIRM_ANYWAY = frozenset(("depends", "whatever", "as needed", "as usual", "the usual", "looks good", "sounds good"))
_IDIOMS = re.compile(
    r"(?i)\bfail\w* fast\b|\bsecure (?:cookie|flag)|\bas soon as (?!possible)|\bhow often\b|`[^`]*`|\"[^\"]*\""
)


@cache
def _pattern(name: str) -> re.Pattern[str]:
    return any_of(word_list(name))


def own_type(text: str) -> AtomType | None:
    """The type that a statement's own words give it."""
    text = text.replace("’", "'")
    if label := re.match(r"(Risk|Assumption|Background): ", text):
        return AtomType.RISK if label[1] == "Risk" else AtomType.ASSUMPTION
    if _OUT_OF_SCOPE.search(text):
        return AtomType.OUT_OF_SCOPE
    if _RISK.search(text) or _MAY.search(text):
        return AtomType.RISK
    if _ASSUMPTION.search(_AGAINST_TODAY.sub("", text)) and not _REQUIREMENT.search(text):
        return AtomType.ASSUMPTION
    if _CONSTRAINT.search(grammar.split_condition(text)[1]) or any(q.low < 0 for q in read_claim(text).quantities):
        return AtomType.CONSTRAINT
    return AtomType.REQUIREMENT if _REQUIREMENT.search(text) else None


def is_demand(text: str) -> bool:
    return bool(_REQUIREMENT.search(text) or re.match(r"(?i)(?:no(?! one)|don't|do not|never|at most)\b", text))


def classify(text: str, expected: AtomType = AtomType.REQUIREMENT) -> AtomType:
    """`expected` is what the question was after. "No one reads logs", given as a risk, is one despite its "no"."""
    own = own_type(text)
    is_descriptive = expected in (AtomType.ASSUMPTION, AtomType.RISK)
    if own is None or (is_descriptive and own is AtomType.CONSTRAINT and not is_demand(text)):
        return expected
    return own


def hedge_in(text: str, kind: AtomType) -> str:
    """The words with which a statement avoids committing itself."""
    text = text.replace("’", "'")
    found = [match[0] for match in _pattern("hedges").finditer(text)]
    if (
        found
        and len(set(terms(_pattern("hedges").sub("", text))) - {"yes", "yeah", "ok", "fine", "really", "sure"}) < 1
    ):
        return found[0]
    # A risk is uncertain by nature, and "depends on Redis" is no hedge.
    return next((word for word in found if word.lower() not in _FIRM_ANYWAY), "") if kind is not AtomType.RISK else ""


def vague_word_in(text: str, kind: AtomType) -> str:
    """A quality that is demanded with no way to check it. A description of the world may use such words freely."""
    is_demand = kind in (AtomType.REQUIREMENT, AtomType.CONSTRAINT)
    match = _pattern("vague").search(_IDIOMS.sub("", text))
    if (
        not match
        or not is_demand
        or read_claim(text).quantities
        or re.search(r"(?i)\bmeans?\b|\bthat is\b|\bi\.e\.", text)
    ):
        return ""
    return match[0]
