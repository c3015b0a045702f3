"""The folder that is served: how its paths are named, and the checks that a run lies wholly inside it.

A command that the person has allowed is not confined.
"""

import glob
import itertools
import os
import shutil
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from autoresearch_nb._util.confinement import check_inside
from autoresearch_nb._util.disk import user_path
from autoresearch_nb._util.errors import InputError
from autoresearch_nb.engine.driver import Driver
from autoresearch_nb.engine.output_files import OutputFiles
from autoresearch_nb.registry import WORKFLOWS


def located(given: str, what: str) -> Path:
    """The server works in its folder, so that is where a relative path starts."""
    if not given.strip():
        raise InputError(f"The {what} is not named. Give its path.")
    return user_path(given, what).resolve()


def name_of(path: Path) -> str:
    return Path(os.path.relpath(path)).as_posix()


def check_values(values: Mapping[str, Any], repo: Path) -> None:
    """No option is known here by its name, so any text that leads to something outside is refused."""
    for name, value in values.items():
        for text in value if isinstance(value, list) else [value]:
            try:
                for place in _places(text, repo) if isinstance(text, str) else ():
                    check_inside(place)
            except InputError as error:
                raise InputError(f"{name}: {error}") from None


def _places(text: str, repo: Path) -> Iterator[Path]:
    """What exists at it as a path, as file:name, or before a glob's first wildcard. A program may be anywhere."""
    for word in {text, text.rpartition(":")[0]} - {""}:
        path = Path(os.path.expanduser(word))  # noqa: PTH111 - that raises for ~nobody
        fixed = Path(*itertools.takewhile(lambda part: not glob.has_magic(part), path.parts))
        is_anchored = fixed.is_absolute() and os.path.lexists(repo.joinpath(*fixed.parts[1:]))  # as /src/** is
        if os.path.lexists(repo / fixed) and not is_anchored and not (path.is_absolute() and shutil.which(path)):
            yield repo / fixed


def check_run(driver: Driver) -> None:
    """Before a run is moved on. Its folder is the agent's to write, so nothing in it is taken on trust."""
    options, folder = driver.history.options, driver.folder or driver.out
    for place in (options.repo, *(options.repo / name for name in WORKFLOWS)):
        check_inside(place)
    check_values(options.model_dump(mode="json"), options.repo)
    if folder:
        links = (path for path in folder.rglob("*") if path.is_symlink())
        for place in (folder, *links, *OutputFiles(folder).paths):
            check_inside(place)
