"""What a file holds, before its columns are given a meaning."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from autoresearch_nb.trajectories.numbers import Mark, is_number, numbers
from autoresearch_nb.trajectories.vocabulary import Direction, direction_in, words


@dataclass(frozen=True)
class LogSettings:
    """What a log declares about the rows that follow."""

    direction: Direction | None = None
    metric_name: str = ""
    title: str = ""
    noise: float | None = None

    def updated(self, entries: Mapping[str, Any]) -> "LogSettings":
        """With the settings in a comment, a config line or a handoff, by their lower-case names."""
        texts = {name: str(value).strip() for name, value in entries.items() if isinstance(value, str | int | float)}

        def first(*names: str) -> str:
            return next((texts[name] for name in names if texts.get(name)), "")

        name = first(*words("columns", "metric_name"), "metric")
        noise = first("noise", "metric_noise")
        spread = abs(float(numbers(pd.Series([noise]), ".").iloc[0])) if is_number(noise) and "%" not in noise else None
        return replace(
            self,
            direction=direction_in(first(*words("columns", "direction")) or name) or self.direction,
            metric_name=name or self.metric_name,
            title=first("name", "goal") or self.title,
            noise=self.noise if spread is None else spread,
        )


@dataclass
class RawLog:
    frame: pd.DataFrame
    """A row for each attempt, indexed by its line number. A column holds numbers, or text with NaN for none."""
    settings: dict[int, LogSettings] = field(default_factory=dict)
    """By the line from which they hold. Each opens a segment."""
    restarts: list[int] = field(default_factory=list)
    """The lines on which the header comes again."""
    skipped: dict[int, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    mark: Mark = "."
    is_mark_known: bool = True
    not_metrics: set[str] = field(default_factory=set)
    _distinct: tuple[pd.DataFrame, str, Any] | None = field(default=None, repr=False)

    def distinct(self, column: str) -> tuple[NDArray[np.intp], "pd.Index[Any]"]:
        """Each cell's code, -1 if it is empty, and the values. It is worked out once, so replace `frame` to edit it."""
        if self._distinct is None or self._distinct[0] is not self.frame or self._distinct[1] != column:
            self._distinct = self.frame, column, pd.factorize(self.frame[column])
        codes, values = self._distinct[2]
        return codes, values
