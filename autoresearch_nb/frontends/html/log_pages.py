"""Logs and comparisons as they show in a notebook: HTML that needs no kernel."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass

import pandas as pd

from autoresearch_nb._util.ipython import is_interactive_kernel
from autoresearch_nb._util.markup import to_html
from autoresearch_nb.engine.report import Block, Note, Plot, Section, Table
from autoresearch_nb.frontends.html import static
from autoresearch_nb.trajectories.comparison import LogComparison
from autoresearch_nb.trajectories.formatting import number
from autoresearch_nb.trajectories.log import Log
from autoresearch_nb.trajectories.summary import Summary

_MOST_ROWS = 500  # in one table on a page


def heading(title: str, sentences: list[str], notes: list[str]) -> str:
    paragraphs = [static.paragraph(" ".join(part)) for part in (sentences[:2], sentences[2:])]
    paragraphs += (static.paragraph(note, "ar-notice") for note in notes)
    return f'<h2 class="ar-title">{to_html(title)}</h2>{"".join(paragraphs)}'


def _table(frame: pd.DataFrame, empty: str, filters: tuple[str, ...] = ()) -> list[Block]:
    """In words, with nothing where a value is missing."""

    def word(value: object, column: str) -> str:
        if isinstance(value, float):
            return number(value, 3 if column == "gain" else 6)
        return "" if value is None or value is pd.NA else str(value)

    shown = frame.tail(_MOST_ROWS)
    words = pd.DataFrame({name: [word(value, name) for value in shown[name].tolist()] for name in shown.columns})
    cut = [Note(f"The last {_MOST_ROWS} of {len(frame):,}.")] if len(frame) > _MOST_ROWS else []
    return [*cut, Table(words, empty, filters)]


def sections(log: Log, summary: Summary) -> list[Section]:
    doubtful, segments = summary.doubtful_keeps, log.segments
    attempts = log.frame[["iteration", "metric", "status", "description"]]
    attempts = attempts.assign(iteration=log.trajectory.labels(log.frame))
    parts = [Section("Segments", _table(segments, ""), len(segments))]
    if log.kind == "curve":
        steps = log.trajectory.measured[["iteration", "metric"]]
        steps = steps.set_axis([log.trajectory.segment.counter, log.metric_name], axis=1)
        return [Section("Values", _table(steps, "None yet."), len(steps)), *parts]
    if log.kind == "trials":
        best = Section("Best trials", _table(summary.best_trials(), "None is known to be best."), expanded=True)
        return [best, Section("Trials", _table(attempts, "None yet.", ("status",)), log.runs), *parts]
    return [
        Section("Top wins", _table(summary.top_wins, "No keep is known to be a gain."), expanded=True),
        Section("Doubtful keeps", _table(doubtful, "None."), len(doubtful)),
        Section("Attempts", _table(attempts, "None yet.", ("status",)), log.runs),
        *parts,
    ]


class _Displayed(ABC):
    plot: Callable[..., object]

    @abstractmethod
    def html(self, *, with_plot: bool = True) -> str: ...

    def _repr_html_(self) -> str:
        return self.html()

    def _ipython_display_(self) -> None:
        from IPython.display import display

        # JupyterLab strips SVG from a notebook that it did not run itself, so there the plot is an output of its own.
        is_live = is_interactive_kernel()
        display({"text/html": self.html(with_plot=is_live), "text/plain": repr(self)}, raw=True)
        if not is_live:
            display(self.plot())


class Results(Log, _Displayed):
    __doc__ = Log.__doc__

    @property
    def chart(self) -> Plot:
        shown = self.trajectory.segment.counter if self.kind == "curve" else "iteration, with the running best"
        return Plot(self.plot, f"{self.metric_name} by {shown}")

    def html(self, *, with_plot: bool = True) -> str:
        summary, chart = self.summary(), static.block(self.chart) if with_plot else ""
        head = heading(self.name, summary.sentences(), summary.notes)
        return static.styled(head, chart, *map(static.section, sections(self, summary)))


class Comparison(LogComparison, _Displayed):
    __doc__ = LogComparison.__doc__

    def html(self, *, with_plot: bool = True) -> str:
        head = heading(f"{len(self.results)} logs compared", [], self.notes)
        chart = static.block(Plot(self.plot, "The running best or the curve of each log")) if with_plot else ""
        return static.styled(head, chart, static.block(Table(self.table(), "")))


@dataclass(frozen=True, repr=False)
class StaticLog:
    """Stands in for the picker where nobody could use it."""

    shown: Results | Comparison

    def __repr__(self) -> str:
        return repr(self.shown)

    def _ipython_display_(self) -> None:
        self.shown._ipython_display_()
