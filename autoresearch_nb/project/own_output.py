"""Tells what this package has written into a project from what is the project's own.

A plan repeats its task's words, and is no sign that any of it is built. Names such as `plan/` and `docs/tasks/` prove
nothing either way, so a folder is known by its records and a document by its lines.
"""

import os
import re
import stat
from collections.abc import Iterable
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from autoresearch_nb._util.encoding import decode
from autoresearch_nb._util.safe_load import load_data
from autoresearch_nb.engine import journal
from autoresearch_nb.engine.context import CONFIG
from autoresearch_nb.engine.output_files import MANIFEST
from autoresearch_nb.registry import WORKFLOWS

FOLDERS = frozenset(("plans", "tasks", "archives", "batch", *WORKFLOWS))
"""The names of the folders that output goes to by default."""

_HANDOFF, _BATCH_RECORDS = "handoff.json", ".batch"
_RUN_NAME = re.compile(r"\d{6}-\d{4}-")
_MARKDOWN = (".md", ".markdown", ".mdx")
_OTHER_KINDS = {".txt": ["block to paste"], ".html": ["page"], ".json": ["findings", "handoff"]}
_ENOUGH_MARKS, _MOST_BYTES = 3, 1_000_000
_ONLY_LAYOUT = re.compile(r"[\s|:-]*|#.*|\*\*.*\*\*")


@cache
def _data(name: str) -> Any:
    return load_data(__package__, "own_output.yml")[name]


@cache
def _marks(kind: str) -> list[re.Pattern[str]]:
    return [re.compile(f"\n{mark}", re.MULTILINE) for mark in _data("documents")[kind]]


@cache
def _entries() -> re.Pattern[str]:
    return re.compile(rf"(?m)^(?:{'|'.join(_data('entries'))}).*")


def _has_marks(text: str, kind: str) -> bool:
    return sum(bool(mark.search(text)) for mark in _marks(kind)) >= _ENOUGH_MARKS


def _text(path: str) -> str:
    """With a line end before each line, which is much quicker to search for than the start of one."""
    try:
        with Path(path).open("rb") as file:
            return re.sub(r"\r\n?", "\n", f"\n{decode(file.read(_MOST_BYTES)) or ''}")
    except OSError:
        return ""


def _is_list(text: str) -> bool:
    """Whether most of what it says is entries of an index or a checklist."""
    rest, entries = _entries().subn("", text)
    return bool(entries) and entries >= sum(not _ONLY_LAYOUT.fullmatch(line) for line in rest.split("\n"))


def without_entries(text: str) -> str:
    """A user's document with our entries in it blanked. A list of ours is read only when named, and stays whole."""
    return text if _is_list(text) else _entries().sub(lambda entry: "\n" * entry[0].count("\n"), text)


@lru_cache(maxsize=200_000)
def _is_document(path: str, modified: int, size: int) -> bool:
    text = _text(path)
    if path.lower().endswith(_MARKDOWN):
        return any(_has_marks(text, kind) for kind in _data("documents")) or _is_list(text)
    return any(_has_marks(text, kind) for kind in _OTHER_KINDS[path[path.rindex(".") :].lower()])


def _is_file(path: str) -> bool:
    if path.rpartition("/")[2] in (CONFIG, MANIFEST):
        return True
    try:
        info = os.lstat(path) if path.lower().endswith((*_MARKDOWN, *_OTHER_KINDS)) else None
    except OSError:
        return False
    return info is not None and stat.S_ISREG(info.st_mode) and _is_document(path, info.st_mtime_ns, info.st_size)


def _workflow_of(folder: str) -> str:
    """By the folder's handoff.json. Other tools write one too."""
    path = f"{folder}/{_HANDOFF}"
    text = _text(path) if os.path.isfile(path) else ""  # noqa: PTH113 - a Path for each folder is measurable
    source = re.search(r'"source": "(\w+)"', text)
    return source[1] if source and _has_marks(text, "handoff") else ""


def _is_run_or_batch(folder: str) -> bool:
    """In a clone, a run has its handoff and no journal."""
    has_records = any(os.path.isfile(f"{folder}/{name}") for name in (journal.NAME, ".lock"))  # noqa: PTH113
    if has_records and journal.is_run_or_its_beginning(Path(folder)):
        return True
    if os.path.isdir(f"{folder}/{_BATCH_RECORDS}"):  # noqa: PTH112
        return True
    return bool(_RUN_NAME.match(folder.rpartition("/")[2]) and _workflow_of(folder))


def among(root: Path, paths: Iterable[str]) -> set[str]:
    """Those of a project's paths that are our output."""

    @cache
    def run_files(folder: str) -> list[str]:
        # A handoff may have been copied to where the user's own files are, so it speaks only for its companions.
        return list(_data("run files").get(_workflow_of(f"{root}/{folder}"), ()))

    @cache
    def is_inside(folder: str) -> bool:
        parent, _, name = folder.rpartition("/")
        return bool(folder) and (is_inside(parent) or name in run_files(parent) or _is_run_or_batch(f"{root}/{folder}"))

    def is_ours(path: str) -> bool:
        folder, _, name = path.rpartition("/")
        return is_inside(folder) or name in run_files(folder) or _is_file(f"{root}/{path}")

    return set(filter(is_ours, paths))


def without_output(root: Path, paths: Iterable[str], request: str) -> list[str]:
    """The paths without our output, other than the files that a request names."""
    listed = list(paths)
    unnamed = among(root, (path for path in listed if path.rpartition("/")[2] not in request))
    return [path for path in listed if path not in unnamed]
