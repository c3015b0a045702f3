"""The part of the metric's range that is worth showing."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter
from numpy.typing import NDArray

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
        ax.yaxis.set_major_formatter(
            FuncFormatter(lambda value, _: f"{value:,.0f}" if 1 <= value < 1e9 else f"{value:g}")
        )
        ax.yaxis.set_minor_formatter(NullFormatter())
    else:
        ax.ticklabel_format(axis="y", useOffset=False)
    ax.set_ylim(ends[0], ends[1])
    return float(ends[2]), float(ends[3])
