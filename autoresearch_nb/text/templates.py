"""Jinja templates for pages and prompts, with the filters that they share."""

from collections.abc import Callable
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from autoresearch_nb.core.markup import to_markdown
from autoresearch_nb.text import grammar
from autoresearch_nb.text.words import counted, join, shorten

_FILTERS: dict[str, Callable[..., Any]] = {
    "md": to_markdown,
    "code": lambda text: to_markdown(" ".join(str(text).split()).replace("`", "'").join("``")),
    "short": shorten,
    "counted": counted,
    "listed": lambda items: join(list(items)),
    "mid": grammar.mid_sentence,
    "sentence": grammar.as_sentence,
    "sentences": grammar.sentences,
}


class Templates:
    """The files NAME.jinja in a package's folder."""

    def __init__(self, package: str | None, folder: str, **filters: Callable[..., Any]) -> None:
        self._environment = Environment(
            loader=PackageLoader(package or "", folder),
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            keep_trailing_newline=True,
        )
        self._environment.filters |= _FILTERS | filters

    def text(self, name: str, /, **values: Any) -> str:
        return self._environment.get_template(f"{name}.jinja").render(values).strip()

    def page(self, name: str, /, **values: Any) -> str:
        return self.text(name, **values) + "\n"
