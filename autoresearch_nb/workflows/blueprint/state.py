"""A blueprint as the fold of its events."""

from typing import TypeVar

from autoresearch_nb._util.text import counted
from autoresearch_nb.engine.context import Statement
from autoresearch_nb.engine.events import ContextUpdated, Event
from autoresearch_nb.engine.state import State
from autoresearch_nb.engine.status import Status
from autoresearch_nb.workflows.blueprint import choosing, events, naming
from autoresearch_nb.workflows.blueprint.options import BlueprintOptions
from autoresearch_nb.workflows.blueprint.records import (
    PHASES,
    Approach,
    Design,
    Mode,
    Outline,
    Phase,
    Plan,
    Request,
    Research,
    Scope,
    Study,
    Survey,
    Task,
    Unit,
    UnitEdits,
)
from autoresearch_nb.workflows.blueprint.redrafting import Redraft, request_of, rewordings, updated
from autoresearch_nb.workflows.blueprint.store import WrittenFiles
from autoresearch_nb.workflows.blueprint.tasks import slice_tasks

T = TypeVar("T")


# Each of these rests on those before it.
_RESULTS = ("scope", "survey", "research", "approaches", "approach", "units", "design", "plan")


class BlueprintState(State[BlueprintOptions]):
    def __init__(self, options: BlueprintOptions) -> None:
        super().__init__(options)
        self.request = self._given = options.request()
        self.mode: Mode = options.mode or "smart"
        self.is_mode_asked = self.is_mode_chosen = options.mode is not None
        self.opened: events.Numbered | None = None
        self.number = self.fate = ""
        self.focus = options.place
        """The code that the user has said the task is about. Empty if they were asked and did not say."""
        self.dismissed = list(options.dismiss)
        self.preference: str | None = options.tier
        self.study: Study | None = None
        self.outline: Outline | None = None
        """Of the last units that were drafted, if a model drafted them."""
        self.proposed: list[str] = []
        """The criteria that a model gave a request that had none."""
        self.scope: Scope | None = None
        self.survey: Survey | None = None
        self.research: Research | None = None
        self.approaches: list[Approach] | None = None
        self.approach: Approach | None = None
        self.units: list[Unit] | None = None
        self.design: Design | None = None
        self.plan: Plan | None = None
        self.last_units: list[Unit] = []
        self.highest_unit = self.highest_task = 0
        self.chosen_approach: Approach | None = None
        """The user's choice, which holds until they make another."""
        self.reworded: dict[str, str] = {}
        """The request's rewordings since the last units were made."""
        self._drafted_for: tuple[str, ...] = ()
        self.saved_tasks: dict[str, Task] = {}
        """Every task that has had a file, as it was last written, by its criterion's latest words."""
        self.drafted_by = ""
        self.gates: list[events.Gated] = []
        self.passed: set[Phase] = set()
        self.confirmed: set[Phase] = set()
        self.editing: events.EditWanted | None = None
        self.saves: list[events.Saved] = []
        self.paused_at: Phase | None = None
        """Where the user has aborted or asked for an edit, and is asked again."""
        self.is_saved = self.wants_review = False
        self.tasks_answer = ""
        self.task_files: WrittenFiles | None = None
        self.are_tasks_saved = False
        self.digests: dict[str, str] = {}
        """Of every file that this run has put into the project."""
        self.texts: dict[str, str] = {}
        """Those files as they were last generated."""
        self.is_updated = False
        """Whether it has followed a change in an earlier stage, from when on edited files are merged."""
        self.wants_tasks = options.tasks
        self.notes: dict[str, list[str]] = {}
        """Warnings, by the step that gave them, so that repeating the step replaces them."""

    @property
    def name(self) -> str | None:
        return self.request.task or None

    @property
    def title(self) -> str:
        return naming.title_of(self.request.task)

    @property
    def should_persist(self) -> bool:
        return self.scope is not None or self.request != self.options.request()

    @property
    def can_chain(self) -> bool:
        return self.finished is None  # only an abort is an event

    @property
    def inputs(self) -> dict[str, str]:
        return {str(self.options.repo / path): was for path, was in self.survey.files.items()} if self.survey else {}

    @property
    def tasks(self) -> list[Task]:
        if not self.units or not self.research:
            return []
        return slice_tasks(self.units, self.research.kept, self.saved_tasks, self.highest_task)

    @property
    def inherited_questions(self) -> list[str]:
        """What earlier stages have left open, weightiest first."""
        known = self.options.known
        answered = {finding.question for finding in known.findings if finding.confidence == "HIGH"}
        unknown = (finding.question for finding in known.findings if finding.confidence == "UNKNOWN")
        return [question for question in dict.fromkeys([*known.open_questions, *unknown]) if question not in answered]

    @property
    def keeps_choices(self) -> bool:
        return self.opened is not None and self.opened.keeps_choices

    @property
    def redraft(self) -> Redraft:
        earlier = self.last_units
        # Release 0.1.0 did not record what was edited. And an update must not shuffle units that a team works from.
        if self.drafted_by == "user" or (self.is_updated and self.drafted_by == "rules"):
            earlier = [unit.model_copy(update={"edits": unit.edits or UnitEdits()}) for unit in earlier]
        return Redraft(earlier, self.highest_unit, self.reworded, self._drafted_for != self._basis)

    @property
    def _basis(self) -> tuple[str, ...]:
        """What the files of drafted units follow from."""
        if self.approach is None:
            return ()
        return self.focus or "", self.approach.name, *self.approach.files

    @property
    def bases(self) -> dict[str, str]:
        """What a user's edits to each file are measured from, if they are to be merged."""
        return self.texts if self.is_updated else {}

    @property
    def plan_path(self) -> str:
        """Where the plan was last saved."""
        return next(iter(self.saves[-1].written.paths.values())) if self.saves else ""

    @property
    def ending(self) -> tuple[Status, str] | None:
        if self.finished:
            saved = "The saved plan was left as it was." if self.saves else "Nothing was saved in docs/."
            return self.finished.status, f"{self.finished.reason} {saved}"
        if not self.is_saved or self.editing or not (self.are_tasks_saved or self.tasks_answer == "no"):
            return None
        tasks = f", and {counted(len(self.tasks), 'task')} in `docs/tasks/{self.number}/`"
        return Status.COMPLETE, f"The plan is in `{self.plan_path}`{tasks if self.are_tasks_saved else ''}."

    def failures(self, phase: Phase) -> int:
        """How often in a row the phase's artifact has failed a gate."""
        verdicts = [any(gated.faults.values()) for gated in self.gates if gated.phase == phase]
        return [*verdicts[::-1], False].index(False)

    def _redo(self, *results: str) -> None:
        """Forget these results, and that their phases were through."""
        for name in results:
            setattr(self, name, None)
        phases = {phase for phase in PHASES if phase in results}
        self.passed -= phases
        self.confirmed -= phases
        self.editing = None
        self.is_saved, self.are_tasks_saved, self.tasks_answer = False, False, ""

    def _redo_from(self, result: str) -> None:
        self._redo(*_RESULTS[_RESULTS.index(result) :])

    def _assess_again(self, seen: Phase) -> None:
        """With the same units, and without confirming again what came before the phase that the user is at."""
        self._redo("scope", "research", "design", "plan")
        self.confirmed |= set(PHASES[: PHASES.index(seen)])

    def _update(self) -> None:
        was, self._given = self._given, self.options.request()
        if self.tasks_answer in ("yes", "no"):
            self.wants_tasks = self.tasks_answer == "yes"
        self.is_updated, self.step = True, self.step + 1
        request, reworded = updated(self.request, was, self._given)
        self.apply(events.Requested(request=request, reworded=reworded))

    def _choose(self, approach: Approach) -> None:
        chosen, self.notes["approach"] = self.chosen_approach, []
        if chosen and not self.editing and approach.kind != chosen.kind:
            self.notes["approach"] = [
                f"“{chosen.name}” no longer fits the place, so the approach is “{approach.name}”."
            ]
            self.chosen_approach = None
        if self.keeps_choices and (self.editing or approach != next(iter(self.approaches or ()), choosing.OPEN)):
            self.chosen_approach = approach
        self._redo(*(() if approach == self.approach else ("units", "design", "plan")))
        self.approach = approach

    def _take_units(self, event: events.Decomposed) -> None:
        # The request's rows say exactly what was reworded. A cell of lines, or a model's parts, can only be compared.
        is_exact = event.by == "rules" and self.keeps_choices
        before = [each.text for unit in self.last_units for each in unit.criteria]
        reworded = ({} if is_exact else rewordings(before, event.units)) | self.reworded
        kept = {text: task for text, task in self.saved_tasks.items() if text not in reworded}
        self.saved_tasks = kept | {reworded[text]: task for text, task in self.saved_tasks.items() if text in reworded}
        self._redo_from("design")
        if event.by == "user" and any(unit.edits for unit in event.units):
            was, self.request = self.request, request_of(event.units, self.request, reworded)
            if self.request != was:  # a new criterion may bring a risk or a conflict
                self.study = None
                self._assess_again("design")
        if event.by != "user":
            self.outline = event.outline
        self.units = self.last_units = event.units
        self.highest_unit = max(self.highest_unit, *(unit.number for unit in event.units))
        self.reworded, self._drafted_for = {}, self._basis
        self.notes["units"] = [
            f"{unit.id} was left with no test file, and each criterion needs a test, so it has `{path}`."
            for unit in event.units
            for path in unit.own_tests
            if unit.edits and path in unit.edits.removed_files
        ]

    def apply(self, event: Event) -> None:
        match event:
            case events.Requested():
                self.request, self.study = event.request, None
                self.reworded = {old: event.reworded.get(now, now) for old, now in self.reworded.items()}
                self.reworded = event.reworded | self.reworded
                self._redo_from("scope")
            case ContextUpdated():
                self._update()
            case events.ModeChosen():
                self.mode, self.is_mode_asked, self.is_mode_chosen = event.mode or "smart", True, bool(event.mode)
            case events.Numbered():
                self.opened, self.number = event, event.number
            case events.FateChosen():
                self.fate = event.fate
                if event.fate == "resume" and self.opened and self.opened.earlier:
                    self.request = _merged(self.request, self.opened.earlier.request)
            case events.Studied():
                self.study = event.study
                self.proposed += event.study.criteria
                added = [Statement(kind="success", text=text) for text in event.study.criteria]
                self.request = self.request.model_copy(update={"statements": [*added, *self.request.statements]})
            case events.Scoped():
                self.scope, self.notes["scope"] = event.scope, event.scope.warnings
                self.log.append(f"Scope: {counted(len(self.request.criteria), 'criterion', 'criteria')}")
            case events.Surveyed():
                self.survey = event.survey
            case events.Researched():
                self.research = event.research
                found = counted(len(self.survey.patterns) if self.survey else 0, "pattern")
                self.log.append(f"Research: {found}, {event.research.risk.lower()} risk")
            case events.Proposed():
                self.approaches = event.approaches
            case events.ApproachChosen():
                self._choose(event.approach)
            case events.Decomposed():
                self._take_units(event)
                reviewed_in = {"rules": ("smart", "detailed"), "model": ("detailed",), "user": ()}
                self.wants_review = self.mode in reviewed_in[event.by]
                self.drafted_by = event.by
            case events.Designed():
                self.design = event.design
                units = counted(len(self.last_units), "unit")
                self.log.append(f"Design: {units}, {event.design.complexity} complexity")
            case events.Planned():
                self.plan = event.plan
            case events.Gated():
                self.gates.append(event)
                if any(event.faults.values()):
                    self._redo_from("approaches" if event.phase == "design" else event.phase)
                else:
                    self.passed.add(event.phase)
            case events.Confirmed():
                self.confirmed.add(event.phase)
                self.paused_at = None if event.phase == self.paused_at else self.paused_at
                self.tasks_answer = "no" if event.skip_tasks else ""
                self.notes[f"pause-{event.phase}"] = [event.unheard] if event.unheard else []
            case events.EditWanted():
                self.editing, self.paused_at, self.wants_tasks = event, event.phase, self.options.tasks
            case events.Edited(focus=""):
                self.focus, self.editing = self.focus or "", None
            case events.Edited(focus=str()):
                if self.chosen_approach and self.chosen_approach.kind == "own" and self.chosen_approach.files:
                    self.chosen_approach = self.chosen_approach if event.focus == self.focus else None
                self.focus, self.study = event.focus, None
                is_software = given(self.scope).domain == "software"
                self._redo_from("survey" if is_software or not self.keeps_choices else "scope")
            case events.Edited(dismissed=list()):
                shown = [area.name for area in given(self.research).areas]
                unseen = [name for name in self.dismissed if name not in shown and self.keeps_choices]
                self.dismissed = [*(event.dismissed or []), *unseen]
                self._assess_again(self.paused_at or "scope")
            case events.Edited(tier=str()):
                self.preference = event.tier
                self._redo("plan")
            case events.Edited():
                self.editing, self.wants_review = None, False
                if self.paused_at:  # a finished plan that is reopened and left as it is can still get its tasks
                    self._redo("plan")
            case events.Saved():
                self.number, self.is_saved, self.notes["saved"] = event.number, True, event.written.warnings
                for phase in PHASES:  # another run may have taken the id that was shown
                    setattr(self, phase, getattr(self, phase).model_copy(update={"number": event.number}))
                self.saves.append(event)
                self.digests |= event.written.digests
                self.texts |= event.written.texts
                self.log.append(f"Plan: {self.plan_path}")
            case events.TasksDecided():
                self.tasks_answer = event.answer
            case events.TasksSaved():
                if not event.keeps_ids:
                    self.saved_tasks, self.highest_task = {}, 0
                self.saved_tasks |= {task.criterion.text: task for task in self.tasks}
                self.highest_task = max(self.highest_task, *(task.number for task in self.saved_tasks.values()))
                self.task_files, self.are_tasks_saved, self.notes["tasks"] = event.written, True, event.written.warnings
                self.digests |= event.written.digests
                self.texts |= event.written.texts
                self.log.append(f"Tasks: {len(self.tasks)} in docs/tasks/{self.number}/")
            case events.Aborted():
                self.paused_at = event.phase


def given(result: T | None) -> T:
    """A result that the steps have produced by the time that it is wanted."""
    assert result is not None
    return result


def _merged(request: Request, earlier: Request) -> Request:
    texts = {statement.text for statement in request.statements}
    return Request(
        task=request.task,
        problem=request.problem or earlier.problem,
        behaviour=request.behaviour or earlier.behaviour,
        statements=[*(each for each in earlier.statements if each.text not in texts), *request.statements],
        remarks=earlier.remarks | request.remarks,
    )
