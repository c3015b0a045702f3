"""Whether a statement names a choice that the project keeps as text, or a rival of it."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache

from autoresearch_nb.offline.words import split_words, stem, terms
from autoresearch_nb.project.matching import Signs, clauses_of, is_denied
from autoresearch_nb.project.values import RIVALS, WORDS, Value, words_of

Meaning = frozenset[str]

_OPTIONS = {name: option[0] for family in RIVALS.values() for option in family for name in option}
_SERIES = re.compile(r"(?i)[,:;.]|\b(?:or|and)\b")


@lru_cache(maxsize=50_000)
def _meaning(member: str) -> Meaning:
    """`en_US` is English, and `image/gif` is a GIF."""
    known = [_OPTIONS[word] for word in map(stem, words_of(f"{member.lower()} {member}")) if word in _OPTIONS]
    return frozenset(known[:1] or terms(member))


@lru_cache(maxsize=1000)
def _said(text: str) -> Meaning:
    stems = (stem(word) for word in split_words(f"{text} {text.lower()}") if len(word) > 2)  # MySQL is one word
    return frozenset(_OPTIONS.get(each, each) for each in stems)


class Rivals:
    """Texts are rivals if one of the project's lists has both, or a well-known family does."""

    def __init__(self, values: Iterable[Value]) -> None:
        self._known: dict[Meaning, set[Meaning]] = defaultdict(set)
        self._listed: dict[Meaning, set[Meaning]] = defaultdict(set)
        for options in ({frozenset(option[:1]) for option in family} for family in RIVALS.values()):
            for option in options:
                self._known[option] |= options
        for members in ({*filter(None, map(_meaning, v.setting))} for v in values if isinstance(v.setting, tuple)):
            for member in members:
                self._listed[member] |= members

    def compare(self, statement: str, value: Value) -> Signs | None:
        if not isinstance(value.setting, tuple):
            return None
        members, said = set(filter(None, map(_meaning, value.setting))), _said(statement)
        named = {member for member in members if member <= said}
        said -= _said(value.name)  # the file of `file_store = "s3"` is no rival
        known = {each for member in members for each in self._known.get(member, ())}
        if len(value.setting) == 1:
            known.update(*(self._listed.get(member, ()) for member in members))
        rivals = {each for each in known - members if each <= said}
        if not (named or rivals):
            return None
        # What is denied of one option says nothing of the others.
        clauses = [each for each in clauses_of(statement) if any(m <= _said(each) for m in named or rivals)]
        if any(map(is_denied, clauses)) or WORDS["denial"].intersection(words_of(value.name)):
            return None
        if len(value.setting) == 1:
            is_default = not WORDS["default"].isdisjoint(split_words(statement))
            return {"text": 1, "agrees": bool(named), "default said": is_default}
        # In a series such as "red, green or blue", an item that is no member is a rival too.
        items = [each for each in _SERIES.split(statement) if terms(each)]
        is_in = [any(word[:4] == own[:4] for word in _said(i) for m in members for own in m) for i in items]
        others = [i for at, i in enumerate(items) if not is_in[at] and any(is_in[:at]) and len(i.split()) <= 3]
        is_series = sum(is_in) > 1
        agrees = not others if is_series else bool(named)
        return {"list": 1, "agrees": agrees, "series": is_series}
