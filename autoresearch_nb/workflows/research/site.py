"""Where a subject lives in the project, and how sure that is."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from autoresearch_nb.core.effects import Tick
from autoresearch_nb.core.questions import Evidence
from autoresearch_nb.repo import links
from autoresearch_nb.repo.facts import Definition
from autoresearch_nb.repo.files import in_scope, role
from autoresearch_nb.repo.mentions import Mention, Proof, defining, enclosing, mentions, spread
from autoresearch_nb.repo.reading import read
from autoresearch_nb.repo.search import Index
from autoresearch_nb.repo.subjects import Subject, is_wide
from autoresearch_nb.text.embedded import Models
from autoresearch_nb.text.words import shorten, split_words
from autoresearch_nb.workflows.research.records import Confidence

_TROUBLE = ("Error", "Exception", "Warning")
_DENIES = re.compile(r"^(?:no|not|non|never|disable|skip|ignore|fake|dummy|mock|unsupported)$")
_PLACEHOLDER = re.compile(
    r"\s*(?:raise NotImplementedError|pass$|\.\.\.$|todo!|unimplemented!|throw .*(?i:not implemented))"
)


@dataclass(frozen=True)
class Project:
    """All that the researcher is given besides its questions."""

    index: Index
    scope: Sequence[str]
    models: Models | None
    tick: Tick

    def allows(self, path: str) -> bool:
        return bool(in_scope(self.index.root, [path], self.scope))

    def lines(self, path: str) -> list[str]:
        return read(self.index.root, path).lines

    def sentence(self, at: Evidence) -> str:
        """A line of code as it is, and a line of prose with the rest of its sentence."""
        lines = self.lines(at.path)
        line = lines[at.line - 1].strip()
        if role(at.path) not in ("docs", "changelog") or re.search(r"[=(){}]\s*$| = ", line):
            return shorten(line, 200)
        before, after = "\n".join(lines[max(0, at.line - 4) : at.line - 1]), "\n".join(lines[at.line : at.line + 3])
        before = (
            re.split(r"[.:!?]\s|[.:!?]$|\n\s*\n|\n\s*$|(?m:^\s*[-*=~#]+\s)", before)[-1] if line[0].isalnum() else ""
        )
        after = "" if line.endswith((".", ":")) else re.split(r"(?<=[.:!?])\s|\n\s*\n|(?m:^\s*(?:[-*=~#]|$))", after)[0]
        return shorten(re.sub(r":\w+:(?=`)", "", f"{before} {line} {after}").replace("``", "`").lstrip(" -*"), 280)

    def body(self, at: Evidence) -> range:
        """The line numbers of the definition that starts here; by indentation in a language that is not parsed."""
        if (definition := enclosing(self.index, at)) and definition.at.line == at.line:
            return range(at.line, definition.last_line + 1)
        lines = self.lines(at.path)
        margin = re.compile(rf"\s{{0,{len(lines[at.line - 1]) - len(lines[at.line - 1].lstrip())}}}[^\s{{)]")
        return range(at.line, next((n for n in range(at.line, len(lines)) if margin.match(lines[n])), len(lines)) + 1)


class Site:
    def __init__(self, project: Project, subject: Subject) -> None:
        self.project = project
        self.subject = subject
        self.found = mentions(project.index, subject, project.scope, project.tick)
        self.defined = defining(self.found)
        self.used = [mention for mention in self.found if mention.is_code and mention.proof is Proof.USED]

    @cached_property
    def confidence(self) -> Confidence:
        """HIGH only if working code of the product is named after the subject."""
        if not self.defined and not self.used:
            return "LOW" if any(mention.proof is not Proof.NEARBY for mention in self.found) else "UNKNOWN"
        working = [mention for mention in self.defined[:12] if self._does_work(mention)]
        if len(self.subject.words) > 1:
            return "HIGH" if working else "MEDIUM"
        # One word is easily met by chance, so it has to be what a name is about, or be in several.
        is_central = any(len(split_words(m.name.rpartition(".")[2])) <= 2 and not m.name.isupper() for m in working)
        is_sure = (is_central or len(working) > 1) and not is_wide(self.subject.words)
        return "HIGH" if is_sure else "MEDIUM"

    def _does_work(self, mention: Mention) -> bool:
        """`NO_CACHE`, `CacheError` and a function that is yet to be written do not cache anything."""
        name = mention.name.rpartition(".")[2]
        if any(_DENIES.match(word) and not self.subject.is_in(word) for word in split_words(name)):
            return False
        if name.endswith(_TROUBLE) and not self.subject.words[-1].is_in(split_words(name)[-1]):
            return False
        lines = self.project.lines(mention.at.path)
        text = "\n".join(lines[number - 1] for number in self.project.body(mention.at)[1:])
        statements = re.sub(r'(?s)""".*?"""|(?:#|//)[^\n]*|[{}]', "", text).split("\n")
        statements = [statement for statement in statements if statement.strip()]
        return not statements or not all(map(_PLACEHOLDER.match, statements))

    @cached_property
    def main(self) -> list[Mention]:
        """The few definitions that a reader should open first."""
        best = [mention for mention in self.defined if mention.proof is self.defined[0].proof]
        best = self.defined if all(mention.name.isupper() for mention in best) else best
        return spread([m for m in best if not m.name.endswith(_TROUBLE)] or best, 4, each_file=3)

    @cached_property
    def definitions(self) -> list[Definition]:
        """Those of the main ones that are parsed classes and functions, and the class around a method."""
        index = self.project.index
        found = [d for m in self.main if (d := enclosing(index, m.at)) and d.at.line == m.at.line]
        owners = [d for each in found[:1] for d in read(index.root, each.at.path).definitions if d.name == each.owner]
        return found + owners

    @cached_property
    def helpers(self) -> list[Definition]:
        """The methods, its own or inherited, to which the main code leaves its work."""
        index = self.project.index
        found: list[Definition] = []
        for owner in [definition for definition in self.definitions if definition.is_class][:1]:
            family = [owner, *links.base_classes(index, owner)]
            methods = [d for each in family for d in read(index.root, each.at.path).definitions if d.owner == each.name]
            callers = [d for d in methods if d in self.definitions] or [d for d in methods if d.owner == owner.name]
            called = {re.sub(r"^(?:self|this)\.", "", name) for caller in callers for name, _ in caller.calls}
            found += [method for method in methods if method.name in called and self.project.allows(method.at.path)]
        return found[:4]

    @property
    def places(self) -> list[tuple[str, Evidence]]:
        """The name and first line of everything whose body belongs to the subject."""
        own = [(mention.name, mention.at) for mention in self.main if not mention.name.isupper()]
        return own + [(helper.full_name, helper.at) for helper in self.helpers]
