"""The flags and the output that the commands share."""

from __future__ import annotations

import json as json_module
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

if TYPE_CHECKING:
    from autoresearch_nb.core.control import Controller

Folder = Annotated[Path, Parameter(help="The run's folder.")]
Json = Annotated[bool, Parameter(help="Print the result as one JSON object.")]
Answers = Annotated[Path | None, Parameter(help="Answers as YAML by question id, or as a filled-in table.")]
Out = Annotated[Path | None, Parameter(help="The run's folder. If it holds the same run, that run goes on.")]


def print_result(controller: Controller, as_json: bool) -> None:
    from autoresearch_nb.ui.summary import summary

    driver = controller.driver
    if not as_json:
        print(summary(driver))
        return
    standing, form = driver.standing(), controller.form
    result = {
        "workflow": driver.workflow.name,
        "status": standing.status,
        "path": str(driver.folder) if driver.folder else None,
        "reason": standing.reason,
        **driver.report().figures,
        "questions": [question.model_dump(mode="json") for question in form.questions] if form else [],
    }
    print(json_module.dumps(result))
