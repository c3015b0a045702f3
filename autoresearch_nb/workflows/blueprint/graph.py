"""A dependency graph of any size, and ratings on a short scale."""

import graphlib
import re
import textwrap
from collections.abc import Sequence

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.font_manager import FontProperties, findfont, get_font
from matplotlib.patches import FancyArrowPatch, FancyBboxPatch, Patch

from autoresearch_nb.trajectories.plots.charts import BLUE, GREEN, GREY, ORANGE, PINK

WIDTH = 8.5
"""The inches across that the labels are wrapped for."""

_WIDTH, _HEIGHT = 0.76, 0.74  # of a box, in a cell of one by one
_CHARACTERS = 84  # that fit across the axes
_MOST_ACROSS = 5
_ROW_INCHES = 0.85


def _needs(frame: pd.DataFrame, node: str, after: str) -> dict[str, list[str]]:
    names = set(frame[node])
    pairs = zip(frame[node], frame[after].fillna(""), strict=True)
    return {name: [other for other in re.split(r"[,\s]+", listed) if other in names] for name, listed in pairs}


def _positions(needs: dict[str, list[str]]) -> tuple[dict[str, tuple[float, float]], bool]:
    """Each node stands one step after the last that it needs; and whether the steps, being many, go downwards."""
    sorter = graphlib.TopologicalSorter(needs)
    sorter.prepare()
    waves: list[list[str]] = []
    across: dict[str, float] = {}
    while ready := set(sorter.get_ready()):
        names = [name for name in needs if name in ready]
        names.sort(key=lambda name: sum(across[other] for other in needs[name]) / (len(needs[name]) or 1))
        across |= {name: at - (len(names) - 1) / 2 for at, name in enumerate(names)}
        sorter.done(*names)
        waves.append(names)
    if len(waves) <= _MOST_ACROSS:
        return {name: (step, across[name]) for step, wave in enumerate(waves) for name in wave}, False
    rows = [wave[at : at + _MOST_ACROSS] for wave in waves for at in range(0, len(wave), _MOST_ACROSS)]
    most = max(map(len, rows))
    return {name: (x + (most - len(row)) / 2, y) for y, row in enumerate(rows) for x, name in enumerate(row)}, True


def _drawable(text: str) -> str:
    """Without the characters that the font lacks, which would show as boxes."""
    known = get_font(findfont(FontProperties())).get_charmap()
    return "".join(character if ord(character) in known else " " for character in text)


def height_for(frame: pd.DataFrame, *, node: str, after: str) -> float:
    """The inches that the graph needs, with its legend."""
    heights = [y for _, y in _positions(_needs(frame, node, after))[0].values()] or [0]
    return _ROW_INCHES * (max(heights) - min(heights) + 1) + 0.6


def dependencies(
    frame: pd.DataFrame, *, node: str, after: str, label: str, group: str, groups: Sequence[str], ax: Axes
) -> Axes:
    """A box for each row, coloured by group, and an arrow to it from each node that `after` lists."""
    needs = _needs(frame, node, after)
    positions, goes_down = _positions(needs)
    columns = max([3, *(int(x) + 1 for x, _ in positions.values())])
    colours = dict(zip(groups, (BLUE, ORANGE, GREEN, PINK), strict=False))
    for name, text, kind in zip(frame[node], frame[label], frame[group], strict=True):
        (x, y), colour = positions[name], colours.get(kind, GREY)
        corner = x - _WIDTH / 2, y - _HEIGHT / 2
        # A faint fill leaves the page's own text colour readable on it, in either theme.
        box = FancyBboxPatch(corner, _WIDTH, _HEIGHT, "square,pad=0", fc=to_rgba(colour, 0.18), ec=colour, lw=1.4)
        box.set_gid(f"node-{name}")
        ax.add_patch(box)
        lines = textwrap.wrap(f"{name} {_drawable(text)}", max(6, _CHARACTERS // columns), max_lines=3, placeholder="…")
        ax.text(x, y, "\n".join(lines), ha="center", va="center", fontsize="small", parse_math=False)
        for from_x, from_y in (positions[other] for other in needs[name]):
            steps, (dx, dy) = (y - from_y, (0, _HEIGHT / 2)) if goes_down else (x - from_x, (_WIDTH / 2, 0))
            bend = 0.0 if steps == 1 else -0.3 / steps**0.5  # past the boxes in between
            ends = (from_x + dx, from_y + dy), (x - dx, y - dy)
            style = {"arrowstyle": "-|>", "connectionstyle": f"arc3,rad={bend}", "color": GREY}
            ax.add_patch(FancyArrowPatch(*ends, mutation_scale=11, shrinkA=0, shrinkB=0, clip_on=False, **style))  # type: ignore[arg-type]
    heights = [y for _, y in positions.values()] or [0]
    ax.set(xlim=(-0.42, columns - 0.58), ylim=(max(heights) + 0.5, min(heights) - 0.5))
    ax.set_axis_off()
    used = [name for name in colours if name in set(frame[group])]
    keys = [Patch(fc=to_rgba(colours[name], 0.18), ec=colours[name], label=name) for name in used]
    if keys:
        ax.legend(
            handles=keys, frameon=False, fontsize="small", ncols=len(keys), loc="lower left", bbox_to_anchor=(0, 1)
        )
    return ax


def ratings(frame: pd.DataFrame, *, label: str, value: str, most: int, ax: Axes) -> Axes:
    """A bar for each row on a track of the full scale, labelled so that 0 shows."""
    names = [name.replace("_", " ") for name in frame[label]]
    track = ax.barh(names, most, color=to_rgba(GREY, 0.2), height=0.6)
    ax.barh(names, frame[value], color=BLUE, height=0.6)
    ax.bar_label(track, [f"{each} of {most}" for each in frame[value]], fontsize="small", padding=4)
    ax.invert_yaxis()
    ax.set(xlim=(0, most * 1.25), xticks=[])
    ax.tick_params(axis="y", labelsize="small", length=0)
    ax.spines[:].set_visible(False)
    return ax
