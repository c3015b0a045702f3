"""A checklist's rules about files, headings, tables and text.

- `heading`, `also`: a heading that must be there, at its level if it has `#`; and other names for it.
- `file`: a file that must be there. `columns`: those that a table must have, in this order.
- `contains`, `absent`: regular expressions. `at_least` (default 1) and `at_most` bound the matches of `contains`.
- `section`, `each`: look under one heading, or under each that matches a pattern.
- `unless`: a pattern that waives the rule.
- `check`: syntax, links, tables, counts, ids, traces, routes, conflicts, or one that a profile names.
- `ask`, or plain text: for a model to judge, as is the check `vague`. Without a model it stays unchecked.
- `id`, `says`, `severity`, `files`: the rule's name, its message, FAIL or WARN, and the files that it is for.
- `depth`, `scope`: the lowest depth of review, and the lowest `Scope` of a PRD, at which it applies.
"""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from itertools import takewhile
from typing import Annotated, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, field_validator, model_validator

from autoresearch_nb._util.text import join
from autoresearch_nb.workflows._shared.docs.context import CheckContext, fix, swap
from autoresearch_nb.workflows._shared.docs.document import Document, Heading, PipeTable
from autoresearch_nb.workflows._shared.docs.inline import words
from autoresearch_nb.workflows._shared.docs.typos import is_typo, letters
from autoresearch_nb.workflows._shared.findings import Fix

Names = Annotated[list[str], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)]
Depth = Annotated[Literal["brief", "standard", "comprehensive"], BeforeValidator(lambda value: str(value).lower())]
DEPTHS = ("brief", "standard", "comprehensive")


class Rule(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)

    id: str = Field("", pattern=r"^[\w.-]{0,60}$")
    severity: Annotated[Literal["FAIL", "WARN"], BeforeValidator(lambda value: str(value).upper())] | None = None
    depth: Depth = "brief"
    scope: Depth = "brief"
    files: Names = []
    says: str = ""
    check: str = ""
    ask: str = ""
    file: str = ""
    heading: str = ""
    also: Names = []
    section: str = ""
    each: str = ""
    columns: Names = []
    contains: Names = []
    absent: Names = []
    at_least: int = Field(1, ge=0)
    at_most: int | None = Field(None, ge=0)
    unless: str = ""

    @field_validator("contains", "absent", "each", "unless")
    @classmethod
    def _are_patterns(cls, value: str | list[str]) -> str | list[str]:
        for pattern in [value] if isinstance(value, str) else value:
            try:
                re.compile(pattern)
            except (re.error, OverflowError, RecursionError) as error:
                raise ValueError(f"{pattern!r} is not a regular expression ({error})") from None
        return value

    @model_validator(mode="after")
    def _does_something(self) -> Self:
        if not any((self.check, self.ask, self.file, self.heading, self.columns, self.contains, self.absent)):
            raise ValueError("it needs one of check, ask, file, heading, columns, contains and absent")
        return self

    @property
    def name(self) -> str:
        return self.id or self.check or ("section" if self.heading else "file" if self.file else "content")


def _bare(text: str) -> str:
    """A heading without its number, and its remark in brackets."""
    return re.sub(r"^[\d.:\s]+| *\([^()]*\)\W*$", "", text)


def title(text: str) -> str:
    """The same for "2. Goals & Prioritization (v1)" and "Goals and prioritisation"."""
    return _bare(text).lower().replace("&", "and").replace("iz", "is").strip()


def sections(document: Document, name: str) -> list[Heading]:
    """The headings of that name, those at its level first."""
    wanted, level = letters(title(name.lstrip("# "))), len(name) - len(name.lstrip("#"))
    found = (heading for heading in document.headings if letters(title(heading.text)) == wanted)
    return sorted(found, key=lambda heading: heading.level != level)


def _declared_scope(document: Document) -> int:
    rows = (row for table in document.tables for row in table.rows if letters(row.text(0)) == "scope")
    named = (word for row in rows for word in words(row.text(1))[:1])
    return next((DEPTHS.index(word) for word in named if word in DEPTHS), 1)


def matches(path: str, globs: list[str]) -> bool:
    path = f"/{path.lower()}"
    wanted = [fnmatchcase(path, f"*/{glob.lower()}") for glob in globs if glob[:1] != "!"]
    barred = [fnmatchcase(path, f"*/{glob.lower()[1:]}") for glob in globs if glob[:1] == "!"]
    return (any(wanted) or not wanted) and not any(barred)


def chosen_by(ctx: CheckContext, rule: Rule) -> Iterator[Document]:
    for document in ctx.documents:
        is_due = rule.scope == "brief" or DEPTHS.index(rule.scope) <= ctx.once(_declared_scope, document)
        if is_due and matches(document.path, rule.files):
            yield document


def apply(ctx: CheckContext, rule: Rule) -> None:
    chosen = list(chosen_by(ctx, rule))
    if rule.file and chosen:
        # With `files`, it must lie beside each of them.
        for document in chosen if rule.files else chosen[:1]:
            folder = (ctx.root / document.path).parent if rule.files else ctx.folder
            message = rule.says or f"`{rule.file}` is missing."
            ctx.expect((folder / rule.file).exists(), rule.name, document, 1, message)
    for document in chosen:
        if rule.heading and not (rule.unless and re.search(rule.unless, document.text, re.M)):
            _heading(ctx, rule, document)
        if rule.columns or rule.contains or rule.absent:
            for part in _parts(rule, document):
                _content(ctx, rule, document, part)


def _parts(rule: Rule, document: Document) -> list[Heading]:
    """None where the section is missing, since the rule for its heading reports that."""
    names = [rule.section] if rule.section else [rule.heading, *rule.also] if rule.heading else []
    found = [heading for name in names for heading in sections(document, name)][:1]
    if rule.each:
        among = [each for heading in found for each in document.under(heading)] if names else document.headings
        return [heading for heading in among if re.search(rule.each, heading.text)]
    return found if names else [Heading(0, 0, document.name, document.end)]


def change_level(document: Document, heading: Heading, level: int) -> list[Fix]:
    marks = "#" * heading.level
    is_plain = document.lines[heading.line].startswith(f"{marks} ")
    return [swap(document, heading.line, 0, marks, "#" * level)] if is_plain else []


def level_fits(document: Document, heading: Heading, level: int) -> bool:
    """Whether no level would be skipped around it."""
    at = document.headings.index(heading)
    before, after = document.headings[max(0, at - 1) : at], document.headings[at + 1 : at + 2]
    return all(each.level >= level - 1 for each in before) and all(each.level <= level + 1 for each in after)


def _regroups(document: Document, line: int, level: int) -> bool:
    """Whether a heading of this level here would put other headings under another parent than they have."""
    own = next((heading for heading in document.headings if heading.line == line), None)
    after = [heading for heading in document.headings if heading.line > line]
    return list(takewhile(lambda heading: heading.level > level, after)) != (document.under(own) if own else [])


def _heading(ctx: CheckContext, rule: Rule, document: Document) -> None:
    name = rule.heading.lstrip("# ")
    level = len(rule.heading) - len(rule.heading.lstrip("#"))
    found = [heading for each in (rule.heading, *rule.also) for heading in sections(document, each)]
    if found and (not level or any(heading.level == level for heading in found)):
        ctx.passed(rule.name, document, found[0].line)
        return
    misspelt = [heading for heading in document.headings if is_typo(title(heading.text), title(name))]
    firsts = ((block.line, document.lines[block.line].removesuffix(":")) for block in document.paragraphs)
    labels = [line for line, text in firsts if text[:2] == text[-2:] == "**" and letters(text) == letters(name)]
    renamed = [heading for heading in document.headings if f" {title(name)} " in f" {title(heading.text)} "]
    if found:
        line, fixes = found[0].line, change_level(document, found[0], level)
        sure = len(found) == 1 and level_fits(document, found[0], level) and not _regroups(document, line, level)
        message = f'"{name}" is a heading of level {found[0].level}, not {level}.'
    elif misspelt:
        line, old = misspelt[0].line, _bare(misspelt[0].text)
        column, new = document.lines[line].find(old), _bare(name)
        fixes, sure = [swap(document, line, column, old, new)] if column >= 0 else [], False
        message = f'The heading "{old}" should read "{new}".'
    elif labels and level:
        line, sure = labels[0], len(labels) == 1 and not _regroups(document, labels[0], level)
        fixes = [
            fix(f"make it the heading `{rule.heading}`", document.edit(line, 0, document.lines[line], rule.heading))
        ]
        message = f'"{name}" is bold text, not a heading.'
    else:
        message = rule.says or f"The section `{rule.heading}` is missing."
        if renamed:  # its subject is covered under another name
            message += f' "{renamed[0].text}" may be it.'
            ctx.report(rule.name, document, renamed[0].line, message, key=name).severity = "WARN"
        else:
            ctx.report(rule.name, document, 1, message, key=name)
        return
    ctx.report(rule.name, document, line, message, key=name).offer(fixes, sure=sure, recommended=True)


def _content(ctx: CheckContext, rule: Rule, document: Document, part: Heading) -> None:
    # Code counts as content, since graphs and criteria are often fenced; it cannot break a ban.
    text, line = "\n".join(document.lines[max(1, part.line) : part.end]), max(1, part.line)
    if rule.unless and re.search(rule.unless, text, re.M):
        ctx.passed(rule.name, document, line)
        return
    if rule.columns:
        _columns(ctx, rule, document, part)
    for pattern in rule.contains:
        count = len(re.findall(pattern, text, re.M))
        is_within = count >= rule.at_least and (rule.at_most is None or count <= rule.at_most)
        wanted = rule.says or f"it should match `{pattern}`"
        tally = f" (found: {count})" if rule.at_least > 1 or count > 0 else ""
        message = f"{part.text}: {wanted.rstrip('.')}{tally}."
        ctx.expect(is_within, rule.name, document, line, message, key=f"{part.text} {pattern}")
    for pattern in rule.absent:
        hits = [(at, hit[0]) for at in range(line, part.end) if (hit := re.search(pattern, document.bare[at]))]
        for at, text in hits:
            message = rule.says or f"`{text[:80]}` is not allowed here."
            ctx.report(rule.name, document, at, message, key=document.lines[at].strip())
        if not hits:
            ctx.passed(rule.name, document, line)


def _columns(ctx: CheckContext, rule: Rule, document: Document, part: Heading) -> None:
    wanted, listed = [name.lower() for name in rule.columns], ", ".join(rule.columns)
    tables = document.tables_in(part.line, part.end)
    table = max(tables, key=lambda each: len(set(each.names) & set(wanted)), default=None)
    key = f"{part.text} {listed}"
    if table is None or not table.rows:
        message = f"{part.text}: it needs a table with rows under {listed}."
        ctx.report(rule.name, document, max(1, part.line), message, key=key)
    elif missing := [name for name in rule.columns if name.lower() not in table.names]:
        misspelt = [(cell, name) for cell in table.head.cells for name in missing if is_typo(cell.text, name)]
        line, text = table.head.line, document.lines[table.head.line]
        edits = [document.edit(line, text.index(cell.text, cell.start), cell.text, name) for cell, name in misspelt]
        fixes = [fix(f"respell {join(missing)}", *edits)] if len(misspelt) == len(missing) else []
        message = f"{part.text}: the table has no column {join(missing, 'or')}."
        ctx.report(rule.name, document, line, message, key=key).offer(fixes, recommended=True)
    elif (places := [table.names.index(name) for name in wanted]) != sorted(places):
        message = f"{part.text}: the columns should be in the order {listed}."
        fixes = _reordered(document, table, places)
        ctx.report(rule.name, document, table.head.line, message, key=key).offer(fixes, sure=True)
    else:
        ctx.passed(rule.name, document, table.head.line)


def _reordered(document: Document, table: PipeTable, places: list[int]) -> list[Fix]:
    rows = [table.head, document.row(table.head.line + 1), *table.rows]
    if any(len(row.cells) != len(table.names) or document.lines[row.line].strip()[0] != "|" for row in rows):
        return []
    edits = []
    for row in rows:
        raw = row.padded
        moves = ((to, source) for to, source in zip(sorted(places), places, strict=True) if raw[to] != raw[source])
        edits += [document.edit(row.line, row.cells[to].start, raw[to], raw[source]) for to, source in moves]
    return [fix("put the columns in that order", *edits)]
