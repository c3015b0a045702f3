"""The rotation, the coverage and the score of an exploration."""

from collections import Counter
from dataclasses import dataclass

from autoresearch_nb._util.text import counted
from autoresearch_nb.engine.events import Event, Reopened
from autoresearch_nb.engine.issues import SEVERITIES, Issue
from autoresearch_nb.engine.state import State
from autoresearch_nb.workflows.scenario import events
from autoresearch_nb.workflows.scenario.dimensions import DIMENSIONS, HAPPY, meant_by
from autoresearch_nb.workflows.scenario.events import Situation
from autoresearch_nb.workflows.scenario.options import ScenarioOptions

_TURNS_TO_RETIRE = 3


@dataclass(frozen=True)
class Iteration:
    dimension: str
    situations: list[Situation]

    @property
    def is_fruitful(self) -> bool:
        return any(each.is_kept for each in self.situations)


class ScenarioState(State[ScenarioOptions]):
    def __init__(self, options: ScenarioOptions) -> None:
        super().__init__(options)
        self.scenario = options.scenario
        self.focus = meant_by(options.focus or "")
        self.seed: events.Seeded | None = None
        self.iterations: list[Iteration] = []
        self.turns: Counter[str] = Counter()
        self.retired: set[str] = set()
        self.cap = options.cap
        self.wants_to_finish = False
        self._fruitless: Counter[str] = Counter()

    def apply(self, event: Event) -> None:
        match event:
            case events.Stated():
                self.scenario = event.scenario
            case events.Seeded():
                self.seed = event
            case events.Explored():
                for dimension in event.dimensions:
                    self._add(Iteration(dimension, [each for each in event.situations if each.dimension == dimension]))
                self.retired.update(event.retired)
                self.wants_to_finish = event.is_last
                self.log.append(f"Iteration {len(self.iterations)}: {self.progress}")
            case Reopened():
                self.cap, self.wants_to_finish = len(self.iterations) + self.options.cap, False
                self.retired, self._fruitless = set(), Counter()

    def _add(self, iteration: Iteration) -> None:
        name = iteration.dimension
        self.iterations.append(iteration)
        self.turns[name] += 1
        self._fruitless[name] = 0 if iteration.is_fruitful else self._fruitless[name] + 1
        if self._fruitless[name] >= _TURNS_TO_RETIRE:
            self.retired.add(name)

    @property
    def name(self) -> str | None:
        return self.scenario

    @property
    def due(self) -> list[str]:
        """The rest of this rotation, as far as the cap allows. The focus goes first."""
        active = sorted((name for name in DIMENSIONS if name not in self.retired), key=lambda name: name != self.focus)
        fewest = min((self.turns[name] for name in active), default=0)
        return [name for name in active if self.turns[name] == fewest][: self.cap - len(self.iterations)]

    @property
    def situations(self) -> list[Situation]:
        return [each for iteration in self.iterations for each in iteration.situations]

    @property
    def kept(self) -> list[Situation]:
        return [each for each in self.situations if each.is_kept]

    @property
    def ranked(self) -> list[Situation]:
        return sorted(self.kept, key=lambda each: (SEVERITIES.index(each.severity), each.handled != "no"))

    @property
    def uncovered(self) -> list[str]:
        covered = {each.dimension for each in self.kept}
        return [name for name in DIMENSIONS if name not in covered]

    @property
    def progress(self) -> str:
        covered = len(DIMENSIONS) - len(self.uncovered)
        return f"{counted(len(self.kept), 'situation')} in {covered} of {len(DIMENSIONS)} dimensions."

    @property
    def figures(self) -> dict[str, int | float]:
        kept, covered = self.kept, len(DIMENSIONS) - len(self.uncovered)
        edge_cases = sum(each.dimension != HAPPY for each in kept)
        actors = len({actor.casefold() for each in kept for actor in each.actors})
        severe = sum(each.severity in ("CRITICAL", "HIGH") for each in kept)
        return {
            "score": 10 * len(kept) + 15 * edge_cases + 30 * covered / len(DIMENSIONS) + 5 * actors + 3 * severe,
            "scenarios": len(kept),
            "edge_cases": edge_cases,
            "dimensions": covered,
            "actors": actors,
            "high_severity": severe,
            "dropped": len(self.situations) - len(kept),
            "iterations": len(self.iterations),
        }

    @property
    def issues(self) -> list[Issue]:
        """What the code is quoted as getting wrong, and the severe situations that it is not known to get right."""
        return [
            Issue(
                id=f"S-{each.id}",
                title=each.title,
                severity=each.severity,
                status="probable" if each.handled == "no" else "possible",
                at=each.at,
                rule="unhandled-situation",
                description=" ".join([each.sentence, *each.failures]),
                tags={"dimension": each.dimension},
            )
            for each in self.ranked
            if each.handled == "no" or (each.handled == "unknown" and each.severity in ("CRITICAL", "HIGH"))
        ]

    @property
    def failed_gate(self) -> str:
        return self.options.gate(self.issues)
