"""A debug run as the fold of its events."""

from pathlib import Path

from autoresearch_nb._util.text import shorten
from autoresearch_nb.engine.events import Event, Reopened
from autoresearch_nb.engine.issues import SEVERITIES, Issue
from autoresearch_nb.engine.state import State
from autoresearch_nb.experiment.evaluate import Evaluator
from autoresearch_nb.project.secrets import redact
from autoresearch_nb.workflows.debug import events
from autoresearch_nb.workflows.debug.options import DebugOptions
from autoresearch_nb.workflows.debug.records import Failure, Trial

_FRUITLESS = 5
_TECHNIQUES = 7


class DebugState(State[DebugOptions]):
    def __init__(self, options: DebugOptions) -> None:
        super().__init__(options)
        self.evaluator = Evaluator()
        self.surveyed: events.Surveyed | None = None
        self.is_allowed: bool | None = True if options.allow else None
        self.was_asked = False
        self.waiting: list[Failure] = []
        """The failures that have not been looked into."""
        self.trials: list[Trial] = []
        self.files_read: set[str] = set()
        self.conclusion: str | None = None
        self.at_reopening = 0

    @property
    def name(self) -> str:
        lines = (self.options.symptom or self.options.command or "Bug hunt").splitlines()
        return shorten(lines[-1] if lines[0].startswith("Traceback") else lines[0], 100)

    @property
    def survey(self) -> events.Surveyed:
        assert self.surveyed is not None
        return self.surveyed

    @property
    def has_model(self) -> bool:
        return bool(self.options.model) and self.is_allowed is not False

    @property
    def left(self) -> int:
        """Of the experiments. With a model, only its own count."""
        spent = sum(trial.type == "hypothesis" or not self.has_model for trial in self.trials[self.at_reopening :])
        return self.options.limit - spent

    @property
    def is_fruitless(self) -> bool:
        last = self.trials[-_FRUITLESS:]
        return len(last) == _FRUITLESS and all(trial.result != "confirmed" for trial in last)

    @property
    def bugs(self) -> dict[str, list[Trial]]:
        """By id. Tests that fail with one error at one line, or that one commit broke at one line, show one bug."""
        groups: dict[object, list[Trial]] = {}
        wanted = SEVERITIES[: SEVERITIES.index(self.options.severity.upper()) + 1]
        for number, trial in enumerate(self.trials):
            if trial.result == "confirmed" and trial.severity in wanted:
                is_blamed = trial.bisection and not trial.proposed and trial.at in trial.bisection.lines
                groups.setdefault((trial.at, "" if is_blamed else trial.title) if trial.at else number, []).append(
                    trial
                )
        return {f"D-{number:02}": trials for number, trials in enumerate(groups.values(), 1)}

    @property
    def issues(self) -> list[Issue]:
        found = [_issue(name, trials) for name, trials in self.bugs.items()]
        if found or not (self.surveyed and self.surveyed.frames):
            return found
        why = "The symptom's traceback ends here. No experiment has reproduced it."
        at = self.surveyed.frames[0]
        lead = Issue(id="D-01", title=self.name, severity="MEDIUM", status="possible", at=at, description=why)
        return [lead] * lead.is_at_least(self.options.severity)

    @property
    def investigated(self) -> set[str]:
        return self.files_read.intersection(self.surveyed.files if self.surveyed else ())

    @property
    def score(self) -> float:
        ran = [trial for trial in self.trials if trial.outcome]
        techniques = {trial.technique for trial in ran} | {"git bisect" for trial in ran if trial.bisection}
        share = len(self.investigated) / max(len(self.surveyed.files) if self.surveyed else 0, 1)
        return round(15 * len(self.bugs) + 3 * len(ran) + 40 * share + 10 * min(len(techniques) / _TECHNIQUES, 1), 1)

    @property
    def failed_gate(self) -> str:
        return self.options.gate(self.issues)

    def enter(self, folder: Path) -> None:
        self.evaluator.keep_files_in(folder)

    def leave(self) -> None:
        self.evaluator.close(self.options.repo)

    def apply(self, event: Event) -> None:
        match event:
            case events.Surveyed():
                self.surveyed, self.waiting = event, list(event.failures)
                self.files_read |= {at.path for at in event.frames}
                self.log += (f"`{outcome.command}` {outcome.verdict}" for outcome in event.checks.values())
            case events.Allowed():
                self.is_allowed = event.is_allowed
            case events.CommandGiven():
                self.was_asked = True
                self.waiting += [Failure(check="command", command=event.command)] * bool(event.command)
            case events.Tested(trial=trial):
                self.trials.append(trial)
                self.waiting = self.waiting[trial.type == "check" :]
                self.files_read |= {*event.files_read, *(at.path for at in (trial.at, *trial.frames) if at)}
                self.log.append(f"{len(self.trials)}. {trial.result}: {shorten(trial.hypothesis, 140)}")
            case events.Concluded():
                self.conclusion = event.conclusion
                self.files_read.update(event.files_read)
            case Reopened():
                self.conclusion, self.was_asked, self.at_reopening = None, False, len(self.trials)
                self.is_allowed = self.is_allowed or None


def _issue(name: str, trials: list[Trial]) -> Issue:
    first, proposed = trials[0], trials[0].proposed
    tags = {"evidence": first.reason, "impact": proposed.impact if proposed else ""}
    tags["history"] = first.bisection.sentence if first.bisection else ""
    edits = [edit.model_dump() for edit in proposed.change] if proposed else []
    return Issue(
        id=name,
        title=first.title,
        severity=first.severity,
        at=first.at,
        rule="bug" if proposed else "failing-check",
        description=" ".join(trial.hypothesis for trial in trials),
        recommendation=proposed.remedy if proposed else "",
        reproduction=" && ".join(trial.outcome.command for trial in trials[: 1 if proposed else None] if trial.outcome),
        edits=edits * all(redact(text) == text for edit in edits for text in edit.values()),  # it is written to files
        test_patch=proposed.script.patch if proposed and proposed.script else "",
        tags={tag: text for tag, text in tags.items() if text},
        is_measured=True,
        replaces=proposed.earlier if proposed else "",
    )
