"""Tells MLflow and apprise what has happened, from threads that the loop never waits long for.

This is no effect of the steps, so a replay sends nothing. What has been sent is marked in the run's folder, and a
resumed run goes on from there.
"""

import contextlib
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from autoresearch_nb._util.disk import text_of
from autoresearch_nb._util.errors import InputError
from autoresearch_nb._util.text import shorten
from autoresearch_nb.engine.report import figure_text
from autoresearch_nb.engine.status import Status
from autoresearch_nb.engine.workflow import RunInfo
from autoresearch_nb.experiment import addresses
from autoresearch_nb.project.secrets import redact
from autoresearch_nb.workflows.loop import ledgers, tracking
from autoresearch_nb.workflows.loop.state import LoopState

SENT = "sent"
PATIENCE = 20.0
"""Seconds for which a run that ends or waits lets a sender make no headway."""
_RETRY_SECONDS = 60

Task = Callable[[], Iterator[float | None]]
"""Sends all that is due, and yields after each piece: the seconds that the next may take on top, if any."""


@dataclass
class _Sender:
    problem_file: Path
    task: Task | None = None
    thread: threading.Thread | None = None
    moved: float = 0.0
    failed: float | None = None
    lock: threading.Lock = field(default_factory=threading.Lock)

    def give(self, task: Task, *, is_last: bool) -> None:
        """The newest task covers all earlier ones."""
        with self.lock:
            if is_last or self.failed is None or time.monotonic() > self.failed + _RETRY_SECONDS:
                self.task = task
            if self.task and self.thread is None:
                self.moved = time.monotonic()
                self.thread = threading.Thread(target=self._work, daemon=True, name="autoresearch-sender")
                self.thread.start()

    def _work(self) -> None:
        while True:
            with self.lock:
                task, self.task = self.task, None
                if task is None:
                    self.thread = None
                    return
            try:
                for more in task():
                    self.moved, self.failed = time.monotonic() + (more or 0), None
                    self.problem_file.unlink(missing_ok=True)
            except Exception as error:  # of a library or a server, and never a reason to stop the loop
                self.failed = time.monotonic()
                self._note(str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}")

    def wait(self) -> None:
        while (thread := self.thread) and time.monotonic() < self.moved + PATIENCE:
            thread.join(0.1)
        if self.thread:
            self._note(f"there was no answer within {PATIENCE:g} seconds")

    def _note(self, problem: str) -> None:
        with contextlib.suppress(OSError):
            self.problem_file.write_text(shorten(redact(problem), 300), errors="replace")


_senders: dict[Path, _Sender] = {}
"""One for each run and service, also if the run is opened twice."""


def announce(state: LoopState, info: RunInfo) -> Callable[[], None]:
    options, folder, tasks = state.options, info.folder, {}
    if folder is None or not (options.track or options.notify):
        return lambda: None
    if options.track and state.begun:
        tasks["mlflow"] = tracking.task(state, info, folder)
    for number, address in enumerate(options.notify, 1):
        marks = folder / SENT / f"notify-{number}"
        tasks[marks.name] = _telling(address, marks, list(_messages(state, info)))
    with contextlib.suppress(OSError):
        (folder / SENT).mkdir(exist_ok=True)
    files = {name: folder / SENT / f"{name}.problem" for name in tasks}
    senders = [_senders.setdefault(file, _Sender(file)) for file in files.values()]
    for sender, task in zip(senders, tasks.values(), strict=True):
        sender.give(task, is_last=info.status is not Status.RUNNING)

    def wait() -> None:
        for sender in senders if info.status is not Status.RUNNING else ():
            sender.wait()

    return wait


def _messages(state: LoopState, info: RunInfo) -> Iterator[tuple[str, str, str]]:
    """Each with a name of its own, a title and a body."""
    metric, goal = state.options.metric, shorten(state.options.goal or "", 80)
    for before, row in zip(state.keeps, state.keeps[1:], strict=False):
        went = f"{metric} went from {figure_text(before.metric or 0.0)} to {figure_text(row.metric or 0.0)}"
        yield f"keep-{row.iteration}", f"Kept attempt {row.iteration}: {goal}", f"{went}: {row.description}"
    if info.status not in (Status.RUNNING, Status.NEEDS_ANSWERS, Status.USER_INTERRUPT):
        lines = [info.reason]
        if state.begun:
            gain, kept = ledgers.gain(state), f"{len(state.keeps) - 1} of {len(state.rows) - 1} attempts were kept."
            lines += [f"{metric} went from {figure_text(gain.baseline)} to {figure_text(gain.best)}.", kept]
        name = f"end-{len(state.rows)}-{state.reopenings}-{info.status}"
        yield name, f"The loop has ended ({info.status}): {goal}", " ".join(lines)


def _telling(address: str, marks: Path, messages: list[tuple[str, str, str]]) -> Task:
    def task() -> Iterator[None]:
        import apprise

        sent, failures = text_of(marks).split(), 0
        for name, title, body in (message for message in messages if message[0] not in sent):
            service = apprise.Apprise(addresses.urls_of(address))
            # Marked first: a message that seems to have failed may have arrived, and must not come twice.
            with marks.open("a") as file:
                file.write(f"{name}\n")
            try:
                is_sent = bool(service.notify(redact(body), redact(title), body_format=apprise.NotifyFormat.TEXT))
            except Exception:  # its text might hold the URL
                is_sent = False
            failures += not is_sent
            yield None
        if failures:
            raise InputError(f"a message to {address} could not be delivered")

    return task


def notes(state: LoopState, folder: Path | None) -> Iterator[str]:
    if folder and state.options.track and (own := folder / tracking.DATABASE).exists():
        yield f"To see the attempts in MLflow, run `{tracking.viewing(own)}`."
    for path in sorted((folder / SENT).glob("*.problem")) if folder else ():
        if path.stem == "mlflow":
            yield f"MLflow lacks some attempts ({text_of(path)}). `resume` sends them."
        else:
            yield f"A notification failed: {text_of(path)}."
