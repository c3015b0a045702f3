"""What a model is shown of a module: its documents whole, and after the first review, what has changed in them."""

from collections.abc import Iterator, Mapping
from difflib import SequenceMatcher

from pydantic import BaseModel

from autoresearch_nb.workflows._shared.docs.source import diff
from autoresearch_nb.workflows._shared.findings import Finding
from autoresearch_nb.workflows.converge.records import Judgement

GUESSES = ("conflict", "count", "vague", "route", "status-code", "id-undefined")
"""The rules that read English, and so may be mistaken."""
_NUMBER = 6  # the characters that a line's number takes


class Span(BaseModel):
    path: str
    first: int
    last: int


class Part(BaseModel):
    """As much of a module as fits into one request. That is all of it, unless it is large."""

    spans: list[Span] = []
    context: list[str] = []
    """The documents of other modules that are shown with it."""

    def holds(self, finding: Finding) -> bool:
        """A finding with no line belongs to a document's first part."""
        return any(span.path == finding.path and span.first <= max(1, finding.line) <= span.last for span in self.spans)


class Brief(BaseModel):
    read: dict[str, str]
    texts: dict[str, str]
    """Redacted, and with plain line ends."""
    parts: list[Part] = []
    """Those that need a request."""
    is_follow_up: bool = False
    changes: str = ""
    leads: list[str] = []


def split(texts: Mapping[str, str], own: list[str], room: int) -> list[Part]:
    """A document is cut only if it does not fit into a part by itself."""
    parts, sizes = [Part()], [0]
    for path in own:
        for span, size in _pieces(path, texts[path], room):
            if sizes[-1] and sizes[-1] + size > room:
                parts.append(Part())
                sizes.append(0)
            parts[-1].spans.append(span)
            sizes[-1] += size
    for part, size in zip(parts, sizes, strict=True):
        left = room - size
        for path in (path for path in texts if path not in own):
            if (needed := len(texts[path]) + _NUMBER * texts[path].count("\n")) <= left:
                part.context.append(path)
                left -= needed
    return parts


def _pieces(path: str, text: str, room: int) -> Iterator[tuple[Span, int]]:
    lines, first, size = text.split("\n"), 1, 0
    for number, line in enumerate(lines, 1):
        if size and size + len(line) + _NUMBER > room:
            yield Span(path=path, first=first, last=number - 1), size
            first, size = number, 0
        size += len(line) + _NUMBER
    yield Span(path=path, first=first, last=len(lines)), size


def changes(before: Mapping[str, str], now: Mapping[str, str], room: int) -> str:
    whole = "".join(diff(path, f"{before.get(path, '')}\n", f"{text}\n") for path, text in now.items())
    return whole if len(whole) <= room else f"{whole[:room]}\n(The rest of the diff is left out for its length.)"


class Revision:
    """How the lines of some documents have moved and changed since a judgement."""

    def __init__(self, judgement: Judgement, texts: Mapping[str, str]) -> None:
        self._judgement = judgement
        self._moved: dict[tuple[str, int], int] = {}
        self.changed: set[tuple[str, int]] = set()
        """The lines that are new, or have lost their neighbour."""
        for path, text in texts.items():
            if (was := judgement.texts.get(path, "")) != text:
                self._compare(path, was.split("\n"), text.split("\n"))

    def _compare(self, path: str, old: list[str], new: list[str]) -> None:
        for kind, start, end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
            for at in range(start, end):
                self._moved[path, at + 1] = max(1, min(new_start + at - start + 1, new_end))
            if kind == "delete":
                before = (at for at in reversed(range(new_start)) if new[at].strip())
                after = (at for at in range(new_start, len(new)) if new[at].strip())
                self.changed |= {(path, next(side, 0) + 1) for side in (before, after)}
            elif kind != "equal":
                self.changed |= {(path, at + 1) for at in range(new_start, new_end)}

    @property
    def findings(self) -> list[Finding]:
        """The judgement's, at their lines of today."""
        moved = [finding.model_copy() for finding in self._judgement.findings]
        for finding in moved:
            finding.line = self._moved.get((finding.path, finding.line), finding.line)
            finding.sides = [
                side.model_copy(update={"line": self._moved.get((side.path, side.line), side.line)})
                for side in finding.sides
            ]
        return moved
