"""An archive of programs, each the arm of a bandit whose index is its score less a toll for attempts that failed.

A failure counts against the parent's near relatives too. So the search is greedy for as long as that pays, and is then
pushed out of the local optimum by way of its best neighbours. If that fails as well, it restarts with a leap.
"""

import statistics
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field

from autoresearch_nb.experiment.strategies import Choice, Member
from autoresearch_nb.experiment.strategies.sketches import distance

_ARCHIVE, _SHOWN = 100, 2
_SLIVER = 0.3  # of the usual change in score: a smaller gain is only polish
_TOLL, _GROWTH = 0.15, 0.4  # of the usual change; and how much more for each attempt since the last gain
_SHARED, _HOPS = 0.8, 4  # the part of a toll that passes to the next relative, and how far
_STUCK, _LEAP = 32, 8  # attempts without a gain before a restart, and the changes that it accepts however bad
_LAST = 0.2  # the share of the attempts, at the end, that goes to the best program


@dataclass(eq=False)
class _Program:
    id: int
    score: float
    sketch: int = 0
    toll: float = 0.0
    credit: float = 0.0
    """What puts a restart's line level with the best, for as long as it is the latest."""
    under_way: int = 0
    relatives: list["_Program"] = field(default_factory=list)


class Population:
    def __init__(self, score: float) -> None:
        self._best = self._leaping = _Program(0, score)
        self._programs, self._archive = {0: self._best}, [self._best]
        self._steps: deque[float] = deque(maxlen=20)
        self._told = self._streak = self._leaps = 0
        self._is_leaping = False
        """Whether one of a restart's changes is under way."""

    def ask(self, left: int | None) -> Choice:
        if left is not None and left <= _LAST * (left + self._told):
            return Choice(self._best.id, self._others(self._best))
        is_leap = not self._is_leaping and (self._leaps > 0 or self._streak >= _STUCK)
        parent = self._leaping if is_leap and self._leaps else self._top()
        return Choice(parent.id, self._others(parent), is_leap, is_restart=is_leap and not self._leaps)

    def begin(self, choice: Choice) -> None:
        parent = self._programs[choice.parent]
        parent.under_way += 1
        self._is_leaping |= choice.is_leap
        if choice.is_restart:
            self._leaps, self._leaping = _LEAP, parent

    def tell(self, choice: Choice | None, member: Member | None) -> None:
        self._told, self._streak, best = self._told + 1, self._streak + 1, self._best
        program = self._admit(member) if member else None
        if self._best.score - best.score > _SLIVER * self._usual:
            self._streak = 0
        if choice is None:
            return
        parent = self._programs[choice.parent]
        parent.under_way -= 1
        if choice.is_leap:
            self._leap(program)
        elif program is None or program.score - parent.score <= _SLIVER * self._usual:
            self._charge(parent)
        elif parent.credit:  # a restart that is still climbing is given time
            self._streak = min(self._streak, _STUCK // 2)

    @property
    def _usual(self) -> float:
        return statistics.median(self._steps) if self._steps else 0.0

    def _index(self, program: _Program) -> float:
        """Attempts that are under way count as failed, which spreads the jobs."""
        pending = program.under_way and program.under_way * _TOLL * self._usual
        return program.score + program.credit - program.toll - pending

    def _top(self) -> _Program:
        return max(reversed(self._archive), key=self._index)  # of equals the newest, which may lead across a plateau

    def _charge(self, parent: _Program) -> None:
        toll, front, seen = _TOLL * self._usual * (1 + _GROWTH * self._streak), [parent], {parent}
        for _ in range(1 + _HOPS):
            for program in front:
                program.toll += toll
            front, toll = [near for each in front for near in each.relatives if near not in seen], toll * _SHARED
            seen.update(front)

    def _leap(self, program: _Program | None) -> None:
        self._leaping, self._is_leaping, self._streak = program or self._leaping, False, 0
        self._leaps = 0 if program is self._best else self._leaps - 1
        if not self._leaps:
            for each in self._programs.values():
                each.credit = 0
            self._leaping.credit = self._index(self._top()) - self._index(self._leaping) + _TOLL * self._usual
            self._archive += [] if self._leaping in self._archive else [self._leaping]

    def _admit(self, member: Member) -> _Program | None:
        if member.score is None:
            return None
        parent = self._programs.get(member.parent, self._best)
        sketch, toll = parent.sketch ^ int(member.sketch or "0", 16), _SHARED * parent.toll
        program = self._programs[member.id] = _Program(member.id, member.score, sketch, toll, parent.credit)
        program.relatives.append(parent)
        parent.relatives.append(program)
        self._steps.extend(filter(None, [abs(program.score - parent.score)]))
        self._best = program if member.is_best else self._best
        self._archive.append(program)
        if len(self._archive) > _ARCHIVE:  # it competes with its nearest neighbour only, which keeps the variety
            nearest = min(self._archive[:-1], key=lambda other: distance(other.sketch, sketch))
            self._archive.remove(min(nearest, program, key=self._index))
        return program

    def _others(self, parent: _Program) -> tuple[int, ...]:
        """The best program, and good ones that are unlike it and the parent."""
        good = sorted(self._archive, key=lambda each: -each.score)[: len(self._archive) // 3 + 1]
        shown = list(dict.fromkeys([parent, self._best]))
        while len(shown) <= _SHOWN and (other := _furthest(good, shown)) not in shown:
            shown.append(other)
        return tuple(each.id for each in shown[1:])


def _furthest(programs: Sequence[_Program], known: Sequence[_Program]) -> _Program:
    return max(programs, key=lambda each: min(distance(each.sketch, other.sketch) for other in known))
