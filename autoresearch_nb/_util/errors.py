"""The errors that reach a user. Each is one line that names the cause and the mend."""

from collections.abc import Iterable
from difflib import get_close_matches
from pathlib import Path

_LONGEST = 2000


def _abridged(message: str) -> str:
    """A message may quote input of any size. Its cause is at the start, and its mend at the end."""
    return message if len(message) <= _LONGEST else f"{message[:300]} … {message[-300:]}"


class AutoresearchError(Exception):
    """Base of the errors that this package raises on purpose."""

    def __init__(self, message: str = "") -> None:
        super().__init__(_abridged(message))

    def _render_traceback_(self) -> list[str]:
        # IPython shows this in place of a traceback, which would only bury the message.
        return [f"{type(self).__name__}: {self}"]


class InputError(AutoresearchError, ValueError):
    """An option, an answer or a file cannot be used. Nothing was changed."""


class RunError(AutoresearchError):
    """A run could not go on. What it had recorded is kept, and it can be resumed."""


class Cancelled(BaseException):
    """Unwinds the work in hand when the user stops a run; `except Exception` must not catch it."""


def describe(error: Exception) -> str:
    """Ours need no name in front, and any other does."""
    return str(error) if isinstance(error, AutoresearchError) else _abridged(f"{type(error).__name__}: {error}")


def explain(error: Exception, *places: Path | None) -> str:
    """Why a run could not go on. `places` are where it writes."""
    from autoresearch_nb._util.disk_space import obstacle

    cause = None if isinstance(error, AutoresearchError) else obstacle(error, *places)
    return f"{cause}. Mend that, then resume." if cause else describe(error)


def suggest(word: str, choices: Iterable[str]) -> str:
    """The mend for an unknown name: the nearest choice, or all of them."""
    names = list(choices)
    near = get_close_matches(word, names, n=1)
    return f"Did you mean {near[0]}?" if near else f"Use one of: {', '.join(names)}."
