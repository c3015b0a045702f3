"""The scales, names and legend that the charts of a metric share."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter
from matplotlib.transforms import ScaledTranslation
from numpy.typing import NDArray

from autoresearch_nb.trajectories.plots.fonts import drawable_text, families

Values = NDArray[np.float64]

_LOG_FROM = 12  # kept values that differ by this factor get a logarithmic axis
_MARGIN = 0.1


def fit_y(ax: Axes, kept: Values, others: Values, noise: float = 0) -> tuple[float, float]:
    """Set the y axis to hold every kept value, and the others as far as they leave the kept ones readable.

    Returns the range outside which a value is off the scale.
    """
    if not len(kept) and not len(others):
        ax.set_yticks([])
        return 0, 1
    core = kept if len(kept) else np.array([np.median(others)])
    is_log = core.min() > noise and core.max() > _LOG_FROM * core.min()
    core = np.concatenate([core - noise, core + noise])
    if is_log:
        core, others = np.log10(core), np.log10(others[others > 0])
    low, high = core.min(), core.max()
    if len(others):
        beyond = np.maximum(low - others, others - high).clip(min=0)
        reach = 3 * np.quantile(beyond, 0.75, method="lower")
        has_moved = len(kept) > 0 and np.ptp(kept) > 0
        reach = np.clip(reach, 0.35 * (high - low), 2 * (high - low)) if has_moved else reach or beyond.max()
        shown = np.concatenate([core, others[beyond <= reach]])
        low, high = shown.min(), shown.max()
    margin = _MARGIN * (high - low if high - low > 1e-12 * abs(high) else abs(high) or 1)
    ends = np.array([low - margin, high + margin, low - margin / 2, high + margin / 2])
    if is_log:
        ends = 10**ends
        ax.set_yscale("log")
        ax.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if high - low < 3 else (1,)))
        ax.yaxis.set_major_formatter(lambda value, _: f"{value:,.0f}" if 1 <= value < 1e9 else f"{value:g}")
        ax.yaxis.set_minor_formatter(NullFormatter())
    else:
        ax.ticklabel_format(axis="y", useOffset=False)
    ax.set_ylim(ends[0], ends[1])
    return float(ends[2]), float(ends[3])


def whole_numbers(ax: Axes) -> None:
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1, steps=[1, 2, 5, 10]))
    ax.xaxis.set_major_formatter("{x:,.0f}")


def name_axes(ax: Axes, x: str, metric: str, direction: str | None) -> None:
    remarks = [f"{direction} is better"] if direction else []
    remarks += ["log scale"] if ax.get_yscale() == "log" else []
    remark = f" ({', '.join(remarks)})" if remarks else ""
    ax.set_ylabel(drawable_text(metric, 28, "metric") + remark, family=families())
    ax.set_xlabel(x)
    ax.spines[["top", "right"]].set_visible(False)


def legend_below(ax: Axes, entry_width: float = 1.05) -> None:
    """Under the axes, where it covers neither data nor a title. `entry_width` is in inches."""
    handles, labels = ax.get_legend_handles_labels()
    entries = dict(zip(labels, handles, strict=True))
    if not entries:
        return
    inches = ax.figure.dpi_scale_trans
    legend = ax.legend(
        entries.values(),
        entries,
        loc="upper center",
        bbox_to_anchor=(0.5, 0),
        bbox_transform=ax.transAxes + ScaledTranslation(0, -0.42, inches),
        ncols=max(1, int(1.15 * ax.bbox.width / ax.figure.dpi / entry_width)),
        frameon=False,
        prop={"size": "small", "family": families()},
        columnspacing=1.2,
        handletextpad=0.4,
        handlelength=1.5,
    )
    for sample in legend.get_lines():  # as they look when they are few
        sample.set(markersize=5.5, alpha=0.9, rasterized=False)
