"""What a blueprint shows."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from autoresearch_nb.engine.ledgers import Ledger
from autoresearch_nb.engine.report import Block, Code, Note, Plot, Prose, Report, Section, Table
from autoresearch_nb.engine.workflow import RunInfo
from autoresearch_nb.workflows.blueprint import documents, tasks
from autoresearch_nb.workflows.blueprint.ledgers import ledgers
from autoresearch_nb.workflows.blueprint.records import PHASES, STAGES, Phase
from autoresearch_nb.workflows.blueprint.state import BlueprintState

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def _figure(units: Ledger, scores: Ledger) -> Figure:
    from autoresearch_nb.trajectories.plots.figure import new_figure
    from autoresearch_nb.workflows.blueprint import graph

    frame = units.assign(name=units["name"].str.replace("`", ""))
    height = graph.height_for(frame, node="unit", after="after")
    figure = new_figure(graph.WIDTH, height + 1.5)
    grid = figure.add_gridspec(2, 1, height_ratios=[height, 1.5])
    above, below = (figure.add_subfigure(grid[row]) for row in (0, 1))
    graph.dependencies(
        frame, node="unit", after="after", label="name", group="phase", groups=STAGES, ax=above.subplots()
    )
    ax = below.subplots(1, 2)
    ax[1].set_visible(False)
    graph.ratings(scores, label="dimension", value="score", most=3, ax=ax[0])
    return figure


def _prose(state: BlueprintState, phase: Phase) -> Prose:
    return Prose(documents.to_read(state, phase))


def report(state: BlueprintState, info: RunInfo) -> Report:
    tables = ledgers(state)
    figures: dict[str, int | float] = {"criteria": len(state.request.criteria)} if state.scope else {}
    notes = [note for notes in state.notes.values() for note in notes]
    sections = [Section(phase.title(), [_prose(state, phase)]) for phase in PHASES[:2] if getattr(state, phase)]
    if state.survey:
        figures["patterns"] = len(state.survey.patterns)
    if design := state.design:
        figures |= {"criteria": len(state.tasks), "units": len(state.units or ()), "complexity": design.total}
        blocks: list[Block] = [
            Plot(
                partial(_figure, tables["units"], tables["complexity"]), "The units' dependencies, and the complexity"
            ),
            Note(f"{design.total} of 15 is {design.complexity}. The recommended tier is {design.tier_recommended}."),
            Table(tables["complexity"]),
            Table(tables["units"]),
        ]
        sections.append(Section("Design", blocks, expanded=True))
    if state.plan:
        notes += filter(None, [documents.tier_note(state), *tasks.size_advice(state.tasks, state.plan.tier)])
        paste: list[Block] = [Note("To paste into a ticket:"), Code(documents.checklist(state))]
        sections.append(Section("Plan", [_prose(state, "plan")], expanded=state.is_saved))
        sections.append(Section("Tasks", [Table(tables["tasks"]), *paste], len(state.tasks)))
    # The newest comes first, since the panel opens the first tab.
    sections.sort(key=lambda section: ("Design", "Plan", "Tasks", "Research", "Scope").index(section.title))
    sections += [Section("Gates", [Table(tables["gates"])])] * bool(state.gates)
    return Report(state.title or "New blueprint", figures, notes, sections, tables)
