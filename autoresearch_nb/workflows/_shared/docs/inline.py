"""What stands inside a line: code spans, comments, links and table cells. Every scan takes linear time."""

import re
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

from markdown_it import MarkdownIt
from markdown_it.common.utils import normalizeReference

_OPENER = re.compile(r"\\.|`+|<!--")
_DESTINATION = re.compile(
    r"""(?<!\\)\]\([ ]{0,9}(?:<([^<>]{1,500})>|((?>(?:[^\s()<\[]|\([^\s()]{0,80}\)){1,500})))"""
    r"""(?:[ ]{1,9}["'(]|[ ]{0,9}\))"""
)
_DEFINITION = re.compile(r"""[ >]{0,8}\[(?!\^)([^\]]{1,200})\]: {0,9}<?([^\s<>]{1,500})>?(?: +["'(].*)? *$""")
_LONGEST_PLAIN = 2000
PIPE = re.compile(r"(?<!\\)\|")
HIDDEN = "\x1a"
"""Stands in for each character of a code span, so that columns stay where they were."""


@dataclass(frozen=True)
class Cell:
    text: str
    padded: str
    start: int
    end: int
    """The columns of the line at which `padded` stands."""


def masked(text: str) -> tuple[str, str]:
    """The text with its comments blanked, and also with its code spans hidden."""
    runs: dict[int, deque[int]] = defaultdict(deque)
    for run in re.finditer(r"`+", text):
        runs[len(run[0])].append(run.start())
    prose, bare, done, position, last_closer = [], [], 0, 0, text.rfind("-->")
    while opener := _OPENER.search(text, position):
        start, position = opener.span()
        is_comment, later = opener[0] == "<!--", runs[len(opener[0])]
        if is_comment and last_closer >= position:
            position = text.index("-->", position) + 3
        elif opener[0][0] == "`":
            while later and later[0] < position:
                later.popleft()
            if not later:
                continue
            position = later[0] + len(opener[0])
        else:
            continue
        hidden = "\n".join((" " if is_comment else HIDDEN) * len(part) for part in text[start:position].split("\n"))
        prose += [text[done:start], hidden if is_comment else text[start:position]]
        bare += [text[done:start], hidden]
        done = position
    return "".join([*prose, text[done:]]), "".join([*bare, text[done:]])


def links(bare: str) -> Iterator[tuple[int, str, int, int]]:
    """For each link, image and link definition: its destination's column, that, and the span of its text."""
    if definition := _DEFINITION.match(bare):
        yield definition.start(2), definition[2], *definition.span(1)
    for link in _DESTINATION.finditer(bare):
        group = 1 if link[1] else 2
        opener = bare.rfind("[", max(0, link.start() - 300), link.start())
        yield link.start(group), link[group], opener + 1 if opener >= 0 else link.start(), link.start()
    # Site builders leave the paths in HTML as they are, so only anchors can be checked.
    for link in re.finditer(r"""<a href=["'](#[^\s"'<>]{1,200})["']""", bare):
        yield link.start(1), link[1], 0, 0


def label_defined(line: str) -> str:
    found = re.match(r"[ >]{0,8}\[(?!\^)([^\[\]]{1,200})\]:", line)
    return " ".join(found[1].split()) if found else ""


def labels_used(bare: str) -> Iterator[tuple[int, str, str]]:
    """For each `[text][label]`: the label's column, that, and the text."""
    for link in re.finditer(r"(?<![\w\]\\])\[([^\[\]]{1,300})\]\[([^\[\]\x1a]{1,200})\](?![(\[])", bare):
        yield link.start(2), link[2], link[1]


@cache
def _parser() -> MarkdownIt:
    return MarkdownIt("commonmark").enable("strikethrough")


def plain(text: str, labels: Iterable[str] = ()) -> str:
    """What a reader sees of its start. `labels` are those that the document defines for links."""
    lower = text.lower()
    used = [label for label in labels if label.lower() in lower] if "[" in text else []
    references = {normalizeReference(label): {"href": "", "title": ""} for label in used}
    tokens = _parser().parseInline(text[:_LONGEST_PLAIN], {"references": references})[0].children or []
    shown = (token for token in tokens if token.type in ("text", "code_inline", "softbreak", "hardbreak"))
    return "".join(" " if token.type.endswith("break") else token.content for token in shown).strip()


def words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.lower())


def cells(line: str) -> list[Cell]:
    """A row split as GitHub splits it: at every pipe that has no backslash, even in code."""
    first = len(line) - len(line.lstrip(" \t>"))
    edges = [first - 1, *(pipe.start() for pipe in PIPE.finditer(line)), len(line)]
    found = [Cell(line[a + 1 : b].strip(), line[a + 1 : b], a + 1, b) for a, b in pairwise(edges)]
    return found[not found[0].text : len(found) - (not found[-1].text)]
