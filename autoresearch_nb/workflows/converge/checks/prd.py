"""The checks of a PRD that a checklist's keys cannot express."""

import re
from collections.abc import Iterator

from autoresearch_nb.workflows._shared.docs.context import CheckContext, fix, swap
from autoresearch_nb.workflows._shared.docs.document import Document, Heading
from autoresearch_nb.workflows._shared.docs.inline import words
from autoresearch_nb.workflows.converge.checks.checklist_rules import change_level, sections

_KINDS = {"FR": ("Functional Requirements", 4), "NFR": ("Non-Functional Requirements", 3)}
_SERIES = {"G": "Goals", "NG": "Non-Goals", "A": "Assumptions", "C": "Constraints"}
_START = re.compile(r"N?FR-|Epic:|(P\d+):")


def prds(ctx: CheckContext) -> list[Document]:
    """A PRD that is given alone may have any name."""
    return [each for each in ctx.documents if each.name.lower().endswith("prd.md") or len(ctx.documents) == 1]


def requirements(document: Document, prefix: str = "FR") -> Iterator[tuple[str, Heading]]:
    for heading in document.headings:
        if named := re.match(rf"{prefix}(?:-[A-Z0-9]+)+", heading.text):
            yield named[0], heading


def priority(document: Document, heading: Heading) -> str:
    lines = map(words, document.lines[heading.line : heading.end])
    return next((line[1].title() for line in lines if line[1:] and line[0] == "priority"), "")


def headings(ctx: CheckContext) -> None:
    """Requirements, epics and personas stand at their levels, and requirements have descriptive ids."""
    for document in prds(ctx):
        for heading in document.headings:
            start = _START.match(heading.text)
            level = heading.level if not start else 4 if start[0] == "FR-" else 3
            if level != heading.level:
                message = f'"{heading.text}" is a heading of level {heading.level}, not {level}.'
                fixes = change_level(document, heading, level)
                ctx.report("heading-level", document, heading.line, message).offer(fixes, sure=True)
        for prefix, (name, level) in _KINDS.items():
            for heading in (each for part in sections(document, name)[:1] for each in document.under(part)):
                if heading.level == level and not heading.text.startswith("Epic:"):
                    _form(ctx, document, heading, prefix)


def _form(ctx: CheckContext, document: Document, heading: Heading, prefix: str) -> None:
    parts = re.match(r"(?:(N?FR|[A-Z]+(?=-\w+-\w+))-)?([A-Z][A-Z0-9]*)-([A-Z0-9-]+): \S", heading.text)
    if parts and parts[1] == prefix and not parts[3].isdigit():
        ctx.passed("requirement-id", document, heading.line)
        return
    modules = {name.split("-")[1] for name, _ in requirements(document, prefix)}
    fixes = []
    if parts and not parts[3].isdigit():
        old = heading.text.partition(":")[0]
        rest = old if old.split("-")[0] in modules else old.partition("-")[2]
        if rest.split("-")[0] in modules and (column := document.lines[heading.line].find(old)) >= 0:
            fixes = [swap(document, heading.line, column, old, f"{prefix}-{rest}", renames=True)]
    message = f'"{heading.text}" should read `{prefix}-MODULE-NAME: Title`, with a name and no serial number.'
    ctx.report("requirement-id", document, heading.line, message).offer(fixes, recommended=True)


def forms(ctx: CheckContext) -> None:
    """A plain Priority line, and criteria that are indented by two spaces."""
    for document in prds(ctx):
        for name, heading in requirements(document):
            before, steps = len(ctx.findings), []
            for line in range(heading.line, heading.end):
                text = document.lines[line]
                if (bold := text[:13]) in ("**Priority:**", "**Priority**:"):
                    fixes = [swap(document, line, 0, bold, "Priority:")]
                    ctx.report("priority", document, line, f"{name}: Priority is bold.").offer(fixes, sure=True)
                indent = text.removesuffix(text.lstrip(" "))
                if text.startswith(("Given ", "When ", "Then "), len(indent)) and indent != "  ":
                    steps.append((line, indent))
            if steps:
                fixes = [fix("indent them by two spaces", *(document.edit(at, 0, old, "  ") for at, old in steps))]
                message = f"{name}: Given, When and Then are not indented by two spaces."
                ctx.report("criteria", document, steps[0][0], message).offer(fixes, sure=True)
            if len(ctx.findings) == before:
                ctx.passed("criteria", document, heading.line)


def reasons(ctx: CheckContext) -> None:
    for document in prds(ctx):
        for part in (each for name in ("Non-Goals", "Won't Have") for each in sections(document, name)[:1]):
            for block in (each for each in document.lists_in(part.line, part.end) if each.depth == 0):
                for line, end in zip(block.items, [*block.items[1:], block.end], strict=True):
                    has_reason = "Reason:" in "".join(document.lines[line:end]).replace("*", "")
                    message = f"{part.text}: the item gives no `Reason:`."
                    ctx.expect(has_reason, "reason", document, line, message, key=document.lines[line])


def content(ctx: CheckContext) -> None:
    for document in prds(ctx):
        _metrics(ctx, document)
        _personas(ctx, document)
        for prefix, name in _SERIES.items():
            for part in sections(document, name)[:1]:
                text = "\n".join(document.lines[part.line : part.end])
                numbers = [int(number) for number in re.findall(rf"\*\*{prefix}(\d{{1,4}}):", text)]
                is_unbroken = numbers == list(range(1, len(numbers) + 1))
                message = f"{name}: the numbers do not run from {prefix}1 without a gap."
                ctx.expect(is_unbroken, "numbering", document, part.line, message, severity="WARN")


def _metrics(ctx: CheckContext, document: Document) -> None:
    for part in sections(document, "Success Metrics")[:1]:
        for table in document.tables_in(part.line, part.end)[:1]:
            for row in table.rows:
                name, target = row.text(0), row.text(table.column("target"))
                if not all(row.text(column) for column in range(len(table.names))):
                    ctx.report("metric", document, row.line, f'The metric "{name}" has an empty cell.')
                else:
                    is_a_change = not target or target != row.text(table.column("current"))
                    message = f'The target of "{name}" is its current value.'
                    ctx.expect(is_a_change, "metric", document, row.line, message, severity="WARN")


def _personas(ctx: CheckContext, document: Document) -> None:
    defined = {named[1]: each for each in document.headings if (named := _START.match(each.text)) and named[1]}
    stories = [
        (line, text) for line, text in enumerate(document.lines) if words(text)[:2] in (["as", "a"], ["as", "an"])
    ]
    cited = [(line, name) for line, text in stories for name in re.findall(r"\bP\d+\b", text)]
    for line, name in cited if defined else ():
        ctx.expect(name in defined, "persona", document, line, f"The story is told by {name}, who is not defined.")
    for name in sorted(defined.keys() - {name for _, name in cited}):
        ctx.report("persona", document, defined[name].line, f"No story is told by {name}.", severity="WARN")
