"""Writes a run's journal, keeps its history in step, and gives it a folder and a lock."""

import contextlib
import threading
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Any

from autoresearch_nb._util.errors import InputError
from autoresearch_nb.engine import consent, relocation
from autoresearch_nb.engine import journal as journals
from autoresearch_nb.engine.events import Event
from autoresearch_nb.engine.folders import ignore, make_run_folder, unignore
from autoresearch_nb.engine.history import History, StateError
from autoresearch_nb.engine.journal import Journal
from autoresearch_nb.engine.lock import LOCK, STOP_REQUEST, RunLock
from autoresearch_nb.engine.output_files import MANIFEST, OutputFiles
from autoresearch_nb.engine.workflow import Workflow


class Recorder:
    def __init__(self, workflow: Workflow, journal: Journal, out: Path | None) -> None:
        self.workflow, self.journal, self.out = workflow, journal, out
        self.history = History(workflow, journal)
        self.consent = consent.Consent()
        self.cancel = threading.Event()
        self.fold = threading.RLock()  # other threads read the state while one advances it
        self.lock = RunLock()

    @property
    def folder(self) -> Path | None:
        return self.journal.folder

    def refresh(self) -> None:
        with self.fold:
            self.journal.read_new()
            self.history.catch_up()

    def record(self, *, is_repeatable: bool = False, **record: Any) -> None:
        with self.fold:
            is_repeatable |= record["type"] in ("intent", "event") and "at_most_once" not in record
            self.journal.append(record, is_repeatable=is_repeatable)
            self.history.catch_up()

    def record_event(self, event: Event) -> None:
        if type(event) is not self.history.event_types.get(event.tag):
            raise TypeError(f"{type(event).__name__} is not in {self.workflow.events.__name__}")
        with self.fold:
            try:
                self.record(type="event", name=event.tag, data=event.model_dump(mode="json"))
            except StateError:
                # Kept, the event would make the run impossible to open. The state may be half changed.
                self.journal.retract()
                self.history.state.leave()
                self.history = History(self.workflow, self.journal)
                raise

    def note_agent(self) -> None:
        if self.consent.applies(self.history) and not self.history.has_agent:
            self.record(type="agent")

    def stop_requested(self) -> bool:
        return self.cancel.is_set() or (self.folder is not None and (self.folder / STOP_REQUEST).exists())

    def save(self) -> None:
        name = self.history.state.name
        if self.folder is not None or name is None:
            return
        parent = self.history.options.repo / self.workflow.name
        try:
            folder = self.out or make_run_folder(parent, name, datetime.fromisoformat(self.journal.header["created"]))
            folder.mkdir(parents=True, exist_ok=True)
            is_empty = all(path.name == LOCK or path.suffix == ".tmp" for path in folder.iterdir())
            self.lock.acquire(folder)
            if journals.is_run_folder(folder):
                raise InputError(f"Another run has just started in {folder}. Give this one its own `out`.")
            self.journal.header["place"] = relocation.place_of(folder, self.history.options.repo)
            # Before the journal, after which a killed run would never come back here.
            ignore(folder, everything=is_empty and not self.workflow.writes_documents)
            self.journal.save(folder)
            self.consent.keep(self.history)
        except OSError as error:
            raise InputError(
                f"Cannot make a run folder in {self.out or parent}: {error.strerror}. Mend that, or name another `out`."
            ) from None

    def remove_folder(self, outputs: OutputFiles) -> None:
        self.journal.folder = None
        self.lock.release()
        unignore(outputs.folder)
        for path in [
            *outputs.paths,
            *(outputs.folder / name for name in (MANIFEST, journals.NAME, STOP_REQUEST, LOCK)),
        ]:
            path.unlink(missing_ok=True)
        with contextlib.suppress(OSError):  # what is not empty holds something of the user's
            outputs.folder.rmdir()
            if outputs.folder.parent.name == self.workflow.name:
                outputs.folder.parent.rmdir()

    @contextlib.contextmanager
    def holding_lock(self, wait: float | None = None) -> Iterator[None]:
        try:
            if self.folder is not None:
                self.lock.acquire(self.folder, wait)
                (self.folder / STOP_REQUEST).unlink(missing_ok=True)
                self.refresh()
            yield
        finally:
            self.lock.release()
