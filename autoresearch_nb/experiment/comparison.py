"""Whether a candidate is better than the incumbent, from as few readings as will tell. Higher is better here.

Earlier readings of the incumbent can only rule a candidate out, and only while the machine is steady. To win, a
candidate is read in turn with the incumbent.

The usual limit of readings finds gains of 3 standard deviations, and leaves one under 1.8 undecided. A metric whose
readings are equal costs one for each candidate. The tie may have been luck, so the incumbent is read again now and
then.
"""

import itertools
import math
import statistics
from collections.abc import Generator, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, TypeAlias

from autoresearch_nb.experiment.noise import READINGS, SLOW, WARY, WINDOW, Noise, student
from autoresearch_nb.experiment.paired import Estimate, Scale, Series, estimate, sides

Side = Literal["candidate", "incumbent"]
Outcome = Literal["better", "undecided", "same", "worse"]

STALE_SECONDS = 10

_SOUGHT = 3.0  # standard deviations: the gain that the usual number of readings is sure to find
_SOUGHT_SHARE = 0.18  # where that is more than this share of the metric, more readings are allowed
_SLIVER = 0.6  # of the gain that is sought
_MOST_READINGS, _MOST_SECONDS = 100, 1800  # for one candidate, unless the user says otherwise
_SURE, _SURE_IF_SCREENED, _LIKELY = 3.0, 2.0, 2.0  # standard errors, to keep
_HOPELESS, _HOPELESS_IF_SCREENED = 2.5, 3.0  # standard errors below the gain that is sought, to give up
_PROMISING = (0.3, 0.55)  # standard deviations, after one reading and after two
_PROMISING_IN_A_JOB = 2.5  # standard errors
_SURPRISE = 3.0  # standard deviations
_ROUNDING = 1e-13  # of the metric: what another order of the same arithmetic can change
_REFRESH = 7  # candidates
_REMEMBERED = 100  # readings


class Sample(NamedTuple):
    value: float
    time: float = 0.0
    place: str = ""


@dataclass(frozen=True)
class Rules:
    readings: int | None = None
    """The user's limit."""
    min_delta: float = 0.0
    seconds: float = 1.0
    """That a reading takes."""
    is_timed: bool = False
    """The command is known to time something."""
    effort: int = 1
    """Multiplies the limit, for a change that is measured again."""
    is_confirmation: bool = False
    """It has won in a job already. A second win must seldom be lost by chance, so it may have more readings."""

    def limit(self, scale: Scale) -> int:
        """The most readings for one candidate. Half the gain takes four times as many."""
        needed = READINGS * (_SOUGHT * scale.sigma / _SOUGHT_SHARE) ** 2 if scale.is_ratio else 0
        affordable = min(_MOST_READINGS, _MOST_SECONDS / max(self.seconds, 1))
        limit = self.effort * (self.readings or max(READINGS, int(min(needed, affordable))))
        if self.is_confirmation:
            return min(2 * limit, WINDOW) if limit <= WINDOW else 2 * limit
        return limit


@dataclass(frozen=True)
class Verdict:
    outcome: Outcome
    value: float
    """The candidate's, as it was read."""
    gain: float
    noise: Noise
    """With what was learnt, for the same incumbent."""
    repeats: tuple[float, ...]
    """The candidate's readings without the first, which was singled out for being good."""
    estimate: Estimate | None = None
    """None for a metric without noise."""

    @property
    def is_better(self) -> bool:
        return self.outcome == "better"

    @property
    def is_promising(self) -> bool:
        """Enough for a job, whose gain has to win again."""
        found = self.estimate if self.outcome == "undecided" else None
        return self.is_better or bool(found and found.pairs > 3 and found.gap > _PROMISING_IN_A_JOB * found.error)

    def promoted(self) -> Noise:
        """The noise once the candidate has become the incumbent."""
        noise = self.noise.with_repeats(self.noise.current)
        return replace(noise, current=(), recent=self.repeats or (self.value,), age=0)


Comparison: TypeAlias = Generator[Side, Sample, Verdict]
"""Yields which side to read next, and is sent the reading."""


def _groups(noise: Noise) -> list[tuple[float, ...]]:
    """The baseline's readings are few, so the last is held against the first too."""
    return [*noise.groups, noise.current + noise.current[: len(noise.current) > 2]]


def latest_groups(repeats: Sequence[Sequence[float]]) -> tuple[tuple[float, ...], ...]:
    groups = [tuple(group) for group in repeats if len(group) > 1]
    while sum(map(len, groups[1:])) >= _REMEMBERED:
        del groups[0]
    return tuple(groups)


def scale_of(noise: Noise, series: Series = ()) -> Scale:
    return Scale.fit([*_groups(noise), *zip(noise.recent)], sides(series), has_drifted=noise.has_drifted)


def is_exact(noise: Noise) -> bool:
    """Whether the same code has always given the same number."""
    return not noise.has_drifted and not noise.sigma


def compare(noise: Noise, rules: Rules) -> Comparison:
    first = yield "candidate"
    if is_exact(noise):
        gain = first.value - noise.level
        if abs(gain) < min(_ROUNDING * abs(noise.level), 1):  # however large a count is, one more is a gain
            gain = 0.0
        outcome: Outcome = "better" if gain > rules.min_delta else "worse" if gain < 0 else "same"
        return Verdict(outcome, first.value, gain, noise, ())
    if not noise.recent or first.place != noise.place:  # what was read elsewhere says nothing of the level here
        seen = yield "incumbent"
        noise = replace(noise, recent=(seen.value,), age=0, read_at=seen.time, place=seen.place)
    test = _Test(noise, rules, first)
    found = (yield from test.screen()) or (yield from test.alternate())
    return test.verdict(*found)


def _centre(values: Sequence[float], scale: Scale) -> tuple[float, int]:
    """The mean of the readings that agree, and their number."""
    kept = list(itertools.compress(values, scale.agreeing([scale.gap(values[0], value) for value in values])))
    return (statistics.fmean(kept), len(kept)) if kept else (statistics.median(values), 1)


class _Test:
    """One candidate's readings, and the incumbent's beside them."""

    def __init__(self, noise: Noise, rules: Rules, first: Sample) -> None:
        self.noise, self.rules = noise, rules
        self.series, self.time = [(True, first.value)], first.time
        self.scale = self.usual = scale_of(noise, self.series)
        self.is_screened = False

    @property
    def limit(self) -> int:
        return self.rules.limit(self.scale)

    @property
    def left(self) -> int:
        return max(self.limit - len(self.series), 0)

    @property
    def least(self) -> float:
        """`min_delta` on the scale."""
        level, wanted = self.noise.level, self.noise.level + self.rules.min_delta
        return math.inf if self.scale.is_ratio and level * wanted <= 0 else self.scale.gap(level, wanted)

    def read(self, side: Side) -> Generator[Side, Sample, None]:
        value, self.time, _ = yield side
        self.series.append((side == "candidate", value))
        self.scale = scale_of(self.noise, self.series)

    def against_earlier(self) -> Estimate:
        """The candidate against the incumbent's latest readings, which holds only on a steady machine."""
        (old, new), scale = sides(self.series), self.scale
        (level, references), (value, count) = _centre([*self.noise.recent, *old][-WINDOW:], scale), _centre(new, scale)
        return Estimate(scale.gap(level, value), scale.sigma * math.sqrt(1 / count + 1 / references), count, scale)

    def has_moved(self) -> bool:
        """Whether most of the incumbent's new readings are far from its earlier ones."""
        old, _ = sides(self.series)
        if not old:
            return False
        level, references = _centre(self.noise.recent, self.scale)
        shift = statistics.median_low(abs(self.scale.gap(level, value)) for value in old)
        error = self.scale.sigma * math.sqrt(1 + 1 / references)
        return shift > student(_SURPRISE, self.scale.freedom + WINDOW) * error

    def screen(self) -> Generator[Side, Sample, tuple[Outcome, Estimate] | None]:
        """Most changes do nothing, and on a steady machine a reading or two shows that."""
        noise, rules = self.noise, self.rules
        if self.left and (
            noise.wary or rules.is_timed or rules.effort > 1 or rules.is_confirmation or self.limit > READINGS
        ):
            return None
        is_stale = self.time - noise.read_at > max(STALE_SECONDS, 2 * (noise.age + 2) * rules.seconds)
        is_stale |= noise.age >= _REFRESH or len(noise.recent) < 3
        while not self.has_moved():
            found, (old, new) = self.against_earlier(), sides(self.series)
            is_far_behind = found.gap < -_SURPRISE * self.scale.sigma  # or else the machine has become busier
            is_low = found.gap <= max(_PROMISING[len(new) > 1] * self.scale.sigma, self.least - found.error)
            is_backed = found.pairs == len(new) and (not is_far_behind or len(new) > 1 or rules.seconds > SLOW)
            if self.left and not old and (is_stale or is_far_behind):
                yield from self.read("incumbent")
            elif not self.left or (is_low and is_backed):
                return ("better" if self.is_ahead(found) else self.loss(found)), found
            elif len(new) > 1 and self.limit > WINDOW:
                self.is_screened = True
                break
            else:
                yield from self.read("candidate" if old or len(new) == 1 else "incumbent")
        return None

    def alternate(self) -> Generator[Side, Sample, tuple[Outcome, Estimate]]:
        while True:
            if self.left:
                yield from self.read("incumbent" if self.series[-1][0] else "candidate")
            found = estimate(self.series, self.scale)
            if self.is_ahead(found):
                return "better", found
            # One stray reading, or a change of load between two, can make two pairs look like a loss.
            needed = max(7 if self.rules.is_confirmation else 3 if found.is_loss else 1, (len(self.series) - 1) // 2)
            if self.is_screened and not self.has_moved():
                found, needed = found if not self.left else self.against_earlier(), len(self.series) // 3 + 1
            if not self.left or (found.pairs >= needed and self.is_hopeless(found)):
                return self.loss(found), found

    def is_ahead(self, found: Estimate) -> bool:
        if found.gap <= self.least:
            return False
        if self.limit <= WINDOW:  # the user has traded certainty for time
            return not self.left and found.gap > (1 if self.rules.is_confirmation else _LIKELY) * found.error
        # An early look is one of many, so it must be surer. With three readings of each, a stray one cannot win.
        confidence = (_SURE_IF_SCREENED if self.is_screened else _SURE) * (self.limit / len(self.series)) ** 0.1
        # A few readings that happen to agree must not pass off a sliver as a gain. More readings lower this bar.
        is_sizable = found.gap > _SLIVER * self.sought
        return found.pairs >= (5 if self.left else 4) and found.gap > found.margin(confidence) and is_sizable

    @property
    def sought(self) -> float:
        """The gain that the readings that are allowed are sure to show."""
        sigma = self.scale.sigma
        if self.usual.is_ratio == self.scale.is_ratio:
            sigma = min(sigma, self.usual.sigma or sigma)
        sought = _SOUGHT * sigma * math.sqrt(READINGS / max(self.limit, READINGS))
        return min(sought, _SOUGHT_SHARE) if self.scale.is_ratio else sought

    def is_hopeless(self, found: Estimate) -> bool:
        """Whether the gain is surely less than the readings that are allowed could show."""
        if not self.scale.freedom:
            return False
        confidence = _HOPELESS_IF_SCREENED if self.is_screened or self.rules.is_confirmation else _HOPELESS
        return found.gap + confidence * found.error <= self.least + self.sought

    def loss(self, found: Estimate) -> Outcome:
        """What becomes of a candidate that has not won."""
        if found.is_loss:
            return "worse"
        is_open = not self.left and not self.is_hopeless(found)
        return "undecided" if found.gap > self.least + (0 if is_open else found.error) else "same"

    def verdict(self, outcome: Outcome, found: Estimate) -> Verdict:
        (old, new), noise, has_moved = sides(self.series), self.noise, self.has_moved()
        repeats = new[1:] if len(new) > 2 else new
        # A candidate that never varies says nothing of how much the incumbent does.
        learnt = [repeats if len(set(new)) > 1 else [], old if has_moved or noise.wary else [*noise.recent[-1:], *old]]
        noise = Noise(
            groups=latest_groups([*_groups(noise), *learnt]),
            place=noise.place,
            recent=tuple(old if has_moved else [*noise.recent, *old])[-WINDOW:],
            age=0 if old else noise.age + 1,
            read_at=self.time if old else noise.read_at,
            wary=WARY if has_moved else max(noise.wary - 1, 0),
            has_drifted=noise.has_drifted or has_moved,
        )
        value, _ = _centre(new, self.scale)
        gain = value - self.scale.moved(value, -found.gap)
        return Verdict(outcome, value, gain, noise, tuple(repeats[-WINDOW:]), found)
