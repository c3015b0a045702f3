"""The blueprint's questions, each with the event that its answer makes. A faulty answer is refused, and asked again."""

from collections.abc import Callable
from functools import partial
from typing import Any, Literal, TypeVar

from autoresearch_nb._util.errors import InputError
from autoresearch_nb._util.text import counted, shorten
from autoresearch_nb.engine.effects import Steps, ask
from autoresearch_nb.engine.events import Event
from autoresearch_nb.engine.forms import NOT_APPLICABLE, SKIP, Column, Form, Question, Reply, Rows
from autoresearch_nb.project.secrets import redact
from autoresearch_nb.workflows.blueprint import choosing, documents, editing, events, thresholds
from autoresearch_nb.workflows.blueprint.options import check_place, check_task
from autoresearch_nb.workflows.blueprint.records import STAGES, EarlierPlan, Part, Phase, Unit
from autoresearch_nb.workflows.blueprint.redrafting import request_of, rewordings
from autoresearch_nb.workflows.blueprint.state import BlueprintState, given
from autoresearch_nb.workflows.blueprint.statements import statements
from autoresearch_nb.workflows.blueprint.units import find_tests

T = TypeVar("T")
Need = Literal["required", "optional"]

QUESTION_IDS = "task|mode|existing|problem|behaviour|criteria|scope|research|design|plan|edit|request|place|risks|approach|units|tier|tasks"  # noqa: E501
EDIT, SKIP_TASKS, ABORT = "Edit & Retry", "Skip Tasks", "Abort"
_PARTS: dict[Part, str] = {
    "scope": "Request: the problem, the behaviour and the criteria",
    "risks": "Risks: dismiss an area that does not apply",
    "place": "Place: say which code the task is about",
    "units": "Units: their criteria, files and order",
    "approach": "Approach: choose another, or give your own",
    "tier": "Tier: how much the plan says",
}
_EDITABLE: dict[Phase, list[Part]] = {
    "scope": ["scope"],
    "research": ["risks", "place", "scope"],
    "design": ["units", "approach", "place", "risks", "scope"],
    "plan": ["units", "tier", "approach", "place", "risks", "scope"],
}
_NEXT = {"scope": "Research", "research": "Design", "design": "Generate", "plan": "Tasks"}


def _ask(
    state: BlueprintState,
    title: str,
    question: Question,
    read: Callable[[Any], T],
    need: Need = "required",
    check: Callable[[T], object] = lambda value: None,
    intro: str = "",
) -> Steps[T]:
    """`read` is given a table's rows, or text that is empty if it was skipped. Only `check` may look at files."""

    def value(reply: Reply) -> T:
        if question.kind == "table":
            rows = reply.answers.get(question.id)
            return read(rows if isinstance(rows, list) else question.rows)
        text = redact(reply.text(question.id)).strip()
        return read("" if text.lower() in (SKIP, NOT_APPLICABLE, "tbd") else text)

    key = f"step-{state.step}-{question.id}"
    form = Form(key=key, title=title, intro=intro, need=need, questions=[question], submit="Continue")
    return value((yield from ask(form, lambda reply: check(value(reply)))))


def _choice(name: str, text: str, options: list[str], **fields: Any) -> Question:
    fields.setdefault("default", options[0])
    return Question(id=name, text=text, kind="choice", options=options, **fields)


def _word(option: str) -> Any:
    """What stands before the colon."""
    return option.partition(":")[0].lower()


def task(state: BlueprintState) -> Steps[Event]:
    question = Question(id="task", text="What would you like to plan? Describe the task or project.")
    text = yield from _ask(state, "The task", question, lambda text: " ".join(text.split()), check=check_task)
    return events.Requested(request=state.request.model_copy(update={"task": text}))


def mode(state: BlueprintState) -> Steps[Event]:
    options = [
        "Smart: pause only where the risk is high",
        "Detailed: show and confirm every phase",
        "Autopilot: go straight to the saved plan",
    ]
    question = _choice("mode", "How closely do you want to follow?", options)
    chosen = yield from _ask(state, "Mode", question, _word, "optional")
    return events.ModeChosen(mode=chosen or None)


def fate(state: BlueprintState, earlier: EarlierPlan) -> Steps[Event]:
    review = "Review: show what it says first"
    options = [
        "Create-new: leave it, and write another plan",
        "Resume: start from its criteria, and supersede it",
        review,
        "Archive: move it to docs/archives/plans",
        "Delete: remove it",
    ]
    text = f"“{earlier.title}” (`{earlier.path}`) is about the same thing. What should become of it?"
    question = _choice("existing", text, options, why="Nothing happens to it before the new plan is saved.")
    if state.fate == "review":
        request = earlier.request
        said = [request.problem, request.behaviour, *(f"- {each.text}" for each in request.criteria)]
        question.preview = "\n".join(filter(None, said)) or "It states no problem and no criteria."
        question.options.remove(review)
    need: Need = "required" if state.fate == "review" else "optional"
    chosen = yield from _ask(state, "A related plan", question, _word, need)
    return events.FateChosen(fate=chosen or "create-new")


def missing(state: BlueprintState, name: str) -> Steps[Event]:
    request = state.request
    if name == "problem":
        text, why = "What is wrong today, or why does this matter?", "Write skip to leave it open in the plan."
    elif name == "behaviour":
        text, why = "What will somebody be able to observe once it is done?", "Write skip if the criteria say it all."
    else:
        text = "How will you know that it works? Give one outcome a line, each one that a test could check."
        why = "Each becomes one task and one test. A file, class or setting in `backticks` ties it to that code."
    question = Question(id=name, text=text, why=why)
    if name == "criteria":
        question.options = [each.text for each in statements("success", [request.behaviour or ""])][:4]
    # With criteria there is a plan to write, and it can say that the other two are open.
    need: Need = "optional" if request.has_outcome or state.options.model else "required"
    answered = yield from _ask(state, "Scope", question, partial(editing.with_answer, request, name), need)
    return events.Requested(request=answered)


def confirm(state: BlueprintState, phase: Phase, reasons: list[str]) -> Steps[Event]:
    options = [f"Proceed to {_NEXT[phase]}", EDIT, ABORT]
    question = _choice(phase, f"Is the {phase} right?", options, preview=documents.to_read(state, phase), is_prose=True)
    if phase == "plan":
        question.text, question.why = "Save this plan?", "Proceed and Skip Tasks both save it. Abort saves nothing."
        question.options.insert(-1, SKIP_TASKS)
    # A run that nobody gave a mode is not held up for want of somebody to look at it.
    need: Need = "required" if state.is_mode_chosen or state.paused_at else "optional"
    answer = yield from _ask(state, f"Confirm the {phase}", question, str, need, intro=" ".join(reasons))
    if answer == ABORT:
        return events.Aborted(phase=phase)
    if answer == EDIT:
        return events.EditWanted(part="scope" if phase == "scope" else None, phase=phase)
    if not answer and need == "optional":
        return events.Confirmed(phase=phase, unheard=f"Nobody was there to confirm the {phase}. {' '.join(reasons)}")
    return events.Confirmed(phase=phase, skip_tasks=answer == SKIP_TASKS)


def edit(state: BlueprintState, wanted: events.EditWanted) -> Steps[Event]:
    """Edit & Retry: which part, and then the part itself."""
    if wanted.part:
        forms: dict[Part, Callable[[BlueprintState], Steps[Event]]]
        forms = {"scope": request, "place": place, "risks": risks, "approach": approach, "units": units, "tier": tier}
        return (yield from forms[wanted.part](state))
    labels = _PARTS | ({} if given(state.research).areas else {"risks": "Risks: no area was found, so none can go"})
    question = _choice("edit", "What should change?", [labels[part] for part in _EDITABLE[wanted.phase]])
    word = (yield from _ask(state, EDIT, question, _word)) or _word(question.default)
    return events.EditWanted(part="scope" if word == "request" else word, phase=wanted.phase)


def request(state: BlueprintState) -> Steps[Event]:
    shown, units = state.request, state.units
    if units and state.drafted_by == "user" and not any(unit.edits for unit in units):  # edited with release 0.1.0
        shown = request_of(units, shown, rewordings([each.text for each in shown.criteria], units))
    question = Question(
        id="request",
        text="Change, drop or add rows. The design follows, and keeps what you have edited in it.",
        why="Each success, requirement and constraint becomes an acceptance criterion.",
        kind="table",
        columns=[Column(name="id"), Column(name="kind", options=[*editing.PROSE, *editing.KINDS]), Column(name="text")],
        rows=editing.request_rows(shown),
        new_row={"kind": "success", "text": ""},
    )

    def check(rows: Rows) -> None:
        editing.check_request(rows)
        editing.request_from(rows, state.request)

    rows: Rows = yield from _ask(state, "The request", question, list, check=check)
    edited = editing.request_from(rows, state.request)
    if (rows == question.rows and state.keeps_choices) or edited == state.request:
        return events.Edited()
    reworded = editing.reworded(rows, state.request, edited) if state.keeps_choices else {}
    return events.Requested(request=edited, reworded=reworded)


def place(state: BlueprintState, need: Need = "required") -> Steps[Event]:
    survey = given(state.survey)
    places = [*filter(None, [survey.anchor]), *survey.rivals]
    options = [f"`{each.name}` in {each.path}" if each.name else each.path for each in places]
    text, own = "Which code is the task about?", "name a file, a class or a function"
    if options:
        why = "" if survey.is_sure else "The task names none. These are named by a criterion, or match it best. "
        why += "The units start from your choice." if survey.anchor else "Without a choice, the plan leaves it open."
        default = options[0] if survey.anchor else ""
        question = _choice("place", text, options, why=why, other=f"Or {own}", default=default)
    else:
        question = Question(id="place", text=text, why=f"The search found none, so {own}.")
    focus = yield from _ask(state, "The code", question, str, need, partial(check_place, state.options.repo))
    return events.Edited(focus=focus)


def risks(state: BlueprintState) -> Steps[Event]:
    areas = state.research.areas if state.research else []
    if not areas:
        return events.Edited()
    rows = [
        {
            "area": area.name,
            "matched": f"{area.name}: {area.cause}",
            "verdict": "dismiss" if area.dismissed else "keep",
        }
        for area in areas
    ]
    columns = [
        Column(name="area"),
        Column(name="matched", editable=False),
        Column(name="verdict", options=["keep", "dismiss"]),
    ]
    text = "These areas set the risk. Dismiss those that do not apply."
    question = Question(id="risks", text=text, kind="table", columns=columns, rows=rows)
    edited: Rows = yield from _ask(state, "Risk areas", question, list)
    kept = [row["area"] for row in edited if row["verdict"] == "keep"]
    return events.Edited(dismissed=[area.name for area in areas if area.name not in kept])


def approach(state: BlueprintState, need: Need = "required") -> Steps[Event]:
    ranked = state.approaches or []
    offered = ranked if state.editing else ranked[:2]
    if state.approach and state.approach.kind == "own" and state.approach not in offered:
        offered = [state.approach, *(each for each in offered if each.name != state.approach.name)]
    names = [each.name.replace("`", "") for each in offered]
    if offered:
        described = (
            f"{each.name}\n  {each.description}" + f"\n  + {each.benefit}\n  - {each.drawback}" * bool(each.benefit)
            for each in offered
        )
        question = _choice("approach", "Which approach should the plan take?", names, other="Or describe your own")
        question.preview = "\n\n".join(described).replace("`", "")
        if state.approach in offered:
            question.default = names[offered.index(state.approach)]
    else:
        why = "No code is known to start from. Name some in `backticks`. Left empty, the plan says that it is open."
        question = Question(id="approach", text="How should it be done, in a sentence or two?", why=why)
    answer = yield from _ask(state, "Approach", question, str, need)
    named = dict(zip(names, offered, strict=True))
    if answer and answer not in named:
        return events.ApproachChosen(approach=choosing.own(answer, ranked))
    return events.ApproachChosen(approach=named.get(answer) or state.approach or next(iter(ranked), choosing.OPEN))


def units(state: BlueprintState, need: Need = "required") -> Steps[Event]:
    root, before = state.options.repo, state.units or []
    origin = {
        "rules": " They are your criteria, grouped by place and meaning. Add the files and the order that you know.",
        "model": " The model drafted them.",
    }
    said = " They have your edits." if any(unit.edits for unit in before) else origin.get(state.drafted_by, "")
    limit = "" if state.outline else f", and at most {thresholds.MAX_FILES} files"
    question = Question(
        id="units",
        text=f"Are these the right units?{said}",
        why=f"One criterion and one file a line{limit}. {editing.NEW_HINT}",
        kind="table",
        columns=[
            Column(name="id"),
            Column(name="phase", options=list(STAGES)),
            *(Column(name=name) for name in ("name", "after", "criteria", "files")),
        ],
        rows=editing.unit_rows(before),
        new_row={"phase": "Integration", "name": ""},
    )

    def read(rows: Rows) -> list[Unit] | None:
        return None if rows == question.rows else editing.units_from(rows, before, state.highest_unit)

    check = partial(editing.check_units, root, given(state.survey), before)
    edited = yield from _ask(state, "Implementation units", question, read, need, check)
    if edited is None:
        return events.Edited(are_units_seen=True)
    tested = yield from find_tests(f"step-{state.step}", root, lambda: edited, given(state.survey))
    return events.Decomposed(units=tested, by="user")


def tier(state: BlueprintState) -> Steps[Event]:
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
    current = state.preference or "auto"
    default = next(option for option in options if _word(option) == current)
    question = _choice("tier", "How much should the plan say?", options, why=why, default=default)
    chosen = yield from _ask(state, "Tier", question, _word)
    return events.Edited(tier=chosen or (current if state.keeps_choices else "auto"))


def tasks(state: BlueprintState) -> Steps[Event]:
    """Detailed shows whole files, smart a summary and autopilot a count. Review shows the whole files in any mode."""

    def check(word: str) -> None:
        if not word:
            raise InputError("tasks: answer yes, review or no. Task files are written only on a yes.")

    options = ["Yes: write them", "No: the plan is enough"]
    if state.tasks_answer != "review":
        options.insert(1, "Review: show them in full first")
    count = counted(len(state.tasks), "file")
    text = f"Generate individual task files? {count} would go into `docs/tasks/{state.number}/`."
    why = "Either way, checklist.md in the run's folder has them as one list to paste into a ticket."
    question = _choice("tasks", text, options, why=why, default="")
    if state.mode == "detailed" or state.tasks_answer == "review":
        question.preview = "\n\n".join(f"==> {path}\n{body}" for path, body in documents.task_files(state).items())
    elif state.mode == "smart":
        lines = (f"{task.id} {task.priority} {task.label}: {shorten(task.title, 90)}" for task in state.tasks)
        question.preview = "\n".join(lines)
    intro = f"The plan is saved as `{state.plan_path}`."
    return events.TasksDecided(answer=(yield from _ask(state, "Tasks", question, _word, check=check, intro=intro)))
