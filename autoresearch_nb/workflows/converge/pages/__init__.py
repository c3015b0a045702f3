"""The templates of the report, and of what a model is told."""

from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from autoresearch_nb.core.markup import to_markdown
from autoresearch_nb.text.words import counted


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("autoresearch_nb.workflows.converge", "pages"),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {"md": to_markdown, "counted": counted}
    return environment


def render(name: str, /, **values: Any) -> str:
    return _environment().get_template(name).render(**values)
