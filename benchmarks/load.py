"""A simulated timing on a machine whose load doubles and halves over minutes."""

import math
import random
import statistics
from collections.abc import Callable
from dataclasses import dataclass, replace

from autoresearch_nb.experiment.comparison import Rules, Sample, compare
from autoresearch_nb.experiment.gain import measured_gain, pairs_wanted, turns
from autoresearch_nb.experiment.job_noise import JobNoise
from autoresearch_nb.experiment.noise import Noise
from autoresearch_nb.experiment.simulation import Test, decide

Load = Callable[[float], float]
"""How many times as long the work takes, at some second."""


def steps(chance: random.Random) -> Load:
    """Another job starts or ends every one to five minutes."""
    until, level = chance.uniform(0, 180), chance.choice((1, 2))

    def load(now: float) -> float:
        nonlocal until, level
        while now > until:
            until, level = until + chance.uniform(60, 300), 3 - level
        return level

    return load


def ramps(chance: random.Random) -> Load:
    """It doubles over two to five minutes, and halves as fast."""
    half, phase = chance.uniform(120, 300), chance.uniform(0, 2)
    return lambda now: float(2 ** abs((now / half + phase) % 2 - 1))


def waves(chance: random.Random) -> Load:
    """Between half and twice the usual, with a period of four to twelve minutes."""
    period, phase = chance.uniform(240, 720), chance.uniform(0, math.tau)
    return lambda now: float(2 ** math.sin(math.tau * now / period + phase))


def jobs(chance: random.Random) -> Load:
    """After a quiet start, it doubles or halves at random moments, two minutes apart on average, up to four times."""
    until, level = chance.uniform(60, 1200), 1.0

    def load(now: float) -> float:
        nonlocal until, level
        while now > until:
            until, level = until + chance.expovariate(1 / 120), chance.choice((1, 4)) if level == 2 else 2
        return level

    return load


class Machine:
    """A reading takes as long as it says, from half a second to five at first. A proposal takes 1 s to 5 minutes."""

    def __init__(
        self, chance: random.Random, shape: Callable[[random.Random], Load], jitter: float, jobs: int = 1
    ) -> None:
        self.jobs, self.job_noise, self.attempts = jobs, JobNoise(), 0
        self.chance, self.load, self.jitter = chance, shape(chance), jitter
        self.now, self.readings = 0.0, 0
        self.work = self.first_work = 0.5 * 10 ** chance.random()
        self.pace = 150 ** chance.random()
        self.baseline = [-self.read().value for _ in range(6)]
        self.noise, self.rules = Noise.of([-value for value in self.baseline]), Rules(seconds=self.baseline[0])

    def read(self, share: float = 1) -> Sample:
        seconds = self.work * share * self.load(self.now) * self.chance.lognormvariate(0, self.jitter)
        self.now, self.readings = self.now + seconds, self.readings + 1
        return Sample(-seconds, self.now)

    def is_kept(self, share: float, test: Test) -> bool:
        """For a change that takes this share of the incumbent's time."""
        self.now += self.pace * self.chance.uniform(1, 2) / self.jobs
        if self.jobs > 1 and not self.wins_in_a_job(share):
            return False
        rules = replace(self.rules, is_confirmation=self.jobs > 1)
        verdict = decide(test(self.noise, rules), lambda side: self.read(share if side == "candidate" else 1))
        self.noise = verdict.promoted() if verdict.is_better else verdict.noise
        self.work *= share if verdict.is_better else 1
        return verdict.is_better

    def wins_in_a_job(self, share: float) -> bool:
        """The other jobs slow a reading by a quarter to a half, each job by its own amount."""
        self.attempts += 1
        slot, best, began = self.attempts % self.jobs, hash(self.work), self.now
        noise, slower = self.job_noise.of(slot, best, self.noise), 1.25 + 0.25 * slot / self.jobs
        verdict = decide(
            compare(noise, self.rules), lambda side: self.read(slower * (share if side == "candidate" else 1))
        )
        self.job_noise.learn(slot, best, noise, verdict.noise)
        self.now = began + (self.now - began) / self.jobs
        return verdict.is_promising

    def has_true_interval(self) -> bool:
        """Whether the interval of the final gain holds the gain that was really made."""
        pairs, before = [], self.first_work / self.work
        for number in range(pairs_wanted(self.noise, self.rules)):
            values = {is_best: -self.read(1 if is_best else before).value for is_best in turns(number)}
            pairs.append((values[False], values[True]))
        gain = measured_gain(self.noise, self.baseline, pairs, -1)
        return abs(gain.amount - gain.baseline * (1 - 1 / before)) <= (gain.margin or 0)


@dataclass(frozen=True)
class LoadRates:
    false_keeps: float
    """Of 40 changes that do nothing."""
    found: float
    """The share of changes that save a fifth of the time."""
    readings: float
    covered: float
    """The share of final intervals that hold the true gain."""


def under_load(
    shape: Callable[[random.Random], Load], jitter: float, runs: int, seed: int, test: Test = compare, jobs: int = 1
) -> LoadRates:
    chance = random.Random(seed)
    false_keeps, found, readings, covered = [], [], [], []
    for _ in range(runs):
        idle, mixed = Machine(chance, shape, jitter, jobs), Machine(chance, shape, jitter, jobs)
        false_keeps.append(sum(idle.is_kept(1, test) for _ in range(40)))
        readings.append((idle.readings - len(idle.baseline)) / 40)
        found += [mixed.is_kept(share, test) for share in [1, 1, 1, 0.8] * 5][3::4]
        covered.append(mixed.has_true_interval())
    return LoadRates(sum(false_keeps) / runs, statistics.fmean(found), sum(readings) / runs, sum(covered) / runs)
