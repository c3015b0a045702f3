"""The flags and the output that the commands share."""

from __future__ import annotations

import json as json_module
import shlex
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

if TYPE_CHECKING:
    from autoresearch_nb.engine.controller import Controller

Folder = Annotated[Path, Parameter(help="The run's folder.")]
Json = Annotated[bool, Parameter(help="Print the result as one JSON object.")]
Answers = Annotated[Path | None, Parameter(help="Answers as YAML by question id, or as a filled-in table.")]
By = Annotated[str | None, Parameter(help="Whose words these are. Default: the name in git's config.")]
Out = Annotated[Path | None, Parameter(help="The run's folder. If it holds the same run, that run goes on.")]


def print_result(first: Controller, as_json: bool, **more: object) -> None:
    """Of a chain, the stage that it has reached."""
    from autoresearch_nb.frontends import team
    from autoresearch_nb.frontends.launch import stages_before
    from autoresearch_nb.frontends.summary import as_text

    stages = [*stages_before(first), *first.stages()]
    last = stages[-1]
    if not as_json:
        places = (place for stage in stages[:-1] for place in _places(stage))
        earlier = [f"{place['workflow']}: {place['status']}, in {place['path']}" for place in places]
        earlier += (notice for stage in stages[:-1] if stage.driver.workflow.items for notice in stage.driver.notices)
        failed = [f"{name}: {why}" for name, why in failed_gates(first).items() if name != last.driver.workflow.name]
        print("\n".join([*earlier, *failed, as_text([last])]))
        return
    report = last.driver.report()
    result: dict[str, object] = {
        **_places(last)[0],
        "reason": last.stuck or last.driver.info().reason,
        **report.figures,
        "notes": report.notes,
        **_result(stages),
        "questions": [question.model_dump(mode="json") for question in last.form.questions] if last.form else [],
        "requests": [asdict(request) for request in last.requests],
        "stages": [place for stage in stages for place in _places(stage)],
    }
    if stale := team.staleness(first):
        result["stale"] = stale
    if gates := failed_gates(first):
        result["failed_gates"] = gates
    print(json_module.dumps(result | more))


def failed_gates(first: Controller) -> dict[str, str]:
    """Why each finished stage of a chain fails its `fail_on`, by workflow."""
    drivers = (stage.driver for stage in first.stages() if stage.status.finished)
    return {driver.workflow.name: why for driver in drivers if (why := driver.history.state.failed_gate)}


def _result(stages: list[Controller]) -> dict[str, str]:
    """Where the code of the last stage that has improved any is, and the commands that show and take it."""
    for driver in (stage.driver for stage in reversed(stages)):
        if driver.folder and (code := driver.workflow.improved_code(driver.history.state, driver.folder)):
            apply = shlex.join(["autoresearch-nb", "apply", str(driver.folder)])
            return {"branch": code.branch, "diff_command": f"{apply} --dry-run", "apply_command": apply}
    return {}


def _places(stage: Controller) -> list[dict[str, str | None]]:
    """Where a stage is, and then each file that it has handed off."""
    from autoresearch_nb.chain import handoff_writer, route

    driver = stage.driver
    places = [(driver.workflow.name, str(driver.info().status), driver.folder)]
    for name in route.after(driver.workflow, driver.history.state).handed_off if stage.status.finished else []:
        places.append((name, "HANDED_OFF", (driver.folder or Path()) / handoff_writer.file_of(name)))
    return [{"workflow": name, "status": status, "path": str(path) if path else None} for name, status, path in places]
