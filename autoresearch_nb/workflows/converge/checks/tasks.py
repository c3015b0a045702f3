"""Tasks and requirements account for each other, as spec-kit and Kiro write them."""

import re
from collections.abc import Iterator

from autoresearch_nb.workflows._shared.docs.context import CheckContext, swap
from autoresearch_nb.workflows._shared.docs.document import Document
from autoresearch_nb.workflows._shared.docs.links import linked_from
from autoresearch_nb.workflows._shared.findings import Severity
from autoresearch_nb.workflows.converge.checks.id_index import IdIndex

_CITATION = re.compile(r"(?i)[\W_]{0,12}(?:Validates\W{1,4}Requirements?|Requirements?[\W_]{0,3}:)")
_IN_PROSE = re.compile(r"(?i)\b(?:Requirements?|Req\.?) (\d{1,3}\.\d{1,3}(?:(?:, | and |[-–])\d{1,3}\.\d{1,3}){0,50})")
_NUMBERS = re.compile(
    r"(?:^|[,;]| and )[ *_]*(\d{1,3})(?:\.(\d{1,3}))?(?: ?[-–] ?(\d{1,3})\.(\d{1,3}))?(?![.\d]?[^\W_]|%)"
)
"""A number or a range that opens an item of a list. One further in may be a version or an amount."""
_ITEM = re.compile(r"(?:- |\*\*)?(?:\d{1,3}\.)?(\d{1,3})(?:[.)*:]| (?=[A-Z]))")
_Criteria = dict[tuple[int, int], int]


def stories(ctx: CheckContext) -> None:
    """Each user story has a task. Tasks rarely cite every requirement, so that is asked only where most are."""
    index = ctx.once(IdIndex, ctx)
    for tasks in ctx.named("tasks.md"):
        for prefix in ("US", "FR"):
            family = index.families.get(prefix, {})
            done = {key for key in family if any(each.document is tasks for each in index.cited.get(key, []))}
            is_expected = done and (prefix == "US" or len(done) >= 0.75 * len(family))
            severity: Severity = "FAIL" if prefix == "US" else "WARN"
            for key, each in family.items():
                if key in done:
                    ctx.passed("id-uncovered", tasks, 1)
                elif is_expected:
                    message, against = f"No task covers {each.text}.", [each.cite()]
                    ctx.report("id-uncovered", tasks, 1, message, severity=severity, against=against)


def _criteria(document: Document) -> _Criteria:
    """The line of each criterion, by its requirement's number and its own. 0 stands for the requirement itself."""
    found = {}
    for heading in document.headings:
        if named := re.match(r"Requirement (\d{1,3})(?!\.?\d)", heading.text):
            found[int(named[1]), 0] = heading.line
            for line in range(heading.line + 1, heading.end):
                if item := _ITEM.match(document.prose[line]):
                    key = int(named[1]), int(item[1])
                    # Markdown numbers a list by itself, so its items may all be written as 1.
                    while key in found:
                        key = key[0], key[1] + 1
                    found[key] = line
    return found


def _citations(document: Document) -> Iterator[tuple[int, str, tuple[int, int], tuple[int, int]]]:
    for line, text in enumerate(document.bare):
        label = _CITATION.match(text)
        for listed in [text[label.end() :]] if label else _IN_PROSE.findall(text):
            for cited in _NUMBERS.finditer(listed):
                if cited[2] or not any(map(str.isalpha, listed)):
                    first = int(cited[1]), int(cited[2] or 0)
                    last = (int(cited[3]), int(cited[4])) if cited[3] else first
                    yield line, listed[cited.start(1) : cited.end()], first, last


def kiro(ctx: CheckContext) -> None:
    for source in ctx.named("requirements.md")[:1]:
        if criteria := _criteria(source):
            _criterion_numbers(ctx, source, criteria)
            for design in ctx.named("design.md"):
                _cited(ctx, design, source, criteria)
            for tasks in ctx.named("tasks.md"):
                _traces(ctx, tasks, source, criteria)


def _criterion_numbers(ctx: CheckContext, source: Document, criteria: _Criteria) -> None:
    """They are cited by number, so a repeated one matters, unless all are written as 1."""
    for (number, item), line in criteria.items():
        before, after = criteria.get((number, item - 1), 0), criteria.get((number, item + 1), 0)
        old = str(item - 1)
        repeats = [source.prose[at].startswith((f"{old}. ", f"{old}) ")) for at in (before, line, after)]
        if repeats == [True, True, False]:
            message, against = f"Criterion {number}.{old} is defined twice.", [source.cite(before)]
            is_likely = source.prose[after].startswith(f"{item + 1}.") or (not after and item > 2)
            finding = ctx.report("id-duplicate", source, line, message, against=against)
            finding.offer([swap(source, line, 0, old, str(item))], recommended=is_likely)


def _cited(ctx: CheckContext, document: Document, source: Document, criteria: _Criteria) -> set[tuple[int, int]]:
    covered: set[tuple[int, int]] = set()
    for line, text, first, last in _citations(document):
        covered |= {key for key in criteria if first <= key <= last or (key[0], 0) == first}
        linked = (ctx.once(_criteria, other) for other in linked_from(ctx, document, line))
        if any(first in each and last in each for each in (criteria, *linked)):
            ctx.passed("id", document, line)
        else:
            near = [source.cite(criteria[first[0], 0])] if (first[0], 0) in criteria else []
            ctx.report("id-undefined", document, line, f"{source.name} has no criterion {text}.", against=near)
    return covered


def _traces(ctx: CheckContext, tasks: Document, source: Document, criteria: _Criteria) -> None:
    covered = _cited(ctx, tasks, source, criteria)
    reached = {number for number, _ in covered}
    # Tasks that leave many criteria uncited do not claim to cite them all.
    is_thorough = sum(bool(item) and (number, item) not in covered for number, item in criteria) <= len(criteria) // 10
    for (number, item), line in criteria.items() if covered else ():
        if (number, item) in covered or (not item and number in reached):
            ctx.passed("id-uncovered", source, line)
        elif not item or number in reached:
            name = f"criterion {number}.{item}" if item else f"Requirement {number}"
            severity: Severity = "FAIL" if is_thorough or not item else "WARN"
            message = f"No task in {tasks.name} cites {name}."
            ctx.report("id-uncovered", source, line, message, severity=severity)
