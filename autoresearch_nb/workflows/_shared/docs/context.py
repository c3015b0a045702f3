"""What a check sees of a module, and where it puts what it finds."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from autoresearch_nb._util.errors import InputError
from autoresearch_nb.engine.forms import Evidence
from autoresearch_nb.workflows._shared.docs import authority
from autoresearch_nb.workflows._shared.docs.document import Document
from autoresearch_nb.workflows._shared.docs.files import Files, name_of
from autoresearch_nb.workflows._shared.docs.records import Module
from autoresearch_nb.workflows._shared.findings import Edit, Finding, Fix, Severity

T = TypeVar("T")
_MOST_SURVEYED = 500
_MOST_SEARCHES = 300
_WITHDRAWN = re.compile(r"(?i)\W{0,9}(?:status\W{1,9})?(?:superseded|deprecated|rejected)(?: by\b| ?\(|\W*$)")


def swap(document: Document, line: int, column: int, old: str, new: str, *, renames: bool = False) -> Fix:
    edits = [document.edit(line, column, old, new)]
    return Fix(label=f"change `{old}` to `{new}`", edits=edits, renames=(old, new) if renames else None)


def fix(label: str, *edits: Edit) -> Fix:
    return Fix(label=label, edits=list(edits))


@dataclass(frozen=True)
class Span:
    """Some text in a line of a document."""

    document: Document
    line: int
    column: int
    text: str

    def cite(self) -> Evidence:
        return self.document.cite(self.line)

    def swap(self, new: str, *, renames: bool = False) -> Fix:
        return swap(self.document, self.line, self.column, self.text, new, renames=renames)

    def swap_here(self, new: str) -> Fix:
        """With the place in its label, for a finding that can be fixed in more than one."""
        change = self.swap(new)
        return fix(f"at {self.document.name}:{self.line}, {change.label}", *change.edits)


class CheckContext:
    """Files are loaded in waves: the module's own, then those that they refer to, then the project's authorities."""

    def __init__(self, module: Module, files: Files, check_stop: Callable[[], None] = lambda: None) -> None:
        self.module, self.files, self.root, self.check_stop = module, files, files.root, check_stop
        self.folder = files.root / module.folder
        self.documents = [files.document(path) for path in module.documents]
        self.own = {document.path: document for document in self.documents}
        self.waves: dict[str, int] = {}
        self.findings: list[tuple[Finding, str]] = []
        """Each with what tells it from the others of its rule in its file."""
        self.passes: dict[tuple[str, str], list[int]] = defaultdict(list)
        """The lines that passed, by rule and file."""
        self.severity: Severity | None = None
        """What the checklist makes of the findings of the check that is running."""
        self._memory: dict[Any, Any] = {}
        self._searches = 0

    def load(self, path: Path, wave: int = 2) -> Document | None:
        """None if it cannot be read: only the module's own files must be."""
        name = name_of(self.root, path)
        if name in self.own:
            return self.own[name]
        try:
            document = self.files.document(name)
        except InputError:
            return None
        self.waves.setdefault(name, wave)
        return document

    @cached_property
    def everything(self) -> list[Document]:
        context = (self.load(self.root / path) for path in self.module.context)
        return [*self.documents, *filter(None, context)]

    @cached_property
    def current(self) -> list[Document]:
        """Without the documents that tell how things once were."""
        return [each for each in self.everything if not self._is_past(each)]

    def _is_past(self, document: Document) -> bool:
        is_adr = document.role == "adr" or (self.module.profile == "adr" and document.role != "readme")
        return document.role in ("history", "record") or (is_adr and any(map(_WITHDRAWN.match, document.lines[:30])))

    def named(self, name: str) -> list[Document]:
        return [document for document in self.everything if document.name.lower() == name]

    def authority_paths(self, *kinds: str) -> list[Path]:
        """The files in folders such as docs/adr, beside the module or above it."""
        places = [self.folder, *(up for up in self.folder.parents if up.is_relative_to(self.root))]
        folders = dict.fromkeys(place / within / kind for place in places for within in ("", "docs") for kind in kinds)
        found = (path for folder in folders if folder.is_dir() for path in sorted(folder.glob("*.md")))
        return [path for path in found if authority.role(path.as_posix()) != "readme"][:_MOST_SURVEYED]

    @cached_property
    def authorities(self) -> list[Document]:
        known = {document.path for document in self.everything}
        paths = self.authority_paths("adr", "patterns", "architecture")
        loaded = (self.load(path, 3) for path in paths if name_of(self.root, path) not in known)
        return [document for document in loaded if document and not self._is_past(document)]

    def once(self, make: Callable[..., T], *arguments: Any) -> T:
        """What several checks need is worked out for the first."""
        key = make, *arguments
        if key not in self._memory:
            self._memory[key] = make(*arguments)
        value: T = self._memory[key]
        return value

    def may_suggest(self) -> bool:
        """Looking for what was meant costs a search, so one review does it only so often. The next round goes on."""
        self.check_stop()
        self._searches += 1
        return self._searches <= _MOST_SEARCHES

    def may_edit(self, document: Document) -> bool:
        return document.path in self.own and not authority.is_record(document.path)

    def passed(self, rule: str, document: Document, line: int) -> None:
        if document.path in self.own:
            self.passes[rule, document.path].append(line)

    def expect(self, holds: object, rule: str, document: Document, line: int, message: str, **details: Any) -> None:
        """A pass if it holds, and otherwise a finding with the `details` of `report`."""
        if holds:
            self.passed(rule, document, line)
        else:
            self.report(rule, document, line, message, **details)

    def report(
        self,
        rule: str,
        document: Document,
        line: int,
        message: str,
        *,
        key: str = "",
        severity: Severity = "FAIL",
        against: Sequence[Evidence] = (),
    ) -> Finding:
        """Returns the finding, which can then `offer` fixes. It counts only in one of the module's own documents."""
        finding = Finding(
            rule=rule,
            severity=self.severity or severity,
            path=document.path,
            line=line,
            message=message,
            kind="DECISION",
            sides=[document.cite(line), *against],
        )
        if document.path in self.own:
            self.findings.append((finding, key or message))
        return finding
