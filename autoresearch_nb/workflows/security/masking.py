"""Shows code without the secrets that no pattern knows."""

import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from autoresearch_nb.engine.forms import Evidence
from autoresearch_nb.engine.issues import Issue
from autoresearch_nb.project.files import read_unredacted
from autoresearch_nb.project.secrets import PLACEHOLDER, redact

_STRING = re.compile(r"""(["'])((?:\\.?|(?!\1)[^\\])*)(?:\1|$)""")
_SET_TO_EMPTY = re.compile(r"""([^"'=]*[=:]\s*b?(?:""|'')[,;)]*)\s*(?:(?:#|//).*)?""")
_PYTHON_TEXT = re.compile(r"""(?s)#[^\n]*|("{3}|'{3})(.*?)(?:\1|\Z)|(["'])((?:\\.|(?!\3)[^\\\n])*)\3?""")
_BEFORE, _AFTER = 8, 3


def masked(at: Evidence) -> Evidence:
    """For a line that is known to hold a secret, in whatever form. That it is empty is no secret, but the finding."""
    if empty := _SET_TO_EMPTY.fullmatch(at.quote):
        quote = empty[1]
    elif any(text for _, text in _STRING.findall(at.quote)):
        quote = _STRING.sub(lambda found: f"{found[1]}{PLACEHOLDER}{found[1]}" if found[2] else found[0], at.quote)
    else:
        quote = re.sub(r"([=:]\s*|\s)\S.*", rf"\1{PLACEHOLDER}", at.quote)
    return at.model_copy(update={"quote": quote})


def _hollow(found: re.Match[str]) -> str:
    mark, text = found[1] or found[3], found[2] or found[4] or ""
    return f"{mark}{'…' * bool(text)}{mark}" + "\n" * text.count("\n") if mark else ""


def excerpts(root: Path, issues: Iterable[Issue]) -> dict[str, str]:
    """The lines around each match in Python code. They are stored, so strings are emptied and comments left out."""
    lines_of = cache(lambda path: _PYTHON_TEXT.sub(_hollow, redact(read_unredacted(root, path))).split("\n"))
    found = {}
    for issue in issues:
        if issue.at and issue.is_open and issue.tags["source"] in ("ruff", "bandit"):
            start = max(0, issue.at.line - 1 - _BEFORE)
            near = enumerate(lines_of(issue.at.path)[start : issue.at.line + _AFTER], start + 1)
            found[issue.location] = "\n".join(f"{n}: {line.rstrip()[:160]}" for n, line in near if line.strip())
    return found
