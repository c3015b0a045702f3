"""Where a subject lives in the project, and how sure that is."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile

from autoresearch_nb._util.text import shorten
from autoresearch_nb.engine.effects import Tick
from autoresearch_nb.engine.forms import Evidence
from autoresearch_nb.offline.local_models import Models
from autoresearch_nb.project import references
from autoresearch_nb.project.facts import Definition
from autoresearch_nb.project.files import in_scope, role
from autoresearch_nb.project.mentions import (
    Mention,
    Proof,
    centred,
    declared,
    defining,
    enclosing,
    is_an_import,
    is_only_types,
    mentions,
    spread,
)
from autoresearch_nb.project.parsing import ParsedFile, read
from autoresearch_nb.project.search import Index
from autoresearch_nb.project.subjects import Subject
from autoresearch_nb.workflows.research.records import Confidence

_PLACEHOLDER = re.compile(
    r"\s*(?:raise NotImplementedError|pass$|\.\.\.$|todo!|unimplemented!|throw .*(?i:not implemented))"
)
_DOCSTRING = re.compile(r'(?s)(?:(?!\n\s*(?:def |class |@)|""").)*?:\n\s*r?"""(.*?)(?:"""|$)')
_HELPER = 15  # lines
_MARKS = re.compile(r'^(?:#+ |//+ ?|/?\*+ |r?""")|\s*(?:"""|\*/)$')
_ABOVE = re.compile(r"\s*(?:/?\*|//)")


def names_of(found: Iterable[Mention | Definition]) -> str:
    return references.listing([each.name for each in found])


@dataclass(frozen=True)
class Project:
    """All that the researcher is given besides its questions."""

    index: Index
    scope: Sequence[str]
    models: Models | None
    tick: Tick

    def allows(self, path: str) -> bool:
        return bool(in_scope(self.index.root, [path], self.scope))

    def file(self, path: str) -> ParsedFile:
        return read(self.index.root, path)

    def lines(self, path: str) -> list[str]:
        return self.file(path).lines

    def line(self, at: Evidence) -> str:
        return self.lines(at.path)[at.line - 1]

    def sentence(self, at: Evidence) -> str:
        """A line of code as it is, and a line of prose with the rest of its sentence."""
        lines = self.lines(at.path)
        line = lines[at.line - 1].strip()
        if role(at.path) not in ("docs", "changelog") or re.search(r"[=(){}]\s*$| = ", line):
            return shorten(_MARKS.sub("", line) or line, 200)
        before = "\n".join(lines[max(0, at.line - 4) : at.line - 1]) if line[0].isalnum() else ""
        after = "" if line.endswith((".", ":")) else "\n".join(lines[at.line : at.line + 3])
        before = re.split(r"[.:!?]\s|[.:!?]$|\n\s*\n|\n\s*$|(?m:^\s*[-*=~#]+(?:\s|$))", before)[-1]
        after = re.split(r"(?<=[.:!?])\s|\n\s*\n|(?m:^\s*(?:[-*=~#]|$))", after)[0]
        return shorten(re.sub(r":\w+:(?=`)", "", f"{before} {line} {after}").replace("``", "`").lstrip(" -*"), 280)

    def body(self, at: Evidence) -> range:
        """The line numbers of the definition that starts here; by indentation in a language that is not parsed."""
        if (definition := enclosing(self.index, at)) and definition.at.line == at.line:
            return range(at.line, definition.last_line + 1)
        lines = self.lines(at.path)
        margin = re.compile(rf"\s{{0,{len(lines[at.line - 1]) - len(lines[at.line - 1].lstrip())}}}[^\s{{)]")
        return range(at.line, next((n for n in range(at.line, len(lines)) if margin.match(lines[n])), len(lines)) + 1)

    def outline(self, path: str) -> list[tuple[str, range]]:
        """The name and the lines of each class and function of a file."""
        reading = self.file(path)
        if reading.definitions:
            return [(d.full_name, range(d.at.line, d.last_line + 1)) for d in reading.definitions]
        names = ((number, declared(line[:400])[0]) for number, line in enumerate(reading.lines, 1))
        return [(name, self.body(Evidence(path=path, line=n))) for n, name in names if name and not name.isupper()]

    def owner(self, at: Evidence) -> str:
        """The name of what a line stands in, or else its file."""
        return next((name for name, body in reversed(self.outline(at.path)) if at.line in body), at.path)

    def summary(self, at: Evidence) -> str:
        """The first sentence of a definition's docstring, or of the comment above it."""
        lines = self.lines(at.path)
        opening = "\n".join(lines[number - 1] for number in self.body(at)[:30])
        if match := _DOCSTRING.match(opening):
            text = match[1]
        else:
            above = reversed("\n".join(lines[max(0, at.line - 60) : at.line - 1]).rstrip().split("\n"))
            remarks = reversed(list(takewhile(_ABOVE.match, above)))
            text = "\n".join(re.sub(r"^\s*(?:/\*+|\*+/?|//+) ?|\*/$", "", line) for line in remarks)
        first = re.split(r"(?<!e\.g)(?<!i\.e)\.(?:\s|$)|\n\s*(?:\n|@|:(?!\w+:`))", text.strip())[0]
        if not re.match(r"[A-Z]\S* \S", first):
            return ""
        first = shorten(re.sub(r":\w+:(?=`)|(?<=`)~", "", first).replace("``", "`"), 200).rstrip(":")
        return first if first.endswith("…") else f"{first}."


class Site:
    def __init__(self, project: Project, subject: Subject) -> None:
        self.project = project
        self.subject = subject
        self.found = mentions(project.index, subject, project.scope, project.tick)
        self.defined = defining(self.found)
        used = (mention for mention in self.found if mention.is_code and mention.proof is Proof.USED)
        used = (mention for mention in used if not is_only_types(mention.at.path))
        self.used = [m for m in used if not is_an_import(project.line(m.at))]
        self.working = [mention for mention in self.defined if mention.can_work]

    @cached_property
    def spelt(self) -> list[Mention]:
        """Whatever has the very name that was asked for."""
        is_a_name = re.fullmatch(r"`.+`|\w+_\w+|\w+\.\w+|[A-Z]?[a-z]+[A-Z][a-z]\w*", self.subject.text)
        name = self.subject.text.strip("`()")
        return [mention for mention in self.defined if is_a_name and f".{mention.name}".endswith(f".{name}")]

    @cached_property
    def certain(self) -> list[Mention]:
        """That, or else working code of the product that is about the subject."""
        return self.spelt or [each for each in centred(self.subject, self.defined)[:12] if self._is_written(each)]

    @property
    def confidence(self) -> Confidence:
        return "HIGH" if self.certain else "MEDIUM" if self.defined else "LOW"

    def _is_written(self, mention: Mention) -> bool:
        lines = self.project.lines(mention.at.path)
        text = "\n".join(lines[number - 1] for number in self.project.body(mention.at)[1:])
        statements = re.sub(r'(?s)""".*?"""|(?:#|//)[^\n]*|[{}]', "", text).split("\n")
        statements = [line for line in statements if line.strip() and not re.match(r"\s*(?:async )?def .*:$", line)]
        if not statements:  # all on one line, or nothing at all
            return not re.search(r"(?:[:{]|\bpass|\.\.\.|\{\s*\};?)\s*$", lines[mention.at.line - 1])
        return not all(map(_PLACEHOLDER.match, statements))

    @cached_property
    def main(self) -> list[Mention]:
        """The few definitions that a reader should open first."""
        if self.subject.text.startswith("`") and any(mention.can_work for mention in self.spelt):
            return spread(self.spelt, 4, each_file=3)
        best = self.certain + [m for m in self.working if m not in self.certain and m.proof is self.working[0].proof]
        # A module that is named after the subject also holds small helpers that are not about it.
        weighty = [m for m in best if self._has_a_word(m.name) or len(self.project.body(m.at)) > _HELPER]
        return spread(weighty or best or self.defined, 4, each_file=3)

    def _has_a_word(self, name: str) -> bool:
        return any(word.is_in(name) for word in self.subject.words)

    @cached_property
    def definitions(self) -> list[Definition]:
        """Those of the main ones that are parsed classes and functions, and the class around a method."""
        found = [d for m in self.main if (d := enclosing(self.project.index, m.at)) and d.at.line == m.at.line]
        owners = [d for each in found[:1] for d in self.project.file(each.at.path).definitions if d.name == each.owner]
        return found + owners

    @cached_property
    def helpers(self) -> list[Definition]:
        """The methods, its own or inherited, to which the main code leaves its work."""
        owner = next((definition for definition in self.definitions if definition.is_class), None)
        if owner is None:
            return []
        family = [owner, *references.base_classes(self.project.index, owner)]
        methods = [d for each in family for d in self.project.file(each.at.path).definitions if d.owner == each.name]
        callers = [d for d in methods if d in self.definitions] or [d for d in methods if d.owner == owner.name]
        called = {re.sub(r"^(?:self|this)\.", "", name) for caller in callers for name, _ in caller.calls}
        return [method for method in methods if method.name in called and self.project.allows(method.at.path)][:4]

    @property
    def places(self) -> list[tuple[str, Evidence]]:
        """The name and first line of everything whose body belongs to the subject."""
        own = [(mention.name, mention.at) for mention in self.main if mention.can_work]
        return own + [(helper.full_name, helper.at) for helper in self.helpers]
