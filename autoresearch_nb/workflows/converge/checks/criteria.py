"""Criteria can be tested."""

import re
from collections.abc import Iterator

from autoresearch_nb.workflows.converge import authority
from autoresearch_nb.workflows.converge.checks.context import CheckContext
from autoresearch_nb.workflows.converge.markdown.document import Document

BINDING = re.compile(r"\b(?:MUST|SHALL|shall)\b")
NUMBERED = re.compile(r"[-*+>\d.) \[\]xX]{0,16}\**(?:N?FR|REQ|SC|AC|BR)-?[A-Z0-9][A-Z0-9.-]{0,60}\** ?[:—–(]")
"""A line that opens with the id of a requirement or a criterion."""

_VAGUE = re.compile(rf"(?i)(?<![\w\"“'-])(?:{'|'.join(authority.vocabulary()['vague'])})(?![\w-])")
_CRITERIA = re.compile(r"(?i)(?:acceptance|success) (?:criteri|scenario)|measurable outcome")
_LABEL = re.compile(r"\**[A-Z][\w -]{2,30}\**:")
_MEASURED = re.compile(r"\d ?(?:%|m?s\b|sec|min|hour|[kKMG]B)")


def check(ctx: CheckContext) -> None:
    for document in ctx.documents:
        for lines in criteria(document):
            vague = list(_vague(document, lines))
            for line, word in vague:
                message = f'"{word}" cannot be tested. Say what would be measured or seen.'
                ctx.report("vague", document, line, message, key=document.bare[line].strip(), severity="WARN")
            if not vague:
                ctx.passed("vague", document, lines[0])


def _vague(document: Document, lines: range) -> Iterator[tuple[int, str]]:
    """A word is not vague in a sentence that gives a measure."""
    text, at = "\n".join(document.bare[lines.start : lines.stop]), 0
    for sentence in re.split(r"(?<=[.!?]\s)(?=[A-Z])", text):
        if not _MEASURED.search(sentence):
            for line, part in enumerate(sentence.split("\n"), lines.start + at):
                if hit := _VAGUE.search(part):
                    yield line, hit[0]
        at += sentence.count("\n")


def criteria(document: Document) -> Iterator[range]:
    """The lines of each: it has a requirement's id, a MUST or a SHALL, or stands under a heading or label for them."""
    if document.role in ("history", "record"):
        return
    labelled: object = False
    for paragraph in document.paragraphs:
        trail = document.trail_at(paragraph.line)
        section = trail[-1] if trail else None
        if section and re.match(r"P\d+:", section.text):
            continue  # what success means to a persona is a wish, and is not tested
        lines, first = range(paragraph.line, paragraph.end), document.bare[paragraph.line]
        is_headed = any(_CRITERIA.search(heading.text) for heading in trail) and not first.startswith("[")
        if is_headed or NUMBERED.match(first) or any(BINDING.search(document.bare[line]) for line in lines):
            yield lines
            continue
        for line in lines:
            text = document.bare[line]
            if _LABEL.match(text):
                labelled = section if _CRITERIA.search(text[:40]) else False
            if labelled is section and not text.rstrip("* ").endswith(":"):
                yield range(line, line + 1)
