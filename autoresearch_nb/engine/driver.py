"""Takes a run further, stops it, and writes its files.

Every advance restarts the steps from the state, and the run's lock is held only while it lasts. So waiting for an
answer, stopping and crashing are all the same to a run, and any process can take it further.
"""

import contextlib
import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any, Literal

from autoresearch_nb._util.disk import digest
from autoresearch_nb._util.errors import Cancelled, InputError, RunError, explain
from autoresearch_nb._util.text import counted
from autoresearch_nb.engine import amendments, answer_files, consent, inbox, relocation
from autoresearch_nb.engine.effects import Tick
from autoresearch_nb.engine.events import Amended, ChainChosen, Event, Marked, ModelChosen, SchedulerChosen
from autoresearch_nb.engine.forms import Reply
from autoresearch_nb.engine.history import History
from autoresearch_nb.engine.journal import Journal
from autoresearch_nb.engine.lock import STOP_REQUEST
from autoresearch_nb.engine.model_calls import CALLER
from autoresearch_nb.engine.output_files import OutputFiles
from autoresearch_nb.engine.pacing import Pacer
from autoresearch_nb.engine.performer import Performer
from autoresearch_nb.engine.recorder import Recorder
from autoresearch_nb.engine.report import Doubt, Report
from autoresearch_nb.engine.requests import Replies
from autoresearch_nb.engine.services import Services
from autoresearch_nb.engine.status import Status
from autoresearch_nb.engine.workflow import RunInfo, Workflow


class Driver:
    def __init__(self, workflow: Workflow, journal: Journal, services: Services, out: Path | None = None) -> None:
        self.workflow, self.journal = workflow, journal
        self._recorder = Recorder(workflow, journal, out)
        self.consent, self.cancel = self._recorder.consent, self._recorder.cancel
        self.notices: list[str] = []
        self.by = ""
        """Who is answering, if they have said."""
        self.tick: Tick = lambda progress: None
        # A client remembers what its server does not support.
        self._services = replace(services, client_for=cache(services.client_for))
        self._advancing = False

    @property
    def history(self) -> History:
        return self._recorder.history

    @property
    def folder(self) -> Path | None:
        return self.journal.folder

    @property
    def out(self) -> Path | None:
        return self._recorder.out

    @out.setter
    def out(self, folder: Path) -> None:
        self._recorder.out = folder

    @property
    def author(self) -> str:
        return self.by or self._services.author(self.history.options.repo)

    @property
    def mark_of_run(self) -> str:
        """Tells a form that was sent out for this run from another run's."""
        return digest(f"{self.journal.header['created']}{self.history.state.name}".encode(errors="replace"))[:8]

    @property
    def stale_note(self) -> str:
        return self._services.stale_note(self.history)

    def items(self) -> Sequence[amendments.Item]:
        with self._recorder.fold:
            return self.workflow.items(self.history.state) if self.workflow.items else []

    def refresh(self) -> None:
        self._recorder.refresh()

    def info(self) -> RunInfo:
        history, header = self.history, self.journal.header
        # A long run has not ended before its process has cleared up and written its files.
        if self.workflow.is_long and self._recorder.lock.is_held_elsewhere(self.folder):
            status, reason = Status.RUNNING, ""
        elif ending := history.halt or history.state.ending:
            status, reason = ending
        elif history.pending and not self._advancing:
            status, reason = Status.NEEDS_ANSWERS, f"Waiting at: {history.pending.title}."
        elif history.requests and not self._advancing:
            status, reason = (
                Status.NEEDS_ANSWERS,
                f"Waiting for the caller to reply to {counted(len(history.requests), 'request')}.",
            )
        elif self._advancing or self._recorder.lock.is_held_elsewhere(self.folder):
            status, reason = Status.RUNNING, ""
        else:
            status, reason = Status.USER_INTERRUPT, "Its process ended in the middle of a step."
        return RunInfo(status, reason, header["created"], header["commit"], history.usage, self.folder)

    def report(self) -> Report:
        with self._recorder.fold:
            state, info, usage = self.history.state, self.info(), self.history.usage
            report = self._services.handoff_report(self.workflow.report(state, info), self.workflow, state, info)
            if stale := self.stale_note:
                report = replace(report, notes=[stale, *report.notes])
        if not usage.calls:
            return report
        used = {"tokens": usage.tokens} | ({"cost_usd": round(usage.cost, 4)} if usage.unpriced < usage.calls else {})
        return replace(report, figures=report.figures | used, notes=[*report.notes, f"Model use: {usage}."])

    def choose_model(self, model: str | None, budget: str | None) -> None:
        options = self.history.options
        if (model, budget) != (options.model, options.budget):
            if model and model != CALLER:
                self._services.client_for(model)
            with self._recorder.holding_lock():
                self._recorder.note_agent()
                self._recorder.record_event(ModelChosen(model=model, budget=budget))

    def choose_chain(self, chain: list[str]) -> None:
        if chain != self.history.options.chain:
            with self._recorder.holding_lock():
                self._recorder.note_agent()
                self._recorder.record_event(ChainChosen(chain=chain, runs_later_stages=True))
                self._write_files()

    def choose_scheduler(self, scheduler: str) -> None:
        with self._recorder.holding_lock():
            self._recorder.note_agent()
            self._recorder.record_event(SchedulerChosen(scheduler=scheduler))

    def steer(self, given: Mapping[str, Any]) -> str:
        """It needs no lock, so it reaches a run that is working anywhere. Says what will come of it."""
        if self.workflow.steering is None:
            raise InputError(f"Only a loop can be steered, and this is a {self.workflow.name}.")
        if self.folder is None:
            raise InputError("The run has not started. Steer it once it has.")
        with self._recorder.fold:
            message, said = self.workflow.steering(self.history.state, given)
        by_agent = consent.policy.serves_agent and not consent.policy.allows_commands
        inbox.post(self.folder, message.model_copy(update={"by_agent": by_agent}))
        return said

    def rewrite_files(self) -> None:
        """For when something outside the run that they show has changed."""
        with self._recorder.holding_lock():
            self._write_files()

    def mark(self, item: str, mark: str) -> None:
        """Does nothing for a doubt that is gone, as after a double click."""
        with self._recorder.holding_lock():
            blocks = (block for section in self.report().sections for block in section.blocks)
            if any(isinstance(block, Doubt) and block.id == item and mark in block.marks for block in blocks):
                self._recorder.record_event(Marked(item=item, mark=mark))
                self._write_files()

    def note(self, event: Event) -> None:
        """Records what needs no work now, and brings the files up to date."""
        with self._recorder.holding_lock():
            self._recorder.record_event(event)
            self._write_files()

    def advance(
        self,
        reply: tuple[str, Reply] | None = None,
        *,
        attended: bool = False,
        entries: Sequence[answer_files.FileAnswer] = (),
        replies: Mapping[str, Any] = {},
        pause: bool = False,
        events: Sequence[Event] = (),
    ) -> bool:
        """Go on until the run ends or needs answers. `reply` names the form that it was written for.

        With `pause` it only takes in the answers, and returns True if work is next, for another process to do.
        `events` come from outside the steps, and are recorded first.
        """
        with self._recorder.holding_lock():
            if reply and (self.history.pending is None or self.history.pending.key != reply[0]):
                raise InputError(
                    "Those questions were answered already, so nothing was recorded. Look at the run again."
                )
            brought = Replies(replies, self.history.requests, self._services.read_reply)
            changes, entries = self._changes_in(entries)
            if self.folder and (events or changes or not self.history.state.ending):
                relocation.check_project(self.journal.header, self.history.options.repo)
            for event in [*events, *changes]:
                self._recorder.record_event(event)
            self._advancing, is_paused = True, False
            services = replace(self._services, author=lambda repo: self.author)
            performer = Performer(self._recorder, services, lambda progress: self.tick(progress), self.notices)
            pacer = Pacer(partial(self._write_files, "tables"), partial(self._write_files, "charts"))
            try:
                with contextlib.closing(pacer), contextlib.closing(performer):
                    is_paused = performer.advance(reply[1] if reply else None, attended, entries, brought, pacer, pause)
            except InputError:
                raise
            except Cancelled:
                self._stop()
            except KeyboardInterrupt:
                self._stop()
                raise
            except Exception as error:
                logging.getLogger("autoresearch_nb").debug("The run failed", exc_info=True)
                reason = explain(error, self.folder, self.history.options.repo)
                self._recorder.record(type="halt", status=Status.ERROR, reason=reason)
                self._recorder.save()
            finally:
                if self.folder:  # also what a killed process has left
                    self.history.state.enter(self.folder)
                self.history.state.leave()
                self._advancing = False
                self.cancel.clear()
                # Whoever is answering has something better than the page in front of them.
                is_asking = attended and self.info().status is Status.NEEDS_ANSWERS
                self._write_files("tables" if is_paused else "charts" if is_asking else "page")
        brought.raise_if_refused()
        return is_paused

    def stop(self) -> None:
        """Stop a run that this process is not advancing."""
        if self.folder and self._recorder.lock.is_held_elsewhere(self.folder):
            try:
                (self.folder / STOP_REQUEST).touch()
            except OSError as error:
                raise RunError(f"Cannot write to {self.folder}: {error.strerror}. End its process.") from None
        with self._recorder.holding_lock(wait=60):
            if not self.history.halt and not self.history.state.ending:
                self._stop()
                self._write_files()

    def save_draft(self, form_key: str, answers: dict[str, str]) -> None:
        with self._recorder.holding_lock():
            if self.history.pending and self.history.pending.key == form_key:
                self._recorder.record(type="draft", answers=answers)

    def filled_answers(self) -> list[answer_files.FileAnswer]:
        """Answers that were written into the run's own folder."""
        if self.folder is None:
            return []
        outputs = OutputFiles(self.folder)
        names = [name for name in (answer_files.NAME, self.workflow.answer_table) if name and outputs.edited(name)]
        return [
            entry
            for name in names
            for entry in answer_files.read_answer_file(self.folder / name, self.workflow.question_ids)
        ]

    def _changes_in(
        self, entries: Sequence[answer_files.FileAnswer]
    ) -> tuple[list[Amended], Sequence[answer_files.FileAnswer]]:
        """Those for earlier questions are changes. The rest are for the forms."""
        if not (entries and self.workflow.items):
            return [], entries
        if other := next((entry for entry in entries if entry.run not in ("", self.mark_of_run)), None):
            raise InputError(f"{other.where}: this form was made for another run. Import it into that one.")
        changes, left, notices = amendments.from_file(self.items(), self.history.pending, entries, self.author)
        self.notices += notices
        if changes:
            self.notices.append(f"Taken from the file: {', '.join(f'{each.item} ({each.by})' for each in changes)}.")
        return changes, left

    def _stop(self) -> None:
        history = self.history
        if history.state.ending:
            return
        outputs = OutputFiles(self.folder) if self.folder else None
        edited = outputs is not None and any(outputs.edited(path.name) for path in outputs.paths)
        keep = (
            history.state.should_persist
            or history.usage.calls
            or edited
            or any(text.strip() for text in history.drafts.values())
        )
        reason = "Stopped by the user." if keep else "Cancelled before the first answer, so no folder was kept."
        self._recorder.record(type="halt", status=Status.USER_INTERRUPT, reason=reason)
        if keep:
            self._recorder.save()
        elif outputs:
            self._recorder.remove_folder(outputs)

    def _write_files(self, up_to: Literal["tables", "charts", "page"] = "page") -> None:
        """Each of these takes longer to make than the one before."""
        if self.folder is None:
            return
        with self._recorder.fold:
            info, form = self.info(), self.history.pending
            made = self.workflow.files(self.history.state, info)
            handoff = self._services.handoff_files(self.workflow, self.history.state, info)
            wait_until_told = self.workflow.announce(self.history.state, info)
        wait_until_told()
        files: dict[str, str | bytes | None] = {
            name: content() if callable(content) else content
            for name, content in {**made, **handoff}.items()
            if up_to != "tables" or not callable(content)
        }
        sheet = form if form and form.need == "required" and self.consent.trusts_files(form, self.history) else None
        files[answer_files.NAME] = answer_files.blank_answer_file(sheet) if sheet else None
        files["report.html"] = self._services.page(self.report(), info, form) if up_to == "page" else None
        try:
            notices = OutputFiles(self.folder).write(files, sheets=(answer_files.NAME, self.workflow.answer_table))
            self.notices += [notice for notice in notices if notice not in self.notices]
        except OSError as error:
            raise RunError(f"Cannot write to {self.folder}: {error.strerror}. Mend that, then resume.") from None
        if info.status.finished:
            self._services.has_ended(self)
