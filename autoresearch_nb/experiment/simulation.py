"""How a comparison fares on made-up readings."""

import itertools
import random
import statistics
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache

from autoresearch_nb.experiment.comparison import (
    Comparison,
    Rules,
    Sample,
    Side,
    Verdict,
    compare,
    scale_of,
)
from autoresearch_nb.experiment.job_noise import JobNoise
from autoresearch_nb.experiment.noise import READINGS, Noise

Test = Callable[[Noise, Rules], Comparison]


@dataclass(frozen=True)
class Rates:
    false_keeps: float
    """Of 40 changes that do nothing."""
    found: float
    """The share of gains of three standard deviations."""
    readings: float
    """For a change that does nothing."""


def decide(comparison: Comparison, read: Callable[[Side], Sample]) -> Verdict:
    try:
        side = next(comparison)
        while True:
            side = comparison.send(read(side))
    except StopIteration as end:
        verdict: Verdict = end.value
        return verdict


@cache
def simulate(
    cap: int,
    baseline: int,
    *,
    runs: int = 25,
    drift: float = 0.0,
    strays: float = 0.0,
    side: int = 0,
    test: Test = compare,
    jobs: int = 1,
) -> Rates:
    """Gaussian noise of 1, read once a second. Stray readings are 10 off, toward `side` or else either way.

    With `jobs`, each reads at a level of its own, up to 3 off, and a gain is confirmed as the loop does it.
    """
    chance, clock = random.Random(0), 0

    def reading(truth: float) -> Sample:
        nonlocal clock
        clock += 1
        stray = 10 * (side or chance.choice((-1, 1))) if chance.random() < strays else 0
        return Sample(truth + chance.gauss() + drift * clock + stray, clock / jobs)

    def attempt(noise: Noise, truth: float, effect: float, *, is_confirmation: bool = False) -> Verdict:
        return decide(
            test(noise, Rules(cap, is_confirmation=is_confirmation)),
            lambda wanted: reading(truth + effect * (wanted == "candidate")),
        )

    def play_in_jobs(effects: Sequence[float]) -> tuple[list[bool], int]:
        alone, truth, best = Noise.of([reading(0).value for _ in range(baseline)]), 0.0, 0
        shared, kept, began = JobNoise(), list[bool](), clock
        levels = [chance.uniform(-3, 3) for _ in range(jobs)]
        for first in range(0, len(effects), jobs):
            views = [(shared.of(slot, best, alone), best, truth) for slot in range(jobs)]
            for slot, effect in enumerate(effects[first : first + jobs]):
                noise, parent, was = views[slot]
                verdict = attempt(noise, was + levels[slot], effect)
                shared.learn(slot, parent, noise, verdict.noise)
                if verdict.is_promising:
                    verdict = attempt(alone, truth, effect, is_confirmation=True)
                    alone = verdict.promoted() if verdict.is_better else verdict.noise
                truth, best = truth + effect * verdict.is_better, best + verdict.is_better
                kept.append(verdict.is_better)
        return kept, clock - began

    def play(effects: Sequence[float]) -> tuple[list[bool], int]:
        if jobs > 1:
            return play_in_jobs(effects)
        noise, truth, kept = Noise.of([reading(0).value for _ in range(baseline)]), 0.0, []
        began = clock
        for effect in effects:
            verdict = attempt(noise, truth, effect)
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


def expect(baseline: Sequence[float], rules: Rules, test: Test) -> tuple[int, Rates | None]:
    """The most readings for a candidate, and how the test fares with them if the baseline has any noise."""
    noise = Noise.of(baseline)
    cap = rules.limit(scale_of(noise))
    runs = 25 if cap <= READINGS else 5  # someone is waiting, and long comparisons are slow to simulate
    return cap, simulate(cap, len(baseline), runs=runs, test=test) if noise.sigma else None
