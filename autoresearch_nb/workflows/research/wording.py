"""The kinds of question, their wording, and the templates for prompts and pages."""

from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from autoresearch_nb.core.markup import printable, to_markdown
from autoresearch_nb.text.words import load_data, shorten


@cache
def table(name: str) -> dict[str, Any]:
    return dict(load_data(__package__, "texts/questions.yml")[name])


@cache
def _environment() -> Environment:
    loader = PackageLoader(__package__, "texts")
    environment = Environment(loader=loader, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    environment.filters |= {"short": shorten, "md": to_markdown, "code": _code, "line": _line}
    return environment


def _code(text: object) -> str:
    plain = " ".join(str(text).split())
    return to_markdown(plain.replace("`", "'").join("``"))


def _line(text: object) -> str:
    """For an indented block, which nothing within one line can end."""
    return " ".join(printable(str(text)).split())


def render(name: str, **values: Any) -> str:
    return _environment().get_template(f"{name}.jinja").render(**values).strip()
