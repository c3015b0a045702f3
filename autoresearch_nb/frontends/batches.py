"""Runs a notebook once for each row of a table."""

from __future__ import annotations

import contextlib
import os
import signal
import sys
import time
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from autoresearch_nb._util import paths
from autoresearch_nb._util.disk import user_path, write_atomically
from autoresearch_nb._util.errors import InputError, RunError
from autoresearch_nb.batches.batch import Batch, RowState
from autoresearch_nb.batches.inputs import InputDigests
from autoresearch_nb.batches.notebook import Notebook, read_notebook
from autoresearch_nb.batches.options import BatchOptions
from autoresearch_nb.batches.results import ResultTable
from autoresearch_nb.batches.rows import BatchRow, read_rows, refuse
from autoresearch_nb.batches.store import Store
from autoresearch_nb.batches.values import convert
from autoresearch_nb.compute.environments import KernelChoice, check_ipykernel, choose_kernel
from autoresearch_nb.compute.job import OWN_FOLDER, Job
from autoresearch_nb.compute.pools import LocalPool, Pool, cores, deferred_signals
from autoresearch_nb.compute.startup import import_jsonschema
from autoresearch_nb.engine.folders import slug
from autoresearch_nb.engine.model_calls import CALLER
from autoresearch_nb.engine.output_files import OutputFiles
from autoresearch_nb.frontends.batch_progress import progress_for
from autoresearch_nb.frontends.html import batch_pages
from autoresearch_nb.registry import COMMANDS

if TYPE_CHECKING:
    import pandas as pd

_MOST_WORKFLOW_JOBS = 4  # by default, since each loads the embedded models or calls a hosted one


def batch(
    notebook: str | Path,
    parameters: str | Path | pd.DataFrame | Mapping[str, Any] | Iterable[Mapping[str, Any]],
    jobs: int | None = None,
    scheduler: Any = None,
    kernel: str | None = None,
    *,
    common: Mapping[str, Any] | None = None,
    labels: str | Sequence[str] | None = None,
    out: str | Path | None = None,
    cwd: str | Path | None = None,
    timeout: float | str | None = None,
    inputs: str | Path | Sequence[str | Path] | None = None,
    force: bool = False,
    hide_code: bool = False,
    fork: bool = True,
    progress: bool = True,
) -> pd.DataFrame:
    """Run a notebook for each row of a table, and return each row's status, error and figures.

    Every row is checked before any runs. Calling it again does only the rows that are missing, failed or changed.

    Args:
        notebook: An .ipynb file, or the name of one of ours, such as "probe".
        parameters: A TSV, CSV or YAML file, a DataFrame, a list of rows, or a grid such as `{"alpha": [1, 2]}`.
            A column names a variable of the notebook, or a keyword argument in it, as `C` or `SVC.C`.
        jobs: How many rows run at once. Default: one for each core, or for each thread of a cluster.
        scheduler: A Dask scheduler's address, or a Client.
        kernel: The kernelspec to run on. Default: the notebook's own, or else the project's environment.
        common: Parameters for every row. A row's own value wins.
        labels: Columns that name a row in the results, and that the notebook does not take.
        out: The batch's folder. Default: batch/<notebook>-<table> in the project.
        cwd: The kernels' working directory, or "{output_dir}" for each row's own folder. Default: the notebook's
            folder, and for our notebooks the current one.
        timeout: The time limit for each row: seconds, or text such as "10m" or "2h".
        inputs: Files, folders or globs that the notebook reads, so that a change redoes the rows. `{name}` stands for
            a row's value.
        force: Do every row again.
        hide_code: Leave the code out of the HTML pages.
        fork: False starts each kernel from nothing, in place of forking it from a warm server.
        progress: False shows no progress bar.
    """
    given = {name: value for name, value in locals().items() if name not in ("notebook", "parameters")}
    done, caught = run_batch(notebook, parameters, BatchOptions.parse(given))
    if caught:
        # Now that all is on record, the signal does what it would have done.
        signal.raise_signal(signal.SIGTERM if signal.SIGTERM in caught else signal.SIGINT)
    frame = ResultTable(done).frame()
    frame.attrs["path"] = str(done.store.folder)
    return frame


def run_batch(source: str | Path, parameters: Any, settings: BatchOptions) -> tuple[Batch, list[int]]:
    """The batch as it ended, and the signals that stopped it."""
    notebook = read_notebook(source)
    import_jsonschema()
    template = _template(notebook, settings)
    known = notebook.parameters(template.language)
    if template.language == "python" and not notebook.is_ours:
        others = {name: each for name, each in notebook.settings().items() if name not in settings.labels}
        known |= {name: each for name, each in others.items() if name.removesuffix("#1") not in known}
    rows = read_rows(parameters, known, settings.common, settings.labels)
    stems = [notebook.path.stem, *([Path(parameters).stem] if isinstance(parameters, str | Path) else [])]
    folder = settings.out or paths.default_repo() / "batch" / "-".join(dict.fromkeys(map(slug, stems)))
    common = {name: convert(known[name], value) for name, value in settings.common.items()}
    planned = Batch(notebook.path, template, Store(user_path(folder, "folder").resolve()), common, known)
    dependencies = _dependencies(notebook, planned, rows, settings)
    with contextlib.closing(_pool(template, settings)) as pool, planned.store.locked(), deferred_signals() as caught:
        try:
            planned.load(rows, dependencies, force=settings.force)
            _run_rows(planned, pool, settings, caught)
        except OSError as error:
            raise RunError(f"The batch cannot go on: {error}. Mend that, and run it again for the rest.") from None
    return planned, caught


def _template(notebook: Notebook, settings: BatchOptions) -> Job:
    from autoresearch_nb.compute.kernels import find_spec

    choice = KernelChoice(settings.kernel)
    if not settings.kernel and not notebook.is_ours:
        choice = choose_kernel(notebook.kernel, notebook.language, notebook.path.parent)
    kernel, language = choice.name, notebook.language.lower()
    # A cluster's kernels are its own affair.
    if settings.scheduler is None and choice.environment:
        check_ipykernel(choice.environment, " Or name a kernelspec with kernel (--kernel).")
    elif settings.scheduler is None:
        language = find_spec(kernel).language.lower()
    if language != "python":
        from papermill.exceptions import PapermillException
        from papermill.translators import papermill_translators

        language = "R" if language == "r" else language
        try:
            papermill_translators.find_translator(kernel, language)
        except PapermillException:
            raise InputError(f"papermill cannot write parameters in {language}. Name another kernel.") from None
    cwd = settings.cwd or (Path.cwd() if notebook.is_ours else notebook.path.parent)
    workflow = notebook.workflow if notebook.workflow in COMMANDS else None
    if str(cwd) != OWN_FOLDER:
        cwd = paths.locate(cwd, "cwd").resolve()
    if not cwd.is_dir() and (workflow or (settings.scheduler is None and str(cwd) != OWN_FOLDER)):
        raise InputError(f"cwd: {cwd} is not a folder. Name the one that the notebook should run in.")
    output_parameter = "out" if workflow else "output_dir"
    return Job(
        notebook=notebook.content,
        language=language,
        kernel=kernel,
        project_environment=str(choice.environment or ""),
        workflow=workflow,
        cwd=str(cwd),
        output_parameter=output_parameter if output_parameter in notebook.parameters(language) else None,
        timeout=settings.timeout,
        fork=settings.fork,
    )


def _dependencies(notebook: Notebook, planned: Batch, rows: Sequence[BatchRow], settings: BatchOptions) -> list[Any]:
    """For each row, what must be unchanged for its result to stand. Finding that out also checks the row."""
    template, folder = planned.template, planned.store.folder
    inputs = InputDigests([str(pattern) for pattern in settings.inputs], folder)
    cwd = template.cwd if template.cwd == OWN_FOLDER else _from(folder, template.cwd)
    kernel = _from(folder, template.project_environment) if template.project_environment else template.kernel
    found, problems, folders = [], [], set()
    for row in rows:
        try:
            if (chosen := row.parameters.get("out")) and template.workflow:
                if chosen in folders:
                    raise InputError(f"out: another row has {chosen} too. Leave it out, and each run gets a folder.")
                folders.add(chosen)
            # A workflow's options hold all that it takes from its working directory.
            setting = _checked_options(template, row, settings) if template.workflow else cwd
            found.append([notebook.digest, kernel, setting, inputs.of(row.parameters | row.cells)])
        except InputError as error:
            problems.append((row.place, str(error)))
    refuse(problems)
    return found


def _from(folder: Path, path: str) -> str:
    """So that the project can be moved."""
    with contextlib.suppress(ValueError):  # another drive
        return os.path.relpath(path, folder)
    return path


def _checked_options(template: Job, row: BatchRow, settings: BatchOptions) -> Any:
    from autoresearch_nb.chain import commands, route
    from autoresearch_nb.frontends import launch
    from autoresearch_nb.models.client import client_for

    fields = commands.options_of(str(template.workflow)).model_fields
    answers = row.parameters.get("answers")
    if row.parameters.get("detach"):
        raise InputError("detach: nothing that a row starts outlives it. Leave detach out.")
    # The row's paths start where its kernel will.
    with contextlib.chdir(template.cwd) if settings.cwd else contextlib.nullcontext():
        named = {name: value for name, value in row.parameters.items() if name in fields}
        workflow, given = commands.resolve(str(template.workflow), named)
        options = workflow.options.parse(given)
        options.check(attended=bool(answers))
        options.load_code()
        route.check(workflow.name, options.chain, options)
        if options.model and options.model != CALLER and settings.scheduler is None:
            client_for(options.model)
        entries = launch.read_answers_for({workflow.name: options.chain}, answers)
    # Spelled as format 1 has it, so that the rows of a stored batch still count as done.
    spelled = ", ".join(repr(entry).replace(type(entry).__name__, "Entry", 1) for entry in entries)
    return [options.stored(), f"[{spelled}]"]


def _pool(template: Job, settings: BatchOptions) -> Pool:
    if settings.scheduler is None:
        return LocalPool(settings.jobs or (min(cores(), _MOST_WORKFLOW_JOBS) if template.workflow else cores()))
    from autoresearch_nb.compute.cluster import ClusterPool

    return ClusterPool(settings.scheduler, settings.jobs, needs_cwd=settings.cwd is not None)


def _run_rows(planned: Batch, pool: Pool, settings: BatchOptions, caught: list[int]) -> None:
    files, progress = OutputFiles(planned.store.folder), progress_for(planned, shown=settings.progress)
    due = time.monotonic() + 1
    try:
        if settings.hide_code:
            planned.store.drop_pages(but=[entry.name for entry in planned.entries if entry.reused])
        for entry in planned.entries:
            if entry.reused and not caught:
                _write_page(planned, entry, settings.hide_code)
        for turn, ended in enumerate(planned.run(pool, lambda: bool(caught))):
            if turn == 0:  # while the kernels start, which leaves a core idle
                batch_pages.warm_up(hide_code=settings.hide_code)
            if ended is not None:
                due = min(due, time.monotonic() + 2 + len(planned.entries) / 200)
                _write_page(planned, ended, settings.hide_code)
                progress.ended(ended)
            progress.tick("Stopping." if caught else pool.note)
            if time.monotonic() > due:
                _write_index(planned, files)
                due = float("inf")
    finally:
        pool.close()  # after an error too, no kernel may go on writing once the folder is free
        progress.close()
        for notice in _write_index(planned, files):
            print(notice, file=sys.stderr)


def _write_page(planned: Batch, entry: RowState, hide_code: bool) -> None:
    path, style = planned.store.page(entry.name), "without code" if hide_code else "with code"
    if planned.store.notebook(entry.name).is_file() and (entry.record.page != style or not path.is_file()):
        write_atomically(path, batch_pages.row_page(planned, entry, hide_code=hide_code).encode(errors="replace"))
        planned.update(entry, page=style)


def _write_index(planned: Batch, files: OutputFiles) -> list[str]:
    results = ResultTable(planned)
    return files.write({"results.tsv": results.tsv(), "index.html": batch_pages.index_page(planned, results)})
