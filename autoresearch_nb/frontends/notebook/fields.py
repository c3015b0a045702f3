"""The widgets for one question: free text, a choice, or a table to edit."""

import json
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import ipywidgets as widgets

from autoresearch_nb.engine.forms import ASK, NOT_APPLICABLE, SKIP, Column, Question, Rows, assignee_in
from autoresearch_nb.frontends.html import static

_TOGGLES = {
    SKIP: {"description": "Skip", "tooltip": "Leave it open. It comes back at most twice."},
    NOT_APPLICABLE: {"description": "Not applicable", "tooltip": "Close it. It is not asked again."},
    ASK: {"description": "Ask someone else", "tooltip": "Hand it to a person or a team. It is not asked again."},
}


def side_by_side(*parts: Any) -> Any:
    return widgets.HBox(parts).add_class("ar-row")


def button(label: str, action: Callable[[], object], **options: Any) -> Any:
    made = widgets.Button(description=label, **options)
    made.on_click(lambda _: action())
    return made


def run_line(status: str, title: str, detail: str, actions: Mapping[str, Callable[[], object]]) -> Any:
    """One run in a list of them."""
    text = widgets.HTML(static.run_line(status, title, detail), layout={"flex": "1 1 0"})
    buttons = [button(label, action, tooltip=f"{label}: {title}") for label, action in actions.items()]
    return widgets.HBox([text, *buttons], layout={"align_items": "center", "flex": "none"}).add_class("ar-record")


def offer(menu: Any, options: Sequence[tuple[str, Any]], chosen: Any) -> None:
    """Give a menu its labels and values, and select `chosen`, or else the first."""
    if tuple(options) != tuple(menu.options):  # an open menu closes when it is given options
        menu.options = options
    if options:
        menu.value = chosen if chosen in [value for _, value in options] else options[0][1]


def close(widget: Any) -> None:
    """Widgets stay registered with the kernel, and with the page, until they are closed."""
    for child in getattr(widget, "children", ()):
        close(child)
    for part in (widget.layout, getattr(widget, "style", None), widget):
        if part is not None:
            part.close()


def replace_children(box: Any, children: list[Any]) -> None:
    old, box.children = box.children, children
    for widget in old:
        close(widget)


def text_box(label: str, value: str, placeholder: str = "") -> Any:
    layout = {"width": "auto", "flex": "1 1 auto"}
    # With continuous updates, a click on Submit overtakes the last keystrokes.
    box = widgets.Textarea(value, description=label, placeholder=placeholder, continuous_update=False, layout=layout)
    return box.add_class("ar-unseen")


class Field:
    """A text or choice question. `changed` hears of each edit, so that it can be kept as a draft."""

    def __init__(self, question: Question, draft: str, *, skippable: bool, changed: Callable[[], None]) -> None:
        is_choice = question.kind == "choice"
        choices = question.options if is_choice else []
        self._adds = question.other_adds
        to = assignee_in(draft) if skippable else None
        draft = draft if to is None else ASK
        self.to = widgets.Text(to or "", description=f"Who is to answer {question.id}", continuous_update=False)
        self.to.add_class("ar-unseen").placeholder = "Who? A person or a team"
        picked, _, added = draft.partition("; ") if self._adds and draft not in choices else (draft, "", "")
        is_typed = draft not in ("", *_TOGGLES) and picked not in choices
        chosen = None if is_typed else next((each for each in (picked, question.default) if each in choices), None)
        typed = draft if is_typed else added
        self._is_picked = picked in choices  # by the user, and not just the default
        self.text = text_box(f"Answer to {question.id}", typed, question.other or "Your answer")
        labelled = [(option.replace("`", ""), option) for option in choices]
        self.choice = widgets.RadioButtons(options=labelled, value=chosen, layout={"width": "auto"})
        self.toggles = {word: widgets.ToggleButton(draft == word, **look) for word, look in _TOGGLES.items()}
        aside = widgets.HBox([*self.toggles.values(), self.to]).add_class("ar-push")
        offers = [] if is_choice else [self._suggestion(option) for option in question.options]
        row = side_by_side(*offers, aside) if skippable else side_by_side(*offers)
        inputs = [self.choice] if is_choice else []
        inputs += [self.text] if question.other or not is_choice else []
        self.first_input = inputs[0]
        self.widget = widgets.VBox([widgets.HTML(static.question(question)), *inputs, row]).add_class("ar-card")
        self._unused = [part for part in (self.choice, self.text, aside) if part not in (*inputs, *row.children)]
        self._set_aside()
        for toggle in self.toggles.values():
            toggle.observe(self._toggled, "value")
        self.choice.observe(self._chose, "value")
        self.text.observe(self._typed, "value")
        for part in (self.text, self.choice, self.to, *self.toggles.values()):
            part.observe(lambda _: changed(), "value")

    @property
    def answer(self) -> str:
        pressed = next((word for word, toggle in self.toggles.items() if toggle.value), None)
        pressed = f"{ASK} {self.to.value}".strip() if pressed == ASK else pressed
        typed = str(self.text.value)
        if self._adds and self.choice.value and typed.strip():
            return pressed or f"{self.choice.value}; {typed}"
        return pressed or self.choice.value or typed

    draft = answer

    def close(self) -> None:
        for part in (self.widget, *self._unused):
            close(part)

    def _suggestion(self, option: str) -> Any:
        def add() -> None:
            for toggle in self.toggles.values():
                toggle.value = False
            if option not in self.text.value.splitlines():
                self.text.value = f"{self.text.value.rstrip()}\n{option}".lstrip()

        return button(option.replace("`", ""), add, tooltip="Add this to your answer").add_class("ar-offer")

    def _toggled(self, change: Any) -> None:
        for toggle in self.toggles.values():
            if change.new and toggle is not change.owner:
                toggle.value = False
        self._set_aside()

    def _set_aside(self) -> None:
        self.to.layout.display = None if self.toggles[ASK].value else "none"
        self.text.disabled = self.choice.disabled = any(toggle.value for toggle in self.toggles.values())
        for toggle in self.toggles.values():
            toggle.icon = "check" if toggle.value else ""

    def _typed(self, change: Any) -> None:
        if change.new.strip() and not (self._adds and self._is_picked):
            self.choice.value = None

    def _chose(self, change: Any) -> None:
        self._is_picked = bool(change.new)
        # The words stay in the box, struck out, in case the choice was a slip.
        (self.text.add_class if change.new and not self._adds else self.text.remove_class)("ar-struck")


class TableField:
    """Rows to edit, drop or add. Its draft is the answer as JSON."""

    def __init__(self, question: Question, draft: str, *, changed: Callable[[], None]) -> None:
        self._question, self._changed = question, changed
        self._rows: list[tuple[dict[str, str], dict[str, Any], Any]] = []
        # More than one text does not fit on a line, so each cell then gets its name and the row wraps.
        self._is_wide = sum(column.editable and not column.options for column in question.columns[1:]) > 1
        self._lines = widgets.VBox()
        key, drafted = question.columns[0].name, json.loads(draft) if draft else question.rows
        kept = {row[key]: row for row in drafted}
        for row in question.rows:
            self._add(kept.get(row[key], row), is_dropped=row[key] not in kept)
        for row in (row for row in drafted if not row[key]):
            self._add(row)
        adding = [side_by_side(button("Add a row", self._add_new))] if question.new_row else []
        self.widget = widgets.VBox([widgets.HTML(static.question(question)), self._lines, *adding]).add_class("ar-card")
        if adding and not self._rows:
            self._add_new()
        self.first_input = next((cell for _, cells, _ in self._rows for cell in cells.values()), self.widget)

    def _add_new(self) -> None:
        key, *others = (column.name for column in self._question.columns)
        self._add(dict.fromkeys(others, "") | self._question.new_row | {key: ""})

    def _add(self, row: dict[str, str], *, is_dropped: bool = False) -> None:
        key, *columns = self._question.columns
        cells, inputs = [], {}
        for column in columns:
            cell = self._cell(column, row[column.name], f"{column.name} of {row[key.name] or 'a new row'}")
            if column.editable:
                inputs[column.name] = cell
                cell.observe(lambda _: self._changed(), "value")
            if self._is_wide:
                name = widgets.HTML(static.paragraph(column.name.replace("_", " "), "ar-dim"))
                is_text = column.editable and not column.options
                cell.layout.flex = "1 1 auto" if is_text else "none"
                cell = widgets.VBox([name, cell], layout={"flex": "1 1 20em" if is_text else "none"})
            cells.append(cell)
        drop = widgets.ToggleButton(description="Drop", tooltip="Leave this one out", layout={"flex": "none"})

        def dropped(change: Any) -> None:
            drop.icon = "check" if change.new else ""
            for cell in inputs.values():
                cell.disabled = change.new

        drop.observe(dropped, "value")
        drop.value = is_dropped
        drop.observe(lambda _: self._changed(), "value")
        self._rows.append((row, inputs, drop))
        if self._is_wide:
            title = widgets.HTML(static.paragraph(row[key.name] or "New", "ar-ask"))
            top = side_by_side(title, drop.add_class("ar-push"))
            line = widgets.VBox([top, widgets.HBox(cells, layout={"flex_flow": "row wrap"})]).add_class("ar-record")
        else:
            line = widgets.HBox([*cells, drop], layout={"align_items": "flex-start"})
        self._lines.children = [*self._lines.children, line]

    @staticmethod
    def _cell(column: Column, value: str, label: str) -> Any:
        if not column.editable:
            size = "0 0 4.5em" if len(value) <= 12 else "1 1 0"
            return widgets.HTML(static.paragraph(value, "ar-dim"), layout={"flex": size})
        if column.options:
            layout = {"width": "9em", "flex": "none"}
            chosen = value if value in column.options else column.options[0]
            choice = widgets.Dropdown(options=column.options, value=chosen, description=label, layout=layout)
            return choice.add_class("ar-unseen")
        box = text_box(label, value)
        box.layout.flex = "1 1 0"
        box.rows = min(8, max(2, sum(1 + len(line) // 60 for line in value.split("\n"))))
        return box

    @property
    def answer(self) -> Rows:
        kept = ((row, inputs) for row, inputs, drop in self._rows if not drop.value)
        return [row | {name: cell.value for name, cell in inputs.items()} for row, inputs in kept]

    @property
    def draft(self) -> str:
        return json.dumps(self.answer)

    def close(self) -> None:
        close(self.widget)
