"""Where a convergence stands: each module's review and counters, and the record of its rounds."""

import re
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from autoresearch_nb._util.text import counted, join
from autoresearch_nb.engine.events import Event, Finished, Refused, Reopened
from autoresearch_nb.engine.state import State
from autoresearch_nb.engine.status import Status
from autoresearch_nb.workflows._shared.findings import Finding, Fix
from autoresearch_nb.workflows.converge import events, records
from autoresearch_nb.workflows.converge.checks.deviations import justified
from autoresearch_nb.workflows.converge.files import Files
from autoresearch_nb.workflows.converge.modules import is_form
from autoresearch_nb.workflows.converge.options import ConvergeOptions
from autoresearch_nb.workflows.converge.records import AppliedFix, Decision, FixPlan, Module, Patch, Review

ROUNDS_TO_ESCALATE = 2
ROUNDS_TO_STALL = 3
_MOST_LOGGED = 30
_LINE = re.compile(r":\d+(?=, change)")


@dataclass
class Round:
    number: int
    fails: int = 0
    warns: int = 0
    checked: int = 0
    total: int = 0
    note: str = ""
    plans: dict[str, FixPlan] = field(default_factory=dict)
    """What was written and still stands, by module."""
    changes: list[AppliedFix] = field(default_factory=list)
    chosen: set[str] = field(default_factory=set)
    """The findings that the user had decided."""

    @property
    def fixes(self) -> int:
        return len({change.finding for change in self.changes} - self.chosen)

    @property
    def decisions(self) -> int:
        return len({change.finding for change in self.changes} & self.chosen)


@dataclass
class ModuleState:
    """One module's loop."""

    module: Module
    review: Review = field(default_factory=Review)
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

    def reopen(self) -> None:
        self.is_due, self.earlier, self.rounds, self.stalled, self.tries = True, None, 0, 0, Counter()
        self.answers = {name: answer for name, answer in self.answers.items() if answer.choice == "because"}

    def take_review(self, review: Review) -> None:
        """A round stands unless it raised the FAILs, in which case `earlier` is kept for the revert."""
        self.review, self.is_due = review, False
        if self.earlier is not None:
            before, now = len(self.fails_in(self.earlier)), len(self.fails)
            if now <= before or self.insisted:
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
    def has_regressed(self) -> bool:
        return self.earlier is not None and not self.is_due

    def is_left(self, finding: Finding) -> bool:
        return finding.id in self.answers and self.answers[finding.id].choice == "leave"

    @property
    def decisions(self) -> list[Finding]:
        return [finding for finding in self.fails if finding.kind != "MECHANICAL" and not self.is_left(finding)]

    @property
    def fixes(self) -> list[tuple[Finding, Fix]]:
        """For its next round: the user's choices first."""
        fails = self.fails
        asked = [(finding, self.answers[finding.id].text) for finding in fails if finding.id in self.pending]
        chosen = [(finding, fix) for finding, label in asked for fix in finding.fixes if _is_same(fix.label, label)]
        return chosen + [(finding, finding.fixes[0]) for finding in fails if finding.kind == "MECHANICAL"]

    @property
    def reasons(self) -> list[tuple[Finding, str]]:
        fails = (each for each in self.review.findings if each.severity == "FAIL" and each.id in self.pending)
        return [(finding, answer.text) for finding in fails if (answer := self.answers[finding.id]).choice == "because"]


def _is_same(label: str, other: str) -> bool:
    """A fix that was chosen is still that fix when an edit has moved its line."""
    return _LINE.sub("", label, count=1) == _LINE.sub("", other, count=1)


def _faults(review: Review) -> set[str]:
    return {finding.id for finding in review.findings if finding.severity != "PASS"}


class ConvergeState(State[ConvergeOptions]):
    def __init__(self, options: ConvergeOptions) -> None:
        super().__init__(options)
        self.paths, self.dry_run = options.paths, options.dry_run
        self.opened: events.ModulesFound | None = None
        self.module_states: dict[str, ModuleState] = {}
        self.rounds: list[Round] = []
        self.decided: list[tuple[Finding, Decision]] = []
        self.diffs: dict[str, str] = {}
        self.left: dict[str, str] = {}
        self.verdicts: dict[str, records.SectionVerdict] = {}
        self.refusal = ""
        """Why the last review could not be made."""
        self.wants_undo = self.is_undone = self._is_mid_round = False

    @property
    def name(self) -> str | None:
        if not self.paths:
            return None
        names = self.paths if is_form(self.paths) else [Path(path).name for path in self.paths]
        return " ".join(names) if len(names) <= 3 else f"{names[0]} and {len(names) - 1} more"

    @property
    def ending(self) -> tuple[Status, str] | None:
        return None if self.wants_undo else super().ending

    @property
    def should_persist(self) -> bool:
        return bool(self.rounds)

    @property
    def can_chain(self) -> bool:
        return not self.is_undone

    @property
    def inputs(self) -> dict[str, str]:
        reviews = () if self.dry_run or self.is_undone else (each.review for each in self.module_states.values())
        return {str(self.options.repo / path): was for review in reviews for path, was in review.read.items()}

    @property
    def modules(self) -> list[Module]:
        return [each.module for each in self.module_states.values()]

    @property
    def fails(self) -> list[Finding]:
        return [finding for each in self.module_states.values() for finding in each.fails]

    @property
    def patches(self) -> list[Patch]:
        return [patch for each in self.rounds for plan in each.plans.values() for patch in plan.patches]

    def files(self) -> Files:
        return Files(self.options.repo, self.patches, dry_run=self.dry_run)

    @property
    def findings(self) -> list[tuple[str, Finding]]:
        """Each after the name of its module."""
        found = [(name, finding) for name, each in self.module_states.items() for finding in each.findings]
        plans = ((name, plan) for each in self.rounds for name, plan in each.plans.items())
        return found + [(name, finding) for name, plan in plans for finding in plan.elsewhere]

    def may_go_on(self, module_state: ModuleState) -> bool:
        # A command reads the files on disk, so it cannot see what a dry run has changed.
        most = min(1, self.options.max_rounds) if self.is_blind else self.options.max_rounds
        return module_state.rounds < most and module_state.stalled < ROUNDS_TO_STALL

    @property
    def is_blind(self) -> bool:
        return self.dry_run and self.options.reviewer.kind == "command"

    def apply(self, event: Event) -> None:
        match event:
            case events.Located():
                self.paths, self.dry_run = event.paths, event.dry_run
            case events.ModulesFound():
                self.opened, self.module_states = event, {module.name: ModuleState(module) for module in event.modules}
                documents = counted(sum(len(module.documents) for module in event.modules), "document")
                self.log.append(f"{documents} in {counted(len(event.modules), 'module')}, reviewed by {event.review}")
            case events.Reviewed():
                self._reviewed(event)
            case events.Fixed():
                self._fixed(event)
            case events.Reverted():
                self._reverted(event)
            case events.Decided():
                self._decided(event)
            case Reopened():
                self.is_undone, self.refusal = False, ""
                for module_state in self.module_states.values():
                    module_state.reopen()
            case events.UndoAsked():
                self.wants_undo = True
            case events.Undone():
                self._undone(event)
            case Refused():
                self.refusal = event.reason

    def _score(self, entry: Round) -> None:
        severities = [finding.severity for _, finding in self.findings]
        entry.fails, entry.warns = severities.count("FAIL"), severities.count("WARN")
        entry.checked = sum(each.review.checked for each in self.module_states.values())
        entry.total = sum(each.review.total for each in self.module_states.values())

    def _reviewed(self, event: events.Reviewed) -> None:
        self.refusal, self.verdicts, differs = "", self.verdicts | event.verdicts, not self.rounds
        for name, review in event.reviews.items():
            differs |= _faults(review) != _faults(self.module_states[name].review)
            self.module_states[name].take_review(review)
        if not self._is_mid_round:
            if not differs:
                return
            self.rounds.append(Round(len(self.rounds), note="reviewed again" if self.rounds else "baseline"))
        entry, self._is_mid_round = self.rounds[-1], False
        self._score(entry)
        title = f"Round {entry.number}" if entry.number else "Baseline"
        self.log.append(f"{title}: {entry.fails} FAIL, {entry.warns} WARN; checked {entry.checked} of {entry.total}")

    def _record_writes(self, outcome: records.WriteResult) -> None:
        self.diffs = {path: diff for path, diff in (self.diffs | outcome.diffs).items() if diff}
        self.left = {path: why for path, why in self.left.items() if path not in outcome.diffs} | outcome.left
        self.log += [f"{path} was left alone: {why}" for path, why in outcome.left.items()]

    def _fixed(self, event: events.Fixed) -> None:
        entry, left = Round(len(self.rounds)), event.outcome.left
        for name, plan in event.plans.items():
            module_state = self.module_states[name]
            changes = [change for change in plan.changes if change.path not in left]
            done = {change.finding for change in changes}
            entry.plans[name] = plan.model_copy(update={"patches": [p for p in plan.patches if p.path not in left]})
            entry.changes += changes
            entry.chosen |= module_state.pending
            module_state.count_round(plan, done)
            if self.is_blind:
                rest = [finding for finding in module_state.review.findings if finding.id not in done]
                module_state.review = module_state.review.model_copy(update={"findings": rest})
                module_state.earlier, module_state.is_due = None, False
        self._score(entry)
        self.rounds.append(entry)
        self._is_mid_round = not self.is_blind
        self.log += [f"{change.path}:{change.line}: {change.what}" for change in entry.changes[:_MOST_LOGGED]]
        self._record_writes(event.outcome)

    def _reverted(self, event: events.Reverted) -> None:
        entry = self.rounds[-1]
        for name in event.modules:
            module_state, plan = self.module_states[name], entry.plans.pop(name)
            assert module_state.earlier is not None
            module_state.review, module_state.earlier = module_state.earlier, None
            module_state.is_due = any(patch.path in event.outcome.left for patch in plan.patches)
            # The loop stops here, and whatever it would have fixed by itself goes to the user.
            module_state.harmful |= {finding.id for finding, _ in module_state.fixes}
            module_state.harmful |= {change.finding for change in plan.changes}
            entry.changes = [change for change in entry.changes if change.finding not in module_state.harmful]
        entry.note = f"raised FAILs to {entry.fails}, so {join(event.modules)} was reverted"
        self.log.append(f"Round {entry.number} {entry.note}")
        self._record_writes(event.outcome)
        self._score(entry)

    def _decided(self, event: events.Decided) -> None:
        for module_state in self.module_states.values():
            for finding in module_state.decisions:
                if answer := event.answers.get(finding.id):
                    module_state.answers[finding.id] = answer
                    self.decided.append((finding, answer))
                    module_state.pending |= {finding.id} if answer.choice in ("fix", "because") else set()
                    module_state.stalled = 0  # it counts the rounds that the loop makes by itself
                    module_state.is_due |= answer.choice != "leave"  # it may have been edited during the wait

    def _undone(self, event: events.Undone) -> None:
        left, restored = event.outcome.left, counted(len(event.outcome.diffs), "file")
        for entry in self.rounds:
            plans = entry.plans.items()
            entry.plans = {name: FixPlan(patches=[p for p in plan.patches if p.path in left]) for name, plan in plans}
        self._record_writes(event.outcome)
        kept = f" {join(list(left))} could not be: see changes.diff." if left else ""
        self.wants_undo, self.is_undone = False, True
        self.finished = Finished(status=Status.BOUNDED, reason=f"Undone: {restored} restored.{kept}")
