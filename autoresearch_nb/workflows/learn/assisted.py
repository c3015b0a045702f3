"""A model writes or revises documents, one request for each. Only its edits and its new pages are taken."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from pydantic import BaseModel, Field

from autoresearch_nb._util.errors import InputError
from autoresearch_nb._util.text import shorten
from autoresearch_nb.engine.effects import ModelRequest, ProjectAccess, Steps, Tick, consult, work
from autoresearch_nb.models.abilities import prompt_characters
from autoresearch_nb.project.secrets import Verbatim, adds_placeholder, redact
from autoresearch_nb.workflows._shared.docs.document import Document
from autoresearch_nb.workflows._shared.findings import Edit
from autoresearch_nb.workflows._shared.templates import Templates
from autoresearch_nb.workflows.learn import survey
from autoresearch_nb.workflows.learn.editing import Plan
from autoresearch_nb.workflows.learn.events import Surveyed, Task, line_limit
from autoresearch_nb.workflows.learn.state import LearnState

TEMPLATES = Templates("learn")
_FRONT_MATTER = f"---\n{survey.WIKI_MARK}\n---\n\n"
_AROUND = 8


class NewPage(BaseModel):
    text: str = Field(min_length=1, description="The whole document.")
    summary: str = Field(description="What it covers, in one line.")


class Replacement(BaseModel):
    old: Verbatim = Field(min_length=1, description="Text that occurs exactly once in the document.")
    new: Verbatim


class Dismissal(BaseModel):
    id: str
    reason: str = Field(min_length=1)


class Revision(BaseModel):
    edits: list[Replacement]
    not_stale: list[Dismissal] = Field(description="The findings about names and paths that are no faults.")
    summary: str = Field(description="What was changed, in one line.")


class Shown(BaseModel):
    text: str
    digest: str
    is_whole: bool


def revise(state: LearnState, surveyed: Surveyed, key: str) -> Steps[Plan]:
    tasks = (
        [Task(path=path) for path in dict.fromkeys(each.path for each in state.faults)]
        if state.passes
        else surveyed.tasks
    )
    shown = yield from work(f"{key}-read", "Reading the documents", dict[str, Shown], partial(_shown, state, tasks))
    tasks = [task for task in tasks if task.purpose or task.path in shown]
    requests = [_request(state, surveyed, f"{key}-{n}", task, shown.get(task.path)) for n, task in enumerate(tasks, 1)]
    replies = yield from consult(f"The model is {'repairing' if state.passes else 'writing'} the documents", requests)

    def settle(tick: Tick) -> Plan:
        plan, files = Plan(), state.files()
        for task, reply in zip(tasks, replies, strict=True):
            plan.notes[task.path] = reply.summary
            if isinstance(reply, NewPage):
                is_wiki = task.path in surveyed.wiki
                text = _FRONT_MATTER * is_wiki + reply.text.strip() + "\n"
                plan.write(
                    files, task.path, text, may_replace=is_wiki and survey.may_generate(state.options, task.path)
                )
                continue
            edits, faults = _edits(state, task.path, reply)
            plan.edit(files, task.path, edits, digest=shown[task.path].digest)
            plan.notes[task.path] += f" Not made: {'; '.join(faults)}." * bool(faults)
            # Whether a link leads anywhere is no matter of opinion.
            own = {
                each.id
                for each in state.faults
                if each.path == task.path and (each.rule not in ("link", "anchor") or each.severity == "WARN")
            }
            plan.dismissed |= {each.id: each.reason for each in reply.not_stale if each.id in own}
        if surveyed.wiki and not state.passes and survey.may_generate(state.options, survey.WIKI_INDEX):
            index = TEMPLATES.page("index.md", pages=[path for path in surveyed.wiki[:-1] if path not in plan.left])
            plan.write(files, survey.WIKI_INDEX, _FRONT_MATTER + index, may_replace=True)
        return plan

    return (yield from work(f"{key}-plan", "Checking the model's edits", Plan, settle))


def _shown(state: LearnState, tasks: Sequence[Task], tick: Tick) -> dict[str, Shown]:
    """A document that is too long for a prompt is shown around its findings."""
    files, room, shown = state.files(), prompt_characters(state.options.model or ""), {}
    there = {page.path for page in state.health.pages if page.path in files.new or (files.root / page.path).is_file()}
    for path in (task.path for task in tasks if not task.purpose and task.path in there):
        lines = redact("\n".join(files.document(path).lines)).split("\n")
        text = "\n".join(lines[1:])
        places = sorted({side.line for each in state.faults if each.path == path for side in each.sides})
        parts = ["\n".join(lines[max(1, line - _AROUND) : line + _AROUND]) for line in places] or [text]
        is_whole = len(text) <= room
        text = text if is_whole else "\n[…]\n".join(parts)[:room]
        shown[path] = Shown(text=text, digest=files.source(path).digest, is_whole=is_whole)
    return shown


def _request(state: LearnState, surveyed: Surveyed, key: str, task: Task, shown: Shown | None) -> ModelRequest[Any]:
    options, findings = state.options, [each for each in state.faults if each.path == task.path]
    about = [task.purpose or task.path, *options.topics, *(each.message for each in findings[:5])]
    project = ProjectAccess(options.repo, task.scope or options.scope, about, options.known.files[:10])
    values = {"state": state, "survey": surveyed, "task": task, "limit": line_limit(task.path)}
    if shown is None:
        return ModelRequest(f"{key}-write", TEMPLATES.text("write", **values), NewPage, project=project)
    prompt = TEMPLATES.text("revise", shown=shown, findings=findings, **values)
    return ModelRequest(
        f"{key}-revise",
        prompt,
        Revision,
        check=lambda reply: "; ".join(_edits(state, task.path, reply)[1]),
        project=project,
    )


def _edits(state: LearnState, path: str, reply: Revision) -> tuple[list[Edit], list[str]]:
    """Those that can be made, and what is wrong with the others. It reads the document."""
    try:
        document: Document = state.files().document(path)
    except InputError:
        return [], []
    edits: list[Edit] = []
    faults = []
    for each in reply.edits:
        old, new = (text.replace("\r\n", "\n").replace("\n", document.newline) for text in (each.old, each.new))
        at, count, name = document.text.find(old), document.text.count(old), repr(shorten(each.old, 60))
        if count != 1:
            faults.append(f"{name} occurs {count} times in {path}, and must occur once")
        elif adds_placeholder(old, new):
            faults.append(f"the edit of {name} would write a placeholder for a secret")
        elif any(other.at < at + len(old) and at < other.at + len(other.old) for other in edits):
            faults.append(f"{name} overlaps another edit")
        else:
            edits.append(Edit(path=path, at=at, old=old, new=new))
    return edits, faults
