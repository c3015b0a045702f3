"""Families of programs. Each climbs from its own best, a bandit shares out the attempts, and a restart founds another.

So the search is greedy for as long as that pays, and leaves a local optimum when it does not.
"""

import random
import statistics
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass

from autoresearch_nb.experiment.strategies import Choice, Member
from autoresearch_nb.experiment.strategies.sketches import distance

_FAMILIES, _ARCHIVE, _SHOWN = 12, 100, 2
_PATIENCE = 5  # attempts in a row without a gain, after which a family is stuck
_SLIVER = 0.3  # of the usual change in score: a smaller gain is only polish
_MEMORY = 0.9  # what an attempt's outcome still counts for, one attempt later
_RANK = 0.2  # what a stuck family's gain is worth, against that of the next better one
_RESTART = 0.7  # the chance of one, while every family is stuck
_LEAPS = (2, 4, 8)  # changes that a new family accepts, however bad
_GOOD = 0.6  # the share of the archive that may found a family
_LAST = 0.2  # the share of the attempts, at the end, that goes to the best family


@dataclass(frozen=True)
class _Program:
    id: int
    score: float
    sketch: int


@dataclass
class _Family:
    head: _Program
    leaps: int = 0
    gains: float = 1.0
    losses: float = 1.0
    streak: int = 0
    patience: int = _PATIENCE
    under_way: int = 0

    @property
    def is_stuck(self) -> bool:
        return self.streak >= self.patience


class Population:
    def __init__(self, score: float) -> None:
        first = self._best = _Program(0, score, 0)
        self._programs, self._archive, self._families = {0: first}, [first], {0: _Family(first)}
        self._founded = self._told = 0
        self._steps: deque[float] = deque(maxlen=20)

    def ask(self, number: int, left: int | None) -> Choice:
        chance, families = random.Random(number), self._families
        ranked = sorted(families, key=lambda name: -families[name].head.score)

        def promise(name: int) -> float:
            """Thompson sampling. Attempts that are under way count as lost, which spreads the jobs."""
            family = families[name]
            worth = _RANK ** ranked.index(name) if family.is_stuck else 1
            return worth * chance.betavariate(family.gains + 0.5, family.losses + family.under_way + 0.5)

        if left is not None and left <= _LAST * (left + self._told):
            name = ranked[0]
        elif leaping := [name for name in ranked if families[name].leaps and not families[name].under_way]:
            name = leaping[0]
        elif all(family.is_stuck or family.leaps for family in families.values()) and chance.random() < _RESTART:
            founder = self._unlike([family.head for family in families.values()], _GOOD, chance)
            return Choice(founder.id, self._others(founder, chance), self._founded + 1, is_restart=True)
        else:
            name = max(ranked, key=promise)
        return Choice(families[name].head.id, self._others(families[name].head, chance), name)

    def begin(self, choice: Choice) -> None:
        if choice.is_restart and choice.family is not None:
            leaps = _LEAPS[self._founded % len(_LEAPS)]
            self._founded, self._families[choice.family] = choice.family, _Family(self._programs[choice.parent], leaps)
        if family := self._family_of(choice):
            family.under_way += 1

    def tell(self, choice: Choice | None, member: Member | None) -> None:
        self._told += 1
        program = self._admit(member) if member else None
        if choice and (family := self._family_of(choice)):
            family.under_way -= 1
            self._advance(family, program, is_heads_child=choice.parent == family.head.id)
        elif program is self._best:  # the user's idea, or an attempt that was measured again
            max(self._families.values(), key=lambda family: family.head.score).head = self._best
        stuck = [name for name, family in self._families.items() if family.is_stuck]
        if len(self._families) > _FAMILIES and len(stuck) > 1:
            del self._families[min(stuck, key=lambda name: self._families[name].head.score)]

    def _family_of(self, choice: Choice) -> _Family | None:
        return None if choice.family is None else self._families.get(choice.family)

    def _advance(self, family: _Family, program: _Program | None, *, is_heads_child: bool) -> None:
        if family.leaps:
            family.head, family.leaps = program or family.head, 0 if program is self._best else family.leaps - 1
            return
        step = program.score - family.head.score if program else 0
        self._steps.extend([abs(step)] if step else [])
        if step > 0 and step > _SLIVER * statistics.median(self._steps):
            family.gains, family.losses = _MEMORY * family.gains + 1, _MEMORY * family.losses
            # A family that has gained after a long wait is given longer.
            family.patience, family.streak = max(family.patience, min(3 * family.streak // 2, 8 * _PATIENCE)), 0
        elif is_heads_child:
            family.gains, family.losses = _MEMORY * family.gains, _MEMORY * family.losses + 1
            family.streak += 1
        if program and (step >= 0 or program is self._best):  # an equal one may lead across a plateau
            family.head = program

    def _admit(self, member: Member) -> _Program | None:
        if member.score is None:
            return None
        sketch = self._programs.get(member.parent, self._best).sketch ^ int(member.sketch or "0", 16)
        program = self._programs[member.id] = _Program(member.id, member.score, sketch)
        self._best = program if member.is_best else self._best
        self._archive.append(program)
        if len(self._archive) > _ARCHIVE:  # it competes with its nearest neighbour only, which keeps the variety
            nearest = min(self._archive[:-1], key=lambda other: distance(other.sketch, sketch))
            self._archive.remove(min(nearest, program, key=lambda each: each.score))
        return program

    def _unlike(self, known: Sequence[_Program], share: float, chance: random.Random) -> _Program:
        """Of the best share of the archive, the program that is furthest from all of these."""
        good = sorted(self._archive, key=lambda each: -each.score)[: int(len(self._archive) * share) + 1]
        return max(good, key=lambda each: (min(distance(each.sketch, k.sketch) for k in known), chance.random()))

    def _others(self, parent: _Program, chance: random.Random) -> tuple[int, ...]:
        """The best program, and good ones that are unlike it and the parent."""
        shown = list(dict.fromkeys([parent, self._best]))
        while len(shown) <= _SHOWN and (other := self._unlike(shown, _GOOD / 2, chance)) not in shown:
            shown.append(other)
        return tuple(each.id for each in shown[1:])
