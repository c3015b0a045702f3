"""The running best or the curve of several runs on one pair of axes."""

import itertools
from collections.abc import Container, Mapping

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from autoresearch_nb.trajectories.formatting import path_end
from autoresearch_nb.trajectories.plots.axes import fit_y, legend_below, name_axes, whole_numbers
from autoresearch_nb.trajectories.plots.charts import BLUE, GREEN, GREY, ORANGE, PINK, RED
from autoresearch_nb.trajectories.plots.fonts import drawable_text


def overlay(
    lines: Mapping[str, "pd.Series[float]"],
    *,
    metric: str,
    direction: str | None,
    ax: Axes,
    curves: Container[str] = (),
    counter: str = "attempts since the start",
) -> Axes:
    """A step line for each series, or a plain one for the `curves`. An empty one is only named in the legend."""
    fit_y(ax, np.concatenate([line.to_numpy(dtype=float) for line in lines.values()]), np.empty(0))
    styles = itertools.cycle(itertools.product(("-", "--", ":", "-."), (BLUE, ORANGE, GREEN, PINK, RED, GREY)))
    labels = []
    for position, (name, line) in enumerate(lines.items(), 1):
        # The legend hides a label that starts with an underscore.
        label = drawable_text(path_end(name), 60, f"run {position}")
        labels.append(f" {label}" if label.startswith("_") else label)
        if line.empty:
            ax.plot([], [], linestyle="none", label=labels[-1])
            continue
        dashes, colour = next(styles)
        corners = line if name in curves else line[(line != line.shift()) | (line.index == line.index[-1])]
        style = "default" if name in curves else "steps-post"
        ax.plot(corners.index, corners, drawstyle=style, color=colour, linestyle=dashes, label=labels[-1])
        ax.plot(corners.index[-1:], corners.iloc[-1:], "o", color=colour, markersize=5)
    whole_numbers(ax)
    name_axes(ax, counter, metric, direction)
    legend_below(ax, entry_width=0.6 + 0.072 * max(map(len, labels)))
    return ax
