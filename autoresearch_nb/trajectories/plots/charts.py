"""The kinds of chart that reports use."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

# Told apart with the common forms of colour blindness, and visible on white and on near-black.
BLUE, ORANGE, GREEN, PINK, RED, GREY = "#3d8fd1", "#e69f00", "#009e73", "#cc79a7", "#e0552d", "#8c8c8c"


def _finish(ax: Axes, xlabel: str, *, empty: bool) -> Axes:
    ax.spines[["top", "right"]].set_visible(False)
    ax.set_xlabel(xlabel)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    if empty:
        ax.text(0.5, 0.5, "nothing yet", transform=ax.transAxes, ha="center", color=GREY)
        ax.set_xticks([])
    return ax


def _fit_rounds(ax: Axes, steps: "pd.Series[int]") -> None:
    first = min([1, *steps])
    ax.set_xlim(first - 0.6, max([first + 3, *steps]) + 0.6)


def counts(frame: pd.DataFrame, *, x: str, y: str, threshold: float, ax: Axes) -> Axes:
    """Bars against a threshold. Those below it have another colour, and every bar is labelled so that 0 shows."""
    bars = ax.bar(frame[x], frame[y], color=[GREEN if value < threshold else BLUE for value in frame[y]], width=0.7)
    ax.bar_label(bars, fontsize="small", padding=1)
    ax.axhline(threshold, color=GREY, linestyle="--", linewidth=1, label="threshold")
    _fit_rounds(ax, frame[x])
    ax.set_ylim(0, 1.3 * max([threshold, *frame[y]]))
    ax.yaxis.set_major_locator(MaxNLocator(integer=True, nbins=5))
    ax.legend(frameon=False, fontsize="small", loc="upper right")
    return _finish(ax, x, empty=frame.empty)


def trajectory(frame: pd.DataFrame, *, x: str, y: str, ax: Axes) -> Axes:
    ax.plot(frame[x], frame[y], color=BLUE, marker="o", markersize=4)
    if not frame.empty:
        last = frame[x].iloc[-1], frame[y].iloc[-1]
        ax.annotate(f"{last[1]:g}", last, xytext=(0, 6), textcoords="offset points", ha="center", fontsize="small")
    _fit_rounds(ax, frame[x])
    ax.set_ylim(0, 1.15 * max([1, *frame[y]]))
    return _finish(ax, x, empty=frame.empty)


def stacked(frame: pd.DataFrame, *, ax: Axes, colours: tuple[str, ...] = (BLUE, ORANGE, GREEN, PINK, GREY)) -> Axes:
    """A bar for each row, with a part for each column."""
    starts = frame.cumsum(axis=1) - frame
    for column, colour in zip(frame.columns, colours, strict=False):
        ax.barh(list(frame.index), frame[column], left=starts[column], color=colour, label=column, height=0.7)
    ax.invert_yaxis()
    ax.set_xlim(0, max([1, *frame.sum(axis=1)]) * 1.05)
    ax.tick_params(axis="y", labelsize="small", length=0)
    ax.legend(frameon=False, fontsize="small", loc="upper left", bbox_to_anchor=(1, 1), handlelength=1)
    return _finish(ax, "atoms", empty=False)
