"""A probe as a team's spec, for every front: changes, questions for others, and the stages that have to follow."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from autoresearch_nb._util import paths
from autoresearch_nb._util.disk import user_path, write_atomically
from autoresearch_nb._util.errors import InputError
from autoresearch_nb._util.text import join
from autoresearch_nb.chain import links
from autoresearch_nb.chain.earlier_stages import context_after
from autoresearch_nb.engine import amendments, question_sheets
from autoresearch_nb.engine.amendments import Item
from autoresearch_nb.engine.answer_files import FileAnswer, read_answer_file
from autoresearch_nb.engine.controller import Controller
from autoresearch_nb.engine.events import ContextUpdated
from autoresearch_nb.engine.forms import ASK, person
from autoresearch_nb.engine.status import Status
from autoresearch_nb.frontends import launch
from autoresearch_nb.frontends.html import question_form

_FORMATS = (".html", ".md")


def probe_of(controller: Controller) -> Controller:
    """The run itself, or the probe that it comes from."""
    if controller.driver.workflow.items:
        return controller
    for run in [*launch.earlier_runs(controller), *controller.stages()[1:]]:
        if run.driver.workflow.items:
            return run
    raise InputError(
        f"Only a probe has answers to change or hand on, and this {controller.driver.workflow.name} follows none."
    )


def _ready(controller: Controller) -> Controller:
    probe = probe_of(controller)
    if probe.driver.folder and not probe.busy:
        probe.driver.refresh()
    return probe


def revise(
    controller: Controller, name: str, text: object, by: str | None = None, *, attended: bool = False
) -> Controller:
    """Returns the probe."""
    probe = _ready(controller)
    event = amendments.amended(probe.driver.items(), name, text, person(by or "") or probe.driver.author)
    probe.intervene([event], attended=attended)
    return probe


def assign(controller: Controller, name: str, to: str, by: str | None = None, *, attended: bool = False) -> Controller:
    return revise(controller, name, f"{ASK} {person(to or '')}", by, attended=attended)


def _same_person(name: str) -> str:
    return " ".join(re.findall(r"\w+", name.casefold())).removeprefix("the ")


def open_questions(probe: Controller, to: str) -> list[Item]:
    waiting = [item for item in probe.driver.items() if item.is_open]
    theirs = [item for item in waiting if not to or _same_person(item.assignee) == _same_person(to)]
    if not waiting:
        raise InputError("The probe has no open question.")
    if not theirs:
        names = list(dict.fromkeys(item.assignee for item in waiting if item.assignee))
        others = f"Questions wait for {join(names)}." if names else "Assign some first."
        raise InputError(
            f"No open question is assigned to {to}. {others} With no name, all that are open are exported."
        )
    return theirs


def export_questions(controller: Controller, to: str | None = None, out: str | Path | None = None) -> Path:
    """`out` may also be just a format, "html" or "md", for a file in the run's folder."""
    driver, to = _ready(controller).driver, person(to or "")
    items = open_questions(probe_of(controller), to)
    to = to and items[0].assignee  # as the probe spells it
    questions = [item.question.model_copy(update={"text": item.retold or item.question.text}) for item in items]
    if f".{out or 'html'}" in _FORMATS:
        stem = "-".join(["questions", *_same_person(to).split()])[:100]
        path = (driver.folder or Path()) / f"{stem}.{out or 'html'}"
    elif (path := user_path(out, "file")).suffix.lower() not in _FORMATS:
        raise InputError(f"out: {path} must end in .html, for a form, or in .md.")
    write = question_sheets.as_markdown if path.suffix.lower() == ".md" else question_form.page
    data = write(driver.history.state.name or "", driver.mark_of_run, to, questions).encode(errors="replace")
    try:
        if path.exists() and not _is_blank_form(path, driver.workflow.question_ids):
            raise InputError(f"{path} exists, and is no blank form. Import it or move it, or name another `out`.")
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, data)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Name another `out`.") from None
    return path


def _is_blank_form(path: Path, question_ids: str) -> bool:
    text = path.read_bytes().decode(errors="replace")
    if path.suffix.lower() == ".html":
        return question_form.MARK in text
    return question_sheets.is_sheet(text) and not read_answer_file(path, question_ids)


def import_answers(
    controller: Controller, path: str | Path, by: str | None = None, *, attended: bool = False
) -> Controller:
    """Returns the probe. Questions that the file leaves out stay open."""
    probe = _ready(controller)
    found = paths.find(path, "answers file", probe.driver.history.options.repo)
    if not (entries := read_answer_file(found, probe.driver.workflow.question_ids)):
        raise InputError(f"{found} has no answer in it. Check that it is the file that came back.")
    entries = [replace(entry, by=person(by or "") or entry.by, stands_alone=True) for entry in entries]
    if any(entry.run and not entry.by for entry in entries):
        raise InputError(f"{found} does not say whose answers these are. Write their name into it, or give it as `by`.")
    before = len(probe.driver.history.events)
    probe.intervene(entries=entries, attended=attended)
    if before == len(probe.driver.history.events):
        probe.driver.notices.append("The file has nothing that the probe did not have already.")
    return probe


def change_earlier_stages(controller: Controller, entries: Sequence[FileAnswer]) -> None:
    """An answers file may name questions of a probe that its chain has left behind."""
    for stage in controller.stages()[:-1]:
        if stage.driver.workflow.items and (own := stage.own_entries(entries)):
            stage.intervene(entries=own)


def staleness(controller: Controller) -> list[str]:
    """What this run, or a stage after it, has yet to take in."""
    return list(dict.fromkeys(line for stage in controller.stages() for line in links.staleness(stage.driver.history)))


def _onwards(controller: Controller) -> Iterator[Controller]:
    """The whole chain. Each stage is looked up only once the one before it has been dealt with."""
    yield from launch.earlier_runs(controller)[::-1]
    while True:
        yield controller
        if len(stages := controller.stages()) < 2:
            return
        controller = stages[1]


def update(controller: Controller) -> Controller:
    """Brings each stale stage up to date, in order. Returns the first that then waits, or else the run itself."""
    for source, stage in pairwise(_onwards(controller)):
        driver, name = stage.driver, stage.driver.workflow.name
        if stage.status is Status.RUNNING and links.staleness(driver.history):
            raise InputError(f"The {name} is running. Stop it or let it finish, and then update.")
        driver.refresh()
        if not links.changes(driver.history):
            continue
        source.driver.refresh()
        if source.requests:
            return source  # it is in the middle of the change
        event = ContextUpdated(known=context_after(source.driver.history))
        if stage.status in (Status.USER_INTERRUPT, Status.ERROR):
            driver.note(event)
        else:
            stage.intervene([event])
        if not driver.stale_note:
            driver.notices.append(f"The {name} has taken in the changes.")
        stage.tell_change()
        if not stage.status.finished:
            return stage
    return controller
