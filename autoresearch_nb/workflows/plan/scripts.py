"""A verify script that a model wrote: the screen for it, and its way into the project.

In a language other than shell, only the quoted strings are screened.
"""

import os
from collections.abc import Mapping
from pathlib import Path

from autoresearch_nb._util.disk import write_atomically
from autoresearch_nb.experiment.command_safety import SafetyReport, check_script
from autoresearch_nb.experiment.config import Config
from autoresearch_nb.workflows.plan.records import Script


def screen(script: Script, settings: Config) -> SafetyReport:
    return check_script(script.name, script.text, settings.repo, settings.goal or "")


def is_free(root: Path, script: Script, written: Mapping[str, str]) -> bool:
    """Whether writing it would lose nothing: there is no such file, or it holds a text that the model wrote."""
    path = root / script.name
    if not os.path.lexists(path):
        return True
    ours = [text.encode() for text in (script.text, written.get(script.name)) if text]
    return path.is_file() and not path.is_symlink() and path.read_bytes() in ours


def add(root: Path, script: Script, written: Mapping[str, str]) -> bool:
    """False if the name has been taken meanwhile. It is safe to do twice."""
    path, data = root / script.name, script.text.encode()
    if not is_free(root, script, written):
        return False
    if path.exists():
        return path.read_bytes() == data or write_atomically(path, data, only_over=written[script.name].encode())
    file = path.open("xb")
    try:
        with file:
            file.write(data)
    except OSError:
        path.unlink()
        raise
    return True
