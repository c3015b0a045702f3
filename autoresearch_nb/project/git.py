"""Runs git, without the user's hooks and whatever repository the environment points at."""

import os
import subprocess
import tempfile
from collections.abc import Mapping
from pathlib import Path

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


def clean_environment() -> dict[str, str]:
    """Inside a git hook some variables point at the user's index, which must never be ours."""
    return {name: value for name, value in os.environ.items() if name not in _STATE}


def _call(
    folder: Path, *arguments: str | Path, stdin: bytes = b"", env: Mapping[str, str] = {}, timeout: float | None = None
) -> subprocess.CompletedProcess[bytes]:
    # Passing an environment on costs a measurable part of a quick iteration, so it is inherited where it can be.
    environment = {**clean_environment(), **env} if env or any(name in os.environ for name in _STATE) else None
    return subprocess.run(
        [*_GIT, *arguments], cwd=folder, input=stdin, capture_output=True, env=environment, timeout=timeout, check=False
    )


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


def query(folder: Path, *arguments: str) -> str:
    """The answer to a question that may have none: it is empty outside a repository, or without git."""
    try:
        done = _call(folder, *arguments, timeout=_QUERY_SECONDS)
    except (OSError, subprocess.TimeoutExpired):
        return ""
    return "" if done.returncode else os.fsdecode(done.stdout).removesuffix("\n")


def failure(folder: Path, said: str) -> RunError:
    """git has many ways to say that a disk is full, and some do not say it."""
    disk_space.check(folder, folder / query(folder, "rev-parse", "--git-common-dir"), tempfile.gettempdir())
    return RunError(f"git failed in {folder}: {' '.join(said.split())[:400].rstrip('.')}. Mend that, then resume.")


def head(root: Path) -> str | None:
    return query(root, "rev-parse", "--verify", "-q", "HEAD") or None


def unignored_files(root: Path) -> list[str]:
    """Tracked and untracked files under `root`, relative to it."""
    return query(root, "ls-files", "-z", "--cached", "--others", "--exclude-standard").split("\0")[:-1]


def recent_commits(root: Path, path: str) -> list[list[str]]:
    """Short hash, date and subject of the commits that touched a file, newest first."""
    options = ("-200", "--no-merges", "--no-show-signature", "--format=%h%x00%as%x00%s")
    log = query(root, "--literal-pathspecs", "log", *options, "--", path)
    return [line.split("\0", 2) for line in log.split("\n") if line.count("\0") >= 2]
