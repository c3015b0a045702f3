import os
import subprocess

import pytest


@pytest.fixture
def ready(project, tmp_path, monkeypatch):
    """A branch with one commit, a bare remote beside it, and stand-ins for every program that could publish."""
    programs, project.calls = tmp_path / "bin", tmp_path / "calls"
    programs.mkdir()
    project.calls.touch()
    for name in ("gh", "uv", "twine", "npm", "cargo", "pip-audit"):
        (programs / name).write_text(f'#!/bin/sh\necho "{name} $*" >> "{project.calls}"\n')
        (programs / name).chmod(0o755)
    monkeypatch.setenv("PATH", f"{programs}{os.pathsep}{os.environ['PATH']}")
    subprocess.run(["git", "init", "-q", "--bare", "-b", "main", tmp_path / "remote.git"], check=True)
    project.git("remote", "add", "origin", "../remote.git")
    project.git("push", "-q", "origin", "main")
    project.git("checkout", "-qb", "feature")
    project.remote = lambda: dict(line.split("\t")[::-1] for line in project.git("ls-remote", "--refs").splitlines())
    return project.write({"app.py": "def run():\n    return 1\n"}, commit=True)
