"""The checks of a design that look across its files. Coverage is worked out from the endpoints and the tests."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from autoresearch_nb.workflows.converge.checks import prd
from autoresearch_nb.workflows.converge.checks.register import ID, IdMention, Register
from autoresearch_nb.workflows.converge.checks.rules import sections
from autoresearch_nb.workflows.converge.checks.scope import CheckContext
from autoresearch_nb.workflows.converge.markdown.document import Document, PipeTable, TableRow

_ORDER = (
    *("Documentation Foundation", "Constraints", "Assumptions", "Key Decisions", "Security & Privacy"),
    *("Operational Design", "Work Decomposition", "Self-Review Log"),
)
_EMPTY = re.compile(r"[-–—\s]*|(?i:tbd|todo)")


@dataclass(frozen=True)
class _Entry:
    document: Document
    table: PipeTable
    row: TableRow

    def __getitem__(self, column: str) -> str:
        return self.row.text(self.table.column(column))


def _entries(scope: CheckContext, name: str, column: str) -> Iterator[_Entry]:
    for document in scope.named(name):
        for table in document.tables:
            yield from (_Entry(document, table, row) for row in table.rows if table.column(column) is not None)


def _cited(scope: CheckContext, entry: _Entry, column: str) -> set[str]:
    register = scope.once(Register, scope)
    return {register.resolve(IdMention(entry.document, 0, 0, name)) for name in ID.findall(entry[column])}


def layout(scope: CheckContext) -> None:
    main = next(iter(scope.named("design.md")), scope.documents[0])
    files = [each for each in scope.everything if (scope.root / each.path).is_relative_to(scope.folder)]
    areas = {*scope.folder.glob("features/*/")} or {scope.folder}
    wanted = [scope.folder / "design.md", *[scope.folder / "README.md"] * (len(files) >= 5)]
    for path in [*wanted, *(area / name for area in sorted(areas) for name in ("api-surface.md", "test-plan.md"))]:
        if path.exists():
            scope.passed("file", main, 1)
        else:
            name = path.relative_to(scope.folder).as_posix()
            scope.report("file", main, 1, f"`{name}` is missing.", about=path.name)
    if not any(scope.folder.glob("decisions/*.md")):
        scope.report("file", main, 1, "There are no records in `decisions/`.", severity="WARN")
    if scope.folder not in areas and len(areas) < 3:
        message = "With fewer than three feature areas, their files belong in the module's own folder."
        scope.report("layout", main, 1, message, severity="WARN")
    lines = [found[0].line for name in _ORDER if (found := sections(main, f"## {name}")) and found[0].level == 2]
    if lines != sorted(lines):
        scope.report("layout", main, 1, f"The sections belong in this order: {', '.join(_ORDER)}.", severity="WARN")


def rows(scope: CheckContext) -> None:
    for entry in _entries(scope, "api-surface.md", "maps to"):
        if any(name.startswith(("FR-", "NFR-")) for name in _cited(scope, entry, "maps to")):
            scope.passed("endpoint", entry.document, entry.row.line)
        else:
            message = f"{entry['verb']} {entry['route']} maps to no requirement."
            scope.report("endpoint", entry.document, entry.row.line, message, about=entry["route"].strip("`"))
    for entry in _entries(scope, "test-plan.md", "source"):
        if re.search(r"\b(?:UC|N?FR|BR)-", entry["source"]):
            scope.passed("test-source", entry.document, entry.row.line)
        else:
            message = f'The test "{entry["test case"]}" cites no use case, requirement or rule.'
            scope.report("test-source", entry.document, entry.row.line, message, severity="WARN")


def auth(scope: CheckContext) -> None:
    for entry in _entries(scope, "api-surface.md", "auth policy"):
        if entry["verb"].strip("`*") == "GET" or not _EMPTY.fullmatch(entry["auth policy"]):
            scope.passed("auth", entry.document, entry.row.line)
        else:
            message = f"{entry['verb']} {entry['route']} writes, and has no auth policy."
            scope.report("auth", entry.document, entry.row.line, message, about=entry["route"].strip("`"))


def coverage(scope: CheckContext) -> None:
    mains, sources = scope.named("design.md"), scope.named("prd.md")
    if not mains:
        return
    main = mains[0]
    if not sources:
        scope.report("coverage", main, 1, "No PRD was found, so coverage is not checked.", severity="WARN")
        return
    designed = {name for e in _entries(scope, "api-surface.md", "maps to") for name in _cited(scope, e, "maps to")}
    tested = {name for e in _entries(scope, "test-plan.md", "source") for name in _cited(scope, e, "source")}
    matrix = {name: e for e in _entries(scope, "design.md", "fr id") for name in _cited(scope, e, "fr id")}
    head = min((entry.table.head.line for entry in matrix.values()), default=1)
    for text, heading in prd.requirements(sources[0]):
        name = IdMention(main, 0, 0, text).key
        priority, entry = prd.priority(sources[0], heading), matrix.get(name)
        is_covered = entry is not None and bool(re.search(r"(?i)(?<!not )\bcovered", entry["status"]))
        problems = []
        if priority == "Must" and not (name in designed and name in tested):
            lacks = [what for what, has in (("endpoint", designed), ("test", tested)) if name not in has]
            problems.append(
                ("FAIL", f"is {'PARTIAL' if len(lacks) == 1 else 'MISSING'}: it has no {' or '.join(lacks)}")
            )
        elif is_covered and name not in designed:
            problems.append(("FAIL", "is marked Covered, but no endpoint maps to it"))
        elif priority == "Must" and entry and not is_covered:
            problems.append(("FAIL", "is not marked Covered in the matrix"))
        elif priority == "Should" and name not in designed:
            problems.append(("WARN", "is MISSING: it has no endpoint"))
        elif priority in ("Could", "Won") and name in designed:
            problems.append(("WARN", "is SCOPE CREEP: it is designed, though not planned"))
        problems += [("FAIL", "is not in the coverage matrix")] * (bool(matrix) and entry is None)
        for severity, problem in problems:
            scope.report(
                "coverage",
                main,
                entry.row.line if entry else head,
                f"`{text}` ({priority or 'no priority'}) {problem}.",
                severity="FAIL" if severity == "FAIL" else "WARN",
                against=[sources[0].cite(heading.line)],
                about=text,
            )
        if not problems:
            scope.passed("coverage", main, head)


def adrs(scope: CheckContext) -> None:
    """From the names of the ADRs alone."""
    entries = list(_entries(scope, "design.md", "applicable"))
    if not entries:
        return
    document, line = entries[0].document, entries[0].table.head.line
    listed = {int(number) for entry in entries for number in re.findall(r"\d{1,6}", entry["adr"])[:1]}
    for path in scope.authority_paths("adr"):
        if (number := re.search(r"\d+", path.name)) and "template" not in path.name.lower():
            if int(number[0]) in listed:
                scope.passed("adr-compliance", document, line)
            else:
                scope.report("adr-compliance", document, line, f"The ADR table has no row for {path.name}.")
