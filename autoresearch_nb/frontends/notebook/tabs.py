"""A report's sections as tabs. Only the tab in view is built and drawn, and its filters survive new data."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import ipywidgets as widgets

from autoresearch_nb.engine.report import Block, Doubt, Map, Pages, Section, Table
from autoresearch_nb.frontends.html import static
from autoresearch_nb.frontends.notebook.fields import button, offer, replace_children, side_by_side

_MOST_PAGES = 1000


class _Page:
    def __init__(self, section: Section, mark: Callable[[str, str], None]) -> None:
        self.section, self._mark = section, mark
        self._doubts: list[Doubt] = []
        self.stale = True
        self.widget = widgets.VBox()

    def _build(self) -> None:
        section = self.section
        self._cards = widgets.VBox()
        columns = [name for block in section.blocks if isinstance(block, Table) for name in block.filters]
        self._filters = {
            name: widgets.Dropdown(description=f"Filter by {name}", layout={"width": "14em"}).add_class("ar-unseen")
            for name in columns
        }
        self._search = widgets.Text(description="Filter by text", placeholder="Filter by text").add_class("ar-unseen")
        self._body = widgets.HTML().add_class("ar-scroll")
        self._picker = widgets.Dropdown(description="Show", layout={"width": "100%"}).add_class("ar-unseen")
        controls = [*self._filters.values(), self._search] if columns else []
        controls += [self._picker] if any(isinstance(block, Pages) for block in section.blocks) else []
        self.widget.children = [side_by_side(*controls), self._body, self._cards]
        for control in controls:
            control.observe(lambda _: self._draw(), "value")

    def show(self) -> None:
        if not self.stale:
            return
        if not self.widget.children:
            self._build()
        for block in self.section.blocks:
            if isinstance(block, Table):
                for name in block.filters:
                    menu, values = self._filters[name], sorted(set(block.frame[name]))
                    offer(menu, [(f"Any {name}", ""), *((value, value) for value in values)], menu.value)
            elif isinstance(block, Pages):
                # The newest is first, and stays in view until the user picks another.
                pages = [(label, at) for at, label in enumerate(block.labels)][-_MOST_PAGES:]
                offer(self._picker, pages[::-1], self._picker.value if self._picker.index else None)
        if self._doubts != (doubts := [block for block in self.section.blocks if isinstance(block, Doubt)]):
            self._doubts = doubts
            replace_children(self._cards, list(map(self._card, doubts)))
        self.stale = False
        self._draw()

    def _card(self, doubt: Doubt) -> Any:
        buttons = (button(mark, partial(self._mark, doubt.id, mark)) for mark in doubt.marks)
        return widgets.VBox([widgets.HTML(static.block(doubt)), side_by_side(*buttons)]).add_class("ar-card")

    def _shown(self, block: Block) -> list[Block]:
        if isinstance(block, Doubt):
            return []
        if isinstance(block, Map):  # the notebook may show the same map elsewhere, and a link must stay in this one
            return [replace(block, name=self._body.model_id)]
        if isinstance(block, Pages):
            return [] if self._picker.value is None else block.page(self._picker.value)
        return [self._filtered(block) if isinstance(block, Table) and block.filters else block]

    def _draw(self) -> None:
        if not self.stale:
            blocks = (shown for block in self.section.blocks for shown in self._shown(block))
            self._body.value = "".join(map(static.block, blocks))

    def _filtered(self, table: Table) -> Table:
        frame = table.frame
        for name, box in self._filters.items():
            frame = frame[frame[name] == box.value] if box.value else frame
        wanted = self._search.value.lower().split()
        texts = [" ".join(map(str, row)).lower() for row in frame.itertuples(index=False)]
        frame = frame.iloc[[at for at, text in enumerate(texts) if all(word in text for word in wanted)]]
        return Table(frame, table.empty if table.frame.empty else "Nothing matches the filters.")


class Tabs:
    def __init__(self, mark: Callable[[str, str], None] = lambda item, mark: None) -> None:
        self._mark = mark
        self.widget: Any = widgets.Tab(layout={"margin": "0.8em 0 0.3em", "display": "none"})
        self._pages: list[_Page] = []
        self.widget.observe(lambda _: self._show(), "selected_index")

    def update(self, sections: list[Section]) -> None:
        if len(sections) != len(self._pages):
            if (self.widget.selected_index or 0) >= len(sections) > 0:
                self.widget.selected_index = 0
            self._pages = [_Page(section, self._mark) for section in sections]
            self.widget.children = [page.widget for page in self._pages]
        for page, section in zip(self._pages, sections, strict=True):
            page.section, page.stale = section, True
        self.widget.titles = [section.label for section in sections]
        self.widget.layout.display = None if sections else "none"
        self._show()

    def _show(self) -> None:
        if self._pages:
            self._pages[self.widget.selected_index or 0].show()
