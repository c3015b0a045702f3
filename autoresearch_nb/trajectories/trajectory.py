"""How one segment went: its baseline, what each keep gained, and its best."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from autoresearch_nb.trajectories.segments import Segment
from autoresearch_nb.trajectories.vocabulary import words


@dataclass(frozen=True)
class Trajectory:
    rows: pd.DataFrame
    segment: Segment
    statuses: pd.Categorical
    """The rows' statuses again, in a form that is quick to compare."""

    @property
    def sign(self) -> int:
        """What turns a rise into a gain. Without a direction, nothing is a gain, and a change stays as it is."""
        return -1 if self.segment.direction == "lower" else 1

    def _having(self, status: str) -> NDArray[np.bool_]:
        return np.asarray(self.statuses == status)

    @cached_property
    def _is_measured(self) -> NDArray[np.bool_]:
        is_measured = self.rows["metric"].notna().to_numpy() & ~self._having("crash")
        return is_measured & ~self.is_unfinished if self.segment.kind == "trials" else is_measured

    @property
    def is_unfinished(self) -> NDArray[np.bool_]:
        """The trials whose value, if they have one, is not to be compared."""
        return self.rows["status"].isin(words("states", "unfinished")).to_numpy()

    @cached_property
    def measured(self) -> pd.DataFrame:
        return self.rows[self._is_measured]

    @cached_property
    def has_decisions(self) -> bool:
        """Whether the log says what it kept. Some only record numbers."""
        return bool(self._having("keep").any() or self._having("discard").any())

    @cached_property
    def kept(self) -> pd.DataFrame:
        """The baseline, then the keeps that have a number. Of several baselines, the last before any keep counts."""
        keeps, baselines = (np.flatnonzero(self._is_measured & self._having(word)) for word in ("keep", "baseline"))
        baselines = baselines[baselines < keeps[0]] if len(keeps) else baselines
        if len(baselines) or self.has_decisions:
            return self.rows.iloc[np.concatenate([baselines[-1:], keeps])]
        return self.measured.iloc[:1]

    @property
    def baseline(self) -> float | None:
        return float(self.kept["metric"].iloc[0]) if len(self.kept) else None

    @cached_property
    def contenders(self) -> pd.DataFrame:
        """The rows that may be the best: the kept ones, or all if the log does not say which it kept."""
        is_open = self.segment.kind != "attempts" or not (self.has_decisions or self.best is not None)
        return self.measured if is_open else self.kept

    @cached_property
    def best_row(self) -> "pd.Series[Any] | None":
        values = self.contenders["metric"]
        if values.empty or (self.segment.direction is None and values.nunique() > 1):
            return None
        return self.contenders.iloc[int(np.argmax(self.sign * values))]

    @property
    def best(self) -> float | None:
        """The best kept value. Of trials and of a curve, the best value."""
        if (
            self.segment.kind == "attempts" and not self.has_decisions
        ):  # so far, only a row that calls itself the baseline is known to be kept
            return self.baseline if (self.measured["status"] == "baseline").all() else None
        return None if self.best_row is None else float(self.best_row["metric"])

    @cached_property
    def incumbent(self) -> "pd.Series[float]":
        """For each measured row, the kept value that it was tried against."""
        return self.kept["metric"].reindex(self.measured.index).ffill().shift()

    @cached_property
    def gains(self) -> "pd.Series[float]":
        """For each measured row, by how much it beat that value."""
        return self.sign * (self.measured["metric"] - self.incumbent) + 0.0  # never -0.0

    def labels(self, rows: pd.DataFrame) -> "pd.Series[str]":
        """What the log itself calls these rows."""
        ours = rows["iteration"].astype(str)
        if "logged_iteration" not in rows:
            return ours
        theirs = rows["logged_iteration"].astype(object)
        return theirs.where(theirs.notna(), ours).astype(str).str.removesuffix(".0")
