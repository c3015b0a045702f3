"""A probe as the fold of its events."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

from autoresearch_nb._util.text import counted
from autoresearch_nb.engine.events import Amended, Corrected, Event, Finished, Marked
from autoresearch_nb.engine.forms import Evidence, assignee_in
from autoresearch_nb.engine.state import State
from autoresearch_nb.engine.status import Status
from autoresearch_nb.offline.grammar import as_sentence
from autoresearch_nb.project.facts import Fact
from autoresearch_nb.project.grounding import Grounding
from autoresearch_nb.workflows.probe import events
from autoresearch_nb.workflows.probe.options import ProbeOptions
from autoresearch_nb.workflows.probe.records import AnswerOutcome, Asked, Atom, AtomType, CodeChange, Conflict, Setup
from autoresearch_nb.workflows.probe.score import Tally
from autoresearch_nb.workflows.probe.team import Team

TOPIC = "topic"
"""The id under which the topic is cross-checked. It is no constraint, and counts for nothing else."""
WINDOW = 3
DISMISS, CONFIRM = "Dismiss", "It is a conflict"
"""What the user can say of a pair that is worth a look."""
PRIMITIVES = ("metric", "direction", "verify")
"""Of the five that make a config complete, those that only an answer can supply."""


@dataclass
class Round:
    drafted: events.RoundDrafted
    stage: Literal["drafted", "answered", "extracted", "reviewed", "completed"] = "drafted"
    captured: events.AnswersCaptured = field(default_factory=events.AnswersCaptured)
    extracted: events.AtomsExtracted = field(default_factory=events.AtomsExtracted)
    atoms: list[Atom] = field(default_factory=list)
    reviewed: dict[str, str] = field(default_factory=dict)
    """The text of each atom that the review has left, by id."""
    enough: bool = False
    net_new: int = 0
    counts: bool = False
    score: float = 0.0
    config: dict[str, str] = field(default_factory=dict)
    taken: set[str] = field(default_factory=set)
    """Its questions that were answered, handed on or made pointless while it waited."""
    taken_new: int = 0
    serial: int = 0
    """From 1 for a change, which is played as a round of one answer."""
    begun: events.ChangeBegun = field(default_factory=events.ChangeBegun)

    @property
    def number(self) -> int:
        return self.drafted.number

    @property
    def key(self) -> str:
        return f"change-{self.serial}" if self.serial else f"{self.drafted.kind}-{self.number}"

    @property
    def to_ask(self) -> list[Asked]:
        return [asked for asked in self.drafted.asked if asked.id not in self.taken]

    def outcome(self, asked: Asked) -> AnswerOutcome:
        return self.extracted.outcomes.get(asked.id, "skipped")

    @property
    def is_exhausted(self) -> bool:
        """No question was left, so there was no round."""
        return self.drafted.is_exhausted or (self.drafted.by_model and not self.drafted.asked)

    @property
    def is_silent(self) -> bool:
        """Questions were asked, and none got a usable answer."""
        is_empty = all(self.outcome(asked) in ("skipped", "vague") for asked in self.drafted.asked)
        return bool(self.drafted.asked) and is_empty and not self.taken_new


class ProbeState(State[ProbeOptions]):
    settings: Setup
    """There are none until it `is_configured`."""

    def __init__(self, options: ProbeOptions) -> None:
        super().__init__(options)
        self.is_configured = self.is_grounded = False
        self.is_surveyed = False
        """Whether a model wrote the prior art."""
        self.grounding = Grounding()
        self.rounds: list[Round] = []
        self.turns: list[Round] = []
        """The rounds, and among them the answers that were given outside one."""
        self.team = Team(self)
        self.atoms: dict[str, Atom] = {}
        """Every atom of the completed rounds, including those that were retired later."""
        self.retired: set[str] = set()
        self.conflicts: dict[str, Conflict] = {}
        self.changes: list[CodeChange] = []
        self.agreeing: dict[str, list[Fact]] = {}
        self.config: dict[str, str] = {}
        self.clarified = 0
        self.names: dict[str, Evidence | None] = {}
        self.level = ""
        """What judged the last statements."""
        self.reopened_at = 0
        """How many entries `rounds` had at the last reopening."""
        self.worded: events.SpecWorded | None = None
        self.set_aside: list[str] = []

    @property
    def name(self) -> str | None:
        return self.settings.topic.text if self.is_configured else None

    @property
    def should_persist(self) -> bool:
        is_answered = any(r.stage != "drafted" and r.drafted.kind != "brief" for r in self.rounds)
        return bool(self.ending or self.team.waiting or self.team.changes) or is_answered

    @property
    def current(self) -> Round:
        return self.team.change or self.rounds[-1]

    @property
    def has_several_authors(self) -> bool:
        """Only then is it worth saying who said what."""
        names = {atom.by for atom in self.atoms.values()} | {each.by for each in self.team.waiting}
        return len(names - {""}) > 1 or self.options.thread is not None

    def signed(self, by: str, text: str) -> str:
        return f"{by}: {text}" if by and self.has_several_authors else text

    @property
    def inputs(self) -> dict[str, str]:
        return {str(self.options.repo / path): digest for path, digest in self.grounding.files.items()}

    @property
    def completed(self) -> list[Round]:
        return [entry for entry in self.rounds if entry.stage == "completed"]

    @property
    def since_reopening(self) -> list[Round]:
        """The completed rounds since the probe began or was last reopened."""
        return self.completed[self.reopened_at :]

    @property
    def round_number(self) -> int:
        return self.rounds[-1].number if self.rounds else 0

    @property
    def window(self) -> list[int]:
        return [entry.net_new for entry in self.since_reopening if entry.counts][-WINDOW:]

    @property
    def active(self) -> list[Atom]:
        return [atom for atom in self.atoms.values() if atom.id not in self.retired and atom.id != TOPIC]

    @property
    def settled(self) -> list[Atom]:
        return [atom for atom in self.active if self.type_of(atom).is_settled]

    def type_of(self, atom: Atom) -> AtomType:
        """Both halves of an answer that contradicts itself are contradictions until one is chosen."""
        for conflict in self.open_conflicts:
            is_a_half = conflict.other and atom.id in (conflict.atom, conflict.other)
            if is_a_half and self.atoms[conflict.other].source == self.atoms[conflict.atom].source:
                return AtomType.CONTRADICTION
        return atom.type

    @property
    def open_conflicts(self) -> list[Conflict]:
        return [each for each in self.conflicts.values() if each.resolution == "open" and each.is_sure]

    @property
    def worth_a_look(self) -> list[Conflict]:
        """Pairs that may conflict. They are shown, and are neither asked nor counted."""
        return [each for each in self.conflicts.values() if each.resolution == "open" and not each.is_sure]

    @property
    def contradictions(self) -> list[Conflict]:
        return [conflict for conflict in self.conflicts.values() if conflict.fact is None]

    @property
    def hidden_assumptions(self) -> list[Conflict]:
        return [conflict for conflict in self.conflicts.values() if conflict.fact is not None]

    @property
    def disputed(self) -> set[str]:
        """The atoms that are a side of an open conflict."""
        return {name for conflict in self.open_conflicts for name in (conflict.atom, conflict.other) if name}

    @property
    def code_work(self) -> list[tuple[Atom, Fact]]:
        """Each statement that the code has to give way to, with what the code does today."""
        decided = [(self.atoms[change.atom], change.fact) for change in self.changes if change.atom not in self.retired]
        overruled = (conflict for conflict in self.hidden_assumptions if conflict.resolution == "change the code")
        return decided + [(self.atoms[conflict.atom], conflict.fact) for conflict in overruled if conflict.fact]

    @property
    def shared_context(self) -> bool:
        return any(entry.drafted.shared_context and entry.drafted.asked for entry in self.rounds)

    def askings(self) -> Iterator[tuple[Round, Asked]]:
        return ((entry, asked) for entry in self.rounds for asked in entry.drafted.asked)

    def source_of(self, atom: Atom) -> Asked | None:
        entries = (entry for entry in [*self.rounds, *self.team.changes, self.current] if entry.number == atom.round)
        of_its_round = (asked for entry in entries for asked in entry.drafted.asked)
        return next((asked for asked in of_its_round if asked.id == atom.source), None)

    def question_of(self, atom: Atom) -> str:
        """What a statement answers, with the user's own heading or lead-in."""
        source = self.source_of(atom)
        return f"{atom.answers or (source.question.text if source else '')} {atom.under}".strip()

    def unanswered(self) -> list[Asked]:
        """The last asking of each question that has had no answer and still needs one."""
        latest = {asked.intent: (entry, asked) for entry in self.turns for asked in entry.drafted.asked}
        read = [*self.completed, *self.team.changes]
        closed = {name for entry in read for name in entry.extracted.also_answered}
        return [
            asked
            for entry, asked in latest.values()
            if (entry.stage != "completed" or entry.outcome(asked) == "skipped")
            and self.team.is_live(asked)
            and asked.fills not in self.config
            and asked.id not in closed
        ]

    def tally(self) -> Tally:
        real = [each for each in self.conflicts.values() if each.resolution != "dismissed" and each.is_sure]
        types = {atom.type for atom in self.active}
        types |= {atom.type for atom in self.atoms.values() if not atom.type.is_settled}
        if any(conflict.fact is None for conflict in real):
            types.add(AtomType.CONTRADICTION)
        return Tally(
            constraints=len(self.settled),
            contradictions_resolved=sum(c.fact is None and c.resolution not in ("open", "moot") for c in real),
            hidden_assumptions=sum(conflict.fact is not None for conflict in real),
            ambiguities_clarified=self.clarified,
            types=frozenset(types),
            saturated=self.ending is not None and self.ending[0] is Status.SATURATED,
            config_complete=all(self.config.get(key) for key in PRIMITIVES) and bool(self.scope_globs),
        )

    @property
    def scope_globs(self) -> list[str]:
        return (self.settings.scope if self.is_configured else []) or self.grounding.core

    def apply(self, event: Event) -> None:
        record = event.checked if isinstance(event, events.RoundCompleted) else event
        self.set_aside += getattr(record, "set_aside", [])
        match event:
            case events.Configured():
                self._configure(event.settings)
                self.options = self.options.model_copy(update={"thread": event.thread or self.options.thread})
            case events.Grounded(grounding=found):
                self.grounding, self.is_grounded, self.is_surveyed = found, True, event.by_model
                self.conflicts |= {conflict.id: conflict for conflict in event.conflicts}
                entries = counted(len(found.facts), "prior-art entry", "prior-art entries")
                self._log(3, f"Codebase grounded: {counted(len(found.files), 'file')} read, {entries}")
            case events.RoundDrafted(asked=asked, candidates=candidates):
                self.rounds.append(Round(event))
                self.turns.append(self.rounds[-1])
                if event.kind == "round":
                    self._log(4, f"Round {event.number}: {counted(candidates, 'candidate question')}")
                    self._log(5, f"Synthesis: {len(asked)} selected, {candidates - len(asked)} dropped")
            case events.AnswersCaptured():
                current = self.rounds[-1]
                current.stage, current.captured, current.enough = "answered", event, event.enough
            case events.AtomsExtracted():
                current = self.current
                current.stage, current.extracted, current.atoms = "extracted", event, event.atoms
                if current.serial:
                    self.team.take_reading(current)
            case events.AtomsReviewed():
                current = self.current
                current.stage, current.atoms, current.enough = "reviewed", event.atoms, current.enough or event.enough
                current.reviewed = {atom.id: atom.text for atom in event.atoms}
            case events.RoundCompleted():
                self._complete(self.current, event)
            case Amended():
                self.team.waiting.append(event)
                self.team.resting, self.finished = self.finished or self.team.resting, None
            case events.ChangeBegun():
                self._begin(event)
            case Corrected():
                self.team.correct(event)
            case Marked(item=name, mark=mark):
                update = {"resolution": "dismissed"} if mark == DISMISS else {"tier": "conflict"}
                self.conflicts[name] = self.conflicts[name].model_copy(update=update)
            case events.SpecWorded():
                self.worded = event
            case Finished():
                tally, self.team.resting = self.tally(), None
                self.rounds[-1].score = tally.score
                constraints = counted(tally.constraints, "constraint")
                hidden = counted(tally.hidden_assumptions, "hidden assumption")
                self._log(10, f"Handoff complete: {constraints}, {hidden}, status={event.status}")
            case events.Reopened():
                self.worded = None
                self.reopened_at = len(self.rounds)
                self.settings = self.settings.model_copy(update={"max_rounds": event.max_rounds, "mode": "interactive"})

    def _configure(self, settings: Setup) -> None:
        self.settings, self.is_configured = settings, True
        self.options = self.options.model_copy(update={"chain": settings.chain})
        topic, names = settings.topic, settings.personas
        text = as_sentence(topic.text)
        self.atoms[TOPIC] = Atom(id=TOPIC, round=0, persona="Topic", source=TOPIC, text=text, type=AtomType.REQUIREMENT)
        self._log(1, f"Seed captured: {counted(len(topic.text.split()), 'token')}")
        self._log(2, f"Personas activated: {len(names)} active ({', '.join(names)})")

    def _begin(self, event: events.ChangeBegun) -> None:
        said, subject = self.team.waiting[0], event.asked or event.restated
        assert subject is not None
        drafted = events.RoundDrafted(number=event.round, asked=[event.asked] if event.asked else [])
        captured = events.AnswersCaptured(answers={subject.id: said.text}, authors={subject.id: said.by})
        if assignee_in(said.text) is None:
            self.worded = None
        self.team.begin(Round(drafted, "answered", captured, serial=len(self.team.changes) + 1, begun=event))

    def _complete(self, current: Round, event: events.RoundCompleted) -> None:
        checked = event.checked
        current.stage, current.net_new, current.counts = "completed", event.net_new + current.taken_new, event.counts
        self.team.end_round(current)
        self.team.repeats += (atom for atom in current.atoms if atom.id in checked.duplicates)
        for asked in current.drafted.asked:
            if asked.clarifies and current.outcome(asked) != "skipped":
                self.retired.add(asked.clarifies)
                self.clarified += current.outcome(asked) == "answered"
            if not current.serial:  # the team has been asked to settle it together
                self.team.disputes.pop(asked.conflict, None)
            if resolution := current.extracted.resolutions.get(asked.conflict):
                note = current.captured.answers[asked.id] if resolution == "reworded" else ""
                update = {"resolution": resolution, "note": note}
                self.conflicts[asked.conflict] = self.conflicts[asked.conflict].model_copy(update=update)
                atom = self.atoms[self.conflicts[asked.conflict].atom]
                if resolution == "change the code" and atom.judgement and atom.type is AtomType.ASSUMPTION:
                    # It is false of today, and now wanted.
                    self.atoms[atom.id] = atom.model_copy(update={"type": AtomType.REQUIREMENT})
        replaced = set(checked.replaced) - self.retired
        self.clarified += sum(not self.atoms[name].type.is_settled for name in replaced)
        self.retired |= self.given_up(current) | replaced
        current.atoms = [atom for atom in current.atoms if atom.id not in checked.duplicates]
        self.atoms |= {atom.id: atom for atom in current.atoms}
        for conflict in self.open_conflicts + self.worth_a_look:
            if {conflict.atom, conflict.other} & self.retired:
                self.conflicts[conflict.id] = conflict.model_copy(update={"resolution": "moot"})
        self.conflicts |= {conflict.id: conflict for conflict in checked.conflicts}
        self.changes += checked.changes
        self.agreeing |= checked.agreeing
        self.names |= checked.names
        current.config = current.extracted.config | checked.config
        self.config |= current.config
        self.level = checked.level or self.level
        if current.serial:
            self.team.end_change(current)
            found = counted(sum(each.is_sure for each in checked.conflicts), "new conflict")
            self.log.append(f"Checked the change to {', '.join(current.captured.answers)}: {found}")
            return
        current.score = self.tally().score
        if current.drafted.asked or current.atoms:
            self._log_findings(current, [each for each in checked.conflicts if each.is_sure])
        if current.drafted.kind == "round" and not current.is_exhausted:
            self._log(9, f"Saturation check: round {current.number}, net-new={current.net_new} (window={self.window})")

    def given_up(self, current: Round) -> set[str]:
        """The atoms that a round's resolutions give up."""
        resolutions = current.extracted.resolutions.items()
        return {self.conflicts[name].model_copy(update={"resolution": how}).loser for name, how in resolutions} - {""}

    def _log_findings(self, current: Round, conflicts: list[Conflict]) -> None:
        if outcomes := [current.outcome(asked) for asked in current.drafted.asked]:
            vague, skipped = outcomes.count("vague"), outcomes.count("skipped")
            self._log(6, f"Answers captured: {len(outcomes) - vague - skipped} answered, {vague} vague")
        unclear = counted(sum(atom.type is AtomType.AMBIGUITY for atom in current.atoms), "ambiguity", "ambiguities")
        self._log(7, f"Extraction: {counted(len(current.atoms), 'atom')} classified, {unclear}")
        hidden = sum(conflict.fact is not None for conflict in conflicts)
        contradictions = counted(len(conflicts) - hidden, "contradiction")
        self._log(8, f"Cross-check: {counted(hidden, 'hidden assumption')}, {contradictions}")

    def _log(self, phase: int, text: str) -> None:
        self.log.append(f"Phase {phase}: {text}")
