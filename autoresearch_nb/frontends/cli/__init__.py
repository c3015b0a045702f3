"""The `autoresearch-nb` command. It imports a workflow only when one is named, so that `--help` is quick."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from importlib import metadata
from typing import NoReturn

from cyclopts import App, CycloptsError, Parameter

from autoresearch_nb._util.errors import AutoresearchError, InputError
from autoresearch_nb.engine.status import Status
from autoresearch_nb.frontends.cli import streams
from autoresearch_nb.frontends.cli.agents import mcp, skill
from autoresearch_nb.frontends.cli.doctor import doctor
from autoresearch_nb.frontends.cli.lab import lab
from autoresearch_nb.frontends.cli.runs import (
    apply,
    remeasure,
    reproduce,
    resume,
    runs,
    steer,
    stop,
    undo,
    workflow_command,
)
from autoresearch_nb.frontends.cli.show import show
from autoresearch_nb.frontends.cli.spec import check, compare, map_command, tickets
from autoresearch_nb.frontends.cli.team import assign, export_questions, import_answers, revise, update
from autoresearch_nb.registry import COMMANDS

_BAD_INPUT = 2
_BATCH = "Run a notebook for each row of a table. Running it again does only what is missing, failed or changed."
# As the autoresearch skill for coding agents spells them.
_CONVERGE_SPELLINGS = {"--doc": [], "--review-skill": ["--review"], "--comprehensive": ["--depth", "comprehensive"]}


def _app(arguments: Sequence[str]) -> App:
    app = App(
        name="autoresearch-nb",
        help="Pin down what you want, then improve one number.",
        version=lambda: metadata.version("autoresearch-nb"),
        default_parameter=Parameter(negative=(), show_default=False),
        help_format="plaintext",
        result_action="return_value",
    )
    for name, description in COMMANDS.items():
        app.command(workflow_command(name) if name in arguments[:1] else lambda: 0, name=name, help=description)
    for command in (lab, runs, resume, remeasure, steer, stop, apply, undo, show, reproduce, mcp, skill):
        app.command(command)
    for change in (revise, assign, export_questions, import_answers, update):
        app.command(change)
    app.command("autoresearch_nb.frontends.cli.batch:batch", name="batch", help=_BATCH)  # imported only when named
    app.command(check)
    app.command(compare)
    app.command(tickets)
    app.command(map_command, name="map")
    app.command(doctor)
    return app


def run_command(arguments: Sequence[str]) -> int:
    if "converge" in arguments[:1]:
        arguments = [word for given in arguments for word in _CONVERGE_SPELLINGS.get(given, [given])]
    try:
        return _app(arguments)(list(arguments), exit_on_error=False, print_error=False) or 0
    except CycloptsError as error:
        message, code = f"{' '.join(str(error).split())} See autoresearch-nb --help.", _BAD_INPUT
    except AutoresearchError as error:
        message, code = str(error), _BAD_INPUT if isinstance(error, InputError) else Status.ERROR.exit_code
    print(f"autoresearch-nb: {' '.join(message.splitlines())}", file=sys.stderr)
    return code


def main() -> NoReturn:
    streams.make_forgiving()
    code = run_command(sys.argv[1:])
    if cause := streams.lost_output():
        print(f"autoresearch-nb: Cannot print the result: {cause}. Send it elsewhere.", file=sys.stderr)
        code = Status.ERROR.exit_code
    sys.exit(code)
