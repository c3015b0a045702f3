"""Checks documents against each other and against the code. It needs no model."""

from collections.abc import Callable, Sequence
from fnmatch import fnmatchcase

from autoresearch_nb.project.secrets import redact
from autoresearch_nb.workflows._shared.docs import authority, links
from autoresearch_nb.workflows._shared.docs.context import CheckContext, fix
from autoresearch_nb.workflows._shared.docs.document import Document
from autoresearch_nb.workflows._shared.docs.files import Files
from autoresearch_nb.workflows._shared.docs.records import Module
from autoresearch_nb.workflows._shared.findings import Finding, with_ids
from autoresearch_nb.workflows.learn.checks import past
from autoresearch_nb.workflows.learn.checks.code import Code
from autoresearch_nb.workflows.learn.checks.mentions import Mention, is_rst, mentions
from autoresearch_nb.workflows.learn.checks.references import Judge, Stale, parts_of
from autoresearch_nb.workflows.learn.checks.sphinx import Site

_LINKS = ("file", "page", "label")


def is_of_the_past(path: str) -> bool:
    """A changelog or a record of a decision is right to use the names of its day."""
    name = path.rpartition("/")[2].lower()
    return authority.role(path) in ("history", "record", "adr") or name.startswith(("deprecat", "upgrade"))


def _is_a_site_builders(finding: Finding, target: str) -> bool:
    """A heading in a page that includes others, or a target with a placeholder in it."""
    return "|" in target or (finding.rule == "anchor" and finding.severity == "WARN" and not finding.recommended)


def check(
    files: Files, chosen: Sequence[str], every: Sequence[str], ignore: Sequence[str], check_stop: Callable[[], None]
) -> list[Finding]:
    markdown = [path for path in chosen if not is_rst(path)]
    others = [path for path in every if not is_rst(path) and path not in chosen]
    ctx = CheckContext(Module(name="", folder="", profile="", documents=markdown, context=others), files, check_stop)
    links.check(ctx)
    ctx.findings = [(each, key) for each, key in ctx.findings if not _is_a_site_builders(each, key)]
    ctx.own |= {path: files.document(path) for path in chosen}
    code, found = Code(files.root, files.new), {document: mentions(document) for document in ctx.own.values()}
    words = {part for listed in found.values() for mention in listed for part in parts_of(mention.text)}
    judge = Judge(code, past.recall(files.root, words - code.names), found)
    site = Site(code, [files.document(path) for path in every])
    for document, listed in found.items():
        check_stop()
        faults: dict[str, list[tuple[Mention, Stale]]] = {}
        for mention in listed:
            is_link = mention.kind in _LINKS
            if (is_link or not is_of_the_past(document.path)) and (
                stale := (site if is_link else judge).stale(document, mention)
            ):
                faults.setdefault(stale.text, []).append((mention, stale))
        for places in faults.values():
            _report(ctx, document, places)
    kept = [(each, key) for each, key in ctx.findings if not any(fnmatchcase(key, glob) for glob in ignore)]
    for finding, _ in kept:
        finding.sides = [side.model_copy(update={"quote": redact(side.quote)}) for side in finding.sides]
    return with_ids(kept)


def _report(ctx: CheckContext, document: Document, places: list[tuple[Mention, Stale]]) -> None:
    """One finding for a name in a document, whose fixes reach every mention of it."""
    first, stale = min(places, key=lambda place: place[1].severity)
    others = sorted({mention.line for mention, _ in places} - {first.line})
    against = [document.cite(line) for line in others[:20]]
    finding = ctx.report(
        stale.rule, document, first.line, stale.message, key=stale.text, severity=stale.severity, against=against
    )
    starts = {(mention.line, mention.column + mention.text.rfind(stale.text)) for mention, _ in places}
    fixes = [
        fix(f"change `{stale.text}` to `{new}`", *(document.edit(*start, stale.text, new) for start in sorted(starts)))
        for new in stale.meant
    ]
    finding.offer(fixes, recommended=stale.is_renamed)
