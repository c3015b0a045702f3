"""What a document, in Markdown or reStructuredText, spells out about the code and about other documents."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from autoresearch_nb.workflows._shared.docs.document import Document

Kind = Literal["declared", "quoted", "example", "loose", "file", "page", "label"]
"""A name that a directive documents or that is marked as code, a word of an example or of prose, or a Sphinx link."""

_WORD = re.compile(r"(?<![\w./:@$%~\\{<*-])(?:\$\{?)?((?:\./|--)?\w(?:[\w./-]{0,200}\w)?/?)(?![\w*<{@-]|\.\w|:/)")
_SPAN = re.compile(r"(?<![\w`>])(`{1,2})(?!\s)([^`\n]{1,300})\1(?![`_])|(<code>)([^<>]{1,300})</code>")
_HEAD = re.compile(r"\s*[@$]?((?:--)?[\w./][\w./:-]*?)(?:\(.*\)?|\s*=.*|:(?: .*)?|(?<=\w) [A-Z<\[][A-Z_<>\[\]]*)?\s*")
_IMPORT = re.compile(r"\s*(?:>>> )?from (\w[\w.]*) import ([^#]*)")
_ALONE = re.compile(r"(?:#+|\|) +\**(\w+_\w+)\** *(?:$|\|)")
_ROLE = re.compile(r":(?:\w+:)?([\w-]+):$")
_DIRECTIVE = re.compile(r"\s*\.\. (?:\|.*\| )?(?:\w+:)?([\w-]+):: *(.*)")
_KINDS: dict[str, Kind] = {
    **dict.fromkeys("class function method attribute data exception module envvar confval".split(), "declared"),
    **dict.fromkeys("autoclass autofunction automethod autoattribute autodata automodule".split(), "declared"),
    **dict.fromkeys("include literalinclude image figure download".split(), "file"),
    **dict.fromkeys("ref numref".split(), "label"),
    "doc": "page",
}
_QUOTING_ROLES = "class func meth attr data const exc mod obj envvar option file code confval any".split()
_OF_THE_PAST = ("versionchanged", "deprecated", "versionremoved")


@dataclass(frozen=True)
class Mention:
    line: int
    column: int
    text: str
    kind: Kind

    @property
    def is_marked(self) -> bool:
        return self.kind in ("declared", "quoted")


def is_rst(path: str) -> bool:
    return path.lower().endswith(".rst")


def mentions(document: Document) -> list[Mention]:
    """Where a word is found twice, the surer kind counts."""
    found: dict[tuple[int, int, str], Mention] = {}
    for each in _in_rst(document) if is_rst(document.path) else _in_markdown(document):
        found.setdefault((each.line, each.column, each.text), each)
    return list(found.values())


def _words(line: int, text: str, kind: Kind = "loose") -> Iterator[Mention]:
    return (Mention(line, word.start(1), word[1], kind) for word in _WORD.finditer(text))


def _example(line: int, text: str) -> Iterator[Mention]:
    """What is imported gets its whole name, which ends where the word does."""
    if imported := _IMPORT.match(text):
        for name in re.finditer(r"(?:^|,)[ (]*(\w+)", imported[2]):
            whole = f"{imported[1]}.{name[1]}"
            yield Mention(line, imported.start(2) + name.end() - len(whole), whole, "example")
    yield from _words(line, text, "example")


def _quoted(line: int, column: int, text: str, kind: Kind = "quoted") -> Iterator[Mention]:
    """The name at the head of a call, a setting or a flag. A command has none."""
    if head := _HEAD.fullmatch(text[:300]):
        yield Mention(line, column + head.start(1), head[1], kind)


def _in_markdown(document: Document) -> Iterator[Mention]:
    fenced = {line for fence in document.fences for line in range(fence.line, fence.end)}
    for line in range(document.body, document.end):
        # An indented line or HTML may be prose to a site builder, so only a fence is sure to be code.
        text = document.prose[line] or document.lines[line]
        if line in fenced:
            yield from _example(line, text)
            continue
        # Links have their own check, and the text of one that leads away is about what is there.
        text = re.sub(r"\[[^\[\]]{0,300}\](?:\(\w+://|\[)[^)\]]{0,500}|\]\([^)]{0,500}|<!--.*", _blank, text)
        for span in _SPAN.finditer(text):
            yield from _quoted(line, span.start(2 if span[2] else 4), span[2] or span[4])
        if alone := _ALONE.match(text):
            yield Mention(line, alone.start(1), alone[1], "quoted")
        yield from _words(line, text)


def _blank(match: re.Match[str]) -> str:
    return " " * len(match[0])


def _in_rst(document: Document) -> Iterator[Mention]:
    for wrapped in re.finditer(r":(ref|doc):`[^`<\n]{0,200}\n[^`<]{0,200}<([^`<>\s]{1,200})>`", document.text):
        line = document.line_of(wrapped.start(2))
        yield Mention(line, wrapped.start(2) - document.starts[line], wrapped[2], _KINDS[wrapped[1]])
    block, depth = "", 0
    for line, text in enumerate(document.lines):
        indent, bare = len(text) - len(text.lstrip()), text.strip()
        block = block if not bare or indent > depth else ""
        if block == "toctree" and (entry := re.search(r"(?:^\s+|<)([\w./-]+)>?\s*$", text)):
            yield from [Mention(line, entry.start(1), entry[1], "page")] * (entry[1] != "self")
        elif block == "code":
            yield from _example(line, text)
        elif block:
            continue
        elif directive := _DIRECTIVE.match(text):
            name, kind = directive[1], _KINDS.get(directive[1])
            block = "code" if "code" in name else name * (name in ("toctree", "raw", *_OF_THE_PAST))
            depth = indent
            if kind == "declared":
                yield from _quoted(line, directive.start(2), directive[2], kind)
            elif kind == "file":
                yield Mention(line, directive.start(2), directive[2].strip(), kind)
            else:
                yield from _inline_rst(line, text)
        elif bare.startswith(".. "):  # a comment or a target
            block, depth = "comment", indent
        else:
            yield from _inline_rst(line, text)
            block, depth = "code" * bare.endswith("::"), indent


def _inline_rst(line: int, text: str) -> Iterator[Mention]:
    for link in re.finditer(r"<([\w./-]{1,200}\.\w{1,8})(?<!\.html)>`_", text):
        yield Mention(line, link.start(1), link[1], "file")
    for span in _SPAN.finditer(text):
        role = _ROLE.search(text, max(0, span.start() - 40), span.start())
        target = re.fullmatch(r"(?:.*<)?[~.]?(.+?)>?" if role else "(.+)", span[2] or "")
        if target and role and _KINDS.get(role[1]) in ("file", "page", "label"):
            yield Mention(line, span.start(2) + target.start(1), target[1], _KINDS[role[1]])
        elif target and (not role or role[1] in _QUOTING_ROLES):
            yield from _quoted(line, span.start(2) + target.start(1), target[1])
    yield from _words(line, text)
