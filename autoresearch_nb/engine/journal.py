"""A run's record: one JSON object a line, appended and synced. Everything else in its folder derives from it.

The first line has `format`, `workflow`, `options`, the package's `version`, the project's `commit`, `created`, and the
run's `place` in the project. Each later line has a `type`:

- intent: a `key`, and the `title` of work that has begun or the `form` that was asked.
- result: a `key`, and the `value` that the work, the person or the model gave.
- event: its tag as `name`, and its `data`.
- agent: from here on, the run's commands need a person's consent.
- draft, usage, halt, resume: answers not yet submitted; a model's tokens and cost; a stop or an error; going on.

Paths are stored as if the project had never moved. Opening a run reads its events and applies no rule again, which is
why it opens in every later release.
"""

import contextlib
import json
import os
import time
from importlib import metadata
from pathlib import Path
from typing import Any

from packaging.version import Version

from autoresearch_nb._util.confinement import check_inside
from autoresearch_nb._util.disk import write_atomically
from autoresearch_nb._util.errors import InputError, RunError
from autoresearch_nb.engine import relocation

FORMAT = 1
NAME = "journal.jsonl"
_OPENING = b'{"format": '

Record = dict[str, Any]


def is_run_folder(folder: Path) -> bool:
    try:
        with (folder / NAME).open("rb") as file:
            return file.read(len(_OPENING)) == _OPENING
    except OSError:
        return False


def is_run_or_its_beginning(folder: Path) -> bool:
    """A run that is killed before it has a journal leaves these few files, which are not the user's either."""
    if is_run_folder(folder):
        return True
    try:
        first = {".lock", ".gitignore", "..gitignore.tmp", f".{NAME}.tmp"}
        return (folder / ".lock").is_file() and all(path.name in first for path in folder.iterdir())
    except OSError:
        return False


def read_header(folder: Path) -> Record:
    opening = Journal([], folder)
    opening.read_new(most=1)  # a later format may write the rest in another way
    return opening.header if opening.records else {}


def own_version() -> str:
    return metadata.version("autoresearch-nb")


def _encode(record: Record) -> bytes:
    return json.dumps(record).encode() + b"\n"


class Journal:
    """Records are held in memory until `save` gives them a folder, so a run that never starts leaves nothing."""

    def __init__(self, records: list[Record], folder: Path | None = None) -> None:
        self.records = records
        self.folder = folder
        self._size = self._last_size = 0
        self._synced = 0.0
        self._as_read: relocation.Translation = bytes
        self._as_stored: relocation.Translation = bytes

    @classmethod
    def new(cls, **header: Any) -> "Journal":
        return cls([{"format": FORMAT, **header, "version": own_version()}])

    @classmethod
    def open(cls, folder: Path) -> "Journal":
        if not (folder / NAME).is_file():
            advice = "Give the folder that the run reported."
            if (folder / "handoff.json").is_file():
                advice = "git leaves that file out, so do this where the run was made."
            raise InputError(f"{folder} is not a run: it has no {NAME}. {advice}")
        header = read_header(folder)
        version = header.get("format")
        if not isinstance(version, int):
            raise InputError(f"{folder / NAME} is damaged at line 1. Restore it from a copy.")
        if version > FORMAT:
            raise InputError(f"{folder} has format {version}, and this release reads {FORMAT}. Upgrade to open it.")
        journal = cls([], folder)
        if move := relocation.find_move(header, folder):
            journal._as_read, journal._as_stored = (
                relocation.translation(*move),
                relocation.translation(*reversed(move)),
            )
        journal.read_new()
        return journal

    @property
    def header(self) -> Record:
        return self.records[0]

    def read_new(self, most: int = -1) -> None:
        """Take in what another process has appended. A last line with no line end was torn by a crash."""
        if self.folder is None:
            return
        path = self.folder / NAME
        check_inside(path)
        try:
            with path.open("rb") as file:
                file.seek(self._size)
                lines = file.read().split(b"\n", most)[:-1]
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror}. Restore it, or start a fresh run.") from None
        for line in lines:
            try:
                record = json.loads(self._as_read(line))
            except (ValueError, RecursionError):
                record = None
            if not isinstance(record, dict):
                raise self.damaged(len(self.records) + 1)
            self.records.append(record)
            self._size += len(line) + 1

    def damaged(self, line: int) -> InputError:
        return InputError(
            f"{(self.folder or Path()) / NAME} is damaged at line {line}. "
            "Restore it from a copy, or delete that line and those after it to keep the rest."
        )

    def unreadable(self, line: int) -> InputError:
        """For a line that is JSON, and no record that this version knows."""
        theirs = self.header.get("version")
        with contextlib.suppress(TypeError, ValueError):
            if Version(theirs or "") > Version(own_version()):
                return InputError(f"{self.folder} was made by version {theirs}, which is newer. Upgrade to open it.")
        return self.damaged(line)

    def append(self, record: Record, *, is_repeatable: bool = False) -> None:
        """Any record outlives the process. Against a power cut, one that could be made again is synced within a
        second's worth of them, and any other at once."""
        line = self._as_stored(_encode(record))
        if self.folder is not None:
            try:
                with (self.folder / NAME).open("r+b") as file:
                    file.truncate(self._size)  # drops a torn line
                    file.seek(self._size)
                    file.write(line)
                    file.flush()
                    if not is_repeatable or ("value" in record and time.monotonic() > self._synced + 1):
                        self._synced = time.monotonic()
                        os.fsync(file.fileno())
            except OSError as error:
                raise RunError(f"Cannot write to {self.folder}: {error.strerror}. Mend that, then resume.") from None
            self._size, self._last_size = self._size + len(line), len(line)
        self.records.append(json.loads(self._as_read(line)))

    def retract(self) -> None:
        """Takes back the last record. Like a torn line, it leaves the file at the next append."""
        self.records.pop()
        self._size -= self._last_size

    def save(self, folder: Path) -> None:
        data = b"".join(map(_encode, self.records))
        write_atomically(folder / NAME, data)
        self.folder, self._size = folder, len(data)
