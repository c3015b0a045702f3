"""A log as a user holds it."""

from __future__ import annotations

import itertools
from collections import defaultdict
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

import pandas as pd

from autoresearch_nb._util.errors import InputError
from autoresearch_nb._util.text import counted
from autoresearch_nb.trajectories.formatting import line_ranges, number, path_end, short_list
from autoresearch_nb.trajectories.metric_names import likeliest, split_of, without_split
from autoresearch_nb.trajectories.noise import NoiseEstimate, doubts, find_noise
from autoresearch_nb.trajectories.segments import Segment
from autoresearch_nb.trajectories.summary import Summary
from autoresearch_nb.trajectories.tidy import TidyLog
from autoresearch_nb.trajectories.trajectory import Trajectory
from autoresearch_nb.trajectories.vocabulary import Direction

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_MOST_PANELS = 4


class Log:
    """A log, as `read_results` returns it. Of several segments, `baseline`, `best` and `summary()` take the last."""

    def __init__(
        self, tidy: TidyLog, path: Path | None, name: str, *, noise: float | None = None, of_rounds: bool = False
    ) -> None:
        self._tidy, self._given_noise, self._of_rounds = tidy, noise, of_rounds
        self.path, self.name = path, name
        self.frame = tidy.frame
        """A row for each attempt: iteration, metric, status, description, segment, the log's other columns, line."""
        self.metric = tidy.metric
        """The log's column that `frame["metric"]` holds, or None if it has no numbers."""
        self.metric_choices = tidy.metric_choices
        """If it is ambiguous which column is the metric: those that may be. The first is used."""
        self.numeric_columns = tidy.numeric
        """Everything that `metric=` can name."""
        self.skipped = tidy.skipped
        """The reason for each line that was left out, by its number."""

    @cached_property
    def _trajectories(self) -> list[Trajectory]:
        frame, statuses = self._tidy.frame, self._tidy.statuses
        return [Trajectory(frame.iloc[each.rows], each, statuses[each.rows]) for each in self._tidy.segments]

    @property
    def trajectory(self) -> Trajectory:
        return self._trajectories[-1]

    @property
    def kind(self) -> str:
        """ "attempts" for a loop, "trials" for a search, or "curve" for the steps of one training run."""
        return self._tidy.segments[-1].kind

    @property
    def metric_name(self) -> str:
        """What the log says that it measures, or else the column's name."""
        return self._tidy.segments[-1].metric_name

    @property
    def direction(self) -> Direction | None:
        """ "higher" or "lower". None if nothing shows it, or if the segments differ."""
        segments = self._tidy.segments
        directions = {each.direction for each in (segments if self.kind == "attempts" else segments[-1:])}
        return directions.pop() if len(directions) == 1 else None

    @property
    def direction_inferred(self) -> bool:
        """Whether the direction is a guess, from the keeps or from the metric's name."""
        return any(each.inferred_from for each in self._tidy.segments)

    @property
    def baseline(self) -> float | None:
        """The value of the row called so, or else of the first keep, finished trial or step."""
        return self.trajectory.baseline

    @property
    def best(self) -> float | None:
        """The best kept value (which may be the baseline), trial or step. None if there is none, or no direction."""
        return self.trajectory.best

    @property
    def runs(self) -> int:
        """How many rows the log has."""
        return len(self.frame)

    @property
    def kept(self) -> int:
        """How many rows are logged as keeps. Some tools log the baseline as one."""
        return int((self.frame["status"] == "keep").sum())

    @property
    def segments(self) -> pd.DataFrame:
        """A row for each segment."""
        rows = [
            (s.number, s.title, s.metric_name, s.direction, len(each.rows), each.baseline, each.best)
            for s, each in zip(self._tidy.segments, self._trajectories, strict=True)
        ]
        frame = pd.DataFrame(rows, columns=["segment", "title", "metric", "direction", "runs", "baseline", "best"])
        return frame.astype({"baseline": float, "best": float})

    def segment(self, number: int | str) -> Self:
        """One segment as a log by itself, by its number or its title. -1 is the last."""
        numbers = [each.number for each in self._tidy.segments]
        titled = [each.number for each in self._tidy.segments if each.title and each.title == number]
        number = titled[-1] if titled else int(number) if isinstance(number, str) and number.isdecimal() else number
        if isinstance(number, bool | str) or number not in (*numbers, *range(-len(numbers), 0)):
            raise InputError(f"segment: {self.name} has no segment {number!r}. Use one of: {self._listed()}.")
        trajectory = self._trajectories[int(number) if number < 0 else numbers.index(number)]
        alone = replace(trajectory.segment, rows=slice(0, len(trajectory.rows)))
        part, rows = self._tidy.parts.get(alone.number), trajectory.rows.reset_index(drop=True)
        tidy = replace(part or self._tidy, frame=rows[part.frame.columns] if part else rows, segments=[alone])
        tidy = replace(tidy, statuses=trajectory.statuses)
        name = f"{self.name}, {_called(alone)}" if len(numbers) > 1 else self.name
        return type(self)(tidy, self.path, name, noise=self._given_noise, of_rounds=self._of_rounds)

    def _listed(self) -> str:
        return short_list(
            f"{each.number} ({each.title})" if each.title else each.number for each in self._tidy.segments
        )

    @property
    def problems(self) -> list[str]:
        """What is ambiguous or left out, each with the way to settle it."""
        notes = []
        if self.metric_choices:
            choices = short_list(self.metric_choices)
            notes.append(f"The metric is ambiguous: it may be {choices}. The first is used; choose with metric=.")
        if self.trajectory.segment.direction is None and len(self.trajectory.measured):
            notes.append(f'Nothing settles which way {self.metric_name} is better. Give direction="higher" or "lower".')
        by_reason = defaultdict(list)
        for line, reason in self.skipped.items():
            by_reason[reason].append(line)
        return notes + [f"Skipped {line_ranges(lines)}: {reason}." for reason, lines in by_reason.items()]

    @property
    def notes(self) -> list[str]:
        """The problems, and all else that a reader of the figures should know."""
        trajectory, notes = self.trajectory, [*self.problems, *self._tidy.notes]
        if len(self._tidy.segments) > 1 and self.kind != "attempts":
            last, titles = self._tidy.segments[-1], {each.title for each in self._tidy.segments}
            found = (
                f"It holds {self._listed()}"
                if len(titles) > 1
                else f"The {last.counter} starts again, so there are segments {self._listed()}"
            )
            notes.append(f"{found}. The figures are for the last, {_called(last)}; choose another with segment=.")
        elif len(self._tidy.segments) > 1:
            notes.append(
                f"The log has {len(self._tidy.segments):,} segments, whose numbers cannot be compared. "
                "The figures are for the last; choose another with segment=."
            )
        if self.runs and self.metric is None:
            numbers = "only counters and settings" if self.numeric_columns else "no numbers"
            notes.append(f"The columns hold {numbers}, so there is no metric.")
        if self.kind != "attempts":
            return notes
        if len(trajectory.measured) and not trajectory.has_decisions and trajectory.best is None:
            notes.append("No row says keep or discard, so there is no best kept value.")
        kept = trajectory.kept
        if len(kept) and kept.index[0] != trajectory.rows.index[0] and kept["status"].iloc[0] != "baseline":
            notes.append(f"The first run gives no baseline, so #{trajectory.labels(kept).iloc[0]} stands for it.")
        if self.best is not None and trajectory.has_decisions and kept["metric"].iloc[-1] != self.best:
            notes.append(f"The last keep ({kept['metric'].iloc[-1]:g}) is not the best one.")
        return notes

    def _noise_and_doubts(self, trajectory: Trajectory) -> tuple[NoiseEstimate | None, pd.Series[str]]:
        if self._of_rounds:  # a score is computed, not measured
            return None, pd.Series(dtype=str)
        given = self._given_noise
        if trajectory.segment.kind != "attempts":  # nothing was measured twice, and nothing kept
            return None if given is None else NoiseEstimate(given, "as given"), pd.Series(dtype=str)
        noise = find_noise(trajectory, self.metric) if given is None else NoiseEstimate(given, "as given")
        return noise, doubts(trajectory, noise)

    def summary(self) -> Summary:
        """Gain, keep rate, top wins, plateau, and the keeps that look like noise or a change of seed."""
        metric = self.metric_name if self.metric else None
        summary = Summary(self.trajectory, self.name, metric, *self._noise_and_doubts(self.trajectory))
        summary.notes = self.notes
        if self._of_rounds:  # no round is undone
            summary.keep_rate, summary.statuses = None, {}
        return summary

    def plot(self) -> Figure:
        """The attempts and the running best, or the curve. Segments that cannot share axes get their own."""
        from autoresearch_nb.trajectories.plots.figure import new_figure
        from autoresearch_nb.trajectories.plots.fonts import drawable_text, families

        def axes_of(each: Trajectory) -> object:
            segment = each.segment
            return (segment.metric_name, segment.direction) if segment.kind == "attempts" else segment.number

        runs = itertools.groupby(self._trajectories, axes_of)
        panels = [list(trajectories) for _, trajectories in runs]
        # Where not all fit: the last, and then the longest.
        longest = sorted(panels[:-1], key=lambda panel: -sum(len(each.rows) for each in panel))[: _MOST_PANELS - 1]
        shown = [*sorted(longest, key=lambda panel: panel[0].segment.number), panels[-1]]
        figure = new_figure(10, 3.4 * len(shown) if len(shown) > 1 else 4.6 if self.kept <= 12 else 5.8)
        for ax, panel in zip(figure.subplots(len(shown), squeeze=False)[:, 0], shown, strict=True):
            last = panel[-1].segment
            if last.kind == "curve":
                _draw_curve(panel[-1], ax)
            else:
                self._draw_progress(panel, ax)
            if last.inferred_from:
                ax.set_ylabel(ax.get_ylabel().replace(" (", "\n(inferred: ", 1), family=families())
            if self._of_rounds:
                ax.set_xlabel("round")
            elif last.kind == "trials":
                ax.set_xlabel("trial")
            title = self._title(panel, len(panels) - len(shown) if panel is shown[0] else 0)
            ax.set_title(drawable_text(title, 125), loc="left", family=families(), size="medium")
        return figure

    def _draw_progress(self, panel: list[Trajectory], ax: Axes) -> None:
        from autoresearch_nb.trajectories.plots.progress import progress

        noises, doubted = zip(*map(self._noise_and_doubts, panel), strict=True)
        frame = pd.concat(map(_chart_rows, panel, doubted))
        last, noise = panel[-1].segment, noises[0].size if len(panel) == 1 and noises[0] else None
        label = "round" if self._of_rounds else "keep" if any(each.has_decisions for each in panel) else "new best"
        progress(frame, direction=last.direction, metric=last.metric_name, noise=noise, ax=ax, keep_label=label)

    def _title(self, trajectories: list[Trajectory], left_out: int) -> str:
        first, last = trajectories[0].segment, trajectories[-1].segment
        span = _called(first) if first is last else f"segments {first.number} to {last.number}"
        name = path_end(self.name)
        runs = sum(len(each.rows) for each in trajectories)
        parts = [name if len(self._trajectories) == 1 else f"{name}, {span}"]
        noun = "round" if self._of_rounds else {"trials": "trial", "curve": "value"}.get(last.kind, "run")
        runs = len(trajectories[-1].measured) if last.kind == "curve" else runs
        parts.append(f"{runs:,} {noun}{'' if runs == 1 else 's'}")
        if len(trajectories) == 1 and trajectories[0].best is not None:
            parts.append(f"{number(trajectories[0].baseline)} → {number(trajectories[0].best)}")
        return "  ·  ".join(
            [*parts, f"{counted(left_out, 'more metric' if last.kind == 'attempts' else 'more segment')} not shown"]
            if left_out
            else parts
        )

    def __repr__(self) -> str:
        return repr(self.summary())


def _called(segment: Segment) -> str:
    return segment.title if segment.title and segment.kind != "attempts" else f"segment {segment.number}"


def _draw_curve(trajectory: Trajectory, ax: Axes) -> None:
    """Beside a validation metric goes the same on the training data, which shows overfitting."""
    from autoresearch_nb.trajectories.plots.curve import curve

    segment, rows = trajectory.segment, trajectory.rows.set_index("iteration")
    name, values = segment.metric_name, rows["metric"].dropna()
    others = [each for each in rows.select_dtypes("number").columns if each != name and rows[each].count() > 1]
    twins = [each for each in others if without_split(each) == without_split(name) and split_of(each) in ("", "train")]
    twins = likeliest(twins, of_tool=True) if split_of(name) in ("validation", "test") and len(values) else []
    beside = rows[twins[0]].dropna() if twins else None
    # One may be logged by epoch and the other by batch.
    if beside is not None and not 0.5 * beside.index[-1] <= values.index[-1] + 1 <= 2 * (beside.index[-1] + 1):
        beside = None
    curve(values.rename(name), beside=beside, direction=segment.direction, counter=segment.counter, ax=ax)


def _chart_rows(trajectory: Trajectory, doubted: pd.Series[str]) -> pd.DataFrame:
    """The rows as the chart takes them, with one baseline."""
    rows = trajectory.rows[["iteration", "metric", "status", "description", "segment"]].copy()
    rows.loc[rows["status"] == "baseline", "status"] = "repeat"
    if trajectory.segment.kind == "trials":
        rows["metric"] = rows["metric"].mask(trajectory.is_unfinished)
        rows["status"] = rows["status"].mask(trajectory.is_unfinished, "unfinished")
    if not trajectory.has_decisions and trajectory.segment.direction:
        values = trajectory.sign * trajectory.measured["metric"]
        rows.loc[values.index[values > values.cummax().shift()], "status"] = "keep"
    rows.loc[trajectory.kept.index[:1], "status"] = "baseline"
    return rows.assign(doubt=doubted)
