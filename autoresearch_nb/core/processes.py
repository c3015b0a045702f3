"""Runs a command so that nothing it starts outlives it, its time limit, a stop, or this process."""

import contextlib
import os
import select
import shutil
import signal
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO

MAX_OUTPUT_BYTES = 1_000_000
"""Of longer output, the start and the end are kept."""

_BASH = shutil.which("bash") if os.name == "posix" else None
# Its input ends when this process does, however that happens, and it then takes the whole group with it.
_WATCHDOG = "read _; kill -9 0"


@dataclass(frozen=True)
class Outcome:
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
    pulse: Callable[[], None] = lambda: None,
) -> Outcome:
    """A string runs in bash if there is one. `pulse` is called ten times a second; what it raises ends the command."""
    # Files and not pipes: a child left in the background cannot keep us waiting, and output costs no memory.
    with (
        tempfile.TemporaryFile() as given,
        tempfile.TemporaryFile("a+b") as out,
        tempfile.TemporaryFile("a+b") as err,
        _process_group() as group,
    ):
        given.write(stdin.encode(errors="replace"))
        given.seek(0)
        started = time.monotonic()
        if isinstance(command, str) and _BASH:
            command = [_BASH, "-c", command]
        shell = isinstance(command, str)
        child = subprocess.Popen(
            command, shell=shell, cwd=cwd, env=environment, stdin=given, stdout=out, stderr=err, process_group=group
        )
        try:
            code = _wait(child, started + timeout if timeout else None, pulse)
        finally:
            if child.poll() is None:
                _kill_tree(child.pid)
            child.wait()
        return Outcome(code, _read(out), _read(err), time.monotonic() - started)


@contextlib.contextmanager
def _process_group() -> Iterator[int | None]:
    if os.name != "posix":
        yield None
        return
    quiet = subprocess.DEVNULL
    with subprocess.Popen(
        ["/bin/sh", "-c", _WATCHDOG], stdin=subprocess.PIPE, stdout=quiet, stderr=quiet, process_group=0
    ) as leader:
        try:
            yield leader.pid
        finally:
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(leader.pid, signal.SIGKILL)


def _wait(child: subprocess.Popen[bytes], deadline: float | None, pulse: Callable[[], None]) -> int | None:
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
            pulse()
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
