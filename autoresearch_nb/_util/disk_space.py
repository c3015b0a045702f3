"""Tells a disk that is full or read-only from a failure of the work, which would be recorded as its result."""

import contextlib
import errno
import os
import shutil
import tempfile
from pathlib import Path

import platformdirs

_FULL = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_CANNOT_WRITE = (*_FULL, errno.EROFS, errno.EACCES)
_NEARLY_FULL = 256_000  # bytes; a program that fails for want of space often frees what it has just written


def cache_folder() -> Path:
    return platformdirs.user_cache_path("autoresearch_nb", appauthor=False)


def _free_bytes(place: Path) -> float:
    for folder in (place, *place.parents):
        with contextlib.suppress(OSError):
            disk = shutil.disk_usage(folder)
            is_root = os.name == "posix" and not os.geteuid()  # who may also use the blocks in reserve
            return (disk.total - disk.used if is_root else disk.free) if disk.total else float("inf")
    return float("inf")


def check(*places: str | Path, below: int = _NEARLY_FULL) -> None:
    """Raises the `OSError` of a full disk if one of them is on one."""
    for place in places:
        if _free_bytes(Path(place).absolute()) < below:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), str(place))


def check_writable(folder: Path) -> None:
    if not os.access(folder, os.W_OK):
        tempfile.TemporaryFile(dir=folder).close()  # raises with the cause


def is_full(error: BaseException) -> bool:
    return isinstance(error, OSError) and error.errno in _FULL


def obstacle(error: BaseException, *places: Path | None) -> str:
    """The cause and the place, if the error is that nothing can be written. A failed write does not say where it
    was, so the fullest of `places`, the cache and the temporary folder is named."""
    if isinstance(error, FileNotFoundError) and "No usable temporary" in str(error.strerror):
        return "Every temporary folder is full or read-only, and TMPDIR names no other"
    if not isinstance(error, OSError) or error.errno not in _CANNOT_WRITE:
        return ""
    known = [Path(place) for place in (*places, cache_folder(), tempfile.tempdir) if place]
    where = error.filename2 or error.filename or (min(known, key=_free_bytes) if error.errno == errno.ENOSPC else "")
    return f"{os.strerror(error.errno)}{f': {where}' if where else ''}"
