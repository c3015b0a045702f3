"""The tools that check, map and compare probes, and export a blueprint's tickets."""

import json
from collections.abc import Callable
from typing import Annotated, Any, Literal

from mcp.server.mcpserver import AcceptedElicitation, Elicit, ElicitationResult, Resolve
from pydantic import Field

from autoresearch_nb._util.errors import InputError
from autoresearch_nb._util.markup import printable, well_formed
from autoresearch_nb.frontends import checking, logs, mapping, ticketing
from autoresearch_nb.frontends.mcp import folder as served
from autoresearch_nb.frontends.mcp.asking import Agreement, ServerContext, can_ask
from autoresearch_nb.models.standalone import RepliesNeeded

Model = Annotated[Literal["caller", "none"], Field(description="caller: you judge, by replying to its requests.")]
Replies = Annotated[dict[str, Any] | None, Field(description="From a request's id to an object that fits its schema.")]


def _ask(context: ServerContext, text: str, command: str) -> Elicit[Agreement]:
    if not can_ask(context):
        raise InputError(f"Only the person can decide this, and this client cannot ask them. They can run `{command}`.")
    return Elicit(printable(text), Agreement)


def _require(outcome: ElicitationResult[Agreement]) -> None:
    if not (isinstance(outcome, AcceptedElicitation) and outcome.data.allow):
        raise InputError("The person has not agreed, so nothing was changed. Do not ask again.")


def _judged(work: Callable[[], object]) -> str:
    try:
        result = work()
    except RepliesNeeded as needed:
        step = "Repeat the call with `replies`: an object for each request's id that fits its schema."
        result = {"next": step, "requests_for_you": [vars(each) for each in needed.requests]}
    return well_formed(json.dumps(result, ensure_ascii=False))


def _may_accept(
    run: str, accept: bool, only: list[str], model: str, replies: dict[str, Any] | None, context: ServerContext
) -> Elicit[Agreement] | Agreement:
    if not accept:
        return Agreement(allow=True)
    try:
        found = checking.check(served.located(run, "run"), only=only, model=model, replies=replies)
    except RepliesNeeded:  # the tool then gives the requests, and accepts nothing
        return Agreement(allow=True)
    text = f"An agent wants to accept the code as it is now, so that this check passes.\n\n{found}"
    return _ask(context, text, "autoresearch-nb check RUN --accept")


def check(
    run: Annotated[str, Field(description="The probe's folder.")],
    agreement: Annotated[ElicitationResult[Agreement], Resolve(_may_accept)],
    accept: Annotated[bool, Field(description="Ask the person to accept the code as it is now.")] = False,
    only: Annotated[list[str], Field(description="Only these statements, by id.")] = [],  # noqa: B006
    model: Model = "none",
    replies: Replies = None,
) -> str:
    """Name each statement of a probe whose evidence in the code has changed, or that the code now contradicts."""
    _require(agreement)
    path = served.located(run, "run")
    return _judged(lambda: checking.check(path, accept=accept, only=only, model=model, replies=replies).to_dict())


def compare(
    paths: Annotated[list[str], Field(description="The folders of runs, or logs. Each is held against the first.")],
    model: Model = "none",
    replies: Replies = None,
) -> str:
    """Compare probes by what they say (added, dropped, changed, in conflict), or other runs by their gains."""
    located = [served.located(path, "run") for path in paths]
    return _judged(lambda: logs.as_dict(logs.compare(located, model=model, replies=replies)))


def map(run: Annotated[str, Field(description="The probe's folder.")], context: ServerContext) -> str:  # noqa: A001
    """Each statement of a probe with its question, answer, evidence, conflicts and tasks."""
    first = context.request_context.lifespan_context.open(served.located(run, "run")).stages[0]
    return _judged(lambda: {"map": mapping.table_of(first.driver).to_dict("records")})


def _prepare(run: str, to: str, github_repo: str | None, context: ServerContext) -> ticketing.Prepared:
    stages = context.request_context.lifespan_context.open(served.located(run, "run")).stages
    for stage in stages:
        served.check_run(stage.driver)
    return ticketing.prepare(stages[0], to, github_repo)


Prepared = Annotated[ticketing.Prepared, Resolve(_prepare)]


def _may_send(prepared: Prepared, yes: bool, context: ServerContext) -> Elicit[Agreement] | Agreement:
    if not (yes and prepared.tickets.is_preview):
        return Agreement(allow=True)
    text = f"An agent wants to publish these issues on GitHub, in your name.\n\n{prepared.tickets}"
    return _ask(context, text, "autoresearch-nb tickets RUN --to github")


def tickets(
    run: Annotated[str, Field(description="The blueprint's folder.")],
    to: Annotated[Literal["jira", "linear", "github"], Field(description="For jira and linear it writes a CSV file.")],
    prepared: Prepared,
    agreement: Annotated[ElicitationResult[Agreement], Resolve(_may_send)],
    github_repo: Annotated[str | None, Field(description="OWNER/NAME. Default: the project's own.")] = None,
    yes: Annotated[bool, Field(description="Show the person the preview, and send it if they agree.")] = False,
) -> str:
    """Export a ticket for each unit of a blueprint, with no doubles. For GitHub it gives a preview, and only the
    person can have that sent."""
    _require(agreement)
    return _judged(lambda: (prepared.send() if yes and prepared.tickets.is_preview else prepared.tickets).to_dict())


READING = (compare, map)
ACTING = (check, tickets)
