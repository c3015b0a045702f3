"""A run and the stages after it in one panel, with buttons for what can come next."""

import threading
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import ipywidgets as widgets
from IPython.display import display

from autoresearch_nb._util.errors import AutoresearchError
from autoresearch_nb.chain import route
from autoresearch_nb.engine.controller import Controller
from autoresearch_nb.engine.effects import Progress
from autoresearch_nb.engine.report import Table
from autoresearch_nb.engine.status import Status
from autoresearch_nb.frontends import launch
from autoresearch_nb.frontends.applying import applier_of
from autoresearch_nb.frontends.html import static
from autoresearch_nb.frontends.notebook.apply_box import ApplyBox
from autoresearch_nb.frontends.notebook.fields import button, close, replace_children, side_by_side
from autoresearch_nb.frontends.notebook.other_runs import OtherRuns
from autoresearch_nb.frontends.notebook.panel import Panel
from autoresearch_nb.frontends.notebook.spec_box import SpecBox
from autoresearch_nb.frontends.notebook.tabs import Tabs
from autoresearch_nb.frontends.notebook.team_box import TeamBox
from autoresearch_nb.frontends.selection import Selection
from autoresearch_nb.frontends.summary import as_html, as_text
from autoresearch_nb.registry import WORKFLOWS

_NOTHING = {"text/plain": ""}


class _Outputs:
    """A widget dies with its kernel, so each finished stage becomes HTML, which a saved notebook keeps."""

    def __init__(self) -> None:
        self._still, self._live = (display(_NOTHING, raw=True, display_id=True) for _ in range(2))
        self._widget = None

    def update(self, finished: list[Controller], is_last: bool, widget: Any) -> None:
        html = as_html(finished, is_last_open=is_last, has_buttons=True)
        self._still.update({"text/html": html, "text/plain": as_text(finished)} if finished else _NOTHING, raw=True)
        if widget is not self._widget:
            self._widget = widget
            self._live.update(widget or _NOTHING, raw=widget is None)


def show(selection: Selection) -> None:
    """In the output of the cell that is running."""
    ChainPanel(selection, _Outputs())


class ChainPanel:
    def __init__(self, selection: Selection, outputs: _Outputs | None = None, *, lists_others: bool = True) -> None:
        self._selection, self._outputs, self._lists_others = selection, outputs, lists_others
        self._panels: dict[Controller, Panel] = {}
        self._drawing = threading.RLock()
        self._shown: object = None
        self._is_due = False
        self._notice, self._trail, self._message = widgets.HTML(), widgets.HTML(), widgets.HTML()
        self._body, self._choices, self._buttons = widgets.VBox(), side_by_side(), side_by_side()
        self._explorer, self._side_runs = widgets.VBox(), widgets.VBox()
        self._beside: dict[str, ChainPanel] = {}
        self._explored: tuple[Controller, Tabs] | None = None
        self._others, self._apply = OtherRuns(partial(self._try, self._switch_to), self.on_change), ApplyBox()
        self._team = TeamBox(self.on_change)
        self._spec = SpecBox()
        top = [widgets.HTML(static.style()), self._notice, self._choices, self._others.widget, self._trail]
        parts = [*top, self._body, self._apply.widget, self._message, self._buttons, self._spec.widget]
        parts += [self._team.widget, self._explorer, self._side_runs]
        self.widget: Any = widgets.VBox(parts).add_class("ar")
        self.widget.stages = self  # controllers hold listeners weakly, so the widget keeps this alive
        self.on_change()

    @property
    def _first(self) -> Controller:
        return self._selection.controller

    def close(self) -> None:
        with self._drawing:
            self._show_panels([])
            for panel in self._beside.values():
                panel.close()
            close(self.widget)

    def on_progress(self, progress: Progress) -> None:
        """Each stage's panel shows its own."""

    def on_change(self) -> None:
        with self._drawing:
            if self.widget.comm is None:
                return
            stages = self._first.stages()
            last = stages[-1]
            for stage in filter(None, [*stages, last.next]):
                stage.listeners.add(self)
            last.watch()  # a finished stage may have no panel to do it
            if self._lists_others:
                self._others.update(stages)
            is_running = last.status is Status.RUNNING
            if is_running and not last.busy and not self._is_due:  # another process tells nobody when it ends
                self._is_due = True
                timer = threading.Timer(1, self._look_again)
                timer.daemon = True
                timer.start()
            applier = None if is_running else applier_of(stages)
            self._apply.update(applier)
            self._team.update(stages)
            self._show_choices()
            finished = [stage for stage in stages if stage.status.finished]
            has_extras = bool(applier or self._notice.value or self._others.widget.children or self._team.is_needed)
            has_extras |= self._spec.update(finished)
            now = stages, [len(stage.driver.journal.records) for stage in finished], last.next, last.stuck, has_extras
            if now == self._shown:
                return
            self._show_panels([stage for stage in stages if self._outputs is None or stage not in finished])
            self._shown = now
            to_come = [] if last.status.finished else last.driver.history.options.chain
            self._trail.value = static.trail([stage.driver.workflow.name for stage in stages], to_come)
            self._message.value = static.paragraph(last.stuck, "ar-problem")
            offers = self._offers(last) if last in finished else []
            replace_children(self._buttons, [*offers, *self._handed_off(finished)])
            if self._explored and self._explored[0] is last and last in finished:
                self._explored[1].update(last.driver.report().sections)
            else:
                self._explored = None
                replace_children(self._explorer, [])
            if self._outputs:
                is_needed = self._panels or self._buttons.children or last.stuck or has_extras
                self._outputs.update(finished, last in finished, self.widget if is_needed else None)

    def _look_again(self) -> None:
        self._is_due = False
        self._try(self.on_change)

    def _show_panels(self, stages: list[Controller]) -> None:
        old, stays = self._panels, self._outputs is None
        # A stage that comes later takes the focus, since the page has shifted and its question may be out of view.
        new = partial(Panel, outlives_run=stays, takes_focus=self._shown is not None)
        self._panels = {stage: old.get(stage) or new(stage) for stage in stages}
        self._body.children = [panel.widget for panel in self._panels.values()]
        for stage in old.keys() - self._panels.keys():
            old[stage].close()

    def _show_choices(self) -> None:
        selection = self._selection
        selection.refresh()
        if (notice := static.paragraph(selection.notice, "ar-notice")) != self._notice.value:
            self._notice.value = notice
            replace_children(
                self._choices, [button(label, partial(self._try, self._choose, label)) for label in selection.choices]
            )

    def _choose(self, label: str) -> None:
        self._selection.choose(label)
        self.on_change()

    def _switch_to(self, other: Controller) -> None:
        launch.remember(other)
        self._selection.show(other)
        self.on_change()

    def _offers(self, last: Controller) -> list[Any]:
        driver, form = last.driver, last.form
        chains: Mapping[str, str | None] = route.offers(driver.workflow, driver.history.state)
        if last.next:
            chains = {f"Go on with {last.next.driver.workflow.name}": None}
        buttons = [
            button(label, partial(self._try, self._go_on, last, chain), button_style="primary")
            for label, chain in chains.items()
        ]
        if form and last not in self._panels:
            submit = partial(last.submit, form, {}, attended=True, background=True)
            buttons += [button(action.label, partial(self._try, submit, action.name)) for action in form.actions]
            blocks = (block for section in driver.report().sections for block in section.blocks)
            if any(isinstance(block, Table) and block.filters for block in blocks):
                buttons.append(button("Explore the tables", partial(self._try, self._explore, last)))
        return buttons

    def _handed_off(self, finished: list[Controller]) -> list[Any]:
        return [
            button(f"Run {name} here", partial(self._try, self._run_beside, stage, name))
            for stage in finished
            for name in route.after(stage.driver.workflow, stage.driver.history.state).handed_off
            if name in WORKFLOWS
        ]

    def _run_beside(self, stage: Controller, name: str) -> None:
        """Under the chain, which may still be waiting for an answer."""
        if name in self._beside:
            return
        run = launch.handed_off_run(stage.driver, name)
        launch.remember(run)
        self._beside[name] = ChainPanel(Selection(run), lists_others=False)
        self._side_runs.children = [panel.widget for panel in self._beside.values()]
        if not run.status.finished and run.status is not Status.RUNNING:
            run.advance(attended=True, background=True)

    def _explore(self, last: Controller) -> None:
        """A finished stage is shown as HTML, which has neither filters nor buttons."""
        tabs = Tabs(partial(self._try, last.mark))
        tabs.update(last.driver.report().sections)
        self._explored = last, tabs
        replace_children(self._explorer, [tabs.widget])

    def _go_on(self, last: Controller, chain: str | None) -> None:
        if last is not self._first.stages()[-1]:
            return  # the second half of a double click
        if chain:
            route.choose(last.driver, chain)
        self.on_change()
        if following := last.next:
            following.advance(attended=True, background=True)

    def _try(self, action: Callable[..., None], *arguments: object) -> None:
        try:
            action(*arguments)
        except AutoresearchError as error:
            self._message.value = static.paragraph(str(error), "ar-problem")
