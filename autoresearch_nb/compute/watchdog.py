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
    command, quiet = ["/bin/sh", "-c", _SCRIPT, str(group), *map(str, scratch)], subprocess.DEVNULL
    with contextlib.ExitStack() as stack:
        try:
            shell = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet, start_new_session=True)
            _shells.add(stack.enter_context(shell))
            stack.callback(shell.kill)
            yield
        finally:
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
