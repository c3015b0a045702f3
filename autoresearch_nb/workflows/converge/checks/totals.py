"""Numbers that count all of a module's requirements, tasks or endpoints."""

import re
from collections import Counter
from collections.abc import Iterator

from autoresearch_nb.engine.forms import Evidence
from autoresearch_nb.workflows._shared.findings import Severity
from autoresearch_nb.workflows.converge.checks import counting
from autoresearch_nb.workflows.converge.checks.context import CheckContext
from autoresearch_nb.workflows.converge.checks.counting import NOUN, NUMBER, Count, is_near, text_before, value_of
from autoresearch_nb.workflows.converge.checks.id_index import IdIndex
from autoresearch_nb.workflows.converge.markdown.document import Document

_OF_THINGS = re.compile(rf"(?i){NUMBER}\** {NOUN}\b")
_AS_LABEL = re.compile(rf"(?i)(?:^[-*| ]{{0,6}}|\b(?=total))(?:total )?{NOUN}(?: count)?\** ?[:|]\** {{1,9}}{NUMBER}")
_WHOLE = r"(?:spec\w*|PRD|document|feature|plan|design|file|list|module|API|\S+\.md)\b\S{0,3}"
_OF_THE_WHOLE = re.compile(
    rf"(?i)\b{_WHOLE} (?:defines|contains|specifies|lists|has|comprises|exposes|(?P<some>includes|covers|implements"
    r"|addresses))(?: all| the| all the)?[ *]+$"
)
_ALL = re.compile(r"(?i)\b(?:all|there are|(?P<some>the following))[ *]+$")
_IN_A_LIST = re.compile(r"(?:,|\band|\bcovers|\bthe|[—·–-]) \**$")
_LABELLED = re.compile(rf"(?i)(?:^[-*>| ]*|\b(?:{_WHOLE}|{NOUN}|scope|count|coverage|summary)\W{{0,6}}[|(:])[ *]*$")
_PART = re.compile(
    r"(?i)\** (?:that|which|with|without|per|each|can|could|may|were|was|remain\w*|left|for|from|under|at|done"
    r"|(?!defined|organi[sz]ed|grouped|listed|specified)\w+ed"
    r"|(?:in|of) (?!total|all|[`\[]?[\w/.-]+\.md|(?:the|this) (?:prd|spec|document|file|list|plan)))\b"
)
_PART_NAME = re.compile(
    r"(?i)\b(?:phase|epic|story|US\d|sprint|milestone|wave|mvp|must|should|parallel|history|log|P\d|estimated?)\b"
)
_OVERALL = re.compile(rf"(?i)summary|overview|total|notes|scope|introduction|statistics|context|coverage|{NOUN}")


def _named_file(ctx: CheckContext, document: Document, line: int, after: int) -> Document | None:
    named = re.match(r"\** in [`\[]?(?:[\w.-]+/)*([\w.-]+\.md)", document.prose[line][after : after + 200])
    found = ctx.named(named[1].lower()) if named else []
    return found[0] if len(found) == 1 else None


def _in_sections(document: Document, noun: str) -> tuple[set[int], Evidence | None]:
    sections = [heading for heading in document.headings if noun.lower() in heading.text.lower()]
    if len(sections) != 1:
        return set(), None
    return counting.sizes_of(document, sections[0]), document.cite(sections[0].line)


def _defined(ctx: CheckContext, noun: str) -> tuple[set[int], Evidence | None]:
    homes = {"endpoints": "contract", "tests": "tests", "test cases": "tests"}
    index = ctx.once(IdIndex, ctx)
    prefixes = next((value for names, value in counting.COUNTED.items() if noun in names.lower().split("|")), [])
    for prefix in prefixes:
        if len(family := index.families.get(prefix, {})) > 1:
            first = next(iter(family.values()))
            places = {(key, each.document.path) for key in family for each in index.defined[key] if each.line}
            files = Counter(path for _, path in places)
            sizes = {len(family), *(size for size in files.values() if size > 1 and prefix != "ADR")}
            sizes.add(sum(not re.search(r"\d[a-z]$", key) for key in family) or len(family))  # without such as T012a
            if noun == "requirements":
                sizes.add(len(family) + len(index.families.get("NFR", {})))
            return sizes, first.cite()
        declared = [m for m, *_ in index.defined.values() if m.style == "declared" and f"-{prefix.lower()}-" in m.text]
        if len(declared) > 1 and noun != "requirements":
            return {len(declared)}, declared[0].cite()
    columns = ("route", "path", "endpoint") if noun == "endpoints" else ("test case",)
    documents = (document for document in ctx.current if document.role == homes.get(noun))
    tables = [(each, table) for each in documents for table in each.tables if table.column(*columns) is not None]
    rows: Counter[str] = Counter()
    for document, table in tables:
        rows[document.path] += len(table.rows)
    return ({rows.total(), *rows.values()}, tables[0][0].cite(tables[0][1].head.line)) if tables else (set(), None)


def totals(ctx: CheckContext, document: Document) -> Iterator[Count]:
    """ "All 12 requirements", or "Total tasks: 27"."""
    for line, text in enumerate(document.bare):
        matches = [*_OF_THINGS.finditer(text), *_AS_LABEL.finditer(text)]
        is_in_a_row = False
        for match in matches[:20]:
            if count := _total(ctx, document, line, match, is_in_a_row):
                is_in_a_row = True
                yield count


def _total(ctx: CheckContext, document: Document, line: int, match: re.Match[str], is_in_a_row: bool) -> Count | None:
    noun, before, after = match["noun"].lower(), text_before(match), match.string[match.end() : match.end() + 80]
    is_total = bool(re.search(r"(?i)\btotal\b", f"{before[-25:]} {after[:12]}"))
    of_the_whole = _OF_THE_WHOLE.search(before)
    said = of_the_whole or _ALL.search(before)
    is_listed = (is_in_a_row or document.role == "readme") and _IN_A_LIST.search(before)
    if not (is_total or is_listed or ((said or _LABELLED.search(before)) and not counting.HEDGE.search(before))):
        return None
    if (other := _named_file(ctx, document, line, match.end())) and (found := _in_sections(other, noun))[0]:
        return Count(line, match, found[0], f"{other.name} has", found[1])
    if _PART.match(after) or _is_about_a_part(document, line, before, is_of_the_whole=bool(of_the_whole)):
        return None
    actual, where = ctx.once(_defined, ctx, noun)
    if not actual:
        return None
    stated, heading = value_of(match["number"]), document.heading_at(line)
    # Too many is wrong whatever was meant. Too few may be those of one section, or the 14 of 17 that a plan covers.
    is_local = not of_the_whole and heading and heading.level > 2 and not _OVERALL.search(heading.text)
    if stated < min(actual) and (is_local or (said and said["some"] and match.string.rstrip("* ").endswith(":"))):
        return None
    may_be_some = stated < min(actual) and said and said["some"] and not re.search(r"\ball\b", said[0])
    is_explicit = is_total or bool(of_the_whole)
    severity: Severity = "FAIL" if (is_explicit or is_near(match["number"], actual)) and not may_be_some else "WARN"
    return Count(line, match, actual, "the documents define", where, severity=severity, is_explicit=is_explicit)


def _is_about_a_part(document: Document, line: int, before: str, *, is_of_the_whole: bool) -> bool:
    text = document.lines[line]
    if text.lstrip().startswith("|") and not re.search(r"(?i)total|prd|spec|\.md", text):
        return before.count("|") > 2 or not re.search(r"(?i)\|[ *]*" + NOUN, before)
    trail = [heading.text for heading in document.trail_at(line) if heading.level > 1]
    titles = [title for title in trail if not is_of_the_whole or re.search(r"(?i)history|log", title)]
    return bool(_PART_NAME.search(" ".join([before, *titles])))
