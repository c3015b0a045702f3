"""A loop's attempts, and the best kept value as it moves."""

import re
import textwrap
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from autoresearch_nb.trajectories.plots.axes import fit_y, legend_below, name_axes, whole_numbers
from autoresearch_nb.trajectories.plots.charts import BLUE, GREEN, GREY, ORANGE, RED
from autoresearch_nb.trajectories.plots.fonts import drawable_text
from autoresearch_nb.trajectories.plots.labels import Labels, Points
from autoresearch_nb.trajectories.vocabulary import Direction

_MOST_LABELS, _STRETCHES = 30, 10
_LABEL_WIDTH, _MOST_CHARACTERS = 42, 700  # for one line, and for all the labels
_CROWD = 1000  # more marks than this go into an SVG as one image


def progress(
    frame: pd.DataFrame,
    *,
    direction: Direction | None,
    metric: str = "metric",
    noise: float | None = None,
    ax: Axes,
    keep_label: str = "keep",
) -> Axes:
    """Draw a frame with the columns iteration, metric, status and description.

    `metric` names the y axis. The band reaches `noise` to each side of the running best, which is left out if there
    is no `direction`. Two more columns are optional: the running best starts again with each `segment`, and a keep
    with a `doubt` has another colour.
    """
    rows = _rows(frame)
    is_crash = rows["status"] == "crash"
    is_measured = rows["y"].notna() & ~is_crash
    is_kept = is_measured & rows["status"].isin(["baseline", "keep"])
    kept, others = rows[is_kept], rows[is_measured & ~is_kept]
    low, high = fit_y(ax, kept["y"].to_numpy(), others["y"].to_numpy(), noise or 0)
    shown = others[others["y"].between(low, high)]

    lines = _running_best(ax, rows, is_kept, direction, noise) if direction else []
    _draw_kept(ax, kept, keep_label)
    not_kept = "not kept" if keep_label == "keep" else "other"
    faint_label = "discard" if (others["status"] == "discard").all() else not_kept
    _marks(ax, shown, faint_label, GREY, size=16, alpha=0.5, zorder=1)
    _on_edge(ax, others[others["y"] > high], 0.985, "above scale", GREY, "^")
    _on_edge(ax, others[others["y"] < low], 0.03, "below scale", GREY, "v")
    _on_edge(ax, rows[is_crash], 0, "crash", RED, "x")
    is_unfinished = ~is_measured & (rows["status"] == "unfinished")
    _on_edge(ax, rows[is_unfinished], 0, "not counted", GREY, "|")
    _on_edge(ax, rows[~is_measured & ~is_crash & ~is_unfinished], 0, "no metric", GREY, "o")
    _label(ax, kept, direction, shown, lines)

    if rows.empty:
        ax.text(0.5, 0.5, "nothing yet", transform=ax.transAxes, ha="center", color=GREY)
        ax.set_xticks([])
    else:
        first, last = rows["x"].min(), rows["x"].max()
        span = max(last - first, 4)
        ax.set_xlim(first - 0.025 * span, first + 1.025 * span)
        whole_numbers(ax)
    name_axes(ax, "iteration", metric, direction)
    legend_below(ax)
    return ax


def _rows(frame: pd.DataFrame) -> pd.DataFrame:
    y = frame["metric"].to_numpy(dtype=float, na_value=np.nan)
    return pd.DataFrame(
        {
            "x": frame["iteration"].to_numpy(dtype=float),
            "y": np.where(np.isfinite(y), y, np.nan),
            "status": frame["status"].to_numpy(dtype=object, na_value=""),
            "text": frame["description"].to_numpy(dtype=object, na_value=""),
            "segment": frame["segment"].to_numpy() if "segment" in frame else 0,
            "doubted": frame["doubt"].to_numpy(dtype=object, na_value="") != "" if "doubt" in frame else False,
        }
    )


def _running_best(
    ax: Axes, rows: pd.DataFrame, is_kept: "pd.Series[bool]", direction: str, noise: float | None
) -> list[Points]:
    lines = []
    ends = rows.groupby("segment")["x"].max().to_dict()
    for segment, kept in rows[is_kept].groupby("segment"):
        best = kept["y"].cummax() if direction == "higher" else kept["y"].cummin()
        moved = best != best.shift()
        x = np.append(kept["x"][moved], ends[segment])
        y = np.append(best[moved], best.iloc[-1])
        ax.plot(x, y, drawstyle="steps-post", color=GREEN, linewidth=1.8, label="running best", zorder=2.5)
        if noise:
            band = {"color": GREEN, "alpha": 0.16, "linewidth": 0, "label": f"noise ±{float(f'{noise:.2g}'):g}"}
            ax.fill_between(x, y - noise, y + noise, step="post", rasterized=len(x) > _CROWD, **band)  # type: ignore[arg-type]
        lines.append(np.column_stack([x.repeat(2)[1:], y.repeat(2)[:-1]]))
    for end in list(ends.values())[:-1]:
        ax.axvline(end + 0.5, color=GREY, linewidth=0.8, linestyle=":")
    return lines


def _draw_kept(ax: Axes, kept: pd.DataFrame, keep_label: str) -> None:
    is_baseline = kept["status"] == "baseline"
    size = 34 if len(kept) < 60 else 14
    _marks(ax, kept[is_baseline], "baseline", BLUE, size=38, marker="D", zorder=3.5)
    _marks(ax, kept[~is_baseline & ~kept["doubted"]], keep_label, GREEN, size=size, zorder=3)
    _marks(ax, kept[~is_baseline & kept["doubted"]], "doubtful keep", ORANGE, size=size, marker="s", zorder=3)


def _marks(
    ax: Axes, rows: pd.DataFrame, label: str, colour: str, *, size: float, alpha: float = 1, **more: Any
) -> None:
    if rows.empty:
        return
    # The more marks there are, the smaller and fainter each is, so that a crowd shows its density.
    thinning = min(1.0, (300 / len(rows)) ** 0.4)
    style = {"marker": "o", "linestyle": "none", "color": colour, "markeredgewidth": 0, **more}
    crowded = {"markersize": (size * thinning) ** 0.5, "alpha": alpha * thinning**0.6, "rasterized": len(rows) > _CROWD}
    ax.plot(rows["x"], rows["y"], label=label, **style, **crowded)


def _on_edge(ax: Axes, rows: pd.DataFrame, height: float, label: str, colour: str, marker: str) -> None:
    is_crowd = len(rows) > 200
    label = f"{label} ({len(rows):,})" if is_crowd else label
    stroke = 0 if marker in "^v" else 0.6 if is_crowd else 1.3
    placing: dict[str, Any] = {"transform": ax.get_xaxis_transform(), "clip_on": False, "in_layout": False, "zorder": 4}
    placing |= {"fillstyle": "none" if marker == "o" else "full", "markeredgewidth": stroke}
    alpha = max(0.35, min(0.9, 200 / (len(rows) + 1)))
    _marks(ax, rows.assign(y=height), label, colour, size=32, alpha=alpha, marker=marker, **placing)


def _label(ax: Axes, kept: pd.DataFrame, direction: str | None, faint: pd.DataFrame, lines: list[Points]) -> None:
    """Name the keeps, the best one and the largest steps first."""
    y = np.log(kept["y"]) if ax.get_yscale() == "log" else kept["y"]
    signed = pd.Series(-y if direction == "lower" else y)
    step = signed.groupby(kept["segment"]).diff()
    weight = step if direction else step.abs()
    if direction and len(kept):
        weight[signed.groupby(kept["segment"]).idxmax()] = np.inf
    named = weight[(kept["status"] == "keep") & (kept["text"] != "")].fillna(0)
    if len(named) > 2 * _MOST_LABELS:  # in a crowd, one for each stretch of the axis
        named = named.loc[named.groupby(pd.cut(kept["x"].loc[named.index], _STRETCHES), observed=True).idxmax()]
    chosen = kept.loc[named.sort_values(ascending=False, kind="stable").index[:_MOST_LABELS]]
    texts = [drawable_text(str(text), 120, f"#{x:.0f}") for x, text in zip(chosen["x"], chosen["text"], strict=True)]
    # A few whole labels say more than many that are cut.
    count = int(np.searchsorted(np.cumsum(list(map(len, texts))), _MOST_CHARACTERS))
    chosen, texts = chosen[:count], list(map(_wrapped, texts[:count]))
    points, solid, dots = (rows[["x", "y"]].to_numpy() for rows in (chosen, kept, faint))
    if texts:
        Labels(ax, points, texts, solid=solid, faint=dots, lines=lines)


def _wrapped(text: str) -> str:
    """A setting stays on one line with its value."""
    joined = re.sub(" = ", "\0=\0", text)
    return textwrap.fill(joined, _LABEL_WIDTH, break_long_words=False, break_on_hyphens=False).replace("\0", " ")
