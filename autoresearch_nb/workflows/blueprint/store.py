"""Everything that is written into the user's docs/. Each function can be run again after a kill at any point."""

import contextlib
import itertools
import os
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from pathlib import Path

from filelock import FileLock, Timeout
from pydantic import BaseModel

from autoresearch_nb._util import disk_space
from autoresearch_nb._util.disk import digest, write_atomically
from autoresearch_nb._util.disk_space import cache_folder
from autoresearch_nb._util.encoding import TextFile, decode
from autoresearch_nb._util.errors import RunError
from autoresearch_nb.experiment.merging import ConflictError, merge
from autoresearch_nb.workflows.blueprint import indexes, links
from autoresearch_nb.workflows.blueprint.records import EarlierPlan
from autoresearch_nb.workflows.blueprint.task_state import TaskState

PLANS, TASKS, ARCHIVE = "docs/plans", "docs/tasks", "docs/archives/plans"
INDEX = f"{PLANS}/index.md"

_LOCK_SECONDS = 60
_STATUS = re.compile(r"\A(---\n(?:(?!---\n).*\n)*?status: *)(.*)")
_TICKED = re.compile(r"(?m)^(\s*[-*] )\[[xX]\]")


class WrittenFiles(BaseModel):
    paths: dict[str, str] = {}
    """Where each file went: under its own name, or beside an edited one."""
    digests: dict[str, str] = {}
    texts: dict[str, str] = {}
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


def write(root: Path, files: Mapping[str, str], ours: Mapping[str, str], bases: Mapping[str, str] = {}) -> WrittenFiles:
    """A file that differs from both the new text and what `ours` recorded is the user's.

    If it has a base, their edits and our changes are merged. Otherwise, or if both touch a line, ours goes beside it.
    """
    written = WrittenFiles()
    for name, text in files.items():
        known = {_digest(text), *ours.values()}
        stem = name.removesuffix(".md")
        names = itertools.chain([name, f"{stem}.new.md"], (f"{stem}.new{number}.md" for number in itertools.count(2)))
        target = next(other for other in names if _is_ours(root, other, known))
        state = TaskState.of(read(root, name)) if name.startswith(TASKS) else None
        data = (state.put_into(text) if state else text).encode(errors="replace")
        if target != name and name in bases and (merged := _merged(root / name, bases[name], text, state)):
            target, data = name, merged
        (root / target).parent.mkdir(parents=True, exist_ok=True)
        write_atomically(root / target, data)
        written.paths[name], written.digests[target], written.texts[target] = target, _digest(text), text
        if target != name:
            written.warnings.append(f"You edited `{name}`, so it was left alone. The new version is `{target}`.")
    return written


def _merged(path: Path, old: str, new: str, state: TaskState | None) -> bytes | None:
    """A tick is no edit of its line, and stays on a line that stays."""
    if path.is_symlink() or not path.is_file() or (file := TextFile.of(path.read_bytes())) is None:
        return None
    current = file.text.replace("\r\n", "\n")
    ticked = {_TICKED.sub(r"\1[ ]", line): line for line in current.split("\n") if _TICKED.match(line)}
    sides = (_TICKED.sub(r"\1[ ]", side) for side in (TaskState().put_into(current) if state else current, old, new))
    try:
        text = merge(*(side.encode(errors="replace") for side in sides), path.name).decode()  # type: ignore[call-arg, arg-type]
    except ConflictError:
        return None
    ticked |= {line.replace("[x]", "[ ]", 1): line for line in new.split("\n") if _TICKED.match(line)}
    text = "\n".join(ticked.get(line, line) for line in text.split("\n"))
    text = state.put_into(text) if state else text
    return file.encode(text.replace("\n", "\r\n" if "\r\n" in file.text else "\n"), "xmlcharrefreplace")


def write_tasks(
    root: Path, files: Mapping[str, str], ours: Mapping[str, str], same: Collection[str], bases: Mapping[str, str] = {}
) -> WrittenFiles:
    """An edited task gets no new version that says nothing new, nor one if it is done and still the `same`."""
    left = [
        name
        for name, text in files.items()
        if not _is_ours(root, name, {_digest(text), *ours.values()})
        and (_digest(text) == ours.get(name) or (name in same and is_done(root, name)))
    ]
    written = write(root, {name: text for name, text in files.items() if name not in left}, ours, bases)
    written.paths = {name: written.paths.get(name, name) for name in files}
    return written


def is_done(root: Path, task: str) -> bool:
    return TaskState.of(read(root, task)).is_done


def is_in_force(root: Path, plan: str) -> bool:
    """Whether a plan is where it was saved, and no later one has taken its place."""
    status = _STATUS.match(read(root, plan))
    return (root / plan).is_file() and not (status and status[2].strip() == "superseded")


def _digest(text: str) -> str:
    return digest(text.encode(errors="replace"))


def read(root: Path, name: str) -> str:
    path = root / name
    return (decode(path.read_bytes()) or "").replace("\r\n", "\n") if path.is_file() else ""


def _is_ours(root: Path, name: str, digests: Collection[str]) -> bool:
    """Whether the file is absent or as it was written, but for a task's state and what archiving does to links."""
    path = root / name
    if path.is_symlink() or not path.is_file():
        return not os.path.lexists(path)
    text = TaskState().put_into(read(root, name)) if name.startswith(TASKS) else read(root, name)
    moved = links.moved(text, ARCHIVE, PLANS) if name.startswith(ARCHIVE) else text
    unarchived = (moved.replace("../archives/plans/", folder) for folder in ("../plans/", ""))
    return any(_digest(each) in digests for each in (text, *unarchived))


def remove_stale(root: Path, names: Iterable[str], ours: Mapping[str, str]) -> list[str]:
    """Takes away task files that the plan no longer has, unless they were edited or marked."""
    kept = []
    for name in names:
        if _is_ours(root, name, ours.values()) and TaskState.of(read(root, name)) == TaskState():
            (root / name).unlink(missing_ok=True)
        else:
            kept.append(f"`{name}` is no longer one of the plan's tasks. You edited it, so it was kept.")
    return kept


def current_name(root: Path, plan: str) -> str:
    """Where a saved plan is now: a later one may have archived it."""
    archived = plan.replace(PLANS, ARCHIVE, 1)
    return archived if not (root / plan).exists() and (root / archived).is_file() else plan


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
    archived, warnings = f"{ARCHIVE}/{name}", []
    if fate == "delete":
        if path.is_symlink() or (path.exists() and digest(path.read_bytes()) != plan.digest):
            return [f"`{plan.path}` has changed since you chose to delete it, so it was kept."]
        path.unlink(missing_ok=True)
        if (root / TASKS / plan.id).is_dir():
            warnings.append(f"`{plan.path}` was deleted. Its tasks are still in `{TASKS}/{plan.id}/`.")
    elif fate == "resume" and path.is_file() and not path.is_symlink():
        warnings += update_index(root, plan.path, lambda text: _STATUS.sub(r"\1superseded", text))
    elif fate == "archive" and path.exists():
        file = TextFile.of(path.read_bytes())
        data = file.encode(links.moved(file.text, PLANS, ARCHIVE)) if file else path.read_bytes()
        if (root / archived).exists() and (root / archived).read_bytes() != data:
            return [f"`{archived}` exists already, so `{plan.path}` was not moved there."]
        (root / ARCHIVE).mkdir(parents=True, exist_ok=True)
        write_atomically(root / archived, data)
        path.unlink()
    entries = {"resume": ("superseded", name), "archive": ("archived", links.to(archived, PLANS))}
    status, target = entries.get(fate, ("", ""))
    warnings += update_index(root, INDEX, lambda index: indexes.with_fate(index, name, status, target))
    if fate != "resume":
        _redirect(root, plan.path, archived if fate == "archive" else "")
    return warnings


def _redirect(root: Path, old: str, new: str) -> None:
    """Mends the links of the tasks and plans that lead to a plan which has moved or gone."""
    for path in (path for folder in (PLANS, TASKS, ARCHIVE) for path in (root / folder).rglob("*.md")):
        if path.is_file() and not path.is_symlink() and (file := TextFile.of(path.read_bytes())):
            text = links.redirected(file.text, path.parent.relative_to(root).as_posix(), old, new)
            if text != file.text:
                write_atomically(path, file.encode(text))
