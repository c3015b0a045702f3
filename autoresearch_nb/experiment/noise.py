"""What is known of a metric's noise. It comes only from repeats of the same code, turned so that higher is better."""

import itertools
import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

READINGS = 13
"""The usual limit for one candidate, counting those of the incumbent that it causes."""

SLOW = 30  # seconds, from which a reading is worth saving
WARY = 10  # candidates
WINDOW = 6  # the incumbent's readings that are recent enough to compare with

_GROUPS = 20
_STRAY = 4.0
_UNSTEADY = 0.02  # of the metric


@dataclass(frozen=True)
class Noise:
    groups: tuple[tuple[float, ...], ...] = ()
    """Earlier repeats: each group is of one code, and close in time."""
    current: tuple[float, ...] = ()
    """The incumbent's readings that are in no group yet."""
    recent: tuple[float, ...] = ()
    """The incumbent's latest readings."""
    age: int = 0
    """Candidates since the incumbent was read."""
    read_at: float = 0.0
    """When that was, or 0 if it is not known."""
    wary: int = 0
    """For how many more candidates an earlier reading is no guide, since the level has lately moved."""
    has_drifted: bool = False
    place: str = ""
    """The worker and the device of the incumbent's latest readings."""

    @classmethod
    def of(cls, baseline: Sequence[float]) -> "Noise":
        return cls(current=tuple(baseline), recent=tuple(baseline[-WINDOW:]))

    @cached_property
    def spread(self) -> tuple[float, int]:
        """The standard deviation of one reading, and its degrees of freedom."""
        groups = [group for group in (*self.groups, self.current) if len(group) > 1]
        gaps = [abs(a - b) for group in groups for a, b in itertools.combinations(group, 2)]
        if not any(gaps):
            return 0.0, 0
        rough = statistics.median(gaps) / 0.954  # the median gap between two Gaussian readings
        cleaned = [_without_strays(group, rough) if rough else list(group) for group in groups]
        cleaned = [group for group in cleaned if len(group) > 1]
        freedom = sum(len(group) - 1 for group in cleaned)
        squares = sum((a - b) ** 2 / len(group) for group in cleaned for a, b in itertools.combinations(group, 2))
        return (math.sqrt(squares / freedom), freedom) if squares else (max(gaps), 1)

    @property
    def sigma(self) -> float:
        return self.spread[0]

    @property
    def level(self) -> float:
        return self.centre(self.recent)[0]

    def centre(self, values: Sequence[float]) -> tuple[float, int]:
        """The mean of the readings that agree, and their number."""
        kept = _without_strays(values, self.sigma) if self.sigma else values[:1]
        return (statistics.fmean(kept), len(kept)) if kept else (statistics.median(values), 1)

    def with_incumbent(self, value: float) -> "Noise":
        grown = replace(self, current=(*self.current, value), recent=(*self.recent, value)[-WINDOW:], age=0)
        return replace(grown.with_repeats(grown.current), current=()) if len(grown.current) >= WINDOW else grown

    def moved_to(self, value: float) -> "Noise":
        """After the incumbent has read otherwise than it always had."""
        return replace(self, groups=(), current=(), recent=(value,), wary=WARY, has_drifted=True)

    def with_repeats(self, values: Sequence[float]) -> "Noise":
        return replace(self, groups=(*self.groups, tuple(values))[-_GROUPS:]) if len(values) > 1 else self

    def margin(self, confidence: float, *counts: int) -> float:
        """`confidence` standard errors of a difference of means."""
        sigma, freedom = self.spread
        return student(confidence, freedom) * sigma * math.sqrt(sum(1 / count for count in counts))


def student(z: float, freedom: float) -> float:
    """A normal quantile, widened as Student's t is for a rough sigma."""
    n = max(freedom, 1)
    return z + (z**3 + z) / (4 * n) + (5 * z**5 + 16 * z**3 + 3 * z) / (96 * n**2)


def _without_strays(values: Sequence[float], sigma: float) -> list[float]:
    middle = statistics.median(values)
    return [value for value in values if abs(value - middle) <= _STRAY * sigma * (0.7 if len(values) == 2 else 1)]


def steadying_advice(baseline: Sequence[float]) -> list[str]:
    """What to do about readings that vary enough to hide small gains."""
    level, spread = abs(statistics.median(baseline)), statistics.pstdev(baseline)
    if spread <= _UNSTEADY * level:
        return []
    return [
        f"The same code gave from {plain(min(baseline))} to {plain(max(baseline))}, which can hide a small gain. "
        "To steady a timing: warm up first, repeat the work and print the fastest time, count CPU time "
        "(`time.process_time`), fix the number of threads (`OMP_NUM_THREADS=1`), and close other programs. "
        "To steady a score: average it over several seeds, or more data."
    ]


def plain(value: float, digits: int = 3) -> str:
    """Rounded, and written out unless it is tiny or huge: 120, not 1.2e+02."""
    return f"{float(f'{value:.{digits}g}'):.12g}"
