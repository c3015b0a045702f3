"""Several logs side by side."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from autoresearch_nb._util.markup import printable
from autoresearch_nb.trajectories.log import Log
from autoresearch_nb.trajectories.source import listed
from autoresearch_nb.trajectories.summary import number, share
from autoresearch_nb.trajectories.tidy import COLUMNS

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_FIGURES = ("baseline", "best", "gain", "gain_percent", "keep_rate")


class Logs:
    """Of a log with several segments, the summary and the plot take the last."""

    def __init__(self, logs: Mapping[str, Log]) -> None:
        self.results = dict(logs)
        """Each log by its name."""

    @property
    def frame(self) -> pd.DataFrame:
        """Every attempt of every log, with the log's name under `run`."""
        frames = [
            log.frame.rename(columns={"run": "logged_run"}).assign(run=name) for name, log in self.results.items()
        ]
        whole = pd.concat([frame for frame in frames if len(frame)] or frames[:1], ignore_index=True)
        return whole[list(dict.fromkeys(["run", *COLUMNS, *whole.columns]))]

    @property
    def notes(self) -> list[str]:
        told = [f"{name}: {problem}" for name, log in self.results.items() for problem in log.problems]
        if segmented := [name for name, log in self.results.items() if log.frame["segment"].nunique() > 1]:
            told.append(f"Only the last segment is compared of {listed(segmented)}.")
        return told

    def summary(self) -> pd.DataFrame:
        """A row for each log."""
        names = ["metric", "direction", "runs", *_FIGURES, "plateau"]
        summaries = {name: log.summary() for name, log in self.results.items()}
        rows = [
            [name, *(getattr(each, field) for field in names), bool(each.inferred_from)]
            for name, each in summaries.items()
        ]
        return pd.DataFrame(rows, columns=["run", *names, "direction_inferred"]).astype(dict.fromkeys(_FIGURES, float))

    def table(self) -> pd.DataFrame:
        """The summary in words, to be shown."""
        rows = self.summary().to_dict("records")
        return pd.DataFrame(
            {
                "run": row["run"],
                "metric": row["metric"] if pd.notna(row["metric"]) else "",
                "better": row["direction"] + " (inferred)" * row["direction_inferred"]
                if pd.notna(row["direction"])
                else "unknown",
                "runs": f"{row['runs']:,}",
                "baseline": number(row["baseline"]),
                "best": number(row["best"]),
                "gain": f"{number(row['gain_percent'], 3)}%"
                if pd.notna(row["gain_percent"])
                else number(row["gain"], 4),
                "keep rate": share(row["keep_rate"]) if pd.notna(row["keep_rate"]) else "",
                "plateau": "yes" * row["plateau"],
            }
            for row in rows
        )

    def plot(self, relative: bool | None = None) -> Figure:
        """The running best of each log. `relative` draws its gain in percent, as is done if the metrics differ."""
        from autoresearch_nb.trajectories.plots.figure import new_figure
        from autoresearch_nb.trajectories.plots.overlay import overlay

        courses = {name: log.trajectory for name, log in self.results.items()}
        kinds = {(each.segment.metric_name, each.segment.direction) for each in courses.values() if len(each.leaders)}
        if relative is None:
            relative = len({name for name, _ in kinds}) > 1 or len({way for _, way in kinds if way}) > 1
        lines = {}
        for name, course in courses.items():
            values = course.leaders["metric"]
            if values.empty or not course.segment.direction or (relative and not course.baseline):
                reason = (
                    "nothing kept" if values.empty else "baseline 0" if course.segment.direction else "no direction"
                )
                lines[f"{name} ({reason})"] = pd.Series(dtype=float)
                continue
            best = (course.sign * values).cummax().reindex(course.rows.index).ffill()
            start = best.dropna().iloc[0]
            shown = 100 * (best - start) / abs(start) if relative else course.sign * best
            lines[name] = shown.set_axis(np.arange(len(shown))).dropna()
        metric, direction = max(kinds, key=lambda kind: kind[1] is not None, default=("metric", None))
        figure = new_figure(10, 4.6 + 0.1 * len(lines))
        overlay(
            lines,
            metric="gain over the baseline, %" if relative else metric,
            direction=None if relative else direction,
            ax=figure.subplots(),
        )
        return figure

    def __repr__(self) -> str:
        return printable("\n".join([self.table().to_string(index=False), *(f"Note: {note}" for note in self.notes)]))
