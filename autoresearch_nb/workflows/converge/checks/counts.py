"""A number that counts something in the documents agrees with what is there."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from autoresearch_nb.core.questions import Evidence
from autoresearch_nb.workflows.converge import authority
from autoresearch_nb.workflows.converge.checks.register import Register
from autoresearch_nb.workflows.converge.checks.scope import Scope, swap
from autoresearch_nb.workflows.converge.markdown import inline
from autoresearch_nb.workflows.converge.markdown.document import Block, Document, Heading
from autoresearch_nb.workflows.converge.records import Severity

_WORDS: list[str] = authority.vocabulary()["numbers"].split()
_UNITS = set(authority.vocabulary()["units"].split())
_COUNTED: dict[str, list[str]] = authority.vocabulary()["counted"]
_NUMBER = rf"(?<![\w.,/#$§~<>=+–-])(?P<number>[1-9]\d{{0,3}}|{'|'.join(_WORDS[2:])})(?![\w%+/–-]|[.,]\d)"
_ANY_NUMBER = re.compile(rf"(?i){_NUMBER}")
_NOUN = "(?P<noun>" + "|".join([*_COUNTED, "endpoints", "tests", "scenarios"]) + ")"
_OF_THINGS = re.compile(rf"(?i){_NUMBER}\** {_NOUN}\b")
_AS_LABEL = re.compile(rf"(?i)(?:^[-*| ]{{0,6}}|\b(?=total))(?:total )?{_NOUN}(?: count)?\** ?[:|]\** {{1,9}}{_NUMBER}")
_PLURAL = re.compile(rf"(?i){_NUMBER}\**(?P<words>(?: [a-z-]{{2,20}}){{0,2}}? (?:[a-z-]{{2,20}}s|criteria))\b")
_IN_HEADING = re.compile(r"\((?P<number>[1-9]\d{0,2})(?: (?P<noun>total|[A-Za-z]+s))?\)\s*$")
_WHOLE = re.compile(
    r"(?i)(?:\b(?:all|total(?: of|:)?|defines|contains|specifies|lists|has|comprises|there are)|^[-*>| ]*|[|(:])[ *]*$"
)
_PART = re.compile(
    r"(?i)\** (?:that|which|with|without|per|each|can|could|may|were|was|remain\w*|left|added|for|from|under|of|at"
    r"|in (?!total|all|[`\[]?[\w/.-]+\.md|the (?:prd|spec)))\b"
)
_HEDGE = re.compile(
    r"(?i)\b(?:least|most|up to|than|about|around|over|under|first|last|top|next|other|more|another|only|per|every|each"
    r"|of|between|or|to|by|added|new|phase|step|version|level|tier|option|section|and|if|when|except)[ *]+(?:the )?$"
)
_OPEN_ENDED = re.compile(r"(?i)\b(?:e\.g|etc|such as|including|for example|like|among|plus|some|examples?)\b|\.\.\.|…")
_AGREEING = 3


@dataclass(frozen=True)
class _Count:
    line: int
    match: re.Match[str]
    actual: set[int]
    """More than one where the things can be counted in several ways."""
    what: str
    where: Evidence | None = None
    sure: bool = True
    severity: Severity = "FAIL"


def _value(text: str) -> int:
    return int(text) if text.isdigit() else _WORDS.index(text.lower())


def _is_near(stated: str, sizes: set[int]) -> bool:
    """A count that is far out more likely counts something else than has gone stale."""
    return any(abs(_value(stated) - size) <= max(3, size // 3) for size in sizes)


def _like(model: str, number: int) -> str:
    if model.isdigit() or number >= len(_WORDS):
        return str(number)
    return _WORDS[number].upper() if model.isupper() else _WORDS[number].title() if model.istitle() else _WORDS[number]


def check(scope: Scope) -> None:
    for document in scope.current:
        if document.path not in scope.own:
            continue
        claims: dict[tuple[int, int], list[_Count]] = {}
        for find in (_lead_ins, _headings, _totals, _enumerations, _echoes):
            for count in find(scope, document):
                claims.setdefault((count.line, count.match.start("number")), []).append(count)
        for (line, column), counts in claims.items():
            count, stated = counts[0], counts[0].match["number"]
            if any(_value(stated) in each.actual for each in counts):
                scope.passed("count", document, line)
                continue
            fixes = [swap(document, line, column, stated, _like(stated, n)) for n in sorted(count.actual)[:3]]
            scope.report(
                "count",
                document,
                line,
                f"It says {stated}, but {count.what} {' or '.join(map(str, sorted(count.actual)[:3]))}.",
                key=re.sub(r"\d+", "", document.lines[line].replace(stated, "")),
                severity=count.severity,
                fixes=fixes,
                sure=count.sure and len(fixes) == 1 and min(count.actual) > 1 and _is_near(stated, count.actual),
                recommended=len(fixes) == 1,
                against=[count.where] if count.where else [],
            )


def _before(match: re.Match[str]) -> str:
    return match.string[max(0, match.start("number") - 60) : match.start("number")]


def _is_plain_count(match: re.Match[str]) -> bool:
    return not _HEDGE.search(_before(match)) and not _UNITS & set(match["words"].lower().split())


def _lead_ins(scope: Scope, document: Document) -> Iterator[_Count]:
    """ "There are three modes:", and then a list or a table."""
    lists = {block.line: block for block in reversed(document.lists)}
    tables = {table.head.line: table for table in document.tables}
    for paragraph in document.paragraphs:
        line, text = paragraph.end - 1, document.bare[paragraph.end - 1]
        below = next((at for at in range(paragraph.end, min(line + 3, document.end)) if document.lines[at].strip()), 0)
        if not text.rstrip("* ").endswith(":") or len(text) > 1000 or not (below in lists or below in tables):
            continue
        start = max(text.rfind(". "), text.rfind("; "), 0)
        match = _PLURAL.search(text, start)
        if not match or len(_ANY_NUMBER.findall(text, start)) > 1 or _OPEN_ENDED.search(text, start):
            continue
        is_pointed = bool(re.search(r"(?i)\b(?:following|these|there are)[ *]+$", _before(match)))
        rest = text[match.end() :].strip("*: ")
        if not (_is_plain_count(match) or is_pointed) or (rest and not is_pointed and not _is_passive(rest)):
            continue
        if below in tables:
            rows, width = tables[below].rows, len(tables[below].head.cells)
            if _value(match["number"]) not in (width, width - 1, len({row.text(0) for row in rows} - {""})):
                yield _Count(line, match, {len(rows)}, "the table has", document.cite(below), sure=is_pointed)
        elif (block := lists[below]).depth >= paragraph.depth:
            after = document.lists_in(
                block.end, (heading.end if (heading := document.heading_at(line)) else document.end)
            )
            # A list may go on after a code block or a paragraph, and one item may name several things.
            items = [document.bare[at] for at in block.items]
            if _ends_after(document, block, _value(match["number"])):
                continue
            is_short = len(items) < _value(match["number"])
            is_open = is_short and (bool(after) or any(re.search(r"^[^:.]{0,40}(?: and |, | / )", i) for i in items))
            severity: Severity = "WARN" if len(items) == 1 or len(rest.split()) > 4 else "FAIL"
            yield _Count(line, match, {len(items)}, "the list has", document.cite(below), not is_open, severity)


def _ends_after(document: Document, block: Block, count: int) -> bool:
    """Whether the items after so many are set apart, by a gap or by their form, as something else."""

    def form(line: int) -> tuple[bool, bool]:
        text = re.sub(r"^\W*?(?:[-*+]|\d+[.)]) +", "", document.lines[line])
        return text.startswith(("**", "`", "[")), line > block.line and not document.lines[line - 1].strip()

    if not 1 < count < len(block.items):
        return False
    forms = {form(line) for line in block.items[1:count]}
    return len(forms) == 1 and form(block.items[count]) not in forms


def _is_passive(rest: str) -> bool:
    return bool(re.fullmatch(r"(?i)(?:are \w+(?:ed|able)|exist|apply|follow|below|in total)", rest))


def _sizes(document: Document, heading: Heading) -> set[int]:
    """The ways to count what a section holds."""
    below = document.under(heading)
    lists = [block for block in document.lists_in(heading.line, heading.end) if block.depth == 0]
    sizes = {
        *Counter(each.level for each in below).values(),
        sum(len(table.rows) for table in document.tables_in(heading.line, heading.end)),
    }
    return (sizes - {0}) or {sum(len(block.items) for block in lists)} - {0}


def _headings(scope: Scope, document: Document) -> Iterator[_Count]:
    """ "Endpoints (5)". The number may also be a status code, a duration, or the second part of something."""
    titles = Counter(heading.text.partition(" (")[0] for heading in document.headings)
    for heading in document.headings:
        if not (match := _IN_HEADING.search(document.bare[heading.line][:600])):
            continue
        title, noun = heading.text.partition(" (")[0], (match["noun"] or "").lower()
        is_named = re.fullmatch(rf"(?i){_NOUN}|total|items", noun) or (noun and noun in title.lower())
        is_bare = not noun and re.search(r"(?:[a-zR]s|ria)$", title) and titles[title] == 1 and match["number"] != "1"
        if (is_named or is_bare) and (sizes := _sizes(document, heading)) and _is_near(match["number"], sizes):
            yield _Count(heading.line, match, sizes, "the section has")


def _named_file(scope: Scope, document: Document, line: int, after: int) -> Document | None:
    named = re.match(r"\** in [`\[]?(?:[\w.-]+/)*([\w.-]+\.md)", document.prose[line][after : after + 200])
    found = scope.named(named[1].lower()) if named else []
    return found[0] if len(found) == 1 else None


def _in_sections(document: Document, noun: str) -> tuple[set[int], Evidence | None]:
    sections = [heading for heading in document.headings if noun.lower() in heading.text.lower()]
    if len(sections) != 1:
        return set(), None
    return _sizes(document, sections[0]), document.cite(sections[0].line)


def _defined(scope: Scope, noun: str) -> tuple[set[int], Evidence | None]:
    homes = {"endpoints": "contract", "tests": "tests", "test cases": "tests"}
    register = scope.once(Register, scope)
    prefixes = next((value for names, value in _COUNTED.items() if noun in names.lower().split("|")), [])
    for prefix in prefixes:
        if len(family := register.families.get(prefix, {})) > 1:
            first = next(iter(family.values()))
            files = Counter(each.document.path for key in family for each in register.defined[key] if each.line)
            sizes = {len(family), *(size for size in files.values() if size > 1 and prefix != "ADR")}
            if noun == "requirements":
                sizes.add(len(family) + len(register.families.get("NFR", {})))
            return sizes, first.document.cite(first.line)
    columns = ("route", "path", "endpoint") if noun == "endpoints" else ("test case",)
    tables = [
        (document, table)
        for document in scope.current
        for table in document.tables
        if authority.role(document.path) == homes.get(noun) and table.column(*columns) is not None
    ]
    rows: Counter[str] = Counter()
    for document, table in tables:
        rows[document.path] += len(table.rows)
    return ({rows.total(), *rows.values()}, tables[0][0].cite(tables[0][1].head.line)) if tables else (set(), None)


def _totals(scope: Scope, document: Document) -> Iterator[_Count]:
    """ "All 12 requirements", or "Total tasks: 27"."""
    is_index = authority.role(document.path) == "readme"
    for line, text in enumerate(document.bare):
        matches = [*_OF_THINGS.finditer(text), *_AS_LABEL.finditer(text)]
        for match in matches[:20]:
            noun, before, after = match["noun"].lower(), _before(match), text[match.end() : match.end() + 80]
            is_total = bool(re.search(r"(?i)\btotal\b", f"{before[-25:]} {after[:12]}"))
            is_listed = (is_index or len(matches) > 1) and re.search(r"(?:,|\band|\bcovers|\bthe|[—·–-]) \**$", before)
            is_whole = is_listed or (_WHOLE.search(before) and not _HEDGE.search(before.replace("total of", "")))
            if other := _named_file(scope, document, line, match.end()):
                actual, where = _in_sections(other, noun)
                if actual and is_whole:
                    yield _Count(line, match, actual, f"{other.name} has", where)
                    continue
            if not (is_total or is_whole) or _PART.match(after) or _is_about_a_part(document, line, before):
                continue
            actual, where = scope.once(_defined, scope, noun)
            if actual:
                severity: Severity = "FAIL" if is_total or _is_near(match["number"], actual) else "WARN"
                yield _Count(line, match, actual, "the documents define", where, severity=severity)


def _is_about_a_part(document: Document, line: int, before: str) -> bool:
    around = " ".join([before, *(heading.text for heading in document.trail_at(line) if heading.level > 1)])
    if document.lines[line].lstrip().startswith("|") and not re.search(
        r"(?i)total|prd|spec|\.md", document.lines[line]
    ):
        return before.count("|") > 2 or not re.search(r"(?i)\|[ *]*" + _NOUN, before)
    part = r"(?i)\b(?:phase|epic|story|US\d|sprint|milestone|wave|mvp|must|should|parallel|history|log|P\d)\b"
    return bool(re.search(part, around))


def _enumerations(scope: Scope, document: Document) -> Iterator[_Count]:
    """ "All four kinds (a, b, c, d)"."""
    for paragraph in document.paragraphs:
        for line in range(paragraph.line, paragraph.end):
            for match in _PLURAL.finditer(document.bare[line]):
                rest = [document.bare[line][match.end() : match.end() + 300], *document.bare[line + 1 : line + 3]]
                listed = re.match(r"(?: [a-z]+){0,2} \(([^()]{5,200})\)", " ".join(" ".join(rest).split()))
                if not listed or _OPEN_ENDED.search(listed[1]) or not _is_plain_count(match):
                    continue
                items = re.split(r", (?:and |or )?| and ", inline.plain(listed[1]))
                is_whole = re.search(r"(?i)\b(?:all|exactly|the|these)[ *]+$", _before(match))
                if (
                    is_whole
                    and len(items) > 2
                    and all(len(i.split()) <= 3 and not re.search(r"[\d/]", i) for i in items)
                ):
                    agreed = len(items) in scope.once(_phrases, scope)[match["words"].lower()]
                    yield _Count(line, match, {len(items)}, "the brackets list", sure=agreed)


def _phrases(scope: Scope) -> dict[str, Counter[int]]:
    """How often the documents put each number before some words."""
    numbers: dict[str, Counter[int]] = defaultdict(Counter)
    for match in (match for document in scope.current for text in document.bare for match in _PLURAL.finditer(text)):
        numbers[match["words"].lower()][_value(match["number"])] += 1
    return numbers


def _echoes(scope: Scope, document: Document) -> Iterator[_Count]:
    """ "All five resource kinds", where the documents otherwise always say four."""
    for line, text in enumerate(document.bare):
        for match in _PLURAL.finditer(text):
            before = f"{document.bare[line - 1][-20:]} {_before(match)}"
            if len(match["words"].split()) < 2 or not re.search(r"(?i)\b(?:all|exactly|the)[ *]+$", before):
                continue
            stated, numbers = _value(match["number"]), scope.once(_phrases, scope)[match["words"].lower()]
            usual, times = numbers.most_common(1)[0]
            if times >= _AGREEING and numbers.total() == times + 1 and stated != usual and _is_plain_count(match):
                # Fewer may be some of them.
                is_whole = stated > usual or not re.search(r"(?i)\bthe[ *]+$", before)
                what = f"{times} other places say"
                yield _Count(line, match, {usual}, what, severity="FAIL" if is_whole else "WARN")
