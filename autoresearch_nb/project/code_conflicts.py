"""Holds a statement against the whole project, and finds the line that says otherwise.

Code is read and never run, so a computed value, or one set only in the environment, is unknown. A limit in a comment is
compared only with a statement in much the same words. A time with no unit in its value, name or comment agrees with a
statement that has the same number in any unit.

A choice that is kept as text, such as a theme or a role, disagrees only if the statement names a rival of it: another
member of one of the project's lists, or of a family in languages.yml.
"""

import itertools
import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

from autoresearch_nb._util.safe_load import load_data
from autoresearch_nb.engine.effects import Tick
from autoresearch_nb.engine.forms import Evidence
from autoresearch_nb.offline.conflicts import find_conflicts
from autoresearch_nb.offline.local_models import Models
from autoresearch_nb.offline.quantities import NUMBER_WORDS, Quantity, find_period, find_quantities, setting_quantity
from autoresearch_nb.offline.words import measure_words, measures, split_words, terms
from autoresearch_nb.project.choice_conflicts import Rivals
from autoresearch_nb.project.facts import Fact, cite
from autoresearch_nb.project.files import role
from autoresearch_nb.project.matching import Catalogue, Signs, clauses_of, is_denied
from autoresearch_nb.project.parsing import read, values_in
from autoresearch_nb.project.search import Index
from autoresearch_nb.project.stack_conflicts import stack_conflicts
from autoresearch_nb.project.values import TABLES, WORDS, Value, unit_in, words_of

_WEIGHTS = load_data("autoresearch_nb.project", "weights.yml")
# In log-odds: how far a value must lead "none is meant", and a value that agrees. A false alarm costs more than a miss.
_SURE, _LEAD = -0.5, 1.5
_FEW_VALUES = 30
_CORE = 2.0  # the topic's own code needs fewer signs to be meant; this one is not fitted
_TOLERANCE = {"size": 0.1, "time": 0.02}  # a megabyte or a month has more than one length
_FILES_WITH_NOTES = 8
_PARTS = {"half ": 2, "quarter of ": 4}
_SHARING = frozenset(TABLES["demanding"]["unique"].split())
# Comments are many and terse, so one counts only if the statement takes up most of it.
_COVERAGE = {"note": 0.66, "decision": 0.3}
# What a bare number may be in, when only its name says that it is a time or a size.
_BARE = {"time": (1e-3, 1, 60, 3600, 86400), "size": (1, 2**10, 2**20, 2**30)}

Comparison = Callable[[Value], Signs | None]
"""How a value compares with what a statement says; None if it is another kind of thing."""
Candidates = list[tuple[Value, Signs]]


@dataclass(frozen=True)
class Mismatch:
    fact: Fact
    reason: str


class CodeChecker:
    def __init__(self, index: Index, core: Sequence[str], models: Models | None, tick: Tick) -> None:
        self._index = index
        self._core = core
        self._models = models
        self._tick = tick

    @cached_property
    def _catalogue(self) -> Catalogue:
        return Catalogue(self._index, self._models, self._tick)

    @cached_property
    def _rivals(self) -> Rivals:
        return Rivals(self._catalogue.values)

    @property
    def bar(self) -> float:
        """The odds that a value needs. The more values a project has, the more of them fit a statement by chance."""
        return _SURE + math.log10(max(1, len(self._catalogue.values) / _FEW_VALUES))

    def check(self, statement: str, *, against_notes: bool = True) -> Mismatch | None:
        """A topic asks for a change, so without `against_notes` only its numbers and its stack are checked."""
        mismatches = itertools.chain(
            itertools.starmap(Mismatch, stack_conflicts(self._index, statement)),
            self._values(statement, with_switches=against_notes),
            self._notes(statement) if against_notes else (),
        )
        return next(mismatches, None)

    def claims(self, statement: str, *, with_switches: bool = True) -> Iterator[tuple[str, Candidates]]:
        """Each thing that a statement fixes, with the values that it may be speaking of."""
        amounts = _amounts(statement)
        for amount in amounts:
            implied = WORDS.get(amount.dimension, WORDS["count"])
            is_range = -math.inf < amount.low < amount.high < math.inf
            for end in (replace(amount, high=math.inf), replace(amount, low=-math.inf)) if is_range else (amount,):
                compare = partial(_compare_number, end, statement, needs_bound=is_range)
                yield f'"{amount.text}"', self._candidates(statement, implied, compare)
        if with_switches:
            switches = [] if amounts else self._candidates(statement, (), partial(_compare_switch, statement))
            yield "otherwise", switches + self._candidates(statement, (), partial(self._rivals.compare, statement))

    def _candidates(self, statement: str, implied: Iterable[str], compare: Comparison) -> Candidates:
        compared = {at: signs for at, value in enumerate(self._catalogue.values) if (signs := compare(value))}
        agreeing = [at for at in compared if compared[at]["agrees"]]
        # That a value agrees says little if many do, and much if it is the only one of hundreds, or of very few.
        surprise = math.log10((len(compared) + 20) / (len(agreeing) + 1))
        return [
            (
                value,
                signs
                | (compare(value) or {})
                | _standing(value, statement, signs)
                | {"few agree": surprise * (among is agreeing)},
            )
            for among in ([at for at in compared if not compared[at]["agrees"]], agreeing)
            for value, signs in self._catalogue.match(statement, implied, among)
        ]

    def _values(self, statement: str, *, with_switches: bool) -> Iterator[Mismatch]:
        weights = _WEIGHTS["with models" if self._models else "words alone"]
        claims = list(self.claims(statement, with_switches=with_switches))
        # In "1, 7 or 30 days", the 30 that agrees with one part says nothing against another.
        stated = {value for _, candidates in claims for value, signs in candidates if signs["agrees"]}
        for said, candidates in claims:
            others = [(value, signs) for value, signs in candidates if signs["agrees"] or value not in stated]
            if value := contradicted(others, weights, self.bar, self._core):
                # The catalogue is read with its secrets in. Of a redacted value, only a limit on its length is told.
                parsed = read(self._index.root, value.path)
                redacted = values_in(value.path, "\n".join(parsed.lines), with_choices=True)
                same = (each for each in redacted if (each.line, each.setting) == (value.line, value.setting))
                if told := next(same, value if value.is_length and value.is_listed else None):
                    yield Mismatch(told.fact(parsed.lines, may_guess=False), f"it says {said}")

    def _notes(self, statement: str) -> Iterator[Mismatch]:
        said = set(terms(statement))
        hits = [hit.path for hit in self._index.rank(statement, 5 * _FILES_WITH_NOTES)]
        hits = [path for path in hits if role(path) not in ("test", "example", "changelog")][:_FILES_WITH_NOTES]
        facts = (fact for path in dict.fromkeys([*self._core, *hits]) for fact in read(self._index.root, path).facts)
        shared = ((fact, len(said.intersection(terms(fact.value)))) for fact in facts if fact.shape in _COVERAGE)
        notes = [fact for fact, count in shared if count >= max(2, _COVERAGE[fact.shape] * len(terms(fact.value)))][:6]
        texts = [*(note.value for note in notes), statement]
        for conflict in find_conflicts(texts, self._models, first_new=len(notes)) if notes else ():
            if not conflict.reason.startswith("two versions"):
                yield Mismatch(notes[conflict.a], conflict.reason)


def contradicted(candidates: Candidates, weights: Signs, bar: float, core: Sequence[str] = ()) -> Value | None:
    """The value that is most likely meant, if it is clearly likelier than that none is and than any that agrees."""

    def odds(value: Value, signs: Signs) -> float:
        return sum(weights.get(name, 0) * sign for name, sign in signs.items()) + _CORE * (value.path in core)

    # Where two files set one name and either agrees, nothing shows which is in force.
    twins = {value.labels for value, signs in candidates if signs["agrees"] and signs.get("config")}
    candidates = [each for each in candidates if each[1]["agrees"] or each[0].labels not in twins]
    bar = max([bar, *(odds(value, signs) + _LEAD for value, signs in candidates if signs["agrees"])])
    return next((each[0] for each in sorted(candidates, key=lambda each: -odds(*each)) if odds(*each) > bar), None)


def _standing(value: Value, statement: str, signs: Signs) -> Signs:
    """Signs that a value is, or is not, something that anybody would make such a statement about."""
    words = set(words_of(" ".join([*value.labels, value.path])))
    is_default = "default" in words or "defaults" in value.wording
    return {
        "config": (role(value.path) == "config" or bool(words & WORDS["config"])) * (1 - signs["name unsaid"]),
        "both defaults": is_default and not WORDS["default"].isdisjoint(words_of(statement)),
        "no period": type(value.setting) is float and not words & WORDS["period"] and bool(find_period(statement)),
        "any": 1,
        "listed": value.is_listed,
        "bound": bool(value.bound),
        "zero or one": type(value.setting) is float and value.setting <= 1 and not (value.unit and value.setting),
        "migration": role(value.path) == "migration",
        "aside": not WORDS["aside"].isdisjoint(words_of(value.path)),
    }


def _amounts(statement: str) -> list[Quantity]:
    amounts = []
    # A number that counts nothing, such as a port, may be a setting all the same.
    bare = (Quantity(int(word), int(word), "count", word) for word in statement.rstrip(".").split() if word.isdecimal())
    for amount in find_quantities(statement) or list(filter(None, [find_period(statement)])) or bare:
        if amount.value == 2 and amount.dimension == "count" and _SHARING.intersection(split_words(statement)):
            continue  # two that have the same name are no limit
        part = next((each for each in _PARTS if statement[: amount.span[0]].endswith(each)), "")
        by = _PARTS.get(part, 1)
        amounts.append(replace(amount, low=amount.low / by, high=amount.high / by, text=part + amount.text))
    return amounts


def _compare_switch(statement: str, value: Value) -> Signs | None:
    if isinstance(value.setting, float | tuple):
        return None
    # A denial counts only in the clause that speaks of the value.
    clauses = [*clauses_of(statement), statement]
    clause = max(clauses, key=lambda clause: len(set(terms(clause)).intersection(terms(value.name))))
    words, is_on = set(split_words(clause)), not is_denied(clause)
    # `is_staff` is the state of one thing, and no choice for the product.
    if isinstance(value.setting, bool):
        agrees = (value.setting == WORDS["denial"].isdisjoint(words_of(value.name))) == is_on
        return None if words_of(value.name)[:1] in (("is",), ("has",)) else {"switch": 1, "agrees": agrees}
    demand = next((name for name, cues in TABLES["demanding"].items() if words.intersection(cues.split())), "")
    if not demand or (demand == "unique") != (value.setting == "unique"):
        return None
    is_on ^= demand == "unique" and demand not in words  # "the same" is "unique", denied
    return {"switch": 1, "agrees": (value.setting == demand) == is_on}


def _compare_number(amount: Quantity, statement: str, value: Value, *, needs_bound: bool) -> Signs | None:
    """Two values for one limit disagree, even if one of them lies within the other."""
    # "Over 100" may be what is refused as well as what is needed, so only "at most" and "at least" name a side.
    is_strict = amount.open_low or amount.open_high
    other_side = "min" if amount.low == -math.inf else "max" if amount.high == math.inf else None
    number = value.setting
    if isinstance(number, tuple) and number[1:] and amount.low == amount.high and amount.noun in terms(value.name):
        return {"list": 1, "agrees": len(number) == amount.value}
    if type(number) is not float or (value.bound == other_side and not is_strict) or (needs_bound and not value.bound):
        return None
    if number < 0 or (number == 0 and not value.name.isupper()):
        return None  # a marker for "off" or "now", and no amount
    dimension = amount.dimension.partition("/")[0]
    readings, is_of_kind = _readings(value, number, dimension, amount.noun)
    if not readings:
        return None
    # Three retries are four attempts.
    if "attempts" in measures(value.name) and ("retry" in terms(statement)) != ("retry" in terms(value.name)):
        readings += [number + 1, number - 1] if dimension == "count" else []
    stated = amount.value * (amount.per or 1)
    agrees = any(math.isclose(stated, reading, rel_tol=_TOLERANCE.get(dimension, 0)) for reading in readings)
    agrees |= not value.unit and f"{number:.12g}" in statement.rstrip(".").split()  # in whatever unit the statement has
    kind = "measure" if dimension in _BARE else "length" if amount.noun in measure_words("length") else "count"
    if dimension == "time" and not value.unit and value.path.endswith((".py", ".rb", ".php")) and not agrees:
        readings = readings[1:]  # these languages seldom count in milliseconds
    gap = min(3, *(abs(math.log10((abs(stated) + 0.1) / (abs(reading) + 0.1))) for reading in readings))
    # Any number might be a time or a size. That is enough to agree, and too little to disagree.
    if agrees or is_of_kind or kind != "measure":
        return {"agrees": agrees, "far apart": gap, kind: 1, f"same {kind}": is_of_kind, "unit": bool(value.unit)}
    return None


def _readings(value: Value, number: float, dimension: str, noun: str) -> tuple[list[float], bool]:
    """What a value may amount to in seconds, bytes or pieces, and whether anything shows that it measures those."""
    words = {word for label in value.labels[:3] for word in words_of(label)}
    counts_characters = noun in measure_words("length")
    if words & WORDS["layout"] and noun not in ("pixel", "px"):
        return [], False
    if value.unit and (own := setting_quantity("", f"{number:f} {value.unit}")):
        return [own.value] * (own.dimension == dimension or (counts_characters and value.unit == "byte")), True
    if dimension in _BARE:
        remarked = setting_quantity("", f"1 {unit_in(value.remarks)}")
        is_of_kind = bool(words & WORDS[dimension] or (remarked and remarked.dimension == dimension))
        is_few_bytes = dimension == "size" and number < 2000 and words.isdisjoint(("size", "upload"))
        return [number * scale for scale in _BARE[dimension] if not value.is_length], is_of_kind and not is_few_bytes
    is_a_time = words & WORDS["time"] and words.isdisjoint(TABLES["counts"].split())
    if is_a_time or (value.is_length and not counts_characters):
        return [], False
    is_of_kind = bool(words & WORDS["length"]) if counts_characters else noun in terms(f"{value.name} {value.owner}")
    return [number, number * 100] if dimension == "share" else [number], is_of_kind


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
