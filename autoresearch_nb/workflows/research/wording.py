"""The kinds of question, their wording, and the templates for prompts and pages."""

from functools import cache
from typing import Any

from autoresearch_nb.core.markup import printable
from autoresearch_nb.text.templates import Templates
from autoresearch_nb.text.words import load_data


@cache
def table(name: str) -> dict[str, Any]:
    return dict(load_data(__package__, "texts/questions.yml")[name])


def _line(text: object) -> str:
    """For an indented block, which nothing within one line can end."""
    return " ".join(printable(str(text)).split())


render = Templates(__package__, "texts", line=_line).text
