"""Three coding agents: how each is started, who pays for it, and how its output is read.

The arguments are those of claude 2.1.358, codex 0.177.3 and gemini 0.72.0. They are tested with stand-ins, and not with
an account.
"""

import json
import os
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from autoresearch_nb._util.errors import RunError
from autoresearch_nb.models.replies import Completion

# Gemini's plan mode is no substitute: with nobody to ask, the model may leave it and then use every tool.
_NO_TOOLS = '[[rule]]\ntoolName = "*"\ndecision = "deny"\npriority = 998\n'
_READING_TOOLS = (
    '[[rule]]\ntoolName = ["glob", "grep_search", "list_directory", "read_file", "read_many_files"]\n'
    'decision = "allow"\npriority = 999\n'
)


def _values(output: str) -> Iterator[Any]:
    """The JSON values that start a line. A wrapper or an updater may print words around them."""
    decoder, end = json.JSONDecoder(), 0
    for start in re.finditer(r"(?m)^[{\[]", output):
        if start.start() >= end:
            try:
                value, end = decoder.raw_decode(output, start.start())
            except ValueError:
                continue
            yield from value if isinstance(value, list) else [value]


def _from_claude(output: str) -> Completion:
    """With its verbose setting, it prints every message of the session."""
    result = [value for value in _values(output) if value.get("type", "result") == "result"][-1]
    if result.get("is_error"):
        raise RunError(result.get("result") or result["subtype"])
    tokens = sum(count for name, count in result.get("usage", {}).items() if name.endswith("_tokens"))
    return Completion(result["result"], tokens, result.get("total_cost_usd"))


def _from_codex(output: str) -> Completion:
    text, tokens = "", 0
    for event in _values(output):
        if event["type"] == "turn.failed":
            raise RunError(event["error"]["message"])
        if event["type"] == "item.completed" and event["item"]["type"] == "agent_message":
            text = event["item"]["text"]
        elif event["type"] == "turn.completed":
            tokens += event["usage"]["input_tokens"] + event["usage"]["output_tokens"]
    return Completion(text, tokens)


def _from_gemini(output: str) -> Completion:
    *_, result = _values(output)
    if result.get("error"):
        raise RunError(result["error"]["message"])
    models = result.get("stats", {}).get("models", {})
    return Completion(result["response"], sum(model["tokens"]["total"] for model in models.values()))


def _claude_folder(empty: Path, project: Path | None) -> Path:
    return project or empty


def _codex_folder(empty: Path, project: Path | None) -> Path:
    """In a project that it trusts, it would start that project's MCP servers. Its sandbox can read any folder."""
    return empty


def _gemini_folder(empty: Path, project: Path | None) -> Path:
    """It runs only in a folder that it trusts, whose hooks it then runs. So the project is a second folder."""
    (empty / "policy.toml").write_text(_NO_TOOLS + (_READING_TOOLS if project else ""))
    if project:  # --include-directories would split the path at a comma
        (empty / ".gemini").mkdir()
        (empty / ".gemini/settings.json").write_text(json.dumps({"context": {"includeDirectories": [str(project)]}}))
    return empty


@dataclass(frozen=True)
class Preset:
    judging: str
    """The arguments with which it can change nothing."""
    reading: str
    """Those with which it can read the project too, whose hooks and settings do not count."""
    editing: str
    """Those with which it can edit the files of its folder, and do no more."""
    folder: Callable[[Path, Path | None], Path]
    """Where it runs when it changes nothing, given an empty folder and the project that it may read."""
    read: Callable[[str], Completion]
    key: str
    """The variable that holds a key which it would use."""
    with_key: str = "bills {key}, and not its own login"

    @property
    def billing(self) -> str:
        return self.with_key.format(key=self.key) if os.environ.get(self.key) else "uses its own login"


_CLAUDE = "--print --output-format json --no-session-persistence"
_CODEX = "exec --json --sandbox read-only --skip-git-repo-check --ephemeral"
_GEMINI = "--output-format json --skip-trust --approval-mode"
PRESETS = {
    "claude": Preset(
        judging=f"{_CLAUDE} --strict-mcp-config --tools ''",
        reading=f"{_CLAUDE} --strict-mcp-config --setting-sources user --safe-mode --permission-mode dontAsk "
        "--tools Read,Grep,Glob",
        editing=f"{_CLAUDE} --permission-mode acceptEdits",
        folder=_claude_folder,
        read=_from_claude,
        key="ANTHROPIC_API_KEY",
    ),
    "codex": Preset(
        judging=_CODEX,
        reading=_CODEX,
        editing="exec --json --sandbox workspace-write --ephemeral",
        folder=_codex_folder,
        read=_from_codex,
        key="CODEX_API_KEY",
    ),
    "gemini": Preset(
        judging=f"{_GEMINI} default --policy policy.toml",
        reading=f"{_GEMINI} default --policy policy.toml",
        editing=f"{_GEMINI} auto_edit",
        folder=_gemini_folder,
        read=_from_gemini,
        key="GEMINI_API_KEY",
        with_key="bills {key}, unless its settings choose a login",
    ),
}


def preset_for(command: str) -> Preset | None:
    """With any argument but --model, a command is run as it is typed."""
    match = re.fullmatch(r"(\w+)( --model[ =]\S+)?", command)
    return PRESETS.get(match[1]) if match else None
