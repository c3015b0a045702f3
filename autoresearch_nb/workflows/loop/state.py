"""A loop as the fold of its events. Each event costs the same however many came before."""

from datetime import datetime
from pathlib import Path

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
from autoresearch_nb.experiment.noise import Noise
from autoresearch_nb.experiment.strategies import Choice, Greedy, Member, Strategy
from autoresearch_nb.experiment.strategies.population import Population
from autoresearch_nb.workflows.loop import events
from autoresearch_nb.workflows.loop.board import Board
from autoresearch_nb.workflows.loop.guidance import Guidance
from autoresearch_nb.workflows.loop.launches import Launch, Launches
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
        self.guidance = Guidance(options.iterations, options.hours)
        self.strategy: Strategy = Greedy()
        self.choice: Choice | None = None
        """The strategy's, for the attempt in hand."""
        self.launches, self.board = Launches(), Board(self)
        self.job: Launch | None = None
        """Set if this is a job's view of the state."""
        self.checked_places = frozenset(("",))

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
        return self.job.number if self.job else len(self.rows)

    @property
    def label(self) -> str:
        return f"{'Candidate' if self.job else 'Attempt'} {self.number}"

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
        begun, limit = len(self.rows) - 1 + len(self.launches) - self.at_reopening[0], self.guidance.iterations
        return self.job.left if self.job else limit and limit - begun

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
        key = f"{len(self.rows)}-{self.reopenings}" + f"-{self.launches.latest}" * (self.options.slots > 1)
        return self.job.usage_key if self.job else key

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
            case events.Launched() if self.options.slots == 1:
                self.strategy.begin(event.choice)
                self.choice = event.choice
            case events.Launched():
                self.strategy.begin(event.choice)
                self.launches.begin(self, event)
                self.guidance.next_idea(is_used=True)
            case events.Screened():
                if unused := self.launches.end(event):
                    self.strategy.tell(unused, None)
            case Steered():
                self._steer(event)
            case Revised():
                self.revised.append(event)
                self.log.append(event.line)
            case events.Finished():
                self.pairs, self.paused, self._last_ending = event.pairs, None, event
                if self.choice:  # the proposer had nothing for it
                    self.strategy.tell(self.choice, None)
                self.choice, self.launches.last_word = None, ""
                self.guidance.next_idea(is_used=False)
                if event.pairs and not self.confirmed:
                    first = self.start.measured.readings
                    self.confirmed = measured_gain(self.noise, first, event.pairs, self.options.sign)
            case events.Reopened() if event.again:
                self.again, self.paused = list(event.again), self._last_ending
            case events.Reopened():
                self.at_reopening = len(self.rows) - 1, event.stock
                self.guidance.iterations, self.guidance.hours = self.options.iterations, self.options.hours
                self.since_gain = self.unmeasured = 0

    def _steer(self, event: Steered) -> None:
        self.log += self.guidance.take(event)
        if self.options.slots > 1 or not event.is_late:
            self.guidance.next_idea(is_used=False)
        if event.budget and self.options.budget:
            self.options = self.options.model_copy(update={"budget": budget_with(self.options.budget, event.budget)})
        if event.adds_budget:
            self.since_gain = self.unmeasured = 0
            self.reopenings += bool(self.finished or self.paused)
            self.finished = self.paused = None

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
            self.guidance.next_idea(is_used=True)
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
            choice = self.launches.land(row.candidate)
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
