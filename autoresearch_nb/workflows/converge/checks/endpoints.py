"""Where documents name a route, and the success codes that they give it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from http import HTTPStatus

from autoresearch_nb.workflows._shared.docs import inline
from autoresearch_nb.workflows._shared.docs.context import Span
from autoresearch_nb.workflows._shared.docs.document import Document, PipeTable
from autoresearch_nb.workflows._shared.findings import Fix

ROUTE = re.compile(r"\b(GET|POST|PUT|PATCH|DELETE)[`* |]{1,30}(/[\w/{}:<>.~$-]{0,200}[\w}>])")
_CODE = re.compile(r"(?<![\w./$#,:-])20[0-6](?![\w%/]|[.,-]\d| (?:m?s|px|[kKMG]B)\b)")
_ARROW = re.compile(r"\s*(\w+) ?-{1,2}(?:>>|>|\))[+-]? ?(\w+) ?:")
_STATUS_COLUMNS = {"status", "code", "codes", "http", "success", "expected", "response", "result"}
_MOST_WORDS_BETWEEN = 2


@dataclass(frozen=True)
class Route(Span):
    """Its text is the path."""

    verb: str
    role: str
    codes: list[Span] = field(default_factory=list)

    @property
    def shape(self) -> tuple[str, ...]:
        """Its parts, with every parameter made alike."""
        return tuple("*" if part.startswith(tuple("{:<$")) else part for part in self.text.strip("/").split("/"))

    @property
    def key(self) -> tuple[str, tuple[str, ...]]:
        """The same for every mention of one endpoint."""
        return self.verb, self.shape

    def __str__(self) -> str:
        return f"{self.verb} {self.text}"


def _with_phrase(code: str) -> str:
    return f"{code} {HTTPStatus(int(code)).phrase}"


def change_code(code: Span, new: str) -> Fix:
    """With its reason phrase, if it has one."""
    if code.document.lines[code.line].startswith(_with_phrase(code.text), code.column):
        return replace(code, text=_with_phrase(code.text)).swap_here(_with_phrase(new))
    return code.swap_here(new)


def status_columns(table: PipeTable) -> list[int]:
    return [at for at, name in enumerate(table.names) if _STATUS_COLUMNS & set(name.split())]


def routes(document: Document) -> list[Route]:
    found = []
    for line, text in enumerate(document.said):
        matches = list(ROUTE.finditer(text))
        if not matches or "~~" in text or document.is_undecided(line):
            continue
        role = "diagram" if document.role not in ("", "adr") and not document.prose[line] else document.role
        for match in matches:
            codes = list(_codes(document, line, match.end())) if len(matches) == 1 else []
            found.append(Route(document, line, match.start(2), match[2], match[1], role, codes))
    for route, following in zip(found, [*found[1:], None], strict=False):
        if not route.codes:
            route.codes.extend(_codes_below(route, following.line if following else document.end))
    for table in document.tables:
        _from_operations(document, table, found)
    return found


def _codes(document: Document, line: int, start: int = 0) -> Iterator[Span]:
    """A number is a status if it has its reason phrase, is in a column of them, or stands right after `start`."""
    text = document.said[line]
    table = next((each for each in document.tables_in(1, line)[-1:] if line < each.end), None)
    for code in _CODE.finditer(text, start):
        if table:
            cells = document.row(line).cells
            is_status = any(
                cells[at].start <= code.start() < cells[at].end for at in status_columns(table) if cells[at:]
            )
        else:
            is_status = sum(word.isalpha() for word in text[start : code.start()].split()) <= _MOST_WORDS_BETWEEN
        if is_status or text.startswith(_with_phrase(code[0]), code.start()):
            yield Span(document, line, code.start(), code[0])


def _codes_below(route: Route, limit: int) -> Iterator[Span]:
    """The reply in a sequence diagram, or what the section says whose heading is the route."""
    document = route.document
    if not document.prose[route.line] and (request := _ARROW.match(document.said[route.line])):
        for line in range(route.line + 1, min(route.line + 60, document.end)):
            arrow = _ARROW.match(document.said[line])
            if document.prose[line] or (arrow and arrow.groups() == request.groups()):
                return
            if arrow and arrow.groups() == request.groups()[::-1]:
                yield from _codes(document, line, arrow.end())
    elif (heading := document.heading_at(route.line)) and heading.line == route.line:
        for line in range(route.line + 1, min(heading.end, limit)):
            yield from _codes(document, line)


def _purpose(text: str) -> list[str]:
    """ "Save (new)" is one case of "Save"."""
    return inline.words(text.partition("(")[0])


def _from_operations(document: Document, table: PipeTable, found: list[Route]) -> None:
    """A table of codes may name an endpoint by its purpose."""
    operation = table.column("operation")
    for row in table.rows if operation is not None and "success code" in table.names else ():
        name = _purpose(row.text(operation))
        named = [each for each in found if name in (_purpose(cell.text) for cell in document.row(each.line).cells)]
        if name and len({str(route) for route in named}) == 1 and not ROUTE.search(document.lines[row.line]):
            named[0].codes.extend(_codes(document, row.line))
