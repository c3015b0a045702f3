"""Where documents name a route, and the success codes that they give it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from http import HTTPStatus

from autoresearch_nb.workflows._shared.findings import Fix
from autoresearch_nb.workflows.converge.checks.context import Span
from autoresearch_nb.workflows.converge.markdown import inline
from autoresearch_nb.workflows.converge.markdown.document import Document, PipeTable

ROUTE = re.compile(r"\b(GET|POST|PUT|PATCH|DELETE)[`* |]{1,30}(/[\w/{}:<>.~$-]{0,200}[\w}>])")
_CODE = re.compile(
    r"(?<![\w./$#,:-])(20[0-6])"
    r"(?![\w%/]|[.,-]\d| (?!OK|Created|Accepted|No |with|and|or|on|if|when|for|status|response|in )[a-zA-Z])"
)
CUE = re.compile(
    r"(?i)(?:\b(?:return|respon[ds]|status|expect|success|repl[yi]|answer|get|give|http)\w*(?: with| code| an?)?"
    r"|→|->|=>|\|)[\s:*`(]*$"
)
NOT_CURRENT = re.compile(
    r"(?i)(?<![/{-])\b(?:40[45]|410|30[18]|deprecated|legacy|removed|old|formerly|previously|instead of|future"
    r"|no longer|still (?:works|answers|exists)|backwards?[- ]compat\w+|third[- ]party|external|upstream)\b"
    r"|\b(?:renam|replac|mov|migrat)\w+(?: from)? [`*]*(?:[A-Z]+ )?/|(?-i:\b[A-Z]\w+['’]s [`*]*[A-Z]+ /)"
)
"""A line on which a route may well be an earlier one, or another service's."""
DENIED = re.compile(
    r"(?i)(?:\b(?:not|never|no longer|instead of|rather than|used to)|n['’]t)"
    r"(?: (?:be|return|respond|answer|give|get|send|yield|with|an?|status|http)s?){0,4}[ `*]+$"
)
_EARLIER_STEP = re.compile(r"(?i)\b(?:after|before|following) (?:an? |the |calling )?[`*]*[A-Z]+[`* ]+$")
_MEASURE = re.compile(r"(?i)\b(?:ms|p\d\d|latency|time(?:out)?|limit|rate|size|count|rps|max|budget|quota)\b")
_ARROW = re.compile(r"\s*(\w+) ?-{1,2}(?:>>|>|\))[+-]? ?(\w+) ?:")
_PARAMETER = re.compile(r"\{[^/]*\}|:\w+|<[^/]*>|\$\{?\w+\}?")
_VERBS = {"create": "POST", "delete": "DELETE", "update": "PUT", "get": "GET", "list": "GET"}


@dataclass(frozen=True)
class Route(Span):
    """Its text is the path."""

    verb: str
    role: str
    codes: list[Span] = field(default_factory=list)

    @property
    def shape(self) -> tuple[str, ...]:
        """Its parts, with every parameter made alike."""
        return tuple("*" if _PARAMETER.fullmatch(part) else part for part in self.text.strip("/").split("/"))

    @property
    def key(self) -> tuple[str, tuple[str, ...]]:
        """The same for every mention of one endpoint."""
        return self.verb, self.shape

    @property
    def cells(self) -> list[inline.Cell]:
        return self.document.row(self.line).cells

    def __str__(self) -> str:
        return f"{self.verb} {self.text}"


def change_code(code: Span, new: str) -> Fix:
    """With its reason phrase, if it has one."""
    named = f"{code.text} {HTTPStatus(int(code.text)).phrase}"
    if code.document.lines[code.line].startswith(named, code.column):
        return replace(code, text=named).swap_here(f"{new} {HTTPStatus(int(new)).phrase}")
    return code.swap_here(new)


def is_undecided(document: Document, line: int) -> bool:
    """Whether an ADR tells there how things were, or how they might have been."""
    titles = " ".join(heading.text for heading in document.trail_at(line) if heading.level > 1)
    return document.role == "adr" and bool(re.search(r"(?i)context|option|alternative", titles))


def routes(document: Document) -> list[Route]:
    found = []
    for line, text in enumerate(document.said):
        matches = list(ROUTE.finditer(text))
        if matches and is_undecided(document, line):
            continue
        role = "diagram" if document.role not in ("", "adr") and not document.prose[line] else document.role
        for match in matches:
            route = Route(document, line, match.start(2), match[2], verb=match[1], role=role)
            if len(matches) == 1 and not _EARLIER_STEP.search(text[max(0, route.column - 40) : route.column]):
                route.codes.extend(_codes(document, line, match.end()))
            found.append(route)
    for route, following in zip(found, [*found[1:], None], strict=False):
        if not route.codes:
            route.codes.extend(_codes_below(route, following.line if following else document.end))
    for table in document.tables:
        _from_operations(document, table, found)
    return found


def _codes(document: Document, line: int, start: int = 0, *, needs_cue: bool = True) -> Iterator[Span]:
    text = document.said[line]
    for code in _CODE.finditer(text, start):
        is_named = re.match(r" (?:OK|Created|Accepted|No Content)", text[code.end() : code.end() + 12])
        before = text[max(0, code.start() - 40) : code.start()]
        if DENIED.search(before) or (not is_named and _is_measure(document, line, code.start())):
            continue
        if is_named or not needs_cue or CUE.search(before):
            yield Span(document, line, code.start(), code[0])


def _is_measure(document: Document, line: int, column: int) -> bool:
    """Whether it stands in a column of times or sizes, where 200 is no status."""
    for table in document.tables_in(1, line)[-1:] if "|" in document.lines[line] else ():
        if table.rows and line <= table.rows[-1].line:
            cells = zip(table.names, document.row(line).cells, strict=False)
            return any(cell.start <= column < cell.end and _MEASURE.search(name) for name, cell in cells)
    return False


def _codes_below(route: Route, limit: int) -> Iterator[Span]:
    """The reply in a sequence diagram, or what the section says whose heading is the route."""
    document = route.document
    if not document.prose[route.line] and (request := _ARROW.match(document.said[route.line])):
        for line in range(route.line + 1, min(route.line + 60, document.end)):
            arrow = _ARROW.match(document.said[line])
            if document.prose[line] or (arrow and arrow.groups() == request.groups()):
                return
            if arrow and arrow.groups() == request.groups()[::-1]:
                yield from _codes(document, line, arrow.end(), needs_cue=False)
    elif (heading := document.heading_at(route.line)) and heading.line == route.line:
        for line in range(route.line + 1, min(heading.end, limit)):
            yield from _codes(document, line, needs_cue=not re.match(r"[-*] [*`]*20\d\b", document.said[line]))


def _from_operations(document: Document, table: PipeTable, found: list[Route]) -> None:
    """A table of codes may name an endpoint by its purpose."""
    operation, code = table.column("operation"), table.column("success code")
    for row in table.rows if operation is not None and code is not None else ():
        name = inline.plain(row.text(operation)).lower()
        if not name or ROUTE.search(document.lines[row.line]):
            continue
        named = [r for r in found if name in (cell.text.lower() for cell in r.cells)]
        # "Save (new)" is one case of "Save (upsert)".
        first = name.split()[0]
        named = named or [r for r in found if first in (cell.text.lower().partition(" ")[0] for cell in r.cells)]
        named = named or [route for route in found if route.verb in (_VERBS.get(first), first.upper())]
        if len({str(route) for route in named}) == 1:
            named[0].codes.extend(_codes(document, row.line))
