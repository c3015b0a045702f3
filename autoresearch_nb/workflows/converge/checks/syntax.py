"""Slips that change how a whole document reads."""

import re
from collections import Counter, defaultdict

from autoresearch_nb.workflows._shared.docs.context import CheckContext, fix
from autoresearch_nb.workflows._shared.docs.document import Document
from autoresearch_nb.workflows.converge.checks.checklist_rules import change_level, level_fits

_NUMBERED = re.compile(r"((?:[A-Z][a-z]+ ){0,2}(?:\d{1,3}\.){0,4})(\d{1,3})(?!\.?\w)")
_CAPITAL = r"[^\W\d_a-z]"
"""Or any letter outside ASCII, since many scripts have none."""
_UNSPACED = re.compile(
    rf"#{{1,6}}(?={_CAPITAL}[\w .)/&-]|\d+(?:\.\d*)*[:)]? (?:{_CAPITAL}|[`*])|[`*\x1a]{{1,2}}[\w\x1a])"
)


def check(ctx: CheckContext) -> None:
    for document in ctx.documents:
        before = len(ctx.findings)
        _last_fence(ctx, document)
        _levels(ctx, document)
        for line, text in enumerate(document.bare):
            # Elsewhere than in the title, one `#` is more likely a tag.
            marks = _UNSPACED.match(text)
            if marks and (len(marks[0]) > 1 or (line == document.body and " " in text and text.count("#") == 1)):
                space = fix("add the space", document.edit(line, marks.end(), "", " "))
                message = f"Without a space after `{marks[0]}`, this is not a heading."
                ctx.report("syntax", document, line, message, key=text).offer([space], sure=True)
            elif 0 < (level := len(text) - len(text.lstrip("#"))) < 7 and document.lines[line].startswith(
                "\xa0", level
            ):
                space = fix("make it a plain space", document.edit(line, level, "\xa0", " "))
                message = f"With a no-break space after `{text[:level]}`, this is not a heading."
                ctx.report("syntax", document, line, message, key=text).offer([space], sure=True)
            elif text.startswith("<<<<<<< "):
                ctx.report("syntax", document, line, "A merge conflict is still open here.")
        if len(ctx.findings) == before:
            ctx.passed("syntax", document, 1)


def _levels(ctx: CheckContext, document: Document) -> None:
    """Headings that are numbered in one run stand at one level."""
    series = defaultdict(list)
    for heading in document.headings:
        if numbered := _NUMBERED.match(heading.text):
            series[numbered[1]].append((int(numbered[2]), heading))
    for members in series.values():
        numbers, headings = zip(*members, strict=True)
        level, count = Counter(heading.level for heading in headings).most_common(1)[0]
        if numbers != tuple(range(numbers[0], numbers[0] + len(numbers))) or not 2 <= count == len(numbers) - 1:
            continue
        odd = next(heading for heading in headings if heading.level != level)
        if odd is not document.headings[0] and (count > 2 or odd is headings[1]):
            message = f'"{odd.text}" is a heading of level {odd.level}, and the others of its series of {level}.'
            fixes, sure = change_level(document, odd, level), level_fits(document, odd, level)
            ctx.report("heading-level", document, odd.line, message, key=odd.text).offer(
                fixes, sure=sure, recommended=True
            )


def _last_fence(ctx: CheckContext, document: Document) -> None:
    if not document.fences or (fence := document.fences[-1]).end < document.end:
        return
    inside = document.lines[fence.line + 1 : fence.end]
    if inside and re.fullmatch(r"```+|~~~+", inside[-1].strip(" \t>")):
        return
    hides_text = any(line.startswith("## ") for line in inside)
    message = "This code block is never closed" + (", so the sections after it show as code." if hides_text else ".")
    ctx.report("syntax", document, fence.line, message, severity="FAIL" if hides_text else "WARN")
