"""How well conflicts are found.

Lists are shuffled, and a pair is judged on its own. Most conflicts in worldvista and uav are small edits of one
sentence, so plain word overlap (Jaccard from 0.6) does well on them. Those in broker take reasoning.
"""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import autoresearch_nb as ar
from autoresearch_nb.offline.local_models import Models, load_models
from benchmarks.figures import CannotMeasureError, Figure, read_lines, read_rows

OWN_DATA = Path(__file__).parent / "data"

Pairs = set[frozenset[str]]


@dataclass(frozen=True)
class Tally:
    right: int
    false: int
    wanted: int

    @classmethod
    def of(cls, found: Sequence[bool], labels: Sequence[bool]) -> "Tally":
        right = sum(one and other for one, other in zip(found, labels, strict=True))
        return cls(right, sum(found) - right, sum(labels))

    @property
    def precision(self) -> float:
        return self.right / max(1, self.right + self.false)

    @property
    def recall(self) -> float:
        return self.right / max(1, self.wanted)

    @property
    def f1(self) -> float:
        return 2 * self.right / max(1, self.right + self.false + self.wanted)

    def __str__(self) -> str:
        return f"{self.right} of {self.wanted} found, {self.false} false"


def models() -> Models:
    loaded, problem = load_models(lambda progress: None)
    if loaded is None:
        raise CannotMeasureError(f"The figures need the embedded models, but {problem}.")
    return loaded


def _shuffled_conflicts(statements: dict[str, str], shuffle: int) -> tuple[Pairs, Pairs]:
    """The ids in the first tier, and in both. The lists put most conflicts side by side, so order must tell nothing."""
    ids = random.Random(shuffle).sample(list(statements), len(statements))
    found = ar.find_conflicts([statements[name] for name in ids], unsure=True)
    tiers = {frozenset((ids[a], ids[b])): tier for a, b, tier in found[["a", "b", "tier"]].to_numpy()}
    return {pair for pair, tier in tiers.items() if tier == "conflict"}, set(tiers)


def consistent_specs(data: Path) -> Iterator[Figure]:
    models()
    for path in (data / "conflicts/consistent-spec.txt", *sorted(OWN_DATA.glob("*-spec.txt"))):
        statements = {str(number): line for number, line in enumerate(read_lines(path))}
        sure, both = _shuffled_conflicts(statements, 0)
        detail = f"{len(statements)} statements; {len(both - sure)} more worth a look"
        yield Figure(f"{path.stem}: false alarms", len(sure), at_most=2, detail=detail)


def statement_pairs(data: Path) -> Iterator[Figure]:
    models()
    for path in (data / "conflicts/statement-pairs.tsv", *sorted(OWN_DATA.glob("*-pairs.tsv"))):
        rows = read_rows(path)
        found = [_shuffled_conflicts({"a": row["a"], "b": row["b"]}, at) for at, row in enumerate(rows)]
        labels = [row["label"] == "contradiction" for row in rows]
        sure, both = (Tally.of([bool(each[tiers]) for each in found], labels) for tiers in (0, 1))
        target = None if path.parent == OWN_DATA else 0.85
        yield Figure(f"{path.stem}: precision", sure.precision, at_least=target, detail=f"{sure}; both tiers: {both}")
        yield Figure(f"{path.stem}: recall", sure.recall, at_least=target)


def requirement_lists(data: Path) -> Iterator[Figure]:
    models()
    for name, target in {"worldvista": 0.88, "uav": 0.88, "broker": None}.items():
        statements = {row["id"]: row["text"] for row in read_rows(data / f"conflicts/{name}.tsv")}
        wanted = {frozenset(row.values()) for row in read_rows(data / f"conflicts/{name}-conflicts.tsv")}
        runs = _shuffled_conflicts(statements, 0)
        sure, both = (Tally(len(found & wanted), len(found - wanted), len(wanted)) for found in runs)
        yield Figure(f"{name}: F1", sure.f1, at_least=target, detail=f"{sure}; both tiers: {both}")
