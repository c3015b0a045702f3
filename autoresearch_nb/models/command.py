"""A model behind a command that takes a prompt on stdin, with presets for three coding agents."""

import json
import os
import re
import shlex
import shutil
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel

from autoresearch_nb._util.errors import InputError, RunError
from autoresearch_nb._util.text import shorten
from autoresearch_nb.compute import processes
from autoresearch_nb.models.exchange import ATTEMPTS, Completion, Exchange, ModelError, timeout, too_slow

# Gemini's plan mode is no substitute: with nobody to ask, the model may leave it and then use every tool.
_NO_TOOLS = '[[rule]]\ntoolName = "*"\ndecision = "deny"\npriority = 999\n'


def _from_claude(output: str) -> Completion:
    result = json.loads(output)
    if result.get("is_error"):
        raise RunError(result.get("result") or result["subtype"])
    tokens = sum(count for name, count in result.get("usage", {}).items() if name.endswith("_tokens"))
    return Completion(result["result"], tokens, result.get("total_cost_usd"))


def _from_codex(output: str) -> Completion:
    text, tokens = "", 0
    for event in (json.loads(line) for line in output.splitlines() if line.startswith("{")):
        if event["type"] == "turn.failed":
            raise RunError(event["error"]["message"])
        if event["type"] == "item.completed" and event["item"]["type"] == "agent_message":
            text = event["item"]["text"]
        elif event["type"] == "turn.completed":
            tokens += event["usage"]["input_tokens"] + event["usage"]["output_tokens"]
    return Completion(text, tokens)


def _from_gemini(output: str) -> Completion:
    result = json.loads(output)
    if result.get("error"):
        raise RunError(result["error"]["message"])
    models = result.get("stats", {}).get("models", {})
    return Completion(result["response"], sum(model["tokens"]["total"] for model in models.values()))


@dataclass(frozen=True)
class Preset:
    judging: str
    """The arguments with which it can change nothing."""
    editing: str
    """Those with which it can edit the files of its folder, and do no more."""
    read: Callable[[str], Completion]


PRESETS = {
    "claude": Preset(
        "--print --output-format json --no-session-persistence --strict-mcp-config --tools ''",
        "--print --output-format json --no-session-persistence --permission-mode acceptEdits",
        _from_claude,
    ),
    "codex": Preset(
        "exec --json --sandbox read-only --skip-git-repo-check --ephemeral",
        "exec --json --sandbox workspace-write --ephemeral",
        _from_codex,
    ),
    "gemini": Preset(
        "--output-format json --skip-trust --approval-mode default --policy no-tools.toml",
        "--output-format json --skip-trust --approval-mode auto_edit",
        _from_gemini,
    ),
}


def preset_for(command: str) -> Preset | None:
    """With any argument but --model, a command is run as it is typed."""
    match = re.fullmatch(r"(\w+)( --model[ =]\S+)?", command)
    return PRESETS.get(match[1]) if match else None


def editing_command(command: str) -> str:
    name, _, rest = command.partition(" ")
    return f"{name} {preset.editing} {rest}" if (preset := preset_for(command)) else command


def read_outcome(preset: Preset | None, outcome: processes.CommandResult) -> Completion:
    """Raises `ModelError`, in the agent's own words, if it failed."""
    said = " ".join((outcome.stderr.strip() or outcome.stdout.strip()).splitlines()[-6:])
    try:
        completion = preset.read(outcome.stdout) if preset else Completion(outcome.stdout)
    except RunError as error:
        said = str(error)
    except (ValueError, LookupError, TypeError, AttributeError):
        said = said if outcome.code else f"its output is not in the expected form: {said}"
    else:
        if outcome.code == 0:
            return completion
    raise ModelError(f"failed (exit {outcome.code}: {shorten(said, 300) or 'no output'})", ". Mend that, then resume")


class CommandModel:
    def __init__(self, command: str) -> None:
        self._command = command
        try:
            words = [word for word in shlex.split(command) if not re.match(r"\w+=", word)]
        except ValueError as error:
            raise InputError(f"model: the command {command!r} cannot be read ({error}). Mend its quotes.") from None
        if not words or not shutil.which(os.path.expanduser(words[0])):  # noqa: PTH111 - a Path would drop "./"
            raise InputError(
                f"model: {command!r} is not a command that is installed. Give provider:name (such as ollama:qwen3), "
                f"a server's URL, one of {', '.join(PRESETS)}, or a command that reads a prompt from stdin."
            )
        self._preset = preset_for(command)
        self._words = words

    def __call__(self, exchange: Exchange) -> BaseModel | None:
        for _ in range(ATTEMPTS):
            exchange.budget.permit()
            prompt = f"{exchange.prompt}\n\n{exchange.feedback}".rstrip()
            if reply := exchange.accept(self.complete(prompt, exchange.check_stop)):
                return reply
        return None

    def complete(self, prompt: str, check_stop: Callable[[], None]) -> Completion:
        if self._preset is None:
            outcome = processes.run(self._command, stdin=prompt, timeout=timeout(), check_stop=check_stop)
        else:
            command = [self._words[0], *shlex.split(self._preset.judging), *self._words[1:]]
            # In an empty folder, all that it is given of the project is the redacted prompt.
            with tempfile.TemporaryDirectory() as folder:
                Path(folder, "no-tools.toml").write_text(_NO_TOOLS)
                outcome = processes.run(
                    command, cwd=Path(folder), stdin=prompt, timeout=timeout(), check_stop=check_stop
                )
        if outcome.code is None:
            raise too_slow()
        return read_outcome(self._preset, outcome)
