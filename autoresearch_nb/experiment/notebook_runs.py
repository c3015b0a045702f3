"""Runs a notebook for a reading, as a batch runs one for a row."""

import contextlib
import os
import shlex
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from autoresearch_nb._util import notebooks
from autoresearch_nb._util.disk import text_of
from autoresearch_nb._util.errors import InputError
from autoresearch_nb.compute.environments import check_ipykernel, choose_kernel
from autoresearch_nb.compute.job import TIMEOUT, Job
from autoresearch_nb.compute.notebook_file import NotebookFile
from autoresearch_nb.compute.notebook_metrics import output_text
from autoresearch_nb.compute.pools import LocalPool
from autoresearch_nb.compute.processes import CommandResult
from autoresearch_nb.compute.startup import import_jsonschema
from autoresearch_nb.experiment.environment import users_environment
from autoresearch_nb.experiment.shell import parse
from autoresearch_nb.experiment.workspace import Workspace

Executed = tuple[CommandResult, notebooks.Notebook | None]
"""With what the cells showed as its stdout, if a notebook was run."""


def papermill_command(path: str) -> str:
    """How a config spells "run this notebook", so that it can be pasted into a shell too."""
    folder = str(Path(path).parent)
    return shlex.join(["papermill", path, "-", "--no-progress-bar", *(["--cwd", folder] if folder != "." else [])])


def notebook_in(command: str) -> str | None:
    """The path from which `papermill_command` made this."""
    with contextlib.suppress(ValueError, IndexError):
        path = shlex.split(command)[1]
        return path if papermill_command(path) == command else None
    return None


def run(workspace: Workspace, command: str, timeout: float, check_stop: Callable[[], None], **more: str) -> Executed:
    """Any command. One that only names a notebook needs no shell, and no papermill in the project."""
    if path := notebook_in(command):
        try:
            return _run_notebook(workspace, path, timeout, check_stop, more)
        except InputError as error:
            return CommandResult(1, "", str(error).replace(f"{workspace.path}{os.sep}", ""), 0.0), None
    outcome = workspace.run(command, timeout, **more)
    notebook = _left_by_papermill(workspace, command, outcome) if "papermill" in command else None
    if notebook is None:
        return outcome, None
    if outcome.code == 0 and (shown := _error_in_a_widget(notebook)):
        outcome = replace(outcome, code=1, stderr=f"{outcome.stderr}\n{shown}")
    return replace(outcome, stdout=output_text(notebook)), notebook


def _run_notebook(
    workspace: Workspace, path: str, timeout: float, check_stop: Callable[[], None], variables: dict[str, str]
) -> Executed:
    import_jsonschema()
    from autoresearch_nb.compute import execution, kernels  # noqa: F401 - slow imports are no part of a reading's time

    notebook, project = NotebookFile(workspace.path / path), workspace.snapshot.top / workspace.snapshot.prefix
    kernel = choose_kernel(notebook.kernel, notebook.language, (project / path).parent)
    if venv := kernel.environment:
        check_ipykernel(venv)
    else:
        venv = kernels.environment_of(kernels.find_spec(kernel.name))
    environment = users_environment(project, workspace.path, venv, workspace.variables)
    environment |= variables | {"PWD": str(notebook.path.parent)}
    with tempfile.TemporaryDirectory(prefix="ar-") as scratch, contextlib.closing(LocalPool(1)) as pool:
        job = Job(
            notebook=notebook.content,
            language=notebook.language,
            kernel=kernel.name,
            project_environment=str(kernel.environment or ""),
            workflow=None,
            cwd=str(notebook.path.parent),
            output_parameter=None,
            timeout=timeout,
            fork=False,
            output_dir=scratch,
            saved_as=str(Path(scratch, "executed.ipynb")),
            environment=dict.fromkeys(os.environ) | environment,
        )
        began = time.monotonic()
        pool.submit(job)
        while not (ended := dict(pool.collect())):
            check_stop()
        seconds, result = time.monotonic() - began, ended[job.name]
        executed = notebooks.load(text_of(Path(job.saved_as)))
    code = None if result.status == TIMEOUT else int(not result.finished)
    return CommandResult(code, output_text(executed) if executed else "", result.error, seconds), executed


def _left_by_papermill(workspace: Workspace, command: str, outcome: CommandResult) -> notebooks.Notebook | None:
    """The executed notebook, if papermill is the last thing that the user's own command runs."""
    words = parse(command).calls[-1].words
    if not any("papermill" in word for word in words[:3]):
        return None
    named = [workspace.path / word for word in words if word.endswith(".ipynb")][1:2]
    return notebooks.load(text_of(named[0]) if named and named[0].is_file() else outcome.stdout)


def _error_in_a_widget(notebook: notebooks.Notebook) -> str:
    """papermill does not notice these."""
    saved = notebook.get("metadata", {}).get("widgets", {}).get("application/vnd.jupyter.widget-state+json", {})
    outputs = (output for widget in saved.get("state", {}).values() for output in widget["state"].get("outputs", []))
    return next((f"{each['ename']}: {each['evalue']}" for each in outputs if each.get("output_type") == "error"), "")
