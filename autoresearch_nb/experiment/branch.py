"""The branch that holds a loop's gains. It only ever moves forward, and only from where the loop left it."""

import tempfile
from pathlib import Path

from autoresearch_nb._util.disk import text_of
from autoresearch_nb._util.errors import RunError
from autoresearch_nb.experiment.snapshot import OUR_IDENTITY
from autoresearch_nb.project import git


def loose_commit(top: Path, parent: str, patch: bytes) -> str:
    """A commit that no branch leads to, for code that was not kept and is to be built on."""
    with tempfile.TemporaryDirectory() as folder:
        own = {"GIT_INDEX_FILE": f"{folder}/index"}
        git.run(top, "read-tree", parent, env=own)
        git.run(top, "apply", "--cached", "--whitespace=nowarn", "-", stdin=patch, env=own)
        tree = git.text(top, "write-tree", "--missing-ok", env=own)
    return git.text(top, "commit-tree", tree, "-p", parent, "--no-gpg-sign", "-m", "A candidate", env=OUR_IDENTITY)


def diff(top: Path, old: str, new: str, *options: str) -> bytes:
    return git.run(top, "diff-tree", "--patch", "--no-renames", *options, old, new)


def tip(top: Path, branch: str) -> tuple[str, str, str]:
    """Its commit, with that commit's parents and tree. All are empty if there is no such branch."""
    ref = f"refs/heads/{branch}"
    found = git.text(top, "for-each-ref", "--format=%(refname):%(objectname):%(parent):%(tree)", ref)
    name, commit, parents, tree = found.partition("\n")[0].split(":") if found else (ref, "", "", "")
    if name != ref:  # git lists the branches under a name too, and cannot have both
        raise RunError(f"{name.removeprefix('refs/heads/')} is in the way of {branch}. Rename it, then resume.")
    return commit, parents, tree


def advance(top: Path, branch: str, old: str, new: str) -> None:
    """With `old` empty, the branch is made. git compares and moves in one step, so no commit can slip in between."""
    ref = f"refs/heads/{branch}"
    store = top / ".git" if (top / ".git/objects").is_dir() else top / git.text(top, "rev-parse", "--git-common-dir")
    # While a branch is being rebased, git does not list it as checked out.
    rebased = [text_of(path).strip() for at in ("", "worktrees/*/") for path in store.glob(f"{at}rebase-*/head-name")]
    if ref in rebased or git.text(top, "for-each-ref", "--format=%(worktreepath)", ref):
        raise RunError(f"{branch} is checked out, so the loop cannot add to it. Switch to another, then resume.")
    command = ("-c", "core.filesRefLockTimeout=2000", "update-ref", "--no-deref", ref, new, old)
    try:
        git.run(top, *command)
    except RunError:
        if not (lock := store / f"{ref}.lock").exists():
            raise
        lock.unlink()  # one that lasts was left by a git that was killed
        git.run(top, *command)
