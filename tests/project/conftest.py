import subprocess
from collections.abc import Callable
from pathlib import Path
from textwrap import dedent

import pytest


@pytest.fixture
def write_project(tmp_path: Path) -> Callable[[dict[str, str | bytes]], Path]:
    """Writes files into one project folder, and returns that folder."""
    root = tmp_path / "project"
    root.mkdir()

    def write(files: dict[str, str | bytes]) -> Path:
        for name, content in files.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_bytes(content if isinstance(content, bytes) else dedent(content).lstrip("\n").encode())
        return root

    return write


@pytest.fixture
def commit_all() -> Callable[[Path, str], None]:
    def commit(root: Path, subject: str) -> None:
        settings = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"]
        for arguments in (["init", "-q"], ["add", "-A"], ["commit", "-qm", subject]):
            subprocess.run(["git", *settings, *arguments], cwd=root, check=True)

    return commit
