"""A picker for logs, their metric and their segment, which can follow a log as it grows."""

import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

import ipywidgets as widgets

from autoresearch_nb._util.disk import user_path
from autoresearch_nb._util.errors import InputError, describe
from autoresearch_nb.frontends.html import static
from autoresearch_nb.frontends.html.log_pages import Comparison, Results, heading, sections
from autoresearch_nb.frontends.logs import comparison_of
from autoresearch_nb.frontends.notebook.fields import button, close, offer, side_by_side
from autoresearch_nb.frontends.notebook.tabs import Tabs
from autoresearch_nb.trajectories.finding import change_stamp, short_names
from autoresearch_nb.trajectories.vocabulary import DIRECTIONS

POLL_SECONDS = 1.0
AUTOMATIC = ""  # a menu whose value is None shows nothing

Reader = Callable[..., Results]


def _menu(label: str) -> Any:
    return widgets.Dropdown(description=label, style={"description_width": "initial"}, layout={"width": "14.5em"})


def _chosen(menu: Any) -> Any:
    return None if menu.value == AUTOMATIC else menu.value


class Explorer:
    """`find` lists the logs, and `read` opens one with the keywords of `read_results`."""

    def __init__(self, find: Callable[[], list[Path]], read: Reader, folder: Path, **choices: Any) -> None:
        self._shown: Results | Comparison | None = None
        self._find, self._read, self._folder = find, read, folder
        self._added: list[Path] = []
        self._stamps: list[tuple[int, int]] = []
        self._drawing, self._is_setting, self._stopped = threading.RLock(), False, threading.Event()
        self.files = widgets.SelectMultiple(description="Logs", layout={"width": "auto"}).add_class("ar-unseen")
        self.path = widgets.Text(description="Path of another log", continuous_update=False).add_class("ar-unseen")
        self.path.placeholder = "Path of another log, then Enter"
        self.metric, self.direction, self.segment = _menu("Metric"), _menu("Better"), _menu("Segment")
        self.follow = widgets.Checkbox(description="Follow as it grows", indent=False, layout={"width": "auto"})
        self._message, self._view, self._tabs = widgets.HTML(), widgets.HTML(), Tabs()
        hint = widgets.HTML(static.paragraph("Ctrl-click or ⌘-click several to compare them.", "ar-dim"))
        sources = side_by_side(self.path, button("Look again", lambda: self._react(self._list)), hint)
        menus = side_by_side(self.metric, self.direction, self.segment, self.follow)
        parts = [widgets.HTML(static.style()), self.files, sources, menus, self._message, self._view, self._tabs.widget]
        self.widget: Any = widgets.VBox(parts).add_class("ar")

        self._react(lambda: self._start(**choices))
        self.files.observe(lambda _: self._react(self._forget_choices), "value")
        self.path.observe(lambda _: self._react(self._add), "value")
        for menu in (self.metric, self.direction, self.segment):
            menu.observe(lambda _: self._react(), "value")
        self.follow.observe(lambda _: self._follow(), "value")

    @property
    def shown(self) -> Results | Comparison:
        """What the picker shows now."""
        if self._shown is None:
            raise InputError("The picker shows no log. Choose one in it, then run this again.")
        return self._shown

    def close(self) -> None:
        self._stopped.set()
        close(self.widget)

    def _start(self, *, select_all: bool, metric: str | None, direction: str | None, segment: int | str | None) -> None:
        self._list()
        if select_all:
            self.files.value = [path for _, path in self.files.options]
        for menu, value in ((self.metric, metric), (self.direction, direction), (self.segment, segment)):
            given = [] if value is None else [(str(value), value)]
            offer(menu, [("automatic", AUTOMATIC), *given], value)

    def _list(self) -> None:
        paths, chosen = list(dict.fromkeys([*self._added, *self._find()])), self.files.value
        self.files.options = list(zip(short_names(paths, self._folder), paths, strict=True))
        self.files.rows = max(2, min(6, len(paths)))
        self.files.value = [path for path in chosen if path in paths] or paths[:1]

    def _add(self) -> None:
        if typed := self.path.value.strip().strip("\"'"):
            given = self._folder / user_path(typed, "log")
            path = self._read(given).path or given
            self._added.insert(0, path)
            self._list()
            self.files.value, self.path.value = [path], ""
            self._forget_choices()

    def _forget_choices(self) -> None:
        self.metric.value = self.direction.value = self.segment.value = AUTOMATIC

    def _react(self, change: Callable[[], None] = lambda: None) -> None:
        with self._drawing:
            if self._is_setting:  # our own changes to the controls are not the user's
                return
            self._is_setting = True
            try:
                change()
                self._draw()
                self._message.value = ""
            except Exception as error:  # from a callback or a thread, it would reach only the log console
                self._message.value = static.paragraph(describe(error), "ar-problem")
            finally:
                self._is_setting = False

    def _draw(self) -> None:
        paths = list(self.files.value)
        self._stamps = [change_stamp(path) for path in paths]
        try:
            if not paths:
                raise InputError("No log is chosen. Click one in the list, or type its path.")
            names = {path: name for name, path in self.files.options}
            logs = [self._read(path, metric=_chosen(self.metric), direction=_chosen(self.direction)) for path in paths]
        except InputError:
            self._shown, self._view.value = None, ""  # figures of another log would mislead
            self._tabs.widget.layout.display = "none"
            raise
        for log, path in zip(logs, paths, strict=True):
            log.name = names[path]
        self._offer_choices(logs)
        if len(logs) > 1:
            self._shown = comparison_of({log.name: log for log in logs})
            self._view.value = self._shown.html()
            self._tabs.widget.layout.display = "none"
            return
        self._shown = log = logs[0] if _chosen(self.segment) is None else logs[0].segment(self.segment.value)
        summary = log.summary()
        self._view.value = heading(log.name, summary.sentences(), summary.notes) + static.block(log.chart)
        self._tabs.update(sections(log, summary))

    def _offer_choices(self, logs: list[Results]) -> None:
        only, metric, direction = logs[0] if len(logs) == 1 else None, _chosen(self.metric), _chosen(self.direction)
        shared = [name for name in logs[0].numeric_columns if all(name in log.numeric_columns for log in logs)]
        shared += [] if metric in (None, *shared) else [metric]
        found = f" ({only.metric_name})" if only and only.metric and not metric else ""
        offer(self.metric, [(f"automatic{found}", AUTOMATIC), *((name, name) for name in shared)], metric)
        found = f" ({only.direction})" if only and only.direction and not direction else ""
        offer(self.direction, [(f"automatic{found}", AUTOMATIC), *((way, way) for way in DIRECTIONS)], direction)
        segments = only.segments.to_dict("records") if only else []
        labels = [(f"{s['segment']}: {s['title'] or s['metric']} ({s['runs']})", s["segment"]) for s in segments]
        chosen = _chosen(self.segment)
        if only and chosen is not None:
            chosen = only.segment(chosen).trajectory.segment.number  # -1 becomes the number of the last
        offer(self.segment, [("all" if only else "last", AUTOMATIC), *labels], chosen)
        self.segment.disabled = len(segments) < 2

    def _follow(self) -> None:
        self._stopped.set()
        if self.follow.value:
            self._stopped = threading.Event()
            threading.Thread(target=self._poll, args=[self._stopped], daemon=True, name="autoresearch-follow").start()

    def _poll(self, stopped: threading.Event) -> None:
        while not stopped.wait(POLL_SECONDS) and self.widget.comm is not None:
            if [change_stamp(path) for path in self.files.value] != self._stamps:
                self._react()

    def __repr__(self) -> str:
        return repr(self._shown) if self._shown else "No log is shown."

    def _repr_mimebundle_(self, **_: Any) -> dict[str, Any]:
        return {**self.widget._repr_mimebundle_(), "text/plain": repr(self)}
