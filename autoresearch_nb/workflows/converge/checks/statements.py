"""The sentences in which documents say how things are or must be."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile

from autoresearch_nb.workflows.converge import authority
from autoresearch_nb.workflows.converge.checks.criteria import BINDING, NUMBERED
from autoresearch_nb.workflows.converge.markdown import inline
from autoresearch_nb.workflows.converge.markdown.document import Document, TextBlock

_NORMATIVE = re.compile(r"(?i)\b(?:must|shall)\b")
_UNITS = r"ms|s|seconds?|minutes?|hours?|days?|weeks?|months?|[kmgt]i?b|%|attempts|retries|times|characters"
_AMOUNT = re.compile(rf"(?i)\d ?(?:{_UNITS})(?!\w)")
_FIGURE = re.compile(
    rf"(?i)(?<![\w.,])(\d+(?:[.,]\d+)*)(?= ?(?:{_UNITS})(?!\w))"
    r"|(?:most|least|up to|than|within|exceed|(?:maximum|minimum|limit) (?:of|is)|limited to) (\d+(?:[.,]\d+)*)"
)
_DENIAL = re.compile(r"(?i)\b(?:(?:do|does) not|not|never)\b ?|(?<=\bcan)not\b")
_MODAL = re.compile(r"\b(?:shall|can|may)\b")
_MARKER = re.compile(r"^[ >]*(?:(?:[-*+]|\d+[.)]) +(?:\[.\] +)?)?")
_LABEL = re.compile(r"(?:[A-Z][A-Z0-9.-]{2,60}|[A-Z][\w/ -]{2,24}) ?[:—–] +")
_SET_ASIDE = re.compile(
    r"(?i)alternative|option|rejected|before|previous|history|non-goal|out of scope|conflict|contradict|question"
    r"|example|current|today|problem|future"
)
_CASES = set(authority.vocabulary()["cases"].split())
_LONGEST = 400


@dataclass(frozen=True, eq=False)
class Sentence:
    document: Document
    block: TextBlock
    text: str
    label: str
    """What stood before it, such as its id."""
    is_numbered: bool

    @cached_property
    def line(self) -> int:
        start = " ".join(self.text.split()[:2])
        lines = range(self.block.line, self.block.end)
        return next((at for at in lines if start in inline.plain(self.document.prose[at])), self.block.line)

    @property
    def role(self) -> str:
        return self.document.role

    @property
    def is_binding(self) -> bool:
        return self.is_numbered or bool(BINDING.search(self.text))

    @property
    def is_rule(self) -> bool:
        return self.is_numbered or bool(_NORMATIVE.search(self.text) or _AMOUNT.search(self.text))

    @cached_property
    def figures(self) -> tuple[str, ...]:
        """Its amounts and limits. A version, a status code or the number of a step is neither."""
        return tuple(match[1] or match[2] for match in _FIGURE.finditer(self.text))

    @property
    def is_denial(self) -> bool:
        return len(_DENIAL.findall(self.text)) % 2 == 1

    @property
    def skeleton(self) -> tuple[str, ...]:
        """The same for two sentences that differ only in their figures, or in a "not"."""
        text = _FIGURE.sub(lambda match: match[0].replace(match[1] or match[2], "#"), _DENIAL.sub("", self.text))
        words = re.findall(r"[\w#<>≤≥%]+", _MODAL.sub("must", text.lower()))
        return tuple(word.removesuffix("s") or word for word in words if word not in ("the", "a", "an"))

    @property
    def cases(self) -> set[str]:
        """The plans, platforms or environments that its headings confine it to."""
        titles = " ".join(heading.text for heading in self.document.trail_at(self.block.line))
        return _CASES & set(re.findall(r"\w+", titles.lower()))

    @property
    def occasion(self) -> tuple[str, ...]:
        """Its words from a leading WHEN or IF up to what must then happen."""
        is_conditional = self.skeleton[:1] in (("when",), ("if",), ("while",), ("where",))
        return tuple(takewhile(lambda word: word != "must", self.skeleton)) if is_conditional else ()


def statements(document: Document) -> Iterator[Sentence]:
    """All that a specification says, but of any other document only its rules and amounts."""
    is_spec = document.role != ""
    for block in document.paragraphs:
        whole = " ".join(_MARKER.sub("", line) for line in document.prose[block.line : block.end])
        is_numbered = bool(NUMBERED.match(document.prose[block.line]))
        if not (is_spec or is_numbered or _NORMATIVE.search(whole) or _AMOUNT.search(whole)) or "~~" in whole:
            continue
        if any(_SET_ASIDE.search(heading.text) for heading in document.trail_at(block.line) if heading.level > 1):
            continue
        whole = inline.plain(whole)
        label = found[0] if (found := _LABEL.match(whole)) else ""
        if _SET_ASIDE.search(label):
            continue
        for sentence in re.split(r"(?<=[.!?]) +(?=[A-Z])", whole[len(label) :]):
            statement = Sentence(document, block, sentence, label, is_numbered)
            if 15 < len(sentence) <= _LONGEST and not sentence.endswith(("?", ":")) and (is_spec or statement.is_rule):
                yield statement
