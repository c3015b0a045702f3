"""Drives a run for a front: in this thread or in the background, telling whoever listens what changes."""

import math
import threading
import time
import weakref
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Protocol

from autoresearch_nb.core.driver import Driver
from autoresearch_nb.core.effects import Progress
from autoresearch_nb.core.errors import AutoresearchError, InputError
from autoresearch_nb.core.questions import Form
from autoresearch_nb.core.sheets import Entry
from autoresearch_nb.core.status import Status


class Listener(Protocol):
    def on_progress(self, progress: Progress) -> None: ...

    def on_change(self) -> None: ...


class Controller:
    def __init__(self, driver: Driver, follow: Callable[[Driver], "Controller | None"] = lambda driver: None) -> None:
        self.driver = driver
        self.detach: Callable[[], None] | None = None
        """If set, `advance` leaves the work to a process of its own, which this starts."""
        self._follow = follow
        self._next: Controller | None = None
        self.problem = ""
        """Why the last piece of background work was refused."""
        self.listeners: weakref.WeakSet[Listener] = weakref.WeakSet()
        self._working = threading.Lock()
        self._worker: threading.Thread | None = None
        driver.tick = self.tell_progress

    @property
    def busy(self) -> bool:
        return self._working.locked()

    @property
    def status(self) -> Status:
        return Status.RUNNING if self.busy else self.driver.standing().status

    @property
    def form(self) -> Form | None:
        """What can be answered now."""
        return None if self.busy else self.driver.history.pending

    @property
    def next(self) -> "Controller | None":
        """The run that this one has handed over to. Until it is advanced, it has no folder."""
        self._next = self._next or (self._follow(self.driver) if self.status.finished else None)
        return self._next

    def hand_over(self, *, attended: bool, background: bool) -> None:
        if (following := self.next) and following.driver.folder is None and not following.busy:
            following.advance(attended=attended, background=background)

    def tell_progress(self, progress: Progress) -> None:
        for listener in list(self.listeners):
            listener.on_progress(progress)

    def advance(self, *, attended: bool, background: bool = False, entries: Sequence[Entry] = ()) -> None:
        if self.detach and not entries:
            self._run(self.detach, background=False)
        else:
            self._run(lambda: self.driver.advance(attended=attended, entries=entries), background)

    def submit(
        self, form: Form, answers: Mapping[str, Any], action: str | None, *, attended: bool, background: bool = False
    ) -> None:
        reply = form.key, form.accept(answers, action)
        self._run(lambda: self.driver.advance(reply, attended=attended), background)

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

    @property
    def is_elsewhere(self) -> bool:
        """Whether another process is working on the run."""
        return not self.busy and self.status is Status.RUNNING

    def _run(self, work: Callable[[], None], background: bool) -> None:
        if not self._working.acquire(blocking=False):
            raise InputError("The run is still working on the last step. Wait for it first.")
        self.problem = ""
        self.driver.cancel.clear()
        self.driver.notices.clear()
        if not background:
            self._perform(work)
            return
        self._worker = threading.Thread(target=self._perform, args=(work, True), daemon=True, name="autoresearch-run")
        self._worker.start()

    def _perform(self, work: Callable[[], None], background: bool = False) -> None:
        try:
            self._tell_change()
            work()
        except Exception as error:
            if not background:
                raise
            # Left to itself, an exception in a thread reaches only the server's log.
            self.problem = str(error) if isinstance(error, AutoresearchError) else f"{type(error).__name__}: {error}"
        finally:
            self._working.release()
            self._tell_change()

    def _tell_change(self) -> None:
        for listener in list(self.listeners):
            listener.on_change()
