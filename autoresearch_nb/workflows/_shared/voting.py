"""Counts votes. Voters, whether models or people, only say what they think: every total is made here."""

import math
import random
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, TypeVar

T = TypeVar("T")
Vote = Literal["confirm", "dispute", "abstain"]


@dataclass(frozen=True)
class Tally:
    """The votes on one claim."""

    confirm: int
    dispute: int
    abstain: int

    @classmethod
    def of(cls, votes: Iterable[Vote]) -> "Tally":
        counts = Counter(votes)
        return cls(counts["confirm"], counts["dispute"], counts["abstain"])

    @property
    def total(self) -> int:
        return self.confirm + self.dispute + self.abstain

    @property
    def share(self) -> float:
        return self.confirm / (self.total or 1)

    @property
    def verdict(self) -> Literal["confirmed", "probable", "minority", "disproven"]:
        """More than half confirm it, or at least two and a third, or anybody. Of five, that is 3, 2 and 1."""
        if 2 * self.confirm > self.total:
            return "confirmed"
        if self.confirm >= 2 and 3 * self.confirm >= self.total:
            return "probable"
        return "minority" if self.confirm else "disproven"


def ranking(ballots: Sequence[Sequence[T]], candidates: Sequence[T]) -> list[T]:
    """The winner first. Each ballot lists candidates from best to worst, and may leave some out.

    First places decide, then second places, and so on. A full tie goes to the earlier of `candidates`, so put the
    incumbent first.
    """
    places = [votes_at(ballots, place) for place in range(len(candidates))]
    return sorted(candidates, key=lambda candidate: [-votes[candidate] for votes in places])


def votes_at(ballots: Iterable[Sequence[T]], place: int = 0) -> Counter[T]:
    """How many ballots have each candidate at this place. 0 is the first."""
    return Counter(ballot[place] for ballot in ballots if len(ballot) > place)


def shuffled(items: Iterable[T], seed: str) -> list[T]:
    """The same order for the same seed, so steps may call it. Give each voter a seed, such as f"{key}-{judge}"."""
    chance = random.Random(seed)
    return sorted(items, key=lambda item: chance.random())  # only random() is the same in every Python


def entropy(choices: Iterable[object], kinds: int) -> float:
    """How far voters differ: 0 when all choose alike, and 1 when they spread evenly over all `kinds` of choice."""
    counts = Counter(choices)
    shares = [count / counts.total() for count in counts.values()]
    return sum(share * math.log(1 / share, kinds) for share in shares)
