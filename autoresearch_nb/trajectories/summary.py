"""What a segment of a log comes to, as figures and in words."""

import math
from typing import Any

import pandas as pd

from autoresearch_nb._util.markup import printable
from autoresearch_nb._util.text import shorten
from autoresearch_nb.trajectories.formatting import number, share, short_list
from autoresearch_nb.trajectories.noise import NoiseEstimate
from autoresearch_nb.trajectories.trajectory import Trajectory

PATIENCE = 15  # measured attempts without a new best that make a plateau
_TOP = 5


class Summary:
    """A gain is positive when the metric got better, whichever way that is. What is not known is None."""

    def __init__(
        self,
        trajectory: Trajectory,
        name: str,
        metric: str | None,
        noise: NoiseEstimate | None,
        doubts: "pd.Series[str]",
    ) -> None:
        rows, best_row, baseline = trajectory.rows, trajectory.best_row, trajectory.baseline
        self.name, self.metric, self.direction = name, metric, trajectory.segment.direction
        self.inferred_from = trajectory.segment.inferred_from
        """What the direction is inferred from. Empty if it is declared or given."""
        self.kind = trajectory.segment.kind
        """ "attempts" for a loop, "trials" for a search, or "curve" for the steps of one training run."""
        self.runs = len(rows)
        self.statuses = {str(word): int(count) for word, count in rows["status"].value_counts().items()}
        self.baseline = baseline
        self.best = None if best_row is None else float(best_row["metric"])
        self.best_iteration = None if best_row is None else trajectory.labels(rows.loc[[best_row.name]]).iloc[0]
        self.best_is_kept = trajectory.best is not None
        """False if the log does not say what it kept, so that `best` is the best that was measured."""
        self.gain = None if self.best is None or baseline is None else trajectory.sign * (self.best - baseline) + 0.0
        self.gain_percent = 100 * self.gain / abs(baseline) if self.gain is not None and baseline else None
        attempts = rows["status"].drop(index=trajectory.kept.index[:1])
        keeps, discards = (int((attempts == word).sum()) for word in ("keep", "discard"))
        self.keep_rate = keeps / (keeps + discards) if keeps + discards else None
        """Keeps among keeps and discards. The baseline is neither."""
        after = trajectory.measured.loc[best_row.name :].iloc[1:] if best_row is not None and self.direction else None
        self.since_best = None if after is None else int((after["status"] != "baseline").sum())
        """Measured attempts after the best one."""
        self.plateau = (self.since_best or 0) >= PATIENCE and self.kind != "curve"
        self.last = float(trajectory.measured["metric"].iloc[-1]) if len(trajectory.measured) else None
        self._trajectory = trajectory
        self.noise = noise.size if noise else None
        self.noise_origin = noise.origin if noise else ""
        wins = _keeps(trajectory, doubts)
        self.top_wins = wins[wins["gain"] > 0].nlargest(_TOP, "gain").reset_index(drop=True)
        self.doubtful_keeps = wins[wins["doubt"] != ""].reset_index(drop=True)
        self.notes: list[str] = []

    def to_dict(self) -> dict[str, Any]:
        """In the types that JSON has."""
        return {name: value for name, value in vars(self).items() if not name.startswith("_")} | {
            name: table.astype(object).where(table.notna(), None).to_dict("records")
            for name, table in (("top_wins", self.top_wins), ("doubtful_keeps", self.doubtful_keeps))
        }

    def best_trials(self) -> pd.DataFrame:
        trajectory = self._trajectory
        ranked = (trajectory.sign * trajectory.measured["metric"]).nlargest(_TOP if self.direction else 0)
        return trajectory.rows.loc[ranked.index, ["iteration", "metric", "description"]]

    def sentences(self) -> list[str]:
        if self.kind == "curve":
            return [sentence for sentence in (self._metric(), *self._course()) if sentence]
        counts = short_list((f"{count:,} {shorten(word, 24)}" for word, count in self.statuses.items() if word), 6)
        rate = "" if self.keep_rate is None else f" Keep rate {share(self.keep_rate)}."
        noun = "trial" if self.kind == "trials" else "run"
        runs = f"{self.runs:,} {noun}{'' if self.runs == 1 else 's'}{': ' if counts else ''}{counts}.{rate}"
        sentences = [self._metric(), self._result(), runs]
        if self.since_best and self.since_best >= PATIENCE / 3:
            opening = "Plateau: no" if self.plateau else "No"
            sentences.append(f"{opening} new best in the last {self.since_best:,} measured {self.kind}.")
        if self.noise is not None:
            sentences.append(f"Noise ±{number(self.noise, 2)}, {self.noise_origin}.")
            if self.gain and self.gain < 2 * self.noise:
                sentences[-1] += " The whole gain is within it."
        return [sentence for sentence in sentences if sentence]

    def _course(self) -> list[str]:
        counter, steps = self._trajectory.segment.counter, self._trajectory.measured["iteration"]
        if steps.empty:
            return ["No value yet."]
        first, last = (number(steps.iloc[at]) for at in (0, -1))
        if len(steps) == 1:
            return [f"One value, {number(self.last)}, at {counter} {last}."]
        best = (
            ""
            if self.best is None
            else f" best {number(self.best)} at {counter} {number(float(str(self.best_iteration)))},"
        )
        return [
            f"First {number(self.baseline)},{best} last {number(self.last)}.",
            f"A curve of {len(steps):,} values, from {counter} {first} to {last}.",
        ]

    def _metric(self) -> str:
        if self.metric is None:
            return ""
        inferred = f" (inferred from {self.inferred_from})" if self.inferred_from else ""
        return f"{self.metric}: {f'{self.direction} is better{inferred}' if self.direction else 'direction unknown'}."

    def _result(self) -> str:
        if self.baseline is None:
            return ""
        start = f"Baseline {number(self.baseline)}"
        if self.best is None and self.kind == "trials":
            values = self._trajectory.measured.set_index("iteration")["metric"]
            lowest = f"lowest {number(values.min())} at #{values.idxmin()}"
            return f"{start}, {lowest}, highest {number(values.max())} at #{values.idxmax()}."
        if self.best is None or self.gain is None:
            return f"{start}."
        if not self.gain:
            is_kept = self.best_is_kept and self.kind == "attempts"
            return f"{start}, and nothing better {'kept' if is_kept else 'measured'}."
        percent = "" if self.gain_percent is None else f" ({number(self.gain_percent, 3)}%)"
        best = f"best{'' if self.best_is_kept else ' measured'} {number(self.best)} at #{self.best_iteration}"
        return f"{start}, {best}: a gain of {number(self.gain, 4)}{percent}."

    def __repr__(self) -> str:
        lines = [self.name, *self.sentences()]
        for title, keeps in (("Top wins", self.top_wins), ("Doubtful keeps", self.doubtful_keeps)):
            if len(keeps):
                lines.append(f"{title} (the first 8 of {len(keeps):,}):" if len(keeps) > 8 else f"{title}:")
            for row in keeps.head(8).to_dict("records"):
                doubt = f" [{row['doubt']}]" if row["doubt"] else ""
                gain = number(row["gain"], 3)
                lines.append(f"  {'#' + row['iteration']:>6} {gain:>10}  {shorten(row['description'], 60)}{doubt}")
        if self.kind == "trials" and len(best := self.best_trials()) > 1:
            lines.append("Best trials:")
            for label, value, text in best.itertuples(index=False):
                lines.append(f"  {f'#{label}':>6} {number(value):>10}  {shorten(text, 90)}".rstrip())
        return printable("\n".join([*lines, *(f"Note: {note}" for note in self.notes)]))


def _keeps(trajectory: Trajectory, doubts: "pd.Series[str]") -> pd.DataFrame:
    keeps = trajectory.kept.iloc[1:]
    gains = trajectory.gains.loc[keeps.index] if trajectory.segment.direction else math.nan
    reasons = doubts.reindex(keeps.index, fill_value="")
    table = keeps.assign(iteration=trajectory.labels(keeps), gain=gains, doubt=reasons)
    return table[["iteration", "metric", "gain", "description", "doubt"]]
