"""The controls that change what a probe was told, send its questions to others, and update the stages after it."""

import base64
import tempfile
import threading
from collections.abc import Callable
from functools import partial
from html import escape
from pathlib import Path
from typing import Any

import ipywidgets as widgets

from autoresearch_nb._util.errors import describe
from autoresearch_nb._util.text import shorten
from autoresearch_nb.chain import links
from autoresearch_nb.engine.amendments import Item
from autoresearch_nb.engine.controller import Controller
from autoresearch_nb.frontends import team
from autoresearch_nb.frontends.html import static
from autoresearch_nb.frontends.notebook.fields import button, offer, replace_children, side_by_side, text_box

_HIDDEN = {"display": "none"}


def _label(item: Item) -> str:
    state = f"for {item.assignee}" if item.assignee else "open" if item.is_open else item.by
    words = item.text if item.kind == "statement" and item.text else item.question.text
    return " · ".join(filter(None, [item.id, state, shorten(words.replace("`", ""), 90)]))


def _line(label: str, hint: str) -> Any:
    return widgets.Text(
        description=label, placeholder=hint, continuous_update=False, style={"description_width": "initial"}
    )


class TeamBox:
    def __init__(self, changed: Callable[[], None]) -> None:
        self._changed = changed
        self._first: Controller | None = None
        self._probe: Controller | None = None
        self._items: dict[str, Item] = {}
        self._shown: Item | None = None
        self.worker: threading.Thread | None = None
        self._stale, self._about, self._message = widgets.HTML(), widgets.HTML(), widgets.HTML()
        self._update = side_by_side(button("Update", partial(self._do, team.update), button_style="primary"))
        self._name, self._to = _line("Your name", ""), _line("Somebody else", "a person or a team")
        self._menu = widgets.Dropdown(description="What to change", layout={"width": "auto"}).add_class("ar-unseen")
        self._text, self._offers = text_box("New words", "", "Your answer"), side_by_side()
        upload = widgets.FileUpload(
            description="Import answers", accept=".json,.md,.txt,.yml", layout={"width": "auto"}
        )
        self._editor = widgets.Accordion()
        changing = side_by_side(
            button("Save the change", lambda: self._revise(self._text.value), button_style="primary"),
            button("Withdraw", lambda: self._revise("")),
        )
        asking = side_by_side(
            self._to,
            button("Assign it", self._assign),
            *(
                button(f"Export as {name}", partial(self._export, out))
                for name, out in (("a form", "html"), ("Markdown", "md"))
            ),
            upload,
        )
        self._editor.children = [widgets.VBox([self._menu, self._about, self._text, self._offers, changing, asking])]
        self._editor.titles = ["Change an answer, or ask someone else"]
        self._controls = widgets.VBox([self._name, self._editor], layout=_HIDDEN)
        self.widget: Any = widgets.VBox([self._stale, self._update, self._controls, self._message])
        self._menu.observe(lambda _: self._show_item(), "value")
        self._name.observe(lambda _: self._sign(), "value")
        upload.observe(self._import, "value")

    @property
    def is_needed(self) -> bool:
        return bool(self._items or self._stale.value)

    def update(self, stages: list[Controller]) -> None:
        self._first = stages[0]
        stale = [(stage, lines) for stage in stages if (lines := links.staleness(stage.driver.history))]
        notes = [links.note(stage.driver.workflow.name, lines) for stage, lines in stale]
        self._stale.value = static.paragraph(
            "\n".join([*notes, *["Updating keeps your edits and ticks."] * bool(notes)]), "ar-notice"
        )
        self._update.layout.display = None if stale else "none"
        probe = next((stage for stage in stages if stage.driver.workflow.items), None)
        if probe and probe is not self._probe:
            self._probe = None
            self._name.value = probe.driver.author
        self._probe = probe
        if probe and probe.busy:
            return
        listed = (item for item in (probe.driver.items() if probe else ()) if item.is_listed)
        self._items = {item.id: item for item in listed}
        self._controls.layout.display = None if self._items else "none"
        offer(self._menu, [(_label(item), name) for name, item in self._items.items()], self._menu.value)
        self._show_item()

    def _sign(self) -> None:
        if self._probe:
            self._probe.driver.by = " ".join(self._name.value.split())[:200]

    def _show_item(self) -> None:
        if (item := self._items.get(self._menu.value)) is None or item == self._shown:
            return  # what was typed stays
        self._shown, self._text.value = item, item.text
        self._about.value = static.question(item.question)
        choose = partial(setattr, self._text, "value")
        offers = [
            button(each.replace("`", ""), partial(choose, each)).add_class("ar-offer") for each in item.question.options
        ]
        replace_children(self._offers, offers)

    def _revise(self, text: str) -> None:
        name = self._menu.value
        said = f"{name} is {'saved' if text.strip() else 'withdrawn'}."
        self._do(lambda run: self._tell(team.revise(run, name, text, attended=True), said))

    def _assign(self) -> None:
        name, to = self._menu.value, self._to.value
        self._do(lambda run: self._tell(team.assign(run, name, to, attended=True), f"{name} now waits for {to}."))

    def _export(self, out: str) -> None:
        def export(run: Controller) -> None:
            path = team.export_questions(run, self._to.value, out)
            data = base64.b64encode(path.read_bytes()).decode()
            link = f'<a download="{escape(path.name)}" href="data:;base64,{data}"><u>Download it</u></a>'
            self._message.value = (
                static.paragraph(f"Saved as `{path}`. Send it, and import what comes back.", "ar-notice") + link
            )

        self._do(export)

    def _import(self, change: Any) -> None:
        def take(run: Controller, name: str, data: bytes) -> None:
            with tempfile.TemporaryDirectory() as folder:
                (path := Path(folder, Path(name).name)).write_bytes(data)
                self._tell(team.import_answers(run, path, attended=True), f"{name} is imported.")

        for file in change.new:
            self._do(partial(take, name=file["name"], data=bytes(file["content"])))

    def _tell(self, probe: Controller, said: str) -> None:
        needed = [item for item in probe.driver.items() if item.is_open and item.kind != "question"]
        lines = [said, *(f"To decide: {item.id} {item.question.text}" for item in needed[:3])]
        self._message.value = static.paragraph("\n".join(lines), "ar-notice")

    def _do(self, action: Callable[[Controller], object]) -> None:
        """In a thread, since a change is checked, and perhaps by a model."""
        run = self._first
        if run is None or (self.worker and self.worker.is_alive()):
            return  # the second half of a double click

        def guarded() -> None:
            try:
                action(run)
                self._changed()
            except Exception as error:  # in a thread, it would reach only the server's log
                self._message.value = static.paragraph(describe(error), "ar-problem")

        self._message.value = ""
        self.worker = threading.Thread(target=guarded, daemon=True, name="autoresearch-change")
        self.worker.start()
