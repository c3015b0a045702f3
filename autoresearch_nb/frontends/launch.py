"""Opens runs, makes new ones, and finds the stage that follows one."""

import contextlib
import os
import re
import shlex
import sys
from collections.abc import Mapping, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any

from autoresearch_nb._util import paths
from autoresearch_nb._util.disk import digest, user_path
from autoresearch_nb._util.errors import AutoresearchError, InputError
from autoresearch_nb._util.ipython import is_interactive_kernel
from autoresearch_nb.chain import earlier_stages, handoff_writer, links, route
from autoresearch_nb.engine import amendments
from autoresearch_nb.engine import journal as journals
from autoresearch_nb.engine.answer_files import FileAnswer, read_answer_file
from autoresearch_nb.engine.controller import Controller
from autoresearch_nb.engine.driver import Driver
from autoresearch_nb.engine.events import Amended, Corrected, Intervention, OptionsChanged
from autoresearch_nb.engine.history import History
from autoresearch_nb.engine.journal import Journal
from autoresearch_nb.engine.model_calls import CALLER
from autoresearch_nb.engine.options import Options
from autoresearch_nb.engine.report import Report
from autoresearch_nb.engine.services import Services
from autoresearch_nb.engine.state import State
from autoresearch_nb.engine.status import Status
from autoresearch_nb.engine.workflow import RunInfo, Workflow
from autoresearch_nb.frontends import run_index
from autoresearch_nb.frontends.html import static
from autoresearch_nb.models import caller
from autoresearch_nb.models.client import client_for
from autoresearch_nb.project import git
from autoresearch_nb.workflows import workflow_named


def _whole_report(report: Report, workflow: Workflow, state: State[Any], info: RunInfo) -> Report:
    if workflow.name == "probe":
        from autoresearch_nb.frontends import mapping

        report = mapping.extend(report, state, info)
    return handoff_writer.extend(report, workflow, state, info)


def _update_maps(driver: Driver) -> None:
    """A probe's page shows the tasks of the blueprints that follow it."""
    options = driver.history.options
    if driver.workflow.name == "blueprint" and "probe" in options.known.stages:
        from autoresearch_nb.frontends import mapping

        for folder in mapping.probes_of(options.repo, options.known.topic):
            with contextlib.suppress(AutoresearchError):  # it is busy, and will write the page itself; or is a clone's
                Driver(workflow_named("probe"), Journal.open(folder), _SERVICES).rewrite_files()


def _stale_note(history: History) -> str:
    if not (lines := links.staleness(history)):
        name, advice = history.workflow.name, history.workflow.after_update
        is_behind = advice and history.state.predates_update
        return f"This {name} has the changed statements, but was not run again. {advice}" if is_behind else ""
    command = f"autoresearch-nb update {shlex.quote(str(history.journal.folder))}"
    return f"{links.note(history.workflow.name, lines)} `run.update()` or `{command}` takes that in."


_SERVICES = Services(
    page=static.page,
    client_for=client_for,
    pose=caller.pose,
    read_reply=caller.read_reply,
    handoff_files=handoff_writer.files,
    handoff_report=_whole_report,
    has_ended=_update_maps,
    stale_note=_stale_note,
    author=git.user_name,
)

SIDE_BY_SIDE = "Two at once share the machine, and disturb each other's timings."

_live: list[Controller] = []
"""The runs of an interactive kernel, so that running a cell again finds its run and not a copy of it."""


def open_run(path: str | Path) -> Controller:
    folder = paths.find(path, "run").resolve()
    folder = folder.parent if folder.is_file() else folder
    if live := next((controller for controller in _live if controller.driver.folder == folder), None):
        return live
    journal = Journal.open(folder)
    driver = Driver(workflow_named(journal.header.get("workflow", "")), journal, _SERVICES)
    return Controller(driver, _following, _announce, _report_back)


def stages_before(stage: Controller) -> list[Controller]:
    """Those of its chain, in order. A run that it was only started from is none."""
    found = [stage]
    with contextlib.suppress(AutoresearchError, OSError):  # a stage works without the run before it
        while (folder := links.source_of(found[0].driver.history)) and all(folder != s.driver.folder for s in found):
            earlier = open_run(folder)
            if earlier.next is None or earlier.next.driver.folder != found[0].driver.folder:
                break
            found.insert(0, earlier)
    return found[:-1]


def checked_options(workflow: Workflow, given: Mapping[str, Any], *, attended: bool, by_agent: bool = False) -> Options:
    options = workflow.options.parse(earlier_stages.with_earlier_stages(workflow, given))
    options.check(attended=attended)
    if by_agent:
        options = options.for_agent()
    else:
        options.load_code()
    route.check(workflow.name, options.chain, options)
    if options.model and options.model != CALLER:
        client_for(options.model)
    return options


def out_folder(out: str | Path | None, repo: Path) -> Path | None:
    """It starts at the current folder, unless only the project's root has a run of that name."""
    if not out:
        return None
    found = paths.locate(out, "run folder", repo)
    return (found if journals.is_run_folder(found) else user_path(out, "run folder")).resolve()


def new_run(workflow: Workflow, options: Options, out: Path | None) -> Controller:
    """It has no folder until it is advanced."""
    journal = Journal.new(
        workflow=workflow.name,
        options=options.stored() | {"runs_later_stages": True},
        commit=git.head(options.repo),
        created=datetime.now().astimezone().isoformat(timespec="seconds"),
    )
    if out:
        run_index.register(options.repo, workflow.name, out)
    return Controller(Driver(workflow, journal, _SERVICES, out), _following, _announce, _report_back)


def run_in(out: Path | None, workflow: Workflow, options: Options) -> Controller | None:
    """The run that the folder holds, which must be one with these options."""
    if out is None:
        return None
    if out.is_file() or options.repo.is_relative_to(out):
        problem = "is a file" if out.is_file() else "holds the project"
        raise InputError(f"out: {out} {problem}. Name a folder of its own for the run.")
    if not (out / journals.NAME).exists():
        return None
    controller = open_run(out)
    different = ["workflow"] if controller.driver.workflow is not workflow else differences(controller, options)
    if different:
        raise InputError(
            f"out: {out} holds a run with another {', '.join(different)}. Resume it, or name a new folder."
        )
    return controller


def differences(controller: Controller, options: Options) -> list[str]:
    """The options by which a call does not mean this run."""
    driver = controller.driver
    theirs = driver.history.options.model_dump()
    # A run can change its model. One that the caller did not name is never used, nor is one dropped in silence.
    free = {*options.incidental, *({"model"} & options.model_fields_set)}
    # The same earlier run, though it may have changed since: this stage then says that it is stale.
    was, now = driver.history.options.known, options.known
    if (was.source and was.source == now.source) or was == now.model_copy(update={"source": was.source}):
        free.add("known")
    stored = [name for name, value in options.model_dump(exclude=free).items() if theirs.get(name) != value]
    return list(dict.fromkeys([*stored, *driver.workflow.differences(driver.history.state, options)]))


def adjustments(controller: Controller, options: Options) -> dict[str, Any]:
    """What a call changes in the run that it means: the model, the budget, the chain or the scheduler."""
    history = controller.driver.history
    # A chain that the call never had was chosen with a button, or by the stage before.
    has_chain = "chain" in options.model_fields_set or (
        history.first_options.chain and not history.options.known.stages
    )
    wanted = options.model_dump(include={"model", "budget", *(["chain"] if has_chain else [])})
    # A cluster that is started again has another address.
    if (scheduler := getattr(options, "scheduler", None)) and not history.state.ending:
        wanted["scheduler"] = scheduler
    return {name: value for name, value in wanted.items() if getattr(history.options, name) != value}


def adjust(controller: Controller, options: Options) -> None:
    changed = adjustments(controller, options)
    controller.driver.choose_model(options.model, options.budget)
    if "chain" in changed:
        controller.driver.choose_chain(options.chain)
    if "scheduler" in changed:
        controller.driver.choose_scheduler(changed["scheduler"])


def _announce(driver: Driver) -> None:
    if driver.workflow.can_detach:
        for folder in run_index.working(driver.history.options.repo, [driver.workflow.name]):
            if folder != driver.folder:
                print(
                    f"Another {driver.workflow.name} is running on this project, in {folder}. {SIDE_BY_SIDE}",
                    file=sys.stderr,
                )


def earlier_runs(controller: Controller) -> list[Controller]:
    """The runs that it comes from, the nearest first."""
    found = [controller]
    while (folder := links.source_of(found[-1].driver.history)) and all(folder != e.driver.folder for e in found):
        found.append(open_run(folder))
    return found[1:]


def _flag_later_stages(probe: Driver) -> None:
    """So that their report.html says that they are stale, however the change came and whenever it is through."""
    is_changed = any(isinstance(event, Amended) for event in probe.history.events)
    for stage in Controller(probe, _following).stages()[1:] if is_changed else ():
        with contextlib.suppress(AutoresearchError):  # one that is working writes its own
            if stage.status is not Status.RUNNING and links.staleness(stage.driver.history):
                stage.driver.rewrite_files()
                stage.tell_change()


def _report_back(driver: Driver) -> None:
    """An assumption that this stage has found false goes back to the probe that made it."""
    history = driver.history
    if driver.workflow.items:
        _flag_later_stages(driver)
    if driver.workflow.items or not history.options.known.stages:
        return
    found = driver.workflow.export_context(history.state)
    for assumption, line in zip(found.disproved, found.revised, strict=False):
        event = Corrected(assumption=assumption, finding=line, by=driver.workflow.name, time=amendments.now())
        with contextlib.suppress(AutoresearchError):  # it is busy or unreadable, and the next step tries again
            for earlier in (run for run in earlier_runs(Controller(driver)) if run.driver.workflow.items):
                told = (each for each in earlier.driver.history.events if isinstance(each, Corrected))
                if not earlier.busy and not any(each.assumption == assumption for each in told):
                    earlier.driver.note(event)
                    earlier.tell_change()


def _following(driver: Driver) -> Controller | None:
    history, way = driver.history, route.after(driver.workflow, driver.history.state)
    if way.workflow is None or driver.folder is None:
        return None
    # Named after the run before it and the point at which that ended, so that asking twice finds the same one.
    # A change to a finished run keeps the stage that had begun, which can then be updated.
    counted = [event for event in history.events if not isinstance(event, OptionsChanged)]
    points = [len(counted), *(at for at in reversed(range(len(counted))) if isinstance(counted[at], Intervention))]
    place = driver.journal.header.get("place") or driver.folder
    marks = [digest(os.fsencode(f"{place}{ended}{way.options.get('fix', '')}"))[:4] for ended in points]
    stem = re.sub(r"-[0-9a-f]{4}$", "", driver.folder.name) if history.options.known.stages else driver.folder.name
    out, *others = (history.options.repo / way.workflow / f"{stem}-{mark}" for mark in marks)
    if begun := next(filter(journals.is_run_folder, [out, *others]), None):
        controller = open_run(begun)
        if any(isinstance(event, Amended) for event in counted):
            controller.driver.history.source = str(driver.folder)
        return controller
    shared = {"repo": history.options.repo, "model": history.options.model or "none", "budget": history.options.budget}
    inherited = earlier_stages.options_from(workflow_named(way.workflow), earlier_stages.context_after(history))
    given = inherited | shared | way.options
    workflow = workflow_named(way.workflow)
    options = checked_options(workflow, given, attended=True, by_agent=driver.consent.applies(history))
    controller = run_in(out, workflow, options) or new_run(workflow, options, out)
    controller.detach = way.detach
    if not controller.has_begun:
        controller.driver.consent.inherit(driver.consent, history, way.workflow)
    if is_interactive_kernel():
        remember(controller)
    return controller


def handed_off_run(driver: Driver, name: str) -> Controller:
    """A stage that this run has handed off, as a run beside the chain. Asking twice finds the same one."""
    workflow, history = workflow_named(name), driver.history
    assert driver.folder is not None
    out = history.options.repo / name / f"{driver.folder.name}-{driver.workflow.name}"
    if journals.is_run_folder(out):
        return open_run(out)
    given = earlier_stages.options_from(workflow, earlier_stages.context_after(history))
    options = checked_options(workflow, given | {"repo": history.options.repo, "model": "none"}, attended=True)
    return new_run(workflow, options, out)


def in_background(controller: Controller, wait: bool | None) -> bool:
    """A kernel with a person in front of it should stay free during long work."""
    return is_interactive_kernel() and controller.is_slow if wait is None else not wait


def read_answers(controller: Controller, path: str | Path | None) -> list[FileAnswer]:
    stages = {stage.driver.workflow.name: stage.driver.history.options.chain for stage in controller.stages()}
    return read_answers_for(stages, path, controller.driver.history.options.repo)


def read_answers_for(
    chains: Mapping[str, Sequence[str]], path: str | Path | None, repo: Path | None = None
) -> list[FileAnswer]:
    """The file may answer each workflow, and the stages that its chain names."""
    if not path:
        return []
    names = {name for first, chain in chains.items() for name in route.workflows_from(first, chain)}
    ids = "|".join(workflow_named(name).question_ids for name in sorted(names))
    return read_answer_file(paths.find(path, "answers file", repo), ids)


def remember(controller: Controller) -> None:
    if controller in _live:
        _live.remove(controller)
    _live.insert(0, controller)


def live_runs() -> list[Controller]:
    """Most recently used first, without those that have been cancelled or deleted."""

    def is_gone(controller: Controller) -> bool:
        folder = controller.driver.folder
        return not folder.is_dir() if folder else controller.status is Status.USER_INTERRUPT

    return [controller for controller in _live if not is_gone(controller)]


def running_runs(repo: Path, workflows: Sequence[str]) -> list[Controller]:
    found = []
    for folder in run_index.working(repo, workflows):
        with contextlib.suppress(AutoresearchError):
            found.append(open_run(folder))
    # One that has just been started has no folder yet.
    starting = (run for run in _live if run.busy and run.driver.history.options.repo == repo and run not in found)
    found += (run for run in starting if run.driver.workflow.name in workflows)
    return [run for run in found if run.status is Status.RUNNING]


def short_name(controller: Controller) -> str:
    """Its folder, from the project's root if it is in there."""
    folder, repo = controller.driver.folder, controller.driver.history.options.repo
    if folder is None:
        return f"a new {controller.driver.workflow.name}"
    return str(folder.relative_to(repo) if folder.is_relative_to(repo) else folder)
