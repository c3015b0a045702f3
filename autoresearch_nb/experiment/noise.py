"""Whether a candidate is better than the incumbent, from as few readings as will tell.

Values here are turned so that higher is better. Noise is estimated only from repeats of the same code. A candidate that
looks good is read in turn with the incumbent, so that drift reaches both alike, and stray readings are set aside.
"""

import itertools
import math
import random
import statistics
from collections.abc import Generator, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Literal

Side = Literal["candidate", "incumbent"]

MAX_READINGS = 13
"""For one candidate, counting those of the incumbent that it causes."""

_WINDOW = 6  # the incumbent's readings that are recent enough to compare with
_REFRESH = 6  # readings of other code after which the incumbent is read again
_GROUPS = 20
_PROMISING = 0.55  # in standard deviations: a candidate below this is not read again
_SURE = 2.4  # in standard errors
_SMALLEST = 1.75  # in standard deviations: a gain inside the spread of the readings is not kept
_LIKELY = 2.0
_STRAY = 4.0


@dataclass(frozen=True)
class Noise:
    groups: tuple[tuple[float, ...], ...] = ()
    """Earlier repeats: each group is of one code, and close in time."""
    current: tuple[float, ...] = ()
    """The incumbent's readings that are in no group yet."""
    recent: tuple[float, ...] = ()
    """The incumbent's latest readings."""
    age: int = 0

    @classmethod
    def of(cls, baseline: Sequence[float]) -> "Noise":
        return cls(current=tuple(baseline), recent=tuple(baseline[-_WINDOW:]))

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
        grown = replace(self, current=(*self.current, value), recent=(*self.recent, value)[-_WINDOW:], age=0)
        return replace(grown.with_repeats(grown.current), current=()) if len(grown.current) >= _WINDOW else grown

    def with_repeats(self, values: Sequence[float]) -> "Noise":
        return replace(self, groups=(*self.groups, tuple(values))[-_GROUPS:]) if len(values) > 1 else self

    def margin(self, confidence: float, *counts: int) -> float:
        """`confidence` standard errors of a difference of means, widened as Student's t is for a rough sigma."""
        sigma, freedom = self.spread
        z, n = confidence, max(freedom, 1)
        t = z + (z**3 + z) / (4 * n) + (5 * z**5 + 16 * z**3 + 3 * z) / (96 * n**2)
        return t * sigma * math.sqrt(sum(1 / count for count in counts))


def _without_strays(values: Sequence[float], sigma: float) -> list[float]:
    middle = statistics.median(values)
    return [value for value in values if abs(value - middle) <= _STRAY * sigma * (0.7 if len(values) == 2 else 1)]


@dataclass(frozen=True)
class Verdict:
    is_better: bool
    value: float
    gain: float
    within_noise: bool
    noise: Noise
    """With what was learnt, for the same incumbent."""
    repeats: tuple[float, ...]
    """The candidate's readings without the first, which was singled out for being good."""

    def promoted(self) -> Noise:
        """The noise once the candidate has become the incumbent."""
        noise = self.noise.with_repeats(self.noise.current)
        return replace(noise, current=(), recent=self.repeats or (self.value,), age=0)


def compare(noise: Noise, *, cap: int = MAX_READINGS, min_delta: float = 0.0) -> Generator[Side, float, Verdict]:
    """Yields which side to read next, and is sent the reading."""
    values = [(yield "candidate")]
    if not noise.sigma:
        gain = values[0] - noise.level
        return Verdict(gain > min_delta, values[0], gain, False, noise, ())
    noise, spent = replace(noise, age=noise.age + 1), 1
    if cap > 1 and (noise.age > _REFRESH or len(noise.recent) < 3):
        noise, spent = noise.with_incumbent((yield "incumbent")), 2
    while True:
        # A candidate that never varies says nothing of how much the incumbent does.
        learnt = noise.with_repeats(values[1:]) if len(set(values)) > 1 else noise
        (value, count), (level, references) = learnt.centre(values), learnt.centre(noise.recent)
        gain, is_last = value - level, spent >= cap
        # Three readings, of which all but one are ahead by themselves: one stray reading cannot win.
        is_backed = len(values) >= 3 and sorted(values)[1] - level > learnt.sigma
        needed = max(learnt.margin(_SURE, count, references), _SMALLEST * noise.sigma)
        is_better = gain > max(min_delta, needed) and is_backed
        if is_last and cap < 7:  # the user has traded certainty for time
            is_better = gain > max(min_delta, _LIKELY * learnt.sigma * math.sqrt(1 / count + 1 / references))
        # Two readings far apart leave open which of them is the stray one.
        hope = max(values) - level if len(values) == 2 and count < 2 else gain
        bar = learnt.sigma * (_PROMISING + 0.17 * (len(values) - 1))
        if is_better or is_last or hope <= max(min_delta, bar):
            within = not is_better and abs(gain) <= needed
            return Verdict(is_better, value, gain, within, learnt, tuple(values[1:]))
        if spent + 1 < cap:
            noise, spent = noise.with_incumbent((yield "incumbent")), spent + 1
        values.append((yield "candidate"))
        spent += 1


@dataclass(frozen=True)
class Rates:
    false_keeps: float
    """Of 40 changes that do nothing."""
    found: float
    """The share of gains of three standard deviations."""
    readings: float
    """For a change that does nothing."""


@cache
def simulate(
    cap: int, baseline: int, *, runs: int = 25, drift: float = 0.0, strays: float = 0.0, side: int = 0
) -> Rates:
    """How the test fares on Gaussian noise of 1. Stray readings are 10 off, toward `side` or else either way."""
    chance, clock = random.Random(0), 0

    def reading(truth: float) -> float:
        nonlocal clock
        clock += 1
        stray = 10 * (side or chance.choice((-1, 1))) if chance.random() < strays else 0
        return truth + chance.gauss() + drift * clock + stray

    def play(effects: Sequence[float]) -> tuple[list[bool], int]:
        noise, truth, kept = Noise.of([reading(0) for _ in range(baseline)]), 0.0, []
        began = clock
        for effect in effects:
            test = compare(noise, cap=cap)
            try:
                wanted = next(test)
                while True:
                    wanted = test.send(reading(truth + effect * (wanted == "candidate")))
            except StopIteration as end:
                verdict: Verdict = end.value
            noise, truth = (verdict.promoted(), truth + effect) if verdict.is_better else (verdict.noise, truth)
            kept.append(verdict.is_better)
        return kept, clock - began

    idle = [play([0] * 40) for _ in range(runs)]
    mixed = [play(([0] * 4 + [3] + [0] * 3) * 5)[0][4::8] for _ in range(runs)]
    return Rates(
        false_keeps=statistics.fmean(sum(kept) for kept, _ in idle),
        found=statistics.fmean(itertools.chain(*mixed)),
        readings=statistics.fmean(readings / 40 for _, readings in idle),
    )
