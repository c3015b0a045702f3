"""The documents on disk. A file is written only while it holds exactly what was read, so no other edit is lost."""

import contextlib
import os
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from pathlib import Path

from autoresearch_nb._util import disk_space, limits
from autoresearch_nb._util.confinement import check_inside
from autoresearch_nb._util.disk import write_atomically
from autoresearch_nb._util.errors import InputError
from autoresearch_nb.workflows._shared.docs.document import Document
from autoresearch_nb.workflows._shared.docs.records import Patch, Survey, WriteResult
from autoresearch_nb.workflows._shared.docs.source import Source, diff, inverse, relocated
from autoresearch_nb.workflows._shared.findings import Edit

EDITED = "it was edited meanwhile"

parsed = lru_cache(maxsize=limits.DOCUMENTS)(Document)


def name_of(root: Path, path: Path) -> str:
    """From the project's folder if it is inside, and otherwise in full."""
    return (path.relative_to(root) if path.is_relative_to(root) else path).as_posix()


def _by_path(patches: Iterable[Patch]) -> dict[str, list[Patch]]:
    grouped = defaultdict(list)
    for patch in patches:
        grouped[patch.path].append(patch)
    return grouped


def _unpatched(source: Source, patches: Sequence[Patch]) -> Source:
    for patch in reversed(patches):
        if source.digest == patch.after:
            source = source.patched(inverse(patch.edits), patch.before)
    return source


def _patched(source: Source, patches: Sequence[Patch]) -> Source:
    if patches and source.digest == patches[0].before:
        for patch in patches:
            source = source.patched(patch.edits, patch.after) if source.digest == patch.before else source
    return source


def _without(source: Source, patches: Sequence[Patch]) -> tuple[Source, list[tuple[int, int]]]:
    """The file without what is left of the patches, but with any edit by hand; and the edits that are gone from it."""
    gone: list[tuple[int, int]] = []
    for number, patch in reversed(list(enumerate(patches))):
        if source.digest == patch.after:
            source = source.patched(inverse(patch.edits), patch.before)
            continue
        found: list[Edit] = []
        for edit, back, around in zip(patch.edits, inverse(patch.edits), patch.surroundings, strict=False):
            if (moved := relocated(back, around, source.text)) and not _overlaps(moved, found):
                found.append(moved)
            else:
                gone.append((number, edit.at))
        source = source.edited(found)
    return source, gone


def _overlaps(edit: Edit, others: Iterable[Edit]) -> bool:
    return any(other.at < edit.at + len(edit.old) and edit.at < other.at + len(other.old) for other in others)


class Files:
    """The documents after the `applied` patches, which in a dry run exist only in memory. Each is read once."""

    def __init__(self, root: Path, applied: Iterable[Patch] = (), *, dry_run: bool = False) -> None:
        self.root = root
        self._applied, self._dry_run = _by_path(applied), dry_run
        self._sources: dict[str, Source] = {}
        self.new = {path for path, own in self._applied.items() if own[0].is_new}
        """The files that a patch makes. Until then, each reads as empty."""

    def source(self, path: str) -> Source:
        if path not in self._sources:
            self._sources[path] = _patched(self._read(path), self._applied.get(path, ()) if self._dry_run else ())
        return self._sources[path]

    def has_patched(self, path: str) -> bool:
        return path in self._applied

    def document(self, path: str) -> Document:
        return parsed(path, self.source(path).text)

    def _read(self, path: str) -> Source:
        file, limit = self.root / path, limits.DOCUMENT_BYTES
        check_inside(file)
        try:
            if path in self.new and not os.path.lexists(file):
                return Source("", b"", "utf-8")
            if not file.is_file():
                raise InputError(f"{path} is no longer a file. Put it back, or start a new run.")
            if file.stat().st_size > limit:
                raise InputError(f"{path} is over {limits.megabytes(limit)}. Split it, or leave it out.")
            source = Source.of(file.read_bytes())
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror}. Mend that, or leave it out.") from None
        if source is None:
            raise InputError(f"{path} is not text. Save it as Markdown, or leave it out.")
        return source

    def changed(self, digests: Mapping[str, str]) -> list[str]:
        """Of these files, those that can be read and now have another digest."""
        found = []
        for path, was in digests.items():
            with contextlib.suppress(InputError):
                found += [path] if self.source(path).digest != was else []
        return found

    def survey(self) -> Survey:
        survey = Survey()
        for path, own in self._applied.items():
            with contextlib.suppress(InputError):
                if self._dry_run and self._read(path).digest != own[0].before:
                    survey.outdated.append(path)
                    continue
                first, gone = _without(self.source(path), own)
                survey.diffs[path] = diff(path, first.text, self.source(path).text)
                survey.overwritten += [(path, number, at) for number, at in gone]
        return survey

    def apply(self, patches: Iterable[Patch]) -> WriteResult:
        """Safe to repeat after a kill: a file that has its patches already counts as written."""
        outcome = WriteResult()
        for path, own in _by_path(patches).items():
            self.new.update([path] * own[0].is_new)
            try:
                now = self.source(path)
                source = self._replace(path, now, _patched(now, own), own[-1].after)
            except InputError as error:
                outcome.left[path] = str(error)
            else:
                first, _ = _without(source, [*self._applied.get(path, ()), *own])
                outcome.diffs[path] = diff(path, first.text, source.text)
        return outcome

    def take_back(self, patches: Iterable[Patch]) -> WriteResult:
        """Restores the bytes from before these latest patches, in each file wholly or not at all. Safe to repeat."""
        outcome = WriteResult()
        for path, own in _by_path(patches).items():
            try:
                now = self.source(path)
                source = self._replace(path, now, _unpatched(now, own), own[0].before)
            except InputError as error:
                outcome.left[path] = str(error)
            else:
                first, _ = _without(source, self._applied.get(path, [])[: -len(own)])
                outcome.diffs[path] = diff(path, first.text, source.text)
        return outcome

    def _replace(self, path: str, old: Source, new: Source, wanted: str) -> Source:
        if new.digest != wanted:
            raise InputError(EDITED)
        return self._write(path, old, new)

    def _write(self, path: str, old: Source, new: Source) -> Source:
        if self._dry_run or new == old:
            return new
        file = self.root / path
        try:
            if path in self.new and not os.path.lexists(file):
                file.parent.mkdir(parents=True, exist_ok=True)
                write_atomically(file, new.data)
            elif not os.access(file, os.W_OK):  # replacing it would need only the folder's permission
                raise InputError("it is read-only")
            elif path in self.new and not new.text:
                file.unlink()
                with contextlib.suppress(OSError):  # a folder goes too, unless it holds something else
                    for folder in Path(path).parents[:-1]:
                        (self.root / folder).rmdir()
            elif not write_atomically(file, new.data, only_over=old.data):
                raise InputError(EDITED)
        except OSError as error:
            if disk_space.is_full(error):  # that passes, so it is no outcome of the fix
                raise
            raise InputError(f"it cannot be written ({error.strerror})") from None
        return new
