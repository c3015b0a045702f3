"""A review by a model, a section at a time. A verdict is kept under the digest of what the model was shown."""

from collections.abc import Iterator
from functools import partial
from typing import Literal

from pydantic import BaseModel, Field

from autoresearch_nb.core.disk import digest
from autoresearch_nb.core.effects import Request
from autoresearch_nb.core.questions import Evidence
from autoresearch_nb.text.words import shorten
from autoresearch_nb.workflows.converge.markdown.document import Document
from autoresearch_nb.workflows.converge.pages import render
from autoresearch_nb.workflows.converge.records import Edit, Finding, Fix

_PART_CHARACTERS = 6_000


class Item(BaseModel):
    line: int
    at: int
    text: str


class Part(BaseModel):
    path: str
    items: list[Item]
    is_outline: bool = False


class Fault(BaseModel):
    item: int
    rule: str = Field(max_length=200)
    quote: str = Field(max_length=1000)
    message: str = Field(max_length=600)
    severity: Literal["FAIL", "WARN"]
    replacement: str = Field("", max_length=2000)


class Verdict(BaseModel):
    checked: list[int]
    findings: list[Fault] = Field(max_length=50)


def parts(document: Document) -> Iterator[Part]:
    """Its outline, and its sections. An item is a heading, a paragraph, a row or a code block."""

    def item(start: int, end: int) -> Item:
        at = document.starts[start]
        return Item(line=start, at=at, text=document.text[at : document.starts[end]].rstrip())

    if document.headings:
        yield Part(path=document.path, items=[item(h.line, h.line + 1) for h in document.headings], is_outline=True)
    rows = (row.line for table in document.tables for row in (table.head, *table.rows))
    blocks = (block.line for block in (*document.paragraphs, *document.fences))
    starts = sorted({1, *rows, *blocks, *(heading.line for heading in document.headings)})
    breaks = {heading.line for heading in document.headings if heading.level <= 2}
    items: list[Item] = []
    size = 0
    for start, end in zip(starts, [*starts[1:], document.end], strict=True):
        if items and (start in breaks or size > _PART_CHARACTERS):
            yield Part(path=document.path, items=items)
            items, size = [], 0
        if (each := item(start, end)).text:
            items.append(each)
            size += len(each.text)
    if items:
        yield Part(path=document.path, items=items)


def _unchecked(part: Part, verdict: Verdict) -> list[int]:
    seen = {*verdict.checked, *(fault.item for fault in verdict.findings)}
    return [number for number in range(1, len(part.items) + 1) if number not in seen]


def _objection(part: Part, verdict: Verdict) -> str:
    missed = _unchecked(part, verdict)
    return f"these items were not judged: {', '.join(map(str, missed))}" if missed else ""


def request(instructions: str, part: Part) -> Request[Verdict]:
    prompt = render("review.jinja", instructions=instructions, part=part)
    return Request(f"verdict-{digest(prompt.encode(errors='replace'))}", prompt, Verdict, partial(_objection, part))


def findings(part: Part, verdict: Verdict, *, may_fix: bool) -> tuple[list[tuple[Finding, str]], int]:
    """Also how many items were left unchecked."""
    found = []
    for fault in verdict.findings:
        item = part.items[fault.item - 1] if 0 < fault.item <= len(part.items) else part.items[0]
        at = item.text.find(fault.quote)
        is_cited = at >= 0 and bool(fault.quote.strip() or part.is_outline)
        fixes = []
        if is_cited and item.text.count(fault.quote) == 1 and fault.replacement not in ("", fault.quote):
            new = fault.replacement.replace("\r\n", "\n").replace("\n", "\r\n" if "\r\n" in item.text else "\n")
            label = f"change `{shorten(fault.quote, 80)}` to `{shorten(new, 80)}`"
            fixes = [Fix(label=label, edits=[Edit(path=part.path, at=item.at + at, old=fault.quote, new=new)])]
        # A section needs content, and the outline shows none.
        is_small = may_fix and not part.is_outline and "\n" not in fault.replacement
        line = item.line + item.text.count("\n", 0, max(0, at))
        finding = Finding(
            rule=shorten(fault.rule, 60) or "review",
            severity=fault.severity if is_cited else "WARN",
            path=part.path,
            line=line,
            message=fault.message + " (The model's quote is not in the text.)" * (not is_cited),
            kind="MECHANICAL" if fixes and is_small else "DECISION",
            sides=[Evidence(path=part.path, line=line, quote=shorten(item.text, 200))],
            fixes=fixes,
            recommended=bool(fixes),
        )
        found.append((finding, fault.quote))
    missed = _unchecked(part, verdict)
    if passed := len(part.items) - len(missed) - len({fault.item for fault in verdict.findings}):
        summary = Finding(rule="review", severity="PASS", path=part.path, line=part.items[0].line, count=max(0, passed))
        found.append((summary, part.items[0].text[:200]))
    return found, len(missed)
