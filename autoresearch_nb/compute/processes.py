"""Runs a command so that nothing it starts outlives it, its time limit, a stop, or this process."""

import contextlib
import os
import select
import shutil
import signal
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from autoresearch_nb._util import disk_space, limits

MAX_OUTPUT_BYTES = 1_000_000
"""Of longer output, the start and the end are kept."""

_BASH = shutil.which("bash") if os.name == "posix" else None
_FLOODED = 137  # what a shell reports for a killed command


class _FloodError(Exception):
    """A command's output would fill the disk."""


class _Watchdog:
    """A shell that is told which process groups are running. Its input ends when this process does, however that
    happens, and it then ends those groups."""

    _SCRIPT = 'while read -r line; do groups=$line; done; for group in $groups; do kill -9 "-$group"; done'

    def __init__(self) -> None:
        self._shell: subprocess.Popen[bytes] | None = None
        self._groups: set[int] = set()
        self._lock = threading.Lock()

    def tell(self, started: Iterable[int] = (), ended: Iterable[int] = ()) -> None:
        with self._lock:
            self._groups = self._groups.union(started).difference(ended)
            if self._shell is None or self._shell.poll() is not None:
                quiet = subprocess.DEVNULL
                self._shell = subprocess.Popen(
                    ["/bin/sh", "-c", self._SCRIPT],
                    bufsize=0,
                    stdin=subprocess.PIPE,
                    stdout=quiet,
                    stderr=quiet,
                    cwd="/",
                    start_new_session=True,
                )
            assert self._shell.stdin is not None
            self._shell.stdin.write(" ".join(map(str, self._groups)).encode() + b"\n")

    def forget(self) -> None:
        """A forked child must not hold its parent's pipe open."""
        if self._shell and self._shell.stdin:
            self._shell.stdin.close()
        self._shell, self._groups, self._lock = None, set(), threading.Lock()


_watchdog = _Watchdog()
if os.name == "posix":
    os.register_at_fork(after_in_child=_watchdog.forget)


@dataclass(frozen=True)
class CommandResult:
    code: int | None
    """None if the time limit ended it."""
    stdout: str
    stderr: str
    seconds: float


def run(
    command: str | Sequence[str],
    *,
    cwd: Path | None = None,
    stdin: str = "",
    timeout: float | None = None,
    environment: Mapping[str, str] | None = None,
    check_stop: Callable[[], None] = lambda: None,
) -> CommandResult:
    """A string runs in bash if there is one. `check_stop` is called often, and what it raises ends the command."""
    # Files and not pipes: a child left in the background cannot keep us waiting, and output costs no memory.
    with (
        tempfile.TemporaryFile() as given,
        tempfile.TemporaryFile("a+b") as out,
        tempfile.TemporaryFile("a+b") as err,
        _pipe() as gate,
    ):
        given.write(stdin.encode(errors="replace"))
        given.seek(0)
        started, waits_on = time.monotonic(), []
        if isinstance(command, str) and _BASH:
            # It starts only once the watchdog knows of it, and not at all if this process dies before that.
            waits_on = [gate[0]]
            command = [_BASH, "-c", f"read -r _ <&{gate[0]} || exit; exec {gate[0]}<&-; {command}"]
        shell = isinstance(command, str)
        child = subprocess.Popen(
            command,
            shell=shell,
            cwd=cwd,
            env=environment,
            stdin=given,
            stdout=out,
            stderr=err,
            pass_fds=waits_on,
            start_new_session=True,
        )
        said = ""

        def watch() -> None:
            if sum(os.fstat(file.fileno()).st_size for file in (out, err)) > limits.OUTPUT_BYTES:
                raise _FloodError
            check_stop()

        with _ending_its_group(child.pid):
            try:
                os.write(gate[1], b"\n")
                code = _wait(child, started + timeout if timeout else None, watch)
            except _FloodError:
                # In place of its stderr, which is where callers look for the cause of a failure.
                said = f"It was ended for printing more than {limits.megabytes(limits.OUTPUT_BYTES)}. Make it quieter."
                code = _FLOODED
            finally:
                if child.poll() is None:
                    _kill_tree(child.pid)
                child.wait()
        # What a full disk did to a command, or to its output, is no result of the command's.
        if not said:
            disk_space.check(tempfile.gettempdir(), below=1)
        if not said and code != 0:
            disk_space.check(tempfile.gettempdir(), cwd or Path.cwd())
        return CommandResult(code, _read(out), said or _read(err), time.monotonic() - started)


@contextlib.contextmanager
def _pipe() -> Iterator[tuple[int, int]]:
    ends = os.pipe()
    try:
        yield ends
    finally:
        for end in ends:
            os.close(end)


@contextlib.contextmanager
def _ending_its_group(leader: int) -> Iterator[None]:
    if os.name != "posix":
        yield
        return
    try:
        _watchdog.tell(started=[leader])
        yield
    finally:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(leader, signal.SIGKILL)
        _watchdog.tell(ended=[leader])


def _wait(child: subprocess.Popen[bytes], deadline: float | None, check_stop: Callable[[], None]) -> int | None:
    with contextlib.ExitStack() as stack:
        # Popen.wait polls, and can notice the end up to 50 ms late. Linux can tell us at once.
        handles = []
        with contextlib.suppress(AttributeError, OSError):
            handles.append(os.pidfd_open(child.pid))
            stack.callback(os.close, handles[0])
        watch = select.poll() if handles else None
        if watch:
            watch.register(handles[0])
        while deadline is None or time.monotonic() < deadline:
            with contextlib.suppress(subprocess.TimeoutExpired):
                if watch is None or watch.poll(100):
                    return child.wait(0.1)
            check_stop()
    return None


def _kill_tree(pid: int) -> None:
    """Also the descendants that have left the process group, as a notebook's kernel does."""
    import psutil

    with contextlib.suppress(psutil.Error):
        root = psutil.Process(pid)
        for process in [root, *root.children(recursive=True)]:
            with contextlib.suppress(psutil.Error):
                process.kill()


def _read(file: IO[bytes]) -> str:
    size, half = os.fstat(file.fileno()).st_size, MAX_OUTPUT_BYTES // 2
    file.seek(0)
    if size <= MAX_OUTPUT_BYTES:
        return file.read(size).decode(errors="replace")
    start = file.read(half)
    file.seek(size - half)
    return (start + b"\n[%d bytes left out]\n" % (size - 2 * half) + file.read(half)).decode(errors="replace")
