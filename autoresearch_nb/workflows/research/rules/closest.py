"""The classes and functions that have most of a question's words, for when none is named after it."""

import math
import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import PurePosixPath

import numpy as np

from autoresearch_nb._util.text import join
from autoresearch_nb.engine.forms import Evidence
from autoresearch_nb.offline.words import split_words
from autoresearch_nb.project.files import role
from autoresearch_nb.project.mentions import is_a_type, is_only_types, occurrences
from autoresearch_nb.project.search import Scores
from autoresearch_nb.project.subjects import Word
from autoresearch_nb.workflows.research.rules.site import Project

_TO_DO = re.compile(r"\b(?:TODO|FIXME|XXX)\b")
_FILES = 12
_ENOUGH = 0.45
"""Of a score that is 1 for a name with every word."""
_SHORT = 40
"""A longer definition has more words by chance."""


@dataclass(frozen=True)
class Near:
    name: str
    at: Evidence
    has: tuple[str, ...]
    score: float
    is_whole: bool
    is_named: bool
    """Whether its own name has any of the words."""
    is_described: bool
    """Whether its name and the first sentence about it have every word."""

    @property
    def is_telling(self) -> bool:
        """Two words meet in the body of a function by chance."""
        return len(self.has) > 2 or (self.is_whole and self.is_named)

    def sentence(self, project: Project) -> str:
        words, summary = join([f'"{word}"' for word in self.has]), project.summary(self.at)
        has = f"`{self.name}` has the {'words' if self.has[1:] else 'word'} {words}"
        return f'{has}, and says: "{summary}"' if summary else f"{has}."


def rarity(project: Project, words: Sequence[Word]) -> Scores:
    """Each word's share of what the words say, which is larger for one that few files have."""
    index = project.index
    weights = np.array([math.log(2 + len(index.paths) / (1 + np.count_nonzero(occurrences(index, w)))) for w in words])
    return np.asarray(weights / weights.sum())


def best_files(project: Project, words: Sequence[Word], parts: dict[str, float], limit: int) -> list[str]:
    """Those with most of the words. `parts` weighs a file by its role."""
    index = project.index
    fit = np.array([parts.get(role(path), 0.0) for path in index.paths], float)
    counts = (occurrences(index, word) for word in words)
    shares = zip(rarity(project, words), counts, strict=True)
    fit *= sum(weight * ((each > 0) + each / (each + 5) / 2) for weight, each in shares)
    ranked = (index.paths[at] for at in np.argsort(-fit, kind="stable") if fit[at])
    return list(islice(filter(project.allows, ranked), limit))


def lines_with(words: Sequence[Word], lines: Sequence[str]) -> np.ndarray:
    """A row for each word, and a column for each line. A TODO has the words of what is not there."""
    lines = ["" if len(line) > 400 or _TO_DO.search(line) else line for line in lines]
    # The fragment is a quick test that rules out most lines.
    cues = [(word, re.compile(word.fragment)) for word in words]
    return np.array([[bool(cue.search(line.lower())) and word.is_in(line) for line in lines] for word, cue in cues])


def closest(project: Project, asked: Sequence[Word]) -> list[Near]:
    """The best first. A word that no code has is left out, so what is found may lack the very point."""
    sources = [at for at, path in enumerate(project.index.paths) if role(path) == "source"]
    words = [word for word in dict.fromkeys(asked) if occurrences(project.index, word)[sources].any()]
    if not words or len(words) < min(2, len(asked)):
        return []
    paths = [path for path in best_files(project, words, {"source": 1}, _FILES) if not is_only_types(path)]
    found = [near for path in paths for near in _in_file(project, path, words, len(words) == len(set(asked)))]
    found.sort(key=lambda near: -near.score)
    return [near for near in found[:3] if near.score >= max(_ENOUGH, 0.8 * found[0].score)]


def _in_file(project: Project, path: str, words: Sequence[Word], are_all: bool) -> Iterator[Near]:
    """A word counts most in the name, then in the first sentence about it, in its class or file, and in its body."""
    weights, has = rarity(project, words), lines_with(words, project.lines(path))
    outline = project.outline(path)
    starts = [*sorted(body[0] for _, body in outline), math.inf]
    classes = {name.rpartition(".")[0] for name, _ in outline}

    def within(text: str) -> np.ndarray:
        return np.array([word.is_in(text) for word in words])

    for name, body in outline:
        # What a class's methods do is theirs.
        end = int(min(body.stop, starts[bisect_right(starts, body[0])])) if name in classes else body.stop
        inside, short = has[:, body[0] - 1 : end - 1].sum(axis=1), name.rpartition(".")[2]
        at = Evidence(path=path, line=body[0])
        if not inside.any() or short.endswith(("Error", "Exception", "Warning")) or is_a_type(project.line(at)):
            continue
        own, said, around = within(short), within(project.summary(at)), within(f"{PurePosixPath(path).stem} {name}")
        held = said | around | (inside > 0)
        if held.sum() < min(2, len(words)) or not ((own | said).any() or (held.all() and len(words) > 2)):
            continue
        in_body = (0.4 + 0.05 * np.minimum(inside, 4)) * (inside > 0) * min(1.0, math.sqrt(_SHORT / (end - body[0])))
        score = weights @ np.max([own, 0.8 * said, 0.6 * around, in_body], axis=0)
        is_whole = are_all and bool(held.all())
        yield Near(
            name,
            at,
            has=tuple(word.text for word, is_held in zip(words, held, strict=True) if is_held),
            score=float(score + 0.1 * own.sum() / max(1, len(split_words(short)))),
            is_whole=is_whole,
            is_named=bool(own.any()),
            is_described=is_whole and bool(own.any() and (said | around).all()),
        )
