"""Files outside git in the loop's copy: inputs are there for every reading, and outputs are gone before the next.

Inputs are copied, since a link would let a checkpoint overwrite the user's. Only environments, and what the user names
in `link`, are linked.
"""

import os
import shutil
import stat
from collections.abc import Callable, Collection, Iterator, Sequence
from pathlib import Path

from autoresearch_nb.core import journal
from autoresearch_nb.experiments.snapshot import is_environment

MAX_COPY_BYTES = 5_000_000_000

_NOT_INPUTS = frozenset(("__pycache__", ".git", ".cache", ".vite", ".ipynb_checkpoints"))
Stamp = tuple[int, int, int]


def _stamp(info: os.stat_result) -> Stamp:
    return info.st_mtime_ns, info.st_size, info.st_ino


class Inputs:
    def __init__(self, top: Path, copy: Path, paths: Sequence[str], linked: Collection[str]) -> None:
        self._top, self._copy, self._linked = top, copy, linked
        self.left_out: list[str] = []
        """Inputs that are too large to copy."""
        self._sources: dict[str, bool] = {}  # whether each is linked
        self._stamps: dict[str, Stamp] = {}
        found = {path: list(self._walk(path)) for path in paths}
        room = min(MAX_COPY_BYTES, shutil.disk_usage(copy).free // 2)
        for size, path in sorted((sum(size for *_, size in entries), path) for path, entries in found.items()):
            if size > room:
                self.left_out.append(path)
            else:
                room -= size
                self._sources |= {name: is_link for name, is_link, _ in found[path]}

    def _walk(self, path: str) -> Iterator[tuple[str, bool, int]]:
        source = self._top / path
        if not source.exists() or source.name in _NOT_INPUTS or journal.is_run_folder(source):
            return
        if source.name == "node_modules":  # a folder of links, so that its caches stay in the copy
            yield from (
                (f"{path}/{entry.name}", True, 0) for entry in source.iterdir() if entry.name not in _NOT_INPUTS
            )
        elif path in self._linked or source.is_symlink() or is_environment(source):
            yield path, True, 0
        elif source.is_dir():
            yield from (found for entry in source.iterdir() for found in self._walk(f"{path}/{entry.name}"))
        elif source.is_file():
            yield path, False, source.stat().st_size

    def sweep(self, tracked: Collection[str], pulse: Callable[[], None]) -> None:
        """Remove whatever is neither tracked nor an untouched input, and bring back the inputs that are missing."""
        intact: set[str] = set()
        self._sweep("", tracked, intact)
        for path in self._sources.keys() - intact:
            pulse()
            source, target = self._top / path, self._copy / path
            if not source.exists() or path in tracked:
                continue
            target.parent.mkdir(parents=True, exist_ok=True)
            if self._sources[path]:
                if target.is_dir():
                    shutil.rmtree(target)
                target.symlink_to(source)
            else:
                shutil.copy2(source, target)
            self._stamps[path] = _stamp(target.lstat())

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
