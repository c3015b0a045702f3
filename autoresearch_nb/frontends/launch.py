"""Finds the run that a call means: a new one, the one that `out` names, or in a notebook the one it started before."""

import os
import re
import subprocess
import sys
import threading
import time
from collections.abc import Mapping, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any

from autoresearch_nb._util.disk import digest, user_path
from autoresearch_nb._util.errors import AutoresearchError, InputError
from autoresearch_nb._util.ipython import is_interactive_kernel
from autoresearch_nb.chain import earlier_stages, handoff_writer, route
from autoresearch_nb.engine import journal as journals
from autoresearch_nb.engine.answer_files import FileAnswer, read_answer_file
from autoresearch_nb.engine.controller import Controller
from autoresearch_nb.engine.driver import Driver, Services
from autoresearch_nb.engine.events import OptionsChanged
from autoresearch_nb.engine.folders import run_folders
from autoresearch_nb.engine.journal import Journal
from autoresearch_nb.engine.options import Options
from autoresearch_nb.engine.status import Status
from autoresearch_nb.engine.workflow import Workflow
from autoresearch_nb.frontends.html import static
from autoresearch_nb.models.client import client_for
from autoresearch_nb.project import git
from autoresearch_nb.workflows import workflow_named

_SERVICES = Services(
    page=static.page, client_for=client_for, handoff_files=handoff_writer.files, handoff_report=handoff_writer.extend
)

_live: list[Controller] = []
"""The runs of an interactive kernel, so that running a cell again finds its run and not a copy of it."""


def open_run(path: str | Path) -> Controller:
    folder = user_path(path, "run").resolve()
    folder = folder.parent if folder.is_file() else folder
    if live := next((controller for controller in _live if controller.driver.folder == folder), None):
        return live
    journal = Journal.open(folder)
    return Controller(Driver(workflow_named(journal.header.get("workflow", "")), journal, _SERVICES), _following)


def find_run(
    name: str, given: Mapping[str, Any], *, out: str | Path | None, attended: bool, attach: bool
) -> tuple[Controller, bool]:
    """The run for these options, and whether it existed already. A new one has no folder yet."""
    workflow = workflow_named(name)
    options = workflow.options.parse(earlier_stages.with_earlier_stages(workflow, given))
    options.check(attended=attended)
    route.check(name, options.chain, options)
    folder = user_path(out, "run folder").resolve() if out else None
    if options.model:
        client_for(options.model)
    found = _named_run(workflow, options, folder) if folder else None
    if found or (attach and not folder and (found := _earlier_run(workflow, options))):
        if found.status is not Status.RUNNING:
            found.driver.choose_model(options.model, options.budget)
            found.driver.choose_chain(options.chain or found.driver.history.options.chain)
        return found, True
    journal = Journal.new(
        workflow=name,
        options=options.stored(),
        commit=git.head(options.repo),
        created=datetime.now().astimezone().isoformat(timespec="seconds"),
    )
    return Controller(Driver(workflow, journal, _SERVICES, folder), _following), False


def _following(driver: Driver) -> Controller | None:
    history, way = driver.history, route.after(driver.workflow, driver.history.state)
    if way.workflow is None or driver.folder is None:
        return None
    # Named after the run before it and the point at which that ended, so that asking twice finds the same one.
    ended = sum(not isinstance(event, OptionsChanged) for event in history.events)
    place = driver.journal.header.get("place") or driver.folder
    mark = digest(os.fsencode(f"{place}{ended}{way.options.get('fix', '')}"))[:4]
    stem = re.sub(r"-[0-9a-f]{4}$", "", driver.folder.name) if history.options.known.stages else driver.folder.name
    out = history.options.repo / way.workflow / f"{stem}-{mark}"
    if journals.is_run_folder(out):
        return open_run(out)
    shared = {"repo": history.options.repo, "model": history.options.model or "none", "budget": history.options.budget}
    inherited = earlier_stages.options_from(workflow_named(way.workflow), earlier_stages.context_after(history))
    given = inherited | shared | way.options
    controller, _ = find_run(way.workflow, given, out=out, attended=True, attach=False)
    if way.detach:
        detach(controller)
    if is_interactive_kernel():
        remember(controller)
    return controller


def detach(controller: Controller) -> None:
    """From now on, the run is advanced by a process that outlives this one."""
    driver = controller.driver

    def start() -> None:
        driver.settle()
        assert driver.folder is not None
        command = [sys.executable, "-P", "-m", "autoresearch_nb", "resume", str(driver.folder)]
        known = len(driver.journal.records)
        with (driver.folder / "detached.log").open("ab") as log:
            child = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, start_new_session=True)
        threading.Thread(target=child.wait, daemon=True, name="autoresearch-reaper").start()
        while child.returncode is None and len(driver.journal.records) == known:
            time.sleep(0.05)
            driver.refresh()

    controller.detach = start


def in_background(controller: Controller, wait: bool | None) -> bool:
    """A kernel with a person in front of it should stay free during long work."""
    return is_interactive_kernel() and controller.is_slow if wait is None else not wait


def read_answers(controller: Controller, path: str | Path | None) -> list[FileAnswer]:
    stages = {stage.driver.workflow.name: stage.driver.history.options.chain for stage in controller.stages()}
    return read_answers_for(stages, path)


def read_answers_for(chains: Mapping[str, Sequence[str]], path: str | Path | None) -> list[FileAnswer]:
    """The file may answer each workflow, and the stages that its chain names."""
    if not path:
        return []
    names = {name for first, chain in chains.items() for name in route.workflows_from(first, chain)}
    ids = "|".join(workflow_named(name).question_ids for name in sorted(names))
    return read_answer_file(user_path(path, "answers file"), ids)


def remember(controller: Controller) -> None:
    if controller in _live:
        _live.remove(controller)
    _live.insert(0, controller)


def _differences(controller: Controller, options: Options) -> list[str]:
    theirs = controller.driver.history.options.model_dump()
    # A run can change its model. One that the caller did not name is never used, nor is one dropped in silence.
    free = {"budget", "chain"} | ({"model"} & options.model_fields_set)
    return [name for name, value in options.model_dump(exclude=free).items() if theirs.get(name) != value]


def _named_run(workflow: Workflow, options: Options, folder: Path) -> Controller | None:
    if folder.is_file() or options.repo.is_relative_to(folder):
        problem = "is a file" if folder.is_file() else "holds the project"
        raise InputError(f"out: {folder} {problem}. Name a folder of its own for the run.")
    if not (folder / journals.NAME).exists():
        return None
    controller = open_run(folder)
    different = ["workflow"] if controller.driver.workflow is not workflow else _differences(controller, options)
    if different:
        raise InputError(
            f"out: {folder} holds a run with another {', '.join(different)}. Resume it, or name a new folder."
        )
    return controller


def _earlier_run(workflow: Workflow, options: Options) -> Controller | None:
    for controller in _live:
        driver = controller.driver
        is_gone = not driver.folder.is_dir() if driver.folder else controller.status is Status.USER_INTERRUPT
        if driver.workflow is workflow and not is_gone and not _differences(controller, options):
            return controller
    for folder in run_folders(options.repo / workflow.name):
        try:
            controller = open_run(folder)
        except AutoresearchError:
            continue  # an unreadable run of some other topic must not block this one
        if controller.driver.workflow is workflow and not _differences(controller, options):
            return controller
    return None
