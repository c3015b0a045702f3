"""What a workflow shows and writes, described without reference to any front."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure


def figure_text(value: float) -> str:
    return f"{value:,}" if isinstance(value, int) else f"{value:.6g}"


@dataclass(frozen=True)
class Note:
    """A paragraph of plain text, in which `backticks` mark code."""

    text: str


@dataclass(frozen=True)
class Prose:
    """Markdown whose user text is already escaped."""

    markdown: str


@dataclass(frozen=True)
class Table:
    frame: pd.DataFrame
    empty: str = "Nothing yet."
    filters: tuple[str, ...] = ()
    """Columns that a live front offers as drop-down filters, beside a text search."""


@dataclass(frozen=True)
class Plot:
    draw: Callable[[], Figure]
    description: str


@dataclass(frozen=True)
class Code:
    text: str
    is_diff: bool = False


@dataclass(frozen=True)
class Pages:
    """Many pages of which a live front shows the chosen one, and a static one the `featured` few."""

    labels: list[str]
    page: Callable[[int], list[Block]]
    featured: list[int]


@dataclass(frozen=True)
class Doubt:
    """Something that may be wrong. A live front gives each of its `marks` a button, at the cost of no question."""

    id: str
    lines: list[str]
    marks: list[str]


@dataclass(frozen=True)
class Card:
    """One thing on a map."""

    id: str
    kind: str
    title: str
    lines: tuple[str, ...] = ()
    path: str = ""
    """The file that it is in, from the map's root."""

    @property
    def text(self) -> str:
        return " · ".join([self.title, *self.lines])


@dataclass(frozen=True)
class Map:
    """Each row is a card and those that it links to, which are shown in a column for each kind."""

    name: str
    columns: tuple[str, ...]
    rows: list[tuple[Card, list[Card]]]
    root: Path
    start: Path | None = None
    """The folder of the page that shows it, if that is not the current one."""


Block = Note | Prose | Table | Plot | Code | Pages | Doubt | Map


@dataclass(frozen=True)
class Section:
    title: str
    blocks: list[Block]
    count: int | None = None
    expanded: bool = False

    @property
    def label(self) -> str:
        return self.title if self.count is None else f"{self.title} ({self.count})"


@dataclass(frozen=True)
class Report:
    title: str
    figures: dict[str, int | float] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    sections: list[Section] = field(default_factory=list)
    ledgers: dict[str, pd.DataFrame] = field(default_factory=dict)
    listing: str = ""
    """What plain text shows in place of the sections."""
    stamp: Callable[[], object] = field(default=lambda: None, compare=False)
    """Changes when its charts have more to show, though the run has no new event."""
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    """Those that have a property of `Run` to themselves, and are not among its ledgers."""

    def plot(self) -> Figure:
        """The first chart, or a blank figure: "Run All" asks for it before the setup is answered."""
        from matplotlib.figure import Figure

        plots = (block for section in self.sections for block in section.blocks if isinstance(block, Plot))
        return next((plot.draw() for plot in plots), None) or Figure(figsize=(1, 0.1))
