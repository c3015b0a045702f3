"""A review by a model. Each section's verdict is kept under the digest of its text, and is never asked for again."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial

from pydantic import BaseModel

from autoresearch_nb._util.disk import digest
from autoresearch_nb._util.text import shorten
from autoresearch_nb.engine.effects import ModelRequest
from autoresearch_nb.engine.forms import Evidence
from autoresearch_nb.project.secrets import adds_placeholder
from autoresearch_nb.workflows._shared.findings import Edit, Finding, Fix
from autoresearch_nb.workflows._shared.templates import Templates
from autoresearch_nb.workflows.converge.checks.deviations import MARKER
from autoresearch_nb.workflows.converge.markdown.document import Document
from autoresearch_nb.workflows.converge.records import SectionVerdict

_REQUEST_CHARACTERS = 6_000


class Item(BaseModel):
    """A heading, a paragraph, a row or a code block."""

    line: int
    at: int
    text: str


class Passage(BaseModel):
    """From one heading to the next; or all the headings of a document, as its outline."""

    key: str
    path: str
    items: list[Item]
    is_outline: bool = False

    @property
    def size(self) -> int:
        return sum(len(item.text) for item in self.items)


def sections(document: Document, instructions: str) -> Iterator[Passage]:
    def item(start: int, end: int) -> Item:
        text = document.text[document.starts[start] : document.starts[end]]
        note = MARKER.search(text)
        return Item(line=start, at=document.starts[start], text=text[: note.start() if note else None].rstrip())

    def section(items: list[Item], *, is_outline: bool = False) -> Passage:
        content = "\0".join([instructions, document.path, str(is_outline), *(each.text for each in items)])
        key = digest(content.encode(errors="replace"))
        return Passage(key=key, path=document.path, items=items, is_outline=is_outline)

    if document.headings:
        yield section([item(heading.line, heading.line + 1) for heading in document.headings], is_outline=True)
    breaks = {heading.line for heading in document.headings}
    rows = (row.line for table in document.tables for row in (table.head, *table.rows))
    starts = sorted({1, *breaks, *rows, *(block.line for block in (*document.paragraphs, *document.fences))})
    items, size = list[Item](), 0
    for start, end in zip(starts, [*starts[1:], document.end], strict=True):
        if items and (start in breaks or size > _REQUEST_CHARACTERS):
            yield section(items)
            items, size = [], 0
        if (each := item(start, end)).text:
            items.append(each)
            size += len(each.text)
    if items:
        yield section(items)


def batches(unjudged: Iterable[Passage]) -> list[list[Passage]]:
    """Short sections of one document share a request."""
    made: list[list[Passage]] = []
    for section in {each.key: each for each in unjudged}.values():
        last = made[-1] if made else []
        is_alike = last and last[0].path == section.path and not (last[0].is_outline or section.is_outline)
        if is_alike and sum(each.size for each in (*last, section)) <= _REQUEST_CHARACTERS:
            last.append(section)
        else:
            made.append([section])
    return made


def _unchecked(count: int, verdict: SectionVerdict) -> list[int]:
    seen = {*verdict.checked, *(fault.item for fault in verdict.findings)}
    return [number for number in range(1, count + 1) if number not in seen]


def _objection(count: int, verdict: SectionVerdict) -> str:
    if strays := [fault.item for fault in verdict.findings if not 0 < fault.item <= count]:
        return f"there is no item {strays[0]}"
    missed = _unchecked(count, verdict)
    return f"these items were not judged: {', '.join(map(str, missed))}" if missed else ""


def request(instructions: str, batch: Sequence[Passage]) -> ModelRequest[SectionVerdict]:
    items = [item for section in batch for item in section.items]
    prompt = Templates("converge").page("review", instructions=instructions, first=batch[0], items=items)
    key = digest(" ".join(section.key for section in batch).encode())
    return ModelRequest(f"verdict-{key}", prompt, SectionVerdict, partial(_objection, len(items)))


def by_section(batch: Sequence[Passage], verdict: SectionVerdict) -> dict[str, SectionVerdict]:
    """With the items numbered within each. A finding on no item goes to the nearest."""
    count, before, verdicts = sum(len(section.items) for section in batch), 0, {}
    faults = [(min(max(fault.item, 1), count), fault) for fault in verdict.findings]
    for section in batch:
        own = range(before + 1, before + len(section.items) + 1)
        verdicts[section.key] = SectionVerdict(
            checked=[number - before for number in own if number in verdict.checked],
            findings=[fault.model_copy(update={"item": number - before}) for number, fault in faults if number in own],
        )
        before += len(section.items)
    return verdicts


def findings(section: Passage, verdict: SectionVerdict, *, may_fix: bool) -> tuple[list[tuple[Finding, str]], int]:
    """Also how many items were left unchecked."""
    found = []
    for fault in verdict.findings:
        item = section.items[fault.item - 1]
        at = item.text.find(fault.quote)
        is_cited = at >= 0 and bool(fault.quote.strip() or section.is_outline)
        fixes = []
        is_usable = fault.replacement not in ("", fault.quote) and not adds_placeholder(fault.quote, fault.replacement)
        if is_cited and item.text.count(fault.quote) == 1 and is_usable:
            new = fault.replacement.replace("\r\n", "\n").replace("\n", "\r\n" if "\r\n" in item.text else "\n")
            label = f"change `{shorten(fault.quote, 80)}` to `{shorten(new, 80)}`"
            fixes = [Fix(label=label, edits=[Edit(path=section.path, at=item.at + at, old=fault.quote, new=new)])]
        # A section needs content, and the outline shows none.
        is_small = may_fix and not section.is_outline and "\n" not in fault.replacement
        line = item.line + item.text.count("\n", 0, max(0, at))
        finding = Finding(
            rule=shorten(fault.rule, 60) or "review",
            severity=fault.severity if is_cited else "WARN",
            path=section.path,
            line=line,
            message=fault.message if is_cited else f"{fault.message} (The model's quote is not in the text.)",
            sides=[Evidence(path=section.path, line=line, quote=shorten(item.text, 200))],
        )
        finding.offer(fixes, sure=is_small and not fault.needs_a_decision, recommended=True)
        found.append((finding, fault.quote))
    missed = len(_unchecked(len(section.items), verdict))
    if passed := len(section.items) - missed - len({fault.item for fault in verdict.findings}):
        first = section.items[0]
        finding = Finding(rule="review", severity="PASS", path=section.path, line=first.line, count=passed)
        found.append((finding, first.text))
    return found, missed
