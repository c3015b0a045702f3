"""Criteria can be tested, and requirements can all hold."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from autoresearch_nb.text.conflicts import find_conflicts
from autoresearch_nb.workflows.converge import authority
from autoresearch_nb.workflows.converge.checks.register import ID
from autoresearch_nb.workflows.converge.checks.scope import Scope, swap
from autoresearch_nb.workflows.converge.markdown import inline
from autoresearch_nb.workflows.converge.markdown.document import Block, Document
from autoresearch_nb.workflows.converge.records import Fix

_VAGUE = re.compile(rf"(?i)(?<![\w\"“'-])(?:{'|'.join(map(re.escape, authority.vocabulary()['vague']))})(?![\w-])")
_CRITERIA = re.compile(r"(?i)(?:acceptance|success) (?:criteri|scenario)|measurable outcome")
_BINDING = re.compile(r"\b(?:MUST|SHALL|shall)\b")
_NORMATIVE = re.compile(r"(?i)\b(?:must|shall)\b")
_AMOUNT = re.compile(
    r"(?i)\d ?(?:ms|s|seconds?|minutes?|hours?|days?|[kmgt]b|%|attempts|retries|times|characters)(?!\w)"
)
_MARKER = re.compile(r"^[ >]*(?:(?:[-*+]|\d+[.)]) +(?:\[.\] +)?)?")
_WORD = re.compile(r"\d+(?:[.,]\d+)*|[\w'’]+|[<>≤≥%]")
_NOT = {"not", "never"}
_LONGEST = 400
_SET_ASIDE = re.compile(
    r"(?i)alternative|option|rejected|before|previous|history|non-goal|out of scope|conflict|contradict|question|example"
)


def criteria(scope: Scope) -> None:
    for document in scope.documents:
        for line in _criteria_lines(document):
            text = document.bare[line]
            words = [] if re.search(r"\d ?(?:%|m?s\b|sec|min)", text) else _VAGUE.findall(text)
            if words:
                message = f'"{words[0]}" cannot be tested. Say what would be measured or seen.'
                scope.report("vague", document, line, message, key=text.strip(), severity="WARN")
            else:
                scope.passed("vague", document, line)


def _criteria_lines(document: Document) -> Iterator[int]:
    """Those that bind with MUST or SHALL, and those under a heading or a label that says that they are criteria."""
    labelled: object = False
    for paragraph in document.paragraphs:
        trail = document.trail_at(paragraph.line)
        is_headed = any(_CRITERIA.search(heading.text) for heading in trail)
        for line in range(paragraph.line, paragraph.end):
            text, section = document.bare[line], trail[-1] if trail else None
            if re.match(r"\**[A-Z][\w -]{2,30}\**:", text):
                labelled = section if _CRITERIA.search(text[:40]) else False
            if is_headed or _BINDING.search(text) or (labelled is section and not text.rstrip("* ").endswith(":")):
                yield line


@dataclass(frozen=True)
class _Statement:
    document: Document
    block: Block
    text: str

    @property
    def line(self) -> int:
        start = " ".join(self.text.split()[:2])
        lines = range(self.block.line, self.block.end)
        return next((at for at in lines if start in inline.plain(self.document.prose[at])), self.block.line)

    @property
    def words(self) -> list[str]:
        return _WORD.findall(self.text)


def _statements(document: Document) -> Iterator[_Statement]:
    is_spec = authority.role(document.path) not in ("", "readme")
    for block in document.paragraphs:
        whole = " ".join(_MARKER.sub("", line) for line in document.prose[block.line : block.end])
        if not (_NORMATIVE.search(whole) or (is_spec and _AMOUNT.search(whole))) or "~~" in whole:
            continue
        if any(_SET_ASIDE.search(heading.text) for heading in document.trail_at(block.line) if heading.level > 1):
            continue
        whole = inline.plain(whole)
        if label := ID.match(whole):
            whole = whole[label.end() :].lstrip(":.—– ")
        for sentence in re.split(r"(?<=[.!?]) +(?=[A-Z])", whole):
            is_wanted = _NORMATIVE.search(sentence) or (is_spec and _AMOUNT.search(sentence))
            if is_wanted and 15 < len(sentence) <= _LONGEST and not sentence.endswith(("?", ":")):
                yield _Statement(document, block, sentence)


def conflicts(scope: Scope) -> None:
    """By rules alone, so that the verdict does not depend on which models could be loaded."""
    groups = defaultdict(list)
    for document in scope.current:
        is_loose = scope.module.profile == "general"  # then other folders are likely about other things
        groups[document.path.rpartition("/")[0] * is_loose] += _statements(document)
    for statements in groups.values():
        scope.pulse()
        pairs = find_conflicts([each.text for each in statements], None, pause=scope.pulse) if statements[1:] else []
        blamed = set()
        for pair in pairs:
            first, second = sorted((pair.a, pair.b), key=lambda at: authority.rank(_role(statements[at])))
            if statements[second].document.path not in scope.own:
                first, second = second, first
            if second not in blamed and statements[first].block is not statements[second].block:
                blamed.add(second)
                _conflict(scope, statements[first], statements[second], pair.reason)
        for at, statement in enumerate(statements):
            if at not in blamed:
                scope.passed("conflict", statement.document, statement.block.line)


def _role(statement: _Statement) -> str:
    return authority.role(statement.document.path)


def _difference(a: _Statement, b: _Statement) -> tuple[str, str] | None:
    """If they are one sentence but for a number or a "not": what each has there."""
    x, y = a.words, b.words
    most = min(len(x), len(y))
    head = next((at for at in range(most) if x[at].lower() != y[at].lower()), most)
    tail = next((at for at in range(most - head) if x[-1 - at].lower() != y[-1 - at].lower()), most - head)
    own, other = x[head : len(x) - tail], y[head : len(y) - tail]
    if head + tail < 5 or not head:
        return None
    if len(own) == len(other) == 1 and own[0][0].isdigit() and other[0][0].isdigit():
        return own[0], other[0]
    if len(own + other) == 1 and (own + other)[0].lower() in _NOT:
        return " ".join([x[head - 1], *own]), " ".join([y[head - 1], *other])
    return None


def _reword(scope: Scope, statement: _Statement, old: str, new: str) -> list[Fix]:
    document, pattern = statement.document, re.compile(rf"(?<![\w.,-]){re.escape(old)}(?!\d|[.,]\d)")
    lines = range(statement.block.line, statement.block.end)
    places = [
        (line, found.start())
        for line in lines
        for found in pattern.finditer(document.prose[line], 3 * _is_numbered(document, line))
    ]
    if len(places) != 1 or document.path not in scope.own:
        return []
    change = swap(document, *places[0], old, new)
    return [Fix(label=f"at {document.name}:{places[0][0]}, {change.label}", edits=change.edits)]


def _is_numbered(document: Document, line: int) -> bool:
    return bool(re.match(r"\d+[.)] ", document.prose[line]))


def _conflict(scope: Scope, first: _Statement, second: _Statement, reason: str) -> None:
    words = _difference(first, second)
    # The same sentence under two headings is usually about two things, unless it names its subject or is a rule.
    is_rule = bool(_BINDING.search(first.text)) or (
        first.document is not second.document and _role(first) != _role(second)
    )
    is_certain = words is not None and is_rule and (bool(_role(first)) or bool(_BINDING.search(first.text)))
    fixes, others = (_reword(scope, second, *words[::-1]), _reword(scope, first, *words)) if words else ([], [])
    where = f"{first.document.name}:{first.line}"
    scope.report(
        "conflict",
        second.document,
        second.line,
        f"It {'conflicts' if is_certain else 'may conflict'} with {where}: {reason}.",
        key=second.text,
        severity="FAIL" if is_certain else "WARN",
        fixes=[*fixes, *others * (not authority.is_record(first.document.path))],
        sure=bool(fixes) and authority.settles(_role(first), _role(second)),
        recommended=bool(fixes) and authority.rank(_role(first)) < authority.rank(_role(second)),
        against=[first.document.cite(first.line)],
    )
