"""How far apart two programs are, from their patches alone.

Each run of three words that a patch adds or removes flips one bit (an "odd sketch"). What is added and later removed
cancels out, so the bits in which two programs differ count the text in which they do.
"""

import re
import zlib

_BITS = 1024
_WORD = re.compile(rb"[\w.]+|\S")


def sketch_of(patch: bytes) -> str:
    bits = 0
    for line in patch.split(b"\n"):
        if line.startswith((b"+", b"-")) and not line.startswith((b"+++ ", b"--- ")):
            words = [b"", *_WORD.findall(line[1:]), b""]
            for run in zip(words, words[1:], words[2:], strict=False):
                bits ^= 1 << zlib.crc32(b" ".join(run)) % _BITS
    return f"{bits:x}"


def distance(one: int, other: int) -> int:
    return (one ^ other).bit_count()
