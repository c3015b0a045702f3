"""Where a convergence stands: each module's review and counters, and the record of its rounds."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from autoresearch_nb._util.text import counted, join
from autoresearch_nb.engine.events import Event, Finished, Refused, Reopened
from autoresearch_nb.engine.state import State
from autoresearch_nb.engine.status import Status
from autoresearch_nb.workflows._shared.docs.files import Files
from autoresearch_nb.workflows._shared.docs.records import Module, Patch, Survey, WriteResult
from autoresearch_nb.workflows._shared.findings import Finding
from autoresearch_nb.workflows.converge import events
from autoresearch_nb.workflows.converge.module_state import ROUNDS_TO_STALL, ModuleState
from autoresearch_nb.workflows.converge.modules import is_form
from autoresearch_nb.workflows.converge.options import ConvergeOptions
from autoresearch_nb.workflows.converge.records import AppliedFix, Decision, FixPlan, Review

_MOST_LOGGED = 30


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
    """All that it did, also if that was undone later."""
    chosen: set[str] = field(default_factory=set)
    """The findings that the user had decided."""

    @property
    def fixes(self) -> int:
        return len({change.finding for change in self.changes} - self.chosen)

    @property
    def decisions(self) -> int:
        return len({change.finding for change in self.changes} & self.chosen)


def _faults(review: Review) -> set[str]:
    return {finding.id for finding in review.findings if finding.severity != "PASS"}


class ConvergeState(State[ConvergeOptions]):
    def __init__(self, options: ConvergeOptions) -> None:
        super().__init__(options)
        self.paths, self.dry_run = options.paths, options.dry_run
        self.opened: events.ModulesFound | None = None
        self.module_states: dict[str, ModuleState] = {}
        self.rounds: list[Round] = []
        self.decided: list[tuple[Finding, Decision, int]] = []
        """Each with the number of the round that followed it."""
        self.diffs: dict[str, str] = {}
        self.left: dict[str, str] = {}
        self._tidied: dict[str, str] = {}
        self.refusal = ""
        """Why the last review could not be made."""
        self.undo_summary = ""
        self.wants_undo = self.wants_write = self.is_undone = self._is_mid_round = False
        self._survey = Survey()

    @property
    def name(self) -> str | None:
        if not self.paths:
            return None
        names = self.paths if is_form(self.paths) else [Path(path).name for path in self.paths]
        return " ".join(names) if len(names) <= 3 else f"{names[0]} and {len(names) - 1} more"

    @property
    def ending(self) -> tuple[Status, str] | None:
        return None if self.wants_undo or self.wants_write else super().ending

    @property
    def is_first_revision(self) -> bool:
        return self.opened is not None and self.opened.revision == 1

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

    @property
    def changes(self) -> list[tuple[int, AppliedFix]]:
        """Those that still stand, each after its round."""
        standing, patched, gone = [], Counter[str](), set(self._survey.overwritten)
        for entry in self.rounds:
            paths = {patch.path for plan in entry.plans.values() for patch in plan.patches}
            kept = (c for c in entry.changes if c.path in paths and (c.path, patched[c.path], c.at) not in gone)
            standing += [(entry.number, change) for change in kept]
            patched.update(paths)
        return standing

    @property
    def cascade_warnings(self) -> list[tuple[str, Finding]]:
        plans = ((name, plan) for each in self.rounds for name, plan in each.plans.items())
        return [(name, finding) for name, plan in plans for finding in plan.elsewhere]

    @property
    def reviewed(self) -> dict[str, str]:
        """The digest of each file as `files` should give it, if nobody has edited it since the last review."""
        read = {path: was for each in self.module_states.values() for path, was in each.review.read.items()}
        return read | {patch.path: patch.after for patch in self.patches if self.is_blind}

    def meaning(self, digests: Mapping[str, str]) -> dict[str, str]:
        """The digests that these files had before the fixes and notes that cannot change what they mean."""
        return {path: self._tidied.get(digest, digest) for path, digest in digests.items()}

    def files(self) -> Files:
        return Files(self.options.repo, self.patches, dry_run=self.dry_run)

    @property
    def findings(self) -> list[tuple[str, Finding]]:
        """Each after the name of its module."""
        found = [(name, finding) for name, each in self.module_states.items() for finding in each.findings]
        return found + [pair for pair in self.cascade_warnings if pair[1].id not in self._survey.mended]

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
                self.is_undone, self.refusal, self.left = False, "", {}
                for module_state in self.module_states.values():
                    module_state.reopen()
            case events.WriteAsked():
                self.wants_write = True
            case events.Written():
                self._written(event)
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
        self.refusal, differs = "", not self.rounds
        for name, judgement in event.judgements.items():
            self.module_states[name].judgements.append(judgement)
        if event.survey:
            self._survey, self.diffs = event.survey, {path: diff for path, diff in event.survey.diffs.items() if diff}
            self._redo(event.survey.outdated)
        for name, review in event.reviews.items():
            differs |= _faults(review) != _faults(self.module_states[name].review)
            self.module_states[name].take_review(review)
            self.module_states[name].is_due = name in event.overtaken
        if not self._is_mid_round:
            if not differs:
                if not self.is_first_revision:
                    self._score(self.rounds[-1])
                return
            self.rounds.append(Round(len(self.rounds), note="reviewed again" if self.rounds else "baseline"))
        entry, self._is_mid_round = self.rounds[-1], False
        self._score(entry)
        title = f"Round {entry.number}" if entry.number else "Baseline"
        self.log.append(f"{title}: {entry.fails} FAIL, {entry.warns} WARN; checked {entry.checked} of {entry.total}")

    def _record_writes(self, outcome: WriteResult) -> None:
        self.diffs = {path: diff for path, diff in (self.diffs | outcome.diffs).items() if diff}
        self.left = {path: why for path, why in self.left.items() if path not in outcome.diffs} | outcome.left
        self.log += [f"{path} was left alone: {why}" for path, why in outcome.left.items()]
        if not (self.is_first_revision or self.is_blind):
            for module_state in self.module_states.values():  # one module may link into another
                module_state.is_due |= any(path in module_state.review.waves for path in outcome.diffs)

    def _drop_patches(self, paths: Collection[str]) -> None:
        for entry in self.rounds:
            for name, plan in entry.plans.items():
                kept = [patch for patch in plan.patches if patch.path not in paths]
                entry.plans[name] = FixPlan(patches=kept, elsewhere=plan.elsewhere if kept else [])
        self.diffs = {path: diff for path, diff in self.diffs.items() if path not in paths}

    def _redo(self, paths: Collection[str]) -> None:
        """For files whose fixes in a dry run were worked out for an earlier text."""
        if paths:
            findings = {change.finding for _, change in self.changes if change.path in paths}
            for module_state in self.module_states.values():
                module_state.redo(findings)
            self._drop_patches(paths)

    def _written(self, event: events.Written) -> None:
        self.dry_run, self.wants_write, self.finished = False, False, None
        self.log.append(f"The dry run's fixes were written to {counted(len(event.outcome.diffs), 'file')}")
        self._redo(event.outcome.left)
        self._record_writes(event.outcome)
        for module_state in self.module_states.values():
            module_state.restart()

    def _fixed(self, event: events.Fixed) -> None:
        entry, left = Round(len(self.rounds)), event.outcome.left
        for name, plan in event.plans.items():
            module_state = self.module_states[name]
            changes = [change for change in plan.changes if change.path not in left]
            done = {change.finding for change in changes}
            entry.plans[name] = plan.model_copy(update={"patches": [p for p in plan.patches if p.path not in left]})
            entry.changes += changes
            entry.chosen |= module_state.pending
            chosen = {each for each in module_state.pending if module_state.answers[each].choice == "fix"}
            reworded = {change.path for change in changes if change.finding in chosen}
            for patch in (patch for patch in plan.patches if patch.path not in reworded):
                self._tidied[patch.after] = self._tidied.get(patch.before, patch.before)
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
        entry, left = self.rounds[-1], event.outcome.left
        for name in event.modules:
            module_state, plan = self.module_states[name], entry.plans.pop(name)
            assert module_state.earlier is not None
            module_state.review, module_state.earlier = module_state.earlier, None
            if standing := [patch for patch in plan.patches if patch.path in left]:
                entry.plans[name] = FixPlan(patches=standing)
            module_state.is_due = bool(standing)
            # The loop stops here, and whatever it would have fixed by itself goes to the user.
            module_state.harmful |= {finding.id for finding, _ in module_state.fixes}
            module_state.harmful |= {change.finding for change in plan.changes}
            entry.changes = [c for c in entry.changes if c.finding not in module_state.harmful or c.path in left]
        entry.note = f"raised FAILs to {entry.fails}, so {join(event.modules)} was reverted"
        self.log.append(f"Round {entry.number} {entry.note}")
        self._record_writes(event.outcome)
        self._score(entry)

    def _decided(self, event: events.Decided) -> None:
        for module_state in self.module_states.values():
            for finding in module_state.decisions:
                if answer := event.answers.get(finding.id):
                    module_state.take_answer(finding, answer)
                    self.decided.append((finding, answer, len(self.rounds)))
            module_state.is_due |= any(path in module_state.review.read for path in event.edited)

    def _undone(self, event: events.Undone) -> None:
        left, restored = event.outcome.left, counted(len(event.outcome.diffs), "file")
        self._drop_patches(event.outcome.diffs)
        self.left = {}
        self._record_writes(event.outcome)
        kept = f" {join(list(left))} could not be: changes.diff has what is left of the run's changes." if left else ""
        self.wants_undo, self.is_undone, self.undo_summary = False, True, f"Undone: {restored} restored.{kept}"
        for module_state in self.module_states.values():
            # The first review is the nearest to the truth, until the files have been reviewed again.
            module_state.review = module_state.first_review or module_state.review
            module_state.restart()
            if not self.is_first_revision:
                module_state.answers, module_state.pending = {}, set()
        self.rounds.append(Round(len(self.rounds), note="after the undo"))
        self._score(self.rounds[-1])
        self._is_mid_round = True
        self.finished = Finished(status=Status.BOUNDED, reason=self.undo_summary) if self.is_first_revision else None


def differences(state: ConvergeState, options: ConvergeOptions) -> list[str]:
    """The options that the caller gave, and that the run has departed from by a choice in one of its forms."""
    return ["dry_run"] if "dry_run" in options.model_fields_set and options.dry_run != state.dry_run else []
