"""The widgets for one question: free text, a choice, or a table to edit."""

import json
from collections.abc import Callable
from typing import Any

import ipywidgets as widgets

from autoresearch_nb.engine.forms import NOT_APPLICABLE, SKIP, Column, Question, Rows
from autoresearch_nb.frontends.html import static


def styled(widget: Any, *classes: str) -> Any:
    for name in classes:
        widget.add_class(name)
    return widget


def button(label: str, action: Callable[[], object], *classes: str, **options: Any) -> Any:
    made = widgets.Button(description=label, **options)
    made.on_click(lambda _: action())
    return styled(made, *classes)


def close(widget: Any) -> None:
    """Widgets stay registered with the kernel, and with the page, until they are closed."""
    for child in getattr(widget, "children", ()):
        close(child)
    for part in (widget.layout, getattr(widget, "style", None), widget):
        if part is not None:
            part.close()


def _text_box(label: str, value: str, placeholder: str = "") -> Any:
    # With continuous updates, a click on Submit overtakes the last keystrokes.
    box = widgets.Textarea(
        value,
        description=label,
        placeholder=placeholder,
        continuous_update=False,
        layout={"width": "auto", "flex": "1 1 auto"},
    )
    return styled(box, "ar-unseen")


class Field:
    """A text or choice question. `changed` hears of each edit, so that it can be kept as a draft."""

    def __init__(self, question: Question, draft: str, *, skippable: bool, changed: Callable[[], None]) -> None:
        is_choice = question.kind == "choice"
        chosen = next(
            (option for option in (draft, question.default) if is_choice and option in question.options), None
        )
        typed = "" if draft in (SKIP, NOT_APPLICABLE, chosen) else draft
        self.text = _text_box(f"Answer to {question.id}", typed, question.other or "Your answer")
        self.choice = widgets.RadioButtons(
            options=question.options if is_choice else (), value=chosen, layout={"width": "auto"}
        )
        self.toggles = {
            word: widgets.ToggleButton(draft == word, description=label, tooltip=tip)
            for word, label, tip in (
                (SKIP, "Skip", "Leave it open. It comes back at most twice."),
                (NOT_APPLICABLE, "Not applicable", "Close it. It is not asked again."),
            )
        }
        aside = styled(widgets.HBox(list(self.toggles.values())), "ar-push")
        offers = [] if is_choice else [self._offer(option) for option in question.options]
        row = styled(widgets.HBox([*offers, *[aside] * skippable]), "ar-row")
        inputs = [self.choice] * is_choice + [self.text] * (not is_choice or bool(question.other))
        self.first_input = inputs[0]
        self.widget = styled(widgets.VBox([widgets.HTML(static.question(question)), *inputs, row]), "ar-card")
        self._unused = [part for part in (self.choice, self.text, aside) if part not in (*inputs, *row.children)]
        self._set_aside()
        for toggle in self.toggles.values():
            toggle.observe(self._toggled, "value")
        self.choice.observe(self._chose, "value")
        self.text.observe(self._typed, "value")
        for part in (self.text, self.choice, *self.toggles.values()):
            part.observe(lambda _: changed(), "value")

    @property
    def answer(self) -> str:
        pressed = next((word for word, toggle in self.toggles.items() if toggle.value), None)
        return pressed or self.choice.value or str(self.text.value)

    @property
    def draft(self) -> str:
        return self.answer

    def close(self) -> None:
        for part in (self.widget, *self._unused):
            close(part)

    def _offer(self, option: str) -> Any:
        def add() -> None:
            for toggle in self.toggles.values():
                toggle.value = False
            if option not in self.text.value.splitlines():
                self.text.value = f"{self.text.value.rstrip()}\n{option}".lstrip()

        return button(option.replace("`", ""), add, "ar-offer", tooltip="Add this to your answer")

    def _toggled(self, change: Any) -> None:
        for toggle in self.toggles.values():
            if change.new and toggle is not change.owner:
                toggle.value = False
        self._set_aside()

    def _set_aside(self) -> None:
        self.text.disabled = self.choice.disabled = any(toggle.value for toggle in self.toggles.values())
        for toggle in self.toggles.values():
            toggle.icon = "check" if toggle.value else ""

    def _typed(self, change: Any) -> None:
        if change.new.strip():
            self.choice.value = None

    def _chose(self, change: Any) -> None:
        # The words stay in the box, dimmed, in case the choice was a slip.
        self.text.style.text_color = "var(--jp-ui-font-color3)" if change.new else None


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
        adding = [styled(widgets.HBox([button("Add a row", self._add_new)]), "ar-row")] if question.new_row else []
        self.widget = styled(widgets.VBox([widgets.HTML(static.question(question)), self._lines, *adding]), "ar-card")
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
            top = styled(widgets.HBox([title, styled(drop, "ar-push")]), "ar-row")
            line = styled(widgets.VBox([top, widgets.HBox(cells, layout={"flex_flow": "row wrap"})]), "ar-record")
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
            return styled(choice, "ar-unseen")
        box = _text_box(label, value)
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
