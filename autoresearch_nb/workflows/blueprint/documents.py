"""The artifacts, the plan and its tasks as Markdown."""

import re
from typing import Any
from urllib.parse import quote

import yaml

from autoresearch_nb._util.markup import to_markdown
from autoresearch_nb._util.sections import split_front_matter
from autoresearch_nb._util.tables import write_tsv
from autoresearch_nb.engine.workflow import RunInfo
from autoresearch_nb.workflows._shared.templates import Templates
from autoresearch_nb.workflows.blueprint import diagram, links, naming, statements, thresholds
from autoresearch_nb.workflows.blueprint.ledgers import ledgers
from autoresearch_nb.workflows.blueprint.records import PHASES, STAGES, Phase, Task
from autoresearch_nb.workflows.blueprint.redrafting import rewordings
from autoresearch_nb.workflows.blueprint.state import BlueprintState, given
from autoresearch_nb.workflows.blueprint.store import ARCHIVE, PLANS, TASKS

READY = "ready"
"""The status of a finished plan, in its front matter and in the index. "Complete" would read as built."""
_FINDINGS = 4
_EFFORT = {"fast": "at most half a day", "standard": "at most 1 day", "deep": "at most 1 day"}


def _hours(hours: float) -> str:
    return f"{hours:g} hour{'s' * (hours != 1)}"


_PAGES = Templates("blueprint", hours=_hours, sentences=statements.sentences)


def _render(name: str, state: BlueprintState, **values: Any) -> str:
    parts = {part: getattr(state, part) for part in ("request", "scope", "survey", "research", "approach", "design")}
    parts |= {"study": state.study, "outline": state.outline}
    shared = {"state": state, "known": state.options.known, "stages": STAGES, "units": state.units, **parts}
    return re.sub(r"\n{3,}", "\n\n", _PAGES.page(name, **shared | values))


def _with_front_matter(fields: dict[str, Any], body: str) -> str:
    return f"---\n{yaml.safe_dump(fields, sort_keys=False, allow_unicode=True, width=1000)}---\n\n{body}"


def plan_name(state: BlueprintState, number: str) -> str:
    """Once saved, a plan keeps its file's name."""
    if state.saves:
        return next(iter(state.saves[0].written.paths))
    return f"{PLANS}/{number}-{naming.file_stem(state.title)}.md"


def _user_input(state: BlueprintState) -> str:
    options = state.options
    sources = {
        "user-prompt": options.task and not options.known.stages,
        "document": options.brief or options.known.stages,
        "previous-plan": state.fate == "resume",
    }
    used = [name for name, is_used in sources.items() if is_used] or ["user-prompt"]
    fields = {
        "type": "user-input",
        "timestamp": state.opened.time if state.opened else None,
        "source": used[0] if len(used) == 1 else "hybrid",
        "status": "provided" if state.request.has_outcome else "incomplete",
    }
    return _with_front_matter(fields, _render("user-input.md", state))


def artifact(state: BlueprintState, phase: Phase, number: str = "", time: str = "") -> str:
    """`number` and `time` are those of the saving, if that is under way."""
    opened, record = given(state.opened), getattr(state, phase)
    number = number or record.number
    fields: dict[str, Any] = {"type": phase, "title": state.title, "status": record.status}
    values: dict[str, Any] = {}
    dates = {"timestamp": opened.time}
    if phase == "scope":
        fields |= {"domain": record.domain, "run": opened.token}
        values = {"questions": state.inherited_questions}
    elif phase == "design":
        fields |= {"complexity": record.complexity, "tier_recommended": record.tier_recommended}
        values = _design_values(state)
    elif phase == "plan":
        fields = {"plan-id": number} | fields | {"tier": record.tier, "tier_recommended": record.tier_recommended}
        fields |= {"complexity": given(state.design).complexity, "risk": given(state.research).risk}
        fields["status"] = READY if record.status == "complete" else record.status
        values = _design_values(state) | _plan_values(state) | {"plan": record, "number": number}
        times = [save.time for save in state.saves]
        if time or not state.is_saved:
            times.append(time or opened.time)
        dates = {"created": times[0][:10], "updated": max(times)[:10], "version": f"1.{len(times) - 1}"}
    ids = {f"{name}-id": f"{number}-{name}" for name in PHASES[: PHASES.index(phase) + 1] if name != "plan"}
    fields |= ids | {"interactionMode": record.mode} | dates
    return _with_front_matter(fields, _render(f"{phase}.md", state, **values))


def _design_values(state: BlueprintState) -> dict[str, Any]:
    units = given(state.units)
    others = [each for each in state.approaches or () if each != state.approach]
    if state.outline:
        return {"chart": diagram.of_links(state.outline.links), "others": others, "tasks": state.tasks}
    return {"chart": diagram.flowchart(given(state.survey), units), "others": others}


def _plan_values(state: BlueprintState) -> dict[str, Any]:
    units = given(state.units)
    paths = {path for unit in units for path in unit.files}
    firm = (each for each in state.options.known.findings if each.confidence == "HIGH" and not state.outline)
    values: dict[str, Any] = {
        "findings": [each for each in firm if any(at.partition(":")[0] in paths for at in each.evidence[:1])][
            :_FINDINGS
        ],
        "dropped": [],
    }
    if state.drafted_by == "user" and not any(unit.edits for unit in units):  # release 0.1.0 left them in the request
        texts, kept = [each.text for each in state.request.criteria], [c.text for u in units for c in u.criteria]
        values["dropped"] = [text for text in texts if text not in kept and text not in rewordings(texts, units)]
    earlier = None if state.fate == "delete" else given(state.opened).earlier
    if earlier:
        path = earlier.path.replace(PLANS, ARCHIVE, 1) if state.fate == "archive" else earlier.path
        values["earlier_link"] = links.to(path, PLANS)
    return values | {"earlier": earlier}


def to_read(state: BlueprintState, phase: Phase) -> str:
    """The artifact for a panel or a terminal, which draw no Mermaid."""
    return diagram.in_words(split_front_matter(artifact(state, phase))[1]).strip()


def index_cells(state: BlueprintState, number: str, name: str, time: str) -> dict[str, str]:
    return {
        "plan": f"[{number}]({links.to(name, PLANS)})",
        "title": to_markdown(state.title),
        "tier": given(state.plan).tier,
        "recommended tier": given(state.plan).tier_recommended,
        "complexity": given(state.design).complexity,
        "risk": given(state.research).risk,
        "status": READY,
        "created": (state.saves[0].time if state.saves else time)[:10],
    }


def task_path(state: BlueprintState, task: Task) -> str:
    return f"{TASKS}/{state.number}/{task.file}"


def task_files(state: BlueprintState) -> dict[str, str]:
    tasks, files = state.tasks, {}
    plan_link = links.to(state.plan_path or plan_name(state, state.number), f"{TASKS}/{state.number}")
    for task in tasks:
        is_first = task.criterion == task.unit.criteria[0]
        create = task.unit.create if is_first else []  # the unit's other tasks find the file there
        if task.criterion.is_by_model:
            create = [path for change in task.changes if change.action == "create" for path in change.paths]
        hours = task.criterion.hours
        waits = [other for other in tasks if other.number in task.after]
        fields = {
            "id": f"{state.number}-{task.id}",
            "title": task.title,
            "plan-id": state.number,
            "unit": task.label,
            "tier": given(state.plan).tier,
            "status": "not-started",
            "priority": task.priority,
            "dependencies": [f"{state.number}-{other.id}" for other in waits],
            "files": {
                "create": create,
                "modify": [path for path in task.paths if path not in create],
                "test": task.tests,
            },
            "estimated-effort": _EFFORT[given(state.plan).tier] if hours is None else _hours(hours),
            "timestamp": given(state.opened).time,
        }
        own = [place for place in task.criterion.places if place in task.unit.places]
        body = _render("task.md", state, task=task, waits=waits, places=own, plan_link=plan_link)
        files[task_path(state, task)] = _with_front_matter(fields, body)
    return files


def task_entries(state: BlueprintState) -> list[str]:
    return [
        f"- [ ] {task.id} — {to_markdown(task.title)} (`{task.label}`, AC: {to_markdown(task.criterion.text)}) — "
        f"[`{task_path(state, task)}`]({quote(task.file)})"
        for task in state.tasks
    ]


def checklist(state: BlueprintState) -> str:
    """All the tasks as one text that needs no other file."""
    return _render("checklist.md", state, tasks=state.tasks)


def tier_note(state: BlueprintState) -> str:
    risk, tier = given(state.research).risk, given(state.plan).tier
    if not thresholds.is_below_floor(state.preference, risk):
        return ""
    floor = thresholds.FLOORS[risk]
    return f"{risk} risk allows no tier below {floor}, so the plan is {tier} and not {state.preference}."


def files(state: BlueprintState, info: RunInfo) -> dict[str, str]:
    """Drafts to read while the run waits. The project's own copies are written by the steps."""
    if state.scope is None:
        return {}
    written = {"user-input.md": _user_input(state)}
    written |= {f"{phase}.md": artifact(state, phase) for phase in PHASES[:3] if getattr(state, phase)}
    if state.plan:
        written["checklist.md"] = checklist(state)
    return written | {f"{name}.tsv": write_tsv(frame) for name, frame in ledgers(state).items()}
