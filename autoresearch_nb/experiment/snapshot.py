"""The project as it is now, uncommitted work included, as a commit. The user's index and files stay as they are."""

import contextlib
import itertools
import re
import shutil
import tempfile
from functools import cache
from pathlib import Path

from pydantic import BaseModel

from autoresearch_nb._util import notebooks
from autoresearch_nb._util.disk import text_of
from autoresearch_nb._util.errors import InputError, RunError
from autoresearch_nb.engine import journal
from autoresearch_nb.experiment import tasks
from autoresearch_nb.experiment.environment import is_environment
from autoresearch_nb.experiment.inputs import stamp_of
from autoresearch_nb.project import git
from autoresearch_nb.project.files import list_files

MAX_UNTRACKED_BYTES = 10_000_000
"""A larger untracked file is data. It is copied for verify, and not stored in git."""
SNAPSHOT_SUBJECT = "Snapshot of uncommitted work"

_US = {"NAME": "autoresearch", "EMAIL": "autoresearch@localhost"}
OUR_IDENTITY = {f"GIT_{who}_{key}": value for who in ("AUTHOR", "COMMITTER") for key, value in _US.items()}

_SECRET = re.compile(r"(?:^|/)(?:\.env(?:\.(?!example|sample)[^/]*)?|[^/]*\.(?:pem|key))$")
_CACHES = re.compile(
    r"(?:^|/)(?:__pycache__|\.\w+_cache|\.ipynb_checkpoints|\.tox|\.nox|\.hypothesis|\.coverage)(?:/|$)|\.pyc$"
)


class Snapshot(BaseModel):
    top: Path
    prefix: str
    """The project's folder inside the repository, with a slash at its end if it is not the top."""
    commit: str
    tree: str
    is_dirty: bool
    inputs: list[str]
    """What git does not hold and verify may need, from the top of the repository."""
    stamp: str = ""
    """Of the inputs."""
    absent: list[str] = []
    """The files and whole folders of the commit that the user's sparse checkout leaves out."""


def identity(folder: Path) -> dict[str, str]:
    """A name for commits, where the user has set none."""
    return {} if git.query(folder, "var", "GIT_COMMITTER_IDENT") else OUR_IDENTITY


def locate(repo: Path, use: str = "the loop keeps its results") -> tuple[Path, str]:
    if shutil.which("git") is None:
        raise InputError(f"git is not installed, and {use} in git. Install it.")
    try:
        found = git.find_repository(repo)
    except RunError as error:
        raise InputError(f"repo: {error}") from None
    if not found or git.query(repo, "check-ignore", "."):
        raise InputError(f"repo: {repo} is not in git, where {use}. Run `git init` there; nothing needs committing.")
    return found


def is_in_git(repo: Path) -> bool:
    """True also where git has some other trouble, which `locate` reports."""
    with contextlib.suppress(RunError, OSError):
        return not shutil.which("git") or (bool(git.find_repository(repo)) and not git.query(repo, "check-ignore", "."))
    return True


def _is_ours(path: Path) -> bool:
    """A run's folder, a folder of runs, or one of the bundled notebooks, which is saved while it runs."""
    if path.suffix == ".ipynb" and path.is_file():
        return "autoresearch_nb" in (notebooks.load(text_of(path)) or {}).get("metadata", {})
    if not path.is_dir():
        return False
    return journal.is_run_or_its_beginning(path) or (
        any(path.iterdir()) and all(map(journal.is_run_or_its_beginning, path.iterdir()))
    )


def is_empty(path: Path) -> bool:
    return path.is_dir() and not path.is_symlink() and all(entry.is_dir() for entry in path.rglob("*"))


def _hidden(top: Path) -> list[str]:
    """Files marked assume-unchanged or skip-worktree, whose edits git does not report."""
    marks = (entry.split(" ", 1) for entry in git.names(top, "ls-files", "-z", "-v"))
    return [path for mark, path in marks if mark in "hSs" and ((top / path).is_file() or (top / path).is_symlink())]


def sort_files(top: Path) -> tuple[list[str], list[str]]:
    """The changed and new files that belong in a snapshot, and the inputs."""
    changed = git.names(top, "ls-files", "-z", "--modified", "--others", "--exclude-standard")
    ignored = git.names(top, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
    staged = [entry.split("\t", 1) for entry in git.names(top, "ls-files", "-z", "--stage")]
    tracked = {path for _, path in staged}
    inputs = [*ignored, *(path for mode, path in staged if mode.startswith("160000"))]
    # git holds no empty folder, and a script may count on its checkpoints/.
    folders = git.names(top, "ls-files", "-z", "--others", "--exclude-standard", "--directory")
    inputs += (path for path in folders if is_empty(top / path))
    changed += _hidden(top)
    is_run, is_installed = cache(journal.is_run_or_its_beginning), cache(is_environment)
    work = []
    for path in dict.fromkeys(changed):
        around = [] if path in tracked else list(reversed(Path(path).parents))[1:]
        if folder := next((folder for folder in around if is_run(top / folder) or is_installed(top / folder)), None):
            inputs += [] if is_run(top / folder) else [folder.as_posix()]
        elif _is_ours(top / path) or (_CACHES.search(path) and path not in tracked) or path in inputs:
            continue
        elif path not in tracked and (
            path.endswith("/") or _SECRET.search(path) or (top / path).lstat().st_size > MAX_UNTRACKED_BYTES
        ):
            inputs.append(path)
        else:
            work.append(path)
    # The working records of a run are ignored one by one.
    inputs = [path for path in inputs if not any(is_run(top / folder) for folder in lineage(path)[:-1])]
    wanted = sorted({path.rstrip("/") for path in inputs if not _CACHES.search(path) and not _is_ours(top / path)})
    # git also lists a folder whose files are all ignored one by one, beside those files.
    return work, [path for path in wanted if not any(parent.as_posix() in wanted for parent in Path(path).parents)]


def lineage(path: str) -> list[str]:
    """a, a/b and a/b/c, for a/b/c."""
    return list(itertools.accumulate(path.split("/"), "{}/{}".format))


def _absent(top: Path, env: dict[str, str]) -> list[str]:
    """Each is named by the highest folder that holds nothing else, since a sparse checkout may leave out millions."""
    marks = [entry.split(" ", 1) for entry in git.text(top, "ls-files", "-z", "-t", env=env).split("\0")[:-1]]
    if not (skipped := [path for mark, path in marks if mark == "S"]):
        return []
    used = {part for mark, path in marks if mark != "S" for part in lineage(path)}
    return sorted({next(part for part in lineage(path) if part not in used) for path in skipped})


def take(repo: Path) -> Snapshot:
    if tasks.is_task(repo) and not is_in_git(repo):  # such a folder is often only downloaded
        git.run(repo, "init", "--quiet")
    top, prefix = locate(repo)
    head = git.head(top) or ""
    work, inputs = sort_files(top)
    with tempfile.TemporaryDirectory() as folder:
        own = {"GIT_INDEX_FILE": f"{folder}/index"}
        index = top / git.text(top, "rev-parse", "--git-path", "index")
        if index.exists():
            shutil.copy2(index, own["GIT_INDEX_FILE"])
        hidden = _hidden(top)
        for unmark in ("--no-assume-unchanged", "--no-skip-worktree") if hidden else ():
            git.run(top, "update-index", unmark, "-z", "--stdin", stdin=git.listing(hidden), env=own)
        update = "update-index", "--add", "--remove", "--replace", "-z", "--stdin"
        git.run(top, *update, stdin=git.listing(work), env=own)
        tree, absent = git.text(top, "write-tree", env=own), _absent(top, own)
    is_dirty = not head or tree != git.text(top, "rev-parse", f"{head}^{{tree}}")
    commit = head
    if is_dirty:
        parents, message = ["-p", head] if head else [], SNAPSHOT_SUBJECT
        commit = git.text(top, "commit-tree", tree, *parents, "--no-gpg-sign", "-m", message, env=identity(top))
    return Snapshot(
        top=top,
        prefix=prefix,
        commit=commit,
        tree=tree,
        is_dirty=is_dirty,
        inputs=inputs,
        stamp=stamp_of(top, inputs),
        absent=absent,
    )


def project_files(repo: Path) -> list[str]:
    """The files that a snapshot would hold, from the project's folder."""
    if tasks.is_task(repo) and not is_in_git(repo):
        return sorted(list_files(repo))
    top, prefix = locate(repo)
    paths = sorted({*git.names(top, "ls-files", "-z"), *sort_files(top)[0]})
    within = (path for path in paths if path.startswith(prefix))
    return [path.removeprefix(prefix) for path in within if (top / path).is_file() and not _is_ours(top / path)]
