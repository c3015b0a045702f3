"""Digests of the files that a row reads, so that a change in one of them redoes that row."""

import glob
import hashlib
import json
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from autoresearch_nb._util.disk import digest, user_path
from autoresearch_nb._util.errors import InputError
from autoresearch_nb.batches.store import is_batch_folder

_NOT_INPUT = (".git", "__pycache__", ".ipynb_checkpoints", ".venv")


class InputDigests:
    """Files, folders and globs, in which `{name}` stands for a row's value. Each file is read once."""

    def __init__(self, patterns: Sequence[str], out: Path) -> None:
        self._patterns = patterns
        self._out = out
        self._by_pattern: dict[str, str] = {}
        self._by_file: dict[Path, str] = {}

    def of(self, values: Mapping[str, Any]) -> list[str]:
        def fill(match: re.Match[str]) -> str:
            return str(values[match[1]]) if match[1] in values else match[0]

        return sorted(self._digest(re.sub(r"\{(\w+)\}", fill, pattern)) for pattern in self._patterns)

    def _digest(self, pattern: str) -> str:
        if pattern not in self._by_pattern:
            path = user_path(pattern, "input")
            found = [path] if path.exists() else map(Path, glob.glob(str(path), recursive=True))  # noqa: PTH207
            files = sorted({file.resolve() for match in found for file in _files(match)})
            files = [file for file in files if not file.is_relative_to(self._out)]
            if not files and not path.is_dir():
                raise InputError(f"inputs: nothing matches {pattern}. Check the path, which starts at {Path.cwd()}.")
            # By name and not by path, so that moving the project changes nothing.
            self._by_pattern[pattern] = digest(json.dumps([(file.name, self._read(file)) for file in files]).encode())
        return self._by_pattern[pattern]

    def _read(self, path: Path) -> str:
        if path not in self._by_file:
            try:
                with path.open("rb") as file:
                    self._by_file[path] = hashlib.file_digest(file, "sha256").hexdigest()
            except OSError as error:
                raise InputError(f"inputs: cannot read {path}: {error.strerror}. Check its permissions.") from None
        return self._by_file[path]


def _files(path: Path) -> Iterator[Path]:
    """Without the results of batches, or a batch would always find its inputs changed."""
    if path.is_file():
        yield path
    for folder, folders, names in os.walk(path):
        folders[:] = [name for name in folders if name not in _NOT_INPUT and not is_batch_folder(Path(folder, name))]
        yield from (file for name in names if (file := Path(folder, name)).is_file())
