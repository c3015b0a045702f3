"""The ids that a module defines, and every mention of one."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile

from autoresearch_nb.workflows._shared.docs import authority
from autoresearch_nb.workflows._shared.docs.context import CheckContext, Span
from autoresearch_nb.workflows._shared.docs.document import Document
from autoresearch_nb.workflows.converge.vocabulary import VOCABULARY

_PREFIXES = "|".join(VOCABULARY["id prefixes"].split())
ID = re.compile(
    rf"(?<![\w/.#=])(?<![A-Za-z]-)(?:(?:{_PREFIXES})(?:(?:-[A-Z0-9]{{1,30}}){{1,8}}(?:\.\d{{1,3}}){{0,3}}|\d{{1,4}})|T\d{{3}}"
    r"|(?:User Story|Requirement) \d{1,3}(?!\.?\d))(?:(?<=\d)[a-z])?(?!\w)"
)
_SLUG = re.compile(r"(\b(?i:id)\**:\**\s{1,3})?`([a-z][\w.]{0,40}(?:-[\w.]{1,40}){2,15})`")
"""An id in words, which the label `ID:` declares."""
_LEAD = re.compile(r"[ >]{0,12}(?:(#{1,6}) +(?:[\d.]{1,9} )?|([-*+]|\d{1,4}[.)]) +(\[.\] +)?|(\|) *)?([*_`\[]{0,3})")
_PLACEHOLDER = re.compile(r"-(?:N+|X+|0+|ID|NAME|MODULE)$|X{3}|N{3}")
_TITLE = re.compile(r"(?<=\d)-(?!\d+[-.]).*|(?<=\d{3})-(?!0).*|\.\w+$")
"""What follows the id in a file's name. It may begin with a digit, as in TASK-002-4xx-errors.md."""
_OWN_ID = re.compile(r"([A-Z]{1,8}-|R)(\d{1,3})(?!\w|[.-]\d)")
_MOST_PREFIXES = 50
_SERIAL = re.compile(r"(.*?)[- ]?(?<!\d)(\d{1,30})")


def key_of(text: str) -> str:
    """The same for US1 and User Story 1, and for FR-1 and FR-001."""
    serial = _SERIAL.fullmatch(text.replace("User Story", "US"))
    return f"{serial[1]}-{int(serial[2])}" if serial and text[0].isupper() else text


def parent_of(text: str) -> str:
    """FR-1 for FR-1.2."""
    parent, _, part = text.rpartition(".")
    return parent if part.isdigit() and parent[-1:].isdigit() and parent[0].isupper() else ""


def is_shortened(short: str, full: str) -> bool:
    parts = iter(full.split("-"))
    return short != full and all(part in parts for part in short.split("-"))


@dataclass(frozen=True)
class IdMention(Span):
    style: str = ""
    """How it is set off, if that defines it: a heading, an item, a declaration, or weakly a row's first cell."""

    @property
    def key(self) -> str:
        return key_of(self.text)

    @property
    def family(self) -> str:
        return "".join(takewhile(lambda char: char != "-" and not char.isdigit(), self.key))


class IdIndex:
    def __init__(self, ctx: CheckContext) -> None:
        own = sorted({prefix for document in ctx.everything for prefix in _own_prefixes(document)})[:_MOST_PREFIXES]
        ids = re.compile(rf"{ID.pattern}|(?<![\w/.#=-])(?:{'|'.join(own)})\d{{1,3}}(?!\w|[.-]\d)") if own else ID
        self._ids, self._paths = ids, {document.path for document in ctx.everything}
        self.mentions = [mention for document in ctx.everything for mention in _mentions(document, ids)]
        styles: dict[tuple[str, bool], set[str]] = defaultdict(set)
        for mention in self.mentions:
            styles[mention.family, is_home(mention)].add(mention.style)
        # Where requirements or their own headings define a kind of id, a list of them elsewhere only cites them.
        defining = [m for m in self.mentions if m.style and (m.style != "row" or _has_only_rows(m, styles))]
        homes = {mention.family for mention in defining if is_home(mention)}
        self.defined: dict[str, list[IdMention]] = defaultdict(list)
        self.families: dict[str, dict[str, IdMention]] = defaultdict(dict)
        for mention in defining:
            if mention.family not in homes or is_home(mention):
                self.defined[mention.key].append(mention)
                self.families[mention.family].setdefault(mention.key, mention)
        self.parts = Counter(filter(None, (parent_of(first.text) for first, *_ in self.defined.values())))
        """How many parts, such as FR-1.2, each id has that are defined by themselves."""
        self.by_line: dict[tuple[Document, int], list[IdMention]] = defaultdict(list)
        for mention in self.mentions:
            self.by_line[mention.document, mention.line].append(mention)
        self.aliases = dict(self._aliases())
        self.cited: dict[str, list[IdMention]] = defaultdict(list)
        for mention in self.mentions:
            if mention not in self.defined.get(mention.key, [])[:20]:
                self.cited[self.resolve(mention.text)].append(mention)

    def resolve(self, text: str) -> str:
        key = self.aliases.get(own := key_of(text), own)
        if self.parts[parent_of(text)] > 1:
            return key
        if key not in self.defined and (part := re.fullmatch(r"(.*\d)(?:[a-z]|\.\d+|-(?:AC)?\d+)", text)):
            return key_of(part[1])  # a part of something that is defined whole
        return key

    def defined_in(self, document: Document) -> set[str]:
        """The keys that a document defines, which may lie outside the module."""
        own = (mention for mention in _mentions(document, self._ids) if mention.style)
        return {mention.key for mention in own if is_home(mention) or document.path not in self._paths}

    def keys_in(self, text: str) -> set[str]:
        return set(map(self.resolve, ID.findall(text)))

    def _aliases(self) -> Iterator[tuple[str, str]]:
        """A line that gives a short id beside the one that it shortens declares it."""
        for mentions in self.by_line.values():
            known = {mention.key for mention in mentions if mention.key in self.defined}
            for short in {mention.key for mention in mentions} - known if len(known) == 1 else ():
                yield from ((short, full) for full in known if is_shortened(short, full))


def _has_only_rows(mention: IdMention, styles: dict[tuple[str, bool], set[str]]) -> bool:
    """A row defines an id if nothing stronger does: in the requirements, or for any other row, anywhere."""
    others = styles[mention.family, True] | (set() if is_home(mention) else styles[mention.family, False])
    return others <= {"", "row"}


def is_home(mention: IdMention) -> bool:
    if mention.family == "T":
        return mention.document.name.lower() == "tasks.md"
    return mention.style in ("file", "declared") or mention.document.role in ("requirements", "adr", "use case")


def _own_prefixes(document: Document) -> Iterator[str]:
    """Those with which requirements number their own items from 1, as in AUTH-01 or R1."""
    numbers = defaultdict(set)
    for text in document.prose if document.role == "requirements" else ():
        lead = _LEAD.match(text)
        if lead and (found := _OWN_ID.match(text, lead.end())) and _style(lead, found):
            numbers[found[1]].add(int(found[2]))
    yield from (prefix for prefix, used in numbers.items() if len(used) > 2 and min(used) == 1)


def _mentions(document: Document, ids: re.Pattern[str]) -> Iterator[IdMention]:
    number = document.name.partition("-")[0]
    is_adr = number.isdecimal() and len(number) in (3, 4) and authority.is_record(document.path)
    named = ID.match(f"ADR-{number}" if is_adr else _TITLE.sub("", document.name).upper())
    if named:
        yield IdMention(document, 0, 0, named[0], "file")
    for line in range(1, document.body):
        if document.lines[line].startswith("id:") and (own := ID.search(document.lines[line])):
            yield IdMention(document, line, own.start(), own[0], "file")
    for line, text in enumerate(document.said):
        lead = _LEAD.match(text)
        assert lead is not None
        for found in ids.finditer(text):
            is_struck = text.count("~~", max(0, found.start() - 300), found.start()) % 2
            if is_struck or _PLACEHOLDER.search(found[0]) or text.startswith(("-*", "-{", "-<", "-["), found.end()):
                continue
            style = _style(lead, found) if found.start() == lead.end() and document.prose[line] else ""
            yield IdMention(document, line, found.start(), found[0], style)
        for found in _SLUG.finditer(text) if "`" in text else ():
            yield IdMention(document, line, found.start(2), found[2], "declared" if found[1] else "")


def _style(lead: re.Match[str], found: re.Match[str]) -> str:
    after = found.string[found.end() : found.end() + 12].lstrip("*_`")
    heading, bullet, box, pipe, emphasis = lead.groups()
    if heading:
        return heading
    if pipe:
        return "row" if after.lstrip().startswith(("|", "](")) else ""
    following = found.re.search(found.string, found.end())
    joiner = found.string[found.end() : following.start()].strip("*_` ") if following else ""
    if after.startswith((",", "/")) or joiner in ("-", "–") or (joiner.isalpha() and joiner.islower()):
        return ""  # one of a range or a series
    if box:
        return "task"
    is_label = after.removeprefix("]").startswith((":", ". ", " -", " –", " —", " (")) or (emphasis == "**" and bullet)
    return f"item{emphasis}" if is_label and (bullet or emphasis == "**" or after[:1] == ":") else ""
