"""The functions that start a workflow or open a run. A workflow's function is made from its options."""

import inspect
import textwrap
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from typing import Any

from autoresearch_nb._util.errors import InputError
from autoresearch_nb._util.ipython import is_interactive_kernel
from autoresearch_nb.chain import commands
from autoresearch_nb.frontends import launch
from autoresearch_nb.frontends.selection import Call, Selection
from autoresearch_nb.registry import COMMANDS
from autoresearch_nb.run import Run

_KEYWORDS = {
    "out": "The run's folder. If it holds a run with the same options, that run goes on.",
    "answers": "A YAML file of answers by question id, or a filled-in table of questions.",
    "fresh": "In a notebook, start a new run even if there is one with these options.",
    "wait": "False works in the background, and True waits. By default only slow work in JupyterLab does not wait.",
}
_DETACH = {"detach": "Run in a process of its own, which outlives this one. It stays so until detach=False."}


def load(path: str | Path) -> Run:
    """Open a run's folder. Nothing is started or written."""
    return Run(Selection(launch.open_run(path)))


@cache
def workflow_function(name: str) -> Callable[..., Run]:
    options = commands.options_of(name)
    subject, own = options.subject, _KEYWORDS | (_DETACH if commands.can_detach(name) else {})

    def function(*first: Any, **given: Any) -> Run:
        if len(first) + (subject in given) > 1:
            raise TypeError(f"{name}() takes its {subject} once, and everything else by keyword.")
        keywords = {key: given.pop(key) for key in own if key in given}
        return _start(name, dict(zip([subject], first, strict=False)) | given, **keywords)

    described, parameter = options.descriptions() | own, inspect.Parameter
    kinds = dict.fromkeys(described, parameter.KEYWORD_ONLY) | {subject: parameter.POSITIONAL_OR_KEYWORD}
    parameters = [parameter(key, kinds[key], default=False if key == "fresh" else None) for key in kinds]
    function.__signature__ = inspect.Signature(parameters, return_annotation=Run)  # type: ignore[attr-defined]
    function.__module__, function.__name__, function.__qualname__ = __package__, name, name
    arguments = (
        textwrap.fill(f"{key}: {text}", 100, initial_indent=" " * 4, subsequent_indent=" " * 8)
        for key, text in described.items()
    )
    about = [COMMANDS[name], inspect.cleandoc(options.__doc__ or ""), "\n".join(["Args:", *arguments])]
    function.__doc__ = "\n\n".join(filter(None, about))
    return function


def _start(
    name: str,
    given: Mapping[str, Any],
    out: str | Path | None = None,
    answers: str | Path | None = None,
    fresh: bool = False,
    wait: bool | None = None,
    detach: bool | None = None,
) -> Run:
    (workflow, given), attended = commands.resolve(name, given), is_interactive_kernel()
    if detach and (key := next((key for key, value in given.items() if callable(value)), None)):
        raise InputError(f'{key}: a detached {name} cannot reach a function from here. Name it as "file.py:name".')
    options = launch.checked_options(workflow, given, attended=attended or bool(answers))
    call = Call(workflow, options, attended, launch.out_folder(out, options.repo), answers, fresh, wait, detach)
    run = Run(call.select())
    run._show_if_forgotten()
    return run
