"""Reading users' files, and writing ours so that a crash leaves the old file or the new one."""

import codecs
import contextlib
import hashlib
import os
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from autoresearch_nb._util import limits
from autoresearch_nb._util.errors import InputError

_BOM = "\ufeff"
_TOO_FEW_TO_TELL = 2
"""Bytes outside ASCII. A detector takes a lone "è" for Czech or Russian."""


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


def decode(data: bytes) -> str | None:
    """Text in whatever encoding it was saved, or None for binary data."""
    return _decode(data)[0]


def _decode(data: bytes) -> tuple[str | None, str]:
    """The text without its byte order mark, and the codec."""
    is_wide = b"\0" in data or data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    if not is_wide:
        with contextlib.suppress(UnicodeDecodeError):
            return data.decode("utf-8-sig"), "utf-8"
    import chardet

    # Lines of plain ASCII fit every encoding, and would outvote the one comment that is in Russian.
    sample = data if is_wide else b"\n".join(line for line in data.split(b"\n") if not line.isascii())
    if is_wide or len(sample.decode("ascii", "ignore")) < len(sample) - _TOO_FEW_TO_TELL:
        codec = chardet.detect(sample, encoding_era=chardet.EncodingEra.MODERN_WEB, prefer_superset=True)["encoding"]
    else:
        codec = "cp1252"
    if codec is None:
        return None, ""
    if codec.lower() == "utf-8-sig":  # with a stray byte in it
        codec = "utf-8"
    elif codec.lower() in ("utf-16", "utf-32"):  # these would be written back in this machine's byte order
        codec += "-le" if data.startswith(codecs.BOM_UTF16_LE) else "-be"
    text = data.decode(codec, "replace")
    return None if "\0" in text else text.removeprefix(_BOM), codec


@dataclass(frozen=True)
class TextFile:
    """Text that is to be changed, and written back in the encoding that it came in."""

    text: str
    mark: bytes
    codec: str

    @classmethod
    def of(cls, data: bytes) -> Self | None:
        """None for binary data."""
        text, codec = _decode(data)
        if text is not None:
            for mark in (b"", _BOM.encode(codec, "ignore")):
                if mark + text.encode(codec, "replace") == data:
                    return cls(text, mark, codec)
        # What would not be written back the same is read a byte at a time, which garbles it on screen but not on disk.
        return None if b"\0" in data else cls(data.decode("latin-1"), b"", "latin-1")

    def encode(self, text: str, errors: str = "strict") -> bytes:
        return self.mark + text.encode(self.codec, errors)


def text_of(path: Path) -> str:
    """A project's file, which is empty if it is binary or is no file."""
    return (decode(path.read_bytes()) or "") if path.is_file() else ""


def user_path(given: object, what: str) -> Path:
    """A path that the user named, which need not exist. Asking about the result raises nothing."""
    path = Path(os.path.expanduser(given if isinstance(given, os.PathLike) else str(given)))  # noqa: PTH111 - that raises for ~$book.csv
    try:
        path.stat()
    except (FileNotFoundError, NotADirectoryError):
        pass
    except (OSError, ValueError) as error:
        problem = error.strerror if isinstance(error, OSError) else "It has a character that no path can hold"
        raise InputError(f"Cannot use the {what} {str(path)!r}: {problem}. Check the path.") from None
    return path


def read_bytes(path: Path, what: str, limit: int = limits.FILE_BYTES) -> bytes:
    """A file that the user named, with `what` it is for named in any error."""
    try:
        size, pieces = path.stat().st_size, []
        if size <= limit:
            # A pipe or a device has no size to ask for, and may have no end.
            with path.open("rb") as file:
                step, size = max(size + 1, limits.MB), 0
                while size <= limit and (piece := file.read(step)):
                    pieces.append(piece)
                    size += len(piece)
    except OSError as error:
        raise InputError(f"Cannot read the {what} {path}: {error.strerror}. Check the path.") from None
    if size > limit:
        raise InputError(f"The {what} {path} is over {limits.megabytes(limit)}. Check the path, or split it.")
    return b"".join(pieces)


def read_text(path: Path, what: str, limit: int = limits.FILE_BYTES) -> str:
    text = decode(read_bytes(path, what, limit))
    if text is None:
        raise InputError(f"The {what} {path} is not text. Save it as plain text; a table, as CSV or TSV.")
    return text


def write_atomically(path: Path, data: bytes, *, only_over: bytes | None = None) -> bool:
    """A file keeps its mode, and a link stays a link. False, with nothing written, if it does not hold `only_over`."""
    target = Path(os.path.realpath(path))
    scratch = target.with_name(f".{target.name}.tmp")
    try:
        with scratch.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        with contextlib.suppress(FileNotFoundError, PermissionError):  # a new file, or a disk that keeps no modes
            shutil.copymode(target, scratch)
        # Compared after the sync, which is slow, so that an edit made meanwhile is seen.
        if only_over is not None and target.read_bytes() != only_over:
            return False
        scratch.replace(target)
        return True
    finally:
        scratch.unlink(missing_ok=True)
