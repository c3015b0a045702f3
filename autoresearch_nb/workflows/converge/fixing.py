"""From a round's fixes to patches: no two overlap, and a changed name is followed through its module."""

import re
from bisect import bisect_left, insort
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from autoresearch_nb._util.errors import InputError
from autoresearch_nb._util.text import shorten
from autoresearch_nb.workflows._shared.docs import authority
from autoresearch_nb.workflows._shared.docs.context import Span
from autoresearch_nb.workflows._shared.docs.document import Document
from autoresearch_nb.workflows._shared.docs.files import Files
from autoresearch_nb.workflows._shared.docs.records import Module, Patch
from autoresearch_nb.workflows._shared.docs.source import diff, in_order, inverse, surroundings
from autoresearch_nb.workflows._shared.findings import Edit, Finding, Fix, with_ids
from autoresearch_nb.workflows.converge.checks import deviations
from autoresearch_nb.workflows.converge.checks.endpoints import ROUTE
from autoresearch_nb.workflows.converge.records import AppliedFix, FixPlan, Review

_OUTSIDE = "This file lies outside it and was not changed."


def _pattern(name: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![\w/.-]){re.escape(name)}(?![\w/-]|\.\w)")


def _mentions(document: Document, name: str) -> Iterator[Span]:
    """Code blocks are left out, other than diagrams."""
    if name in document.text:
        pattern = _pattern(name)
        for line, text in enumerate(document.said):
            yield from (Span(document, line, found.start(), name) for found in pattern.finditer(text))


def is_mended(warning: Finding, files: Files) -> bool:
    """Whether the name that a cascade had to leave in a file is gone from it."""
    try:
        return bool(warning.about) and not any(_mentions(files.document(warning.path), warning.about))
    except InputError:
        return True


class Planner:
    def __init__(self, module: Module, review: Review, files: Files, kept: Iterable[Finding] = ()) -> None:
        """No cascade reaches the lines of the `kept` findings, which the user wants as they are."""
        self._kept = {(finding.path, finding.line) for finding in kept}
        self._module, self._review, self._files = module, review, files
        self._edits: dict[str, list[Edit]] = defaultdict(list)
        self._changes: list[AppliedFix] = []
        self._renames: dict[tuple[str, str], Finding] = {}
        self._documents = set(module.documents)

    def _document(self, path: str) -> Document | None:
        """None unless it is the module's own, and still as the review read it."""
        try:
            is_as_read = path in self._documents and self._files.source(path).digest == self._review.read.get(path)
        except InputError:
            return None
        return self._files.document(path) if is_as_read else None

    def _is_free(self, edit: Edit) -> bool:
        if self._document(edit.path) is None or not self._files.source(edit.path).accepts(edit):
            return False
        taken = self._edits[edit.path]
        at = bisect_left(taken, edit.at, key=lambda other: other.at)
        end = edit.at + len(edit.old)
        near = taken[max(0, at - 1) : at + 1]
        return not any(other.at <= end and edit.at <= other.at + len(other.old) for other in near)

    def add(self, finding: Finding, fix: Fix, why: str = "") -> None:
        """A fix that touches another waits for the next round."""
        if not fix.edits or not all(map(self._is_free, fix.edits)):
            return
        for edit in fix.edits:
            insort(self._edits[edit.path], edit, key=lambda other: other.at)
        first = fix.edits[0]
        line = self._files.document(first.path).line_of(first.at)
        what = re.sub(r"^at .*?:\d+, ", "", fix.label)  # a change has its place beside it
        self._record(finding, first, line, what, why)
        if fix.renames:
            self._renames.setdefault(fix.renames, finding)

    def note(self, reasons: Sequence[tuple[Finding, str]]) -> None:
        """Writes down why findings are deliberate."""
        for finding, reason in reasons:
            document = None if authority.is_record(finding.path) else self._document(finding.path)
            edit = deviations.marker(document, finding, reason) if document else None
            if document and edit and self._files.source(edit.path).accepts(edit):
                self._edits[edit.path].append(edit)
                self._record(finding, edit, document.end - 1, f"note why it is deliberate: {shorten(reason, 80)}")

    def _record(self, finding: Finding, edit: Edit, line: int, what: str, why: str = "") -> None:
        why = why or finding.message
        self._changes.append(AppliedFix(finding=finding.id, path=edit.path, line=line, what=what, why=why, at=edit.at))

    def _cascade(self) -> None:
        # What the review has judged for itself is not the cascade's to change: a WARN, a decision, a deviation.
        judged = {(f.path, f.line) for f in self._review.findings if f.message and f.kind != "MECHANICAL"}
        for (old, new), finding in list(self._renames.items()):
            top = authority.rank(authority.role(finding.path))
            for path in self._module.documents:
                if authority.role(path) in ("adr", "record", "history") or not (document := self._document(path)):
                    continue
                if finding.rule == "route" and authority.rank(document.role) < min(top, authority.rank("design")):
                    continue
                spared = self._kept if finding.rule == "id-undefined" else self._kept | judged
                for mention in _mentions(document, old):
                    # With a verb it is an endpoint of its own, and beside the new name it is set against that.
                    said = document.said[mention.line]
                    is_another_route = old[0] == "/" and (ROUTE.search(said) or _pattern(new).search(said))
                    if (path, mention.line) not in spared and not is_another_route:
                        self.add(finding, mention.swap(new), f"It follows the fix at {finding.place}.")

    def _elsewhere(self, others: Sequence[str]) -> list[Finding]:
        found = []
        for path in others if self._renames else ():
            try:
                document = self._files.document(path)
            except InputError:
                continue
            for old, new in self._renames:
                if mention := next(_mentions(document, old), None):
                    finding = Finding(rule="cascade", severity="WARN", path=path, line=mention.line, about=old)
                    finding.message = f"`{old}` became `{new}` in {self._module.name}. {_OUTSIDE}"
                    found.append((finding, old))
        return with_ids(found)

    def plan(self, others: Sequence[str] = ()) -> FixPlan:
        self._cascade()
        patches = []
        for path, edits in self._edits.items():
            if edits:
                source, ordered = self._files.source(path), in_order(edits)
                after = source.edited(ordered)
                patch = Patch(path=path, before=source.digest, after=after.digest, edits=ordered)
                patch.surroundings = [surroundings(after.text, edit) for edit in inverse(ordered)]
                patches.append(patch)
        return FixPlan(patches=patches, changes=self._changes, elsewhere=self._elsewhere(others))


def preview(module: Module, review: Review, files: Files, finding: Finding, fix: Fix, kept: Iterable[Finding]) -> str:
    """The diff that a fix would make, with its cascade."""
    planner = Planner(module, review, files, kept)
    planner.add(finding, fix)
    sources = ((patch, files.source(patch.path)) for patch in planner.plan().patches)
    return "".join(diff(patch.path, source.text, source.edited(patch.edits).text) for patch, source in sources)
