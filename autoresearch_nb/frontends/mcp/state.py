"""Where a run stands, for an agent: short, and with the next thing to do."""

import shlex
from pathlib import Path
from typing import Any

from autoresearch_nb._util.text import shorten
from autoresearch_nb.chain import route
from autoresearch_nb.engine import consent
from autoresearch_nb.engine.controller import Controller
from autoresearch_nb.engine.forms import Form, Question
from autoresearch_nb.engine.output_files import OutputFiles
from autoresearch_nb.engine.status import Status
from autoresearch_nb.frontends import team
from autoresearch_nb.frontends.applying import applier_of
from autoresearch_nb.frontends.launch import stages_before
from autoresearch_nb.frontends.mcp.folder import name_of
from autoresearch_nb.frontends.mcp.jobs import Chain, place_of

DIFF = "diff"
_RECENT, _FILES, _LINE, _PREVIEW = 5, 30, 400, 3000
_REQUEST_CHARACTERS = 40_000
"""Clients cut a longer result, so further requests are only named."""


def describe(chain: Chain) -> dict[str, Any]:
    last, status = chain.last, chain.status
    driver, is_working = last.driver, status is Status.RUNNING
    report, earlier = driver.report(), [*stages_before(chain.stages[0]), *chain.stages[:-1]]
    state = {
        "run": name_of(place_of(last) or Path()),
        "workflow": driver.workflow.name,
        "title": shorten(report.title, _LINE),
        "status": status,
        "reason": driver.history.step if is_working else last.stuck or driver.info().reason,
        "next": _next(chain, status),
        "earlier_stages": [name_of(place_of(stage) or Path()) for stage in earlier],
        "stages_to_come": [] if status.finished else driver.history.options.chain,
        "figures": report.figures,
        "recent": [shorten(line, _LINE) for line in driver.history.state.log[-_RECENT:]],
        "notices": list(dict.fromkeys(notice for stage in chain.stages for notice in stage.driver.notices)),
        "stale": [] if is_working else team.staleness(chain.stages[0]),
    }
    if status is Status.NEEDS_ANSWERS:
        state |= _waiting_for(last)
    elif not is_working:
        state |= {
            "notes": [shorten(note, _LINE) for note in report.notes[:_RECENT]],
            "actions": _actions(last.form) if status.finished else {},
            "ledgers": {name: len(table) for name, table in report.ledgers.items()},
            "files": list(files_of(last))[:_FILES],
        }
    return {name: value for name, value in state.items() if value}


def files_of(stage: Controller) -> dict[str, Path]:
    """The documents that it has written in the project, and the files that it keeps in its folder."""
    driver = stage.driver
    if (folder := driver.folder) is None:
        return {}
    documents = [folder / path for path in driver.workflow.export_context(driver.history.state).documents]
    return {
        path.relative_to(folder).as_posix() if path.is_relative_to(folder) else name_of(path): path
        for path in [*documents, *OutputFiles(folder).paths]
    }


def _waiting_for(stage: Controller) -> dict[str, Any]:
    if form := stage.form:
        asked = {"title": form.title, "intro": form.intro, "questions": list(map(_question, form.questions))}
        name = "consent_needed" if form.asks_consent else "questions_for_the_person"
        return {name: {k: v for k, v in asked.items() if v}, "actions": _actions(form)}
    requests: list[dict[str, Any]] = []
    size = 0
    for request in stage.requests:
        size += len(request.prompt) + len(str(request.schema))
        whole = {"prompt": request.prompt, "schema": request.schema}
        body = whole if size <= _REQUEST_CHARACTERS else {"prompt": "Too long for here: `read` it by its id."}
        requests.append({"id": request.id, **({"problem": request.problem} if request.problem else {}), **body})
    return {"requests_for_you": requests}


def _question(question: Question) -> dict[str, Any]:
    shown = question.model_dump(mode="json", exclude_defaults=True, exclude={"is_prose", "is_consent"})
    if len(question.preview) > _PREVIEW:
        shown["preview"] = f"{question.preview[:_PREVIEW]}\n[For all of it, `read` {question.id}.]"
    return shown


def _actions(form: Form | None) -> dict[str, str]:
    return {action.name: action.label for action in form.actions} if form else {}


def where_to_answer(stage: Controller) -> str:
    path = str(place_of(stage))
    return f"in JupyterLab with `ar.load({path!r})`, or at a terminal with `autoresearch-nb resume {shlex.quote(path)}`"


def _next(chain: Chain, status: Status) -> str:
    last, driver = chain.last, chain.last.driver
    if status is Status.RUNNING:
        return "It is working. Call `show` with `wait`."
    if status is Status.NEEDS_ANSWERS:
        elsewhere = f"they can answer {where_to_answer(last)}, while you call `show` with `wait`"
        if last.form and consent.is_the_persons(last.form, driver.history):
            return f"Only the person can decide this. `answer` shows them an answer to confirm. Or {elsewhere}."
        if last.form:
            return f"Put the questions to the person, and pass on their words with `answer`. Or {elsewhere}."
        return "Call `reply` with an object for each request's id that fits its schema."
    if driver.folder is None:
        return "Nothing was kept. Call `start` to begin again."
    if status is Status.ERROR:
        return "Mend what `reason` names and call `resume`. Other options need a new `start`."
    if not status.finished or last.next:
        return "Call `resume` to go on."
    steps = ["It has ended. `read` what it wrote, and tell the person."]
    if team.staleness(chain.stages[0]):
        steps.append("An earlier stage has changed since: offer them to `update`.")
    if applier_of(chain.stages):
        run = shlex.quote(str(driver.folder))
        steps.append(f"`read` {DIFF} for the best code. They can take it with `autoresearch-nb apply {run}`.")
    offers = route.offers(driver.workflow, driver.history.state)
    return " ".join([*steps, *(f"{words}: `resume` with chain {names!r}." for words, names in offers.items())])
