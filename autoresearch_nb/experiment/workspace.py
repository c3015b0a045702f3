"""The loop's own git worktree. Each step names the code that it needs there, so it can be rebuilt at any time."""

import os
import posixpath
import re
import shlex
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from pathlib import Path

from autoresearch_nb._util import disk_space, limits
from autoresearch_nb.compute import processes
from autoresearch_nb.compute.watchdog import Watchdog
from autoresearch_nb.experiment import worktrees
from autoresearch_nb.experiment.environment import users_environment
from autoresearch_nb.experiment.inputs import Inputs
from autoresearch_nb.experiment.merging import ConflictError, merge
from autoresearch_nb.experiment.snapshot import Snapshot, identity, is_empty, lineage
from autoresearch_nb.project import git

SUBJECT = "experiment: "

_DIFF = ("diff-index", "--no-renames", "--binary", "--full-index", "--raw", "--patch", "-z")
_BLOBS = re.compile(rb"(?m)^index (\w+)\.\.(\w+) 100\d+$")
_COMMIT = "git -c gc.auto=0 -c maintenance.auto=false commit --quiet --no-gpg-sign --cleanup=whitespace --file -"
_HOOK_SECONDS = 600
_MAX_WRITTEN = 50
_FATAL = 128


@dataclass(frozen=True)
class Version:
    """Some code: a commit, with or without a patch on top."""

    commit: str
    patch: bytes = b""


@dataclass(frozen=True)
class Changed:
    path: str
    """From the project's folder."""
    old_blob: str
    new_blob: str
    is_regular: bool


class Workspace:
    def __init__(
        self,
        snapshot: Snapshot,
        run: Path,
        linked: Collection[str],
        check_stop: Callable[[], None],
        home: Path | None = None,
        variables: Mapping[str, str | None] = {},
    ) -> None:
        """`variables` replace those of this process, and None takes one away."""
        self.snapshot, self._check_stop, self.variables = snapshot, check_stop, variables
        self.top = worktrees.add(snapshot, run, home or worktrees.home_of(run))
        self.path = self.top / snapshot.prefix
        self._home, self._head = self.top.parent, worktrees.git_dir(self.top) / "HEAD"
        # On a mount that shows another owner for every file, the copy of a project that the user trusts has one too.
        trusted = "safe.directory", str(self.top.resolve())
        self._trusting = "-c", "=".join(trusted)
        users = users_environment(snapshot.top / snapshot.prefix, self.path, variables=variables)
        self.environment = _with_setting(users, *trusted)
        self.watchdog = Watchdog()
        self._holds: Version | None = None
        self._commit, self._files = "", frozenset[str]()
        self._added = frozenset[str]()
        self._originals: dict[str, bytes] = {}
        self._identity = identity(snapshot.top)
        self.linked = [posixpath.normpath(snapshot.prefix + path) for path in linked]
        self.inputs = Inputs(snapshot.top, self.top, snapshot.inputs, self.linked)
        (self._home / ".ignore").write_bytes(os.fsencode("\n".join(_ignore_patterns(snapshot))))
        self._ignoring = "-c", f"core.excludesFile={self._home / '.ignore'}"
        self._absent = self._leave_out(frozenset(snapshot.absent)) if snapshot.absent else frozenset[str]()

    def _git(self, *arguments: str, stdin: bytes = b"") -> bytes:
        return git.run(self.top, *self._trusting, *arguments, stdin=stdin)

    def _names(self, *arguments: str) -> list[str]:
        return git.names(self.top, *self._trusting, *arguments)

    def _leave_out(self, absent: frozenset[str]) -> frozenset[str]:
        """Files marked skip-worktree stay in every commit, and git neither checks them out nor downloads them."""
        self._git("read-tree", self.snapshot.commit)
        paths = [path for path in self._names("ls-files", "-z") if not absent.isdisjoint(lineage(path))]
        self._git("update-index", "--skip-worktree", "-z", "--stdin", stdin=git.listing(paths))
        return frozenset(paths)

    def _tracked(self) -> frozenset[str]:
        return frozenset(self._names("ls-files", "-z")) - self._absent

    def prepare(self, version: Version) -> None:
        """Exactly this code and the inputs, with nothing from an earlier reading."""
        if self._holds != version:
            # Detaching means that no branch moves, whatever an agent may have checked out.
            is_at_commit = self._head.read_text().strip() == version.commit
            reset = ("read-tree", "--reset", "-u") if is_at_commit else ("checkout", "--quiet", "--force", "--detach")
            self._git(*reset, "--no-recurse-submodules", version.commit)
            if self._commit != version.commit:
                self._commit, self._files = version.commit, self._tracked()
            self._added = frozenset()
            if version.patch:
                self.inputs.sweep(self._files, self._check_stop)
                self._git("apply", "--index", "--whitespace=nowarn", "-", stdin=version.patch)
                self._added = self._tracked() if b"\nnew file mode " in version.patch else frozenset()
        self.inputs.sweep(self._files | self._added if self._added else self._files, self._check_stop)
        self.path.mkdir(parents=True, exist_ok=True)
        self._holds = None  # whoever asked is about to run or change something

    def files(self) -> list[str]:
        """Those of the commit in hand, from the project's folder."""
        prefix = self.snapshot.prefix
        return sorted(path.removeprefix(prefix) for path in self._files if path.startswith(prefix))

    def oversized(self) -> dict[str, int]:
        """The size of each changed or new file, if together they are past the limit. git would store them for good."""
        if not worktrees.is_larger(self.top, limits.CHANGE_BYTES):  # which spares most projects a call
            return {}
        listing = ("ls-files", "-z", "--modified", "--others", "--exclude-standard")
        paths = self._names(*self._ignoring, *listing)
        files = (path for path in paths if (self.top / path).is_file())
        sizes = {self._relative(path): (self.top / path).lstat().st_size for path in files}
        return sizes if sum(sizes.values()) > limits.CHANGE_BYTES else {}

    def capture(self, commit: str) -> tuple[bytes, list[Changed]]:
        """The real difference between the commit and the files as they now are."""
        if not (found := self._edits(commit)):
            self.stage()
            found = self._diff("--cached", commit)
        fields, patch = found
        changes, paths = [], fields[1::2]
        for entry, path in zip(fields[::2], paths, strict=True):
            _, mode, old, new, _ = entry.split()
            old, new = (blob if blob.strip("0") else "" for blob in (old, new))
            changes.append(Changed(self._relative(path), old, new, is_regular=mode[:2] in ("10", "00")))
        self._holds, self._added = Version(commit, patch), frozenset(paths) - self._files
        return patch, changes

    def stage(self) -> None:
        """Gives git the files' contents, which `capture` may only hash."""
        self._git(*self._ignoring, "add", "--all")

    def _diff(self, *arguments: str) -> tuple[list[str], bytes]:
        """For each file git's entry and its path, and the patch."""
        listing, _, patch = self._git(*_DIFF, *arguments).partition(b"\0\0")
        return os.fsdecode(listing).split("\0") if listing else [], patch

    def _edits(self, commit: str) -> tuple[list[str], bytes] | None:
        """The same without `git add`, which is a tenth of a quick iteration. None unless files were only edited."""
        if self.inputs.has_strays(self._files):
            return None
        fields, patch = self._diff(commit)
        entries, blobs = [entry.split() for entry in fields[::2]], _BLOBS.findall(patch)
        if [(entry[2], entry[4]) for entry in entries] != [(old.decode(), "M") for old, _ in blobs]:
            return None
        fields[::2] = [
            " ".join([*entry[:3], new.decode(), "M"]) for entry, (_, new) in zip(entries, blobs, strict=True)
        ]
        return fields, patch

    def carry_over(self, change: Version, onto: Version) -> str:
        """Leaves the files of `onto` with the change's patch merged in. If a file clashes, gives that instead."""
        self.prepare(change)
        _, changes = self.capture(change.commit)
        paths = [self.path / each.path for each in changes]
        wanted = [(path.read_bytes(), path.stat().st_mode) if path.is_file() else None for path in paths]
        self._holds = None
        self.prepare(onto)
        for each, path, new in zip(changes, paths, wanted, strict=True):
            old = self.content(each.old_blob, each.path) if each.old_blob else None
            now, content = path.read_bytes() if path.is_file() else None, new and new[0]
            try:
                if now not in (old, content):
                    if now is None or old is None or content is None:
                        raise ConflictError
                    content = merge(now, old, content, each.path)
                path.unlink(missing_ok=True)
                if new and content is not None:
                    path.parent.mkdir(parents=True, exist_ok=True)
                    path.write_bytes(content)
                    path.chmod(new[1])
            except (ConflictError, IsADirectoryError, NotADirectoryError, FileExistsError):
                self.prepare(onto)
                return each.path
        return ""

    def touched(self) -> list[str]:
        """The paths, from the top, at which the files may differ from the snapshot's. Links never do."""
        listing = ("diff-index", "--name-only", "--no-renames", "--ignore-submodules", "-z", self.snapshot.commit)
        return [path for path in self._names(*listing) if not (self.top / path).is_symlink()]

    def outputs(self) -> list[str]:
        """The files and new folders that a command has left, which git would take for changes."""
        status = ("status", "--porcelain", "-z", "--no-renames", "--untracked-files=normal", "--ignore-submodules")
        entries = self._names(*self._ignoring, *status)
        return [self._relative(entry[3:]) for entry in entries[:_MAX_WRITTEN]]

    def _relative(self, path: str) -> str:
        """From the project's folder, of a path from the top of the repository."""
        return posixpath.relpath(f"/{path}", f"/{self.snapshot.prefix}")

    def content(self, blob: str, path: str) -> bytes:
        """As git would check it out at that path: decrypted, and with its line endings."""
        at = posixpath.normpath(self.snapshot.prefix + path)
        return self._git("cat-file", "--filters", f"--path={at}", blob) if blob else b""

    def original(self, path: str) -> bytes:
        """A file of the untouched project; empty if it had none."""
        if path not in self._originals:
            listed = self._names(
                "--literal-pathspecs", "ls-tree", "-z", self.snapshot.commit, self.snapshot.prefix + path
            )
            is_file = bool(listed) and listed[0].split()[1] == "blob"
            self._originals[path] = self.content(listed[0].split()[2], path) if is_file else b""
        return self._originals[path]

    def run(
        self,
        command: str,
        timeout: float | None,
        stdin: str = "",
        on_output: processes.OnOutput | None = None,
        /,
        **variables: str,
    ) -> processes.CommandResult:
        outcome = processes.run(
            command,
            cwd=self.path,
            stdin=stdin,
            timeout=timeout,
            environment=self.environment | variables,
            check_stop=self._check_stop,
            on_output=on_output,
            guard=self.watchdog,
        )
        if outcome.code != 0:
            disk_space.check_writable(self._home)
        return outcome

    def refusing_hooks(self) -> list[str]:
        """The project's hooks that refuse a commit like the loop's, though nothing has changed."""
        message = self._home / ".message"
        message.write_text(f"{SUBJECT}a change\n")
        refusing = []
        for hook, given in (("pre-commit", ""), ("commit-msg", shlex.quote(str(message)))):
            outcome = self.run(f"git hook run --ignore-missing {hook} -- {given}", _HOOK_SECONDS)
            if outcome.code != 0 and "is not a git command" not in outcome.stderr:
                refusing.append(hook)
        return refusing

    def tree_of(self, version: Version) -> str:
        self._holds = None  # the index may lack what the files have
        self.prepare(version)
        return self._git("write-tree").decode().strip()

    def commit(self, version: Version, message: str) -> tuple[str, str]:
        """The new commit; or none, and what the project's hooks said against it."""
        tree = self.tree_of(version)
        outcome = self.run(_COMMIT, _HOOK_SECONDS, message.replace("\0", ""), **self._identity)
        if outcome.code == _FATAL:  # a hook's refusal is always 1
            raise git.failure(self.top, outcome.stderr)
        if outcome.code != 0:
            disk_space.check(self._head)
            return "", (outcome.stdout + outcome.stderr).strip() or "it gave no reason"
        commit, committed = self._git("rev-parse", "HEAD", "HEAD^{tree}").decode().split()
        if committed != tree:
            return "", "it changed the files after they were measured"
        if not self._added and b"\ndeleted file mode " not in version.patch:
            self._commit = commit  # it has the same files
        return commit, ""


def _with_setting(environment: dict[str, str], key: str, value: str) -> dict[str, str]:
    """Gives a setting to every git that a command starts."""
    at = int(environment.get("GIT_CONFIG_COUNT") or 0)
    return environment | {"GIT_CONFIG_COUNT": str(at + 1), f"GIT_CONFIG_KEY_{at}": key, f"GIT_CONFIG_VALUE_{at}": value}


def _ignore_patterns(snapshot: Snapshot) -> list[str]:
    """Inputs and caches are no part of any diff. The user's global patterns are here too, since these replace them."""
    top = snapshot.top
    inputs = ["/" + re.sub(r"([\\*?\[ ])", r"\\\1", path) for path in snapshot.inputs if not is_empty(top / path)]
    usual = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "git", "ignore")
    file = top / (git.query(top, "config", "--path", "core.excludesFile") or usual)
    users = os.fsdecode(file.read_bytes()).splitlines() if file.is_file() else []
    return [*inputs, *users, "__pycache__/", ".*_cache/", ".coverage", ".ipynb_checkpoints/"]
