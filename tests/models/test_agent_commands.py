import json
import os
import shlex
import sys

import pytest

from autoresearch_nb._util.errors import RunError
from autoresearch_nb.models.command import CommandModel

REPLY = '{"search": [], "read": [], "questions": [], "paragraph": ""}'
OUTPUTS = {
    "claude": json.dumps(
        {
            "result": REPLY,
            "is_error": False,
            "total_cost_usd": 0.25,
            "usage": {"input_tokens": 30, "cache_read_input_tokens": 5, "output_tokens": 7, "service_tier": "standard"},
        }
    ),
    "codex": "\n".join(
        map(
            json.dumps,
            [
                {"type": "turn.started"},
                {"type": "item.completed", "item": {"type": "agent_message", "text": REPLY}},
                {"type": "turn.completed", "usage": {"input_tokens": 35, "cached_input_tokens": 5, "output_tokens": 7}},
            ],
        )
    ),
    "gemini": json.dumps({"response": REPLY, "stats": {"models": {"any": {"tokens": {"total": 42}}}}}),
}


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Puts a stand-in for an agent on PATH. It notes how it was called, and prints what it is given."""
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")

    def stand_in(name, output, code=0):
        notes = tmp_path / "called.json"
        (tmp_path / name).write_text(
            f"#!{sys.executable}\nimport json, os, sys\n"
            f"json.dump([sys.argv[1:], sys.stdin.read(), os.listdir()], open({str(notes)!r}, 'w'))\n"
            f"print({output!r})\nsys.exit({code})\n"
        )
        (tmp_path / name).chmod(0o755)
        return lambda: json.loads(notes.read_text())

    return stand_in


@pytest.mark.parametrize(
    ("name", "restraint"),
    [("claude", "--tools ''"), ("codex", "--sandbox read-only"), ("gemini", "--policy no-tools.toml")],
)
def test_a_preset_is_read_only_sees_only_its_prompt_and_reports_its_use(install, name, restraint):
    called = install(name, OUTPUTS[name])
    completion = CommandModel(f"{name} --model small").complete("the prompt", lambda: None)
    arguments, prompt, files = called()
    assert (completion.text, completion.tokens, completion.cost) == (REPLY, 42, 0.25 if name == "claude" else None)
    assert (prompt, files, arguments[-2:]) == ("the prompt", ["no-tools.toml"], ["--model", "small"])
    assert restraint in shlex.join(arguments)


@pytest.mark.parametrize(
    ("name", "output", "code"),
    [
        ("claude", '{"is_error": true, "result": "Not logged in"}', 0),
        ("codex", '{"type": "turn.failed", "error": {"message": "Not logged in"}}', 1),
        ("gemini", "Not logged in", 41),
        ("other", "Not logged in", 1),
    ],
)
def test_an_agent_that_fails_is_quoted(install, name, output, code):
    install(name, output, code)
    with pytest.raises(RunError, match="Not logged in"):
        CommandModel(name).complete("the prompt", lambda: None)


def test_any_command_can_be_the_model(install, start):
    install("judge", f"Here it is: {REPLY}")
    run = start(model="judge --quiet", personas=3).finish()
    assert run.status.finished
    assert "Model use: about " in repr(run)
