"""What a panel's review and a security audit have in common: their state, their files and what they pass on."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, TypeVar

from autoresearch_nb._util.text import counted, join
from autoresearch_nb.engine.context import ChainContext
from autoresearch_nb.engine.effects import ProjectAccess
from autoresearch_nb.engine.issues import Issue
from autoresearch_nb.engine.ledgers import Ledger
from autoresearch_nb.engine.state import State
from autoresearch_nb.project.files import in_scope
from autoresearch_nb.workflows._shared.code_map import Baseline, CodeMap, ReviewOptions, SourceFile
from autoresearch_nb.workflows._shared.issues import as_markdown, tsv_files
from autoresearch_nb.workflows._shared.sarif import as_sarif
from autoresearch_nb.workflows._shared.templates import Templates

OptionsT = TypeVar("OptionsT", bound=ReviewOptions)


class ReviewState(State[OptionsT]):
    kind = "Review"

    def __init__(self, options: OptionsT) -> None:
        super().__init__(options)
        self.code = CodeMap(scope=options.scope, files=[])
        self.methods: list[str] = []
        self.dropped: list[str] = []
        """Each finding that was left out, and why."""

    @property
    def issues(self) -> list[Issue]:
        raise NotImplementedError

    @property
    def open_issues(self) -> list[Issue]:
        return [issue for issue in self.issues if issue.is_open]

    @property
    def name(self) -> str:
        return super().name or f"{self.kind} of {', '.join(self.options.scope) or self.options.repo.name}"

    @property
    def inputs(self) -> dict[str, str]:
        return {str(self.options.repo / file.path): file.digest for file in self.code.files}

    @property
    def failed_gate(self) -> str:
        return self.options.gate(self.issues)

    @property
    def files(self) -> list[SourceFile]:
        """Those that this run looks at."""
        return self.code.changed(self.methods)

    @property
    def unread_notes(self) -> list[str]:
        unread = self.code.unread
        note = f"Left out as binary, generated or minified: {counted(len(unread), 'file')}, such as {join(unread[:3])}."
        return [note] * bool(unread)

    def project(self, first: Sequence[str] = ()) -> ProjectAccess:
        root, scope, about = self.options.repo, self.code.scope, super().name
        files = list(dict.fromkeys([*in_scope(root, first, scope), *(file.path for file in self.files)]))
        return ProjectAccess(root, scope, about=[about] if about else [], files=files[:30])

    def baseline(self, methods: list[str], unread: Collection[str] = ()) -> dict[str, Any]:
        digests = {file.path: file.digest for file in self.code.files if file.path not in unread}
        return Baseline(digests=digests, methods=methods, issues=self.issues).model_dump()


def export_context(state: ReviewState[Any]) -> ChainContext:
    scope, known = state.options.scope, state.options.known
    is_new = scope and "scope" not in known.config
    return ChainContext(issues=state.open_issues, config={"scope": scope} if is_new else {})


def files(
    state: ReviewState[Any], templates: Templates, pages: Iterable[str], tables: Mapping[str, Ledger], **values: Any
) -> dict[str, str]:
    workflow, found = state.options.workflow, state.issues
    return {
        **{f"{name}.md": templates.page(f"{name}.md", state=state, workflow=workflow, **values) for name in pages},
        "findings.md": f"# Findings\n\n{as_markdown(found)}\n",
        **tsv_files(tables),
        "findings.sarif": as_sarif(workflow, found),
    }
