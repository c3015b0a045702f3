"""Ends what this process has started, even if this process is killed first."""

import contextlib
import os
import signal
import subprocess
from collections.abc import Iterable, Iterator
from pathlib import Path
from weakref import WeakSet

import psutil

# Its input ends when this process does, however that happens.
_SCRIPT = 'read _; kill -s KILL -- "-$0"; rm -rf -- "$@"'
_LASTING_SCRIPT = 'while read -r line; do group=$line; done; [ -z "$group" ] || kill -s KILL -- "-$group"'
_shells: WeakSet[subprocess.Popen[bytes]] = WeakSet()


def _close_pipes() -> None:
    """A forked child must not keep its parent's watchdogs waiting."""
    for shell in _shells:
        assert shell.stdin is not None
        shell.stdin.close()


if os.name == "posix":
    os.register_at_fork(after_in_child=_close_pipes)


@contextlib.contextmanager
def guarding(group: int | None, *scratch: Path) -> Iterator[None]:
    """Kills a process group after the block. If this process dies first, a shell does, and removes `scratch`."""
    if os.name != "posix" or not group:
        yield
        return
    with contextlib.ExitStack() as stack:
        try:
            shell = stack.enter_context(_start(_SCRIPT, str(group), *map(str, scratch)))
            stack.callback(shell.kill)
            yield
        finally:
            _kill_group(group)


class Watchdog:
    """The same for one command after another, with one shell for them all."""

    def __init__(self) -> None:
        self._shell: subprocess.Popen[bytes] | None = None

    @contextlib.contextmanager
    def guarding(self, group: int) -> Iterator[None]:
        try:
            if self._shell is None or self._shell.poll() is not None:
                self.close()
                self._shell = _start(_LASTING_SCRIPT)
            self._tell(b"%d\n" % group)
            yield
        finally:
            _kill_group(group)
            self._tell(b"\n")

    def _tell(self, line: bytes) -> None:
        if self._shell and self._shell.stdin:
            with contextlib.suppress(BrokenPipeError):
                self._shell.stdin.write(line)

    def close(self) -> None:
        if shell := self._shell:
            self._shell = None
            shell.communicate()


def _start(script: str, *arguments: str) -> subprocess.Popen[bytes]:
    command, quiet = ["/bin/sh", "-c", script, *arguments], subprocess.DEVNULL
    shell = subprocess.Popen(command, 0, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet, start_new_session=True)
    _shells.add(shell)
    return shell


def _kill_group(group: int) -> None:
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.killpg(group, signal.SIGKILL)


def descendants(pid: int) -> list[psutil.Process]:
    """Also those that have left the process group, as a notebook's kernel does."""
    try:
        return psutil.Process(pid).children(recursive=True)
    except psutil.Error:
        return []


def kill(processes: Iterable[psutil.Process]) -> None:
    for process in processes:
        with contextlib.suppress(psutil.Error):
            process.kill()
