"""Read-only questions to git. Outside a repository, or without git, each has an empty answer."""

import os
import subprocess
from collections.abc import Sequence
from pathlib import Path


def _git(root: Path, *arguments: str) -> str:
    command: list[str | Path] = [
        "git",
        "--no-optional-locks",
        "--literal-pathspecs",
        "-c",
        "core.fsmonitor=false",
        "-C",
        root,
        *arguments,
    ]
    try:
        done = subprocess.run(command, capture_output=True, stdin=subprocess.DEVNULL, timeout=30, check=False)
    except (OSError, subprocess.TimeoutExpired):
        return ""
    return os.fsdecode(done.stdout) if done.returncode == 0 else ""


def head(root: Path) -> str | None:
    return _git(root, "rev-parse", "HEAD").strip() or None


def unignored_files(root: Path) -> list[str]:
    """Tracked and untracked files under `root`, relative to it."""
    return _git(root, "ls-files", "-z", "--cached", "--others", "--exclude-standard").split("\0")[:-1]


def recent_commits(root: Path, path: str, limit: int = 200) -> Sequence[list[str]]:
    """Short hash, date and subject of the commits that touched a file, newest first."""
    log = _git(root, "log", f"-{limit}", "--no-merges", "--no-show-signature", "--format=%h%x00%as%x00%s", "--", path)
    return [line.split("\0", 2) for line in log.split("\n") if line.count("\0") >= 2]
