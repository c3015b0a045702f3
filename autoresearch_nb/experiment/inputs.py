"""Files outside git in the loop's copy: inputs are there for every reading, and outputs are gone before the next.

Inputs are copied, since a link would let a checkpoint overwrite the user's. Only environments, and what the user names
in `link`, are linked. A link of the user's that leads into the project is made to lead into the copy.

A link that git holds stays as it is. If its path is absolute, writing there writes to the user's files.
"""

import itertools
import os
import shutil
import stat
from collections.abc import Callable, Collection, Iterator, Sequence
from pathlib import Path
from typing import Literal

from autoresearch_nb._util.disk import digest
from autoresearch_nb.engine import journal
from autoresearch_nb.experiment.environment import is_environment

MAX_COPY_BYTES = 5_000_000_000

_STAMPED = 5000  # files of each input
_NOT_INPUTS = frozenset(("__pycache__", ".git", ".cache", ".vite", ".ipynb_checkpoints"))
Kind = Literal["file", "folder", "link", "inner link"]
Stamp = tuple[int, int, int]


def _stamp(info: os.stat_result) -> Stamp:
    return info.st_mtime_ns, info.st_size, info.st_ino


def _walk(
    top: Path, path: str, linked: Collection[str], around: tuple[Path, ...] = ()
) -> Iterator[tuple[str, Kind, os.stat_result]]:
    source = top / path
    if not source.exists() or source.name in _NOT_INPUTS or journal.is_run_folder(source):
        return
    is_package = "node_modules" in Path(path).parts[:-1]
    # A folder of links, so that its caches stay in the copy, and a workspace's own packages can be the copy's.
    is_packages = source.name == "node_modules" or (is_package and source.name.startswith("@"))
    if path in linked and not is_packages:
        yield path, "link", source.stat()
    elif source.is_symlink() and source.resolve().is_relative_to(top):
        yield path, "inner link", source.lstat()
    elif not is_packages and (is_package or is_environment(source)):
        yield path, "link", source.stat()
    elif source.is_file():
        yield path, "file", source.stat()
    elif source.is_dir() and os.access(source, os.R_OK | os.X_OK) and (real := source.resolve()) not in around:
        yield path, "folder", source.stat()
        for name in sorted(entry.name for entry in source.iterdir()):
            yield from _walk(top, f"{path}/{name}", linked, (*around, real))


def _measure(limit: int, top: Path, path: str, linked: Collection[str]) -> tuple[int, dict[str, Kind]]:
    """The size and the parts of an input. The walk ends once it is too large, since a data set may be endless."""
    size, kinds = 0, {}
    for name, kind, info in _walk(top, path, linked):
        size, kinds[name] = size + info.st_size * (kind == "file"), kind
        if size > limit:
            break
    return size, kinds


def stamp_of(top: Path, paths: Sequence[str]) -> str:
    """Changes when an input does, so that readings from other data are not taken for the baseline."""
    stamps = [
        (name, info.st_mtime_ns, info.st_size)
        for path in paths
        for name, kind, info in itertools.islice(_walk(top, path, ()), _STAMPED)
        if kind != "folder"
    ]
    return digest(ascii(stamps).encode())


class Inputs:
    def __init__(self, top: Path, copy: Path, paths: Sequence[str], linked: Collection[str]) -> None:
        self._top, self._copy = top, copy
        self.left_out: list[str] = []
        """Inputs that are too large to copy."""
        self._sources: dict[str, Kind] = {}
        self._stamps: dict[str, Stamp] = {}
        limit = min(MAX_COPY_BYTES, shutil.disk_usage(copy).free // 2)
        found = {path: _measure(limit, top, path, linked) for path in paths}
        for size, path in sorted((size, path) for path, (size, _) in found.items()):
            if size > limit:
                self.left_out.append(path)
            else:
                limit -= size
                self._sources |= found[path][1]
        for path in [path for path, kind in self._sources.items() if kind == "folder"]:
            (copy / path).mkdir(parents=True, exist_ok=True)  # verify may count on an empty one
            del self._sources[path]

    def sweep(self, tracked: Collection[str], check_stop: Callable[[], None]) -> None:
        """Remove whatever is neither tracked nor an untouched input, and bring back the inputs that are missing."""
        intact: set[str] = set()
        self._sweep("", tracked, intact)
        for path in self._sources.keys() - intact:
            check_stop()
            source, target = self._top / path, self._copy / path
            if not source.exists() or path in tracked:
                continue
            target.parent.mkdir(parents=True, exist_ok=True)
            if self._sources[path] != "file":
                if target.is_dir():
                    shutil.rmtree(target)
                is_inner = self._sources[path] == "inner link"
                target.symlink_to(self._copy / source.resolve().relative_to(self._top) if is_inner else source)
            else:
                shutil.copy2(source, target)
            self._stamps[path] = _stamp(target.lstat())

    def has_strays(self, tracked: Collection[str], folder: str = "") -> bool:
        """Whether the copy has a file that is neither tracked nor an input."""
        try:
            with os.scandir(f"{self._copy}/{folder}") as scan:
                entries = [(folder + entry.name, entry.is_dir(follow_symlinks=False)) for entry in scan]
        except OSError:
            return True
        return any(
            self.has_strays(tracked, f"{path}/")
            if is_folder
            else not (path in tracked or path in self._stamps or path == ".git")
            for path, is_folder in entries
        )

    def _sweep(self, folder: str, tracked: Collection[str], intact: set[str]) -> bool:
        """Whether anything is left in the folder."""
        is_used = False
        with os.scandir(f"{self._copy}/{folder}") as scan:
            entries = list(scan)
        for entry in entries:
            path = folder + entry.name
            if entry.is_dir(follow_symlinks=False):
                if not os.access(entry.path, os.R_OK | os.W_OK | os.X_OK):
                    Path(entry.path).chmod(stat.S_IRWXU)
                # An empty folder that the user has, such as checkpoints/, is one that verify may count on.
                if self._sweep(f"{path}/", tracked, intact) or (self._top / path).is_dir():
                    is_used = True
                else:
                    Path(entry.path).rmdir()
            elif path in tracked or path == ".git":
                is_used = True
            elif self._stamps.get(path) == _stamp(entry.stat(follow_symlinks=False)):
                intact.add(path)
                is_used = True
            else:
                Path(entry.path).unlink()
        return is_used
