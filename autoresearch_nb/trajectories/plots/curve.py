"""A metric over the steps of training."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from autoresearch_nb.trajectories.formatting import number
from autoresearch_nb.trajectories.plots.axes import fit_y, legend_below, name_axes, whole_numbers
from autoresearch_nb.trajectories.plots.charts import BLUE, GREEN, GREY
from autoresearch_nb.trajectories.plots.fonts import drawable_text
from autoresearch_nb.trajectories.vocabulary import Direction

_FEW = 40  # values that each get a dot


def curve(
    values: "pd.Series[float]",
    *,
    beside: "pd.Series[float] | None",
    direction: Direction | None,
    counter: str,
    ax: Axes,
) -> Axes:
    """Each series is indexed by step, and has a name. `beside` is drawn faintly, and its spikes may leave the scale."""
    metric = str(values.name)
    others = np.empty(0) if beside is None else np.asarray(beside, dtype=np.float64)
    fit_y(ax, np.concatenate([values.to_numpy(), np.quantile(others, [0.05, 0.95]) if len(others) else []]), others)
    dots = {"marker": "o" if len(values) <= _FEW else "", "markersize": 3.5}
    ax.plot(values.index, values, color=BLUE, linewidth=1.6, label=_label(metric), zorder=3, **dots)  # type: ignore[arg-type]
    if beside is not None:
        ax.plot(beside.index, beside, color=GREY, linewidth=1, alpha=0.7, label=_label(str(beside.name)))
    if values.empty:
        ax.text(0.5, 0.5, "nothing yet", transform=ax.transAxes, ha="center", color=GREY)
    elif direction:
        at = int(values.argmax() if direction == "higher" else values.argmin())
        step, best = values.index[at], values.iloc[at]
        label = _label(f"best: {number(best)} at {counter} {number(step)}")
        ax.plot([step], [best], "*", color=GREEN, markersize=13, label=label, zorder=4)
    if not len(values) or np.ptp(ax.get_xlim()) > 2 or (values.index % 1 == 0).all():
        whole_numbers(ax)
    name_axes(ax, drawable_text(counter, 40, "step"), metric, direction)
    legend_below(ax, entry_width=2.5)
    return ax


def _label(text: str) -> str:
    return drawable_text(text, 60, "metric").lstrip("_")  # the legend hides a label that starts with one
