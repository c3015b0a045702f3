"""The commands that keep a probe true, explore it, and make tickets of a plan."""

from __future__ import annotations

import json as json_module
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

from autoresearch_nb._util.markup import printable
from autoresearch_nb.engine.status import Status
from autoresearch_nb.frontends.cli.common import Folder, Json
from autoresearch_nb.frontends.cli.runs import has_user, read_replies

Model = Annotated[str | None, Parameter(help="A model to judge with, or caller. Without it nothing is sent.")]
Replies = Annotated[Path | None, Parameter(help="With --model caller: JSON from request id to reply.")]


def check(
    run: Annotated[Path, Parameter(help="The probe's folder, also in a fresh clone.")],
    /,
    *,
    accept: Annotated[bool, Parameter(help="Record the code as it is now, so that the check passes.")] = False,
    only: Annotated[list[str] | None, Parameter(help="Check or accept only these statements, by id.")] = None,
    repo: Annotated[Path | None, Parameter(help="The project's folder. Default: the one around the run.")] = None,
    model: Model = None,
    replies: Replies = None,
    json: Json = False,
) -> int:
    """Name each statement of a probe whose evidence has changed, or that the code contradicts. Exits with 1 if any."""
    from autoresearch_nb.frontends import checking

    def work(given: Any) -> int:
        result = checking.check(run, accept=accept, only=only or (), repo=repo, model=model, replies=given)
        print(json_module.dumps(result.to_dict()) if json else result)
        return 0 if result.ok else 1

    return _with_caller(work, replies)


def compare(
    *paths: Annotated[str, Parameter(help="Runs' folders, logs, or patterns for them.")],
    metric: Annotated[str | None, Parameter(help="The logs' column that is the metric.")] = None,
    direction: Annotated[str | None, Parameter(help="Which way is better: higher or lower.")] = None,
    model: Model = None,
    replies: Replies = None,
    json: Json = False,
) -> int:
    """Compare probes by what they say, or other runs and logs by their gains."""
    from autoresearch_nb.frontends import logs

    def work(given: Any) -> int:
        result = logs.compare(paths, metric, direction, model=model, replies=given)
        print(json_module.dumps(logs.as_dict(result)) if json else repr(result))
        return 0

    return _with_caller(work, replies)


def map_command(run: Folder, /, *, json: Json = False) -> int:
    """List each statement of a probe with its question, answer, evidence, conflicts and tasks."""
    from autoresearch_nb.frontends.launch import open_run
    from autoresearch_nb.frontends.mapping import table_of

    table = table_of(open_run(run).driver)
    rows, lines = table.to_dict("records"), []
    for row in rows:
        lines.append(f"{row['id']}: {row['statement']}")
        lines += (f"    {name}: {line}" for name in table.columns[2:] for line in row[name].splitlines())
    print(json_module.dumps({"map": rows}) if json else printable("\n".join(lines)) or "It has no statement yet.")
    return 0


def tickets(
    run: Folder,
    /,
    *,
    to: Annotated[str, Parameter(help="jira or linear, for a CSV file; or github.")],
    github_repo: Annotated[str | None, Parameter(help="OWNER/NAME. Default: the project's own.")] = None,
    yes: Annotated[bool, Parameter(help="Send to GitHub what the preview shows, without asking.")] = False,
    json: Json = False,
) -> int:
    """Export a ticket for each unit of a blueprint. Exporting again makes no doubles."""
    from rich.prompt import Confirm

    from autoresearch_nb.frontends import ticketing
    from autoresearch_nb.frontends.launch import open_run

    prepared = ticketing.prepare(open_run(run), to, github_repo)
    result = prepared.tickets
    if not json:
        print(result, flush=True)
    if result.is_preview and (yes or (has_user() and not json and Confirm.ask("Send this to GitHub?", default=False))):
        result = prepared.send()
    if json:
        print(json_module.dumps(result.to_dict()))
    elif prepared.tickets.is_preview:
        print("Nothing was sent. --yes sends it." if result.is_preview else result)
    return 0


def _with_caller(work: Callable[[Any], int], replies: Path | None) -> int:
    from autoresearch_nb.models.standalone import RepliesNeeded

    try:
        return work(read_replies(replies) if replies else None)
    except RepliesNeeded as needed:
        step = "Write a JSON object from each request's id to its reply, and repeat the command with --replies FILE."
        print(json_module.dumps({"next": step, "requests": [asdict(each) for each in needed.requests]}))
        return Status.NEEDS_ANSWERS.exit_code
