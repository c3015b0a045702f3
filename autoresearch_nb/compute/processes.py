"""Runs a command so that nothing it starts outlives it, its time limit, a stop, or this process."""

import os
import shutil
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from autoresearch_nb._util import disk_space, limits
from autoresearch_nb.compute import watchdog

MAX_OUTPUT_BYTES = 1_000_000
"""Of longer output, the start and the end are kept."""

OnOutput = Callable[[str, str], bool]
"""Is given the name of a stream and its new text, and says whether to end the command."""

_BASH = shutil.which("bash") if os.name == "posix" else None
_KILLED = 137  # what a shell reports for a killed command


@dataclass(frozen=True)
class CommandResult:
    code: int | None
    """None if the time limit or `on_output` ended it."""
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
    on_output: OnOutput | None = None,
    guard: watchdog.Watchdog | None = None,
) -> CommandResult:
    """A string runs in bash if there is one. `check_stop` is called often, and what it raises ends the command."""
    gate, gate_opener = os.pipe()
    # Files and not pipes: a child left in the background cannot keep us waiting, and output costs no memory.
    with (
        os.fdopen(gate, "rb"),
        os.fdopen(gate_opener, "wb", buffering=0) as opener,
        tempfile.TemporaryFile() as given,
        tempfile.TemporaryFile("a+b") as out,
        tempfile.TemporaryFile("a+b") as err,
    ):
        given.write(stdin.encode(errors="replace"))
        given.seek(0)
        started, inherited = time.monotonic(), []
        if isinstance(command, str) and _BASH:
            # It starts only once its watchdog has, and not at all if this process dies before that.
            command, inherited = [_BASH, "-c", f"read -r _ <&{gate} || exit; exec {gate}<&-; {command}"], [gate]
        child = subprocess.Popen(
            command,
            shell=isinstance(command, str),
            cwd=cwd,
            env=environment,
            stdin=given,
            stdout=out,
            stderr=err,
            pass_fds=inherited,
            start_new_session=True,
        )
        # With a time limit, Popen.wait polls, and can notice the end up to 50 ms late.
        waiter = threading.Thread(target=child.wait, daemon=True)
        pass_on = _relay({"stdout": out, "stderr": err}, on_output)
        with (guard or watchdog).guarding(child.pid):
            try:
                opener.write(b"\n")
                waiter.start()
                waiter.join(0.1)
                while waiter.is_alive() and not (timeout and time.monotonic() - started > timeout):
                    if sum(os.fstat(file.fileno()).st_size for file in (out, err)) > limits.OUTPUT_BYTES:
                        # In place of its stderr, which is where callers look for the cause of a failure.
                        limit = limits.megabytes(limits.OUTPUT_BYTES)
                        cause = f"It was ended for printing more than {limit}. Make it quieter."
                        return CommandResult(_KILLED, _read(out), cause, time.monotonic() - started)
                    check_stop()
                    if pass_on():
                        break
                    waiter.join(0.1)
            finally:
                if (code := child.returncode) is None:
                    descendants = watchdog.descendants(child.pid)
                    child.kill()
                    watchdog.kill(descendants)
                    child.wait()
        # What a full disk did to a command, or to its output, is no result of the command's.
        disk_space.check(tempfile.gettempdir(), below=1)
        if code != 0:
            disk_space.check(tempfile.gettempdir(), cwd or Path.cwd())
        seconds = time.monotonic() - started
        pass_on()
        return CommandResult(code, _read(out), _read(err), seconds)


def _relay(files: Mapping[str, IO[bytes]], on_output: OnOutput | None) -> Callable[[], bool]:
    places = dict.fromkeys(files, 0)

    def pass_on() -> bool:
        for name, file in files.items():
            while on_output and (new := os.pread(file.fileno(), MAX_OUTPUT_BYTES, places[name])):
                places[name] += len(new)
                if on_output(name, new.decode(errors="replace")):
                    return True
                if len(new) < MAX_OUTPUT_BYTES or places[name] > limits.OUTPUT_BYTES:
                    break
        return False

    return pass_on


def _read(file: IO[bytes]) -> str:
    size, half = os.fstat(file.fileno()).st_size, MAX_OUTPUT_BYTES // 2
    file.seek(0)
    if size <= MAX_OUTPUT_BYTES:
        return file.read(size).decode(errors="replace")
    start = file.read(half)
    file.seek(size - half)
    return (start + b"\n[%d bytes left out]\n" % (size - 2 * half) + file.read(half)).decode(errors="replace")
