"""Checks of what a user gives a workflow to start from."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from autoresearch_nb._util import limits, paths
from autoresearch_nb._util.disk import read_text
from autoresearch_nb._util.errors import InputError
from autoresearch_nb.engine.effects import Steps, ask
from autoresearch_nb.engine.forms import PASSES, Form, Question, Reply
from autoresearch_nb.offline.sentence_kinds import kind_of
from autoresearch_nb.project.files import check_repo, check_scope, in_scope, list_files

_LIKE_A_FILE = re.compile(r"(?i)\.(md|txt|rst|markdown|docx?|pdf)$|^\S*[/\\]\S*$|^\S+\.\w{1,8}$")


def check_subject(name: str, text: str | None, example: str, *, attended: bool = True) -> None:
    """A subject that is missing can be asked for, if somebody is there."""
    if text is None and not attended:
        raise InputError(f'{name}: there is none, and nobody to ask. Give one, such as "{example}".')
    if text is not None and not re.search(r"[^\W\d_]", text):
        raise InputError(f'{name}: it has no words. Give one such as "{example}".')


def check_project(repo: Path, scope: Sequence[str]) -> None:
    check_repo(repo)
    check_scope(repo, scope)
    if scope and not in_scope(repo, list_files(repo, scope), scope):
        raise InputError(f"scope: it leaves no file of {repo}. To leave some out, start with all, as in **,!tests/**")


def says_nothing(line: str) -> bool:
    """A question that was passed over, or a lone word that the fitted model takes for "there are none"."""
    return line.lower().rstrip(".") in PASSES or (line.rstrip(".").isalpha() and kind_of(line, None) == "nothing")


def ask_subject(key: str, name: str, question: str, example: str) -> Steps[str]:
    def check(reply: Reply) -> None:
        check_subject(name, "" if says_nothing(reply.given(name)) else reply.given(name), example)

    asked = Question(id=name, text=question, why=f"For example: {example}")
    return (yield from ask(Form(key=key, title=f"The {name}", questions=[asked]), check)).given(name)


def brief_text(brief: Any, repo: object = None, name: str = "brief") -> Any:
    """From a file, or as given. The text is what is stored, so that a run does not change when the file does."""
    is_one_line = isinstance(brief, str) and "\n" not in brief
    looks_like_a_file = is_one_line and len(brief) < 250 and _LIKE_A_FILE.search(brief)
    if looks_like_a_file or (is_one_line and paths.existing(brief, repo, os.path.isfile)):
        brief = Path(brief)
    text = read_text(paths.find(brief, name, repo), name) if isinstance(brief, Path) else brief
    if isinstance(text, str):
        what = f"The {name} {brief}" if isinstance(brief, Path) else f"The {name}"
        limits.check_length(text, limits.BRIEF_CHARACTERS, what, "Keep the part that bears on the topic.")
    return text
