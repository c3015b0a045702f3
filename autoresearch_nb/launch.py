"""Finds the run that a call means: a new one, the one that `out` names, or in a notebook the one it started before."""

import subprocess
import sys
import threading
import time
from collections.abc import Mapping
from datetime import datetime
from importlib import import_module, metadata
from pathlib import Path
from typing import Any

from autoresearch_nb.core import journal as journals
from autoresearch_nb.core.control import Controller
from autoresearch_nb.core.disk import digest
from autoresearch_nb.core.driver import Driver, Services
from autoresearch_nb.core.errors import InputError
from autoresearch_nb.core.folders import run_folders
from autoresearch_nb.core.journal import Journal
from autoresearch_nb.core.kernel import is_interactive_kernel
from autoresearch_nb.core.options import Options
from autoresearch_nb.core.status import Status
from autoresearch_nb.core.workflow import Workflow
from autoresearch_nb.llm.judge import judge_for
from autoresearch_nb.repo import git
from autoresearch_nb.ui import static

WORKFLOWS = ("probe", "plan", "loop", "converge", "research", "blueprint")
_SERVICES = Services(page=static.page, judge_for=judge_for)

_live: list[Controller] = []
"""The runs of an interactive kernel, so that running a cell again finds its run and not a copy of it."""


def workflow_named(name: str) -> Workflow:
    if name not in WORKFLOWS:
        raise InputError(f"This release has no workflow {name!r}. Upgrade to open the run.")
    workflow: Workflow = import_module(f"autoresearch_nb.workflows.{name}").WORKFLOW
    return workflow


def open_run(path: str | Path) -> Controller:
    folder = Path(path).expanduser().resolve()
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
    options = workflow.options.parse(given)
    workflow.check(options, attended)
    folder = Path(str(out)).expanduser().resolve() if out else None
    if options.model:
        judge_for(options.model)
    found = _named_run(workflow, options, folder) if folder else None
    if found or (attach and not folder and (found := _earlier_run(workflow, options))):
        if found.status is not Status.RUNNING:
            found.driver.choose_model(options.model, options.budget)
        return found, True
    journal = Journal.new(
        workflow=name,
        options=options.stored(),
        version=metadata.version("autoresearch-nb"),
        commit=git.head(options.repo),
        created=datetime.now().astimezone().isoformat(timespec="seconds"),
    )
    return Controller(Driver(workflow, journal, _SERVICES, folder), _following), False


def _following(driver: Driver) -> Controller | None:
    handoff = driver.workflow.handoff(driver.history.state)
    if handoff is None or driver.folder is None:
        return None
    # Named after the run before it, so that asking twice finds the same one.
    out = driver.history.options.repo / handoff.workflow / f"{driver.folder.name}-{digest(bytes(driver.folder))[:4]}"
    if journals.is_run_folder(out):
        return open_run(out)
    controller, _ = find_run(handoff.workflow, handoff.options, out=out, attended=False, attach=False)
    if handoff.detach:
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


def remember(controller: Controller) -> None:
    if controller in _live:
        _live.remove(controller)
    _live.insert(0, controller)


def _differences(controller: Controller, options: Options) -> list[str]:
    theirs = controller.driver.history.options.model_dump()
    # A run can change its model. One that the caller did not name is never used, nor is one dropped in silence.
    free = {"budget", "model"} if "model" in options.model_fields_set else {"budget"}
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
        except InputError:
            continue  # a damaged run of some other topic must not block this one
        if controller.driver.workflow is workflow and not _differences(controller, options):
            return controller
    return None
