"""Runs git, without the user's hooks and whatever repository the environment points at."""

import contextlib
import getpass
import os
import re
import shutil
import subprocess
import tempfile
import warnings
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import Any

from autoresearch_nb._util import disk_space
from autoresearch_nb._util.errors import RunError

_SETTINGS = (
    "core.fsmonitor=false",
    "core.splitIndex=false",
    "core.sparseCheckout=false",
    "gc.auto=0",
    f"core.hooksPath={os.devnull}",
)
_GIT = ("git", "--no-optional-locks", *(word for setting in _SETTINGS for word in ("-c", setting)))
_STATE = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY")
_QUERY_SECONDS = 30
_REMEDY = re.compile(r"git config --global --add safe\.directory .*")  # the same in every language


def clean_environment() -> dict[str, str]:
    """Inside a git hook some variables point at the user's index, which must never be ours."""
    return {name: value for name, value in os.environ.items() if name not in _STATE}


def _call(
    folder: Path, *arguments: str | Path, stdin: bytes = b"", env: Mapping[str, str] = {}, timeout: float | None = None
) -> subprocess.CompletedProcess[bytes]:
    # Passing an environment on costs a measurable part of a quick iteration, so it is inherited where it can be.
    environment = {**clean_environment(), **env} if env or any(name in os.environ for name in _STATE) else None
    given: dict[str, Any] = {"input": stdin} if stdin else {"stdin": subprocess.DEVNULL}
    return subprocess.run(
        [*_GIT, *arguments],
        executable=_program(os.environ.get("PATH")),
        cwd=folder,
        capture_output=True,
        env=environment,
        timeout=timeout,
        check=False,
        **given,
    )


@cache
def _program(path: str | None) -> str | None:
    found = shutil.which("git", path=path)
    return found and str(Path(found).absolute())


def run(folder: Path, *arguments: str | Path, stdin: bytes = b"", env: Mapping[str, str] = {}) -> bytes:
    """Raises `RunError` in git's own words if it fails."""
    done = _call(folder, *arguments, stdin=stdin, env=env)
    if done.returncode:
        raise failure(folder, done.stderr.decode(errors="replace"))
    return done.stdout


def text(folder: Path, *arguments: str | Path, env: Mapping[str, str] = {}) -> str:
    return os.fsdecode(run(folder, *arguments, env=env)).removesuffix("\n")


def names(folder: Path, *arguments: str | Path) -> list[str]:
    """The entries that a command with -z lists."""
    return text(folder, *arguments).split("\0")[:-1]


def listing(paths: Iterable[str]) -> bytes:
    """The input for a command with -z --stdin."""
    return b"".join(os.fsencode(path) + b"\0" for path in paths)


def find_repository(folder: Path) -> tuple[Path, str] | None:
    """Its top, and the folder's place in it. Raises `RunError` if there is one that git will not use."""
    done = _call(folder, "rev-parse", "--show-toplevel", "--show-prefix", env={"LC_ALL": "C"})
    if b"not a git repository (or any" in done.stderr:
        return None
    if done.returncode:
        raise RunError(f"git cannot use {folder}: {_cause(os.fsdecode(done.stderr))}.")
    top, prefix = os.fsdecode(done.stdout).split("\n")[:2]
    return Path(top), prefix


def query(folder: Path, *arguments: str) -> str:
    """The answer to a question that may have none: it is empty outside a repository, or without git."""
    try:
        done = _call(folder, *arguments, timeout=_QUERY_SECONDS)
    except (OSError, subprocess.TimeoutExpired):
        return ""
    if done.returncode and _REMEDY.search(said := os.fsdecode(done.stderr)):
        _warn_once(f"Going on without git: {_cause(said)}.")
    return "" if done.returncode else os.fsdecode(done.stdout).removesuffix("\n")


@cache
def _warn_once(message: str) -> None:
    warnings.warn(message, stacklevel=1)


def failure(folder: Path, said: str) -> RunError:
    """git has many ways to say that a disk is full, and some do not say it."""
    if not _REMEDY.search(said):
        disk_space.check(folder, folder / query(folder, "rev-parse", "--git-common-dir"), tempfile.gettempdir())
    return RunError(f"git failed in {folder}: {_cause(said)}. Mend that, then resume.")


def _cause(said: str) -> str:
    if remedy := _REMEDY.search(said):
        cause = said.partition("\n")[0].removeprefix("fatal: ")
        return f"{cause}, which belongs to another user. If you trust it, run `{remedy[0]}`"
    return " ".join(said.split())[:400].rstrip(".")


def head(root: Path) -> str | None:
    return query(root, "rev-parse", "--verify", "-q", "HEAD") or None


def commit_of(root: Path, name: str) -> str:
    """Empty if there is no such commit, branch or tag."""
    is_a_name = name and name.isprintable() and not name.startswith("-")
    return query(root, "rev-parse", "--verify", "-q", f"{name}^{{commit}}") if is_a_name else ""


def unignored_files(root: Path) -> list[str]:
    """Tracked and untracked files under `root`, relative to it."""
    return query(root, "ls-files", "-z", "--cached", "--others", "--exclude-standard").split("\0")[:-1]


def recent_commits(root: Path, path: str) -> list[list[str]]:
    """Short hash, date and subject of the commits that touched a file, newest first."""
    options = ("-200", "--no-merges", "--no-show-signature", "--format=%h%x00%as%x00%s")
    log = query(root, "--literal-pathspecs", "log", *options, "--", path)
    return [line.split("\0", 2) for line in log.split("\n") if line.count("\0") >= 2]


def user_name(root: Path) -> str:
    """Who is at this machine: the name on their commits, or else their login."""
    with contextlib.suppress(KeyError, OSError):  # a container's user may have no name
        return query(root, "config", "user.name") or getpass.getuser()
    return "unknown"
