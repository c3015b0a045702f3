"""The flags and the output that the commands share."""

from __future__ import annotations

import json as json_module
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

if TYPE_CHECKING:
    from autoresearch_nb.engine.controller import Controller

Folder = Annotated[Path, Parameter(help="The run's folder.")]
Json = Annotated[bool, Parameter(help="Print the result as one JSON object.")]
Answers = Annotated[Path | None, Parameter(help="Answers as YAML by question id, or as a filled-in table.")]
Out = Annotated[Path | None, Parameter(help="The run's folder. If it holds the same run, that run goes on.")]


def print_result(first: Controller, as_json: bool) -> None:
    """Of a chain, the stage that it has reached."""
    from autoresearch_nb.frontends.summary import as_text

    stages = first.stages()
    driver, form = stages[-1].driver, stages[-1].form
    if not as_json:
        places = (entry for stage in stages[:-1] for entry in (_place(stage), *_handed_off(stage)))
        earlier = [f"{place['workflow']}: {place['status']}, in {place['path']}" for place in places]
        print("\n".join([*earlier, as_text(stages[-1:])]))
        return
    result = {
        **_place(stages[-1]),
        "reason": stages[-1].stuck or driver.info().reason,
        **driver.report().figures,
        "questions": [question.model_dump(mode="json") for question in form.questions] if form else [],
        "stages": [entry for stage in stages for entry in (_place(stage), *_handed_off(stage))],
    }
    print(json_module.dumps(result))


def _place(stage: Controller) -> dict[str, str | None]:
    driver = stage.driver
    path = str(driver.folder) if driver.folder else None
    return {"workflow": driver.workflow.name, "status": driver.info().status, "path": path}


def _handed_off(stage: Controller) -> list[dict[str, str | None]]:
    from autoresearch_nb.chain import handoff_writer, route

    driver = stage.driver
    names = route.after(driver.workflow, driver.history.state).handed_off if stage.status.finished else []
    files = {name: str((driver.folder or Path()) / handoff_writer.file_of(name)) for name in names}
    return [{"workflow": name, "status": "HANDED_OFF", "path": path} for name, path in files.items()]
