"""What an exploration shows."""

from __future__ import annotations

from itertools import accumulate
from typing import TYPE_CHECKING

from autoresearch_nb._util.text import shorten
from autoresearch_nb.engine.issues import SEVERITIES
from autoresearch_nb.engine.ledgers import ledger
from autoresearch_nb.engine.report import Block, Code, Plot, Prose, Report, Section, Table
from autoresearch_nb.engine.workflow import RunInfo
from autoresearch_nb.workflows._shared import issues
from autoresearch_nb.workflows.scenario import documents, ledgers
from autoresearch_nb.workflows.scenario.state import ScenarioState

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_LISTED = 15


def report(state: ScenarioState, info: RunInfo) -> Report:
    title, found = shorten(state.name or "New scenario", 200), state.issues
    tables = {
        "scenario-results": ledgers.results(state),
        "coverage": ledgers.coverage(state),
        "findings": issues.issue_ledger(found, ["dimension"]),
    }
    if not state.iterations:
        return Report(title, ledgers=tables)
    style, feature = state.options.format, Code(documents.gherkin(state))
    shown: dict[str, Block] = {"gherkin": feature, "json": Code(documents.as_json(state))}
    plot = Plot(lambda: _figure(state), "The situations by dimension and severity, and their number by iteration")
    results = Table(tables["scenario-results"], filters=("dimension", "classification", "severity"))
    findings = issues.sections(found, ["dimension"])
    sections = [
        *(findings if found else []),
        Section(
            "Situations", [shown.get(style) or Prose(documents.page(state, style))], len(state.kept), expanded=True
        ),
        Section("Coverage", [plot, Table(tables["coverage"])], expanded=True),
        Section("Ledger", [results], len(state.situations)),
        *[Section("Gherkin", [feature])] * (style != "gherkin"),
    ]
    lines = [
        f"  S-{each.id} {each.severity}, {each.dimension}: {each.title}{each.handling}"
        for each in state.ranked[:_LISTED]
    ]
    lines += [f"  and {len(state.kept) - _LISTED} more"] * (len(state.kept) > _LISTED)
    return Report(title, state.figures, documents.notes(state), sections, tables, "\n".join(lines))


def _figure(state: ScenarioState) -> Figure:
    from autoresearch_nb.trajectories.plots import charts
    from autoresearch_nb.trajectories.plots.figure import new_figure

    figure = new_figure(9, 3.2)
    bars, growth = figure.subplots(1, 2)
    counts = ledgers.coverage(state).set_index("dimension")[[severity.lower() for severity in SEVERITIES]]
    colours = (charts.RED, charts.ORANGE, charts.BLUE, charts.GREEN, charts.GREY)
    charts.stacked(counts, ax=bars, colours=colours).set(xlabel="situations", title="Coverage")
    kept = accumulate(sum(each.is_kept for each in iteration.situations) for iteration in state.iterations)
    totals = ledger("iteration:int kept:int", enumerate(kept, 1))
    charts.trajectory(totals, x="iteration", y="kept", ax=growth).set(title="Situations kept")
    return figure
