"""Bytes as text, and back in the encoding that they came in."""

import codecs
import contextlib
from dataclasses import dataclass
from typing import Self

_BOM = "\ufeff"
_TOO_FEW_TO_TELL = 2
"""Bytes outside ASCII. A detector takes a lone "è" for Czech or Russian."""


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
