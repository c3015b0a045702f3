"""Slips that change how a whole document reads."""

import re

from autoresearch_nb.workflows.converge.checks.scope import Scope, fix
from autoresearch_nb.workflows.converge.markdown.document import Document


def check(scope: Scope) -> None:
    for document in scope.documents:
        before = len(scope.findings)
        _last_fence(scope, document)
        for line, text in enumerate(document.bare):
            # Elsewhere than in the title, one `#` is more likely a tag.
            marks = re.match(r"#{1,6}(?=[A-Z][A-Za-z]|\d+(?:\.\d*)+ )", text)
            if marks and (len(marks[0]) > 1 or (line == document.body and " " in text and text.count("#") == 1)):
                space = fix("add the space", document.edit(line, marks.end(), "", " "))
                message = f"Without a space after `{marks[0]}`, this is not a heading."
                scope.report("syntax", document, line, message, key=text, fixes=[space], sure=True)
            elif text.startswith("<<<<<<< "):
                scope.report("syntax", document, line, "A merge conflict is still open here.")
        if len(scope.findings) == before:
            scope.passed("syntax", document, 1)


def _last_fence(scope: Scope, document: Document) -> None:
    if not document.fences or (fence := document.fences[-1]).end < document.end:
        return
    inside = document.lines[fence.line + 1 : fence.end]
    if inside and re.fullmatch(r"```+|~~~+", inside[-1].strip(" \t>")):
        return
    hides_text = any(line.startswith("## ") for line in inside)
    message = "This code block is never closed" + (", so the sections after it show as code." if hides_text else ".")
    scope.report("syntax", document, fence.line, message, severity="FAIL" if hides_text else "WARN")
