"""Statements that may not both hold, as scored by offline/conflicts.py.

It goes without the embedded models, so that the frozen review does not depend on what could be downloaded. Finding no
conflict does not show that there is none, so nothing here is ever a PASS.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from autoresearch_nb.offline.conflicts import ConflictPair, find_conflicts
from autoresearch_nb.offline.quantities import find_quantities
from autoresearch_nb.workflows._shared.docs import authority, inline
from autoresearch_nb.workflows._shared.docs.context import CheckContext, Span
from autoresearch_nb.workflows._shared.docs.document import Document, TextBlock
from autoresearch_nb.workflows._shared.findings import Fix, Severity
from autoresearch_nb.workflows.converge.checks.id_index import ID

_KEYWORDS = {"MUST", "SHALL"}
"""Those of RFC 2119. Outside a specification they count only in capitals."""
_LABEL = re.compile(rf"(?:\[.\] )?(?:({ID.pattern})[ :—–]+)?")
_SENTENCE_END = re.compile(r"(?<=[.!?]) +(?=[A-Z])")
_FIGURE = re.compile(r"(?<![\w.,-])\d+(?:[.,]\d+)*")
_SHORTEST, _LONGEST = 3, 70
_MOST_WARNINGS = 3


@dataclass(frozen=True, eq=False)
class _Statement:
    document: Document
    block: TextBlock
    text: str
    is_binding: bool
    """Whether it has an id or a keyword."""
    amounts: set[float]


def _statements(document: Document) -> Iterator[_Statement]:
    """Its requirements, and its sentences with an amount. The scoring is fitted to requirements, not to a manual."""
    for block in document.paragraphs:
        if "~~" in block.text or document.is_undecided(block.line):
            continue
        whole = " ".join(inline.plain(block.text).split())
        label = _LABEL.match(whole)
        assert label is not None
        for text in _SENTENCE_END.split(whole[label.end() :]):
            words = text.split()
            has_keyword = not _KEYWORDS.isdisjoint(text.upper().split() if document.role else words)
            is_binding = has_keyword or bool(label[1] and document.role == "requirements")
            is_sentence = _SHORTEST <= sum(map(str.isalpha, words)) <= _LONGEST and not text.endswith(("?", ":"))
            amounts = _amounts(text) if is_sentence and document.role else set()
            if amounts or (is_sentence and is_binding):
                yield _Statement(document, block, text, is_binding, amounts)


def _amounts(text: str) -> set[float]:
    """Those with a unit or a bound. A bare number may be a version, or that of a step."""
    return {each.value for each in find_quantities(text) if each.dimension != "count" or each.low != each.high}


def check(ctx: CheckContext) -> None:
    groups: dict[str, list[_Statement]] = defaultdict(list)
    for document in sorted(ctx.current, key=lambda each: authority.rank(each.role)):
        # Without a convention, other folders are likely about other things, and so are other pages of a manual.
        folder = document.path.rpartition("/")[0] if document.role else document.path
        groups[folder if ctx.module.profile == "general" else ""] += _statements(document)
    for group in groups.values():
        found = find_conflicts([each.text for each in group], None, pause=ctx.check_stop) if group[1:] else []
        shown: dict[Severity | None, dict[_Statement, ConflictPair]] = defaultdict(dict)
        for pair in sorted(found, key=lambda each: -each.score):
            shown[_severity(group[pair.a], group[pair.b])].setdefault(group[pair.b], pair)
        for second, pair in shown["FAIL"].items():
            _report(ctx, group[pair.a], second, pair, "FAIL")
        doubtful = [pair for second, pair in shown["WARN"].items() if second not in shown["FAIL"]]
        for pair in doubtful[:_MOST_WARNINGS]:
            _report(ctx, group[pair.a], group[pair.b], pair, "WARN")


def _severity(first: _Statement, second: _Statement) -> Severity | None:
    """A specification is full of parallel cases that score high, so a pair needs more than its score to be shown."""
    a, b = ([word for word in inline.words(each.text) if word != "not"] for each in (first, second))
    is_copy = a == b or _changed_figure(first, second) is not None
    if first.document is second.document:
        if not (is_copy and first.is_binding) or first.block is second.block:
            return None
        is_one_section = first.document.heading_at(first.block.line) is first.document.heading_at(second.block.line)
        return "FAIL" if is_one_section else "WARN"
    is_ranked = authority.outranks(first.document.role, second.document.role)
    if is_copy:
        return "FAIL" if is_ranked else "WARN"
    has_two_amounts = first.amounts and second.amounts and first.amounts.isdisjoint(second.amounts)
    return "WARN" if is_ranked and has_two_amounts else None


def _changed_figure(statement: _Statement, other: _Statement) -> tuple[str, str] | None:
    """Its figure and the other's, if that is all that they differ in."""
    if _FIGURE.split(statement.text) != _FIGURE.split(other.text):
        return None
    figures = zip(_FIGURE.findall(statement.text), _FIGURE.findall(other.text), strict=True)
    differing = [(old, new) for old, new in figures if old != new]
    return differing[0] if len(differing) == 1 else None


def _reword(ctx: CheckContext, statement: _Statement, other: _Statement) -> list[Fix]:
    if not ctx.may_edit(statement.document) or not (change := _changed_figure(statement, other)):
        return []
    (old, new), document, block = change, statement.document, statement.block
    start = document.lines[block.line].find(block.text.partition("\n")[0].strip())  # after the item's own number
    places = [
        Span(document, line, found.start(), old)
        for line in range(block.line, block.end)
        for found in _FIGURE.finditer(document.prose[line], max(0, start) if line == block.line else 0)
        if found[0] == old
    ]
    return [places[0].swap_here(new)] if len(places) == 1 else []


def _report(ctx: CheckContext, first: _Statement, second: _Statement, pair: ConflictPair, severity: Severity) -> None:
    fixes, others = _reword(ctx, second, first), _reword(ctx, first, second)
    is_ranked = bool(fixes) and authority.outranks(first.document.role, second.document.role)
    if second.document.path not in ctx.own:
        first, second = second, first
    verdict = "conflicts" if severity == "FAIL" else "may conflict"
    message = f"It {verdict} with {first.document.name}: {pair.reason}."
    document, line, against = second.document, second.block.line, [first.document.cite(first.block.line)]
    finding = ctx.report("conflict", document, line, message, key=second.text, severity=severity, against=against)
    finding.offer([*fixes, *others], recommended=is_ranked)
