"""Reads a traceback or a checker's output: its places in the project, and its error."""

import re
from collections.abc import Collection
from pathlib import Path

from autoresearch_nb.engine.forms import Evidence
from autoresearch_nb.project.facts import cite
from autoresearch_nb.project.files import role
from autoresearch_nb.project.parsing import read

_PLACE = re.compile(r"""File "([^"\n]+)", line (\d+)|(?<![^\s(\[])([^\s()\[\]"]{1,300}\.[A-Za-z]+)[:(](\d+)""")
_ASIDE = re.compile(r"(?m)^(?:=+ warnings summary|-+ Captured )")  # pytest's, after the traceback
_RAISED = re.compile(r"(?m)^Traceback \(most recent call last\):\r?\n(?: .*\n)+(\w.*)")
_ERROR = re.compile(r"(?m)^(?:E +)?((?:[\w.]*(?:Error|Exception)\b|panic: ).*)")
_INSTALLED = re.compile(r".*/(?:site-packages|dist-packages|node_modules|lib/python[\d.]+)/", re.IGNORECASE)
_INCIDENTAL = re.compile(r"(?:line |:)\d+|0x[0-9a-f]+|[\d.]+ ?(?:m?s|seconds)\b")
_MOST_FRAMES = 12


def frames_in(text: str, root: Path, paths: Collection[str], *, is_traceback: bool = True) -> list[Evidence]:
    """The innermost first, and the source before tests. The text may come from another machine."""
    matches = list(_PLACE.finditer(_ASIDE.split(text)[0]))
    places = [((match[1] or match[3]).replace("\\", "/"), int(match[2] or match[4])) for match in matches]
    if is_traceback and any(name.endswith(".py") for name, _ in places):
        places.reverse()  # only Python prints the innermost last
    frames = []
    for name, line in list(dict.fromkeys(places))[:200]:
        if (path := _project_path(name, paths)) and 0 < line <= len(lines := read(root, path).lines):
            frames.append(cite(path, line, lines[line - 1]))
    return sorted(dict.fromkeys(frames), key=lambda at: role(at.path) == "test")[:_MOST_FRAMES]


def _project_path(name: str, paths: Collection[str]) -> str | None:
    # A library's utils.py is not the project's, but the project itself may have been installed.
    parts = _INSTALLED.sub("", name).split("/")
    endings = ["/".join(parts[start:]) for start in range(1 if _INSTALLED.match(name) else len(parts))]
    if exact := next((path for end in endings for path in (end, f"src/{end}") if path in paths), None):
        return exact
    named = [path for path in paths if path.endswith(f"/{name}")]  # Java and Go give a bare name
    return named[0] if len(named) == 1 else None


def error_in(output: str) -> str:
    """The line that names the error, if there is one."""
    text = _ASIDE.split(output)[0]
    named = _RAISED.findall(text) or _ERROR.findall(text) or re.findall(r"(?m)^E +(\S.*)", text)[:1]
    return str(named[-1]).strip() if named else ""


def kind_of(output: str) -> str:
    """Such as KeyError. It tells one failure from another, whatever the values in its message."""
    kind = re.match(r"[\w.]+(?=:|$)", error_in(output).replace("assert ", "AssertionError: ", 1))
    return kind[0].rpartition(".")[2] if kind else ""


def gist_of(output: str) -> str:
    """What two runs share if they fail for one reason. A bare AssertionError says too little to go by."""
    error = error_in(output)
    return _INCIDENTAL.sub("", error if " " in error else output)
