"""A number that counts something in the documents agrees with what is there.

A heading's number and a total say what they count, so they can FAIL. A number in a sentence only stands before a
list, and whether it counts that list takes a reader, so it is at most a WARN.
"""

import re
from collections import Counter, defaultdict

from autoresearch_nb.engine.forms import Evidence
from autoresearch_nb.workflows._shared.docs import typos
from autoresearch_nb.workflows._shared.docs.context import CheckContext, Span
from autoresearch_nb.workflows._shared.docs.document import Document, Heading, TextBlock
from autoresearch_nb.workflows._shared.findings import Severity
from autoresearch_nb.workflows.converge.checks.id_index import IdIndex
from autoresearch_nb.workflows.converge.vocabulary import VOCABULARY

_WORDS: list[str] = VOCABULARY["numbers"].split()
_COUNTED: dict[str, list[str]] = VOCABULARY["counted"]
_NOUN = "|".join([*_COUNTED, "endpoints"])
_DIGITS = r"(?<![\w.,/#$~<>=+–-])[1-9]\d{0,3}(?![\w%+/–-]|[.,]\d)"
_IN_HEADING = re.compile(r"\(([1-9]\d{0,2})(?: total)?\)\s*$")
_TOTAL = re.compile(rf"(?ai)({_DIGITS})\** ({_NOUN})\b|\btotal ({_NOUN})\** ?[:|]\** {{1,9}}({_DIGITS})")
_BEFORE_ITEMS = re.compile(
    rf"(?ai)(?<![\w-])({'|'.join(_WORDS[2:])})\**(?: [a-z-]{{1,20}}){{1,3}}\**(?::\** *$| \(([^()]{{5,200}})\))"
)
_DRIFT = 2
"""A number that is further out more likely counts something else than has gone stale."""


def check(ctx: CheckContext) -> None:
    for document in (each for each in ctx.current if each.path in ctx.own):
        _headings(ctx, document)
        _totals(ctx, document)
        for paragraph in document.paragraphs:
            _before_items(ctx, document, paragraph)


def _compare(
    ctx: CheckContext, number: Span, sizes: set[int], what: str, severity: Severity, *against: Evidence
) -> None:
    """`sizes` has more than one where the things can be counted in several ways."""
    document, line, stated = number.document, number.line, number.text
    if (int(stated) if stated.isdigit() else _WORDS.index(stated.lower())) in sizes:
        ctx.passed("count", document, line)
        return
    actual = [str(size) for size in sorted(sizes)[:3]]
    message = f"It says {stated}, but {what} {' or '.join(actual)}."
    message += " It may count something else." if severity == "WARN" else ""
    key = "".join(char for char in document.lines[line].replace(stated, "") if not char.isdigit())
    finding = ctx.report("count", document, line, message, key=key, severity=severity, against=against)
    finding.offer([number.swap(size) for size in actual], recommended=len(sizes) == 1)


def _is_near(stated: int, sizes: set[int]) -> bool:
    return any(abs(stated - size) <= max(_DRIFT, size // 3) for size in sizes)


def _sizes_of(document: Document, heading: Heading) -> set[int]:
    """The ways to count what a section holds."""
    lists = [block for block in document.lists_in(heading.line, heading.end) if block.depth == 0]
    rows = sum(len(table.rows) for table in document.tables_in(heading.line, heading.end))
    sizes = {*Counter(each.level for each in document.under(heading)).values(), rows}
    return (sizes - {0}) or {sum(len(block.items) for block in lists)} - {0}


def _headings(ctx: CheckContext, document: Document) -> None:
    """ "Endpoints (5)". Headings that differ only in that number are parts of one thing."""
    titles = Counter(heading.text.partition(" (")[0] for heading in document.headings)
    for heading in document.headings:
        found = _IN_HEADING.search(document.bare[heading.line][:600])
        if found and found[1] != "1" and titles[heading.text.partition(" (")[0]] == 1:
            sizes, number = _sizes_of(document, heading), Span(document, heading.line, found.start(1), found[1])
            if _is_near(int(found[1]), sizes):
                _compare(ctx, number, sizes, "the section has", "FAIL")


def _defined(ctx: CheckContext, noun: str) -> tuple[set[int], list[Evidence]]:
    """How many there are, in the module and in each file that has some, and where the first is."""
    inserted = 0
    if noun == "endpoints":
        contracts = (document for document in ctx.current if document.role == "contract")
        tables = [(each, t) for each in contracts for t in each.tables if t.column("route", "path") is not None]
        places = [document.cite(row.line) for document, table in tables for row in table.rows]
    else:
        families = ctx.once(IdIndex, ctx).families
        prefixes = next(value for names, value in _COUNTED.items() if noun in names.lower().split("|"))
        mentions = [mention for prefix in prefixes for mention in families.get(prefix, {}).values()]
        places = [mention.cite() for mention in mentions]
        inserted = sum(mention.text[-1].islower() for mention in mentions)  # T012a may be left out of the count
    files = Counter(place.path for place in places)
    return {size for size in (len(places), len(places) - inserted, *files.values()) if size > 1}, places[:1]


def _totals(ctx: CheckContext, document: Document) -> None:
    """ "Total tasks: 27", or "12 FRs" in a README, which sums its module up."""
    stated = defaultdict(list)
    for line, text in enumerate(document.bare):
        for found in _TOTAL.finditer(text) if document.role == "readme" or "total" in text.lower() else ():
            group = 1 if found[1] else 4
            stated[(found[2] or found[3]).lower()].append(Span(document, line, found.start(group), found[group]))
    for noun, numbers in stated.items():
        sizes, first = ctx.once(_defined, ctx, noun)
        # Beside the total, the smaller numbers are those of its parts.
        largest = max(int(number.text) for number in numbers)
        for number in (each for each in numbers if int(each.text) == largest and _is_near(largest, sizes)):
            # Under a heading such as "Phase 2", it may be that part's total.
            is_a_part = largest < min(sizes) and any(
                each.level > 1 and typos.numbers(each.text) for each in document.trail_at(number.line)
            )
            _compare(ctx, number, sizes, "the documents define", "WARN" if is_a_part else "FAIL", *first)


def _listed_below(document: Document, line: int) -> set[int]:
    """The items of the list that follows a line, or the rows or columns of the table."""
    for table in document.tables_in(line + 1, line + 3):
        return {len(table.rows), len(table.names), len(table.names) - 1}
    return {len(block.items) for block in document.lists_in(line + 1, line + 3)[:1]}


def _before_items(ctx: CheckContext, document: Document, paragraph: TextBlock) -> None:
    """ "Three modes:" above a list, or "three modes (a, b, c)"."""
    text = "\n".join(document.bare[paragraph.line : paragraph.end])
    for found in _BEFORE_ITEMS.finditer(text.replace("\n", " ")):
        line = paragraph.line + text.count("\n", 0, found.start())
        number = Span(document, line, found.start() - text.rfind("\n", 0, found.start()) - 1, found[1])
        if found[2]:
            sizes = {found[2].count(",") + 1} if found[2].count(",") > 1 else set()
        else:
            sizes = _listed_below(document, paragraph.end - 1)
        if _is_near(_WORDS.index(found[1].lower()), sizes - {1}):
            _compare(ctx, number, sizes, "what follows has", "WARN")
