"""The `batch` command. Its flags come from `BatchOptions`."""

import inspect
import json as json_module
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

from autoresearch_nb._util.errors import InputError
from autoresearch_nb.batches.options import BatchOptions
from autoresearch_nb.batches.results import ResultTable
from autoresearch_nb.batches.values import UntypedText
from autoresearch_nb.compute.job import COMPLETE
from autoresearch_nb.engine.status import Status
from autoresearch_nb.frontends.batch_progress import summary
from autoresearch_nb.frontends.batches import run_batch
from autoresearch_nb.frontends.cli.common import Json

_SPELLINGS: dict[str, dict[str, Any]] = {
    "common": {"name": ["--set", "--common"]},
    "labels": {"name": ["--labels", "--label"]},
    "inputs": {"consume_multiple": True},
}


def batch(
    notebook: Annotated[str, Parameter(help="An .ipynb file, or one of ours by name, such as probe.")],
    table: Annotated[Path, Parameter(help="A TSV or CSV file with a row for each run, or YAML rows or a grid.")],
    /,
    *,
    repo: Annotated[str | None, Parameter(help="Short for --set repo=FOLDER.")] = None,
    json: Json = False,
    **flags: Any,
) -> int:
    values = {"repo": UntypedText(repo)} if repo else {}
    for pair in flags.get("common", []):
        name, equals, value = pair.partition("=")
        if not equals:
            raise InputError(f"--set {pair} has no value. Write it as --set NAME=VALUE.")
        values[name.strip()] = UntypedText(value)
    turned_off = {name.removeprefix("no_"): not value for name, value in flags.items() if name.startswith("no_")}
    settings = BatchOptions.parse(flags | turned_off | {"common": values})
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
        print(json_module.dumps(result | {"rows": ResultTable(done).records()}))
    else:
        print("\n".join(summary(done)))
    return status.exit_code if status else 0


def _flags() -> Iterator[inspect.Parameter]:
    kinds: dict[Any, Any] = {bool: bool, int | None: int, Path | None: Path}  # the options read all else from text
    for name, field in BatchOptions.model_fields.items():
        kind = list[str] if isinstance(field.default, list | dict) else kinds.get(field.annotation, str)
        flag = Annotated[kind | None, Parameter(help=field.description, **_SPELLINGS.get(name, {}))]  # type: ignore[valid-type]
        spelled = f"no_{name}" if field.default is True else name
        yield inspect.Parameter(spelled, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=flag)


_notebook, _table, *_own_flags, _ = inspect.signature(batch).parameters.values()
batch.__signature__ = inspect.Signature([_notebook, _table, *_flags(), *_own_flags])  # type: ignore[attr-defined]
