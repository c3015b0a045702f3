"""The metric as a verify prints it on its way, and Optuna's pruners, which end a reading that is losing."""

import contextlib
import json
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel

from autoresearch_nb._util.disk import text_of
from autoresearch_nb.compute.notebook_metrics import metric_lines
from autoresearch_nb.experiment.metric import figures_in, named, number
from autoresearch_nb.offline.words import split_words

Curve = list[tuple[int, float]]
"""Steps from 1, each with its value. A long one is thinned, at the same steps as any other."""
Pruner = Literal["median", "percentile", "halving"]

LIVE = "live"
"""The folder of a run that has a file for each reading in hand."""
_MOST_LINES = 20_000  # of those that are no METRIC lines, which are slow to read
_MOST_SERIES = 100
_STARTUP = 3  # whole curves, with the baseline's


class Pruning(BaseModel):
    pruner: Pruner
    sign: int
    parent: Curve
    """Of the code that the candidate changes."""
    whole: list[Curve]
    """Of readings that ran to their end."""


class Follower:
    """Takes in a command's output as it comes. Until `series` is known, it follows whatever could be the metric."""

    def __init__(self, metric: str, series: str = "", live: Path | None = None, pruning: Pruning | None = None) -> None:
        self._words, self._metric, self._series, self._live = split_words(metric), metric, series, live
        self._loses = _judge(pruning) if pruning else None
        self._open_lines: dict[str, str] = defaultdict(str)
        self._steps, self._lines = Counter[str](), 0
        self._curves: dict[str, Curve] = defaultdict(list)
        self.pruned_at = 0
        if live:
            live.parent.mkdir(exist_ok=True)
            live.write_text("")

    def take(self, stream: str, text: str) -> bool:
        """Whether to end the command."""
        *lines, rest = re.split(r"[\r\n]", self._open_lines[stream] + text)
        self._open_lines[stream] = rest[-2000:]
        for label, value in (pair for line in lines for pair in self._values_in(line)):
            series = f"{stream} {label}"
            has_room = series in self._steps or len(self._steps) < _MOST_SERIES
            if series == self._series or (has_room and not self._series):
                self._steps[series] += 1
                if value is not None:
                    self._add(self._curves[series], self._steps[series], value)
        return bool(self.pruned_at)

    def _values_in(self, line: str) -> Iterator[tuple[str, float | None]]:
        if "METRIC" in line:
            yield from ((f"METRIC {name}", number(value)) for name, value in metric_lines(line))
        elif self._lines < _MOST_LINES and any(word in line.lower() for word in self._words):
            self._lines += 1
            yield from ((figure.label, figure.value) for figure in figures_in(line))

    def _add(self, curve: Curve, step: int, value: float) -> None:
        if curve and not _is_kept(curve[-1][0]):
            curve.pop()
        curve.append((step, value))
        if self._live and _is_kept(step):
            with contextlib.suppress(OSError), self._live.open("a") as file:
                file.write(json.dumps([step, value]) + "\n")
        if self._loses and not self.pruned_at and _is_kept(step) and self._loses(step, value):
            self.pruned_at = step

    def close(self) -> None:
        if self._live:
            self._live.unlink(missing_ok=True)

    def result(self, value: float | None) -> tuple[str, Curve]:
        """The series that led to the reading's value, and its curve. A single point is none."""
        self._loses = None
        for stream in list(self._open_lines):
            self.take(stream, "\n")
        if self._series:
            return self._series, self._curves[self._series]
        ending = [series for series, curve in self._curves.items() if len(curve) > 1 and curve[-1][1] == value]
        labels = {series.partition(" ")[2].removeprefix("METRIC "): series for series in ending}
        series = labels.get(named(labels, self._metric) or "") or next(iter(ending), "")
        return series, self._curves[series]


def _is_kept(step: int) -> bool:
    """Every step up to 64, and then 32 for each doubling."""
    return step % (1 << max(0, step.bit_length() - 6)) == 0


def live_curves(folder: Path) -> dict[str, Curve]:
    lines = {path.stem: text_of(path).split("\n")[:-1] for path in sorted((folder / LIVE).glob("*.jsonl"))}
    return {name: [tuple(json.loads(line)) for line in points] for name, points in lines.items() if points}


def _judge(pruning: Pruning) -> Callable[[int, float], bool] | None:
    """Whether a reading is to end at a step. One that is level with its parent there never is."""
    if len(pruning.whole) < _STARTUP or not pruning.parent:
        return None
    import optuna

    parent, length = dict(pruning.parent), pruning.parent[-1][0]
    warm_up = max(2, length // 5)
    pruners: dict[str, Any] = {
        "median": optuna.pruners.MedianPruner(_STARTUP, warm_up),
        "percentile": optuna.pruners.PercentilePruner(25, _STARTUP, warm_up),
        "halving": optuna.pruners.SuccessiveHalvingPruner(min_resource=warm_up, reduction_factor=2),
    }
    verbosity = optuna.logging.get_verbosity()
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    study = optuna.create_study(direction="maximize", pruner=pruners[pruning.pruner])
    optuna.logging.set_verbosity(verbosity)
    for curve in pruning.whole:
        values = {step: pruning.sign * value for step, value in curve}
        if pruning.pruner == "halving":  # it knows only the rungs that it has been asked about
            earlier = study.ask()
            for step in (step for step in values if step >= warm_up):
                earlier.report(values[step], step)
                earlier.should_prune()
            study.tell(earlier, 0.0)
        else:
            study.add_trial(optuna.trial.create_trial(value=0.0, intermediate_values=values))
    trial = study.ask()

    def loses(step: int, value: float) -> bool:
        trial.report(pruning.sign * value, step)
        is_behind = step < length and step in parent and pruning.sign * (value - parent[step]) < 0
        return trial.should_prune() and is_behind

    return loses
