"""The checks of a design that look across its files. Coverage is worked out from the endpoints and the tests."""

from collections.abc import Iterator
from dataclasses import dataclass

from autoresearch_nb.workflows._shared.docs.context import CheckContext
from autoresearch_nb.workflows._shared.docs.document import Document, PipeTable, TableRow
from autoresearch_nb.workflows._shared.docs.typos import letters, numbers
from autoresearch_nb.workflows._shared.findings import Severity
from autoresearch_nb.workflows.converge.checks import prd
from autoresearch_nb.workflows.converge.checks.checklist_rules import sections
from autoresearch_nb.workflows.converge.checks.id_index import IdIndex, key_of

_ORDER = (
    *("Documentation Foundation", "Constraints", "Assumptions", "Key Decisions", "Security & Privacy"),
    *("Operational Design", "Work Decomposition", "Self-Review Log"),
)


@dataclass(frozen=True)
class _Row:
    document: Document
    table: PipeTable
    row: TableRow

    def __getitem__(self, column: str) -> str:
        return self.row.text(self.table.column(column))


def _table_rows(ctx: CheckContext, name: str, column: str) -> Iterator[_Row]:
    for document in ctx.named(name):
        for table in document.tables:
            yield from (_Row(document, table, row) for row in table.rows if table.column(column) is not None)


def _cited(ctx: CheckContext, name: str, column: str) -> dict[str, _Row]:
    """The ids in a column of the files of that name, each with its last row."""
    rows = _table_rows(ctx, name, column)
    return {key: entry for entry in rows for key in ctx.once(IdIndex, ctx).keys_in(entry[column])}


def layout(ctx: CheckContext) -> None:
    main = next(iter(ctx.named("design.md")), ctx.documents[0])
    files = [each for each in ctx.everything if (ctx.root / each.path).is_relative_to(ctx.folder)]
    areas = {*ctx.folder.glob("features/*/")} or {ctx.folder}
    wanted = [ctx.folder / "design.md", ctx.folder / "README.md"] if len(files) >= 5 else [ctx.folder / "design.md"]
    for path in [*wanted, *(area / name for area in sorted(areas) for name in ("api-surface.md", "test-plan.md"))]:
        name = path.relative_to(ctx.folder).as_posix()
        ctx.expect(path.exists(), "file", main, 1, f"`{name}` is missing.")
    if not any(ctx.folder.glob("decisions/*.md")):
        ctx.report("file", main, 1, "There are no records in `decisions/`.", severity="WARN")
    if ctx.folder not in areas and len(areas) < 3:
        message = "With fewer than three feature areas, their files belong in the module's own folder."
        ctx.report("layout", main, 1, message, severity="WARN")
    lines = [found[0].line for name in _ORDER if (found := sections(main, f"## {name}")) and found[0].level == 2]
    if lines != sorted(lines):
        ctx.report("layout", main, 1, f"The sections belong in this order: {', '.join(_ORDER)}.", severity="WARN")


def _expect_of_endpoint(ctx: CheckContext, holds: bool, rule: str, entry: _Row, problem: str) -> None:
    message = f"{entry['verb']} {entry['route']} {problem}."
    ctx.expect(holds, rule, entry.document, entry.row.line, message)


def rows(ctx: CheckContext) -> None:
    for entry in _table_rows(ctx, "api-surface.md", "maps to"):
        is_mapped = any(name.startswith(("FR-", "NFR-")) for name in ctx.once(IdIndex, ctx).keys_in(entry["maps to"]))
        _expect_of_endpoint(ctx, is_mapped, "endpoint", entry, "maps to no requirement")
    for entry in _table_rows(ctx, "test-plan.md", "source"):
        has_source = any(prefix in entry["source"] for prefix in ("UC-", "FR-", "BR-"))
        message = f'The test "{entry["test case"]}" cites no use case, requirement or rule.'
        ctx.expect(has_source, "test-source", entry.document, entry.row.line, message, severity="WARN")


def auth(ctx: CheckContext) -> None:
    for entry in _table_rows(ctx, "api-surface.md", "auth policy"):
        is_safe = entry["verb"].strip("`*") == "GET" or letters(entry["auth policy"]) not in ("", "tbd", "todo")
        _expect_of_endpoint(ctx, is_safe, "auth", entry, "writes, and has no auth policy")


def coverage(ctx: CheckContext) -> None:
    mains, sources = ctx.named("design.md"), ctx.named("prd.md")
    if not mains:
        return
    main = mains[0]
    if not sources:
        ctx.report("coverage", main, 1, "No PRD was found, so coverage is not checked.", severity="WARN")
        return
    designed, tested = _cited(ctx, "api-surface.md", "maps to"), _cited(ctx, "test-plan.md", "source")
    matrix = _cited(ctx, "design.md", "fr id")
    head = min((entry.table.head.line for entry in matrix.values()), default=1)
    for text, heading in prd.requirements(sources[0]):
        name = key_of(text)
        priority, entry = prd.priority(sources[0], heading), matrix.get(name)
        is_covered = entry is not None and letters(entry["status"]).startswith("covered")
        problems: list[tuple[Severity, str]] = []
        if priority == "Must" and not (name in designed and name in tested):
            lacks = [what for what, has in (("endpoint", designed), ("test", tested)) if name not in has]
            extent = "PARTIAL" if len(lacks) == 1 else "MISSING"
            problems.append(("FAIL", f"is {extent}: it has no {' or '.join(lacks)}"))
        elif is_covered and name not in designed:
            problems.append(("FAIL", "is marked Covered, but no endpoint maps to it"))
        elif priority == "Must" and entry and not is_covered:
            problems.append(("FAIL", "is not marked Covered in the matrix"))
        elif priority == "Should" and name not in designed:
            problems.append(("WARN", "is MISSING: it has no endpoint"))
        elif priority in ("Could", "Won") and name in designed:
            problems.append(("WARN", "is SCOPE CREEP: it is designed, though not planned"))
        if matrix and entry is None:
            problems.append(("FAIL", "is not in the coverage matrix"))
        line, against = entry.row.line if entry else head, [sources[0].cite(heading.line)]
        for severity, problem in problems:
            message = f"`{text}` ({priority or 'no priority'}) {problem}."
            ctx.report("coverage", main, line, message, severity=severity, against=against)
        if not problems:
            ctx.passed("coverage", main, head)


def adrs(ctx: CheckContext) -> None:
    """From the names of the ADRs alone."""
    entries = list(_table_rows(ctx, "design.md", "applicable"))
    if not entries:
        return
    document, line = entries[0].document, entries[0].table.head.line
    listed = {int(number) for entry in entries for number in numbers(entry["adr"][:100])[:1]}
    for path in ctx.authority_paths("adr"):
        if (number := numbers(path.name)) and "template" not in path.name.lower():
            message = f"The ADR table has no row for {path.name}."
            ctx.expect(int(number[0]) in listed, "adr-compliance", document, line, message)
