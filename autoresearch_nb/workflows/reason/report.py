"""What a run of reason shows."""

from __future__ import annotations

from typing import TYPE_CHECKING

from autoresearch_nb._util.text import shorten
from autoresearch_nb.engine.ledgers import ledger
from autoresearch_nb.engine.report import Block, Code, Note, Pages, Plot, Prose, Report, Section, Table
from autoresearch_nb.engine.workflow import RunInfo
from autoresearch_nb.workflows._shared import issues
from autoresearch_nb.workflows.reason import documents, ledgers
from autoresearch_nb.workflows.reason.assisted import TEMPLATES
from autoresearch_nb.workflows.reason.state import ReasonState

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_NAMES = {"A": "A, the incumbent", "B": "B, the challenger", "AB": "AB, their merge", "C": "C, another challenger"}


def report(state: ReasonState, info: RunInfo) -> Report:
    title = shorten(state.name or "New task", 200)
    tables = {"reason-results": ledgers.results(state), "candidates": ledgers.candidates(state)}
    tables["findings"] = issues.issue_ledger(found := state.issues)
    # Beside a ballot, the last winner would tell a person which candidate is the incumbent.
    if not state.rounds or (state.open_round and not state.finished and not state.options.model):
        return Report(title, ledgers=tables)

    def page(index: int) -> list[Block]:
        one = state.rounds[index]
        named = (
            (f"{_NAMES[name]}, has {one.tally[name]} of the votes.", text) for name, text in one.contest.texts.items()
        )
        return [block for note, text in named for block in (Note(note), Code(text))]

    answer, rounds = state.rounds[-1].text, [f"Round {one.number}" for one in state.rounds]
    plot = Plot(lambda: _figure(state), "The votes and the winner's streak in each round")
    sections = [
        Section("Answer", [Code(answer)], expanded=True),
        Section("Rounds", [plot, Table(tables["reason-results"])], len(rounds), expanded=True),
        *(issues.sections(found) if found else []),
        Section("Lineage", [Prose(TEMPLATES.text("lineage.md", state=state))]),
        Section("Candidates", [Pages(rounds, page, [len(rounds) - 1])]),
    ]
    return Report(title, state.figures, documents.notes(state), sections, tables, answer * bool(state.finished))


def _figure(state: ReasonState) -> Figure:
    from autoresearch_nb.trajectories.plots import charts
    from autoresearch_nb.trajectories.plots.figure import new_figure

    figure = new_figure(9, 2.8)
    votes, streaks = figure.subplots(1, 2, width_ratios=[3, 2])
    names = [name for name in _NAMES if any(name in one.tally for one in state.rounds)]
    rows = ((f"round {one.number}", *(one.tally.get(name, 0) for name in names)) for one in state.rounds)
    tallies = ledger("round " + " ".join(f"{name}:int" for name in names), rows).set_index("round")
    charts.stacked(tallies.rename(columns=_NAMES), ax=votes).set(xlabel="votes", title="First choices")
    charts.trajectory(ledgers.results(state), x="round", y="consecutive_wins", ax=streaks)
    streaks.axhline(state.options.convergence, color=charts.GREY, linestyle="--", linewidth=1)
    top = max(state.options.convergence, *(one.streak for one in state.rounds)) + 1
    streaks.set(title="Wins in a row", ylim=(0, top))
    streaks.locator_params(axis="y", integer=True)
    return figure
