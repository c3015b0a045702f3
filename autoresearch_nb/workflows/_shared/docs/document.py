"""A document's headings, tables, lists and paragraphs, each with its place in the file. Lines count from 1."""

import re
from bisect import bisect_right
from dataclasses import dataclass, field
from functools import cache, cached_property
from itertools import accumulate

from markdown_it import MarkdownIt

from autoresearch_nb._util import limits
from autoresearch_nb._util.errors import InputError
from autoresearch_nb._util.text import shorten
from autoresearch_nb.engine.forms import Evidence
from autoresearch_nb.workflows._shared.docs import authority, inline
from autoresearch_nb.workflows._shared.docs.inline import Cell
from autoresearch_nb.workflows._shared.docs.source import LINE
from autoresearch_nb.workflows._shared.findings import Edit

_LONGEST_HEADING = 500
_DIAGRAMS = ("mermaid", "plantuml", "puml")


@dataclass
class Heading:
    line: int
    level: int
    text: str
    end: int
    """The first line after its section."""
    parent: "Heading | None" = None

    @property
    def trail(self) -> "list[Heading]":
        """From the outermost heading down to this one."""
        return [*(self.parent.trail if self.parent else ()), self]


@dataclass(frozen=True)
class TableRow:
    line: int
    cells: list[Cell]

    @property
    def padded(self) -> list[str]:
        return [cell.padded for cell in self.cells]

    def text(self, column: int | None) -> str:
        return self.cells[column].text if column is not None and column < len(self.cells) else ""


@dataclass
class PipeTable:
    head: TableRow
    rows: list[TableRow]

    @cached_property
    def names(self) -> list[str]:
        return [inline.plain(cell.text).lower() for cell in self.head.cells]

    @property
    def end(self) -> int:
        return self.head.line + 2 + len(self.rows)

    def column(self, *names: str) -> int | None:
        return next((self.names.index(name) for name in names if name in self.names), None)


@dataclass
class TextBlock:
    line: int
    end: int
    depth: int = 0
    items: list[int] = field(default_factory=list)
    """For a list: the line of each item."""
    text: str = ""
    """For a paragraph: its Markdown, without the marks of the lists and quotes around it. For a fence: its language."""


@cache
def _parser() -> MarkdownIt:
    # Definitions of links stay paragraphs, so that they are checked like other links.
    parser = MarkdownIt("commonmark", {"maxNesting": 2 * limits.MARKDOWN_DEPTH + 4}).enable("table")
    return parser.disable(["inline", "reference", "text_join"])


class Document:
    def __init__(self, path: str, text: str) -> None:
        self.path, self.text = path, text
        self.name, self.role = path.rpartition("/")[2], authority.role(path)
        whole = LINE.findall(text)
        if len(whole) > limits.DOCUMENT_LINES:
            raise InputError(f"{path} has over {limits.DOCUMENT_LINES:,} lines. Split it, or leave it out.")
        self.starts = [0, *accumulate(map(len, whole), initial=0)]
        self.lines = ["", *(line.rstrip("\r\n") for line in whole)]
        self.end = len(self.lines)
        self.prose = [""] * self.end
        """The lines without code blocks, front matter and comments, and with no-break spaces as plain ones."""
        self.bare = [""] * self.end
        """The same, with code spans hidden."""
        self.headings: list[Heading] = []
        self.tables: list[PipeTable] = []
        self.paragraphs: list[TextBlock] = []
        self.lists: list[TextBlock] = []
        self.fences: list[TextBlock] = []
        self.diagrams: list[TextBlock] = []
        self.body = self._after_front_matter()
        self._parse()

    def _after_front_matter(self) -> int:
        if self.end < 3 or (fence := self.lines[1].strip()) not in ("---", "+++"):
            return 1
        closer = next((at for at in range(2, self.end) if self.lines[at].rstrip() == fence), 0)
        first = next((line for line in self.lines[2:closer] if line.strip() and line[0] != "#"), "")
        return closer + 1 if re.match(r"[\w\"' -]{1,80}[:=]", first) else 1

    def _parse(self) -> None:
        tokens = _parser().parse("\n" * (self.body - 1) + "\n".join(self.lines[self.body :]) + "\n")
        open_lists: dict[int, TextBlock] = {}
        for at, token in enumerate(tokens):
            if token.map is None:
                continue
            block = TextBlock(token.map[0] + 1, min(token.map[1] + 1, self.end), token.level)
            if token.level > 2 * limits.MARKDOWN_DEPTH:
                raise InputError(f"{self.path}:{block.line} is nested over {limits.MARKDOWN_DEPTH} deep. Flatten it.")
            match token.type:
                case "heading_open":
                    self._mask(block.line, block.end)
                    self._add_heading(block.line, int(token.tag[1]), tokens[at + 1].content[:_LONGEST_HEADING])
                case "paragraph_open":
                    self._mask(block.line, block.end)
                    block.text = tokens[at + 1].content
                    self.paragraphs.append(block)
                case "table_open":
                    for line in range(block.line, block.end):
                        self._mask(line, line + 1)
                    rows = [self.row(line) for line in range(block.line + 2, block.end)]
                    self.tables.append(PipeTable(self.row(block.line), rows))
                case "bullet_list_open" | "ordered_list_open":
                    self.lists.append(block)
                    open_lists[token.level] = block
                case "list_item_open":
                    open_lists[token.level - 1].items.append(block.line)
                case "fence":
                    block.text = token.info
                    self.fences.append(block)
                    self.diagrams += [block] if token.info.strip().lower() in _DIAGRAMS else []

    def _mask(self, start: int, end: int) -> None:
        prose, bare = inline.masked("\n".join(self.lines[start:end]).replace("\xa0", " "))
        self.prose[start:end], self.bare[start:end] = prose.split("\n"), bare.split("\n")

    def _add_heading(self, line: int, level: int, content: str) -> None:
        parent = self.headings[-1] if self.headings else None
        while parent and parent.level >= level:
            parent.end, parent = line, parent.parent
        self.headings.append(Heading(line, level, inline.plain(content, self.labels), self.end, parent))

    def row(self, line: int) -> TableRow:
        return TableRow(line, inline.cells(self.lines[line]))

    @cached_property
    def newline(self) -> str:
        return (self.end > 1 and self.text[len(self.lines[1]) : self.starts[2]]) or "\n"

    @cached_property
    def labels(self) -> dict[str, int]:
        """The labels that it defines for links, each with its line."""
        return {
            label: at for at, line in enumerate(self.lines) if "]:" in line and (label := inline.label_defined(line))
        }

    @cached_property
    def said(self) -> list[str]:
        """The prose, and the lines of diagrams."""
        lines = list(self.prose)
        for block in self.diagrams:
            lines[block.line : block.end] = self.lines[block.line : block.end]
        return lines

    def heading_at(self, line: int) -> Heading | None:
        at = bisect_right(self.headings, line, key=lambda heading: heading.line)
        return self.headings[at - 1] if at else None

    def trail_at(self, line: int) -> list[Heading]:
        heading = self.heading_at(line)
        return heading.trail if heading else []

    def is_undecided(self, line: int) -> bool:
        """Whether it is an ADR, and the line is outside its decision: it tells how things were, or might have been."""
        titles = [heading.text.lower() for heading in self.trail_at(line) if heading.level > 1]
        return self.role == "adr" and bool(titles) and not any("decision" in title for title in titles)

    def under(self, heading: Heading) -> list[Heading]:
        first, last = (bisect_right(self.headings, n, key=lambda h: h.line) for n in (heading.line, heading.end - 1))
        return self.headings[first:last]

    def tables_in(self, start: int, end: int) -> list[PipeTable]:
        first, last = (bisect_right(self.tables, n - 1, key=lambda table: table.head.line) for n in (start, end))
        return self.tables[first:last]

    def lists_in(self, start: int, end: int) -> list[TextBlock]:
        first, last = (bisect_right(self.lists, n - 1, key=lambda block: block.line) for n in (start, end))
        return self.lists[first:last]

    def line_of(self, offset: int) -> int:
        return max(1, min(bisect_right(self.starts, offset) - 1, self.end - 1))

    def edit(self, line: int, column: int, old: str, new: str) -> Edit:
        return Edit(path=self.path, at=self.starts[line] + column, old=old, new=new.replace("\n", self.newline))

    def cite(self, line: int) -> Evidence:
        quote = self.lines[line][:1000] if 0 < line < self.end else ""
        return Evidence(path=self.path, line=line, quote=shorten(quote, 200))
