"""Standard output and error for the command. A run must not fail because nobody can read about it."""

import io
import sys
from typing import Any


class _Outlet(io.FileIO):
    """Keeps the error of a write, and does not raise it."""

    failure: OSError | None = None

    def write(self, data: Any, /) -> int:
        try:
            return super().write(data)
        except OSError as error:
            self.failure = error
            return len(data)


def make_forgiving() -> None:
    """Of a pipe that has closed, a disk that is full, and a letter that the encoding lacks."""
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name)
        if stream is not None and stream.isatty():
            stream.reconfigure(errors="backslashreplace")
        elif stream is not None:
            outlet = io.BufferedWriter(_Outlet(stream.fileno(), "w", closefd=False))
            setattr(sys, name, io.TextIOWrapper(outlet, stream.encoding, "backslashreplace", line_buffering=True))


def lost_output() -> str:
    """Why the result was not written, unless that is only because its reader has had enough, as `head` does."""
    outlet = getattr(getattr(sys.stdout, "buffer", None), "raw", None)
    if not isinstance(outlet, _Outlet):
        return ""
    sys.stdout.flush()
    return "" if outlet.failure is None or isinstance(outlet.failure, BrokenPipeError) else str(outlet.failure.strerror)
