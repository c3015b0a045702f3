"""The tools. Their docstrings and the descriptions of their arguments are what an agent reads."""

import json
import time
from collections.abc import Callable, Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import anyio
from anyio.to_thread import run_sync
from mcp.server.mcpserver import ElicitationResult, Image, Resolve
from pydantic import Field

from autoresearch_nb._util.errors import InputError
from autoresearch_nb._util.markup import well_formed
from autoresearch_nb.chain import route
from autoresearch_nb.engine import consent
from autoresearch_nb.engine.controller import Controller
from autoresearch_nb.engine.forms import person
from autoresearch_nb.engine.journal import is_run_folder
from autoresearch_nb.engine.status import Status
from autoresearch_nb.frontends import run_table
from autoresearch_nb.frontends.mcp import asking, reading, starting, state
from autoresearch_nb.frontends.mcp import folder as served
from autoresearch_nb.frontends.mcp.asking import Agreement, Opened, ServerContext
from autoresearch_nb.frontends.mcp.jobs import Chain, Jobs, place_of
from autoresearch_nb.registry import COMMANDS

USUAL_WAIT, _LONGEST_WAIT = 10, 50  # some clients give a call up after a minute
_MOST_RUNS = 30

WorkflowName = Annotated[
    str,
    Field(
        description=" ".join(f"{name}: {about}" for name, about in COMMANDS.items()),
        json_schema_extra={"enum": [*COMMANDS]},
    ),
]
RunPath = Annotated[str, Field(description="The run's folder. Of a chain, the stage that it has reached is meant.")]
Wait = Annotated[
    float, Field(ge=0, description=f"Seconds to wait, at most {_LONGEST_WAIT}. It returns sooner if there is news.")
]
By = Annotated[str | None, Field(description="Whose words these are. Default: the name in git's config.")]


def workflows(workflow: WorkflowName) -> str:
    """Describe a workflow and its options, for `start`."""
    return as_json(starting.describe(workflow))


async def start(
    workflow: WorkflowName,
    options: Annotated[dict[str, Any], Field(description='As `workflows` lists them, such as {"topic": "..."}.')],
    context: ServerContext,
    wait: Wait = USUAL_WAIT,
) -> str:
    """Start a workflow on the project, with you as its model, and return the run's state. Long work goes on in the
    background. If it would run commands, it first waits for the person's consent."""
    stage = await run_sync(starting.run_for, workflow, options)
    notices = [] if stage.has_begun else stage.driver.history.options.notices
    return await work_on(context, stage, partial(_go_on, stage), wait, notices)


def runs(repo: Annotated[str, Field(description="The project's folder.")] = ".") -> str:
    """List the project's runs, the last used first, also those that the person started."""
    root, rows = run_table.rows_of(served.located(repo, "repo"))
    inside = [row for row in rows if Path(row.path).resolve().is_relative_to(Path.cwd())]
    listed = [
        {"run": served.name_of(Path(row.path))} | {k: v for k, v in asdict(row).items() if v and k != "path"}
        for row in inside[:_MOST_RUNS]
    ]
    return as_json({"repo": str(root), "runs": listed, "older_runs": len(inside) - len(listed)})


async def show(run: RunPath, context: ServerContext, wait: Wait = 0) -> str:
    """A run's state: its status and figures, what it wants of you or of the person, and what to do `next`. With
    `wait`, it waits while the run works, or while the person answers in JupyterLab or at a terminal."""
    jobs, path, deadline = _jobs(context), served.located(run, "run"), _deadline(wait)
    chain = await run_sync(jobs.open, path)
    asked = chain.last.form if chain.status is Status.NEEDS_ANSWERS else None

    def has_news() -> bool:
        is_still_asked = chain.status is Status.NEEDS_ANSWERS and asked and chain.last.form == asked
        return chain.status is not Status.RUNNING and not is_still_asked

    while time.monotonic() < deadline and not await run_sync(has_news):
        await anyio.sleep(0.5)
        chain = await run_sync(jobs.open, path)
    problem = jobs.take_problem(place_of(chain.last) or path)
    return as_json(await run_sync(state.describe, chain) | ({"problem": problem} if problem else {}))


async def reply(
    run: RunPath,
    replies: Annotated[dict[str, Any], Field(description="From a request's id to an object that fits its schema.")],
    context: ServerContext,
    wait: Wait = USUAL_WAIT,
) -> str:
    """Reply to `requests_for_you`, and get the next state. A reply that is refused stays open, with the reason."""
    async with _jobs(context).turns[served.located(run, "run")]:
        stage = (await open_chain(context, run)).last
        if stage.status in (Status.USER_INTERRUPT, Status.ERROR):
            raise InputError(f"The run has stopped, and takes no reply. {stage.driver.info().reason}")
        return await work_on(context, stage, partial(stage.reply, replies), wait)


async def answer(
    run: RunPath,
    opened: Opened,
    agreement: Annotated[ElicitationResult[Agreement], Resolve(asking.confirmation)],
    context: ServerContext,
    answers: Annotated[
        dict[str, Any],
        Field(description="From a question's id to text, or for a table to the rows to keep. The rest are skipped."),
    ] = {},  # noqa: B006 - the SDK passes a copy
    action: Annotated[str | None, Field(description="One of the state's `actions`, such as finish or reopen.")] = None,
    by: By = None,
    wait: Wait = USUAL_WAIT,
) -> str:
    """Pass on the person's own answers to `questions_for_the_person`, all at once. For `consent_needed`, and in a
    workflow that runs commands, the person is shown the answers in a dialog, and they count only if confirmed there."""
    asking.require(agreement, opened)
    stage, form, history = opened.stage, opened.form, opened.stage.driver.history
    stage.driver.by = person(by or "")
    # What the person has typed into the panel is not lost. Where they confirm, it is only what they were shown.
    drafts = {} if consent.is_the_persons(form, history) else history.drafts
    typed = {each.id: each.from_draft(drafts[each.id]) for each in form.questions if drafts.get(each.id)}
    return await work_on(context, stage, partial(stage.submit, form, typed | answers, action, attended=False), wait)


def steer(
    run: RunPath,
    context: ServerContext,
    hint: Annotated[str | None, Field(description="Advice for every later prompt.")] = None,
    idea: Annotated[str | None, Field(description="One change to try next. For Optuna: NAME=value.")] = None,
    iterations: Annotated[int | None, Field(description="Allow this many more attempts.")] = None,
    hours: Annotated[float | None, Field(description="Allow this many more hours.")] = None,
    budget: Annotated[str | None, Field(description="Allow the model this much more: 200k or 2usd.")] = None,
) -> str:
    """Steer a loop, wherever it is working. It then waits for the person's consent if they have not yet let an
    agent drive it, or if a limit was raised."""
    chain = _jobs(context).open(served.located(run, "run"))
    driver = chain.stages[0].loop_to_steer().driver if chain.job is None else chain.last.driver
    served.check_run(driver)
    said = driver.steer({"hint": hint, "idea": idea, "iterations": iterations, "hours": hours, "budget": budget})
    return as_json(state.describe(chain) | {"notices": [said]})


def stop(run: RunPath, context: ServerContext) -> str:
    """Stop a run, wherever it is working. What it has recorded is kept, and `resume` goes on from there."""
    chain = _jobs(context).open(served.located(run, "run"))
    if chain.job:
        chain.job.stop()
    stages = chain.stages[0].stages() if chain.job is None else chain.job.stage.stages()
    served.check_run(stages[-1].driver)
    stages[-1].stop()
    return as_json(state.describe(Chain(stages)))


async def resume(
    run: RunPath,
    context: ServerContext,
    model: Annotated[str | None, Field(description="Go on with this model: caller (you), none, or another.")] = None,
    budget: Annotated[str | None, Field(description="Go on with this budget: 200k (tokens), 2usd or none.")] = None,
    chain: Annotated[str | None, Field(description="Go on with these stages afterwards, such as plan,loop.")] = None,
    wait: Wait = USUAL_WAIT,
) -> str:
    """Go on with a run that was stopped or has failed, or take a finished one on to more stages."""
    stage = (await open_chain(context, run)).last

    def work() -> None:
        if chain is not None:
            route.choose(stage.driver, chain)
        stage.choose_model(model, budget)
        _go_on(stage)

    return await work_on(context, stage, work, wait)


def read(
    run: Annotated[str, Field(description="The run's folder.")],
    context: ServerContext,
    name: Annotated[str, Field(description="A ledger, a file, a request's id or diff. Without it, a list.")] = "",
    offset: Annotated[int, Field(ge=0, description="The character to start at, for a long text.")] = 0,
) -> str:
    """Read one of a run's ledgers as TSV, a file or document that it wrote, a long request, or a loop's best code."""
    path = served.located(run, "run")
    stages = _jobs(context).open(path).stages
    stage = next((stage for stage in stages if place_of(stage) == path), stages[0])
    if not name:
        return as_json(reading.contents(stage))
    return well_formed(reading.page(reading.find([stage, stages[-1]], name), offset))


def read_results(
    path: Annotated[str, Field(description="A run's folder, or another tool's log, database or folder.")],
    context: ServerContext,
    metric: Annotated[str | None, Field(description="The log's column that is the metric.")] = None,
    direction: Annotated[str | None, Field(description="Which way is better: higher or lower.")] = None,
    segment: Annotated[int | str | None, Field(description="A segment from 0, or a study's name.")] = None,
    noise: Annotated[float | None, Field(description="The standard deviation of one reading, if known.")] = None,
    plot: Annotated[bool, Field(description="Whether to draw it.")] = True,
) -> list[str | Image]:
    """What a log of attempts, trials or training steps comes to, and its plot as an image."""
    settings = {"metric": metric, "direction": direction, "segment": segment, "noise": noise}
    log = served.located(path, "log")
    if is_run_folder(log) and (stages := _jobs(context).open(log).stages)[0].driver.workflow.name == "plan":
        log = place_of(next(iter(stages[1:]), stages[0])) or log  # its attempts are those of the loop that it launched
    about, image = reading.results(log, plot=plot, **settings)
    return [as_json(about), *([Image(data=image, format="png")] if plot else [])]


READING = (workflows, runs, show, read, read_results)
ACTING = (start, reply, answer, steer, stop, resume)


def as_json(value: object) -> str:
    return well_formed(json.dumps(value, ensure_ascii=False))


def _jobs(context: ServerContext) -> Jobs:
    return context.request_context.lifespan_context


def _deadline(wait: float) -> float:
    return time.monotonic() + min(wait, _LONGEST_WAIT)


async def open_chain(context: ServerContext, run: str) -> Chain:
    return await run_sync(_jobs(context).open, served.located(run, "run"))


def _go_on(stage: Controller) -> None:
    stage.advance(attended=False)


async def work_on(
    context: ServerContext, stage: Controller, work: Callable[[], object], wait: float, notices: Sequence[str] = ()
) -> str:
    """Begins the work, and gives the state as soon as it pauses or the wait is over."""
    jobs, deadline = _jobs(context), _deadline(wait)
    job = await run_sync(jobs.begin, stage, work)
    while (is_working := job.thread.is_alive()) and time.monotonic() < deadline:
        await anyio.sleep(0.05)
    if job.problem:
        raise InputError(jobs.take_problem(place_of(stage) or Path()) or job.problem)
    described = await run_sync(lambda: state.describe(Chain(stage.stages(), job if is_working else None)))
    said = [notice for notice in [*notices, *described.get("notices", [])] if notice]
    return as_json(described | ({"notices": said} if said else {}))
