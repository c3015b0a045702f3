"""What a blueprint passes on."""

from typing import Any

from autoresearch_nb.engine.context import ChainContext, Statement
from autoresearch_nb.engine.workflow import RunInfo
from autoresearch_nb.workflows.blueprint import documents
from autoresearch_nb.workflows.blueprint.state import BlueprintState


def export_context(state: BlueprintState) -> ChainContext:
    request, units = state.request, state.units or []
    paths = [state.plan_path] if state.saves else []
    paths += state.task_files.paths.values() if state.task_files and state.are_tasks_saved else ()
    kinds = {each.text: each for each in request.statements}
    criteria = [
        kinds.get(each.text) or Statement(kind="success", text=each.text) for unit in units for each in unit.criteria
    ]
    others = [each for each in request.statements if each not in request.criteria]
    created = {path for unit in units for path in unit.create}
    return ChainContext(
        topic=request.task,
        motivation=request.problem or "",
        behaviour=request.behaviour or "",
        statements=(criteria or request.criteria) + others,
        open_questions=state.plan.open_questions if state.plan else [],
        files=list(dict.fromkeys(path for unit in units for path in unit.modify if path not in created)),
        documents=[str(state.options.repo / path) for path in paths],
    )


def handoff_keys(state: BlueprintState, info: RunInfo) -> dict[str, Any]:
    """The plan, and the manifest of its tasks."""
    if state.plan is None or not state.is_saved:
        return {}
    tasks = [
        {
            "id": f"{state.number}-{task.id}",
            "path": documents.task_path(state, task) if state.are_tasks_saved else None,
            "unit": task.label,
            "title": task.title,
            "acceptance_criterion": task.criterion.text,
            "part_of": task.criterion.part_of,
            "priority": task.priority,
            "dependencies": [f"{state.number}-T{number:02}" for number in task.after],
        }
        for task in state.tasks
    ]
    plan = {"plan-id": state.number, "path": state.plan_path, "tier": state.plan.tier}
    plan |= {"tier_recommended": state.plan.tier_recommended, "interactionMode": state.mode}
    plan["follows"] = state.options.known.topic
    return {"plan": plan | {"task-count": len(tasks), "tasks": tasks}}
