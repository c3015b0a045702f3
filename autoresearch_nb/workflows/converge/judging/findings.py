"""A judgement joins the rules' review. Whatever a model proposes is a decision, with edits that fit today's text."""

import re
from collections.abc import Mapping

from autoresearch_nb._util.disk import digest
from autoresearch_nb.workflows._shared.docs.document import Document
from autoresearch_nb.workflows._shared.docs.records import Module
from autoresearch_nb.workflows._shared.findings import Edit, Finding, Fix, with_ids
from autoresearch_nb.workflows.converge.checks import deviations
from autoresearch_nb.workflows.converge.judging.brief import GUESSES, Revision
from autoresearch_nb.workflows.converge.records import Advice, Change, Judgement, Proposal, Review
from autoresearch_nb.workflows.converge.reviews.reviewer import within_authority


def _in_common(a: str, b: str) -> int:
    return next((at for at, (x, y) in enumerate(zip(a, b, strict=False)) if x != y), min(len(a), len(b)))


def _edit(change: Change, document: Document) -> Edit | None:
    """None if its place is gone, or what it adds is there already."""
    places = list(re.finditer(r"(?:\r\n|\r|\n)".join(map(re.escape, change.old.split("\n"))), document.text))
    new = re.sub(r"\r\n|\r|\n", document.newline, change.new)
    if len(places) != 1 or (places[0][0] in new and new in document.text):
        return None
    # Without the words that only mark its place, it stays clear of other fixes on the same line.
    old = places[0][0]
    head = _in_common(old, new)
    tail = _in_common(old[head:][::-1], new[head:][::-1])
    at = places[0].start() + head
    return Edit(path=change.path, at=at, old=old[head : len(old) - tail], new=new[head : len(new) - tail])


def _fix(proposal: Proposal, documents: Mapping[str, Document]) -> Fix | None:
    edits = [edit for change in proposal.changes if (edit := _edit(change, documents[change.path]))]
    if len(edits) < len(proposal.changes):
        return None
    content = digest(proposal.model_dump_json(include={"changes"}).encode())
    return Fix(label=" ".join(proposal.label.split()), edits=edits, why=proposal.why, digest=content)


def _advised(finding: Finding, advice: Advice | None, documents: Mapping[str, Document]) -> Finding:
    if advice is None or finding.severity != "FAIL" or finding.kind == "MECHANICAL":
        return finding
    if advice.false_alarm and finding.rule in GUESSES:
        message = f"{finding.message} The model disagrees: {advice.false_alarm}"
        return finding.model_copy(update={"severity": "WARN", "message": message})
    finding = finding.model_copy()
    if fixes := [fix for proposal in advice.fixes if (fix := _fix(proposal, documents))]:
        finding.offer([*fixes, *finding.fixes], recommended=bool(fixes[0].why))
    return finding


def joined(
    review: Review,
    module: Module,
    judgement: Judgement,
    documents: Mapping[str, Document],
    texts: Mapping[str, str],
    instructions: str,
) -> Review:
    own = []
    for finding in Revision(judgement, texts).findings:
        finding.kind, document = "DECISION", documents[finding.path]
        notes = deviations.justifications(document) if finding.severity == "FAIL" else []
        own.append(deviations.reconsidered(finding, document, notes))
    own.sort(key=lambda finding: (finding.path, finding.line))
    judged = [path for path in module.documents if path not in judgement.skipped] if instructions else []
    faulty = {finding.path for finding in own}
    own += with_ids((Finding(rule="review", severity="PASS", path=p, line=1), "") for p in judged if p not in faulty)
    # Where a model has looked for contradictions, the rules' "may conflict" has nothing to add.
    covered = judged if "[contradiction]" in instructions else []
    kept = (f for f in review.findings if not (f.rule == "conflict" and f.severity == "WARN" and f.path in covered))
    findings = [_advised(each, judgement.advice.get(each.id), documents) for each in (*kept, *own)]
    findings = [each if each.severity == "FAIL" else within_authority(each, module) for each in findings]
    total = review.total + (len(module.documents) if instructions else 0)
    return review.model_copy(update={"findings": findings, "checked": review.checked + len(judged), "total": total})
