"""Describes and makes a run of any workflow, from its options."""

from collections.abc import Mapping
from datetime import datetime
from inspect import cleandoc
from typing import Any

from autoresearch_nb._util.errors import InputError, suggest
from autoresearch_nb.chain import commands
from autoresearch_nb.engine.controller import Controller
from autoresearch_nb.engine.folders import make_run_folder
from autoresearch_nb.engine.model_calls import CALLER
from autoresearch_nb.engine.options import only_given
from autoresearch_nb.frontends import launch
from autoresearch_nb.frontends.mcp import folder as served
from autoresearch_nb.registry import COMMANDS

_DIFFERENT_HERE = {
    "repo": "The project's folder. Default: the one that is served.",
    "model": f"Default: {CALLER}, which is you. none uses no model, and any other needs the person's consent.",
    "out": "The run's folder. If it holds a run with the same options, that run goes on.",
}


def _descriptions(name: str) -> dict[str, str]:
    if name not in COMMANDS:
        raise InputError(f"There is no workflow {name!r}. {suggest(name, COMMANDS)}")
    return commands.options_of(name).descriptions() | _DIFFERENT_HERE


def describe(name: str) -> dict[str, Any]:
    described, options = _descriptions(name), commands.options_of(name)
    fields = options.model_fields
    return {
        "about": " ".join([COMMANDS[name], *cleandoc(options.__doc__ or "").split()]),
        "subject": options.subject,
        "options": {
            key: text + " A list." * (key in fields and isinstance(fields[key].default, list))
            for key, text in described.items()
        },
    }


def run_for(name: str, given: Mapping[str, Any]) -> Controller:
    """The run that `out` holds, or a new one. That has its place at once, so that it can be named and polled."""
    known = _descriptions(name)
    if unknown := [key for key in given if key not in known]:
        raise InputError(f"{name} has no option {unknown[0]!r}. {suggest(unknown[0], known)}")
    values = {"model": CALLER} | only_given(given)
    out = served.located(str(values.pop("out")), "run folder") if "out" in values else None
    served.check_values(values, served.located(str(values.get("repo", ".")), "repo"))
    workflow, resolved = commands.resolve(name, values)
    options = launch.checked_options(workflow, resolved, attended=False, by_agent=True)
    controller = launch.run_in(out, workflow, options)
    if controller:
        served.check_run(controller.driver)
        launch.adjust(controller, options)
        return controller
    controller = launch.new_run(workflow, options, out)
    driver = controller.driver
    served.check_run(driver)
    if out is None:
        title = driver.history.state.name or getattr(options, options.subject) or name
        driver.out = make_run_folder(options.repo / workflow.name, str(title), datetime.now())
    return controller
