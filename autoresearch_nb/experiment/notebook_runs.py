"""Runs a notebook for a reading, as a batch runs one for a row."""

import contextlib
import os
import shlex
import tempfile
import threading
import time
from collections.abc import Callable
from concurrent import futures
from dataclasses import replace
from pathlib import Path

from autoresearch_nb._util import notebooks
from autoresearch_nb._util.disk import text_of
from autoresearch_nb._util.errors import InputError
from autoresearch_nb.compute.environments import KernelChoice, check_ipykernel, choose_kernel
from autoresearch_nb.compute.fork_client import ForkServer
from autoresearch_nb.compute.job import INTERRUPTED, TIMEOUT, Job
from autoresearch_nb.compute.notebook_file import NotebookFile
from autoresearch_nb.compute.notebook_metrics import output_text
from autoresearch_nb.compute.processes import CommandResult, OnOutput
from autoresearch_nb.compute.startup import import_jsonschema
from autoresearch_nb.experiment.environment import users_environment
from autoresearch_nb.experiment.preloading import modules_to_preload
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


class Runner:
    """Runs one command at a time. It keeps a fork server, with the notebook's libraries loaded, for the next."""

    def __init__(self) -> None:
        self._server: ForkServer | None = None
        self._loaded: object = None
        """All that the server's state depends on."""
        self._kernels: dict[tuple[object, ...], tuple[KernelChoice, dict[str, str]]] = {}

    def close(self) -> None:
        if self._server:
            self._server.close()
        self._server, self._kernels = None, {}

    def run(
        self,
        workspace: Workspace,
        command: str,
        timeout: float,
        check_stop: Callable[[], None],
        on_output: OnOutput | None,
        variables: dict[str, str],
    ) -> Executed:
        """Any command. One that only names a notebook needs no shell, and no papermill in the project."""
        if path := notebook_in(command):
            try:
                return self._run_notebook(workspace, path, timeout, check_stop, on_output, variables)
            except InputError as error:
                return CommandResult(1, "", str(error).replace(f"{workspace.path}{os.sep}", ""), 0.0), None
        outcome = workspace.run(command, timeout, "", on_output, **variables)
        notebook = _left_by_papermill(workspace, command, outcome) if "papermill" in command else None
        if notebook is None:
            return outcome, None
        if outcome.code == 0 and (shown := _error_in_a_widget(notebook)):
            outcome = replace(outcome, code=1, stderr=f"{outcome.stderr}\n{shown}")
        return replace(outcome, stdout=output_text(notebook)), notebook

    def _kernel_for(
        self, workspace: Workspace, path: str, notebook: NotebookFile
    ) -> tuple[KernelChoice, dict[str, str]]:
        """With its environment."""
        from autoresearch_nb.compute import kernels

        project, key = workspace.snapshot.top / workspace.snapshot.prefix, (workspace.path, path, notebook.kernel)
        if key not in self._kernels:
            kernel = choose_kernel(notebook.kernel, notebook.language, (project / path).parent)
            if venv := kernel.environment:
                check_ipykernel(venv)
            else:
                venv = kernels.environment_of(kernels.find_spec(kernel.name))
            places = {"PWD": str(notebook.path.parent), "AUTORESEARCH_COPY": str(workspace.top.resolve())}
            self._kernels[key] = kernel, users_environment(project, workspace.path, venv, workspace.variables) | places
        return self._kernels[key]

    def _warm_server(
        self, workspace: Workspace, path: str, job: Job, check_stop: Callable[[], None]
    ) -> ForkServer | None:
        from autoresearch_nb.compute import kernels

        if not (python := kernels.python_to_fork(job)):
            return None
        # A candidate's new files are in no commit yet.
        beside = [str(file.relative_to(workspace.path)) for file in Path(job.cwd).glob("*.py")]
        modules = modules_to_preload(workspace.path, sorted({*workspace.files(), *beside}), path)
        lasting = {name: value for name, value in job.environment.items() if not name.startswith("AUTORESEARCH_")}
        loaded = python, modules, job.cwd, lasting, text_of(Path(job.cwd, "matplotlibrc"))
        if self._server is None or loaded != self._loaded:
            if self._server:
                self._server.close()
            self._server, self._loaded = ForkServer(job, python, modules), loaded
        self._server.start()
        from autoresearch_nb.compute import execution  # noqa: F401 - it takes seconds, in which the server warms up

        self._server.wait_until_warm(check_stop)
        return self._server

    def _run_notebook(
        self,
        workspace: Workspace,
        path: str,
        timeout: float,
        check_stop: Callable[[], None],
        on_output: OnOutput | None,
        variables: dict[str, str],
    ) -> Executed:
        import_jsonschema()
        notebook = NotebookFile(workspace.path / path)
        kernel, environment = self._kernel_for(workspace, path, notebook)
        stop = threading.Event()

        def on_text(stream: str, text: str) -> None:
            if on_output and on_output(stream, text):
                stop.set()

        with tempfile.TemporaryDirectory(prefix="ar-") as scratch, futures.ThreadPoolExecutor(1) as thread:
            job = Job(
                notebook=notebook.content,
                language=notebook.language,
                kernel=kernel.name,
                project_environment=str(kernel.environment or ""),
                workflow=None,
                cwd=str(notebook.path.parent),
                output_parameter=None,
                timeout=timeout,
                fork=True,
                output_dir=scratch,
                saved_as=str(Path(scratch, "executed.ipynb")),
                environment=dict.fromkeys(os.environ) | environment | variables,
            )
            server = self._warm_server(workspace, path, job, check_stop)
            from autoresearch_nb.compute.execution import execute  # slow imports are no part of a reading's time

            began, running = time.monotonic(), thread.submit(execute, job, server, stop.is_set, on_text)
            try:
                while not futures.wait([running], 0.1).done:
                    check_stop()
            finally:
                stop.set()
            seconds, result = time.monotonic() - began, running.result()
            executed = notebooks.load(text_of(Path(job.saved_as)))
        code = None if result.status in (TIMEOUT, INTERRUPTED) else int(not result.finished)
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
