"""The files in a run's folder that are made from its journal. One that the user has edited is never lost."""

import contextlib
import itertools
import json
from collections.abc import Collection, Mapping
from pathlib import Path

from autoresearch_nb._util.disk import digest, write_atomically

MANIFEST = ".views.json"


class OutputFiles:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._written: dict[str, list[str]] = {}
        # Without a manifest every file counts as edited, which errs on the safe side.
        with contextlib.suppress(OSError, ValueError, AttributeError, TypeError):
            listed = json.loads((folder / MANIFEST).read_bytes())
            self._written = {name: list(digests) for name, digests in listed.items()}

    @property
    def paths(self) -> list[Path]:
        return [self.folder / name for name in self._written if (self.folder / name).exists()]

    def edited(self, name: str) -> bool:
        path = self.folder / name
        return path.is_file() and digest(path.read_bytes()) not in self._written.get(name, [])

    def write(self, files: Mapping[str, str | bytes | None], sheets: Collection[str] = ()) -> list[str]:
        """Bring files up to date (None removes one), and say what became of those that the user had edited.

        An edited file stays, and ours goes beside it. A sheet that was filled in makes way for the next one.
        """
        notices = []
        changes: dict[str, bytes | None] = {}
        for name, text in files.items():
            data = text.encode(errors="replace") if isinstance(text, str) else text
            if data is not None and self._is_current(name, data):
                continue
            if self.edited(name) and name in sheets:
                notices.append(f"Your {name} is kept as {self._archive(name)}.")
            elif self.edited(name):
                beside = next(other for other in _names_beside(name) if not self.edited(other))
                notices.append(f"You edited {name}, so it was left alone. The current version is {beside}.")
                name = beside
            changes[name] = data
        # The manifest goes first and keeps the digest of what is on disk, so a crash in between is not an "edit".
        for name, data in changes.items():
            if data is not None:
                path = self.folder / name
                self._written[name] = [*([digest(path.read_bytes())] if path.exists() else []), digest(data)]
        if changes:
            write_atomically(self.folder / MANIFEST, json.dumps(self._written).encode())
        for name, data in changes.items():
            if data is None:
                (self.folder / name).unlink(missing_ok=True)
            else:
                write_atomically(self.folder / name, data)
        return notices

    def _is_current(self, name: str, data: bytes) -> bool:
        path = self.folder / name
        if self._written.get(name, [])[-1:] != [digest(data)] or not path.exists():
            return False
        return self.edited(name) or path.read_bytes() == data

    def _archive(self, name: str) -> str:
        (self.folder / "answered").mkdir(exist_ok=True)
        names = (f"answered/{number}-{name}" for number in itertools.count(1))
        target = next(other for other in names if not (self.folder / other).exists())
        (self.folder / name).rename(self.folder / target)
        return target


def _names_beside(name: str) -> "itertools.chain[str]":
    path = Path(name)
    numbered = (f"{path.stem}.new{number}{path.suffix}" for number in itertools.count(2))
    return itertools.chain([f"{path.stem}.new{path.suffix}"], numbered)
