"""An error has the same status code in every table that names it."""

import re
from collections import defaultdict
from collections.abc import Iterator
from http import HTTPStatus

from autoresearch_nb.workflows._shared.docs import authority
from autoresearch_nb.workflows._shared.docs.context import CheckContext, Span
from autoresearch_nb.workflows._shared.docs.document import Document
from autoresearch_nb.workflows._shared.docs.typos import letters
from autoresearch_nb.workflows.converge.checks.endpoints import change_code, status_columns

_CODE = re.compile(rf"\b(?:{'|'.join(str(status.value) for status in HTTPStatus if status >= 400)})\b")


def _errors(document: Document) -> Iterator[tuple[list[str], Span]]:
    """For each row with one error code: the words of its other cells, and the code."""
    for table in document.tables:
        for row in table.rows:
            cells = (row.cells[at] for at in status_columns(table) if row.cells[at:])
            codes = [
                found for cell in cells for found in _CODE.finditer(document.lines[row.line], cell.start, cell.end)
            ]
            if len(codes) == 1:
                names = [letters(cell.text) for cell in row.cells if codes[0][0] not in cell.text]
                yield list(filter(None, names)), Span(document, row.line, codes[0].start(), codes[0][0])


def check(ctx: CheckContext) -> None:
    """A row's first cell names its error. A row of a lower document is about that error if a cell repeats the name."""
    found = [error for document in ctx.current if document.role for error in _errors(document)]
    declared = defaultdict(list)
    for names, code in found:
        if names and not names[0].isdigit() and names[0].upper() not in ("GET", "POST", "PUT", "PATCH", "DELETE"):
            declared[names[0]].append(code)
    for names, code in found:
        document = code.document
        same = [
            each for name in names for each in declared[name] if authority.outranks(each.document.role, document.role)
        ]
        if any(other.text == code.text for other in same):
            ctx.passed("status-code", document, code.line)
        elif len({other.text for other in same}) == 1:
            reference = same[0]
            fixes = [change_code(code, reference.text)]
            fixes += [change_code(reference, code.text)] if ctx.may_edit(reference.document) else []
            message = f"This error is {code.text} here, and {reference.text} in {reference.document.name}."
            finding = ctx.report("status-code", document, code.line, message, key=names[0], against=[reference.cite()])
            finding.offer(fixes, recommended=True)
