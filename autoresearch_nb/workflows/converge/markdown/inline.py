"""What stands inside a line: code spans, comments, links and table cells. Every scan takes linear time."""

import html
import re
from collections import defaultdict, deque
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

_OPENER = re.compile(r"\\.|`+|<!--")
_DESTINATION = re.compile(
    r"""(?<!\\)\]\([ ]{0,9}(?:<([^<>]{1,500})>|((?>(?:[^\s()<\[]|\([^\s()]{0,80}\)){1,500})))"""
    r"""(?:[ ]{1,9}["'(]|[ ]{0,9}\))"""
)
_DEFINITION = re.compile(r""" {0,3}\[(?!\^)([^\]]{1,200})\]: {0,9}<?([^\s<>]{1,500})>?(?: +["'(].*)? *$""")
_LINK = re.compile(r"(!?)\[([^\[\]]{0,300})\](?:\((?>(?:[^()]|\([^()]{0,80}\)){0,500})\)|\[[^\[\]]{0,100}\])")
_MARKUP = re.compile(r"</?[a-zA-Z][^<>]{0,300}>|\*+|~~|(?<!\w)_{1,3}(?=\S)|(?<=[^\s_])_{1,3}(?!\w)")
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
        hidden = re.sub(r"[^\n]", " " if is_comment else HIDDEN, text[start:position])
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


def plain(text: str) -> str:
    """Roughly what a reader sees."""
    parts = text.split("`")
    for at, part in enumerate(parts):
        if at % 2:  # `f(a[, b][, c])` holds no link
            parts[at] = part.replace("[", HIDDEN)
        else:
            kept = re.sub(r"\\(?=[^\w\s])", "", _MARKUP.sub("", part).replace("\\[", HIDDEN))
            parts[at] = html.unescape(kept)
    return _LINK.sub(lambda link: "" if link[1] else link[2], "".join(parts)).replace(HIDDEN, "[").strip()


def cells(line: str) -> list[Cell]:
    """A row split as GitHub splits it: at every pipe that has no backslash, even in code."""
    first = len(line) - len(line.lstrip(" \t>"))
    edges = [first - 1, *(pipe.start() for pipe in PIPE.finditer(line)), len(line)]
    found = [Cell(line[a + 1 : b].strip(), line[a + 1 : b], a + 1, b) for a, b in pairwise(edges)]
    return found[not found[0].text : len(found) - (not found[-1].text)]
