"""Makes and removes the git worktrees that are the loops' copies."""

import contextlib
import os
import re
import shutil
import stat
import threading
from pathlib import Path

from autoresearch_nb._util import disk_space
from autoresearch_nb._util.disk import digest
from autoresearch_nb.experiment.snapshot import Snapshot
from autoresearch_nb.project import git

_OWNER = ".run"
"""A file in a copy's home, with the path of the run that it belongs to."""

_GITS_OWN = re.compile(
    r"[A-Z_]+|.*\.lock|(?:config|fsmonitor|gc\.|index|next-index|rebase-|sharedindex).*|branches|commondir|description"
    r"|gitdir|hooks|info|locked|logs|modules|objects|packed-refs|refs|reftable|rr-cache|sequencer|shallow|worktrees"
)
_MAX_KEY_BYTES = 100_000
_adding = threading.Lock()  # git fails on meeting a worktree that is half made


def _homes() -> Path:
    """Outside the project, so that no tool finds the original by looking upward, and the user's tools see nothing."""
    return disk_space.cache_folder() / "worktrees"


def home_of(run: Path, slot: int | None = None) -> Path:
    """Of the run's own copy, or of a job's."""
    return _homes() / (digest(os.fsencode(run)) + ("" if slot is None else f"-{slot}"))


def add(snapshot: Snapshot, run: Path, home: Path) -> Path:
    """A worktree with no files yet, in place of any that a killed process left."""
    top = home / snapshot.top.name
    with _adding:
        remove(snapshot.top, home)
        home.mkdir(parents=True)
        (home / _OWNER).write_bytes(os.fsencode(run))
        git.run(snapshot.top, "worktree", "add", "--force", "--no-checkout", "--detach", top, snapshot.commit)
    if git.query(snapshot.top, "config", "--get-regexp", r"^filter\."):
        _copy_keys(snapshot.top / git.text(snapshot.top, "rev-parse", "--git-dir"), git_dir(top))
    return top


def git_dir(worktree: Path) -> Path:
    return _path_in(worktree / ".git")


def _path_in(file: Path) -> Path:
    return (file.parent / os.fsdecode(file.read_bytes()).removeprefix("gitdir: ").removesuffix("\n")).resolve()


def _copy_keys(users: Path, own: Path) -> None:
    """A filter such as git-crypt keeps its key in the git dir, of which each worktree has its own.

    With a link, `git-crypt lock` in the copy would delete the user's key.
    """
    for path in (path for path in users.iterdir() if not _GITS_OWN.fullmatch(path.name)):
        with contextlib.suppress(OSError):  # other tools keep sockets and private files here
            if path.is_dir() and not is_larger(path, _MAX_KEY_BYTES):
                shutil.copytree(path, own / path.name, symlinks=True)
            elif path.is_file() and path.stat().st_size <= _MAX_KEY_BYTES:
                shutil.copy2(path, own)


def remove(repo: Path, home: Path) -> None:
    """Removes this copy, and any that no run will come back to, since the run or the project has moved.

    `git worktree remove` would refuse one that was only half made or half removed.
    """
    entries = git.query(repo, "rev-parse", "--git-path", "worktrees")
    for link in list((repo / entries).glob("*/gitdir")) if entries else ():
        with contextlib.suppress(FileNotFoundError):  # another run's, which is going away
            worktree = _path_in(link).parent
            if worktree.is_relative_to(home.resolve()):
                _unregister(link)
            elif worktree.parent.parent == _homes().resolve():
                _remove_if_abandoned(link, worktree)
    _delete(home)


def _remove_if_abandoned(link: Path, worktree: Path) -> None:
    entry, owner = git_dir(worktree), worktree.parent / _OWNER
    if not entry.is_dir() or (owner.exists() and not Path(os.fsdecode(owner.read_bytes())).is_dir()):
        _unregister(link)
        _delete(worktree.parent)
    elif not entry.samefile(link.parent):  # the project was duplicated, and the worktree is the original's
        _unregister(link)


def _unregister(link: Path) -> None:
    for path in sorted(link.parent.iterdir(), key=link.__eq__):  # the link last: it shows whose they are
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    link.parent.rmdir()


def _delete(home: Path) -> None:
    shutil.rmtree(home, ignore_errors=True)
    if home.exists():  # a command may leave read-only folders, as Go does
        for folder, inner, _ in os.walk(home):
            for path in (Path(folder, name) for name in (".", *inner)):
                if not path.is_symlink():
                    path.chmod(stat.S_IRWXU)
        shutil.rmtree(home)


def is_larger(folder: Path, limit: int) -> bool:
    size, folders = 0, [str(folder)]
    while folders and size <= limit:
        with contextlib.suppress(OSError), os.scandir(folders.pop()) as entries:
            for entry in entries:
                if entry.is_dir(follow_symlinks=False):
                    folders.append(entry.path)
                else:
                    size += entry.stat(follow_symlinks=False).st_size
    return size > limit
