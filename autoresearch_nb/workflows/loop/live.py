"""The curves of a verify that prints its metric as it goes, with those of the readings in hand."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from autoresearch_nb.experiment.curves import LIVE, Curve, live_curves
from autoresearch_nb.workflows.loop.state import LoopState

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_DRAWN = 40


def stamp(folder: Path) -> object:
    """Changes when there is more to draw."""
    with contextlib.suppress(OSError):  # a reading has just ended
        return [(path.name, path.stat().st_size) for path in (folder / LIVE).glob("*")]
    return None


def plot(state: LoopState, running_in: Path | None) -> Figure:
    from matplotlib.ticker import MaxNLocator

    from autoresearch_nb.trajectories.plots.figure import new_figure

    figure = new_figure(10, 3.2)
    ax, rows = figure.subplots(), [row for row in state.rows[-_DRAWN:] if row.curve]

    def draw(curves: Sequence[Curve], label: str, colour: str, width: float, end: str = "") -> None:
        for at, curve in enumerate(filter(None, curves)):
            steps, values = zip(*curve, strict=True)
            ax.plot(
                steps, values, color=colour, linewidth=width, marker=end, markevery=[-1], label=None if at else label
            )

    draw([row.curve for row in rows if row.status != "pruned" and row is not state.best], "earlier", "#aaaaaa", 0.8)
    draw([row.curve for row in rows if row.status == "pruned"], "pruned", "#d9534f", 0.8, "x")
    draw([state.best.curve], "best so far", "#27ae60", 2)
    for name, curve in live_curves(running_in).items() if running_in else ():
        attempt = re.match(r"attempts-(job-)?0*(\d+)-(?!best)", name)
        label = f"{'candidate' if attempt[1] else 'attempt'} {attempt[2]}" if attempt else "kept code"
        draw([curve], f"{label}, now", "#2f7ed8", 2, "o")
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.set_xlabel("step")
    ax.set_ylabel(state.options.metric or "", parse_math=False)
    ax.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside right upper", frameon=False, fontsize=9)
    return figure
