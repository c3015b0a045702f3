"""A FAIL passes if a comment in its document allows it, and says why. Without the why, somebody has to decide.

Whether a reason is sound is not judged.
"""

import re

from autoresearch_nb._util.markup import printable
from autoresearch_nb._util.text import shorten
from autoresearch_nb.workflows._shared.docs.document import Document
from autoresearch_nb.workflows._shared.findings import Edit, Finding

MARKER = re.compile(r"(?:<!--|\{/\*) ?converge: allow ([\w.-]{1,80})([^<>]{0,1000}?)(?:-->|\*/\})")
_SHORTEST_REASON = 3


def reason_in(text: str) -> str:
    """Empty unless there are a few words, besides a leading "because"."""
    words = text.split()
    reason = words[1:] if words and words[0].lower().rstrip(":,") == "because" else words
    return shorten(" ".join(reason), 300) if len(reason) >= _SHORTEST_REASON else ""


def justifications(document: Document) -> list[re.Match[str]]:
    return list(MARKER.finditer(document.text))


def _applies_to(comment: re.Match[str], finding: Finding, document: Document) -> bool:
    """It names the finding, or its rule and stands in its section."""
    heading = document.heading_at(document.line_of(comment.start()))
    is_near = heading is None or heading.level == 1 or heading.line <= finding.line < heading.end
    return comment[1] == finding.id or (comment[1] == finding.rule and is_near)


def reconsidered(finding: Finding, document: Document, comments: list[re.Match[str]]) -> Finding:
    reasons = [reason_in(comment[2]) for comment in comments if _applies_to(comment, finding, document)]
    if not reasons:
        return finding
    if reason := max(reasons, key=len):
        return justified(finding, reason)
    message = f"{finding.message} It is called deliberate, with no reason."
    return finding.model_copy(update={"kind": "DECISION", "message": message})


def justified(finding: Finding, reason: str) -> Finding:
    message = f"{finding.message} Deliberate, because {reason.rstrip('.')}."
    passed = {"severity": "PASS", "kind": "JUSTIFIED_DEVIATION", "message": message, "fixes": []}
    return finding.model_copy(update=passed)


def marker(document: Document, finding: Finding, reason: str) -> Edit:
    """A comment at the document's end, so that later runs know the reason too."""
    text = re.sub(r"-{2,}|[<>]|\*/", " ", " ".join(printable(reason).split()))[:900]
    gap = "\n" if document.text.endswith(("\n", "\r")) else "\n\n"
    start, end = ("{/*", "*/}") if document.name.lower().endswith(".mdx") else ("<!--", "-->")
    return document.edit(document.end, 0, "", f"{gap}{start} converge: allow {finding.id} because {text} {end}\n")
