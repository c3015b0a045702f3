"""The faults that a run is put through. Each is set off in a forked process, and touches only its folders."""

import builtins
import contextlib
import ctypes
import errno
import io
import mmap
import multiprocessing
import os
import signal
import stat
import sys
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any

from autoresearch_nb.engine import journal

HANG_SECONDS = 120
_EFFECTS = ("os.rename", "os.remove", "os.mkdir", "os.rmdir", "os.truncate", "subprocess.Popen")
_DISK_BYTES = 8 * 2**20
_BALLAST = "ballast"
_NEW_USERS, _NEW_MOUNTS, _PRIVATE_TREE = 0x10000000, 0x20000, 0x44000
_NO_NEW_PRIVILEGES, _CAPABILITIES_V3 = 38, 0x20080522


class FaultError(Exception):
    """A run has not come through a fault as it should."""


class Points:
    """Counts the points at which this process changes something: before it renames, removes or starts anything, and
    before, half way through and after it writes to a file.

    At each, `reached` gets the count, and the path if the change takes room.
    """

    since_record = memoryview(mmap.mmap(-1, 8)).cast("q")
    """The points since the journal was last opened, in memory that the parent of a killed process can read."""

    def __init__(self, reached: Callable[[int, str], None] = lambda count, path: None) -> None:
        self.count = self.since_record[0] = 0
        self._reached, self._open, self._is_busy = reached, io.open, False
        io.open = builtins.open = self._opening
        sys.addaudithook(self._hear)

    def _hear(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event in _EFFECTS:
            self._pass(str(arguments[0]) if event == "os.mkdir" and not Path(arguments[0]).exists() else "")

    def _pass(self, path: str = "") -> None:
        if not self._is_busy:
            self.count += 1
            self.since_record[0] += 1
            self._is_busy = True
            try:
                self._reached(self.count, path)
            finally:
                self._is_busy = False

    def _opening(self, file: Any, mode: str = "r", *arguments: Any, **options: Any) -> Any:
        if isinstance(file, int) or not set(mode) & set("wax+") or "opener" in options:
            return self._open(file, mode, *arguments, **options)
        if str(file).endswith(journal.NAME):
            self.since_record[0] = 0
        self._pass()
        opened = self._open(file, mode, *arguments, **options)
        write = opened.write

        def in_halves(data: Any) -> int:
            for half in (data[: len(data) // 2], data[len(data) // 2 :]):
                self._pass(str(file))
                write(half)
                opened.flush()
            self._pass()
            return len(data)

        opened.write = in_halves  # type: ignore[method-assign]
        return opened


class Forked:
    """Some work, begun at once in a process of its own."""

    def __init__(self, work: Callable[[], Any]) -> None:
        self._receiving, sending = multiprocessing.Pipe(duplex=False)
        self._child = os.fork()
        if not self._child:
            try:
                os.setpgid(0, 0)
                signal.alarm(HANG_SECONDS)
                sending.send(work())
            except BaseException:
                sending.send(FaultError(traceback.format_exc(-6)))
            finally:
                os._exit(0)
        sending.close()

    def result(self) -> Any:
        """What the work returned; None if it was killed."""
        value = None
        with self._receiving, contextlib.suppress(EOFError, OSError):
            value = self._receiving.recv()
        code = os.waitstatus_to_exitcode(os.waitpid(self._child, 0)[1])
        if value is None and code != -signal.SIGKILL:
            raise FaultError("It hung." if code == -signal.SIGALRM else f"It ended with the code {code}.")
        if isinstance(value, FaultError):
            raise value
        return value


def die() -> None:
    """With the git that it may be running, as when a container is stopped."""
    os.killpg(os.getpid(), signal.SIGKILL)


def mount_small_disks(*folders: Path) -> bool:
    """Puts a tmpfs on each folder, which only this process and its children see. It needs root or Linux's user
    namespaces, and a process with one thread. A failure can leave the process unfit for anything else."""
    libc, user, group = ctypes.CDLL(None), os.getuid(), os.getgid()
    if sys.platform != "linux" or libc.unshare(_NEW_MOUNTS | _NEW_USERS * bool(user)):
        return False
    try:
        maps = {"setgroups": "deny", "uid_map": f"{user} {user} 1", "gid_map": f"{group} {group} 1"}
        for name, text in maps.items() if user else ():
            Path("/proc/self", name).write_text(text)
    except OSError:
        return False
    return not libc.mount(None, b"/", None, _PRIVATE_TREE, None) and not any(
        libc.mount(b"tmpfs", bytes(folder), b"tmpfs", 0, b"size=%d" % _DISK_BYTES) for folder in folders
    )


def fill(disk: Path) -> None:
    """Only ever one of the small disks."""
    room = os.statvfs(disk)
    if not disk.is_mount() or room.f_blocks * room.f_frsize > _DISK_BYTES:
        raise FaultError(f"{disk} is not a disk of the benchmark's own.")
    with contextlib.suppress(OSError):
        (disk / _BALLAST).write_bytes(bytes(_DISK_BYTES))


def refuse_room(path: str, disk: Path) -> None:
    """Stands in for a full disk where none can be mounted. Other programs, such as git, can still write."""
    if path and Path(path).is_relative_to(disk):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), path)


def make_read_only(folder: Path) -> None:
    if sys.platform == "linux":  # root ignores modes unless it gives up its capabilities
        libc = ctypes.CDLL(None)
        libc.prctl(_NO_NEW_PRIVILEGES, 1, 0, 0, 0)
        libc.capset((ctypes.c_uint32 * 2)(_CAPABILITIES_V3, 0), (ctypes.c_uint32 * 6)())
    _change_modes(folder, lambda mode: mode & ~0o222)


def mend(folder: Path) -> None:
    _change_modes(folder, lambda mode: mode | stat.S_IWUSR)
    (folder / _BALLAST).unlink(missing_ok=True)


def _change_modes(folder: Path, change: Callable[[int], int]) -> None:
    for path in [folder, *folder.rglob("*")]:
        if not path.is_symlink():
            path.chmod(change(path.stat().st_mode))
