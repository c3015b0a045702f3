"""Ranks a project's files for a text: BM25 over the words inside identifiers, with credit for paths and definitions."""

import itertools
import math
import re
import threading
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from autoresearch_nb.offline.words import split_words, stem, stem_list, terms
from autoresearch_nb.project.files import Role, Stamp, in_scope, own_and_named, read_unredacted, role

Scores = NDArray[np.float64]

_K1, _B = 1.2, 0.6
_ROLE_WEIGHTS = {
    "source": 1,
    "config": 0.7,
    "docs": 0.55,
    "example": 0.55,
    "test": 0.5,
    "changelog": 0.4,
    "migration": 0.4,
}
_ONLY_NAMES = bytes(byte if byte > 127 or chr(byte).isalnum() or byte == ord("_") else ord(" ") for byte in range(256))
_COMPOUND = re.compile(r"\b\w*(?:[a-z][A-Z]|[A-Z]{2}[a-z]{2}|[^\W_]_+[^\W_])\w*")
_DEFINES = (
    r"(?m)^\W*(?:export |async |pub |public )*(?:class|def|function|func(?: \([^)]*\))?|type|fn|const|interface)"
    r" {0}\b|^{0} *[:=]"
)


@dataclass(frozen=True)
class Hit:
    path: str
    score: float


class Index:
    """Which identifiers each file holds, and how often. One is split into words only when a query needs it."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.paths: list[str] = []
        self._stamps: dict[str, Stamp] | None = None
        self._bags: dict[str, tuple[Stamp, NDArray[np.int32], NDArray[np.int32]]] = {}
        self._ids: dict[bytes, int] = defaultdict(itertools.count().__next__)
        self._counts: dict[str, Scores] = {}
        self._lock = threading.RLock()

    def refresh(self, stamps: dict[str, Stamp]) -> "Index":
        """Read the files that are new or changed."""
        with self._lock:
            if stamps != self._stamps:
                known = self._bags
                self._bags = {
                    path: known[path] if path in known and known[path][0] == stamp else (stamp, *self._read(path))
                    for path, stamp in stamps.items()
                }
                self._join()
                self._stamps = stamps
        return self

    def _read(self, path: str) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
        bag = Counter(read_unredacted(self.root, path).encode(errors="replace").translate(_ONLY_NAMES).split())
        ids = np.fromiter(map(self._ids.__getitem__, bag), np.int32, len(bag))
        return ids, np.fromiter(bag.values(), np.int32, len(bag))

    def _join(self) -> None:
        bags = {path: bag for path, bag in self._bags.items() if len(bag[1])}
        self.paths = list(bags)
        nothing = np.zeros(0, np.int32)
        self._entry_names = np.concatenate([nothing, *(ids for _, ids, _ in bags.values())])
        self._entry_counts = np.concatenate([nothing, *(counts for *_, counts in bags.values())])
        sizes = [len(ids) for _, ids, _ in bags.values()]
        self._entry_files = np.repeat(np.arange(len(bags), dtype=np.int32), sizes)
        lengths = np.bincount(self._entry_files, self._entry_counts, len(bags))
        self._damping = _K1 * (1 - _B + _B * lengths / (lengths.mean() if bags else 1))
        self._weights = np.array([_ROLE_WEIGHTS[role(path)] for path in self.paths])
        self._names = list(self._ids)
        self._all_names = b"\n".join(self._names).lower()
        self._name_ends = np.cumsum([len(name) + 1 for name in self._names])
        self._counts = {}

    def _occurrences(self, term: str, *, exact: bool = False) -> Scores:
        """How often each file has the stem as a word, alone or inside a name; or exactly this name."""
        key = f"={term}" if exact else term
        with self._lock:
            if key not in self._counts:
                if len(self._counts) > 300:
                    self._counts.clear()
                wanted = np.zeros(len(self._names), bool)
                wanted[self._names_with(term, exact=exact)] = True
                entries = np.flatnonzero(wanted[self._entry_names])
                counts = np.bincount(self._entry_files[entries], self._entry_counts[entries], len(self.paths))
                self._counts[key] = counts.astype(float)
            return self._counts[key]

    def _names_with(self, term: str, *, exact: bool) -> list[int]:
        if exact:
            return [self._ids[term.encode()]] if term.encode() in self._ids else []
        root = re.escape(term.removesuffix("y") or term)  # "retry" must find "retries"
        starts = [match.start() for match in re.finditer(root.encode(errors="replace"), self._all_names)]
        candidates = np.unique(np.searchsorted(self._name_ends, starts, side="right")).tolist()
        return [at for at in candidates if term in _stems(self._names[at].decode(errors="replace"))]

    def stamp(self, path: str) -> Stamp:
        return self._bags[path][0]

    def rarity(self, term: str, *, exact: bool = False) -> float:
        holders = np.count_nonzero(self._occurrences(term, exact=exact))
        return math.log(1 + (len(self.paths) - holders + 0.5) / (holders + 0.5))

    def holders(self, term: str, *, exact: bool = False) -> list[str]:
        """The files that have a stem, or exactly a name, those with the most first."""
        counts = self._occurrences(term, exact=exact)
        return [self.paths[at] for at in sorted(np.flatnonzero(counts), key=lambda at: -counts[at] * self._weights[at])]

    def has_word(self, term: str, part: Role | None = None) -> bool:
        """Whether a file, of one role if that is given, has the stem in its text or in its own name."""
        named = (self.paths[at] for at in np.flatnonzero(self._in_path(term) == 1))
        return any(part in (None, role(path)) for path in itertools.chain(self.holders(term), named))

    def files_with(self, name: str, part: Role = "source") -> list[str]:
        """The files of one role that have exactly this name in them, those with the most first."""
        return [path for path in self.holders(name, exact=True) if role(path) == part]

    def rank(self, text: str, limit: int, scope: Sequence[str] = ()) -> list[Hit]:
        with self._lock:
            names = list(dict.fromkeys(_COMPOUND.findall(text)))
            scores = np.zeros(len(self.paths))
            for term, exact in [*((term, False) for term in terms(text)), *((name, True) for name in names)]:
                counts = self._occurrences(term, exact=exact)
                weight = self.rarity(term, exact=exact) * (0.4 if term in stem_list("light") else 1)
                scores += weight * counts * (_K1 + 1) / (counts + self._damping)
                if not exact:
                    scores += weight * self._in_path(term)
            for name in dict.fromkeys(names + re.findall(r"(?<=\w )[A-Z]\w+|\b\w+(?=\()", text)):
                for path in self.definers(name):
                    scores[self.paths.index(path)] += 1.5 * self.rarity(name, exact=True)
            scores *= self._weights
            allowed = set(in_scope(self.root, self.paths, scope))
            order = (at for at in np.argsort(-scores, kind="stable") if self.paths[at] in allowed)
            return [Hit(self.paths[at], float(scores[at])) for at in itertools.islice(order, limit) if scores[at] > 0]

    def _in_path(self, term: str) -> Scores:
        key = f"/{term}"
        if key not in self._counts:
            parts = (path.rpartition("/") if term[:-1] in path.lower() else ("", "", "") for path in self.paths)
            credit = [1.0 if term in _stems(name) else 0.6 * (term in _stems(folder)) for folder, _, name in parts]
            self._counts[key] = np.array(credit)
        return self._counts[key]

    def definers(self, name: str) -> list[str]:
        """The source files that define a class, function or constant of this name, if only a few do."""
        pattern = re.compile(_DEFINES.format(re.escape(name)))
        sources = self.files_with(name)[:40]
        found = [path for path in sources if _defines(self.root, path, self._bags[path][0], pattern, name)]
        return found if len(found) <= 5 else []


@lru_cache(maxsize=10_000)
def _defines(root: Path, path: str, stamp: Stamp, pattern: re.Pattern[str], name: str) -> bool:
    return any(name in line and pattern.search(line) for line in read_unredacted(root, path).split("\n"))


@lru_cache(maxsize=100_000)
def _stems(name: str) -> frozenset[str]:
    return frozenset(map(stem, split_words(name)))


@lru_cache(maxsize=3)
def _index(root: Path, named: tuple[str, ...]) -> Index:
    return Index(root)


def index_of(root: Path, scope: Sequence[str] = ()) -> Index:
    """An index of the project as it is now, with any of our own output that the scope names.

    What has not changed since the last call is not read again.
    """
    own, named = own_and_named(root, scope)
    return _index(root, tuple(scope) if named else ()).refresh(own | named)
