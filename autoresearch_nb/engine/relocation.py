"""A run goes with its project, when that is renamed, copied or cloned.

The journal always speaks of the project's first place. Paths are translated as its lines are read and written.
"""

import json
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from autoresearch_nb._util.errors import InputError
from autoresearch_nb.registry import STAGES

Translation = Callable[[bytes], bytes]


def place_of(folder: Path, repo: Path) -> str | None:
    """Where a run lies in its project."""
    return folder.relative_to(repo).as_posix() if folder.is_relative_to(repo) else None


def find_move(header: Mapping[str, Any], folder: Path) -> tuple[Path, Path] | None:
    """Where the project was and where it is now, if that differs."""
    try:
        was, place = Path(header["options"]["repo"]), Path(header["place"]).parts
        now = folder.parents[len(place) - 1]
        # Runs that were put away by themselves have no project around them.
        has_project = any(path.name[0] != "." and path.name not in (*STAGES, place[0]) for path in now.iterdir())
    except (LookupError, OSError, TypeError):
        return None
    return (was, now) if has_project and now != was and folder.parts[-len(place) :] == place else None


def check_project(header: Mapping[str, Any], repo: Path) -> None:
    if not repo.is_dir():
        place = header.get("place")
        remedy = f", or put the run at {place} in the project, wherever that is now" if place else ""
        raise InputError(f"The run cannot go on without its project, {repo}. Put the project back{remedy}.")


def translation(old: Path, new: Path) -> Translation:
    """For a line of JSON. It changes the strings that are paths in `old`, or name a folder that moved with it."""
    inside = _opening(old / "_")[:-1]
    pairs = {inside: _opening(new / "_")[:-1], _opening(old) + b'"': _opening(new) + b'"'}
    while old.name and old.name == new.name:  # the top of a repository, of which the project is a part
        old, new = old.parent, new.parent
        if old.name and new.name:
            pairs[_opening(old) + b'"'] = _opening(new) + b'"'
    pattern = re.compile(rb"(?<!\\)(?:" + b"|".join(map(re.escape, pairs)) + b")")
    return lambda line: pattern.sub(lambda found: pairs[found[0]], line)


def _opening(path: Path) -> bytes:
    return json.dumps(str(path))[:-1].encode()
