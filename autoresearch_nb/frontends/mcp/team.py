"""The tools that change a probe, hand its questions to others, and bring later stages up to date."""

from collections.abc import Callable
from typing import Annotated

from anyio.to_thread import run_sync
from pydantic import Field

from autoresearch_nb.engine.controller import Controller
from autoresearch_nb.frontends import launch, team
from autoresearch_nb.frontends.mcp import folder as served
from autoresearch_nb.frontends.mcp.asking import ServerContext
from autoresearch_nb.frontends.mcp.tools import USUAL_WAIT, By, Wait, as_json, open_chain, work_on

Probe = Annotated[str, Field(description="The folder of a probe, or of a stage after it.")]
Id = Annotated[str, Field(description="A question (r1q2), a statement (a3) or a conflict (c1), as in the ledgers.")]


async def _probe(context: ServerContext, run: str) -> Controller:
    return await run_sync(team.probe_of, (await open_chain(context, run)).stages[0])


async def _change(context: ServerContext, run: str, change: Callable[[Controller], object], wait: float) -> str:
    probe = await _probe(context, run)
    for stage in probe.stages():
        served.check_run(stage.driver)
    return await work_on(context, probe, lambda: change(probe), wait)


async def revise(
    run: Probe,
    id: Id,  # noqa: A002
    text: Annotated[str, Field(description="The person's new words. Empty withdraws it.")],
    context: ServerContext,
    by: By = None,
    wait: Wait = USUAL_WAIT,
) -> str:
    """Change an earlier answer or statement as the person says, also in a finished probe, or settle a conflict."""
    return await _change(context, run, lambda probe: team.revise(probe, id, text, by), wait)


async def assign(
    run: Probe,
    id: Id,  # noqa: A002
    to: Annotated[str, Field(description="The person or team that is to answer.")],
    context: ServerContext,
    by: By = None,
    wait: Wait = USUAL_WAIT,
) -> str:
    """Hand a probe's question to somebody else, and stop asking it."""
    return await _change(context, run, lambda probe: team.assign(probe, id, to, by), wait)


async def export_questions(
    run: Probe,
    context: ServerContext,
    to: Annotated[str | None, Field(description="Whose questions. Default: all that are open.")] = None,
    out: Annotated[str | None, Field(description="A .html or .md file, or just html or md. Default: html.")] = None,
) -> str:
    """Write a person's open questions as a form that needs no Jupyter."""
    probe = await _probe(context, run)
    served.check_run(probe.driver)
    return as_json({"path": served.name_of(await run_sync(team.export_questions, probe, to, out))})


async def import_answers(
    run: Probe,
    path: Annotated[str, Field(description="The file that came back.")],
    context: ServerContext,
    by: By = None,
    wait: Wait = USUAL_WAIT,
) -> str:
    """Take in somebody's answers to a probe. Questions that they have left out stay open."""
    return await _change(context, run, lambda probe: team.import_answers(probe, path, by), wait)


async def update(run: Probe, context: ServerContext, wait: Wait = USUAL_WAIT) -> str:
    """Bring the `stale` stages of a chain up to date, if the person agrees. Their edits and ticks are kept."""
    first = (await open_chain(context, run)).stages[0]
    for stage in [*launch.earlier_runs(first), *first.stages()]:
        served.check_run(stage.driver)
    return await work_on(context, first, lambda: team.update(first), wait)


ACTING = (revise, assign, export_questions, import_answers, update)
