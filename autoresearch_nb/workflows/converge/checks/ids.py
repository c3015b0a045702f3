"""Every id that is cited is defined, and defined once."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from autoresearch_nb.workflows._shared.docs.context import CheckContext, fix
from autoresearch_nb.workflows._shared.docs.document import Document
from autoresearch_nb.workflows._shared.docs.inline import words
from autoresearch_nb.workflows._shared.docs.links import linked_from
from autoresearch_nb.workflows._shared.docs.typos import closest, numbers, typo_matches
from autoresearch_nb.workflows._shared.findings import Severity
from autoresearch_nb.workflows.converge.checks import task_numbers
from autoresearch_nb.workflows.converge.checks.id_index import (
    IdIndex,
    IdMention,
    is_home,
    is_shortened,
    key_of,
    parent_of,
)

_HISTORY = {"history", "changelog", "log"}
_ELSEWHERE = re.compile(r"://|(?<![\w-])\d{3}-[a-z]{3}|\be\.g\.")
"""A web address, another feature's folder, or the examples that spec-kit's template leaves in every list of tasks."""


def check(ctx: CheckContext) -> None:
    task_numbers.check(ctx)
    index = ctx.once(IdIndex, ctx)
    repeated = set(_duplicates(ctx, index))
    stems = Counter(_stem(key) for key in index.defined)
    for mention in index.mentions:
        key, family = index.resolve(mention.text), index.families.get(mention.family, {})
        if mention.document.path not in ctx.own or mention.document.role == "history":
            continue
        if key in index.defined:
            if mention not in repeated:
                ctx.passed("id", mention.document, mention.line)
        elif len(family) > 1 and not (mention.family == "ADR" and mention.key in ctx.once(_adr_numbers, ctx)):
            linked = linked_from(ctx, mention.document, mention.line)
            if any({mention.key, key} & ctx.once(index.defined_in, other) for other in linked):
                ctx.passed("id", mention.document, mention.line)
            else:
                _undefined(ctx, index, mention, is_ours=stems[_stem(key)] + index.parts[parent_of(mention.text)] > 0)


def _stem(key: str) -> str:
    """What the ids of one module share: FR for FR-7, and FR-APP for FR-APP-SAVE."""
    parts = key.split("-")
    return "-".join(parts[: min(2, len(parts) - 1)])


def _adr_numbers(ctx: CheckContext) -> set[str]:
    paths = ctx.authority_paths("adr", "adrs", "ADR", "decisions")
    return {f"ADR-{int(number)}" for path in paths for number in numbers(path.name)[:1]}


def _undefined(ctx: CheckContext, index: IdIndex, mention: IdMention, *, is_ours: bool) -> None:
    document, line, text = mention.document, mention.line, mention.text
    family = {each.text: each for each in index.families[mention.family].values()} if ctx.may_suggest() else {}
    is_serial = _number(mention) is not None
    meant = typo_matches(text, family)
    if not is_ours and not meant:
        return  # another module's id, or just a word with hyphens
    is_typo = len(meant) == 1
    meant = meant or [name for name in family if not is_serial and is_shortened(text, name)][:3]
    is_likely = len(meant) == 1
    meant = meant or ([] if is_serial else closest(text, family, 0.85))
    fixes = [mention.swap(name, renames=True) for name in meant]
    definitions = [family[name] for name in meant]
    if is_typo and not index.cited.get(definitions[0].key) and len(index.cited[mention.key]) > 1:
        # Everything agrees but the definition, so the slip may well be there.
        is_typo, home = False, definitions[0]
        if home.line and home.document.path in ctx.own:
            other = home.swap(text)
            fixes.insert(0, fix(f"in the definition, {other.label}", *other.edits))
    # A table that is not among the requirements may list only some.
    is_listed = all(each.style == "row" and not is_home(each) for each in family.values())
    is_past = any(_HISTORY & set(words(heading.text)) for heading in document.trail_at(line)[-1:])
    is_elsewhere = _ELSEWHERE.search(document.lines[line])
    severity: Severity = "WARN" if is_past or is_elsewhere or (is_listed and family and not is_typo) else "FAIL"
    message, against = f"`{text}` is not defined.", [each.cite() for each in definitions]
    finding = ctx.report("id-undefined", document, line, message, key=text, severity=severity, against=against)
    finding.offer(fixes, recommended=is_likely)


def _duplicates(ctx: CheckContext, index: IdIndex) -> Iterator[IdMention]:
    """Among the ids that stand in one form in one part of a document. Elsewhere the same form may be a summary."""
    series = defaultdict(list)
    for mention in index.mentions:
        if mention.style and mention.document.role != "history" and (part := _part(index, mention)) is not None:
            place = mention.document.path.rpartition("/")[0] if mention.line == 0 else mention.document.path
            series[place, part, mention.style, mention.family, mention.line == 0].append(mention)
    for mentions in series.values():
        counts = Counter(mention.key for mention in mentions)
        if sum(count for count in counts.values() if count > 1) > max(2, len(mentions) // 2):
            continue  # numbers that start again under each heading, or labels that group
        first: dict[str, int] = {}
        repeats = {at for at, mention in enumerate(mentions) if first.setdefault(mention.key, at) != at}
        for at in sorted(repeats):
            # Repeats in a row are a summary, or a numbering that starts again.
            if mentions[at].key in index.defined and repeats.isdisjoint((at - 1, at + 1)):
                yield mentions[at]
                _duplicate(ctx, index, mentions, first[mentions[at].key], at)


def _part(index: IdIndex, mention: IdMention) -> int | None:
    """The line that opens the stretch in which an id must be unique. None for a row that only cites it."""
    document = mention.document
    if mention.style == "row":
        table = document.tables_in(1, mention.line)[-1:]
        is_register = table and table[0].names[0] in ("id", "#", "req id") and is_home(mention)
        first = index.defined.get(mention.key, [mention])[0]
        return table[0].head.line if is_register and first.style == "row" and first.line > table[0].head.line else None
    if mention.style in ("task", "declared"):
        return 0
    trail = document.trail_at(mention.line)
    return max((each.line for each in trail if each.level <= 2 and each.line != mention.line), default=0)


def _number(mention: IdMention) -> int | None:
    return int(numbers(mention.text)[-1]) if mention.text[0].isupper() and mention.text[-1].isdigit() else None


def _renumbered(text: str, number: int) -> str:
    start = text.rstrip("0123456789")
    return start + str(number).zfill(len(text) - len(start))


def _is_taken(index: IdIndex, key: str, style: str) -> bool:
    """A task's id that only a list of dependencies gives is still free."""
    return any(style != "task" or each.style == style for each in index.defined.get(key, []))


def _duplicate(ctx: CheckContext, index: IdIndex, mentions: list[IdMention], earlier: int, later: int) -> None:
    mention = mentions[later]
    document, line, text = mention.document, mention.line, mention.text
    serials = [0, *map(_number, mentions), None]
    fixes = []
    if line and serials[later + 1] is not None and ctx.may_suggest():
        free = max(_number(each) or 0 for each in index.families[mention.family].values()) + 1
        # One of the two may stand just where the sequence has a gap.
        gaps = [
            (mentions[at], before + 1)
            for at in (later, earlier)
            if (before := serials[at]) is not None
            and not _is_taken(index, missing := key_of(_renumbered(text, before + 1)), mention.style)
            and (serials[at + 2] == before + 2 or (serials[at + 2] is None and missing in index.cited))
        ]
        fixes = [each.swap(_renumbered(each.text, number)) for each, number in gaps or [(mention, free)]]
    # A heading that adds to an earlier one goes on with its section, and a section's only task may be a reminder.
    is_continued = mention.style[0] == "#" and document.lines[line].startswith(
        f"{document.lines[mentions[earlier].line]} "
    )
    beside = (each for each in mentions[max(0, later - 1) : later + 2] if each is not mention)
    is_alone = all(document.heading_at(each.line) is not document.heading_at(line) for each in beside)
    severity: Severity = "WARN" if is_continued or (is_alone and mention.style == "task") else "FAIL"
    message, against = f"`{text}` is defined twice.", [mentions[earlier].cite()]
    finding = ctx.report("id-duplicate", document, line, message, key=text, severity=severity, against=against)
    finding.offer(fixes, recommended=True)


def coverage(ctx: CheckContext) -> None:
    """A table that traces nearly all ids of a kind from another document should trace them all."""
    index = ctx.once(IdIndex, ctx)
    kinds: dict[tuple[str, str], list[IdMention]] = defaultdict(list)
    for first, *_ in index.defined.values():
        kinds[_kind(first)].append(first)
    for document in ctx.documents:
        for table in document.tables:
            leads = ((row, m) for row in table.rows for m in index.by_line.get((document, row.line), [])[:1])
            cited = (m for row, m in leads if m.column < row.cells[0].end)
            traced = [index.defined[key][0] for m in cited if (key := index.resolve(m.text)) in index.defined]
            for kind, count in Counter(map(_kind, dict.fromkeys(traced))).items():
                if count >= max(3, 0.75 * len(kinds[kind])) and kind[0] != document.path:
                    _untraced(ctx, document, table.head.line, kinds[kind], count)


def _untraced(ctx: CheckContext, document: Document, line: int, definitions: list[IdMention], traced: int) -> None:
    index = ctx.once(IdIndex, ctx)
    for each in definitions:
        mentions = (*index.cited.get(each.key, []), *index.defined[each.key])
        texts = [document.lines[m.line] for m in mentions if m.document is document and m.style != "declared"]
        if any(text.lstrip().startswith("|") for text in texts) or (texts and traced < 0.9 * len(definitions)):
            ctx.passed("id-uncovered", document, line)
            continue
        name, against = each.text, [each.cite()]
        message = f"The table traces {traced} of {len(definitions)} such ids, but not `{name}`."
        severity: Severity = "WARN" if texts else "FAIL"  # the text may say why it has no row
        ctx.report("id-uncovered", document, line, message, key=name, severity=severity, against=against)


def _kind(definition: IdMention) -> tuple[str, str]:
    """Its file, and its prefix or, for an id in words, the part of the file that it is in."""
    trail = [heading.text for heading in definition.document.trail_at(definition.line) if heading.level == 2]
    return definition.document.path, "".join(trail) if definition.style == "declared" else definition.family
