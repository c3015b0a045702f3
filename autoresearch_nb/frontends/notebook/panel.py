"""The live panel of a run. Its callbacks only hand work over, so the kernel stays free and Stop is heard."""

import threading
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import ipywidgets as widgets

from autoresearch_nb._util.errors import describe
from autoresearch_nb.engine import detached
from autoresearch_nb.engine.controller import Controller
from autoresearch_nb.engine.effects import Progress
from autoresearch_nb.engine.forms import SKIP, Form, Question
from autoresearch_nb.engine.status import Status
from autoresearch_nb.frontends import launch
from autoresearch_nb.frontends.html import static
from autoresearch_nb.frontends.notebook.fields import Field, TableField, button, close, replace_children, side_by_side
from autoresearch_nb.frontends.notebook.model_box import ModelBox
from autoresearch_nb.frontends.notebook.steer_box import SteerBox
from autoresearch_nb.frontends.notebook.tabs import Tabs

_FOCUS_DELAY = 0.4  # seconds for the browser to draw a form before it can take the focus


class Panel:
    def __init__(self, controller: Controller, *, outlives_run: bool, takes_focus: bool = False) -> None:
        self._controller, self._outlives_run = controller, outlives_run
        self._buttons_for: tuple[Form | Status | None, bool] = None, False
        self._form: Form | None = None
        self._fields: dict[str, Field | TableField] = {}
        self._blank_confirmed, self._wants_focus = False, takes_focus
        self._follower: threading.Thread | None = None
        self._stamp: Callable[[], object] = lambda: None
        self._drawing = threading.RLock()
        self._header, self._heading, self._message, self._footer, self._step = (widgets.HTML() for _ in range(5))
        self._place, self._model = widgets.HTML(), ModelBox(controller)
        self._bar = widgets.FloatProgress(max=1, layout={"display": "none"})
        self._questions = widgets.VBox()
        self._buttons = side_by_side()
        self._tabs = Tabs(lambda item, mark: self._guarded(partial(controller.mark, item, mark)))
        form = [self._heading, self._questions, self._message, self._buttons]
        self._steering = [SteerBox(controller)] if controller.driver.workflow.steering else []
        top = [self._header, self._place, self._model.widget, *(box.widget for box in self._steering)]
        parts = [*top, *form, side_by_side(self._bar, self._step), self._tabs.widget, self._footer]
        self.widget: Any = widgets.VBox(parts).add_class("ar")
        self.widget.panel = self  # the controller holds listeners weakly, so the widget keeps its panel alive
        controller.listeners.add(self)
        self.on_change()
        controller.watch()
        if not controller.status.finished:
            threading.Thread(target=self._warm_up, daemon=True, name="autoresearch-warm-up").start()

    def _warm_up(self) -> None:
        workflow = self._controller.driver.workflow
        workflow.warm_up(lambda progress: self.on_progress(progress) if progress.total else None)
        self.on_progress(Progress(""))

    def on_progress(self, progress: Progress) -> None:
        amount = f": {progress.done / 1e6:.0f} MB" if progress.total else "…" * (progress.text[-1:] not in ("", "…"))
        self._step.value = static.paragraph(progress.text + amount, "ar-dim")
        self._bar.layout.display = None if progress.total else "none"
        self._bar.value = progress.done / (progress.total or 1)
        self._model.show_use()

    def on_change(self) -> None:
        with self._drawing:
            if self.widget.comm is not None:
                self._guarded(self._draw)

    def close(self) -> None:
        with self._drawing:
            self._controller.listeners.discard(self)
            self._show_form(None)
            close(self.widget)

    def _follow(self) -> None:
        """Keeps the figures and tabs current while the run works, here or in another process."""
        controller = self._controller
        seen: object = None
        while self.widget.comm is not None:
            began = time.monotonic()
            with self._drawing:
                if controller.is_elsewhere:
                    self._guarded(controller.driver.refresh)
                    self.on_progress(Progress(controller.driver.history.step))
                if controller.status is not Status.RUNNING:
                    self._follower = None
                    self._guarded(controller.driver.refresh)
                    break
                if seen != (seen := (len(controller.driver.history.events), self._stamp())):
                    self._guarded(self._draw_report)
            # Drawing takes time from whatever is being measured.
            time.sleep(max(1, 5 * (time.monotonic() - began)))
        controller.tell_change()

    def _draw(self) -> None:
        controller, driver = self._controller, self._controller.driver
        self._draw_place()
        self._model.update()
        for box in self._steering:
            box.update()
        if controller.status is Status.RUNNING:
            self._show_buttons(Status.RUNNING)
            self._message.value = ""
            self.on_progress(Progress("Working"))
            if self._follower is None and (driver.workflow.is_long or controller.is_elsewhere or not self._form):
                self._follower = threading.Thread(target=self._follow, daemon=True, name="autoresearch-panel")
                self._follower.start()
            return
        info = driver.info()
        if info.status.finished and not self._outlives_run:
            return  # it is about to be closed, and a click on a button drawn now would be lost
        self._message.value = static.paragraph(controller.problem, "ar-problem")
        halted = info.status in (Status.USER_INTERRUPT, Status.ERROR)
        self._show_form(None if halted else controller.form)
        # While the caller thinks, there is only Stop.
        self._show_buttons(info.status if halted else Status.RUNNING if controller.requests else self._form)
        self._message.value += static.paragraph(info.reason if controller.requests else "", "ar-notice")
        self.on_progress(Progress(""))
        self._draw_report()

    def _draw_report(self) -> None:
        driver = self._controller.driver
        report = driver.report()
        self._stamp = report.stamp
        notices = "".join(static.paragraph(notice, "ar-notice") for notice in driver.notices)
        self._header.value = static.header(report, self._controller.status, driver.info().reason) + notices
        if driver.history.pending is None and self._controller.busy:
            self._show_form(None)
        self._tabs.update(report.sections)
        self._footer.value = "".join(static.paragraph(note, "ar-dim") for note in report.notes)
        self._draw_place()

    def _draw_place(self) -> None:
        """Which run this is, and where it lives."""
        controller = self._controller
        if controller.is_elsewhere:
            place = f"Running {controller.process}, which outlives this kernel."
        elif controller.status.finished:
            place = "Finished."
        elif controller.detach or detached.is_marked(controller.driver.folder):
            place = "Detached: it runs in its own process."
        elif controller.busy:
            place = "Running in this kernel: a restart stops it, and it can then be resumed."
        else:
            place = "It runs in this kernel."
        self._place.value = static.paragraph(f"`{launch.short_name(controller)}` · {place}", "ar-dim")

    def _show_form(self, form: Form | None) -> None:
        if form == self._form:
            return  # what was typed stays, for instance after a refusal
        old, self._fields = self._fields, {}  # a field that is being built has no draft to keep
        self._form, self._blank_confirmed = form, False
        self._fields = {question.id: self._field(form, question) for question in form.questions} if form else {}
        self._heading.value = static.form_heading(form) if form and form.questions else ""
        self._questions.children = [field.widget for field in self._fields.values()]
        for field in old.values():
            field.close()
        if self._wants_focus and self._fields:
            timer = threading.Timer(_FOCUS_DELAY, self._focus)
            timer.daemon = True
            timer.start()
        self._wants_focus &= form is None

    def _focus(self) -> None:
        """The browser scrolls to whatever takes the focus."""
        if field := next(iter(self._fields.values()), None):
            field.first_input.focus()

    def _field(self, form: Form, question: Question) -> Field | TableField:
        draft = self._controller.driver.history.drafts.get(question.id, "")
        changed = partial(self._keep_draft, form, question.id)
        if question.kind == "table":
            return TableField(question, draft, changed=changed)
        return Field(question, draft, skippable=form.round is not None, changed=changed)

    def _form_buttons(self, form: Form) -> list[Any]:
        others = [action for action in form.actions if action.label != form.submit]
        actions = [button(action.label, partial(self._submit, form, action.name)) for action in others]
        if form.need == "offer":
            return actions
        submit = button(form.submit, partial(self._submit, form, None), button_style="primary")
        return [submit, *actions, button("Stop", self._stop, tooltip="Stop here. You can resume later.")]

    def _show_buttons(self, subject: Form | Status | None) -> None:
        controller, driver = self._controller, self._controller.driver
        can_detach = driver.workflow.can_detach and driver.history.options.is_portable and controller.busy
        can_detach &= not (controller.detach or detached.is_marked(driver.folder))
        if (subject, can_detach) == self._buttons_for:
            return  # a click that is on its way to a button is lost if the button is replaced
        buttons = self._form_buttons(subject) if isinstance(subject, Form) else []
        if subject is Status.RUNNING:
            moving = "Go on in a process of its own, which outlives this kernel. The step in hand starts again."
            buttons = [
                button("Stop", self._stop),
                *([button("Detach", self._detach, tooltip=moving)] if can_detach else []),
            ]
        elif isinstance(subject, Status):
            buttons = [button("Resume", self._resume, button_style="primary")]
        self._buttons_for = subject, can_detach
        replace_children(self._buttons, buttons)

    def _keep_draft(self, form: Form, name: str) -> None:
        field = self._fields.get(name)
        if form == self._form and field and not self._controller.busy:
            self._guarded(lambda: self._controller.driver.save_draft(form.key, {name: field.draft}))

    def _submit(self, form: Form, action: str | None) -> None:
        if form != self._form or self._controller.busy:
            return  # the second half of a double click
        answers = {name: field.answer for name, field in self._fields.items()}
        is_blank = all(isinstance(answer, str) and not answer.strip() for answer in answers.values())
        if is_blank and action is None and form.round is not None and not self._blank_confirmed:
            self._blank_confirmed = True
            notice = f"Nothing is filled in. Press {form.submit} again to {SKIP} them all."
            self._message.value = static.paragraph(notice, "ar-notice")
            return
        self._wants_focus = True
        self._guarded(lambda: self._controller.submit(form, answers, action, attended=True, background=True))

    def _stop(self) -> None:
        self._guarded(lambda: self._controller.stop(background=True))

    def _detach(self) -> None:
        self._guarded(lambda: self._controller.move_out(attended=True))

    def _resume(self) -> None:
        self._wants_focus = True
        self._guarded(lambda: self._controller.advance(attended=True, background=True))

    def _guarded(self, action: Callable[[], None]) -> None:
        """An exception in a callback would reach only the log console."""
        try:
            action()
        except Exception as error:
            self._message.value = static.paragraph(describe(error), "ar-problem")
