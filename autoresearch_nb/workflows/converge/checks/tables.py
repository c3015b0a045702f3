"""Tables render as tables, and lose no cell."""

import re
from collections import Counter

from autoresearch_nb.workflows._shared.docs.context import CheckContext, fix
from autoresearch_nb.workflows._shared.docs.document import Document, PipeTable, TableRow, TextBlock
from autoresearch_nb.workflows._shared.docs.inline import PIPE
from autoresearch_nb.workflows._shared.findings import Edit, Fix, Severity

_RULE = re.compile(r":?-+:?")
_NEARLY_A_RULE = re.compile(r"(?=.*[-=—–])[-=_—–~+:|> \t]+")
_VALUE = re.compile(r"[\d`]|\]\(")
"""A figure, code or a link, which a header seldom holds."""


def check(ctx: CheckContext) -> None:
    for document in ctx.documents:
        for table in document.tables:
            _rows(ctx, document, table)
        ends = {table.end - 1: table for table in document.tables}
        for paragraph in document.paragraphs:
            _unrendered(ctx, document, paragraph, ends)


def _is_rule(row: TableRow) -> bool:
    return bool(row.cells) and all(_RULE.fullmatch(cell.text) for cell in row.cells)


def _is_caption(document: Document, table: PipeTable, row: TableRow) -> bool:
    """One cell may head the rows below it, or be a remark under the table."""
    if len(row.cells) > 1:
        return False
    is_set_off = not row.cells or row.text(0).startswith(("*", "_", "<", "...", "…")) or row.text(0).endswith(":")
    return is_set_off or len(table.head.cells) > 2 or not document.lines[row.line].rstrip().endswith("|")


def _rows(ctx: CheckContext, document: Document, table: PipeTable) -> None:
    width = len(table.head.cells)
    odd = [row for row in table.rows if len(row.cells) != width and not _is_caption(document, table, row)]
    if not odd:
        ctx.passed("table", document, table.head.line)
    is_full = len(odd) == 1 and all(row.text(width - 1) for row in table.rows if row is not odd[0])
    short = [row for row in odd if len(row.cells) < width]
    for row in [*short[: 1 if len(short) > 2 else 2], *(row for row in odd if len(row.cells) > width)]:
        line, key = document.lines[row.line], f"{table.names} {row.text(0)}"
        message = f"The row has {len(row.cells)} cells, and its header has {width}."
        against = [document.cite(table.head.line)]
        if len(row.cells) < width:
            padding = " |" * (width - len(row.cells) + (not line.rstrip().endswith("|")))
            pad = fix("add empty cells at its end", document.edit(row.line, len(line.rstrip()), "", padding))
            # It renders, so it is a fault only where every other row shows that a cell is lost.
            severity: Severity = "FAIL" if is_full else "WARN"
            message += f" {len(short) - 1} more are short." if len(short) > 2 else ""
            ctx.report("table", document, row.line, message, key=key, severity=severity, against=against).offer([pad])
            continue
        extra = len(row.cells) - width
        in_code = [pipe.start() for pipe in PIPE.finditer(line) if document.bare[row.line][pipe.start()] != "|"]
        empty = [cell for cell in row.cells if not cell.text]
        fixes, is_trailing = [], not any(cell.text for cell in row.cells[width:])
        if len(in_code) == extra:
            fixes = [fix("escape the `|` in its code", *(document.edit(row.line, at, "", "\\") for at in in_code))]
        elif len(empty) == extra or is_trailing:
            gone = (document.edit(row.line, c.start, line[c.start : c.end + 1], "") for c in empty[-extra:])
            fixes = [fix("remove the empty cell", *gone)]
        # An empty cell further left may be meant, and without it the cells after it change their columns.
        finding = ctx.report("table", document, row.line, message, key=key, against=against)
        finding.offer(fixes, sure=len(in_code) == extra or is_trailing, recommended=True)


def _unrendered(ctx: CheckContext, document: Document, paragraph: TextBlock, ends: dict[int, PipeTable]) -> None:
    """Rows that the parser took for a paragraph."""
    lines = [at for at in range(paragraph.line, paragraph.end) if document.bare[at].lstrip(" >").startswith("|")]
    rows = [document.row(at) for at in lines]
    if not rows or lines[-1] - lines[0] >= len(lines) or len(rows[0].cells) < 2:
        return
    head, width = rows[0], len(rows[0].cells)
    key, above = head.text(0), ends.get(head.line - 2)
    widths = Counter(len(row.cells) for row in rows[2:])
    if rows[1:] and not _is_rule(rows[1]) and _NEARLY_A_RULE.fullmatch(document.lines[rows[1].line]):
        strays = (each for each in enumerate(document.lines[rows[1].line]) if each[1] in "=_—–~+")
        edits = (document.edit(rows[1].line, column, stray, "-") for column, stray in strays)
        fixes = [mended] if (mended := fix("write the rule with hyphens", *edits)).edits else []
        message = "The rule under the header needs hyphens, and nothing else, in each cell, so no table is shown."
        sure = len(rows[1].cells) == width and "+" not in document.lines[rows[1].line]
        ctx.report("table", document, rows[1].line, message, key=key).offer(fixes, sure=sure)
    elif rows[1:] and _is_rule(rows[1]):
        if len(rows[1].cells) == width:
            return
        sure = not widths or widths.most_common(1)[0][0] == width
        fixes = [fix(f"give the rule {width} columns", _widened(document, head, rows[1]))] if sure else []
        message = f"The header has {width} cells and the rule under it {len(rows[1].cells)}, so no table is shown."
        ctx.report("table", document, head.line + sure, message, key=key).offer(fixes, sure=sure)
    elif any(len(row.cells) != width or not document.lines[row.line].rstrip().endswith("|") for row in rows):
        return
    elif above and len(above.head.cells) == width and not document.lines[head.line - 1].strip():
        blank = document.text[document.starts[head.line - 1] : document.starts[head.line]]
        fixes = [fix("remove the blank line", document.edit(head.line - 1, 0, blank, ""))]
        message = "A blank line cuts these rows off from their table."
        # They may also be a table of their own that has lost its rule.
        may_be_apart = len(rows) > 1 and not any(_VALUE.search(cell.text) for cell in head.cells)
        fixes += [_add_rule(ctx, document, head)] if may_be_apart else []
        finding = ctx.report("table", document, head.line, message, key=key)
        finding.offer(fixes, sure=not may_be_apart, recommended=not _has_header(ctx, rows))
    elif len(rows) > 1 and not any(map(_is_rule, rows)):
        message = "These rows have no `|---|` rule under their header, so no table is shown."
        finding = ctx.report("table", document, head.line, message, key=key)
        finding.offer([_add_rule(ctx, document, head)], sure=_has_header(ctx, rows), recommended=True)


def _has_header(ctx: CheckContext, rows: list[TableRow]) -> bool:
    """Whether the first row is plainly no data: it heads another table too, or has words above a column of values."""
    head, *body = rows
    names = [cell.text for cell in head.cells]
    if any(names == [cell.text for cell in table.head.cells] for each in ctx.documents for table in each.tables):
        return True
    has_values = any(all(_VALUE.search(row.text(column)) for row in body) for column in range(len(names)))
    return has_values and all(name and not _VALUE.search(name) for name in names)


def _add_rule(ctx: CheckContext, document: Document, head: TableRow) -> Fix:
    line = document.lines[head.line]
    rule = line[: line.index("|")] + "|" + "|".join(_new_rule(ctx, document, head)) + "|"
    return fix("add the rule under the header", document.edit(head.line, len(line), "", f"\n{rule}"))


def _new_rule(ctx: CheckContext, document: Document, head: TableRow) -> list[str]:
    """That of a table with the same header, or one in the style of the document's tables or else the module's."""
    below = document.row(head.line + 1)
    is_lined_up = [cell.end for cell in head.cells] == [cell.end for cell in below.cells]
    if not document.tables and is_lined_up and "  |" in document.lines[head.line] + document.lines[below.line]:
        return _rule_cells(head, [])
    home = document if document.tables else next((each for each in ctx.documents if each.tables), None)
    if home is None:
        return ["---"] * len(head.cells)
    twin = next((table for table in home.tables if table.head.padded == head.padded), None)
    known = home.row((twin or home.tables[0]).head.line + 1).padded
    return known if twin else _rule_cells(head, known)


def _rule_cells(head: TableRow, known: list[str]) -> list[str]:
    """In the style of the known ones: all alike, or each as wide as its heading."""
    if len(set(known)) == 1 and (len(known) > 1 or len(known[0].strip()) == 3):
        return known[:1] * len(head.cells)
    pad = " " if known and known[0].startswith(" ") else ""
    colon = ":" if known and all(cell.strip().rstrip("-") == ":" for cell in known) else ""
    return [pad + colon.ljust(max(3, cell.end - cell.start - 2 * len(pad)), "-") + pad for cell in head.cells]


def _widened(document: Document, head: TableRow, rule: TableRow) -> Edit:
    line, own = document.lines[rule.line], rule.padded
    wanted = (own + _rule_cells(head, own)[len(own) :])[: len(head.cells)]
    start, end = rule.cells[0].start, rule.cells[-1].end
    return document.edit(rule.line, start, line[start:end], "|".join(wanted))
