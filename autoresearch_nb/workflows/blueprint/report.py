"""What a blueprint shows, keeps in its folder, and passes on."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any

from autoresearch_nb._util.tables import ledger, write_tsv
from autoresearch_nb.engine.context import ChainContext, Statement
from autoresearch_nb.engine.report import Block, Code, Note, Plot, Prose, Report, Section, Table
from autoresearch_nb.engine.workflow import RunInfo
from autoresearch_nb.workflows.blueprint import documents, tasks
from autoresearch_nb.workflows.blueprint.records import PHASES, STAGES, Phase
from autoresearch_nb.workflows.blueprint.state import BlueprintState

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure


def _texts(*names: str) -> dict[str, str]:
    return dict.fromkeys(names, "string")


def ledgers(state: BlueprintState) -> dict[str, pd.DataFrame]:
    patterns, areas = state.survey.patterns if state.survey else [], state.research.areas if state.research else []
    return {
        "patterns": ledger(
            _texts("pattern", "confidence", "description", "files"),
            ((each.name, each.confidence, each.description, ", ".join(each.files)) for each in patterns),
        ),
        "risks": ledger(
            _texts("area", "keyword", "sentence") | {"dismissed": "bool"},
            ((area.name, area.keyword, area.sentence, area.dismissed) for area in areas),
        ),
        "units": ledger(
            _texts("unit", "name", "phase", "after", "modify", "create", "test") | {"criteria": "int64"},
            (
                (
                    *(unit.id, unit.name, unit.stage, ", ".join(f"U{number}" for number in unit.after)),
                    *(*map(", ".join, (unit.modify, unit.create, unit.tests)), len(unit.criteria)),
                )
                for unit in state.units or ()
            ),
        ),
        "complexity": ledger(
            {"dimension": "string", "score": "int64", "evidence": "string"},
            ((each.dimension, each.score, each.evidence) for each in (state.design.scores if state.design else ())),
        ),
        "tasks": ledger(
            _texts("task", "unit", "priority", "criterion", "after", "test_file", "test"),
            (
                (
                    *(task.id, task.label, task.priority, task.criterion.text),
                    *(", ".join(f"T{n:02}" for n in task.after), task.criterion.test_file, task.criterion.test_name),
                )
                for task in state.tasks
            ),
        ),
        "gates": ledger(
            _texts("phase", "gate") | {"passed": "bool", "fault": "string"},
            ((each.phase, gate, not fault, fault) for each in state.gates for gate, fault in each.faults.items()),
        ),
    }


def _figure(units: pd.DataFrame, scores: pd.DataFrame) -> Figure:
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


def files(state: BlueprintState, info: RunInfo) -> dict[str, str]:
    """Drafts to read while the run waits. The project's own copies are written by the steps."""
    if state.scope is None:
        return {}
    written = {"user-input.md": documents.user_input(state)}
    written |= {f"{phase}.md": documents.artifact(state, phase) for phase in PHASES[:3] if getattr(state, phase)}
    if state.plan:
        written["checklist.md"] = documents.checklist(state)
    return written | {f"{name}.tsv": write_tsv(frame) for name, frame in ledgers(state).items()}


def adds(state: BlueprintState) -> ChainContext:
    request, units = state.request, state.units or []
    paths = [state.plan_path] * bool(state.saves)
    paths += state.task_files.paths.values() if state.task_files and state.are_tasks_saved else ()
    kinds = {each.text: each for each in request.statements}
    criteria = [
        kinds.get(each.text) or Statement(kind="success", text=each.text) for unit in units for each in unit.criteria
    ]
    return ChainContext(
        topic=request.task,
        motivation=request.problem or "",
        behaviour=request.behaviour or "",
        statements=[
            *(criteria or request.criteria),
            *(each for each in request.statements if each not in request.criteria),
        ],
        open_questions=state.plan.open_questions if state.plan else [],
        files=list(dict.fromkeys(path for unit in units for path in unit.modify if path not in _created(state))),
        documents=[str(state.options.repo / path) for path in paths],
    )


def _created(state: BlueprintState) -> set[str]:
    return {path for unit in state.units or () for path in unit.create}


def handoff_keys(state: BlueprintState, info: RunInfo) -> dict[str, Any]:
    """The plan, and the manifest of its tasks."""
    if state.plan is None or not state.is_saved:
        return {}
    tasks = [
        {
            "id": f"{state.number}-{task.id}",
            "path": documents.task_path(state, task) if state.are_tasks_saved else None,
            "unit": task.label,
            "acceptance_criterion": task.criterion.text,
            "priority": task.priority,
            "dependencies": [f"{state.number}-T{number:02}" for number in task.after],
        }
        for task in state.tasks
    ]
    plan = {"plan-id": state.number, "path": state.plan_path, "tier": state.plan.tier}
    plan |= {"tier_recommended": state.plan.tier_recommended, "interactionMode": state.mode}
    return {"plan": plan | {"task-count": len(tasks), "tasks": tasks}}
