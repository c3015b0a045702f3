"""Strategies choose what each attempt builds on. They are asked and told, and know nothing of git or processes."""

from dataclasses import dataclass
from typing import Protocol


@dataclass(frozen=True)
class Choice:
    """It is stored, so a field may be added, with a default, and none may change."""

    parent: int
    others: tuple[int, ...] = ()
    """Good programs to show the proposer."""
    is_leap: bool = False
    """Its result is built on, however bad it is."""
    is_restart: bool = False
    """It is the first of some leaps."""


@dataclass(frozen=True)
class Member:
    id: int
    parent: int
    score: float | None
    """Higher is better. None if it is nothing to build on."""
    sketch: str
    """Of its difference from its parent."""
    is_best: bool
    """Whether it was shown to beat all before it."""


class Strategy(Protocol):
    def ask(self, left: int | None) -> Choice:
        """For the next attempt, with so many left. Asked again, it gives the same."""

    def begin(self, choice: Choice) -> None:
        """An attempt with this choice is under way."""

    def tell(self, choice: Choice | None, member: Member | None) -> None:
        """An attempt has ended. It has no choice if it was not begun here, and no member if it was given up."""


class Greedy:
    def __init__(self) -> None:
        self._best = 0

    def ask(self, left: int | None) -> Choice:
        return Choice(self._best)

    def begin(self, choice: Choice) -> None:
        pass

    def tell(self, choice: Choice | None, member: Member | None) -> None:
        if member and member.is_best:
            self._best = member.id
