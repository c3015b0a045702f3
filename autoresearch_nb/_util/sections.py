"""A brief, ticket or handoff as sections of blocks. What tickets write in place of Markdown counts as Markdown."""

import re
import textwrap
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, Literal

_FRONT_MATTER = re.compile(r"\A---\n(.*?)\n---(?:\n|\Z)", re.DOTALL)
_LABEL = r"[A-Z][^\n.:]{0,40}:"
_AS_MARKDOWN = {
    # A terminal's colours, and a template's hints outside code.
    r"(`[^`\n]*+`)|\x1b\[[\d;]*m|(?s:<!--(?:(?!<!--).)*?-->)": r"\1",
    "\xa0": " ",
    r"(?m)^([ \t]*+)• ": r"\1- ",
    r"(?m)^(?:\*\*|__)([^*_\n.]{3,40}?):?(?:\*\*|__):?[ \t]*+$": r"\n###### **\1**\n",
    rf"(?m)^({_LABEL}[ \t]*+\n)((?:[ \t]++\S.*+\n?)+)": lambda match: match[1] + textwrap.dedent(match[2]),
    r"(?m)^h([1-6])\. ": lambda match: "#" * int(match[1]) + " ",  # Jira's
}


@dataclass(frozen=True)
class Block:
    kind: Literal["paragraph", "label", "item", "row", "indented"]
    """A label is a short line that ends in a colon. An item is the first paragraph after a bullet."""
    source: str = ""
    """As it was written, without its bullet."""
    text: str = ""
    """With only its code still marked. For a table's row, the longest cell."""
    depth: int = 0
    """How many lists it is in."""
    cells: list[tuple[str, str]] = field(default_factory=list)
    """For a row: each column's name, and the cell's source."""


@dataclass(frozen=True)
class Section:
    heading: Block
    level: int
    under: str
    """The heading, or for a line in bold the heading above it."""
    blocks: list[Block] = field(default_factory=list)


def split_front_matter(text: str) -> tuple[str, str]:
    text = re.sub(r"\r\n?", "\n", text)
    match = _FRONT_MATTER.match(text)
    return (match[1], text[match.end() :]) if match else ("", text)


def _tokens(text: str, split_labels: bool) -> list[Any]:
    from markdown_it import MarkdownIt

    text = split_front_matter(text)[1]
    for pattern, replacement in _AS_MARKDOWN.items():
        text = re.sub(pattern, replacement, text)  # type: ignore[call-overload]
    if split_labels:
        text = re.sub(rf"(?m)^({_LABEL})[ \t]*+$(?!\n[=-]{{3}})", r"\n\1\n", text)
    parse = MarkdownIt("commonmark", {"html": False}).enable("table").parse
    tokens = parse(text)
    # A fence that was never closed is a slip, and must not swallow the rest.
    if tokens and tokens[-1].type == "fence" and not text.rstrip().endswith(tokens[-1].markup):
        tokens[-1:] = parse(tokens[-1].content)
    return tokens


def read_sections(text: str, *, split_labels: bool = False) -> list[Section]:
    """The first has no heading, and level 0. Front matter, comments and fenced code are left out.

    With `split_labels`, a label is a block of its own even with no blank lines around it.
    """
    sections, depth, opens_item = [Section(Block("paragraph"), 0, "")], 0, False
    names: list[str] = []
    cells: list[Any] = []
    for before, token in pairwise([None, *_tokens(text, split_labels)]):
        assert token is not None
        blocks = sections[-1].blocks
        if token.tag == "li":
            depth, opens_item = depth + token.nesting, token.nesting > 0
        elif token.type == "code_block":
            blocks.append(Block("indented", token.content))
        elif token.type == "thead_close":
            names, cells = [cell.content for cell in cells], []
        elif token.type == "tr_close" and before and before.tag == "td":
            named = [(name, cell.content) for name, cell in zip(names, cells, strict=True)]
            blocks.append(Block("row", text=max(map(_plain, cells), key=len), depth=1, cells=named))
            cells = []
        elif token.type != "inline" or before is None:
            continue
        elif before.tag in ("th", "td"):
            cells.append(token)
        elif before.tag == "p":
            is_label = not depth and re.fullmatch(_LABEL, token.content)
            kind: Any = "item" if opens_item else "label" if is_label else "paragraph"
            blocks.append(Block(kind, token.content, _plain(token), depth))
            opens_item = False
        else:
            level, heading = int(before.tag[1]), Block("paragraph", token.content, _plain(token))
            is_bold = level == 6 and token.content.startswith("**")
            sections.append(Section(heading, level, sections[-1].under if is_bold else heading.source))
    return sections


def _plain(inline: Any) -> str:
    marks = {"code_inline": "`{}`", "text": "{}", "html_inline": "{}", "softbreak": "\n", "hardbreak": "\n"}
    return "".join(marks.get(child.type, "").format(child.content) for child in inline.children or ())
