"""Takes a reading on a Dask worker that shares no disk with this machine.

A worker is sent the project's files once, and makes a repository of them. Each reading brings only what differs.
"""

import asyncio
import contextlib
import io
import os
import shutil
import socket
import sys
import tarfile
import threading
import time
import uuid
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from autoresearch_nb._util import limits
from autoresearch_nb._util.errors import Cancelled, RunError
from autoresearch_nb.compute.cluster import FORWARDED
from autoresearch_nb.compute.devices import Device
from autoresearch_nb.compute.workers import WorkerLostError, Workers
from autoresearch_nb.engine.effects import Progress, Tick
from autoresearch_nb.experiment.curves import LIVE
from autoresearch_nb.experiment.environment import is_environment
from autoresearch_nb.experiment.evaluate import Evaluator, Reading, Watch
from autoresearch_nb.experiment.snapshot import Snapshot, identity
from autoresearch_nb.experiment.workspace import Workspace
from autoresearch_nb.project import git

MAX_PROJECT_BYTES = 1_000_000_000
_CURVE_SECONDS = 2
_LOSSES = 2  # of workers, after which the candidate itself is taken to kill them

Files = dict[str, tuple[bytes, int] | None]
"""By path from the top of the repository: the content and mode, or None for a file that is gone."""


@dataclass(frozen=True)
class _Project:
    token: str
    run: str
    """The same each time that the run goes on, unlike the token."""
    snapshot: Snapshot
    tracked: list[str]
    linked: list[str]


@dataclass(frozen=True)
class _Order:
    """Dask looks inside lists and dicts for its own keys, and leaves this alone."""

    token: str
    slot: int | None
    device: Device
    variables: dict[str, str | None]
    files: Files
    arguments: tuple[Any, ...]
    keywords: dict[str, Any]


class Cluster:
    """One run's use of a cluster, until it ends or waits."""

    def __init__(self, scheduler: str) -> None:
        self._workers, self._token = Workers(scheduler), uuid.uuid4().hex
        self._sending: dict[str, threading.Lock] = defaultdict(threading.Lock)
        self._attempts: dict[int | None, str] = {}

    def read(self, local: Evaluator, name: str, *arguments: Any, **keywords: Any) -> tuple[Reading, str]:
        """Of the files as they are in the local copy, with the worker that took it. Its logs are saved here."""
        variables = {name: os.environ.get(name) for name in FORWARDED}
        files, folder, slot = _changed_files(local.workspace), name.rpartition("/")[0], local.slot
        order = _Order(self._token, slot, local.device, variables, files, (name, *arguments), keywords)
        # Between two attempts only, so that a candidate and the best code are read on the same worker.
        may_move, self._attempts[slot] = slot is not None and self._attempts.get(slot) != folder, folder
        for _ in range(_LOSSES):
            worker = self._workers.assign(slot, local.tick, may_move=may_move)
            try:
                with self._relaying(worker, local, keywords.get("watch")) as tick:
                    while (answer := self._workers.call(worker, tick, _read, order)) is None:
                        self._send(worker, local)
            except WorkerLostError:
                local.tick(Progress(f"The worker {worker} was lost, so its reading is taken again", is_warning=True))
                continue
            for log, text in answer[1].items():
                local.save(log, text)
            if name.startswith("checks/") and answer[0].status == "crash":
                answer[0].problem += " (on a Dask worker, which has its own environment and only the project's files)"
            return answer[0], worker
        return Reading(status="crash", problem=f"{_LOSSES} workers died while they ran it"), ""

    @contextlib.contextmanager
    def _relaying(self, worker: str, local: Evaluator, watch: Watch | None) -> Iterator[Tick]:
        """Gives a tick that also fetches the reading's curve, for the panel to draw."""
        fetched, names = time.monotonic(), set[str]()

        def tick(progress: Progress) -> None:
            nonlocal fetched
            local.tick(progress)
            if watch and watch.series and time.monotonic() > fetched + _CURVE_SECONDS:
                for name, text in (self._workers.peek(worker, _curves, self._token, local.slot) or {}).items():
                    local.save(name, text)
                    names.add(name)
                fetched = time.monotonic()

        try:
            yield tick
        finally:
            for name in names:
                (local.folder / name).unlink(missing_ok=True)

    def _send(self, worker: str, local: Evaluator) -> None:
        with self._sending[worker]:
            if not self._workers.call(worker, local.tick, _has, self._token):
                local.tick(Progress(f"Sending the project to {worker}"))
                workspace = local.workspace
                tracked, data = _pack(workspace)
                run = f"{socket.gethostname()}:{local.folder}"
                project = _Project(self._token, run, workspace.snapshot, tracked, workspace.linked)
                self._workers.call(worker, local.tick, _install, project, data=data)

    def close(self) -> None:
        self._workers.close(_clear, self._token)


def _changed_files(workspace: Workspace) -> Files:
    paths = {path: workspace.top / path for path in workspace.touched()}
    return {name: (at.read_bytes(), at.stat().st_mode) if at.is_file() else None for name, at in paths.items()}


def _pack(workspace: Workspace) -> tuple[list[str], bytes]:
    """The copy as it is, with the snapshot's files in place of those that differ. So filters have done their work."""
    snapshot, touched, data = workspace.snapshot, set(workspace.touched()), io.BytesIO()
    listed = git.names(snapshot.top, "ls-tree", "-r", "-z", snapshot.commit)
    entries = {path: about.split() for about, path in (entry.split("\t", 1) for entry in listed)}

    def wanted(info: tarfile.TarInfo) -> tarfile.TarInfo | None:
        path = workspace.top / info.name
        if info.name in (".git", *workspace.linked) or info.name in touched or is_environment(path.resolve()):
            return None
        if data.tell() + info.size > MAX_PROJECT_BYTES:
            raise RunError(
                f"The project is over {limits.megabytes(MAX_PROJECT_BYTES)} with {info.name}, which is too much to "
                "send to each worker. Put large data where the workers can read it, and name it in `link`."
            )
        for top in (workspace.top, snapshot.top) if info.issym() else ():  # a worker has neither
            if Path(info.linkname).is_relative_to(top):
                info.linkname = os.path.relpath(info.linkname, (top / info.name).parent)
        return info

    with tarfile.open(fileobj=data, mode="w") as archive:
        for path in sorted(workspace.top.iterdir()):
            archive.add(path, path.name, filter=wanted)
        for name in touched & entries.keys():
            mode, _, blob = entries[name]
            content = workspace.content(blob, os.path.relpath(workspace.top / name, workspace.path))
            info = tarfile.TarInfo(name)
            info.size, info.mode = len(content), int(mode, 8) & 0o777
            archive.addfile(info, io.BytesIO(content))
    return [path for path, (_, kind, _) in entries.items() if kind == "blob"], data.getvalue()


# What follows runs on the workers.


@dataclass
class _Installed:
    run: str
    folder: Path
    snapshot: Snapshot
    linked: list[str]
    evaluators: dict[int | None, Evaluator] = field(default_factory=dict)
    busy: dict[int | None, threading.Lock] = field(default_factory=lambda: defaultdict(threading.Lock))
    is_stopped: bool = False


_installed: dict[str, _Installed] = {}


def _has(token: str) -> bool:
    return token in _installed


def _curves(token: str, slot: int | None) -> dict[str, str]:
    folder = _installed[token].evaluators[slot].folder / LIVE
    return {f"{LIVE}/{path.name}": path.read_text() for path in folder.glob("*")}


def _install(project: _Project, data: bytes) -> None:
    from distributed import get_worker

    if shutil.which("git") is None:
        raise RunError("git is not installed. Install it on every worker.")
    for token in [token for token, other in list(_installed.items()) if other.run == project.run]:
        _remove(token)  # a process that was killed has left it
    # Dask clears its own folder away after a worker that was killed.
    folder = Path(get_worker().local_directory, project.token).resolve()
    try:
        _installed[project.token] = _unpack(project, data, folder)
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        raise


def _unpack(project: _Project, data: bytes, folder: Path) -> _Installed:
    theirs = project.snapshot
    top = folder / "project" / theirs.top.name
    top.mkdir(parents=True)
    with tarfile.open(fileobj=io.BytesIO(data)) as archive:
        archive.extraction_filter = getattr(tarfile, "tar_filter", None)
        archive.extractall(top)
    for path in (path for path in project.linked if not (top / path).exists()):
        if not (theirs.top / path).exists():
            raise RunError(f"{theirs.top / path} is missing. What `link` names must be there on each worker.")
        (top / path).parent.mkdir(parents=True, exist_ok=True)
        (top / path).symlink_to(theirs.top / path)
    git.run(top, "init", "--quiet", "--template=")
    (top / ".git/info").mkdir(exist_ok=True)
    (top / ".git/info/attributes").write_text("* -text -filter -ident -working-tree-encoding\n")
    git.run(top, "update-index", "--add", "--remove", "-z", "--stdin", stdin=git.listing(project.tracked))
    tree = git.text(top, "write-tree")
    commit = git.text(top, "commit-tree", tree, "--no-gpg-sign", "-m", "Snapshot", env=identity(top))
    snapshot = theirs.model_copy(update={"top": top, "commit": commit, "tree": tree, "absent": []})
    linked = [os.path.relpath(top / path, top / theirs.prefix) for path in project.linked]
    return _Installed(project.run, folder, snapshot, linked)


def _read(order: _Order) -> tuple[Reading, dict[str, str]] | None:
    """None if the worker does not have the project."""
    if (project := _installed.get(order.token)) is None:
        return None
    with project.busy[order.slot]:
        evaluator = project.evaluators.get(order.slot) or _evaluator(project, order)
        evaluator.tick = _stop_check(project)
        try:
            workspace = evaluator.prepare()
            _write(workspace.top, order.files)
            reading = evaluator.read(*order.arguments, **order.keywords)
        except Cancelled:
            return None
        if order.arguments[0].startswith("checks/"):
            reading.outputs = workspace.outputs()
        logs = {}
        for path in [path for path in evaluator.folder.rglob("*") if path.is_file()]:
            logs[path.relative_to(evaluator.folder).as_posix()] = path.read_text("utf-8", "replace")
            path.unlink()
        return reading, logs


def _evaluator(project: _Installed, order: _Order) -> Evaluator:
    evaluator = project.evaluators[order.slot] = Evaluator(order.slot, order.device)
    (logs := project.folder / f"logs-{order.slot}").mkdir(exist_ok=True)
    evaluator.keep_files_in(logs, home=project.folder / f"copy-{order.slot}")
    evaluator.use(project.snapshot, project.linked)
    # A batch system starts a worker by its Python's path, with no environment activated.
    evaluator.variables = order.variables | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    return evaluator


def _write(top: Path, files: Files) -> None:
    for name, file in sorted(files.items(), key=lambda item: item[1] is not None):
        path = top / name
        shutil.rmtree(path) if path.is_dir() and not path.is_symlink() else path.unlink(missing_ok=True)
        if file:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(file[0])
            path.chmod(file[1])


def _stop_check(project: _Installed) -> Callable[[Progress], None]:
    """Dask does not end a task that is cancelled, or whose client has died. It only marks it."""
    from distributed import get_worker

    worker = get_worker()
    key = worker.get_current_task()

    def check(progress: Progress) -> None:
        if project.is_stopped or getattr(worker.state.tasks.get(key), "state", "cancelled") == "cancelled":
            raise Cancelled

    return check


def _remove(token: str) -> None:
    """Returns once the run's commands have ended."""
    if project := _installed.pop(token, None):
        project.is_stopped = True
        for slot, evaluator in list(project.evaluators.items()):
            with project.busy[slot]:
                evaluator.close(project.snapshot.top)
        shutil.rmtree(project.folder, ignore_errors=True)


async def _clear(token: str) -> None:
    await asyncio.to_thread(_remove, token)
