"""A measured figure, its target, and the inputs that figures are measured on.

The data folder holds these. Tables are tab-separated, with a header. docs/benchmarks.md credits their sources.

    grounding/django.tsv                              topic, file
    conflicts/{worldvista,uav,broker}.tsv             id, text
    conflicts/{worldvista,uav,broker}-conflicts.tsv   id1, id2
    conflicts/statement-pairs.tsv                     label ("contradiction" or other), a, b
    conflicts/consistent-spec.txt                     a statement on each line
    documents/                                        a folder of Markdown for each set
    results-logs/                                     loops' logs, and their right values in expected.tsv
"""

import csv
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path


class CannotMeasureError(Exception):
    """An input or a program that a benchmark needs is missing."""


@dataclass(frozen=True)
class Figure:
    name: str
    value: float
    at_least: float | None = None
    at_most: float | None = None
    detail: str = ""

    @property
    def is_met(self) -> bool:
        too_low = self.at_least is not None and self.value < self.at_least
        return not too_low and (self.at_most is None or self.value <= self.at_most)

    def __str__(self) -> str:
        bounds = {">=": self.at_least, "<=": self.at_most}
        target = " ".join(f"{sign} {bound:g}" for sign, bound in bounds.items() if bound is not None)
        verdict = "" if not target else "ok" if self.is_met else "MISSED"
        return f"{self.name:<46}{self.value:>8.3g}  {target:<9}{verdict:<8}{self.detail}".rstrip()


def read_lines(path: Path) -> list[str]:
    if not path.is_file():
        raise CannotMeasureError(f"{path} does not exist. benchmarks/figures.py lists what the data folder holds.")
    return [line for line in path.read_text(encoding="utf-8").splitlines() if line.strip()]


def read_rows(path: Path) -> list[dict[str, str]]:
    return list(csv.DictReader(read_lines(path), delimiter="\t", quoting=csv.QUOTE_NONE))


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start
