"""The buttons that check a finished probe, compare it with another, and export a blueprint's tickets."""

import threading
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import ipywidgets as widgets

from autoresearch_nb._util.errors import describe
from autoresearch_nb.engine.controller import Controller
from autoresearch_nb.engine.journal import read_header
from autoresearch_nb.engine.model_calls import CALLER
from autoresearch_nb.frontends import run_index
from autoresearch_nb.frontends.html import static
from autoresearch_nb.frontends.notebook.fields import button, replace_children, side_by_side

Shown = tuple[str, dict[str, Callable[[], "Shown"]]]
"""HTML, and the buttons under it."""


class SpecBox:
    def __init__(self) -> None:
        self._state: object = None
        self._turn = 0
        self._working = threading.Lock()
        self._tools, self._actions = side_by_side(), side_by_side()
        self._text = widgets.HTML().add_class("ar-scroll")
        self.widget: Any = widgets.VBox([self._tools, self._text, self._actions])

    def update(self, finished: list[Controller]) -> bool:
        """Whether it has anything to offer."""
        stages = {stage.driver.workflow.name: stage for stage in finished if stage.driver.folder}
        probe, blueprint = stages.get("probe"), stages.get("blueprint")
        state = [(stage, len(stage.driver.history.events)) for stage in (probe, blueprint) if stage]
        if state != self._state:
            self._state = state
            tools = [
                *(self._probe_tools(probe) if probe else []),
                *(self._ticket_tools(blueprint) if blueprint else []),
            ]
            replace_children(self._tools, tools)
            self._show(("", {}))
        return bool(state)

    def _probe_tools(self, probe: Controller) -> list[Any]:
        folder, options = probe.driver.folder or Path(), probe.driver.history.options
        named = options.model if options.model != CALLER else None
        asks = widgets.Checkbox(description="With the run's model", indent=False, layout={"width": "auto"})

        def model() -> str | None:
            return named if asks.value else None

        tools = [button("Check against the code", lambda: self._do(partial(_check, folder, model())))]
        runs = (each for each in run_index.folders(options.repo, ["probe"]) if each != folder)
        if others := [(each.name, each) for each in runs if read_header(each).get("workflow") == "probe"]:
            menu = widgets.Dropdown(options=others, description="The other probe").add_class("ar-unseen")
            tools += [button("Compare with", lambda: self._do(partial(_compare, menu.value, folder, model()))), menu]
        return [*tools, *[asks] * bool(named)]

    def _ticket_tools(self, blueprint: Controller) -> list[Any]:
        labels = {"jira": "Tickets for Jira", "linear": "Tickets for Linear", "github": "GitHub issues…"}
        return [button(label, partial(self._do, partial(_tickets, blueprint, to))) for to, label in labels.items()]

    def _do(self, work: Callable[[], Shown], turn: int | None = None) -> None:
        if turn not in (None, self._turn) or not self._working.acquire(blocking=False):
            return  # the second half of a double click
        self._show((static.paragraph("Working…", "ar-dim"), {}))

        def run() -> None:
            try:
                shown = work()
            except Exception as error:  # in a thread, it would reach only the log console
                shown = static.paragraph(describe(error), "ar-problem"), {}
            self._working.release()
            self._show(shown)

        threading.Thread(target=run, daemon=True, name="autoresearch-spec").start()

    def _show(self, shown: Shown) -> None:
        self._turn += 1
        buttons = [button(label, partial(self._do, work, self._turn)) for label, work in shown[1].items()]
        replace_children(self._actions, buttons)
        self._text.value = shown[0]


def _check(folder: Path, model: str | None, accept: list[str] | None = None) -> Shown:
    from autoresearch_nb.frontends.checking import check

    result = check(folder, accept=bool(accept), only=accept or (), model=model)
    frame = result.frame
    ids = list(frame["id"][frame["fails"] | (frame["status"] == "done")])
    offers = {f"Accept {name}": [name] for name in ids} | ({"Accept all": ids} if len(ids) > 1 else {})
    actions: dict[str, Callable[[], Shown]] = {
        label: partial(_check, folder, model, names) for label, names in offers.items()
    }
    return result._repr_html_(), {"Check all again": partial(_check, folder, model)} if accept else actions


def _compare(first: Path, second: Path, model: str | None) -> Shown:
    from autoresearch_nb.frontends.logs import compare

    return compare([first, second], model=model).html(), {}


def _tickets(blueprint: Controller, to: str) -> Shown:
    from autoresearch_nb.frontends import ticketing

    prepared = ticketing.prepare(blueprint, to)
    actions: dict[str, Callable[[], Shown]] = {
        f"Send to {prepared.tickets.where}": lambda: (prepared.send()._repr_html_(), {}),
        "Cancel": lambda: ("", {}),
    }
    return prepared.tickets._repr_html_(), actions if prepared.tickets.is_preview else {}
