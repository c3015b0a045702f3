"""Which column is the metric and which way is better, where a log does not say: its decisions show both."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from autoresearch_nb.trajectories.metric_names import is_counter, likeliest
from autoresearch_nb.trajectories.vocabulary import Direction, direction_by_name, has_word, is_label, words

Values = NDArray[np.float64]

_CLOSE = 0.8  # a column that explains the decisions this share as well as the best one is its rival


class Decisions:
    """For each row: whether it was kept (a baseline is), whether it was discarded, and its segment."""

    def __init__(self, statuses: "pd.Series[str]", segments: "pd.Series[int]") -> None:
        self.baselines, self.discarded = (statuses == "baseline").to_numpy(), (statuses == "discard").to_numpy()
        self.kept, self.segments = self.baselines | (statuses == "keep").to_numpy(), segments.to_numpy()

    def moves(self, values: Values) -> tuple[Values, Values]:
        """The signs of the keeps' and the discards' steps from the value that stood before them."""
        kept_values = pd.Series(np.where(self.kept, values, np.nan)).groupby(self.segments)
        before = kept_values.ffill().groupby(self.segments).shift().fillna(kept_values.transform("first")).to_numpy()
        keeps_so_far = pd.Series(self.kept & ~np.isnan(values)).groupby(self.segments).cumsum().to_numpy()
        signs = np.sign(values - before)
        is_compared = ~np.isnan(signs)
        is_step = self.kept & ~self.baselines & (keeps_so_far > 1)
        return signs[is_compared & is_step], signs[is_compared & self.discarded]

    def fit(self, values: Values) -> float:
        """From 0 to 1: how well a column explains the decisions.

        Keeps and discards weigh the same, or a mere counter would explain a log that mostly discards.
        """
        keeps, discards = self.moves(values)
        return float(abs((keeps.mean() if len(keeps) else 0) - (discards.mean() if len(discards) else 0)) / 2)


def choose_metric(
    candidates: Sequence[str], values: Callable[[str], Values], decisions: Decisions, declared: Sequence[str]
) -> list[str]:
    """The columns that may be the metric, the likeliest first. More than one means that it is ambiguous."""
    if certain := [name for name in (*words("columns", "metric"), *declared) if name in candidates]:
        return certain[:1]
    usable = [name for name in candidates if not is_label(name) and not is_counter(name)]
    plain = [name for name in usable if not has_word(name, "derived")]
    # A gain may be the metric itself, if it comes first and only costs follow.
    is_derived_all = usable[:1] != plain[:1] and all(has_word(name, "costs") for name in plain)
    usable = usable if is_derived_all else plain
    filled = [name for name in usable if np.isfinite(values(name)).any()]
    if not filled:
        return likeliest(usable, of_tool=False)[:1]
    if not decisions.discarded.any() and not (decisions.kept & ~decisions.baselines).any():
        filled = likeliest(filled, of_tool=False)
    # By convention the metric comes first, and what a run cost comes after it.
    ranked = [name for at, name in enumerate(filled) if not has_word(name, "costs") or at == 0]
    fits = {name: decisions.fit(values(name)) for name in filled}
    best = max(fits.values())
    for name in filled:
        is_called_so = name in words("columns", "likely_metric") or name.startswith("primary_")
        if is_called_so and fits[name] >= best / 2:
            return [name]
    if max(fits[name] for name in ranked) < best / 2:
        ranked = filled
    best = max(fits[name] for name in ranked)
    varying = [name for name in ranked if np.nanmax(values(name)) > np.nanmin(values(name))] or ranked
    return [name for name in varying if fits[name] >= _CLOSE * best]


def infer_direction(name: str, values: Values, decisions: Decisions) -> tuple[Direction | None, str]:
    """The direction, and what it is inferred from. None if the evidence is absent or divided."""
    keeps, discards = decisions.moves(values)
    up, down = int((keeps > 0).sum() + (discards < 0).sum()), int((keeps < 0).sum() + (discards > 0).sum())
    agreeing, total = max(up, down), up + down
    is_clear = agreeing >= 0.8 * total or (agreeing >= 2 / 3 * total and abs(up - down) >= 2.5 * total**0.5)
    by_name = direction_by_name(name)
    # A decision or two may be a slip, and do not overrule a name such as "loss".
    if total and is_clear and keeps.sum() * (up - down) >= 0:
        direction: Direction = "higher" if up > down else "lower"
        if total >= 3 or by_name in (None, direction):
            return direction, f"{agreeing:,} of {total:,} decisions" if total > 1 else "one decision"
    return by_name, "the metric's name" if by_name else ""
