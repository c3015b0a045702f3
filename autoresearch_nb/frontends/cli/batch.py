"""The `batch` command."""

import json as json_module
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from autoresearch_nb._util.errors import InputError
from autoresearch_nb.engine.status import Status
from autoresearch_nb.frontends.cli.common import Json


def batch(
    notebook: Annotated[str, Parameter(help="A notebook with a `parameters` cell, or one of ours by name: probe.")],
    table: Annotated[Path, Parameter(help="A TSV or CSV file with a row for each run, or YAML rows or a grid.")],
    /,
    *,
    jobs: Annotated[int | None, Parameter(help="How many rows run at once. Default: one for each core.")] = None,
    scheduler: Annotated[str | None, Parameter(help="Run on the Dask scheduler at this address.")] = None,
    kernel: Annotated[str | None, Parameter(help="The kernelspec to run on. Default: the notebook's own.")] = None,
    common: Annotated[
        list[str] | None, Parameter(name=["--set", "--common"], help="NAME=VALUE for every row. May be repeated.")
    ] = None,
    repo: Annotated[str | None, Parameter(help="Short for --set repo=FOLDER.")] = None,
    labels: Annotated[
        list[str] | None,
        Parameter(name=["--labels", "--label"], help="A column that only names a row. May be repeated."),
    ] = None,
    out: Annotated[Path | None, Parameter(help="The batch's folder. Default: batch/NOTEBOOK-TABLE.")] = None,
    cwd: Annotated[
        Path | None, Parameter(help="The working directory, or {output_dir}. Default: the notebook's folder.")
    ] = None,
    timeout: Annotated[str | None, Parameter(help="The time limit for each row: 90 (seconds), 10m or 2h.")] = None,
    inputs: Annotated[
        list[str] | None,
        Parameter(consume_multiple=True, help="Files, folders or globs whose change redoes the rows: data/{city}.csv."),
    ] = None,
    force: Annotated[bool, Parameter(help="Do every row again.")] = False,
    hide_code: Annotated[bool, Parameter(help="Leave the code out of the HTML pages.")] = False,
    no_fork: Annotated[bool, Parameter(help="Start each kernel from nothing, not from a warm server.")] = False,
    no_progress: Annotated[bool, Parameter(help="Show no progress.")] = False,
    json: Json = False,
) -> int:
    """Run a notebook for each row of a table. Running it again does only what is missing, failed or changed."""
    given = {name: value for name, value in locals().items() if name not in ("notebook", "table")}

    from autoresearch_nb.batches.options import BatchOptions
    from autoresearch_nb.batches.results import results_of
    from autoresearch_nb.batches.values import UntypedText
    from autoresearch_nb.compute.job import COMPLETE
    from autoresearch_nb.frontends.batch_progress import summary
    from autoresearch_nb.frontends.batches import run_batch

    values = {"repo": UntypedText(repo)} if repo else {}
    for pair in common or []:
        name, equals, value = pair.partition("=")
        if not equals:
            raise InputError(f"--set {pair} has no value. Write it as --set NAME=VALUE.")
        values[name.strip()] = UntypedText(value)
    settings = BatchOptions.parse(given | {"common": values, "fork": not no_fork, "progress": not no_progress})
    try:
        done, caught = run_batch(notebook, table, settings)
    except KeyboardInterrupt:  # while the rows were being checked
        return Status.USER_INTERRUPT.exit_code
    unfinished = {entry.outcome.status for entry in done.entries if not entry.outcome.finished}
    status = None
    if unfinished:
        waits = unfinished == {Status.NEEDS_ANSWERS}
        status = Status.USER_INTERRUPT if caught else Status.NEEDS_ANSWERS if waits else Status.ERROR
    if json:
        result = {"workflow": "batch", "status": status or COMPLETE, "path": str(done.store.folder)}
        print(json_module.dumps(result | {"rows": results_of(done).records()}))
    else:
        print("\n".join(summary(done)))
    return status.exit_code if status else 0
