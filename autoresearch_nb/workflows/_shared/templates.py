"""Jinja templates for pages and prompts, with the filters that they share."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from autoresearch_nb._util.markup import fenced, to_markdown, to_prose
from autoresearch_nb._util.tables import markdown_table
from autoresearch_nb._util.text import counted, join, shorten
from autoresearch_nb.offline.grammar import as_sentence

_FILTERS: dict[str, Callable[..., Any]] = {
    "md": to_markdown,
    "prose": to_prose,
    "code": lambda text: to_markdown(" ".join(str(text).split()).replace("`", "'").join("``")),
    "fenced": fenced,
    "short": shorten,
    "counted": counted,
    "listed": lambda items: join(list(items)),
    "sentence": as_sentence,
    "table": markdown_table,
}


class Templates:
    """The files NAME.jinja in a workflow's `prompts` and `pages` folders. They can use those in `_shared/parts`."""

    def __init__(self, workflow: str, **filters: Callable[..., Any]) -> None:
        home = Path(__file__).parents[1] / workflow
        self._environment = Environment(
            loader=FileSystemLoader([home / "prompts", home / "pages", Path(__file__).parent / "parts"]),
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            keep_trailing_newline=True,
        )
        self._environment.filters |= _FILTERS | filters
        self._environment.globals["shared"] = self._environment.get_template("shared.jinja").module

    def text(self, name: str, /, **values: Any) -> str:
        return self._environment.get_template(f"{name}.jinja").render(values).strip()

    def page(self, name: str, /, **values: Any) -> str:
        return self.text(name, **values) + "\n"
