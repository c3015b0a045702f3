"""A plan as the fold of its events."""

from pathlib import Path
from typing import Any

from autoresearch_nb.engine.events import ContextUpdated, Event
from autoresearch_nb.engine.state import State
from autoresearch_nb.engine.status import Status
from autoresearch_nb.experiment.assumptions import Revised
from autoresearch_nb.experiment.evaluate import Evaluator
from autoresearch_nb.workflows.plan import events
from autoresearch_nb.workflows.plan.options import PlanOptions
from autoresearch_nb.workflows.plan.records import Proposal

_PROPOSALS = 3


class PlanState(State[PlanOptions]):
    def __init__(self, options: PlanOptions) -> None:
        super().__init__(options)
        self.evaluator = Evaluator()
        self.decided: dict[str, Any] = {}
        self.surveyed: events.Surveyed | None = None
        self.suggested: events.Suggested | None = None
        self.checked: events.Checked | None = None
        self.baselines: dict[str, float] | None = None
        self.doubts: list[str] = []
        self.problem = self.refused = ""
        """Why a command is asked for again, and that command."""
        self.failed_part = ""
        """The part whose command failed last."""
        self.revised: list[Revised] = []
        self.asked = 0
        self.launch = "no"
        self.proposals: list[events.Proposed] = []
        self.offered: Proposal | None = None
        """The proposal that waits for consent."""
        self.by_model: set[str] = set()
        """The keys of the config that come from an allowed proposal."""
        self.scripts: dict[str, str] = {}
        """What the plan has added to the project, by name."""
        self.declined: events.Declined | None = None

    @property
    def settings(self) -> PlanOptions:
        return PlanOptions.model_validate(self.options.model_dump(exclude_unset=True) | self.decided)

    @property
    def survey(self) -> events.Surveyed:
        """For the steps that come after it."""
        assert self.surveyed is not None
        return self.surveyed

    def is_given(self, name: str) -> bool:
        """Even as "none"."""
        return name in self.decided or name in self.options.model_fields_set

    @property
    def wants_proposal(self) -> bool:
        """A model proposes a verify that is missing, and mends its own commands."""
        settings, last = self.settings, self.proposals[-1:]
        is_over = self.declined or len(self.proposals) >= _PROPOSALS or any(each.proposal is None for each in last)
        if is_over or self.offered or settings.fix or not (settings.model and self.survey.may_consult):
            return False
        return settings.verify is None or (bool(self.problem) and self.failed_part in self.by_model)

    @property
    def name(self) -> str | None:
        return self.settings.goal

    @property
    def should_persist(self) -> bool:
        return self.surveyed is not None or self.step > 1

    @property
    def ending(self) -> tuple[Status, str] | None:
        launched = ", and the loop is launched" if self.launch != "no" else ""
        return (self.finished.status, f"{self.finished.reason}{launched}.") if self.finished else None

    def enter(self, folder: Path) -> None:
        self.evaluator.keep_files_in(folder)

    def leave(self) -> None:
        self.evaluator.close(self.options.repo)

    def apply(self, event: Event) -> None:
        match event:
            case events.Decided():
                self.decided |= event.values
                self.asked += event.asked
                self.by_model -= set(event.values) if self.problem else set()
                if self.declined and "verify" in event.values:
                    self.declined = events.Declined()
                self.log += [event.note] if event.note else []
                if self.problem:  # the user may have mended their files meanwhile
                    self.problem, self.surveyed, self.checked = "", None, None
            case events.Surveyed():
                self.surveyed = event
                self.log.append(f"Tooling: {', '.join(event.tooling.tools) or 'none found'}")
            case events.Proposed():
                self.proposals.append(event)
                self.offered = event.proposal
                self.log += [event.note] if event.note else []
            case events.Allowed():
                assert self.offered is not None
                if script := self.offered.script:
                    self.scripts[script.name] = script.text
                self.log.append(f"You allowed the model's commands. Its reason: {self.offered.why}")
                self.decided |= event.values
                self.by_model, self.offered, self.asked = set(event.values), None, self.asked + 1
                self.problem, self.surveyed, self.checked = "", None, None  # the next snapshot holds the script
            case events.Declined():
                self.declined, self.offered = event, None
                self.log.append("You declined the model's commands, so they were not run")
            case events.Suggested():
                self.suggested = event
            case events.Checked():
                self.checked = event
                self.decided["measured"] = event.measured.model_dump()
                self.log += ["Verify prints a number and reads the scope", *event.notes]
            case events.GuardsChecked():
                self.baselines, self.doubts = event.baselines, event.notes
                assert self.checked is not None
                layout = self.checked.layout
                if closed := [path for path in event.scoring.files if path in layout.editable]:
                    self.decided["protect"] = [*self.settings.protect, *closed]
                    self.checked = self.checked.model_copy(update={"layout": event.scoring.applied_to(layout)})
                self.log += event.notes
            case events.Rejected():
                self.problem, self.refused = event.reason, getattr(self.settings, event.part) or ""
                self.decided |= {event.part: None, "accept": self.options.accept}
                self.decided |= {"guard_direction": None} if event.part == "guard" else {}
                self.decided |= {"measured": None} if event.part == "verify" else {}
                if event.part == "verify" and "verify" in self.by_model:
                    self.decided |= {"metric": self.options.metric, "direction": self.options.direction}
                self.failed_part, self.offered = event.part, None
            case Revised():
                self.revised.append(event)
                self.decided["approach"] = [text for text in self.settings.approach if text != event.assumption]
                self.log.append(event.line)
            case ContextUpdated() if "approach" in self.decided:
                disproved = {each.assumption for each in self.revised}
                self.decided["approach"] = [text for text in self.options.approach if text not in disproved]
            case events.Finished():
                self.launch = event.launch
                self.decided |= event.limits
