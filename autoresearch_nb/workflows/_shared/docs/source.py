"""A file's bytes as text and back without loss, and edits to that text."""

import contextlib
import difflib
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from autoresearch_nb._util.disk import digest
from autoresearch_nb._util.encoding import TextFile
from autoresearch_nb.workflows._shared.findings import Edit

LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")

_CONTEXT = 2
_SURROUNDING = 40
_WIDTHS = ((_SURROUNDING, _SURROUNDING), (_SURROUNDING, 2), (2, _SURROUNDING), (10, 10), (10, 2), (2, 10))
"""How much of the text to the left and right of an edit must be unchanged, from the surest to the least sure."""


class Source(TextFile):
    @property
    def data(self) -> bytes:
        return self.encode(self.text)

    @property
    def digest(self) -> str:
        return digest(self.data)

    def accepts(self, edit: Edit) -> bool:
        fits = edit.new.encode(self.codec, "replace").decode(self.codec) == edit.new
        return fits and edit.at <= len(self.text) and self.text.startswith(edit.old, edit.at)

    def edited(self, edits: Iterable[Edit]) -> "Source":
        """The edits must not overlap."""
        parts, done = [], 0
        for edit in in_order(edits):
            parts += [self.text[done : edit.at], edit.new]
            done = edit.at + len(edit.old)
        return replace(self, text="".join([*parts, self.text[done:]]))

    def patched(self, edits: Sequence[Edit], wanted: str) -> "Source":
        """The text with the `wanted` digest, or this one if the edits do not lead there.

        Edits count characters as the file was read then, which for release 0.1.0 could be a byte at a time.
        """
        for codec in (None, "cp1252", "latin-1"):
            with contextlib.suppress(UnicodeError):
                changed = (Source(self.data.decode(codec), b"", codec) if codec else self).edited(edits)
                if changed.digest == wanted:
                    return (codec and Source.of(changed.data)) or changed
        return self


def in_order(edits: Iterable[Edit]) -> list[Edit]:
    return sorted(edits, key=lambda edit: (edit.at, len(edit.old)))


def inverse(edits: Sequence[Edit]) -> list[Edit]:
    turned, shift = [], 0
    for edit in in_order(edits):
        turned.append(Edit(path=edit.path, at=edit.at + shift, old=edit.new, new=edit.old))
        shift += len(edit.new) - len(edit.old)
    return turned


def surroundings(text: str, edit: Edit) -> tuple[str, str]:
    end = edit.at + len(edit.old)
    return text[max(0, edit.at - _SURROUNDING) : edit.at], text[end : end + _SURROUNDING]


def relocated(edit: Edit, around: tuple[str, str], text: str) -> Edit | None:
    """The edit at its place in a text that has changed since. None if what it replaces is no longer there."""
    for width, other_width in _WIDTHS:
        left, right = around[0][-width:], around[1][:other_width]
        places = [
            (found.start() + len(left), middle)
            for middle in (edit.old, edit.new)
            for found in re.finditer(re.escape(left + middle + right), text)
        ]
        if len(places) == 1 or (places and (left, right) == around):
            at, middle = min(places, key=lambda place: abs(place[0] - edit.at))
            return edit.model_copy(update={"at": at}) if middle == edit.old else None
    return None


def diff(path: str, before: str, after: str) -> str:
    """A unified diff. Only the stretch that differs is compared, so a small change to a long file costs little."""
    old, new = LINE.findall(before), LINE.findall(after)
    most = min(len(old), len(new))
    head = next((at for at in range(most) if old[at] != new[at]), most)
    tail = next((at for at in range(most - head) if old[-1 - at] != new[-1 - at]), most - head)
    head, tail = max(0, head - _CONTEXT), max(0, tail - _CONTEXT)
    name = path.lstrip("/")
    stretches = old[head : len(old) - tail], new[head : len(new) - tail]
    lines = []
    for line in difflib.unified_diff(*stretches, f"a/{name}", f"b/{name}", n=_CONTEXT):
        if line.startswith("@@"):
            line = re.sub(r"(?<=[-+])\d+", lambda number: str(int(number[0]) + head), line)
        lines.append(line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n")
    return "".join(lines)
