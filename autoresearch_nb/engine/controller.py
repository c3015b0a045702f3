"""Drives a run for a front: in this thread or in the background, telling whoever listens what changes."""

import contextlib
import math
import re
import threading
import time
import weakref
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, Protocol

from autoresearch_nb._util.errors import AutoresearchError, InputError, describe
from autoresearch_nb._util.ipython import is_interactive_kernel
from autoresearch_nb.engine import detached
from autoresearch_nb.engine.answer_files import FileAnswer
from autoresearch_nb.engine.driver import Driver
from autoresearch_nb.engine.effects import Progress
from autoresearch_nb.engine.events import Event
from autoresearch_nb.engine.forms import FINISH, REMEASURE, REOPEN, UNDO, Form, Reply
from autoresearch_nb.engine.journal import is_run_folder
from autoresearch_nb.engine.model_calls import CALLER
from autoresearch_nb.engine.options import Options
from autoresearch_nb.engine.requests import Request
from autoresearch_nb.engine.status import Status

_WATCH_SECONDS = 1


class Listener(Protocol):
    def on_progress(self, progress: Progress) -> None: ...

    def on_change(self) -> None: ...


class Controller:
    def __init__(
        self,
        driver: Driver,
        follow: Callable[[Driver], "Controller | None"] = lambda driver: None,
        announce: Callable[[Driver], None] = lambda driver: None,
        report_back: Callable[[Driver], None] = lambda driver: None,
    ) -> None:
        self.driver = driver
        self.detach = False
        """Whether the work is left to a process of its own, even by a caller that would wait for it."""
        self.auto_advance = True
        """Whether finishing starts the next stage. A front that takes each stage in hand itself turns this off."""
        self.problem = ""
        """Why the last piece of background work was refused."""
        self.stuck = ""
        """Why the next stage cannot start."""
        self.listeners: weakref.WeakSet[Listener] = weakref.WeakSet()
        self._follow, self._announce, self._report_back = follow, announce, report_back
        self._next: tuple[int, Controller | None] = -1, None
        self._finding = threading.Lock()
        self._working = threading.Lock()
        self._worker: threading.Thread | None = None
        self._watcher: threading.Thread | None = None
        driver.tick = self.tell_progress

    @property
    def busy(self) -> bool:
        return self._working.locked()

    @property
    def status(self) -> Status:
        return Status.RUNNING if self.busy else self.driver.info().status

    @property
    def form(self) -> Form | None:
        """What can be answered now."""
        return None if self.busy else self.driver.history.pending

    @property
    def requests(self) -> list[Request]:
        """What the caller, as the model, can reply to now."""
        return list(self.driver.history.requests.values()) if self.status is Status.NEEDS_ANSWERS else []

    @property
    def is_slow(self) -> bool:
        """Whether its work would keep a person waiting."""
        return self.driver.workflow.is_long or self.driver.history.options.model not in (None, CALLER)

    @property
    def has_begun(self) -> bool:
        return self.busy or len(self.driver.journal.records) > 1

    @property
    def next(self) -> "Controller | None":
        """The stage after this one, once this one has finished. Until it is advanced, it has no folder."""
        if not self.status.finished:
            return None
        with self._finding:
            events, (seen, found) = len(self.driver.history.events), self._next
            is_overtaken = found and not found.has_begun and found.driver.out and is_run_folder(found.driver.out)
            if events != seen or is_overtaken:  # by another process, which has started that stage
                try:
                    self._next, self.stuck = (events, self._follow(self.driver)), ""
                except InputError as error:
                    self._next, self.stuck = (events, None), f"The next stage cannot start. {error}"
            return self._next[1]

    def stages(self) -> list["Controller"]:
        """This run, and those after it that have begun."""
        following = self.next
        return [self, *(following.stages() if following and following.has_begun else [])]

    def own_entries(self, entries: Sequence[FileAnswer]) -> list[FileAnswer]:
        """One file can answer a whole chain. Where it has nothing for this stage, the stage's own sheet counts."""
        own = [entry for entry in entries if not entry.id or re.fullmatch(self.driver.workflow.question_ids, entry.id)]
        if self.driver.workflow.items and self.status.finished:
            # A later stage may ask under the same id, and its answer is no change to this one's.
            later = "|".join(stage.driver.workflow.question_ids for stage in self.stages()[1:])
            own = [entry for entry in own if entry.stands_alone or not (entry.id and re.fullmatch(later, entry.id))]
        return own or self.driver.filled_answers()

    def tell_progress(self, progress: Progress) -> None:
        for listener in list(self.listeners):
            listener.on_progress(progress)

    def tell_change(self) -> None:
        for listener in list(self.listeners):
            listener.on_change()

    def watch(self) -> None:
        """Tells the listeners whenever another process moves the run on, for as long as one can."""
        if self._watcher is None or not self._watcher.is_alive():
            self._watcher = threading.Thread(target=self._watch, daemon=True, name="autoresearch-watch")
            self._watcher.start()

    def _watch(self) -> None:
        def look() -> object:
            return self.status, self.requests, len(self.stages()), self.form

        with contextlib.suppress(AutoresearchError):  # its folder is gone, which the next click will report
            seen = look()
            while self.listeners and self._can_move():
                time.sleep(_WATCH_SECONDS)
                if not self.busy:
                    self.driver.refresh()
                    if seen != (seen := look()):
                        self.tell_change()

    def _can_move(self) -> bool:
        if not self.status.finished:
            return True
        history = self.driver.history
        # An agent may reopen a finished run, or take it on to another stage.
        return not self.next.has_begun if self.next else history.has_agent or history.options.model == CALLER

    def advance(self, *, attended: bool, background: bool = False, entries: Sequence[FileAnswer] = ()) -> None:
        self._go_on(None, attended, background, entries)

    def submit(
        self, form: Form, answers: Mapping[str, Any], action: str | None, *, attended: bool, background: bool = False
    ) -> None:
        self._go_on((form.key, form.accept(answers, action)), attended, background, ())

    def reply(self, replies: Mapping[str, Any], *, attended: bool = False, background: bool = False) -> None:
        self._go_on(None, attended, background, (), replies)

    def intervene(
        self, events: Sequence[Event] = (), entries: Sequence[FileAnswer] = (), *, attended: bool = False
    ) -> None:
        """Takes in what comes from outside the forms, and does the work that follows. No other stage is moved."""
        self._run(partial(self._take_in, events, entries, attended), background=False)

    def _take_in(self, events: Sequence[Event], entries: Sequence[FileAnswer], attended: bool) -> None:
        self.driver.advance(attended=attended, events=events, entries=entries)
        self._report_back(self.driver)

    def _go_on(
        self,
        reply: tuple[str, Reply] | None,
        attended: bool,
        background: bool,
        entries: Sequence[FileAnswer],
        replies: Mapping[str, Any] = {},
    ) -> None:
        driver = self.driver
        own = [] if reply else self.own_entries(entries)
        # Detaching sticks, except in a script or a terminal that waits for the work, and so owns it.
        leaves = self.detach or (detached.is_marked(driver.folder) and (background or is_interactive_kernel()))
        if not (reply or replies or self.status.finished or (background and is_interactive_kernel())):
            self._announce(driver)

        def work() -> None:
            is_paused = driver.advance(reply, attended=attended, entries=own, replies=replies, pause=leaves)
            if is_paused:
                detached.start(driver)
            elif leaves and driver.folder and not driver.history.state.ending:
                detached.mark(driver.folder)
            self._report_back(driver)

        self._run(work, background and not leaves, then=partial(self._hand_over, attended, entries, bool(replies)))
        if leaves and not (self.detach or background):
            self.wait()

    def move_out(self, *, attended: bool) -> None:
        """Into a process of its own. If it is running elsewhere than in one, the step in hand starts again there."""
        if not self.driver.history.options.is_portable:
            raise InputError('proposer: another process cannot reach a function from here. Name it as "file.py:name".')
        if self.status is Status.RUNNING and not detached.process_of(self.driver.folder):
            self.stop()
        self.detach = True
        if self.status is not Status.RUNNING:
            self.advance(attended=attended, background=True)

    def act(self, action: str, answers: Mapping[str, Any] | None = None, *, background: bool = False) -> None:
        """Finish, reopen or undo. A run that was stopped, or has no such form open, is first taken up to one."""
        if action == REOPEN and not self.status.finished:
            raise InputError(f"Only a finished run can be reopened, and this one is {self.status}. Resume it instead.")
        if action == FINISH and self.status.finished and not answers:
            return
        if self.form is None or (action == UNDO and UNDO not in [offered.name for offered in self.form.actions]):
            self.advance(attended=False)
        if action != FINISH or not self.status.finished:
            self.answer(answers or {}, action, attended=False, background=background)

    def loop_to_remeasure(self) -> "Controller":
        """The last loop among this run and the stages after it."""
        if loops := [stage for stage in self.stages() if stage.driver.workflow.name == "loop"]:
            return loops[-1]
        raise InputError(f"Only a loop has attempts to measure again, and this is a {self.driver.workflow.name}.")

    def loop_to_steer(self) -> "Controller":
        """If no stage can be steered, the last, which says so."""
        while self.busy and self.driver.folder is None:  # it has only just been started
            time.sleep(0.01)
        stages = self.stages()
        return next((stage for stage in reversed(stages) if stage.driver.workflow.steering), stages[-1])

    def remeasure(self, iteration: int | None, *, background: bool = False) -> None:
        """Measure one attempt of a finished loop again, or else all that are undecided."""
        if not self.status.finished:
            raise InputError(f"The loop is {self.status}. Let it finish, then measure an attempt again.")
        if self.form is None:
            self.advance(attended=False)
        assert self.form is not None
        # A finished run asks no question, so the number is no answer that the form could check.
        reply = Reply(action=REMEASURE, answers={} if iteration is None else {"iteration": str(iteration)})
        self._go_on((self.form.key, reply), False, background, ())

    def answer(self, answers: Mapping[str, Any], action: str | None, *, attended: bool, background: bool) -> None:
        """Submit the form that the run waits at, once its work is done."""
        self.wait()
        # Not refreshed: if another process has moved on, these answers are for old questions and must be refused.
        if (form := self.form) is None:
            if self.requests:
                raise InputError("The run waits for replies to its requests, and has no question yet. Reply first.")
            raise InputError(f"The run is {self.status} and waits for no answers. Resume it first.")
        self.submit(form, answers, action, attended=attended, background=background)

    def mark(self, item: str, mark: str) -> None:
        if not self.busy:
            self.driver.mark(item, mark)
            self.tell_change()

    def choose_model(self, model: str | None, budget: int | str | None) -> None:
        """What is None stays as it is, and "none" removes it."""
        now = self.driver.history.options
        new = Options.parse({"model": model or now.model or "none", "budget": now.budget if budget is None else budget})
        self.driver.choose_model(new.model, new.budget)

    def _hand_over(self, attended: bool, entries: Sequence[FileAnswer], only_if_new: bool) -> None:
        """The reply that completes a change to a finished run is no reason to wake a stage that was stopped."""
        following = self.next if self.auto_advance else None
        if following and following.status is not Status.RUNNING and not (only_if_new and following.has_begun):
            is_watched = is_interactive_kernel()
            following.advance(
                attended=attended or is_watched,
                background=self._worker is threading.current_thread() or (is_watched and following.is_slow),
                entries=[entry for entry in entries if entry.id],
            )

    def stop(self, *, background: bool = False) -> None:
        if self.busy:
            self.driver.cancel.set()
            if background:
                return
            while self.busy:
                time.sleep(0.02)
        self._run(self.driver.stop, background)

    def wait(self, timeout: float | None = None) -> None:
        deadline = time.monotonic() + (math.inf if timeout is None else timeout)
        if self._worker is not None and self._worker is not threading.current_thread():
            self._worker.join(timeout)
        while self.is_elsewhere and time.monotonic() < deadline:
            time.sleep(0.2)
        if (following := self.next) and following.has_begun:
            following.wait(None if timeout is None else max(0, deadline - time.monotonic()))

    @property
    def is_elsewhere(self) -> bool:
        """Whether another process is working on the run."""
        return not self.busy and self.status is Status.RUNNING

    @property
    def process(self) -> str:
        """Where it is running, in words. Empty if it is not."""
        if self.busy:
            return "in this kernel" if is_interactive_kernel() else "in this process"
        if not self.is_elsewhere:
            return ""
        return "in its own process" if detached.process_of(self.driver.folder) else "in another process"

    def _run(self, work: Callable[[], object], background: bool, then: Callable[[], None] = lambda: None) -> None:
        if not self._working.acquire(blocking=False):
            raise InputError("The run is still working on the last step. Wait for it first.")
        self.problem = ""
        self.driver.cancel.clear()
        self.driver.notices.clear()
        if not background:
            self._perform(work, then)
            return
        self._worker = threading.Thread(target=self._guard, args=(work, then), daemon=True, name="autoresearch-run")
        self._worker.start()

    def _perform(self, work: Callable[[], object], then: Callable[[], None]) -> None:
        try:
            self.tell_change()
            work()
        finally:
            self._working.release()
            self.tell_change()
        then()

    def _guard(self, work: Callable[[], object], then: Callable[[], None]) -> None:
        """Left to itself, an exception in a thread reaches only the server's log."""

        def guarded(step: Callable[[], object]) -> None:
            try:
                step()
            except Exception as error:
                self.problem = describe(error)

        self._perform(partial(guarded, work), partial(guarded, then))
