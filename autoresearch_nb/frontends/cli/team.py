"""The commands that change a probe, hand its questions to others, and bring later stages up to date."""

from __future__ import annotations

import json as json_module
import sys
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from autoresearch_nb.engine.status import Status
from autoresearch_nb.frontends.cli.common import By, Folder, Json, print_result

if TYPE_CHECKING:
    from autoresearch_nb.engine.controller import Controller

Id = Annotated[str, Parameter(help="A question (r1q2), a statement (a3) or a conflict (c1).")]


def revise(
    run: Folder,
    id: Id,  # noqa: A002
    text: Annotated[str, Parameter(help='The new words. "" withdraws it.', allow_leading_hyphen=True)],
    /,
    *,
    by: By = None,
    json: Json = False,
) -> int:
    """Change an earlier answer or statement of a probe, also of a finished one."""
    from autoresearch_nb.frontends import launch, team

    return _tell(team.revise(launch.open_run(run), id, text, by), json)


def assign(
    run: Folder,
    id: Id,  # noqa: A002
    to: Annotated[str, Parameter(help="The person or team that is to answer.")],
    /,
    *,
    by: By = None,
    json: Json = False,
) -> int:
    """Hand a probe's question to somebody else, and stop asking it."""
    from autoresearch_nb.frontends import launch, team

    return _tell(team.assign(launch.open_run(run), id, to, by), json)


def export_questions(
    run: Folder,
    /,
    *,
    to: Annotated[str | None, Parameter(help="Whose questions. Default: all that are open.")] = None,
    out: Annotated[str | None, Parameter(help="A .html or .md file, or just html or md. Default: html.")] = None,
    json: Json = False,
) -> int:
    """Write a person's open questions as a form that needs no Jupyter."""
    from autoresearch_nb.frontends import launch, team

    path = team.export_questions(launch.open_run(run), to, out)
    print(json_module.dumps({"path": str(path)}) if json else path)
    return 0


def import_answers(
    run: Folder,
    path: Annotated[str, Parameter(help="The file that came back.")],
    /,
    *,
    by: By = None,
    json: Json = False,
) -> int:
    """Take in somebody's answers to a probe. Questions that they have left out stay open."""
    from autoresearch_nb.frontends import launch, team

    return _tell(team.import_answers(launch.open_run(run), path, by), json)


def update(run: Folder, /, *, json: Json = False) -> int:
    """Bring the stale stages of a chain up to date. Your edits and ticks are kept."""
    from autoresearch_nb.frontends import launch, team

    controller = launch.open_run(run)
    if not team.staleness(controller):
        print("Nothing is stale.", file=sys.stderr)
    stage = team.update(controller)
    print_result(stage, json)
    return stage.stages()[-1].status.exit_code


def _tell(probe: Controller, as_json: bool) -> int:
    """Of the probe, wherever its chain has got to. Questions that are still open are no failure."""
    from autoresearch_nb._util.markup import printable
    from autoresearch_nb.frontends.summary import summary

    driver = probe.driver
    needed = driver.report().tables["decisions"]
    if as_json:
        print_result(probe, True, decisions=needed.to_dict("records"))
    else:
        conflicts = {item.id for item in driver.items() if item.kind != "question"}
        lines = [f"To decide: {name} {text}" for name, text, _ in needed.to_numpy() if name in conflicts]
        stale = (note for stage in probe.stages()[1:] if (note := stage.driver.stale_note))
        print(printable("\n".join([summary(driver), *lines, *stale])))
    return probe.status.exit_code if probe.requests or probe.status is Status.ERROR else 0
