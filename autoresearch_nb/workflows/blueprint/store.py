"""Everything that is written into the user's docs/. Each function can be run again after a kill at any point."""

import contextlib
import itertools
import os
import re
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

from filelock import FileLock, Timeout
from pydantic import BaseModel

from autoresearch_nb._util import disk_space
from autoresearch_nb._util.disk import digest, write_atomically
from autoresearch_nb._util.disk_space import cache_folder
from autoresearch_nb._util.encoding import TextFile, decode
from autoresearch_nb._util.errors import RunError
from autoresearch_nb.workflows.blueprint import indexes
from autoresearch_nb.workflows.blueprint.records import EarlierPlan

PLANS, TASKS, ARCHIVE = "docs/plans", "docs/tasks", "docs/archives/plans"
INDEX = f"{PLANS}/index.md"

_LOCK_SECONDS = 60


class WrittenFiles(BaseModel):
    paths: dict[str, str] = {}
    """Where each file went: under its own name, or beside an edited one."""
    digests: dict[str, str] = {}
    warnings: list[str] = []


def next_number(root: Path, day: str) -> str:
    """One more than the highest that any file, folder or index row of that day has."""
    names = [path.name for folder in (PLANS, TASKS, ARCHIVE) for path in (root / folder).glob(f"**/{day}-*")]
    with contextlib.suppress(OSError):
        names.append(decode((root / INDEX).read_bytes()) or "")
    return f"{day}-{max(map(int, re.findall(rf'{day}-([0-9]{{3,4}})(?![0-9])', ' '.join(names))), default=0) + 1:03}"


@contextlib.contextmanager
def writing(root: Path) -> Iterator[None]:
    """Only one run at a time takes an id or changes an index."""
    try:
        (root / PLANS / ".scope").mkdir(parents=True, exist_ok=True)
        (root / TASKS).mkdir(exist_ok=True)
        # Outside the project, where it would be committed with the plans.
        lock = cache_folder() / "locks" / f"{digest(os.fsencode(root.resolve()))}.lock"
        with FileLock(lock, timeout=_LOCK_SECONDS):
            yield
    except Timeout:
        raise RunError(f"Another run has been writing to {root / PLANS} for a minute. Stop it, then resume.") from None
    except OSError as error:
        raise RunError(
            f"Cannot write {error.filename or root / PLANS}: {error.strerror}. Mend that, then resume."
        ) from None


def claim(root: Path, wanted: str, token: str, scope_file: Callable[[str], str]) -> str:
    """The id that is this run's for good. Its scope artifact, which names the run, is what holds it."""
    day, folder = wanted.rpartition("-")[0], root / PLANS / ".scope"
    for path in sorted(folder.glob(f"{day}-*-scope.md")):
        if token in (decode(path.read_bytes()) or ""):
            return path.stem.removesuffix("-scope")
    number = max(wanted, next_number(root, day), key=lambda name: int(name.rpartition("-")[2]))
    write_atomically(folder / f"{number}-scope.md", scope_file(number).encode(errors="replace"))
    return number


def write(root: Path, files: Mapping[str, str], ours: Mapping[str, str]) -> WrittenFiles:
    """A file that differs from both the new text and what `ours` recorded is the user's, and ours goes beside it."""
    written = WrittenFiles()
    for name, text in files.items():
        data = text.encode(errors="replace")
        stem = name.removesuffix(".md")
        names = itertools.chain([name, f"{stem}.new.md"], (f"{stem}.new{number}.md" for number in itertools.count(2)))
        target = next(other for other in names if _is_untouched(root / other, {digest(data), ours.get(other)}))
        (root / target).parent.mkdir(parents=True, exist_ok=True)
        write_atomically(root / target, data)
        written.paths[name], written.digests[target] = target, digest(data)
        if target != name:
            written.warnings.append(f"You edited `{name}`, so it was left alone. The new version is `{target}`.")
    return written


def _is_untouched(path: Path, digests: set[str | None]) -> bool:
    return not path.is_symlink() and (not path.exists() or (path.is_file() and digest(path.read_bytes()) in digests))


def remove_stale(root: Path, stale: Mapping[str, str]) -> list[str]:
    """Takes away task files that the plan no longer has, unless they were edited."""
    edited = [name for name, was in stale.items() if not _is_untouched(root / name, {was})]
    for name in stale.keys() - set(edited):
        (root / name).unlink(missing_ok=True)
    return [f"`{name}` is no longer one of the plan's tasks. You edited it, so it was kept." for name in edited]


def update_index(root: Path, name: str, change: Callable[[str], str]) -> list[str]:
    """Changes an index in the encoding and line ends that it has. One that cannot be changed costs only a warning."""
    path = (root / name).resolve()
    try:
        file = TextFile.of(path.read_bytes() if path.exists() else b"")
        if file is None:
            return [f"`{name}` is not text, so it was left as it is, without the new entry."]
        changed = change(file.text.replace("\r\n", "\n")).replace("\n", "\r\n" if "\r\n" in file.text else "\n")
        write_atomically(path, file.encode(changed, "xmlcharrefreplace"))
    except OSError as error:
        if disk_space.is_full(error):  # resuming adds the entry
            raise
        return [f"`{name}` could not be updated ({error.strerror}), so it lacks the new entry."]
    return []


def retire(root: Path, plan: EarlierPlan, fate: str) -> list[str]:
    """Does what the user chose for an earlier plan: "resume" supersedes it, and "archive" and "delete" take it away."""
    path, name = root / plan.path, plan.path.rpartition("/")[2]
    if fate == "delete" and not _is_untouched(path, {plan.digest}):
        return [f"`{plan.path}` has changed since you chose to delete it, so it was kept."]
    if fate == "archive" and path.exists():
        if (root / ARCHIVE / name).exists():
            return [f"`{ARCHIVE}/{name}` exists already, so `{plan.path}` was not moved there."]
        (root / ARCHIVE).mkdir(parents=True, exist_ok=True)
        path.rename(root / ARCHIVE / name)
    elif fate == "delete":
        path.unlink(missing_ok=True)
    entries = {"resume": ("superseded", name), "archive": ("archived", f"../archives/plans/{name}")}
    status, target = entries.get(fate, ("", ""))
    return update_index(root, INDEX, lambda index: indexes.with_fate(index, name, status, target))
