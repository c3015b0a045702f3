"""Holds a statement against the whole project, and finds the line that says otherwise."""

import itertools
import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from packaging.specifiers import InvalidSpecifier, SpecifierSet

from autoresearch_nb.engine.forms import Evidence
from autoresearch_nb.offline.claims import Claim, opposite_words, read_claim
from autoresearch_nb.offline.conflicts import find_conflicts
from autoresearch_nb.offline.local_models import Models
from autoresearch_nb.offline.quantities import NUMBER_WORDS, Quantity
from autoresearch_nb.offline.quantity_conflicts import agree
from autoresearch_nb.offline.words import measure_words, measures, split_words, stem_list, terms
from autoresearch_nb.project.facts import Fact, cite
from autoresearch_nb.project.files import role
from autoresearch_nb.project.manifests import is_manifest
from autoresearch_nb.project.parsing import read
from autoresearch_nb.project.search import Index

_FILES_FOR_A_STATEMENT = 8
_MEASURED_IN = {
    "time": {"timeout", "delay", "lifetime"},
    "count": {"attempts", "concurrency", "batch", "length"},
    "count/time": {"rate"},
    "size": {"size"},
}
# Comments are many and terse, so one counts only if the statement takes up most of it.
_COVERAGE = {"note": 0.66, "decision": 0.3}
_CONTAINERS = frozenset(terms("options config settings"))
# A statement says "requests" where the code has whichever client it makes them with.
_ANY_CALL = frozenset(terms("request operation"))
_NETWORK = frozenset(terms("http httpx aiohttp urlopen fetch axios url"))
_FIELD_RULES = frozenset(terms("optional required mandatory unique field character"))
_CONSUMERS = frozenset(("queu", "worker", "consumer", "outbox", "task"))
_BAN = re.compile(r"(?i)(?:^no|\bwithout|(?:\bnot|\bnever|n't) (?:use|add|need|depend on|require|want)) (.*)")
_VERSION = re.compile(r"(?i)\b(python|node|go|rust|ruby|postgres|mysql|redis)(?:\.?js|ql)? ?v?(\d+(?:\.\d+)?)")
_THROUGH_A_QUEUE = re.compile(
    r"(?i)\b(?:writes?|inserts?|updates?|mutations?)\b.*\b(?:(?:through|via|on|onto|into) (?:\w+ ){0,3}(?:queue|broker"
    r"|outbox|bus|kafka)|queued)\b"
)
_NO_DIRECT_WRITE = re.compile(r"(?i)\bdirect(?:ly)?\b.*\b(?:writ|insert)|\b(?:writ|insert).*\bdirectly\b")


@dataclass(frozen=True)
class Mismatch:
    fact: Fact
    reason: str


class CodeChecker:
    def __init__(self, index: Index, topic: str, core: Sequence[str], models: Models | None) -> None:
        self._index = index
        self._topic = topic
        self._topic_terms = frozenset(terms(topic)) - stem_list("light")
        self._core = core
        self._models = models
        self._declared = [fact for path in index.paths if is_manifest(path) for fact in read(index.root, path).facts]

    def check(self, statement: str, *, against_notes: bool = True) -> Mismatch | None:
        claim = read_claim(statement)
        # The code may have another word for the same measure: "tries" for "attempts".
        measured = claim.measures - {"latency"}
        synonyms = " ".join(sorted(measure_words(*measured))) if claim.quantities and measured else ""
        facts = self._facts_for(claim.text, f"{' '.join(sorted(claim.about))} {synonyms}")
        mismatches = itertools.chain(
            self._runtime(claim),
            self._dependency(claim),
            self._settings(claim, facts),
            self._fields(claim, facts),
            self._writes(claim),
            self._notes(statement, facts) if against_notes else (),
        )
        return next(mismatches, None)

    def _facts_for(self, *queries: str) -> list[Fact]:
        paths = list(self._core)
        for query in queries:
            hits = [hit.path for hit in self._index.rank(query, 5 * _FILES_FOR_A_STATEMENT)]
            hits = [path for path in hits if role(path) not in ("test", "example", "changelog")]
            paths += hits[:_FILES_FOR_A_STATEMENT]
        return [fact for path in dict.fromkeys(paths) for fact in read(self._index.root, path).facts]

    def _runtime(self, claim: Claim) -> Iterator[Mismatch]:
        if claim.negated or re.search(r"(?i)\b(?:drop|remov|stop)", claim.text):
            return
        for match in _VERSION.finditer(claim.text):
            facts = [f for f in self._declared if f.shape == "runtime" and f.name.lower() == match[1].lower()]
            or_later = bool(re.match(r"\+| (?:or|and) (?:later|newer|above|up)", claim.text[match.end() :]))
            # A pinned container only matters where the project declares no range of its own.
            facts = [fact for fact in facts if not fact.value.startswith("==")] or ([] if or_later else facts)
            if facts and not any(_admits(fact.value, match[2]) for fact in facts):
                yield Mismatch(facts[0], f"{match[0]} is outside what the project declares")

    def _dependency(self, claim: Claim) -> Iterator[Mismatch]:
        ban = _BAN.search(claim.text)
        names = re.split(r"\s*(?:,|\bor\b|\band\b|\bnor\b)\s*", ban[1].lower().rstrip(".")) if ban else []
        for fact in self._declared:
            if fact.shape == "dependency" and fact.name.lower().rpartition("/")[2] in names:
                yield Mismatch(fact, f"it rules out `{fact.name}`, which is in use")

    def _settings(self, claim: Claim, facts: list[Fact]) -> Iterator[Mismatch]:
        for quantity in (quantity for quantity in claim.quantities if quantity not in claim.thresholds):
            settings = (fact for fact in facts if fact.shape == "setting")
            fits = [(fit, fact) for fact in settings if (fit := self._fit(claim, quantity, fact)) > 0]
            best = [fact for fit, fact in fits if fit == max(fit for fit, _ in fits)]
            if not any(fact.quantity for fact in best):  # left unset in one place, it may be set in another
                best += [fact for _, fact in fits if fact.quantity and fact.quantity.value == quantity.value]
            if best and not any(_satisfies(fact, quantity, claim) for fact in best):
                fact = min(best, key=lambda fact: fact.quantity is None)
                yield Mismatch(fact, f'it says "{quantity.text}"')

    def _fit(self, claim: Claim, quantity: Quantity, fact: Fact) -> int:
        """How surely the setting is the thing that the statement puts a number on; 0 if it is not."""
        kinds = _MEASURED_IN.get(quantity.dimension, set())
        setting = fact.quantity
        if setting.dimension != quantity.dimension if setting else not measures(fact.name) & kinds & {"timeout"}:
            return 0
        if setting and setting.value < 0:
            return 0  # a marker for "off", and no amount
        if quantity.dimension == "size" and ("batch" in claim.measures) != ("batch" in measures(fact.name)):
            return 0
        own = set(terms(fact.name)) - stem_list("light") - stem_list("units") - _CONTAINERS
        qualifiers = own - measure_words(*kinds, "size", *claim.measures)
        stated = (measures(quantity.noun) if quantity.dimension == "count" else set()) or set(claim.measures)
        if "lifetime" in stated and qualifiers:
            stated.add("timeout")  # RESET_LINK_TIMEOUT is when the link expires
        if measures(fact.name) & kinds and quantity.dimension in ("time", "count"):
            same_measure = bool(measures(fact.name) & stated & kinds)
        else:
            same_measure = bool(qualifiers) and (quantity.dimension != "count" or quantity.noun in own)
        if not same_measure or (claim.negated and "not " not in quantity.text):
            return 0
        shared = self._topic_terms & (claim.about | (claim.terms & measure_words()))
        on_topic = bool(shared) or claim.about <= _ANY_CALL
        foreign = qualifiers - claim.wider - claim.condition - (self._topic_terms if on_topic else set())
        if len(foreign) > len(qualifiers & claim.subject):
            return 0  # POOL_TIMEOUT is not the timeout of a request
        around = set(terms(f"{fact.at.path} {fact.owner} {fact.sentence} {fact.at.quote}"))
        place = (around | (_ANY_CALL if around & _NETWORK else set())) & claim.about
        if fact.at.path not in self._core:
            # Away from the topic's code, a limit must be set, and be set on the statement's own subject.
            is_unset = setting.value == 0 and setting.dimension == "time" if setting else bool(qualifiers)
            subject = claim.subject & claim.about
            if is_unset or (subject and not on_topic and not subject & (place | own)):
                return 0
        return (
            3 * len(qualifiers & claim.wider)
            - len(foreign)
            + len(place)
            + (on_topic and bool(own & self._topic_terms))
            + 2 * (on_topic and (fact.at.path in self._core or bool(qualifiers)))
        )

    def _fields(self, claim: Claim, facts: list[Fact]) -> Iterator[Mismatch]:
        for fact in facts:
            own = set(terms(fact.name))
            if fact.shape != "field" or not own or not own <= claim.terms:
                continue
            if claim.about - own - _FIELD_RULES and not set(terms(fact.owner)) & (claim.terms | self._topic_terms):
                continue
            rule = read_claim(fact.sentence)
            text = re.sub(r"(?i)\b(?:not required|can be (?:empty|blank|null|missing))\b", "optional", claim.text)
            if (words := opposite_words(text, fact.sentence)) and not read_claim(text).negated:
                yield Mismatch(fact, f'it says "{words[0]}"')
            for mine in (q for q in claim.quantities if q.noun in measure_words("length")):
                if any(not mine.overlaps(theirs) for theirs in rule.quantities):
                    yield Mismatch(fact, f'it says "{mine.text}"')

    def _writes(self, claim: Claim) -> Iterator[Mismatch]:
        if (_NO_DIRECT_WRITE if claim.negated else _THROUGH_A_QUEUE).search(claim.text):
            for fact in self._facts_for(f"{self._topic} {claim.text} insert", "insert into db session save create"):
                is_consumer = _CONSUMERS.intersection(terms(f"{fact.at.path} {fact.owner}"))
                if fact.shape == "write" and role(fact.at.path) == "source" and not is_consumer:
                    yield Mismatch(fact, "it allows no direct write")

    def _notes(self, statement: str, facts: list[Fact]) -> Iterator[Mismatch]:
        claim = read_claim(statement)
        notes = [fact for fact in facts if fact.shape in _COVERAGE and len(claim.core & set(terms(fact.value))) > 1]
        notes = [note for note in notes if read_claim(_rule(note)).covered_by(claim) >= _COVERAGE[note.shape]][:6]
        found = find_conflicts([*map(_rule, notes), statement], self._models, first_new=len(notes)) if notes else []
        for conflict in found:
            if not conflict.reason.startswith("two versions"):
                yield Mismatch(notes[conflict.a], conflict.reason)


def _rule(note: Fact) -> str:
    return re.split(r",? (?:because|since|so that)\b|, so\b", note.value)[0]


def _satisfies(fact: Fact, quantity: Quantity, claim: Claim) -> bool:
    setting = fact.quantity
    if setting is None:
        return False
    words = split_words(fact.name)
    is_limit, measured = {"max", "limit"} & set(words), measures(fact.name)
    is_ceiling = is_limit and setting.dimension != "time" and "attempts" not in measured
    if is_ceiling and quantity.text.lower().startswith("up to") and not claim.negated:
        quantity = replace(quantity, low=quantity.high)  # "up to 100" promises that 100 will work
    # Under a maximum of 10 MB, a 5 MB file is fine, but a promised limit of 5 MB is not kept.
    if is_limit and quantity.low > -math.inf and not measured & {"attempts", "timeout", "delay", "lifetime"}:
        setting = replace(setting, low=-math.inf)
    return agree(quantity, setting, claim, read_claim(" ".join(words)))


def _admits(bound: str, version: str) -> bool:
    """Whether a range in the notation of pip, Poetry or npm has room for a version such as 3.8 or 18."""
    for choice in bound.split("||"):
        choice = re.sub(r"\^(\d+)([\d.]*)", lambda m: f">={m[1]}{m[2]},<{int(m[1]) + 1}", choice.strip())
        choice = re.sub(r"^(?:==|~)?([\d.]*\d)(?:\.[x*])?$", r"==\1.*", choice)
        try:
            allowed = SpecifierSet(re.sub(r"(?<=\d) +(?=[<>])", ",", choice))
        except InvalidSpecifier:
            return True  # a range that cannot be read proves nothing
        if any(allowed.contains(f"{version}.{part}") for part in range(100)):
            return True
    return False


def places_stating(index: Index, fact: Fact, topic: str) -> list[Evidence]:
    """Other lines, in tests and documents too, that repeat a setting's value and would be left behind by a change."""
    quantity = fact.quantity
    if quantity is None or quantity.value in (0, 1):
        return []
    number = quantity.text.split()[0]
    spelt = [word for word, value in NUMBER_WORDS.items() if str(value) == number]
    value = re.compile(rf"(?i)(?<![\w.])(?:{'|'.join([re.escape(number), *spelt])})(?!\w|\.\d)")
    words = measure_words(*measures(fact.name)) if measures(fact.name) else frozenset(terms(fact.name))
    found = []
    paths = [*index.holders(fact.name, exact=True)[:10], *(hit.path for hit in index.rank(topic, 10))]
    for path in dict.fromkeys(paths):
        parsed = read(index.root, path)
        # Another constant in the same file may have the same value by chance.
        taken = {other.at.line for other in parsed.facts if other.shape == "setting" and other.name.isupper()}
        taken = taken | {fact.at.line} if path == fact.at.path else set()
        for line, text in enumerate(parsed.lines if role(path) != "changelog" else (), 1):
            if value.search(text) and words & set(terms(text)) and line not in taken:
                found.append(cite(path, line, text))
    return found[:4]
