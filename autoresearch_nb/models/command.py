"""A model behind a command that takes a prompt on stdin.

It prints JSON that fits the schema in the prompt. To read the project it prints this, and is run again with the
results:

    {"tool_calls": [{"tool": "read", "arguments": {"path": "app.py"}}]}
"""

import os
import re
import shlex
import shutil
import subprocess
import tempfile
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from pydantic import BaseModel

from autoresearch_nb._util.errors import InputError, RunError
from autoresearch_nb._util.text import shorten
from autoresearch_nb.compute import processes
from autoresearch_nb.models import tools
from autoresearch_nb.models.exchange import Exchange, ModelError, timeout, too_slow
from autoresearch_nb.models.presets import PRESETS, Preset, preset_for
from autoresearch_nb.models.replies import Completion

_READING_SECONDS = 1800  # an agent does all of its reading within one call
_CANNOT_START = (126, 127)  # as a shell says it
_join = shlex.join if os.name == "posix" else subprocess.list2cmdline


def run_editing(run: Callable[[str], processes.CommandResult], command: str) -> processes.CommandResult:
    """Runs an agent so that it may edit the files of its folder."""
    name, _, rest = command.partition(" ")
    preset = preset_for(command)
    return _with_whole_output(run, f"{name} {preset.editing} {rest}") if preset else run(command)


def _with_whole_output(run: Callable[[str], processes.CommandResult], command: str) -> processes.CommandResult:
    """Of long output a process keeps only the two ends, and an agent's JSON cannot be read in part."""
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "output")
        output.touch()
        outcome = run(f"{command} > {_join([str(output)])}")
        return replace(outcome, stdout=output.read_bytes().decode(errors="replace"))


def read_outcome(preset: Preset | None, outcome: processes.CommandResult) -> Completion:
    """Raises `ModelError`, in the agent's own words, if it failed."""
    said = " ".join((outcome.stderr.strip() or outcome.stdout.strip()).split("\n")[-6:])
    try:
        completion = preset.read(outcome.stdout) if preset else Completion(outcome.stdout)
    except RunError as error:
        said = str(error)
    except (ValueError, LookupError, TypeError, AttributeError):
        said = said if outcome.code else f"its output is not in the expected form: {said}"
    else:
        if outcome.code == 0:
            return completion
    cause = f"failed (exit {outcome.code}: {shorten(said, 300) or 'no output'})"
    raise ModelError(cause, ". Mend that, then resume", may_pass=outcome.code not in _CANNOT_START)


class CommandModel:
    def __init__(self, command: str) -> None:
        self._command = command
        try:
            words = [word for word in shlex.split(command) if not re.match(r"\w+=", word)]
        except ValueError as error:
            raise InputError(f"model: the command {command!r} cannot be read ({error}). Mend its quotes.") from None
        found = words and shutil.which(os.path.expanduser(words[0]))  # noqa: PTH111 - a Path would drop "./"
        if not found:
            raise InputError(
                f"model: {command!r} is not a command that is installed. Give provider:name (such as ollama:qwen3), "
                f"a server's URL, one of {', '.join(PRESETS)}, or a command that reads a prompt from stdin."
            )
        self._preset = preset_for(command)
        self._program, self._arguments = str(Path(found).absolute()), words[1:]

    def __call__(self, exchange: Exchange) -> BaseModel | None:
        project = exchange.request.project
        while exchange.has_tries:
            may_look = exchange.may_look()
            prompt = exchange.text(tools.PROTOCOL if may_look else "")
            exchange.permit()
            completion = self.complete(prompt, exchange.check_stop, project.root if project else None)
            exchange.pay(completion, prompt)
            if calls := exchange.calls_in(completion) if may_look else []:
                for call in calls:
                    exchange.look(call.tool, call.arguments)
            elif reply := exchange.accept(completion):
                return reply
        return None

    def complete(self, prompt: str, check_stop: Callable[[], None], project: Path | None = None) -> Completion:
        preset = self._preset
        seconds = timeout(_READING_SECONDS) if preset and project else timeout()
        run = partial(processes.run, stdin=prompt, timeout=seconds, check_stop=check_stop)
        if preset is None:
            outcome = run(self._command)
        else:
            arguments = shlex.split(preset.reading if project else preset.judging)
            with tempfile.TemporaryDirectory() as empty:
                run = partial(run, cwd=preset.folder(Path(empty), project))
                outcome = _with_whole_output(run, _join([self._program, *arguments, *self._arguments]))
        if outcome.code is None:
            raise too_slow(seconds)
        return read_outcome(preset, outcome)
