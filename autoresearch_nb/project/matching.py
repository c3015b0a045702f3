"""The signs that a statement speaks of one of the values that a project sets, anywhere in it."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, pairwise
from pathlib import Path

import numpy as np

from autoresearch_nb.engine.effects import Progress, Tick
from autoresearch_nb.offline.local_models import Models
from autoresearch_nb.offline.quantities import NUMBER_WORDS
from autoresearch_nb.offline.words import split_words, stem, stem_list, word_list
from autoresearch_nb.project.files import Stamp, is_borrowed, read_unredacted, role
from autoresearch_nb.project.parsing import values_in
from autoresearch_nb.project.search import Index
from autoresearch_nb.project.trees import GRAMMARS, suffix_of
from autoresearch_nb.project.values import DEMANDS, RIVALS, TABLES, UNITS, WORDS, Value, words_of

_ALIKE = [frozenset(map(stem, row.split())) for row in TABLES["alike"]]
_DENIALS = frozenset(TABLES["denials"].split())
_SILENT = WORDS["plumbing"].union(
    WORDS["length"], WORDS["max"], WORDS["min"], WORDS["switch"], WORDS["denial"], UNITS, DEMANDS
)
_NOT_SETTINGS = frozenset(TABLES["not_settings"].split())
_CLAUSE_BREAK = re.compile(rf"(?i)[,;]|\b(?:{'|'.join(TABLES['conjunctions'].split())})\b")
# A text stands for its family: `bcrypt` is a hash, and has to do with Argon.
_FAMILY = {
    name: (*map(stem, topic.split()), *chain(*options)) for topic, options in RIVALS.items() for name in chain(*options)
}
_VOCABULARY = 2000  # words to embed; the rarer ones of a larger project match by their spelling
_SHORTLIST = 16
# What a word counts for in a value's name, in its class or file, and on its line or in the comments beside it.
_NAME, _PLACE, _REMARK = 1.0, 0.8, 0.65

Signs = dict[str, float]


def clauses_of(statement: str) -> list[str]:
    return _CLAUSE_BREAK.split(statement)


def is_denied(statement: str) -> bool:
    return sum(word in _DENIALS for word in split_words(statement)) % 2 == 1


@lru_cache(maxsize=100_000)
def _telling(text: str) -> tuple[str, ...]:
    stop = word_list("stop")
    return tuple(dict.fromkeys(w for w in words_of(text) if w not in _SILENT and w not in stop and len(w) > 1))


@dataclass(frozen=True)
class _Entry:
    value: Value
    name: tuple[str, ...]
    """The stems of its own name."""
    weights: dict[str, float]
    spelt: dict[str, str]
    """A word for each stem of its name and place."""
    text: str
    remarks: str


@lru_cache(maxsize=20_000)
def _entries(root: Path, path: str, stamp: Stamp) -> list[_Entry]:
    folder, _, file = path.rpartition("/")
    source = read_unredacted(root, path).partition("#[cfg(test)]\nmod ")[0]  # Rust keeps its tests at a file's end
    lines, entries = source.split("\n"), []
    for value in values_in(path, source, with_choices=_NOT_SETTINGS.isdisjoint(words_of(path))):
        name = _telling(" ".join(reversed(value.labels[:6])))
        place = _telling(f"{file.partition('.')[0]} {value.owner}")
        remarks = _telling(f"{folder.rpartition('/')[2]} {value.remarks} {lines[value.line - 1][:200]}")
        members = _telling(" ".join(value.setting)) if isinstance(value.setting, tuple) else ()
        family = next((_FAMILY[term] for term in map(stem, members) if term in _FAMILY), ())
        weights = dict.fromkeys([*map(stem, remarks + members), *family], _REMARK)
        weights |= dict.fromkeys(map(stem, place), _PLACE) | dict.fromkeys(map(stem, name), _NAME)
        text = " ".join([*(word for word in place[-3:] if word not in name), *name])
        own = tuple(map(stem, _telling(value.name) or name))
        entries.append(_Entry(value, own, weights, {stem(w): w for w in place + name}, text, " ".join(remarks[:20])))
    return entries


def _holds_settings(path: str) -> bool:
    is_tooling = path.startswith(".") and not path.startswith(".env")
    is_wanted = role(path) in ("source", "config", "migration") and not is_tooling
    return is_wanted and (suffix_of(path) in GRAMMARS or _NOT_SETTINGS.isdisjoint(words_of(path)))


class Catalogue:
    """Every value of a project, by the words around it. A file is read again only when it has changed."""

    def __init__(self, index: Index, models: Models | None, tick: Tick) -> None:
        self._index = index
        self._models = models
        self._entries: list[_Entry] = []
        for path in (each for each in index.paths if _holds_settings(each) and not is_borrowed(index.root, each)):
            tick(Progress(""))
            self._entries += _entries(index.root, path, index.stamp(path))
        self.values = [entry.value for entry in self._entries]
        self._holders: dict[str, list[int]] = defaultdict(list)
        # Texts are many and mostly no settings, so they do not make a word common.
        self._counts = Counter(t for e in self._entries if type(e.value.setting) is not tuple for t in e.weights)
        self._total = sum(type(value.setting) is not tuple for value in self.values) + 300
        for at, entry in enumerate(self._entries):
            for term in entry.weights:
                self._holders[term].append(at)
        spelt = Counter(pair for entry in self._entries for pair in entry.spelt.items())
        self._vocabulary = dict(pair for pair, _ in reversed(spelt.most_common(_VOCABULARY)))
        self._said = lru_cache(maxsize=4)(self._words_in)
        self._vectors = []
        for word in self._vocabulary.values() if models else ():
            tick(Progress(""))
            self._vectors.append(models.embed([word])[0] if models else None)

    def _rarity(self, term: str) -> float:
        # From 0 to 1, and as if the project had a few hundred values more, so that in a small one no word is common.
        return math.log(self._total / (self._counts[term] + 10), self._total / 10)

    def _kin(self, word: str) -> dict[str, float]:
        """The project's stems that may stand for a word, and how surely."""
        term = stem(word)
        kin = {}
        if self._models and self._vectors:
            cosines = np.array(self._vectors) @ self._models.embed([word])[0]
            near = zip(self._vocabulary, cosines.tolist(), strict=True)
            kin = {other: min(0.85, 2.5 * (cosine - 0.4)) for other, cosine in near if cosine > 0.5}
        kin |= {other: 0.8 for row in _ALIKE if term in row for other in row}
        for other in self._holders:  # "edit" and `editable`, "lock" and `lockout`
            if min(len(term), len(other)) > 3 and (term in other or term.startswith(other)):
                kin[other] = max(0.8, kin.get(other, 0))
        return kin | {term: 1.0}

    def _words_in(self, text: str) -> dict[str, dict[str, float]]:
        """Each telling word of a statement, with its kin."""
        words = [word for word in split_words(text) if not word.isdigit()]
        silent = word_list("stop").union(_DENIALS, WORDS["max"], WORDS["min"], WORDS["length"], UNITS, DEMANDS)
        silent |= WORDS["default"]
        said = {word: self._kin(word) for word in words if word not in silent and word not in NUMBER_WORDS}
        for pair in pairwise(words):  # "signs up" and `signup`
            forms = (first + pair[1] for first in (pair[0], pair[0].rstrip("sd"), stem(pair[0])))
            whole = next((form for form in forms if stem(form) in self._holders), "")
            if whole:
                said = {word: kin for word, kin in said.items() if word not in pair or stem(word) in self._holders}
                said[whole] = self._kin(whole)
        return said

    def match(self, text: str, implied: Iterable[str], among: Sequence[int]) -> list[tuple[Value, Signs]]:
        """The likeliest of some values. "30 days" implies words such as `duration`, which a name may have unsaid."""
        if not among:
            return []
        said, generic = self._said(text), set(map(stem, implied))
        meant = {term: max(kin.get(term, 0) for kin in said.values()) for kin in said.values() for term in kin}
        weights = {word: self._rarity(stem(word)) * (0.4 if stem(word) in stem_list("light") else 1) for word in said}
        weights = {word: weight * (1 if stem(word) in self._holders else 0.5) for word, weight in weights.items()}
        hits = self._index.rank(" ".join(said), 100)
        files = {hit.path: hit.score / hits[0].score for hit in hits}

        def by_words(entry: _Entry) -> Signs:
            held = entry.weights
            best = (max((kin[term] * held[term] for term in kin.keys() & held), default=0) for kin in said.values())
            found = [weight * sureness for weight, sureness in zip(weights.values(), best, strict=True)]
            subject = {term: self._rarity(term) for term in entry.name if term in meant or term not in generic}
            named = sum(rarity * meant.get(term, 0) for term, rarity in subject.items())
            return {
                "words shared": math.sqrt(sum(found)),
                "statement explained": sum(found) / sum(weights.values()),
                "name said": named / sum(subject.values()) if subject else 0.5,
                "file found": files.get(entry.value.path, 0) / 2,
            }

        touched = {at for term in meant for at in self._holders.get(term, ())}
        scored = [(self._entries[at], by_words(self._entries[at])) for at in among if at in touched]
        # A value that many migrations repeat must not fill the list.
        distinct = {(e.text, e.value.setting): (e, s) for e, s in sorted(scored, key=lambda p: sum(p[1].values()))}
        best = sorted(distinct.values(), key=lambda pair: -sum(pair[1].values()))[:_SHORTLIST]
        for entry, signs in best:
            signs["name unsaid"] = min(3, len(set(entry.name) - meant.keys() - generic)) / 3
            if self._models:
                labels = " ".join(words_of(" ".join(reversed(entry.value.labels))))
                ours = self._models.embed([" ".join(said), " ".join(said), text])
                cosines = (ours * self._models.embed([entry.text, entry.remarks, labels])).sum(axis=1).tolist()
                signs |= zip(("name alike", "line alike", "labels alike"), cosines, strict=True)
        return [(entry.value, signs) for entry, signs in best]
