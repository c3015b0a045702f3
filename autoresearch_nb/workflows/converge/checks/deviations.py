"""A FAIL passes if the document says that it is deliberate, and why. Without the why, somebody has to decide."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from autoresearch_nb._util.markup import printable
from autoresearch_nb._util.text import shorten
from autoresearch_nb.workflows.converge.markdown.document import Document
from autoresearch_nb.workflows.converge.records import Edit, Finding

MARKER = re.compile(r"(?:<!--|\{/\*) ?converge: allow ([\w.-]{1,80})([^<>]{0,1000}?)(?:-->|\*/\})")
_DELIBERATE = re.compile(r"(?i)\b(?:deviat\w+|intentional\w*|deliberate\w*|on purpose|omitted|not applicable)\b")
_BECAUSE = re.compile(r"(?i)\b(?:because|since|so that|due to|reason:|rationale:)\W*([^.|]*)")
_SHORTEST_REASON = 3


@dataclass(frozen=True)
class _Excuse:
    line: int
    allows: str
    text: str


def reason_in(text: str) -> str:
    found = _BECAUSE.search(text)
    return shorten(found[1], 300) if found and len(found[1].split()) >= _SHORTEST_REASON else ""


def excuses(document: Document) -> list[_Excuse]:
    def in_prose() -> Iterator[_Excuse]:
        rows = ((row.line, row.line + 1) for table in document.tables for row in table.rows)
        for start, end in [*((block.line, block.end) for block in document.paragraphs), *rows]:
            if _DELIBERATE.search(text := " ".join(document.prose[start:end])):
                yield _Excuse(start, "", text)

    markers = MARKER.finditer(document.text)
    return [*(_Excuse(document.line_of(each.start()), each[1], each[2]) for each in markers), *in_prose()]


def noted(document: Document) -> dict[str, str]:
    """The reasons that comments give, by the finding or rule that each allows."""
    return {each[1]: reason for each in MARKER.finditer(document.text) if (reason := reason_in(each[2]))}


def _bears_on(excuse: _Excuse, finding: Finding, document: Document) -> bool:
    heading = document.heading_at(excuse.line)
    is_near = heading is None or heading.level == 1 or heading.line <= finding.line < heading.end
    if excuse.allows:
        return excuse.allows == finding.id or (excuse.allows == finding.rule and is_near)
    is_named = re.search(rf"(?i)(?<![\w/-]){re.escape(finding.about)}(?![\w/-])", excuse.text)
    # What a whole document lacks can be explained anywhere in it.
    return bool(finding.about and is_named) and (is_near or finding.line == 1 or finding.rule == "coverage")


def judged(finding: Finding, document: Document, given: list[_Excuse]) -> Finding:
    bearing = [excuse for excuse in given if _bears_on(excuse, finding, document)]
    if not bearing:
        return finding
    if reason := max((reason_in(excuse.text) for excuse in bearing), key=len):
        return justified(finding, reason)
    return finding.model_copy(
        update={"kind": "DECISION", "message": f"{finding.message} It is called deliberate, with no reason."}
    )


def justified(finding: Finding, reason: str) -> Finding:
    message = f"{finding.message} Deliberate, because {reason.rstrip('.')}."
    return finding.model_copy(
        update={"severity": "PASS", "kind": "JUSTIFIED_DEVIATION", "message": message, "fixes": []}
    )


def marker(document: Document, finding: Finding, reason: str) -> Edit:
    """A comment at the document's end, so that later runs know the reason too."""
    text = re.sub(r"-{2,}|[<>]|\*/", " ", " ".join(printable(reason).split()))[:900]
    gap = "\n" if document.text.endswith(("\n", "\r")) else "\n\n"
    start, end = ("{/*", "*/}") if document.name.lower().endswith(".mdx") else ("<!--", "-->")
    return document.edit(document.end, 0, "", f"{gap}{start} converge: allow {finding.id} because {text} {end}\n")
