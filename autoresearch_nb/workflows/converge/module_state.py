"""One module's loop: its latest review, its counters, and what the user has answered."""

import re
from collections import Counter
from dataclasses import dataclass, field

from autoresearch_nb.workflows._shared.docs.records import Module
from autoresearch_nb.workflows._shared.findings import Finding, Fix
from autoresearch_nb.workflows.converge.checks.deviations import justified
from autoresearch_nb.workflows.converge.records import Decision, FixPlan, Judgement, Review

ROUNDS_TO_ESCALATE = 2
ROUNDS_TO_STALL = 3
_TO_APPLY = ("fix", "because")
_LINE = re.compile(r":\d+(?=, change)")


@dataclass
class ModuleState:
    module: Module
    review: Review = field(default_factory=Review)
    first_review: Review | None = None
    is_due: bool = True
    """Whether its documents may have changed since the review."""
    earlier: Review | None = None
    """The review from before a round whose effect is not settled yet."""
    rounds: int = 0
    stalled: int = 0
    tries: Counter[str] = field(default_factory=Counter)
    harmful: set[str] = field(default_factory=set)
    """Findings whose fixes were in a round that was reverted."""
    insisted: bool = False
    answers: dict[str, Decision] = field(default_factory=dict)
    pending: set[str] = field(default_factory=set)
    """Answers that have still to be applied."""
    judgements: list[Judgement] = field(default_factory=list)
    may_be_mended: bool = False
    """Whether the user may have put something right that the documents do not show, such as the code."""

    @property
    def judgement(self) -> Judgement | None:
        return None if self.review.judgement is None else self.judgements[self.review.judgement]

    def restart(self) -> None:
        self.is_due, self.earlier, self.rounds, self.stalled, self.tries = True, None, 0, 0, Counter()

    def reopen(self) -> None:
        self.restart()
        self.may_be_mended = True
        self.answers = {name: answer for name, answer in self.answers.items() if answer.choice == "because"}
        self.pending &= self.answers.keys()

    def redo(self, findings: set[str]) -> None:
        """Their fixes were never written and no longer fit, so they are made again, with the user's choices."""
        self.pending |= {name for name in findings & self.answers.keys() if self.answers[name].choice in _TO_APPLY}
        self.tries = Counter({name: tries for name, tries in self.tries.items() if name not in findings})

    def take_answer(self, finding: Finding, answer: Decision) -> None:
        self.answers[finding.id] = answer
        self.pending |= {finding.id} if answer.choice in _TO_APPLY else set()
        self.stalled = 0  # it counts the rounds that the loop makes by itself
        self.is_due |= answer.choice != "leave"
        self.may_be_mended |= answer.choice == "edited"

    def take_review(self, review: Review) -> None:
        """A round stands unless it raised the FAILs, in which case `earlier` is kept for the revert."""
        self.review, self.first_review, self.is_due = review, self.first_review or review, False
        self.may_be_mended &= self.awaits_choices
        if self.earlier is not None:
            is_stricter = self.earlier.judgement is None and review.judgement is not None  # a model has joined
            uncaused = self.judgement.uncaused if self.judgement else []
            before, now = (sum(f.id not in uncaused for f in self.fails_in(each)) for each in (self.earlier, review))
            if now <= before or self.insisted or is_stricter:
                self.earlier, self.stalled = None, 0 if now < before else self.stalled + 1

    def count_round(self, plan: FixPlan, done: set[str]) -> None:
        # A fix that had to wait for another is not a try, unless nothing at all could be done.
        tried = {change.finding for change in plan.changes} or {finding.id for finding, _ in self.fixes}
        self.tries.update(tried)
        self.insisted = not done or bool(done & self.pending & self.harmful)
        self.pending -= tried | {finding.id for finding, _ in self.reasons}
        self.earlier, self.rounds, self.is_due = self.review, self.rounds + 1, True

    def has_survived(self, finding: Finding) -> bool:
        return self.tries[finding.id] >= ROUNDS_TO_ESCALATE

    def classed(self, finding: Finding) -> Finding:
        """As the loop classes it."""
        answer = self.answers.get(finding.id)
        if finding.severity == "FAIL" and answer and answer.choice == "because":
            return justified(finding, answer.text)
        is_stuck = finding.id in self.harmful or self.has_survived(finding)
        return finding.model_copy(update={"kind": "DECISION"}) if is_stuck and finding.kind == "MECHANICAL" else finding

    @property
    def findings(self) -> list[Finding]:
        return [self.classed(finding) for finding in self.review.findings]

    def fails_in(self, review: Review) -> list[Finding]:
        return [finding for finding in map(self.classed, review.findings) if finding.severity == "FAIL"]

    @property
    def fails(self) -> list[Finding]:
        return self.fails_in(self.review)

    @property
    def awaits_choices(self) -> bool:
        """Whether a round is still to apply what the user chose."""
        return any(each.id in self.pending for each in self.review.findings if each.severity == "FAIL")

    @property
    def has_regressed(self) -> bool:
        return self.earlier is not None and not self.is_due

    def is_left(self, finding: Finding) -> bool:
        return finding.id in self.answers and self.answers[finding.id].choice == "leave"

    @property
    def kept(self) -> list[Finding]:
        """What the user has left, or called deliberate."""
        return [each for each in self.findings if self.is_left(each) or each.kind == "JUSTIFIED_DEVIATION"]

    @property
    def decisions(self) -> list[Finding]:
        return [finding for finding in self.fails if finding.kind != "MECHANICAL" and not self.is_left(finding)]

    @property
    def fixes(self) -> list[tuple[Finding, Fix]]:
        """For its next round: the user's choices first."""
        fails = self.fails
        asked = [(finding, self.answers[finding.id]) for finding in fails if finding.id in self.pending]
        chosen = [(finding, fix) for finding, answer in asked for fix in finding.fixes if _is_chosen(fix, answer)]
        return chosen + [(finding, finding.fixes[0]) for finding in fails if finding.kind == "MECHANICAL"]

    @property
    def reasons(self) -> list[tuple[Finding, str]]:
        fails = (each for each in self.review.findings if each.severity == "FAIL" and each.id in self.pending)
        return [(finding, answer.text) for finding in fails if (answer := self.answers[finding.id]).choice == "because"]


def _is_chosen(fix: Fix, answer: Decision) -> bool:
    """A fix that was chosen is still that fix when an edit has moved its line, but not when a model has reworded it."""
    return fix.digest == answer.digest and _LINE.sub("", fix.label, count=1) == _LINE.sub("", answer.text, count=1)
