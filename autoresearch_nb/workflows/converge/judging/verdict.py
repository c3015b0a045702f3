"""A model's reply, and the facts in it that code checks: quotes, ids, and that each fix fits its document."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

from pydantic import BaseModel, Field

from autoresearch_nb._util.text import shorten
from autoresearch_nb.engine.effects import ProjectAccess
from autoresearch_nb.engine.forms import Evidence
from autoresearch_nb.models.citations import Citation, verify
from autoresearch_nb.project.secrets import PLACEHOLDER
from autoresearch_nb.workflows._shared.docs import authority
from autoresearch_nb.workflows._shared.docs.records import Module
from autoresearch_nb.workflows._shared.findings import Finding, with_ids
from autoresearch_nb.workflows.converge.judging.brief import Brief
from autoresearch_nb.workflows.converge.records import Advice, Judgement, Proposal

_MOST_OBJECTIONS = 20
_UNFOUNDED = "(A quote that the model gave for this was not found.)"


class Fault(BaseModel):
    id: str = Field(default="", max_length=100, description="Only to restate one of your earlier findings.")
    rule: str = Field(max_length=60, description="The name in brackets of the check that it breaks, or a short one.")
    severity: Literal["FAIL", "WARN"]
    message: str = Field(max_length=2000, description="What is wrong and why it matters, for an author who is busy.")
    quotes: list[Citation] = Field(
        min_length=1,
        max_length=12,
        description="First the line to mend, then the lines of documents or code against it.",
    )
    fixes: list[Proposal] = Field(default=[], max_length=4, description="Alternatives, with the best first.")


class Verdict(BaseModel):
    findings: list[Fault] = Field(max_length=200)
    advice: list[Advice] = Field(default=[], max_length=200, description="On the program's findings.")
    resolved: list[str] = Field(default=[], description="The ids of your earlier findings that no longer hold.")
    skipped: list[str] = Field(default=[], description="The paths of any documents that you could not review.")


@dataclass(frozen=True)
class Checker:
    """Holds verdicts to the documents as they were shown, and to the project's files."""

    module: Module
    brief: Brief
    project: ProjectAccess
    earlier: Sequence[Finding]
    """The model's open findings."""
    reported: Sequence[Finding]
    """The rules' findings that it was shown."""

    def objection(self, verdict: Verdict) -> str:
        return "; ".join(list(dict.fromkeys(self._objections(verdict)))[:_MOST_OBJECTIONS])

    def _objections(self, verdict: Verdict) -> Iterator[str]:
        own, reported = {each.id for each in self.earlier}, {each.id for each in self.reported}
        named = [*verdict.resolved, *(fault.id for fault in verdict.findings if fault.id)]
        yield from (f"{name} is none of your earlier findings" for name in named if name not in own)
        yield from (f"{a.id} is none of the program's findings" for a in verdict.advice if a.id not in reported)
        yield from (f"{path} is not under review" for path in verdict.skipped if path not in self.module.documents)
        for fault in verdict.findings:
            yield from self._evidence(fault)[1]
        for fixes in [*(fault.fixes for fault in verdict.findings), *(advice.fixes for advice in verdict.advice)]:
            yield from filter(None, map(self._misfit, fixes))

    def _evidence(self, fault: Fault) -> tuple[list[Evidence], list[str]]:
        """The true quotes, led by one from a document under review, and what is wrong with the others."""
        found, problems = [], []
        for citation in fault.quotes:
            if (text := self.brief.texts.get(citation.path)) is None:
                continue
            # In a dry run the text is not the file's, so it is searched here. A miscounted line does no harm.
            words = r"\s+".join(map(re.escape, citation.quote.split()))
            lines = [text.count("\n", 0, each.start()) + 1 for each in re.finditer(words, text)] if words else []
            if lines:
                line = min(lines, key=lambda number: abs(number - citation.line))
                found.append(Evidence(path=citation.path, line=line, quote=shorten(text.split("\n")[line - 1], 400)))
            else:
                problems.append(f"{shorten(citation.quote, 80)!r} is not in {citation.path}")
        if others := [citation for citation in fault.quotes if citation.path not in self.brief.texts]:
            true, false = verify(self.project, others)
            found, problems = found + true, problems + false
        if not any(citation.path in self.module.documents for citation in fault.quotes):
            problems.append(f"{shorten(fault.message, 60)!r} quotes no document that is under review")
        return sorted(dict.fromkeys(found), key=lambda side: not self.may_change(side.path)), problems

    def may_change(self, path: str) -> bool:
        is_history = authority.role(path) == "record" and self.module.profile != "adr"
        return path in self.module.documents and not is_history

    def _misfit(self, proposal: Proposal) -> str:
        places = []
        for change in proposal.changes:
            if not self.may_change(change.path):
                return f"a fix may not change {change.path}"
            text, old = self.brief.texts[change.path], shorten(change.old, 80)
            if PLACEHOLDER in change.old + change.new:
                return f"the fix of {old!r} must keep clear of what is {PLACEHOLDER}"
            if (count := text.count(change.old)) != 1:
                return f"{old!r} must occur once in {change.path}, and occurs {count} times"
            if change.old == change.new:
                return f"the fix of {old!r} changes nothing"
            places.append((change.path, at := text.index(change.old), at + len(change.old)))
        is_tangled = any(a[0] == b[0] and b[1] < a[2] for a, b in pairwise(sorted(places)))
        return f"the changes of {proposal.label!r} overlap" if is_tangled else ""

    def _finding(self, fault: Fault) -> tuple[Finding, str]:
        sides, problems = self._evidence(fault)
        own = [side for side in sides if side.path in self.module.documents]
        named = [citation.path for citation in fault.quotes if citation.path in self.module.documents]
        place = own[0] if own else Evidence(path=[*named, *self.module.documents][0], line=0)
        finding = Finding(
            rule=fault.rule.strip("[] ") or "review",
            severity=fault.severity,
            path=place.path,
            line=place.line,
            message=fault.message,
            sides=sides,
        )
        if problems:
            finding.severity, finding.message = "WARN", f"{fault.message} {_UNFOUNDED}"
        return finding, f"model {place.quote}"

    def judgement(
        self, before: Judgement, verdicts: Sequence[Verdict], changed: Collection[tuple[str, int]]
    ) -> Judgement:
        """What still stands of the one `before`, and what is true in the verdicts."""
        resolved = {name for verdict in verdicts for name in verdict.resolved}
        findings = {each.id: each for each in self.earlier if each.id not in resolved}
        advice = before.advice | {each.id: Advice(id=each.id) for each in self.reported if each.id not in before.advice}
        advice |= {each.id: each for verdict in verdicts for each in verdict.advice}
        known, seen = {each.id for each in self.earlier}, set[frozenset[Evidence]]()
        for verdict in verdicts:
            elsewhere = set(seen)  # two parts may report one contradiction, each from its own side
            for fault in verdict.findings:
                finding, key = self._finding(fault)
                if finding.sides[1:] and frozenset(finding.sides) in elsewhere:
                    continue
                seen.add(frozenset(finding.sides))
                finding.id = fault.id if fault.id in known else _new_id(finding, key, findings)
                findings[finding.id], advice[finding.id] = finding, Advice(id=finding.id, fixes=fault.fixes)
        for name, each in advice.items():
            advice[name] = each.model_copy(update={"fixes": [fix for fix in each.fixes if not self._misfit(fix)]})
        skipped = {*(before.skipped if self.brief.is_follow_up else ()), *(p for v in verdicts for p in v.skipped)}
        failed = {each.id for each in self.earlier if each.severity == "FAIL"}
        new = (each for each in findings.values() if each.id not in failed)
        return Judgement(
            read=self.brief.read,
            findings=list(findings.values()),
            advice=advice,
            skipped=[path for path in self.module.documents if path in skipped],
            uncaused=[each.id for each in new if not any((side.path, side.line) in changed for side in each.sides)],
        )


def _new_id(finding: Finding, key: str, taken: Collection[str]) -> str:
    name = with_ids([(finding, key)])[0].id
    return _new_id(finding, f"{key}+", taken) if name in taken else name
