"""How well conflicts and duplicate questions are found."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import autoresearch_nb as ar
from autoresearch_nb.offline.conflicts import duplicates
from autoresearch_nb.offline.local_models import Models, load_models
from benchmarks.figures import CannotMeasureError, Figure, read_lines, read_rows

OWN_DATA = Path(__file__).parent / "data"
_SHUFFLES = 3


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


def _shuffled_conflicts(statements: dict[str, str], shuffle: int) -> set[frozenset[str]]:
    """Conflicting pairs of ids. The labelled lists put most such pairs side by side, so order must tell nothing."""
    ids = random.Random(shuffle).sample(list(statements), len(statements))
    found = ar.find_conflicts([statements[name] for name in ids])
    return {frozenset((ids[a], ids[b])) for a, b in zip(found["a"], found["b"], strict=True)}


def consistent_specs(data: Path) -> Iterator[Figure]:
    models()
    for path in (data / "conflicts/consistent-spec.txt", *sorted(OWN_DATA.glob("*-spec.txt"))):
        statements = {str(number): line for number, line in enumerate(read_lines(path))}
        alarms = max(len(_shuffled_conflicts(statements, shuffle)) for shuffle in range(_SHUFFLES))
        yield Figure(f"{path.stem}: false alarms", alarms, at_most=2, detail=f"{len(statements)} statements")


def statement_pairs(data: Path) -> Iterator[Figure]:
    models()
    for path in (data / "conflicts/statement-pairs.tsv", *sorted(OWN_DATA.glob("*-pairs.tsv"))):
        rows = read_rows(path)
        order = random.Random(0)
        found = [not ar.find_conflicts(order.sample([row["a"], row["b"]], 2)).empty for row in rows]
        tally = Tally.of(found, [row["label"] == "contradiction" for row in rows])
        target = None if path.parent == OWN_DATA else 0.85
        yield Figure(f"{path.stem}: precision", tally.precision, at_least=target, detail=str(tally))
        yield Figure(f"{path.stem}: recall", tally.recall, at_least=target)


def requirement_lists(data: Path) -> Iterator[Figure]:
    models()
    for name, target in {"worldvista": 0.8, "uav": 0.8, "broker": None}.items():
        statements = {row["id"]: row["text"] for row in read_rows(data / f"conflicts/{name}.tsv")}
        wanted = {frozenset(row.values()) for row in read_rows(data / f"conflicts/{name}-conflicts.tsv")}
        runs = [_shuffled_conflicts(statements, shuffle) for shuffle in range(_SHUFFLES)]
        tallies = [Tally(len(found & wanted), len(found - wanted), len(wanted)) for found in runs]
        worst = min(tallies, key=lambda tally: tally.f1)
        yield Figure(f"{name}: F1", worst.f1, at_least=target, detail=str(worst))


def question_pairs(data: Path) -> Iterator[Figure]:
    rows = read_rows(data / "conflicts/question-pairs.tsv")
    found = [any(duplicates([row["a"]], [row["b"]], models())) for row in rows]
    tally = Tally.of(found, [row["label"] == "dup" for row in rows])
    yield Figure("question-pairs: precision", tally.precision, at_least=0.9, detail=str(tally))
    yield Figure("question-pairs: recall", tally.recall, at_least=0.8)
