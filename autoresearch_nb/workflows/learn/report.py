"""What a run of learn shows."""

from __future__ import annotations

from typing import TYPE_CHECKING

from autoresearch_nb.engine.report import Code, Plot, Prose, Report, Section, Table
from autoresearch_nb.engine.workflow import RunInfo
from autoresearch_nb.workflows._shared import issues
from autoresearch_nb.workflows.learn import documents, ledgers
from autoresearch_nb.workflows.learn.state import LearnState

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_PLOTTED = 10


def report(state: LearnState, info: RunInfo) -> Report:
    found, title = state.issues, f"{state.mode or 'the'} docs".capitalize()
    tables = {
        "findings": issues.issue_ledger(found, ["kind"]),
        "documents": ledgers.pages(state),
        "learn-results": ledgers.results(state),
    }
    if state.survey is None:
        return Report(title, ledgers=tables)
    plot = Plot(lambda: _figure(state), "The references by document, and the score after each pass")
    sections = [
        *issues.sections(found, ["kind"], "Nothing that the documents refer to is missing."),
        *[Section("Changes", [Code(documents.diff(state), is_diff=True)], len(state.diffs), True)] * bool(state.diffs),
        Section("Health", [plot, Table(tables["learn-results"])]),
        Section("Documents", [Table(tables["documents"], "There are none.", ("age",))], len(state.health.pages)),
        Section("Code", [Prose(documents.code_map(state))], expanded=state.mode == "summarize"),
    ]
    listing = issues.listing([issue for issue in found if issue.is_open], 30)
    return Report(title, figures(state), documents.notes(state), sections, tables, listing)


def figures(state: LearnState) -> dict[str, int | float]:
    last, statuses = state.readings[-1], [issue.status for issue in state.issues]
    counted: dict[str, int | float] = {
        "score": last.score,
        "documents": len(state.health.pages),
        "valid_percent": last.valid,
        "stale": statuses.count("confirmed"),
        "possible": statuses.count("possible"),
    }
    if state.mode != "check":
        counted |= {"fixed": statuses.count("fixed"), "generated": last.generated, "updated": last.updated}
    if planned := documents.wiki_pages(state):
        counted["pages_percent"] = round(100 * sum(planned.values()) / len(planned), 1)
    return counted


def _figure(state: LearnState) -> Figure:
    from autoresearch_nb.trajectories.plots import charts
    from autoresearch_nb.trajectories.plots.figure import new_figure

    figure = new_figure(9, 3)
    faults, scores = figure.subplots(1, 2, width_ratios=[3, 2])
    counts = ledgers.pages(state).set_index("document")[["stale", "possible"]]
    counts["fixed"] = [
        sum(one.status == "fixed" and bool(one.at and one.at.path == path) for one in state.issues)
        for path in counts.index
    ]
    counts = counts.loc[counts.sum(axis=1).nlargest(_PLOTTED).index]
    counts = counts.rename(index=lambda path: (path if len(path) < 32 else f"…{path[-30:]}").replace("$", r"\$"))
    charts.stacked(counts, ax=faults, colours=(charts.RED, charts.ORANGE, charts.GREEN))
    faults.set(xlabel="references", title="Findings by document")
    charts.trajectory(ledgers.results(state), x="iteration", y="learn_score", ax=scores).set(
        title="Score", ylim=(0, 112)
    )
    return figure
