"""A family tree: each attempt at its metric, joined to the attempt whose code it changed."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.ticker import MaxNLocator

_LINE, _OTHER, _KEPT = "#27ae60", "#8a8f98", "#2ecc71"


def family_tree(table: pd.DataFrame, best: int, metric: str, ax: Axes) -> None:
    """`table` has a row for each iteration, with its `metric`, `status` and `parent`."""
    measured = table.dropna(subset="metric")
    points = {int(number): (number, value) for number, value in zip(measured.iteration, measured.metric, strict=True)}
    parents = {int(n): int(p) for n, p in zip(table.iteration, table.parent, strict=True) if not pd.isna(p)}
    line = [best]
    while line[-1] in parents:
        line.append(parents[line[-1]])
    edges = [(points[parent], points[child]) for child, parent in parents.items() if {child, parent} <= points.keys()]
    ax.add_collection(LineCollection(edges, colors=_OTHER, linewidths=0.7, alpha=0.45))
    ancestors = [points[number] for number in line if number in points]
    ax.plot(*zip(*ancestors, strict=True), color=_LINE, linewidth=2, label="Ancestors of the best")
    is_kept = measured.status.str.match("keep|baseline")
    others, kept = measured[~is_kept], measured[is_kept]
    ax.scatter(others.iteration, others.metric, s=14, color=_OTHER, linewidths=0, label="Not kept", zorder=3)
    ax.scatter(kept.iteration, kept.metric, s=42, color=_KEPT, edgecolors="black", lw=0.6, label="Kept", zorder=4)
    # A few wild attempts must not flatten the rest.
    low, high = measured.metric.quantile([0.05, 0.95])
    shown = [*measured.metric[measured.metric.between(2 * low - high, 2 * high - low)], *(y for _, y in ancestors)]
    if margin := 0.06 * (max(shown) - min(shown)):
        ax.set_ylim(min(shown) - margin, max(shown) + margin)
    ax.set_xlabel("Attempt")
    ax.set_ylabel(metric, parse_math=False)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.spines[["top", "right"]].set_visible(False)
    ax.legend(frameon=False, ncols=3, loc="lower center", bbox_to_anchor=(0.5, 1))
