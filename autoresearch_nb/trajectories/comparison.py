"""Several logs side by side."""

from __future__ import annotations

from collections.abc import Mapping
from operator import attrgetter
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from autoresearch_nb._util.markup import printable
from autoresearch_nb.trajectories.formatting import number, share, short_list
from autoresearch_nb.trajectories.log import Log
from autoresearch_nb.trajectories.summary import Summary
from autoresearch_nb.trajectories.tidy import COLUMNS

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_FIGURES = ("baseline", "best", "gain", "gain_percent", "keep_rate")


class LogComparison:
    """Several logs, as `compare` returns them. Of a log's segments, the summary and the plot take the last."""

    def __init__(self, logs: Mapping[str, Log]) -> None:
        self.unread: list[str] = []
        """Why each log that was found in a folder and is not here could not be read."""
        self.results = dict(logs)
        """Each log by its name."""

    @property
    def frame(self) -> pd.DataFrame:
        """Every attempt of every log, with the log's name under `run`."""
        logs = self.results.items()
        frames = [log.frame.rename(columns={"run": "logged_run"}).assign(run=name) for name, log in logs]
        whole = pd.concat([frame for frame in frames if len(frame)] or frames[:1], ignore_index=True)
        return whole[list(dict.fromkeys(["run", *COLUMNS, *whole.columns]))]

    @property
    def notes(self) -> list[str]:
        """What was ambiguous or left out in reading the logs."""
        notes = [f"{name}: {problem}" for name, log in self.results.items() for problem in log.problems]
        notes += [f"Left out: {reason}" for reason in self.unread]
        if segmented := [name for name, log in self.results.items() if log.frame["segment"].nunique() > 1]:
            notes.append(f"Only the last segment is compared of {short_list(segmented)}.")
        return notes

    def summary(self) -> pd.DataFrame:
        """A row for each log."""
        names = ["metric", "direction", "runs", *_FIGURES, "plateau"]
        summaries = ((name, log.summary()) for name, log in self.results.items())
        rows = [[name, *attrgetter(*names)(summary), bool(summary.inferred_from)] for name, summary in summaries]
        return pd.DataFrame(rows, columns=["run", *names, "direction_inferred"]).astype(dict.fromkeys(_FIGURES, float))

    def table(self) -> pd.DataFrame:
        """The summary in words, to be shown."""
        table = pd.DataFrame({"run": name, **_in_words(log.summary())} for name, log in self.results.items())
        kinds = {log.kind for log in self.results.values()}
        if kinds == {"curve"}:
            last = [number(log.summary().last) for log in self.results.values()]
            table = (
                table.rename(columns={"runs": "steps", "baseline": "first"}).assign(last=last).drop(columns="plateau")
            )
        return table if "attempts" in kinds else table.drop(columns="keep rate")

    def plot(self, relative: bool | None = None) -> Figure:
        """Each log's running best or curve. `relative` draws its gain in percent, as is done if the metrics differ."""
        from autoresearch_nb.trajectories.plots.figure import new_figure
        from autoresearch_nb.trajectories.plots.fonts import drawable_text
        from autoresearch_nb.trajectories.plots.overlay import overlay

        trajectories = {name: log.trajectory for name, log in self.results.items()}
        drawn = [each.segment for each in trajectories.values() if len(each.contenders)]
        kinds = {(segment.metric_name, segment.direction) for segment in drawn}
        if relative is None:
            relative = len({name for name, _ in kinds}) > 1 or len({way for _, way in kinds if way}) > 1
        lines, curves, counters = {}, [], set()
        for name, trajectory in trajectories.items():
            values, segment = trajectory.contenders["metric"], trajectory.segment
            is_curve = segment.kind == "curve"
            is_undirected = not segment.direction and (relative or not is_curve)
            if values.empty or is_undirected or (relative and not trajectory.baseline):
                problem = "no direction" if is_undirected else "baseline 0"
                reason = ("nothing kept" if segment.kind == "attempts" else "no value") if values.empty else problem
                lines[f"{name} ({reason})"] = pd.Series(dtype=float)
                continue
            if is_curve:
                signed = (trajectory.sign * values).set_axis(trajectory.contenders["iteration"])
            else:
                signed = (trajectory.sign * values).cummax().reindex(trajectory.rows.index).ffill()
                signed = signed.set_axis(np.arange(len(signed))).dropna()
            start = signed.iloc[0]
            lines[name] = 100 * (signed - start) / abs(start) if relative else trajectory.sign * signed
            curves += [name] if is_curve else []
            counters.add(segment.counter if is_curve else f"{segment.kind} since the start")
        metric, direction = max(kinds, key=lambda kind: kind[1] is not None, default=("metric", None))
        if relative:
            metric, direction = "gain over the baseline, %", None
        figure = new_figure(10, 4.6 + 0.1 * len(lines))
        counter = drawable_text(", or ".join(sorted(counters)) or "attempts since the start", 80, "step")
        overlay(lines, metric=metric, direction=direction, ax=figure.subplots(), curves=curves, counter=counter)
        return figure

    def __repr__(self) -> str:
        return printable("\n".join([self.table().to_string(index=False), *(f"Note: {note}" for note in self.notes)]))


def _in_words(summary: Summary) -> dict[str, str]:
    return {
        "metric": summary.metric or "",
        "better": summary.direction + " (inferred)" * bool(summary.inferred_from) if summary.direction else "unknown",
        "runs": f"{summary.runs:,}",
        "baseline": number(summary.baseline),
        "best": number(summary.best),
        "gain": number(summary.gain, 4) if summary.gain_percent is None else f"{number(summary.gain_percent, 3)}%",
        "keep rate": "" if summary.keep_rate is None else share(summary.keep_rate),
        "plateau": "yes" if summary.plateau else "",
    }
