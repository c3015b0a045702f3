"""A plan as the fold of its events."""

from pathlib import Path
from typing import Any

from autoresearch_nb.engine.events import Event
from autoresearch_nb.engine.state import State
from autoresearch_nb.engine.status import Status
from autoresearch_nb.experiment.assumptions import Revised
from autoresearch_nb.experiment.evaluate import Evaluator
from autoresearch_nb.workflows.plan import events
from autoresearch_nb.workflows.plan.options import PlanOptions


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
                self.log += [event.note] if event.note else []
                if self.problem:  # the user may have mended their files meanwhile
                    self.problem, self.surveyed, self.checked = "", None, None
            case events.Surveyed():
                self.surveyed = event
                self.log.append(f"Tooling: {', '.join(event.tooling.tools) or 'none found'}")
            case events.Suggested():
                self.suggested = event
            case events.Checked():
                self.checked = event
                self.decided["measured"] = event.measured.model_dump()
                self.log += ["Verify prints a number and reads the scope", *event.notes]
            case events.GuardsChecked():
                self.baselines, self.doubts = event.baselines, event.notes
                self.log += event.notes
            case events.Rejected():
                self.problem, self.refused = event.reason, getattr(self.settings, event.part) or ""
                self.decided |= {event.part: None, "accept": self.options.accept}
                self.decided |= {"guard_direction": None} if event.part == "guard" else {}
                self.decided |= {"measured": None} if event.part == "verify" else {}
                self.failed_part = event.part
            case Revised():
                self.revised.append(event)
                self.decided["approach"] = [text for text in self.settings.approach if text != event.assumption]
                self.log.append(event.line)
            case events.Finished():
                self.launch = event.launch
                self.decided |= event.limits
