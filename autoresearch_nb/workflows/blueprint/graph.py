"""The design's figure: the units' dependencies, and the complexity's scores."""

import textwrap
from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont, get_font
from matplotlib.patches import FancyArrowPatch, FancyBboxPatch, Patch

from autoresearch_nb.trajectories.plots.charts import BLUE, GREEN, GREY, ORANGE
from autoresearch_nb.trajectories.plots.figure import new_figure
from autoresearch_nb.workflows.blueprint.records import STAGES, DimensionScore, Unit
from autoresearch_nb.workflows.blueprint.tasks import waves

_FIGURE_INCHES = 8.5  # across, which the labels are wrapped for
_WIDTH, _HEIGHT = 0.76, 0.74  # of a box, in a cell of one by one
_CHARACTERS = 84  # that fit across the axes
_MOST_ACROSS = 5
_ROW_INCHES = 0.85
_COLOURS = dict(zip(STAGES, (BLUE, ORANGE, GREEN), strict=True))

Positions = dict[int, tuple[float, float]]


def draw(units: Sequence[Unit], scores: Sequence[DimensionScore]) -> Figure:
    positions, goes_down = _positions(units)
    heights = [y for _, y in positions.values()]
    inches = _ROW_INCHES * (max(heights) - min(heights) + 1) + 0.6  # with the legend
    figure = new_figure(_FIGURE_INCHES, inches + 1.5)
    grid = figure.add_gridspec(2, 1, height_ratios=[inches, 1.5])
    above, below = (figure.add_subfigure(grid[row]) for row in (0, 1))
    graph = above.subplots()
    _dependencies(units, positions, goes_down, graph)
    graph.set_ylim(max(heights) + 0.5, min(heights) - 0.5)
    left, right = below.subplots(1, 2)
    right.set_visible(False)
    _ratings(scores, left)
    return figure


def _positions(units: Sequence[Unit]) -> tuple[Positions, bool]:
    """Each unit stands one step after the last that it needs; and whether the steps, being many, go downwards."""
    steps: list[list[int]] = []
    across: dict[int, float] = {}
    for wave in waves(units):
        wave.sort(key=lambda unit: (sum(across[n] for n in unit.after) / (len(unit.after) or 1), units.index(unit)))
        across |= {unit.number: at - (len(wave) - 1) / 2 for at, unit in enumerate(wave)}
        steps.append([unit.number for unit in wave])
    if len(steps) <= _MOST_ACROSS:
        return {number: (x, across[number]) for x, step in enumerate(steps) for number in step}, False
    rows = [step[at : at + _MOST_ACROSS] for step in steps for at in range(0, len(step), _MOST_ACROSS)]
    most = max(map(len, rows))
    return {number: (x + (most - len(row)) / 2, y) for y, row in enumerate(rows) for x, number in enumerate(row)}, True


def _drawable(text: str) -> str:
    """Without the characters that the font lacks, which would show as boxes."""
    known = get_font(findfont(FontProperties())).get_charmap()
    return "".join(character if ord(character) in known else " " for character in text)


def _dependencies(units: Sequence[Unit], positions: Positions, goes_down: bool, ax: Axes) -> None:
    """A box for each unit, coloured by its phase, and an arrow to it from each unit that it comes after."""
    columns = max([3, *(int(x) + 1 for x, _ in positions.values())])
    for unit in units:
        (x, y), colour = positions[unit.number], _COLOURS[unit.stage]
        corner = x - _WIDTH / 2, y - _HEIGHT / 2
        # A faint fill leaves the page's own text colour readable on it, in either theme.
        box = FancyBboxPatch(corner, _WIDTH, _HEIGHT, "square,pad=0", fc=to_rgba(colour, 0.18), ec=colour, lw=1.4)
        box.set_gid(f"node-{unit.id}")
        ax.add_patch(box)
        label = f"{unit.id} {_drawable(unit.name.replace('`', ''))}"
        lines = textwrap.wrap(label, max(6, _CHARACTERS // columns), max_lines=3, placeholder="…")
        ax.text(x, y, "\n".join(lines), ha="center", va="center", fontsize="small", parse_math=False)
        for from_x, from_y in (positions[other] for other in unit.after):
            steps, (dx, dy) = (y - from_y, (0, _HEIGHT / 2)) if goes_down else (x - from_x, (_WIDTH / 2, 0))
            bend = 0.0 if steps == 1 else -0.3 / steps**0.5  # past the boxes in between
            ends = (from_x + dx, from_y + dy), (x - dx, y - dy)
            style = {"arrowstyle": "-|>", "connectionstyle": f"arc3,rad={bend}", "color": GREY}
            ax.add_patch(FancyArrowPatch(*ends, mutation_scale=11, shrinkA=0, shrinkB=0, clip_on=False, **style))  # type: ignore[arg-type]
    ax.set_xlim(-0.42, columns - 0.58)
    ax.set_axis_off()
    used = [stage for stage in STAGES if any(unit.stage == stage for unit in units)]
    keys = [Patch(fc=to_rgba(_COLOURS[stage], 0.18), ec=_COLOURS[stage], label=stage) for stage in used]
    ax.legend(handles=keys, frameon=False, fontsize="small", ncols=len(keys), loc="lower left", bbox_to_anchor=(0, 1))


def _ratings(scores: Sequence[DimensionScore], ax: Axes) -> None:
    """A bar for each score on a track of the full scale, labelled so that 0 shows."""
    names, most = [each.dimension.replace("_", " ") for each in scores], 3
    track = ax.barh(names, most, color=to_rgba(GREY, 0.2), height=0.6)
    ax.barh(names, [each.score for each in scores], color=BLUE, height=0.6)
    ax.bar_label(track, [f"{each.score} of {most}" for each in scores], fontsize="small", padding=4)
    ax.invert_yaxis()
    ax.set(xlim=(0, most * 1.25), xticks=[])
    ax.tick_params(axis="y", labelsize="small", length=0)
    ax.spines[:].set_visible(False)
