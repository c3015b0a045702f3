"""What every way of reaching a model has in common."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

from autoresearch_nb._util.errors import InputError

TIMEOUT = "AUTORESEARCH_MODEL_TIMEOUT"


@dataclass(frozen=True)
class Completion:
    text: str
    tokens: int = 0
    """0 if the backend does not say."""
    cost: float | None = None
    truncated: bool = False


class Backend(Protocol):
    def __call__(self, prompt: str, schema: dict[str, Any], check_stop: Callable[[], None]) -> Completion:
        """One call. It raises `RunError` with the cause and the mend, and calls `check_stop` while it waits."""


def timeout() -> float:
    """The seconds that one call may take."""
    text = os.environ.get(TIMEOUT) or "300"
    if not text.replace(".", "", 1).isdigit() or not float(text):
        raise InputError(f"{TIMEOUT} is {text!r}. Set it to a number of seconds.")
    return float(text)


def too_slow() -> str:
    return f"did not answer within {timeout():g} seconds. Resume to try again, or allow more with {TIMEOUT}."
