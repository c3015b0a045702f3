"""A run at the terminal: progress, and prompts for any form. It all goes to stderr, so stdout holds only the result."""

import contextlib
import queue
import re
import string
import sys
import threading
import time
from functools import cached_property
from typing import TYPE_CHECKING

from autoresearch_nb._util.errors import InputError
from autoresearch_nb._util.markup import printable
from autoresearch_nb.engine.controller import Controller
from autoresearch_nb.engine.effects import Progress
from autoresearch_nb.engine.forms import ASK, FINISH, NOT_APPLICABLE, SKIP, Form, Question, Rows
from autoresearch_nb.engine.model_calls import CALLER
from autoresearch_nb.engine.status import Status
from autoresearch_nb.frontends.model_line import model_line, uses_a_model
from autoresearch_nb.frontends.terminal import table_edits

if TYPE_CHECKING:
    from rich.console import Console
    from rich.progress import Progress as Bar

_STOP = "/stop"
_USAGE_SECONDS = 5  # between two lines about a model's use


def _command(action: str) -> str:
    return "/enough" if action == FINISH else f"/{action}"


class _Leave(Exception):
    """The user typed a command in place of an answer. Its text is the action."""


class Printer:
    """Prints a run's phases as they complete, what its model has used, and a bar for a download."""

    def __init__(self, controller: Controller, *, phases: bool = True) -> None:
        self._controller = controller
        self._phases = phases
        self._printed = len(controller.driver.history.state.log)
        self._bar: Bar | None = None
        self._warning = ""
        self._model, self._usage, self._usage_due = "", controller.driver.history.usage, 0.0
        controller.listeners.add(self)

    @cached_property
    def _console(self) -> "Console":
        """A run that is started from Python seldom prints, and then need not import rich."""
        from rich.console import Console

        return Console(stderr=True, highlight=False, markup=False, emoji=False)

    def say(self, text: str, style: str = "", indent: int = 0) -> None:
        from rich.padding import Padding
        from rich.text import Text

        styled = Text(printable(text), style)
        if self._console.is_terminal:
            self._console.print(Padding(styled, (0, 0, 0, indent), expand=False))
        else:
            self._console.print(" " * indent + styled.plain, soft_wrap=True)

    def on_progress(self, progress: Progress) -> None:
        if not progress.total:
            self._catch_up()
            if progress.is_warning and progress.text != self._warning:
                self.say(progress.text, "yellow")
            self._warning = progress.text
            return
        if self._bar is None:
            from rich import progress as bars

            self.say(progress.text)
            self._bar = bars.Progress(
                bars.TextColumn(" "), bars.BarColumn(), bars.DownloadColumn(), console=self._console
            )
            self._bar.add_task("", total=progress.total)
            self._bar.start()
        self._bar.update(self._bar.task_ids[0], completed=progress.done)

    def on_change(self) -> None:
        self._catch_up()
        for notice in self._controller.driver.notices if self._phases and not self._controller.busy else ():
            self.say(notice, "yellow")

    def _catch_up(self) -> None:
        if self._bar is not None:
            self._bar.stop()
            self._bar = None
        log = self._controller.driver.history.state.log
        mark = "·" if self._controller.driver.workflow.is_long else "✓"  # what those tell of may have failed
        for line in log[self._printed :] if self._phases else ():
            self.say(f"{mark} {line}", "dim")
        self._printed = len(log)
        if self._phases:
            self._tell_of_model()

    def _tell_of_model(self) -> None:
        history = self._controller.driver.history
        if history.options.model == CALLER:
            return
        if uses_a_model(history.options) and self._model != (line := model_line(history.options)):
            self._model = line
            self.say(line, "dim")
        if history.usage != self._usage and (time.monotonic() > self._usage_due or not self._controller.busy):
            self._usage, self._usage_due = history.usage, time.monotonic() + _USAGE_SECONDS
            self.say(f"Used so far: {history.usage}", "dim")


class Prompts:
    def __init__(self, controller: Controller, printer: Printer) -> None:
        self._controller = controller
        self._say = printer.say
        self._refused: tuple[Form | None, dict[str, str | Rows]] = None, {}
        with contextlib.suppress(ImportError):
            import readline  # noqa: F401 - importing it gives input() line editing

    def converse(self) -> None:
        """Ask until the run ends or the user stops it."""
        controller = self._controller
        if controller.status is Status.NEEDS_ANSWERS:
            self._warm_up()
        while controller.status is Status.NEEDS_ANSWERS and (form := controller.form):
            answers: dict[str, str | Rows] = {}
            action = None
            try:
                self._fill(form, answers)
            except _Leave as leave:
                action = str(leave)
            except (KeyboardInterrupt, EOFError):
                action = _STOP
            if action == _STOP:
                self._say("")
                controller.stop()
                return
            try:
                controller.submit(form, answers, action, attended=True)
            except InputError as error:
                self._say(str(error), "red")
                self._refused = form, answers

    def _warm_up(self) -> None:
        """Slow preparation goes on while the user reads. A download is announced, and gets its bar if it is awaited."""
        first: queue.SimpleQueue[Progress] = queue.SimpleQueue()

        def prepare() -> None:
            self._controller.driver.workflow.warm_up(lambda progress: first.put(progress) if progress.total else None)
            first.put(Progress(""))

        threading.Thread(target=prepare, daemon=True, name="autoresearch-warm-up").start()
        with contextlib.suppress(queue.Empty):
            if (progress := first.get(timeout=1)).total:
                self._say(f"{progress.text}, while you answer.")

    def _fill(self, form: Form, answers: dict[str, str | Rows]) -> None:
        self._say(f"\n{form.title}", "bold")
        if form.intro:
            self._say(form.intro)
        commands = [f"{_command(action.name)}: {action.label.lower()}" for action in form.actions]
        has_a_default = any(question.default or question.kind == "table" for question in form.questions)
        basics = ["Enter: leave as it is"] if has_a_default else []
        if form.round is not None:
            basics = ["Enter: skip", f"{NOT_APPLICABLE}: not applicable", f"{ASK} NAME: ask someone else"]
        self._say(" · ".join([*basics, *commands, f"{_STOP}: stop for now"]), "dim")
        driver, earlier = self._controller.driver, self._refused[1] if self._refused[0] == form else {}
        for question in form.questions:
            self._say("")
            was = earlier.get(question.id)
            if question.kind == "table":
                answers[question.id] = rows = [dict(row) for row in (was if isinstance(was, list) else question.rows)]
                self._edit(form, question, rows)
                continue
            self._show(question)
            if was is None and (kept := driver.history.drafts.get(question.id)):
                self._say(f"> {kept}")
                answers[question.id] = kept
                continue
            if was:
                self._say(f"Enter keeps your answer, and {SKIP} drops it: {was}", "dim")
            answer = self._ask(form, question)
            answers[question.id] = answer = "" if was and answer == SKIP else answer or str(was or "")
            driver.save_draft(form.key, {question.id: answer})

    def _show(self, question: Question) -> None:
        if question.asked_by:
            self._say(f"{question.id} · {question.asked_by}", "cyan")
        self._say(question.text, "bold")
        for line in filter(None, [question.why, *(f"{at}  {at.quote}" for at in question.evidence)]):
            self._say(line, "dim", 2)
        if question.preview:
            self._say(question.preview, indent=4)
        advice = " (recommended)" if question.diffs else " (default)"
        for letter, option in zip(string.ascii_lowercase, question.options, strict=False):
            self._say(f"{letter}) {option}{advice if option == question.default else ''}", indent=2)
            for line in question.diffs.get(option, "").splitlines():
                self._say(line, {"+": "green", "-": "red"}.get(line[:1], "dim"), 6)
        if question.other:
            self._say(f"{question.other}.", indent=2)

    def _ask(self, form: Form, question: Question) -> str:
        by_letter = dict(zip(string.ascii_lowercase, question.options, strict=False))
        while True:
            line = self._read(form)
            letters = re.split(r"[ ,]+", line.strip())
            answer = "\n".join(by_letter[letter] for letter in letters) if set(letters) <= set(by_letter) else line
            try:
                return str(question.accept(answer))
            except InputError as error:
                self._say(str(error), "red")

    def _edit(self, form: Form, question: Question, rows: Rows) -> None:
        self._show(question)
        while rows or question.new_row:
            for line in table_edits.render(question, rows):
                self._say(line, indent=2)
            self._say(table_edits.instructions(question), "dim")
            line = self._read(form).strip()
            if not line:
                return
            try:
                table_edits.apply(question, rows, line)
            except InputError as error:
                self._say(str(error), "red")

    def _read(self, form: Form) -> str:
        commands = {_command(action.name): action.name for action in form.actions} | {_STOP: _STOP}
        if sys.stdout.isatty():
            line = input("> ")
        else:
            print("> ", end="", file=sys.stderr, flush=True)  # input() would put its prompt into the piped result
            line = input()
        if action := commands.get(line.strip().lower()):
            raise _Leave(action)
        return line
