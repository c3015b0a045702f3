"""A plan as the fold of its events, which are its part of the run format."""

from typing import Any, Literal

from pydantic import BaseModel

from autoresearch_nb.engine.effects import Event
from autoresearch_nb.engine.status import Status
from autoresearch_nb.experiment.assumptions import Revised
from autoresearch_nb.experiment.config import Direction, Measured
from autoresearch_nb.experiment.evaluate import Evaluator
from autoresearch_nb.experiment.preflight import ScopeLayout
from autoresearch_nb.experiment.snapshot import Snapshot
from autoresearch_nb.workflows.plan.options import PlanOptions
from autoresearch_nb.workflows.plan.tooling import Tooling


class Offer(BaseModel):
    """A metric whose command has run."""

    name: str
    verify: str
    value: float
    seconds: float
    direction: Direction | None
    source: str
    """The command before it was mended."""
    outputs: list[str] = []


class Decided(Event):
    values: dict[str, Any]
    """Keys of the config."""
    asked: int = 0
    note: str = ""


class Surveyed(Event):
    snapshot: Snapshot
    tooling: Tooling


class Suggested(Event):
    offers: list[Offer]
    failures: list[str]


class Checked(Event):
    layout: ScopeLayout
    measured: Measured
    notes: list[str]


class GuardsChecked(Event):
    baselines: dict[str, float]
    notes: list[str] = []


class Rejected(Event):
    """A command failed its check, and is asked for again."""

    part: str
    reason: str


class Finished(Event):
    limits: dict[str, Any] = {}
    launch: Literal["no", "here", "detached"]


EVENTS = (Decided, Surveyed, Suggested, Checked, GuardsChecked, Rejected, Revised, Finished)


class PlanState:
    def __init__(self, options: PlanOptions) -> None:
        self.options = options
        self.evaluator = Evaluator()
        self.decided: dict[str, Any] = {}
        self.surveyed: Surveyed | None = None
        self.suggested: Suggested | None = None
        self.checked: Checked | None = None
        self.baselines: dict[str, float] | None = None
        self.doubts: list[str] = []
        self.problem = self.refused = ""
        """Why a command is asked for again, and that command."""
        self.again = ""
        """The part whose command failed last."""
        self.revised: list[Revised] = []
        self.step = self.asked = 0
        self.finished: Finished | None = None
        self.log: list[str] = []

    @property
    def settings(self) -> PlanOptions:
        return PlanOptions.model_validate(self.options.model_dump(exclude_unset=True) | self.decided)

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
    def inputs(self) -> dict[str, str]:
        return {}  # it reads only its own snapshot

    @property
    def ending(self) -> tuple[Status, str] | None:
        if self.finished is None:
            return None
        return Status.COMPLETE, "The config is checked and written" + (
            "." if self.finished.launch == "no" else ", and the loop is launched."
        )

    def apply(self, event: Event) -> None:
        self.step += 1
        match event:
            case Decided():
                self.decided |= event.values
                self.asked += event.asked
                self.log += [event.note] * bool(event.note)
                if self.problem:  # the user may have mended their files meanwhile
                    self.problem, self.surveyed, self.checked = "", None, None
            case Surveyed():
                self.surveyed = event
                self.log.append(f"Tooling: {', '.join(event.tooling.tools) or 'none found'}")
            case Suggested():
                self.suggested = event
            case Checked():
                self.checked = event
                self.decided["measured"] = event.measured.model_dump()
                self.log += ["Verify prints a number and reads the scope", *event.notes]
            case GuardsChecked():
                self.baselines, self.doubts = event.baselines, event.notes
                self.log += event.notes
            case Rejected():
                self.problem, self.refused = event.reason, getattr(self.settings, event.part) or ""
                self.decided |= {event.part: None, "accept": self.options.accept}
                self.decided |= {"guard_direction": None} if event.part == "guard" else {}
                self.decided |= {"measured": None} if event.part == "verify" else {}
                self.again = event.part
            case Revised():
                self.revised.append(event)
                self.decided["approach"] = [text for text in self.settings.approach if text != event.assumption]
                self.log.append(event.line)
            case Finished():
                self.finished = event
                self.decided |= event.limits
