"""The health of the documents after each pass, the changes that stand, and the score."""

from dataclasses import dataclass

from autoresearch_nb._util.text import counted
from autoresearch_nb.engine.events import Event, Reopened
from autoresearch_nb.engine.issues import Issue, IssueStatus
from autoresearch_nb.engine.state import State
from autoresearch_nb.workflows._shared.docs.files import Files
from autoresearch_nb.workflows._shared.docs.records import Patch, WriteResult
from autoresearch_nb.workflows._shared.findings import Finding
from autoresearch_nb.workflows._shared.issues import worst_first
from autoresearch_nb.workflows.learn import events
from autoresearch_nb.workflows.learn.options import LearnOptions
from autoresearch_nb.workflows.learn.survey import CORE

MOST_REPAIRS = 3


@dataclass(frozen=True)
class Reading:
    """A row of the ledger."""

    generated: int
    updated: int
    valid: float
    repairs: int
    score: float
    seconds: float


class LearnState(State[LearnOptions]):
    def __init__(self, options: LearnOptions) -> None:
        super().__init__(options)
        self.survey: events.Surveyed | None = None
        self.health = events.Health()
        self.readings: list[Reading] = []
        self.patches: list[Patch] = []
        self.diffs: dict[str, str] = {}
        self.left: dict[str, str] = {}
        self.notes: dict[str, str] = {}
        self.seen: dict[str, Finding] = {}
        self.dismissed: dict[str, str] = {}
        self.is_dry = options.dry_run
        self.passes = 0
        """Since the last survey. All but the first are repairs."""
        self.has_gained = True
        self.is_due = True
        """Whether a survey is."""
        self.last_action = ""

    def apply(self, event: Event) -> None:
        match event:
            case events.Surveyed():
                self.survey, self.passes, self.has_gained, self.is_due = event, 0, True, False
                self._read(event.health, event.seconds)
            case events.Revised():
                before = len(self.faults)
                self.passes += 1
                self.patches += event.patches
                self.dismissed |= event.dismissed
                for path, note in event.notes.items():
                    self.notes[path] = "; ".join(filter(None, [self.notes.get(path, "").rstrip("."), note]))
                self._written(event.outcome)
                self._read(event.health, event.seconds)
                self.has_gained = self.passes == 1 or len(self.faults) < before
            case events.Undone():
                self.patches = [patch for patch in self.patches if patch.path in event.outcome.left]
                self.left, self.finished, self.last_action = {}, None, "Undone."
                self.notes = {path: note for path, note in self.notes.items() if path in event.outcome.left}
                self._written(event.outcome)
                self._read(event.health, 0)
            case events.Applied():
                self.patches = [patch for patch in self.patches if patch.path not in event.outcome.left]
                self.diffs, self.is_dry, self.finished, self.last_action = {}, False, None, "Applied."
                self._written(event.outcome)
            case Reopened():
                self.is_due, self.left, self.last_action = True, {}, ""

    def _written(self, outcome: WriteResult) -> None:
        self.diffs = {path: diff for path, diff in (self.diffs | outcome.diffs).items() if diff}
        self.left |= outcome.left

    def _read(self, health: events.Health, seconds: float) -> None:
        self.health = health
        self.seen |= {finding.id: finding for finding in health.findings}
        pages, invalid = health.pages, {each.path for each in self.findings if each.severity == "FAIL"}
        valid = 100 * sum(page.path not in invalid for page in pages) / (len(pages) or 1)
        sized = 100 * sum(page.is_within_size for page in pages) / (len(pages) or 1)
        score = 0.5 * valid + 0.3 * self.coverage + 0.2 * sized
        new = len({patch.path for patch in self.patches if patch.is_new})
        changed, repairs = len(self.diffs) - new, max(0, self.passes - 1)
        self.readings.append(Reading(new, changed, round(valid, 1), repairs, round(score, 1), seconds))
        self.log.append(self.progress)

    def files(self) -> Files:
        """It reads nothing until some work asks for a file."""
        return Files(self.options.repo, self.patches, dry_run=self.is_dry)

    @property
    def mode(self) -> str:
        return self.survey.mode if self.survey else self.options.mode or ""

    @property
    def name(self) -> str:
        return f"{self.options.mode or 'the'} docs"

    @property
    def coverage(self) -> float:
        return 100 * (len(CORE) - len(self.health.missing)) / len(CORE)

    @property
    def findings(self) -> list[Finding]:
        return [each for each in self.health.findings if each.id not in self.dismissed]

    @property
    def faults(self) -> list[Finding]:
        """The findings in the documents that this run has taken on."""
        own = {task.path for task in self.survey.tasks} if self.survey else set()
        return [each for each in self.findings if each.path in own]

    @property
    def progress(self) -> str:
        sure = sum(each.severity == "FAIL" for each in self.findings)
        found = f"{counted(sure, 'stale reference')} and {len(self.findings) - sure} possible"
        return f"{found}, in {counted(len(self.health.pages), 'document')}."

    @property
    def issues(self) -> list[Issue]:
        now, found = {each.id for each in self.health.findings}, []
        for each in self.seen.values():
            is_sure, reason = each.severity == "FAIL", self.dismissed.get(each.id, "")
            status: IssueStatus = "confirmed" if is_sure else "possible"
            status = "fixed" if each.id not in now else "disproven" if reason else status
            lines = ", ".join(str(side.line) for side in each.sides[1:])
            issue = Issue(
                id=each.id,
                title=each.message,
                severity="MEDIUM" if is_sure else "LOW",
                status=status,
                at=each.sides[0],
                rule=each.rule,
                description=f"The model holds that it is no fault: {reason}"
                if reason
                else lines and f"Also at line {lines}.",
                recommendation=f"{'Best' if each.recommended else 'Perhaps'} {each.fixes[0].label}."
                if each.fixes
                else "",
                tags={"kind": each.rule},
                is_measured=status in ("confirmed", "fixed"),
            )
            found.append(issue)
        return worst_first(found)

    @property
    def failed_gate(self) -> str:
        return self.options.gate(self.issues)

    @property
    def inputs(self) -> dict[str, str]:
        pages = [page for page in self.health.pages if not (self.is_dry and page.path in self.diffs)]
        return {str(self.options.repo / page.path): page.digest for page in pages}
