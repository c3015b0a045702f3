"""A Python function as the proposer. A run stores its name, and finds it again in this process or by importing it."""

import pkgutil
import runpy
import threading
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from autoresearch_nb._util.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

_known: dict[str, Callable[["Attempt"], Any]] = {}
_loading = threading.RLock()  # runpy borrows sys.modules and sys.argv


@dataclass(frozen=True)
class Attempt:
    """What a proposer is given. It also serves as the path of the files to edit: `attempt / "train.py"`."""

    path: Path
    """The folder of the private copy, whose files are to be edited."""
    iteration: int
    """The attempt's number, from 1."""
    best: float
    """The metric of the best code so far."""
    feedback: str
    """For a rework: what the guard said against the last try, and its diff. Those edits are still in the files."""
    parent: int
    """The attempt whose code the files hold."""
    hints: tuple[str, ...]
    """Advice from whoever steers the run."""
    idea: str
    """An idea from whoever steers the run, for this attempt only."""
    _history: Callable[[], "pd.DataFrame"]
    _prompt: Callable[[], str]

    @property
    def history(self) -> "pd.DataFrame":
        """The earlier attempts, a row for each."""
        return self._history()

    @property
    def prompt(self) -> str:
        """What an agent would be told."""
        return self._prompt()

    def __fspath__(self) -> str:
        return str(self.path)

    def __truediv__(self, name: str) -> Path:
        return self.path / name


def register(function: Callable[[Attempt], Any]) -> str:
    named = function if hasattr(function, "__qualname__") else type(function)
    name = f"{named.__module__}:{named.__qualname__}"
    _known[name] = function
    return name


def find(name: str) -> Callable[[Attempt], Any]:
    if name in _known:
        return _known[name]
    source, _, attribute = name.rpartition(":")
    try:
        with _loading:
            function = runpy.run_path(source)[attribute] if source.endswith(".py") else pkgutil.resolve_name(name)
    except Exception as error:  # importing runs the user's code
        raise InputError(
            f"proposer: {name} cannot be loaded here ({type(error).__name__}: {error}). Use optuna, manual, model or "
            "file.py:name. To go on with a function from a notebook, call `loop` again with it and the same `out`."
        ) from None
    if not callable(function):
        raise InputError(f"proposer: {name} is not a function. Name one as file.py:name.")
    return function  # type: ignore[no-any-return]
