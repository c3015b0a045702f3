"""Research as the fold of its events."""

from collections import Counter
from dataclasses import dataclass
from typing import Literal

from autoresearch_nb._util.text import counted, join
from autoresearch_nb.engine.events import ContextUpdated, Event
from autoresearch_nb.engine.state import State
from autoresearch_nb.engine.status import Status
from autoresearch_nb.project.files import role
from autoresearch_nb.workflows._shared.patterns import Pattern
from autoresearch_nb.workflows.research import events
from autoresearch_nb.workflows.research.ambiguities import Ambiguity, extract
from autoresearch_nb.workflows.research.options import ResearchOptions
from autoresearch_nb.workflows.research.records import (
    CONFIDENCES,
    Answer,
    Disproof,
    Doubt,
    Query,
    SearchResult,
    TouchedFile,
)
from autoresearch_nb.workflows.research.score import Score


@dataclass(frozen=True)
class Check:
    name: str
    passed: bool
    detail: str


@dataclass
class Round:
    action: str
    score: Score
    confidences: Counter[str]
    attempts: int
    error: str


class ResearchState(State[ResearchOptions]):
    def __init__(self, options: ResearchOptions) -> None:
        super().__init__(options)
        self.cited: dict[str, str] = {}
        self.stage: Literal["intake", "plan", "research", "categorise", "gate", "close"] = "intake"
        self.intake = events.Intake(request="", size="", motivation="", essence="")
        self.stack = self.level = ""
        self.questions: dict[str, Query] = {}
        self.pending: list[Query] = []
        """What the researcher is to answer next."""
        self.findings: dict[str, Answer] = {}
        self.failed: set[str] = set()
        """The questions that no attempt has got to answer."""
        self.patterns: dict[str, Pattern] = {}
        self.unknowns: list[str] = []
        self.touched: list[TouchedFile] = []
        self.summary = self.estimated_size = ""
        self.chosen: dict[str, Doubt] = {}
        self.dropped: list[Query] = []
        self.rounds: list[Round] = []
        self.is_bypassed = False
        self.disproofs: dict[str, Disproof] = {}
        self._known = options.known

    def apply(self, event: Event) -> None:
        match event:
            case events.Intake():
                self.intake, self.stage = event, "plan"
            case events.Planned():
                self.stack, self.level, self.stage = event.stack, event.level, "research"
                self.pending = event.questions
                self.questions = {asked.id: asked for asked in event.questions}
                self.log.append(f"Planned {counted(len(event.questions), 'question')}.")
            case events.Researched():
                self._take(event.results)
                self._end_round("iterate" if self.rounds else "research", event.attempts, event.results.error)
                self.stage = "categorise" if self.uncategorised else "gate"
            case events.Categorised():
                self.chosen |= {doubt.text: doubt for doubt in event.doubts}
                self.rounds[-1].score = self.score
                self.stage = "gate" if self.stage == "categorise" else self.stage
            case events.Decided():
                self._decide(event)
            case ContextUpdated():
                self._update()

    def _update(self) -> None:
        """Findings are about the code, and stand. What was only taken over from the earlier stage follows it."""
        was, now, intake = self._known, self.options.known, self.intake
        texts = {"motivation": (was.motivation, now.motivation), "essence": (was.behaviour, now.behaviour)}
        taken = {
            name: new or intake.request for name, (old, new) in texts.items() if getattr(intake, name) == old != ""
        }
        self.intake, self._known = intake.model_copy(update=taken), now
        self.disproofs = {text: each for text, each in self.disproofs.items() if text not in now.upheld}
        for asked in list(self.questions.values()):
            if asked.source == "earlier stage" and asked.text not in now.open_questions and asked not in self.pending:
                del self.questions[asked.id]
                self.findings.pop(asked.id, None)
                self.unknowns = [text for text in self.unknowns if text != asked.text]

    def _take(self, results: SearchResult) -> None:
        self.questions |= {asked.id: asked for asked in results.added}
        new = {finding.id: finding for finding in results.findings}
        unknowns = results.unknowns
        if results.error:  # a round that fails takes away nothing that an earlier one found
            new = {name: finding for name, finding in new.items() if name not in self.findings or name in self.failed}
            self.failed |= new.keys()
            still_asked = {asked.text for asked in self.questions.values()}
            unknowns = [text for text in self.unknowns if text in still_asked]
            unknowns += [self.questions[name].text for name in new]
        else:
            self.failed -= new.keys()
        self.findings |= new
        self.patterns |= {pattern.name: pattern for pattern in results.patterns}
        self.unknowns, self.pending = list(dict.fromkeys(unknowns)), []
        self.cited |= results.files
        self.disproofs |= {each.assumption: each for each in results.disproofs}
        if not results.error:
            self.touched, self.summary, self.estimated_size = results.touched, results.summary, results.size

    def _decide(self, event: events.Decided) -> None:
        if event.choice == "continue":
            self.is_bypassed, self.stage = True, "close"
        elif event.choice == "iterate":
            for asked in event.questions:
                self.questions[asked.id] = asked
                self.findings.pop(asked.id, None)
            settled = {asked.id for asked, finding in self.found if finding.confidence == "HIGH"}
            self.pending = [asked for asked in self.questions.values() if asked.id not in settled]
            self.stage = "research"
        else:
            for asked in self.unsure:
                self.dropped.append(self.questions.pop(asked.id))
                del self.findings[asked.id]
            self.unknowns = []
            self._end_round("reduce scope")

    def _end_round(self, action: str, attempts: int = 0, error: str = "") -> None:
        confidences = Counter[str](finding.confidence for finding in self.findings.values())
        self.rounds.append(Round(action, self.score, confidences, attempts, error))
        self.log.append(f"Round {len(self.rounds)} ({action}): {self.score.overall:g}%.")

    @property
    def all_questions(self) -> list[Query]:
        return [*self.questions.values(), *self.dropped]

    @property
    def found(self) -> list[tuple[Query, Answer]]:
        return [(asked, self.findings[name]) for name, asked in self.questions.items() if name in self.findings]

    @property
    def cited_files(self) -> list[str]:
        """Those that the firmer findings rest on, source first."""
        ranked = sorted(self.findings.values(), key=lambda finding: CONFIDENCES.index(finding.confidence))
        paths = [at.path for finding in ranked if finding.confidence in ("HIGH", "MEDIUM") for at in finding.evidence]
        return sorted(dict.fromkeys(paths), key=lambda path: role(path) != "source")

    @property
    def passed_through(self) -> list[Query]:
        """An earlier stage's questions to which research has nothing to add. Pages do not repeat them."""
        unknown = (asked for asked, f in self.found if f.confidence == "UNKNOWN" and not f.is_by_model)
        return [asked for asked in unknown if asked.source == "earlier stage"]

    @property
    def left_alone(self) -> list[str]:
        """An earlier stage's questions that were not researched."""
        asked = {each.text for each in self.all_questions}
        return [text for text in self.options.known.open_questions if text not in asked]

    @property
    def ambiguities(self) -> list[Ambiguity]:
        return extract(self.intake.request, self.found, self.failed, self.chosen)

    @property
    def uncategorised(self) -> list[Ambiguity]:
        return [each for each in self.ambiguities if not (each.doubt.category and each.doubt.impact)]

    @property
    def unsure(self) -> list[Query]:
        """What reducing the scope sets aside."""
        vague = {each.source.partition(" ")[0] for each in self.uncategorised}
        return [asked for asked, finding in self.found if finding.confidence != "HIGH" or asked.id in vague]

    @property
    def score(self) -> Score:
        return Score.of(list(self.findings.values()), [each.doubt for each in self.ambiguities], self.unknowns)

    @property
    def prerequisites(self) -> list[Check]:
        intake, plan = self.intake, self.options.existing_plan
        is_large = intake.size in ("standard", "complex")
        missing = [name for name in ("motivation", "essence") if not getattr(intake, name)]
        small = f"A {intake.size} change needs no research phase; `ar.relevant_files` shows where to start."
        large = f"It is taken to be {intake.size}." if intake.is_size_assumed else f"It is {intake.size}."
        if intake.is_size_assumed and self.estimated_size not in ("", intake.size):
            large = f"It was taken to be {intake.size}, and the model puts it at {self.estimated_size}."
        lacks = f"The intake lacks the {join(missing)}."
        planned = f"There is a plan already, {plan}: go on with that."
        return [
            Check("The size is standard or complex", is_large, large if is_large else small),
            Check("The intake is complete", not missing, lacks if missing else "It has a motivation and an essence."),
            Check("No implementation plan is being followed", not plan, planned if plan else "None is."),
        ]

    @property
    def checklist(self) -> list[Check]:
        attempts, score = sum(entry.attempts for entry in self.rounds), self.score
        choice = ", and the user chose to continue" if self.is_bypassed else ""
        is_accepted = score.passes or self.is_bypassed
        is_categorised = bool(self.rounds) and not self.uncategorised
        is_stored = bool(self.findings) and self.findings.keys() == self.questions.keys()
        ambiguities = counted(len(self.ambiguities), "ambiguity", "ambiguities")
        return [
            Check("The researcher was dispatched", attempts > 0, f"{counted(attempts, 'attempt')}."),
            Check("The score is 100%, or the user accepts less", is_accepted, f"{score.overall:g}%{choice}."),
            Check("Every ambiguity is extracted and categorized", is_categorised, f"{ambiguities}."),
            Check("The findings are stored", is_stored, f"{counted(len(self.findings), 'finding')}, in findings.json."),
        ]

    @property
    def name(self) -> str | None:
        return self.intake.request or self.options.request

    @property
    def ending(self) -> tuple[Status, str] | None:
        if self.stage == "intake":
            return None
        if failed := [check.detail for check in self.prerequisites if not check.passed]:
            return Status.BOUNDED, f"Research did not run. {failed[0]}"
        if self.finished is None:
            return None
        if self.is_bypassed:
            return Status.COMPLETE, f"Continued at {self.score.overall:g}% by the user's choice."
        reduced = f", with {counted(len(self.dropped), 'question')} set aside" if self.dropped else ""
        return Status.COMPLETE, f"{self.score.headline}{reduced}."

    @property
    def can_chain(self) -> bool:
        return all(check.passed for check in self.prerequisites)

    @property
    def inputs(self) -> dict[str, str]:
        return {str(self.options.repo / path): digest for path, digest in self.cited.items()}
