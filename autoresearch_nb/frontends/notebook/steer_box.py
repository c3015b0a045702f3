"""The control that steers a loop while it runs."""

from typing import Any

import ipywidgets as widgets

from autoresearch_nb._util.errors import describe
from autoresearch_nb.engine.controller import Controller
from autoresearch_nb.frontends.html import static
from autoresearch_nb.frontends.notebook.fields import button, side_by_side

_KINDS = {
    "hint": ("Hint", "For every later prompt, such as: keep the model small"),
    "idea": ("Try next", "One change for the next attempt"),
    "iterations": ("More attempts", "Such as 20"),
    "hours": ("More hours", "Such as 2"),
    "budget": ("More budget", "Such as 200k or 2usd"),
}


class SteerBox:
    def __init__(self, controller: Controller) -> None:
        self._controller = controller
        options = controller.driver.history.options
        kinds = [(label, name) for name, (label, _) in _KINDS.items() if getattr(options, name, True)]
        self._kind = widgets.Dropdown(options=kinds, description="Steer with", layout={"width": "10em"})
        self._text = widgets.Text(
            description="Steering", placeholder=_KINDS["hint"][1], continuous_update=False, layout={"flex": "1 1 auto"}
        )
        self._kind.observe(lambda change: setattr(self._text, "placeholder", _KINDS[change["new"]][1]), "value")
        self._said = widgets.HTML()
        controls = [self._kind.add_class("ar-unseen"), self._text.add_class("ar-unseen"), button("Steer", self._send)]
        self.widget: Any = widgets.VBox([side_by_side(*controls), self._said])

    def update(self) -> None:
        self.widget.layout.display = "none" if self._controller.status.finished else None

    def _send(self) -> None:
        if not self._text.value.strip():
            return  # the second half of a double click
        try:
            said = self._controller.driver.steer({self._kind.value: self._text.value})
        except Exception as error:  # in a callback, it would reach only the log console
            self._said.value = static.paragraph(describe(error), "ar-problem")
        else:
            self._text.value, self._said.value = "", static.paragraph(said, "ar-notice")
