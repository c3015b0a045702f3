"""The blueprint's questions, one to a form."""

from typing import Any, Literal

from autoresearch_nb._util.text import counted, shorten
from autoresearch_nb.engine.forms import Column, Form, Question
from autoresearch_nb.workflows.blueprint import documents, editing, thresholds
from autoresearch_nb.workflows.blueprint.records import STAGES, EarlierPlan, Part, Phase
from autoresearch_nb.workflows.blueprint.rules import criterion_text
from autoresearch_nb.workflows.blueprint.state import BlueprintState, given

Need = Literal["required", "optional"]

QUESTION_IDS = "task|mode|existing|problem|behaviour|criteria|scope|research|design|plan|edit|request|place|risks|approach|units|tier|tasks"  # noqa: E501
EDIT, SKIP_TASKS, ABORT = "Edit & Retry", "Skip Tasks", "Abort"
PARTS: dict[Phase, dict[str, Part]] = {
    "scope": {"Request": "scope"},
    "research": {"Risks": "risks", "Place": "place", "Request": "scope"},
    "design": {"Units": "units", "Approach": "approach", "Risks": "risks", "Request": "scope"},
    "plan": {"Units": "units", "Tier": "tier", "Risks": "risks", "Request": "scope"},
}
_NEXT = {"scope": "Research", "research": "Design", "design": "Generate", "plan": "Tasks"}
_PART_NAMES = {
    "Request": "the problem, the behaviour and the criteria",
    "Risks": "dismiss an area that does not apply",
    "Place": "say which code the task is about",
    "Units": "their criteria, files and order",
    "Approach": "choose another, or give your own",
    "Tier": "how much the plan says",
}


def _form(state: BlueprintState, name: str, title: str, need: Need, intro: str = "", **question: Any) -> Form:
    asked = Question(id=name, **question)
    key = f"step-{state.step}-{name}"
    return Form(key=key, title=title, intro=intro, need=need, questions=[asked], submit="Continue")


def _choice(options: list[str], default: int = 0) -> dict[str, Any]:
    return {"kind": "choice", "options": options, "default": options[default]}


def task(state: BlueprintState) -> Form:
    return _form(
        state, "task", "The task", "required", text="What would you like to plan? Describe the task or project."
    )


def mode(state: BlueprintState) -> Form:
    options = [
        "Smart: pause only where the risk is high",
        "Detailed: show and confirm every phase",
        "Autopilot: go straight to the saved plan",
    ]
    return _form(state, "mode", "Mode", "optional", text="How closely do you want to follow?", **_choice(options))


def existing(state: BlueprintState, earlier: EarlierPlan) -> Form:
    options = [
        "Create-new: leave it, and write another plan",
        "Resume: start from its criteria, and supersede it",
        *["Review: show what it says first"] * (state.fate != "review"),
        "Archive: move it to docs/archives/plans",
        "Delete: remove it",
    ]
    said = [
        earlier.request.problem,
        earlier.request.behaviour,
        *(f"- {each.text}" for each in earlier.request.criteria),
    ]
    return _form(
        state,
        "existing",
        "A related plan",
        "required" if state.fate == "review" else "optional",
        text=f"“{earlier.title}” (`{earlier.path}`) is about the same thing. What should become of it?",
        why="Nothing happens to it before the new plan is saved.",
        preview=("\n".join(filter(None, said)) or "It states no problem and no criteria.") * (state.fate == "review"),
        **_choice(options),
    )


def missing(state: BlueprintState, name: str) -> Form:
    request = state.request
    texts = {
        "problem": ("What is wrong today, or why does this matter?", "Write skip to leave it open in the plan."),
        "behaviour": (
            "What will somebody be able to observe once it is done?",
            "Write skip if the criteria say it all.",
        ),
        "criteria": (
            "How will you know that it works? Give one outcome a line, each one that a test could check.",
            "Each becomes one task and one test. A file, class or setting in `backticks` ties it to that code.",
        ),
    }
    offers = [each.text for each in criterion_text.statements("success", [request.behaviour or ""])][:4]
    # With criteria there is a plan to write, and it can say that the other two are open.
    need: Need = "optional" if request.has_outcome else "required"
    text, why = texts[name]
    return _form(state, name, "Scope", need, text=text, why=why, options=offers if name == "criteria" else [])


def confirm(state: BlueprintState, phase: Phase, reasons: list[str], need: Need) -> Form:
    options = [f"Proceed to {_NEXT[phase]}", EDIT, *[SKIP_TASKS] * (phase == "plan"), ABORT]
    text = "Save this plan?" if phase == "plan" else f"Is the {phase} right?"
    why = "Proceed and Skip Tasks both save it. Abort saves nothing." if phase == "plan" else ""
    shown = {"preview": documents.to_read(state, phase), "is_prose": True}
    title = f"Confirm the {phase}"
    return _form(state, phase, title, need, " ".join(reasons), text=text, why=why, **shown, **_choice(options))


def part(state: BlueprintState, phase: Phase) -> Form:
    options = [f"{name}: {_PART_NAMES[name]}" for name in PARTS[phase]]
    return _form(state, "edit", EDIT, "required", text="What should change?", **_choice(options))


def request(state: BlueprintState) -> Form:
    return _form(
        state,
        "request",
        "The request",
        "required",
        text="Change, drop or add rows. The design is then drafted again.",
        why="Each success, requirement and constraint becomes an acceptance criterion.",
        kind="table",
        columns=[Column(name="id"), Column(name="kind", options=[*editing.PROSE, *editing.KINDS]), Column(name="text")],
        rows=editing.request_rows(state.request),
        new_row={"kind": "success", "text": ""},
    )


def place(state: BlueprintState, need: Need) -> Form:
    survey = given(state.survey)
    places = [*filter(None, [survey.anchor]), *survey.rivals]
    options = [f"`{each.name}` in {each.path}" if each.name else each.path for each in places]
    text, own = "Which code is the task about?", "name a file, a class or a function"
    if not options:
        return _form(state, "place", "The code", need, text=text, why=f"The search found none, so {own}.")
    why = "The task names none, and these match the request best. " * (not survey.is_sure)
    why += "The units start from your choice." if survey.anchor else "Without a choice, the plan adds a new module."
    choice = _choice(options) | {"default": options[0] if survey.anchor else ""}
    return _form(state, "place", "The code", need, text=text, why=why, other=f"Or {own}", **choice)


def risks(state: BlueprintState) -> Form:
    rows = [
        {
            "area": area.name,
            "matched": f"{area.name}: “{area.keyword}” in “{area.sentence}”",
            "verdict": "dismiss" if area.dismissed else "keep",
        }
        for area in (state.research.areas if state.research else ())
    ]
    columns = [
        Column(name="area"),
        Column(name="matched", editable=False),
        Column(name="verdict", options=["keep", "dismiss"]),
    ]
    text = "A keyword has nominated each of these areas. Dismiss those that do not apply."
    return _form(state, "risks", "Risk areas", "required", text=text, kind="table", columns=columns, rows=rows)


def approach(state: BlueprintState, need: Need) -> Form:
    ranked = (state.approaches or [])[: None if state.editing else 2]
    if not ranked:
        why = "The project holds no code to derive one from. Left empty, the plan says that it is open."
        return _form(state, "approach", "Approach", need, text="How should it be done, in a sentence or two?", why=why)
    options = [each.name.replace("`", "") for each in ranked]
    lines = (
        f"{name}\n  {each.description}\n  + {each.benefit}\n  - {each.drawback}"
        for name, each in zip(options, ranked, strict=True)
    )
    return _form(
        state,
        "approach",
        "Approach",
        need,
        text="Which approach should the plan take?",
        preview="\n\n".join(lines).replace("`", ""),
        other="Or describe your own",
        **_choice(options, ranked.index(state.approach) if state.approach in ranked else 0),
    )


def units(state: BlueprintState, need: Need) -> Form:
    origin = {
        "rules": "They were drafted by rule from the criteria and the files found.",
        "model": "The model drafted them.",
    }
    return _form(
        state,
        "units",
        "Implementation units",
        need,
        text=f"Are these the right units? {origin.get(state.drafted_by, '')}".strip(),
        why=f"One criterion and one file a line, and at most {thresholds.MAX_FILES} files. "
        f"Write {editing.NEW} after a file that is to be created.",
        kind="table",
        columns=[
            Column(name="id"),
            Column(name="phase", options=list(STAGES)),
            *(Column(name=name) for name in ("name", "after", "criteria", "files")),
        ],
        rows=editing.unit_rows(state.units or []),
        new_row={"phase": "Integration", "name": ""},
    )


def tier(state: BlueprintState) -> Form:
    design, research = given(state.design), given(state.research)
    options = [
        f"Auto: {design.tier_recommended}, as recommended",
        "Fast: overview, design, units and the main risks",
        "Standard: also alternatives, all risks and rollout notes",
        "Deep: also a comparison, an integration map and a full rollout plan",
    ]
    why = (
        f"The complexity is {design.complexity} and the risk {research.risk.lower()}, "
        f"which allows no tier below {thresholds.FLOORS[research.risk]}."
    )
    return _form(state, "tier", "Tier", "required", text="How much should the plan say?", why=why, **_choice(options))


def tasks(state: BlueprintState) -> Form:
    """Detailed shows whole files, smart a summary and autopilot a count. Review shows the whole files in any mode."""
    count = counted(len(state.tasks), "file")
    is_whole = state.mode == "detailed" or state.tasks_answer == "review"
    whole = "\n\n".join(f"==> {path}\n{text}" for path, text in documents.task_files(state).items()) if is_whole else ""
    summary = "\n".join(f"{task.id} {task.priority} {task.label}: {shorten(task.title, 90)}" for task in state.tasks)
    options = [
        "Yes: write them",
        *["Review: show them in full first"] * (state.tasks_answer != "review"),
        "No: the plan is enough",
    ]
    return _form(
        state,
        "tasks",
        "Tasks",
        "required",
        f"The plan is saved as `{state.plan_path}`.",
        text=f"Generate individual task files? {count} would go into `docs/tasks/{state.number}/`.",
        why="Either way, checklist.md in the run's folder has them as one list to paste into a ticket.",
        preview=whole or summary * (state.mode == "smart"),
        kind="choice",
        options=options,
    )
