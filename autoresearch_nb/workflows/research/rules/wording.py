"""The kinds of question, their wording, and the templates for prompts and pages."""

from functools import cache
from typing import Any

from autoresearch_nb._util.markup import printable
from autoresearch_nb._util.safe_load import load_data
from autoresearch_nb.workflows._shared.templates import Templates


@cache
def table(name: str) -> dict[str, Any]:
    return dict(load_data(__package__, "questions.yml")[name])


def _line(text: object) -> str:
    """For an indented block, which nothing within one line can end."""
    return " ".join(printable(str(text)).split())


render = Templates("research", line=_line).text
