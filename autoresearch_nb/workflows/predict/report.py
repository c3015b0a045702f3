"""What a review shows."""

from __future__ import annotations

from typing import TYPE_CHECKING

from autoresearch_nb._util.text import counted
from autoresearch_nb.engine.ledgers import Ledger
from autoresearch_nb.engine.report import Note, Plot, Report, Section, Table
from autoresearch_nb.engine.workflow import RunInfo
from autoresearch_nb.workflows._shared import issues
from autoresearch_nb.workflows.predict.ledgers import ledgers
from autoresearch_nb.workflows.predict.state import PredictState

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MANY_TOKENS = 400_000


def notes(state: PredictState) -> list[str]:
    said, options = [], state.options
    if state.is_herd:
        said.append(
            "The panel may have followed the herd: it changed its mind on most findings, and ended nearly of one mind. "
            "Read the minority's findings too, or run it again with `adversarial`."
        )
    if state.is_mapped and state.code.baseline:
        said.append(f"{len(state.files)} of {len(state.code.files)} files needed a new review.")
    elif state.is_mapped and options.incremental:
        said.append("There is no earlier review to build on, so this one is of the whole scope.")
    if options.model and state.estimated_tokens > _MANY_TOKENS:
        said.append("The scope is too large for each reviewer to read whole. A narrower one gets a closer look.")
    if state.dropped:
        said.append(f"{counted(len(state.dropped), 'finding')} did not reach the vote. `overview.md` says why.")
    return [*said, *state.unread_notes]


def report(state: PredictState, info: RunInfo) -> Report:
    tables, found = ledgers(state), state.issues
    plot = Plot(lambda: _draw(state, tables["files"]), "The largest and most changed files, and the findings")
    herd = f"Somebody changed their vote on {state.flip_rate:.0%} of the findings. Entropy is {state.entropy:.2f}."
    sections = [
        Section("Map", [plot, Table(tables["files"])], len(state.code.files), expanded=not found),
        Section("Debate", [Note(herd), Table(tables["votes"], filters=("finding", "persona", "vote"))]),
    ]
    sections.insert(0 if found else 1, issues.sections(found, ("votes",))[0])
    figures = {"score": state.score, **state.counts, "flip_rate": state.flip_rate, "entropy": state.entropy}
    shown = {name: round(value, 2) for name, value in figures.items()}
    return Report(state.name, shown, notes(state), sections, tables, issues.listing(found))


def _draw(state: PredictState, files: Ledger) -> Figure:
    from autoresearch_nb.trajectories.plots.figure import new_figure

    figure, top = new_figure(9, 3.4), files.head(10)
    axes, right = figure.subplots(1, 2, width_ratios=[3, 2])
    bars = axes.barh(range(len(top)), top["lines"], color=["#d55e00" if n else "#999999" for n in top["findings"]])
    labels = [
        counted(commits, "commit") + f", {counted(found, 'finding')}" * bool(found)
        for commits, found in zip(top["commits"], top["findings"], strict=True)
    ]
    axes.bar_label(bars, labels, padding=3, fontsize=8)
    axes.set_yticks(range(len(top)), [f"…{p[-29:]}" if len(p) > 30 else p for p in top["path"]], parse_math=False)
    axes.set(xlabel="Lines", xlim=(0, 1.8 * max([1, *top["lines"]])))
    axes.invert_yaxis()
    axes.spines[["top", "right"]].set_visible(False)
    issues.draw_severities(right, state.issues)
    return figure
