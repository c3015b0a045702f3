"""What a segment of a log comes to, as figures and in words."""

import math
from dataclasses import dataclass, fields
from typing import Any

import pandas as pd

from autoresearch_nb._util.markup import printable
from autoresearch_nb._util.text import shorten
from autoresearch_nb.trajectories.noise import NoiseEstimate
from autoresearch_nb.trajectories.source import listed
from autoresearch_nb.trajectories.trajectory import Trajectory
from autoresearch_nb.trajectories.vocabulary import Direction

PATIENCE = 15  # measured attempts without a new best that make a plateau
_TOP = 5


def number(value: float | None, digits: int = 6) -> str:
    if value is None or math.isnan(value):
        return ""
    return f"{value:,.0f}" if 10**digits - 1 < abs(value) < 1e15 else f"{value:,.{digits}g}"


def share(value: float) -> str:
    return f"{value:.0%}" if value >= 0.01 else f"{100 * value:.2g}%"


@dataclass(frozen=True, eq=False, repr=False)
class Summary:
    """A gain is positive when the metric got better, whichever way that is. What is not known is None."""

    name: str
    metric: str | None
    direction: Direction | None
    inferred_from: str
    """What the direction is inferred from. Empty if it is declared or given."""
    runs: int
    statuses: dict[str, int]
    baseline: float | None
    best: float | None
    best_iteration: str | None
    best_is_kept: bool
    """False if the log does not say what it kept, so that `best` is the best that was measured."""
    gain: float | None
    gain_percent: float | None
    keep_rate: float | None
    """Keeps among keeps and discards. The baseline is neither."""
    since_best: int | None
    """Measured attempts after the best one."""
    plateau: bool
    noise: float | None
    noise_origin: str
    top_wins: pd.DataFrame
    doubtful_keeps: pd.DataFrame
    notes: list[str]

    def to_dict(self) -> dict[str, Any]:
        """In the types that JSON has."""
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        return {
            name: value.astype(object).where(value.notna(), None).to_dict("records")
            if isinstance(value, pd.DataFrame)
            else value
            for name, value in values.items()
        }

    def sentences(self) -> list[str]:
        counts = listed((f"{count:,} {shorten(word, 24)}" for word, count in self.statuses.items() if word), 6)
        rate = "" if self.keep_rate is None else f" Keep rate {share(self.keep_rate)}."
        told = [
            self._metric(),
            self._result(),
            f"{self.runs:,} run{'s' * (self.runs != 1)}{': ' * bool(counts)}{counts}.{rate}",
        ]
        if self.since_best and self.since_best >= PATIENCE / 3:
            opening = "Plateau: no" if self.plateau else "No"
            told.append(f"{opening} new best in the last {self.since_best:,} measured attempts.")
        if self.noise is not None:
            told.append(f"Noise ±{number(self.noise, 2)}, {self.noise_origin}.")
            if self.gain and self.gain < 2 * self.noise:
                told[-1] += " The whole gain is within it."
        return [sentence for sentence in told if sentence]

    def _metric(self) -> str:
        if self.metric is None:
            return ""
        inferred = f" (inferred from {self.inferred_from})" if self.inferred_from else ""
        return f"{self.metric}: {f'{self.direction} is better{inferred}' if self.direction else 'direction unknown'}."

    def _result(self) -> str:
        if self.baseline is None:
            return ""
        start = f"Baseline {number(self.baseline)}"
        if self.best is None or self.gain is None:
            return f"{start}."
        if not self.gain:
            return f"{start}, and nothing better {'kept' if self.best_is_kept else 'measured'}."
        percent = "" if self.gain_percent is None else f" ({number(self.gain_percent, 3)}%)"
        best = f"best{'' if self.best_is_kept else ' measured'} {number(self.best)} at #{self.best_iteration}"
        return f"{start}, {best}: a gain of {number(self.gain, 4)}{percent}."

    def __repr__(self) -> str:
        lines = [self.name, *self.sentences()]
        for title, keeps in (("Top wins", self.top_wins), ("Doubtful keeps", self.doubtful_keeps)):
            shown = keeps.head(8)
            lines += [f"{title}{f' (the first 8 of {len(keeps):,})' * (len(keeps) > 8)}:"] * bool(len(keeps))
            for row in shown.to_dict("records"):
                doubt = f" [{row['doubt']}]" if row["doubt"] else ""
                gain = number(row["gain"], 3)
                lines.append(f"  {'#' + row['iteration']:>6} {gain:>10}  {shorten(row['description'], 60)}{doubt}")
        return printable("\n".join([*lines, *(f"Note: {note}" for note in self.notes)]))


def summarise(
    course: Trajectory,
    *,
    name: str,
    has_metric: bool,
    noise: NoiseEstimate | None,
    doubts: "pd.Series[str]",
    notes: list[str],
) -> Summary:
    rows, segment, best_row = course.rows, course.segment, course.best_row
    best = None if best_row is None else float(best_row["metric"])
    gain = None if best is None or course.baseline is None else course.sign * (best - course.baseline) + 0.0
    attempts = rows["status"].drop(index=course.kept.index[:1])
    keeps, discards = (int((attempts == word).sum()) for word in ("keep", "discard"))
    after = course.measured.loc[best_row.name :].iloc[1:] if best_row is not None and segment.direction else None
    since_best = None if after is None else int((after["status"] != "baseline").sum())
    wins = course.kept.iloc[1:]
    table = pd.DataFrame(
        {
            "iteration": course.labels(wins),
            "metric": wins["metric"],
            "gain": course.gains.loc[wins.index] if segment.direction else math.nan,
            "description": wins["description"],
            "doubt": doubts.reindex(wins.index, fill_value=""),
        }
    )
    return Summary(
        name=name,
        metric=segment.metric_name if has_metric else None,
        direction=segment.direction,
        inferred_from=segment.inferred_from,
        runs=len(rows),
        statuses={str(word): int(count) for word, count in rows["status"].value_counts().items()},
        baseline=course.baseline,
        best=best,
        best_iteration=None if best_row is None else course.labels(rows.loc[[best_row.name]]).iloc[0],
        best_is_kept=course.best is not None,
        gain=gain,
        gain_percent=100 * gain / abs(course.baseline) if gain is not None and course.baseline else None,
        keep_rate=keeps / (keeps + discards) if keeps + discards else None,
        since_best=since_best,
        plateau=(since_best or 0) >= PATIENCE,
        noise=noise.size if noise else None,
        noise_origin=noise.origin if noise else "",
        top_wins=table[table["gain"] > 0].nlargest(_TOP, "gain").reset_index(drop=True),
        doubtful_keeps=table[table["doubt"] != ""].reset_index(drop=True),
        notes=notes,
    )
