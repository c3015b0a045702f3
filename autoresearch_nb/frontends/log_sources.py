"""Which logs a user means by a path, a pattern, a folder or a table."""

from __future__ import annotations

import glob
import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pandas as pd

from autoresearch_nb._util.errors import InputError
from autoresearch_nb._util.paths import find
from autoresearch_nb.engine import journal
from autoresearch_nb.frontends.html.log_pages import Results
from autoresearch_nb.trajectories import files, finding, stores
from autoresearch_nb.trajectories.formatting import short_list


def is_pathless(source: Any) -> bool:
    return files.is_in_memory(source) or (isinstance(source, Results) and source.path is None)


def label_of(source: Any, position: int | None = None) -> str:
    kind = (
        "DataFrame"
        if isinstance(source, pd.DataFrame | pd.Series | Results)
        else getattr(source, "study_name", "DataFrame")
    )
    return kind if position in (None, 1) else f"{kind} {position}"


def path_of(source: Any) -> Path:
    named = getattr(source, "path", source)
    if isinstance(named, str):  # as Optuna and MLflow are told where their stores are
        named = re.sub(r"^(?:sqlite:///|file://(?:/(?=\w:))?|file:(?=\.))", "", named)
        if re.match(r"[\w+]{2,}://", named):
            raise InputError(
                "That is a server's address, and only files are read. Fetch the runs as a DataFrame, and give it."
            )
    if named is None and source is not None:
        raise InputError("The run has no folder yet, and so nothing to read. Answer its first questions.")
    if not isinstance(named, str | os.PathLike) or not str(named).strip() or "\0" in str(named):
        problem = f"{named!r} is not a path" if isinstance(named, str) else f"A {type(named).__name__} is not a path"
        raise InputError(f"{problem}. Give one log, folder or DataFrame; compare takes several.")
    path = Path(os.path.abspath(find(named, "log")))  # noqa: PTH100 (a link keeps its own name)
    return path.parent if path.name == journal.NAME and journal.is_run_folder(path.parent) else path


def is_plain_folder(path: Path) -> bool:
    return path.is_dir() and not journal.is_run_folder(path) and not stores.is_store(path)


def _holds_paths(source: Any) -> bool:
    return isinstance(source, pd.Series) and source.dtype.kind == "O"


def listed(paths: Any) -> list[Any]:
    is_one = isinstance(paths, str | bytes | pd.DataFrame) or (files.is_in_memory(paths) and not _holds_paths(paths))
    sources = list(paths) if isinstance(paths, Iterable) and not is_one else [paths]
    if not sources:
        raise InputError("The list of logs is empty. Give at least one log file or run folder.")
    return sources


def _meant(folder: Path, found: list[Path]) -> list[Path]:
    """Where there are loops, they are what a folder stands for, and not the curves of their attempts."""
    if not found:
        raise InputError(f"No log or run was found at {folder}. Give the path of a log, or of a tool's store.")
    found = list(filter(finding.is_of_loop, found)) or found
    # version_2 comes before version_10.
    return sorted(found, key=lambda path: [re.sub(r"\d+", lambda run: run[0].zfill(20), part) for part in path.parts])


def expanded(path: Path) -> list[Path]:
    """The logs that a folder or a pattern stands for."""
    if is_plain_folder(path):
        return _meant(path, finding.find_logs(path))
    matches = [path] if os.path.lexists(path) else sorted(map(Path, glob.glob(str(path), recursive=True)))  # noqa: PTH207
    return matches or _meant(path, [])


def one_log(path: Path) -> tuple[Path, list[str]]:
    """What a path stands for, and the names of the other logs there."""
    if not is_plain_folder(path):
        return path, []
    every = finding.find_logs(path)
    found = _meant(path, every)
    own = found[0] if len(found) == 1 else finding.own_log(path)
    if own is None or (own not in found and any(map(finding.is_of_loop, found))):
        choices = short_list(finding.short_names(found, path))
        raise InputError(f"{path} holds several logs: {choices}. Name one, or use compare.")
    return own, finding.short_names([each for each in every if each != own], path)
