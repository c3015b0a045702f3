"""A loop as the fold of its events. Each event costs the same however many came before."""

import copy
from datetime import datetime
from pathlib import Path

from autoresearch_nb._util.text import counted, shorten
from autoresearch_nb.compute.devices import parse_devices
from autoresearch_nb.engine.effects import Usage
from autoresearch_nb.engine.events import Event, Finished, Steered
from autoresearch_nb.engine.report import figure_text
from autoresearch_nb.engine.state import State
from autoresearch_nb.engine.usage import budget_with
from autoresearch_nb.experiment.assumptions import Revised
from autoresearch_nb.experiment.comparison import is_exact, scale_of
from autoresearch_nb.experiment.constants import Constant
from autoresearch_nb.experiment.copies import Copies
from autoresearch_nb.experiment.evaluate import Evaluator
from autoresearch_nb.experiment.gain import Gain, measured_gain
from autoresearch_nb.experiment.job_noise import JobNoise
from autoresearch_nb.experiment.noise import Noise
from autoresearch_nb.experiment.strategies import Choice, Greedy, Member, Strategy
from autoresearch_nb.experiment.strategies.population import Population
from autoresearch_nb.workflows.loop import events
from autoresearch_nb.workflows.loop.board import Board
from autoresearch_nb.workflows.loop.options import LoopOptions
from autoresearch_nb.workflows.loop.records import Trial

UNCHECKED = "undecided: it was read once, before the same code was found to give other numbers"


class LoopState(State[LoopOptions]):
    def __init__(self, options: LoopOptions) -> None:
        super().__init__(options)
        self.copies = Copies(parse_devices(options.devices, options.slots), lambda: self.options.scheduler)
        self.evaluator: Evaluator = self.copies.own
        self.begun: events.Started | None = None
        self.rows: list[Trial] = []
        self.keeps: list[Trial] = []
        """The baseline, and each row that replaced it."""
        self.noise = Noise()
        self.fresh: list[float] = []
        """Readings of the best code from after it was chosen."""
        self.pairs: list[tuple[float, float]] = []
        self.confirmed: Gain | None = None
        """What those pairs come to."""
        self.tried: dict[str, Trial] = {}
        """By the digest of its result, each change that need not be measured again."""
        self.undecided: dict[str, list[int]] = {}
        """Likewise the attempts at each change that is still open."""
        self.checks = self.unchecked = 0
        """For a metric without noise: how often the best code was read again, and the measured attempts since."""
        self.again: list[int] = []
        """Attempts that wait to be measured again."""
        self.paused: Finished | None = None
        """How the run had ended before them."""
        self._last_ending: Finished | None = None
        self.revised: list[Revised] = []
        self.readings = 0
        self.since_gain = self.unmeasured = self.failed_readings = self.same_value = 0
        """Each counts attempts in a row."""
        self.at_reopening: tuple[int, Usage] = 0, Usage()
        """The iteration and the usage from which the limits count."""
        self.iterations, self.hours = options.iterations, options.hours
        """The limits, with what steering has added."""
        self.hints: list[str] = []
        self.idea = ""
        """For the attempt in hand, or with jobs for the next to begin."""
        self._ideas: list[str] = []
        self.strategy: Strategy = Greedy()
        self.choice: Choice | None = None
        """The strategy's, for the attempt in hand."""
        self.in_flight: dict[int, LoopState] = {}
        """By its number, each job's view: the state as it was when the job began."""
        self.screened: list[events.Screened] = []
        self.launched = self.confirmations = 0
        self.last_word = ""
        """Why the proposer has told a job that it has no more."""
        self.board = Board(self)
        self.is_job, self.is_checker = False, True
        """Whether this is a job's view, and whether it is that job's turn to check a metric without noise."""
        self.siblings = 0
        self.noise_in_job: Noise | None = None
        self.checked_places = frozenset(("",))
        self._job_noise, self._choices = JobNoise(), dict[int, Choice]()

    @property
    def name(self) -> str | None:
        return self.options.goal

    def enter(self, folder: Path) -> None:
        self.copies.keep_files_in(folder)

    def leave(self) -> None:
        self.copies.close(self.options.repo)

    @property
    def start(self) -> events.Started:
        assert self.begun is not None
        return self.begun

    @property
    def best(self) -> Trial:
        return self.keeps[-1]

    @property
    def parent(self) -> Trial:
        """The code that the attempt in hand changes."""
        if self.again and self.is_population:
            return self.rows[self.rows[self.again[0]].parent or 0]
        return self.rows[self.choice.parent] if self.choice else self.best

    @property
    def number(self) -> int:
        """Of the attempt in hand."""
        return self.launched if self.is_job else len(self.rows)

    @property
    def label(self) -> str:
        return f"{'Candidate' if self.is_job else 'Attempt'} {self.number}"

    @property
    def is_population(self) -> bool:
        return self.options.strategy == "population"

    @property
    def is_launching(self) -> bool:
        """Whether each attempt begins with an event."""
        return self.is_population or self.options.slots > 1

    @property
    def left(self) -> int | None:
        """How many more attempts may begin, counting the one in hand."""
        begun = len(self.rows) - 1 + len(self.in_flight) + len(self.screened) - self.at_reopening[0]
        return self.iterations and self.iterations - begun

    @property
    def started_at(self) -> float:
        return datetime.fromisoformat(self.start.time).timestamp()

    @property
    def is_legacy(self) -> bool:
        """Whether release 0.1.0 began it, whose rules for comparing it keeps."""
        return self.start.edition == 1

    @property
    def turn(self) -> str:
        """Ends a proposal's key, so that the last word of a proposer does not hold once the run is reopened."""
        return f"-{self.reopenings}" if self.again or (self.reopenings and not self.is_legacy) else ""

    @property
    def usage_key(self) -> str:
        """Of the record of what had been used when the attempt in hand began."""
        key = f"{len(self.rows)}-{self.reopenings}"
        return f"{key}-{self.launched - self.is_job}" if self.options.slots > 1 else key

    @property
    def level(self) -> float:
        """The best code's metric. Later readings of that code do not move it, since load moves them."""
        if self.is_legacy or self.best.metric is None:
            return self.options.sign * self.noise.level
        return self.confirmed.best if self.confirmed else self.best.metric

    @property
    def sigma(self) -> float:
        """The standard deviation of one reading."""
        if self.is_legacy or is_exact(self.noise):
            return self.noise.sigma
        scale = scale_of(self.noise)
        return scale.in_units(scale.sigma, self.level)

    @property
    def open_attempts(self) -> list[int]:
        """The latest attempt at each undecided change."""
        return sorted(attempts[-1] for attempts in self.undecided.values())

    @property
    def held(self) -> dict[str, str]:
        """The constants' values in the code that is to be changed."""
        return self.parent.values or {constant.key: constant.text for constant in self.start.constants}

    def changed_by(self, values: dict[str, str]) -> list[Constant]:
        held = self.held
        return [constant for constant in self.start.constants if values[constant.key] != held[constant.key]]

    def apply(self, event: Event) -> None:
        match event:
            case events.Started():
                self._begin(event)
            case events.Attempted():
                self._add(event)
            case events.Launched():
                self._launch(event)
            case events.Screened():
                self._screen(event)
            case Steered():
                self._steer(event)
            case Revised():
                self.revised.append(event)
                self.log.append(event.line)
            case events.Finished():
                self.pairs, self.paused, self._last_ending = event.pairs, None, event
                self.choice, self.last_word = None, ""
                self._next_idea(self.idea)
                if event.pairs and not self.confirmed:
                    first = self.start.measured.readings
                    self.confirmed = measured_gain(self.noise, first, event.pairs, self.options.sign)
            case events.Reopened() if event.again:
                self.again, self.paused = list(event.again), self._last_ending
            case events.Reopened():
                self.at_reopening = len(self.rows) - 1, event.stock
                self.iterations, self.hours = self.options.iterations, self.options.hours
                self.since_gain = self.unmeasured = 0

    def _steer(self, event: Steered) -> None:
        self.hints += [event.hint] if event.hint else []  # in place, so that jobs that have not asked yet see it
        self._ideas += [event.idea] if event.idea else []
        if self.options.slots > 1 or not event.is_late:
            self._next_idea(self.idea)
        self.iterations = self.iterations and self.iterations + event.iterations
        self.hours = self.hours and self.hours + event.hours
        if event.budget and self.options.budget:
            self.options = self.options.model_copy(update={"budget": budget_with(self.options.budget, event.budget)})
        if event.adds_budget:
            self.since_gain = self.unmeasured = 0
            self.reopenings += bool(self.finished or self.paused)
            self.finished = self.paused = None
        more = [event.iterations and counted(event.iterations, "attempt"), event.hours and f"{event.hours:g} h"]
        said = {"Hint": event.hint, "Idea": event.idea, "More": ", ".join(filter(None, [*more, event.budget]))}
        self.log += (f"{what}: {shorten(text, 200)}" for what, text in said.items() if text)

    def _next_idea(self, unused: str = "") -> None:
        self.idea = unused or (self._ideas.pop(0) if self._ideas else "")

    def _launch(self, event: events.Launched) -> None:
        self.strategy.begin(event.choice)
        if self.options.slots == 1:
            self.choice = event.choice
            return
        self.launched, self._choices[event.number] = event.number, event.choice
        view = copy.copy(self)
        view.is_job, view.choice, view.evaluator = True, event.choice, self.copies.jobs[event.slot]
        view.rows, view.keeps, view.undecided = list(self.rows), list(self.keeps), dict(self.undecided)
        view.in_flight, view.screened = dict.fromkeys(self.in_flight, self), list(self.screened)
        view.siblings = sum(other.choice == event.choice for other in self.in_flight.values())
        view.noise_in_job = self._job_noise.of(event.slot, self.best.iteration, self.noise)
        view.is_checker = event.slot == self.checks % self.options.slots
        self.in_flight[event.number] = view
        self._next_idea()

    def _screen(self, event: events.Screened) -> None:
        view = self.in_flight.pop(event.number)
        if event.proposal and event.proposal.is_last:
            self.last_word = event.proposal.reason
            self.strategy.tell(self._choices.pop(event.number), None)
            return
        assert view.evaluator.slot is not None
        assert view.noise_in_job is not None
        self._job_noise.learn(view.evaluator.slot, event.best, view.noise_in_job, event.noise)
        self.screened.append(event)

    def _begin(self, event: events.Started) -> None:
        self.begun = event
        readings = event.measured.readings
        self.noise = Noise.of([self.options.sign * value for value in readings])
        row = Trial(
            iteration=0,
            time=event.time,
            status="baseline",
            description="the project as it was",
            metric=self.options.sign * self.noise.level,
            delta=0,
            commit=event.snapshot.commit,
            guard="pass" if self.options.guard else "",
            guard_metric=event.baselines.get("guard"),
            holdout=event.baselines.get("holdout"),
            readings=len(readings),
            seconds=event.measured.seconds * len(readings),
            sigma=self.noise.sigma,
            metrics=event.measured.metrics,
            curve=event.measured.curve,
        )
        self.rows, self.keeps, self.readings = [row], [row], len(readings)
        if self.is_population and event.proposer != "optuna":  # which is a strategy of its own
            self.strategy = Population(self.options.sign * (row.metric or 0))
        self.log += [f"Baseline: {self.options.metric} is {figure_text(self.level)}", *event.notes]

    def _add(self, event: events.Attempted) -> None:
        row = event.row
        if event.checks and not is_exact(event.noise):
            self._doubt_unchecked()
        self.checks += event.checks
        self.unchecked = 0 if event.checks else self.unchecked + (row.metric is not None)
        self.rows.append(row)
        self.noise, self.checked_places = event.noise, self.checked_places.union(event.places)
        self._tell(row)
        if self.again:
            self._settle(self.rows[self.again.pop(0)], row)
        elif self.options.slots == 1:
            self._next_idea()
        self.readings += row.readings
        self._remember(row)
        self.fresh += event.incumbent
        if row.is_kept:
            self.keeps.append(row)
            self.fresh, self.pairs, self.confirmed = [], [], None
        is_judged = row.metric is not None or row.status == "pruned"
        self.since_gain = 0 if row.is_kept else self.since_gain + is_judged
        self.unmeasured = 0 if is_judged else self.unmeasured + 1
        if row.readings:
            self.failed_readings = 0 if is_judged else self.failed_readings + 1
            self.same_value = self.same_value + 1 if row.delta == 0 else 0
        value = "" if row.metric is None else f" {figure_text(row.metric)}"
        why = f" ({row.reason})" if row.reason else ""
        self.log.append(f"{row.iteration} {row.status}{value}: {row.description}{why}")

    def _tell(self, row: Trial) -> None:
        choice, self.choice = self.choice, None
        if row.candidate is not None:
            choice, found = (
                self._choices.pop(row.candidate),
                next(e for e in self.screened if e.number == row.candidate),
            )
            self.screened.remove(found)
            self.confirmations += found.is_gain
            self.board.drop(row.candidate)
        # Code that the guard or a hook has refused is nothing to build on.
        is_sound = row.is_kept or (row.status == "discard" and row.guard != "fail")
        score = None if row.metric is None or not is_sound else self.options.sign * row.metric
        self.strategy.tell(choice, Member(row.iteration, row.parent or 0, score, row.sketch, row.is_kept))

    def _remember(self, row: Trial) -> None:
        self.tried |= dict.fromkeys(row.results, row)
        for result in row.results:
            earlier = self.undecided.pop(result, [])
            if row.is_undecided and result == row.results[-1]:
                self.undecided[result] = [*earlier, row.iteration]
                del self.tried[result]

    def _settle(self, first: Trial, again: Trial) -> None:
        """On top of later gains, the same patch has another result."""
        if first.results[-1:] != again.results[-1:]:
            self.undecided.pop(first.results[-1], None)

    def _doubt_unchecked(self) -> None:
        """The metric has turned out to vary, so a discard that rested on one old reading was no verdict."""
        measured = [row for row in self.rows[1:] if row.metric is not None]
        for row in measured[len(measured) - self.unchecked :]:
            if row.status == "discard" and row.guard != "fail" and row.delta:
                row = row.model_copy(update={"is_undecided": True, "reason": UNCHECKED})
                self.rows[row.iteration] = row
                self._remember(row)
