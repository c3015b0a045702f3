"""What a check finds."""

from dataclasses import dataclass, field
from enum import StrEnum

from autoresearch_nb._util.markup import printable
from autoresearch_nb._util.text import counted
from autoresearch_nb.engine.forms import Evidence
from autoresearch_nb.engine.ledgers import Ledger, ledger
from autoresearch_nb.engine.report import Block, Note, Section, Table
from autoresearch_nb.workflows.probe.living.claims import Claim, Support


class Outcome(StrEnum):
    """The worst first."""

    CONTRADICTED = "contradicted"
    CHANGED = "changed"
    TO_DO = "to do"
    ACCEPTED = "accepted"
    DONE = "done"
    HOLDS = "holds"
    NO_EVIDENCE = "no evidence"

    @property
    def fails(self) -> bool:
        return self in (Outcome.CONTRADICTED, Outcome.CHANGED)


@dataclass(frozen=True)
class Finding:
    outcome: Outcome
    reason: str = ""
    was: Evidence | None = None
    now: Evidence | None = None


@dataclass(frozen=True)
class Verdict:
    claim: Claim
    findings: list[Finding]
    supports: list[Support]
    """As they are now, which is what accepting records."""

    @property
    def is_outdated(self) -> bool:
        """Whether it rests on other lines than those on record. Where they stand does not count."""
        now, before = ({(s.relation, s.fact.at.quote) for s in each} for each in (self.supports, self.claim.supports))
        return now != before

    @property
    def worst(self) -> Finding:
        return min(self.findings, key=lambda each: [*Outcome].index(each.outcome), default=Finding(Outcome.NO_EVIDENCE))


@dataclass(frozen=True, repr=False)
class Check:
    topic: str
    verdicts: list[Verdict]
    notes: list[str] = field(default_factory=list)

    @property
    def ok(self) -> bool:
        return not any(each.worst.outcome.fails for each in self.verdicts)

    def __bool__(self) -> bool:
        return self.ok

    @property
    def title(self) -> str:
        outcomes = [each.worst.outcome for each in self.verdicts]
        counts = ", ".join(f"{outcome}: {outcomes.count(outcome)}" for outcome in Outcome if outcome in outcomes)
        whole = counted(len(outcomes), "statement") + f" ({counts})" * bool(counts)
        return f"{'Passed' if self.ok else 'Failed'}. {whole}."

    @property
    def _ordered(self) -> list[Verdict]:
        return sorted(self.verdicts, key=lambda each: [*Outcome].index(each.worst.outcome))

    @property
    def frame(self) -> Ledger:
        rows = (
            (v.claim.id, v.claim.in_context, str(f.outcome), f.outcome.fails, f.reason, _shown(f.was), _shown(f.now))
            for v in self._ordered
            for f in [v.worst]
        )
        return ledger("id statement status fails:bool reason was now", rows)

    @property
    def sections(self) -> list[Section]:
        frame = self.frame
        failing, others = (frame[wanted].drop(columns="fails") for wanted in (frame["fails"], ~frame["fails"]))
        blocks: list[Block] = [Table(failing, "Nothing."), *map(Note, self.notes)]
        return [
            Section("To look at", blocks, len(failing), expanded=True),
            Section("The others", [Table(others, "None.")], len(others)),
        ]

    def to_dict(self) -> dict[str, object]:
        return {"ok": self.ok, "topic": self.topic, "notes": self.notes, "statements": self.frame.to_dict("records")}

    def __repr__(self) -> str:
        lines = [f"check: {self.topic}"]
        for verdict in self._ordered:
            worst = verdict.worst
            if worst.outcome not in (Outcome.HOLDS, Outcome.NO_EVIDENCE):
                label = worst.outcome.upper() if worst.outcome.fails else worst.outcome
                lines.append(f"{label} {verdict.claim.id}: {verdict.claim.in_context}")
            for each in [each for each in verdict.findings if each.outcome.fails] or [worst] * bool(worst.reason):
                places = (f"{name} {_shown(at)}" for name, at in (("was", each.was), ("now", each.now)) if at)
                lines += (f"    {line}" for line in (each.reason, *places))
        return printable("\n".join([*lines, self.title, *self.notes]))


def _shown(at: Evidence | None) -> str:
    return f"{at}  {at.quote}".strip() if at else ""
