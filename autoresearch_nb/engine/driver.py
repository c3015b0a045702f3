"""Performs a workflow's effects and records them.

Every advance restarts the steps from the state, and the run's lock is held only while it lasts. So waiting for an
answer, stopping and crashing are all the same to a run, and any process can take it further.
"""

import contextlib
import logging
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cache, partial
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel

from autoresearch_nb._util.errors import Cancelled, InputError, RunError, explain
from autoresearch_nb._util.text import counted
from autoresearch_nb.engine import answer_files, consent, relocation
from autoresearch_nb.engine import journal as journals
from autoresearch_nb.engine.effects import Ask, Consult, GetUsage, ModelRequest, Progress, Tick, Usage, Work
from autoresearch_nb.engine.events import ChainChosen, Event, Marked, ModelChosen, Refused
from autoresearch_nb.engine.folders import ignore, make_run_folder, unignore
from autoresearch_nb.engine.forms import FINISH, Form, Reply
from autoresearch_nb.engine.history import History, StateError
from autoresearch_nb.engine.journal import Journal
from autoresearch_nb.engine.lock import LOCK, STOP_REQUEST, RunLock
from autoresearch_nb.engine.model_calls import CALLER, ModelClient, call_all
from autoresearch_nb.engine.output_files import MANIFEST, OutputFiles
from autoresearch_nb.engine.pacing import Pacer
from autoresearch_nb.engine.report import Doubt, Report
from autoresearch_nb.engine.requests import Replies
from autoresearch_nb.engine.state import State
from autoresearch_nb.engine.status import Status
from autoresearch_nb.engine.usage import ModelUsage, overspent
from autoresearch_nb.engine.workflow import RunInfo, Workflow


@dataclass(frozen=True)
class Services:
    """What the driver needs of the layers above it."""

    page: Callable[[Report, RunInfo, Form | None], str]
    client_for: Callable[[str], ModelClient]
    pose: Callable[[ModelRequest[Any]], tuple[str, dict[str, Any]]]
    read_reply: Callable[[ModelRequest[Any], Any], BaseModel]
    handoff_files: Callable[[Workflow, State[Any], RunInfo], dict[str, str]]
    handoff_report: Callable[[Report, Workflow, State[Any], RunInfo], Report]
    has_ended: Callable[["Driver"], None] = lambda driver: None
    """Hears that a finished run's files are written."""


class Driver:
    def __init__(self, workflow: Workflow, journal: Journal, services: Services, out: Path | None = None) -> None:
        self.workflow = workflow
        self.journal = journal
        self.history = History(workflow, journal)
        self.consent = consent.Consent()
        self.notices: list[str] = []
        self.tick: Tick = lambda progress: None
        self.cancel = threading.Event()
        self._services = services
        self._client_for = cache(services.client_for)  # a client remembers what its server does not support
        self.out = out
        self._fold = threading.RLock()  # other threads read the state while one advances it
        self._lock = RunLock()
        self._advancing = False

    @property
    def folder(self) -> Path | None:
        return self.journal.folder

    def refresh(self) -> None:
        with self._fold:
            self.journal.read_new()
            self.history.catch_up()

    def info(self) -> RunInfo:
        history, header = self.history, self.journal.header
        # A long run has not ended before its process has cleared up and written its files.
        if self.workflow.is_long and self._lock.is_held_elsewhere(self.folder):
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
        elif self._advancing or self._lock.is_held_elsewhere(self.folder):
            status, reason = Status.RUNNING, ""
        else:
            status, reason = Status.USER_INTERRUPT, "Its process ended in the middle of a step."
        return RunInfo(status, reason, header["created"], header["commit"], history.usage, self.folder)

    def report(self) -> Report:
        with self._fold:
            state, info, usage = self.history.state, self.info(), self.history.usage
            report = self._services.handoff_report(self.workflow.report(state, info), self.workflow, state, info)
        if not usage.calls:
            return report
        used = {"tokens": usage.tokens} | ({"cost_usd": round(usage.cost, 4)} if usage.unpriced < usage.calls else {})
        return replace(report, figures=report.figures | used, notes=[*report.notes, f"Model use: {usage}."])

    def choose_model(self, model: str | None, budget: str | None) -> None:
        options = self.history.options
        if (model, budget) != (options.model, options.budget):
            if model and model != CALLER:
                self._client_for(model)
            with self._holding_lock():
                self._note_agent()
                self._record_event(ModelChosen(model=model, budget=budget))

    def choose_chain(self, chain: list[str]) -> None:
        if chain != self.history.options.chain:
            with self._holding_lock():
                self._note_agent()
                self._record_event(ChainChosen(chain=chain))
                self._write_files()

    def rewrite_files(self) -> None:
        """For when something outside the run that they show has changed."""
        with self._holding_lock():
            self._write_files()

    def mark(self, item: str, mark: str) -> None:
        """Does nothing for a doubt that is gone, as after a double click."""
        with self._holding_lock():
            blocks = (block for section in self.report().sections for block in section.blocks)
            if any(isinstance(block, Doubt) and block.id == item and mark in block.marks for block in blocks):
                self._record_event(Marked(item=item, mark=mark))
                self._write_files()

    def advance(
        self,
        reply: tuple[str, Reply] | None = None,
        *,
        attended: bool = False,
        entries: Sequence[answer_files.FileAnswer] = (),
        replies: Mapping[str, Any] = {},
        pause: bool = False,
    ) -> bool:
        """Go on until the run ends or needs answers. `reply` names the form that it was written for.

        With `pause` it only takes in the answers, and returns True if work is next, for another process to do.
        """
        with self._holding_lock():
            if reply and (self.history.pending is None or self.history.pending.key != reply[0]):
                raise InputError(
                    "Those questions were answered already, so nothing was recorded. Look at the run again."
                )
            brought = Replies(replies, self.history.requests, self._services.read_reply)
            if self.folder and not self.history.state.ending:
                relocation.check_project(self.journal.header, self.history.options.repo)
            self._advancing, is_paused = True, False
            pacer = Pacer(partial(self._write_files, "tables"), partial(self._write_files, "charts"))
            try:
                with contextlib.closing(pacer):
                    is_paused = self._advance(reply[1] if reply else None, attended, entries, brought, pacer, pause)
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
                self._record(type="halt", status=Status.ERROR, reason=reason)
                self._save()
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
        if self.folder and self._lock.is_held_elsewhere(self.folder):
            try:
                (self.folder / STOP_REQUEST).touch()
            except OSError as error:
                raise RunError(f"Cannot write to {self.folder}: {error.strerror}. End its process.") from None
        with self._holding_lock(wait=60):
            if not self.history.halt and not self.history.state.ending:
                self._stop()
                self._write_files()

    def save_draft(self, form_key: str, answers: dict[str, str]) -> None:
        with self._holding_lock():
            if self.history.pending and self.history.pending.key == form_key:
                self._record(type="draft", answers=answers)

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

    def _advance(
        self,
        reply: Reply | None,
        attended: bool,
        entries: Sequence[answer_files.FileAnswer],
        replies: Replies,
        pacer: Pacer,
        pause: bool,
    ) -> bool:
        if self.history.halt:
            self._record(type="resume")
        reply = self._take_consent(reply)
        steps = self.workflow.steps(self.history.state)
        value: Any = None
        began = time.monotonic() - self.history.seconds
        # An entry answers once: a question that comes back needs another answer.
        unused = list(entries)
        while True:
            if reply is None and self._stop_requested():
                raise Cancelled
            try:
                step = steps.send(value)
            except StopIteration:
                break
            if isinstance(step, Event):
                value = None
                self._record_event(step)
                if self.history.state.should_persist:
                    self._save()
                self.consent.keep(self.history)
                if isinstance(step, Refused):
                    raise RunError(step.reason)
                if self.workflow.is_long:
                    pacer.changed()
            elif self.history.is_due(step) and not self.consent.is_given(self.history):
                self._ask_consent()
                break
            elif pause and not unused and reply is None and self.history.is_due(step):
                self._save()
                return True
            elif isinstance(step, Work):
                value = self._perform(step)
            elif isinstance(step, Consult) and self.history.options.model == CALLER:
                if (value := self._ask_caller(step, replies)) is None:
                    break
            elif isinstance(step, Consult):
                value = self._consult(step)
            elif step.key in self.history.results:
                value = self.history.result_of(step)
            elif isinstance(step, GetUsage):
                value = Usage(seconds=time.monotonic() - began, usage=self.history.usage)
                self._record(type="result", key=step.key, value=value.model_dump(mode="json"))
            else:
                value, reply = self._answer(step, reply, attended and not entries, unused), None
                if value is None:
                    break
                unused = [e for e in unused if not any(e.answers(asked, step.form) for asked in step.form.questions)]
        self._note_unused(entries)
        self._save()
        return False

    def _note_agent(self) -> None:
        if self.consent.applies(self.history) and not self.history.has_agent:
            self._record(type="agent")

    def _ask_consent(self) -> None:
        form = consent.form_for(self.history)
        self._record(type="intent", key=form.key, form=form.model_dump(mode="json", exclude_defaults=True))

    def _take_consent(self, reply: Reply | None) -> Reply | None:
        """Returns the reply if it is for one of the workflow's own forms."""
        self._note_agent()
        self.consent.recall(self.history)
        if (form := self.history.pending) and consent.is_own(form):
            if reply and reply.text(consent.QUESTION) not in (consent.ALLOW, consent.REFUSE):
                raise InputError(f"Choose {consent.ALLOW!r} or {consent.REFUSE!r}.")
            # It is asked again if it is still needed, and counts only if the form showed what would run.
            self._record(type="result", key=form.key, value=(reply or Reply()).model_dump(mode="json"))
            if reply and reply.text(consent.QUESTION) == consent.REFUSE:
                raise Cancelled
            if reply and form == consent.form_for(self.history):
                self.consent.give(self.history)
            reply = None
        self.consent.keep(self.history)
        return reply

    def _perform(self, work: Work) -> Any:
        if work.key not in self.history.results:
            self._record(type="intent", key=work.key, title=work.title)
            if self.folder:
                self.history.state.enter(self.folder)
            self._tick(Progress(work.title))
            result = work.result.dump_python(work.do(self._tick), mode="json")
            self._record(type="result", key=work.key, value=result, is_repeatable=True)
        return self.history.result_of(work)

    def _consult(self, consult: Consult) -> Any:
        history, model = self.history, self.history.options.model
        if requests := [request for request in consult.requests if request.key not in history.results]:
            assert model is not None
            self._record(type="intent", key=requests[0].key, title=consult.title)
            self._tick(Progress(consult.title))
            try:
                client = self._client_for(model)
            except InputError as error:
                raise RunError(f"{error} Then resume.") from None  # the answers that led here are recorded
            self._save()  # replies cost money, so a crash must not lose them

            warning = ""

            def tell(text: str) -> None:
                nonlocal warning
                warning = text

            def tick(done: int) -> None:
                title = consult.title + (f" ({done} of {len(requests)})" if done else "")
                self._tick(Progress(warning or title, is_warning=bool(warning)))

            calls = call_all(client, requests, history.options.budget, history.spent, tick, tell)
            with contextlib.closing(calls) as news:
                for item in news:
                    if isinstance(item, ModelUsage):
                        self._record(type="usage", usage=item.model_dump(exclude_defaults=True))
                    else:
                        self._record(type="result", key=item[0], value=item[1].model_dump(mode="json"))
        return history.result_of(consult)

    def _ask_caller(self, consult: Consult, replies: Replies) -> Any:
        """None while any of the requests waits."""
        history = self.history
        due = [request for request in consult.requests if request.key not in history.results]
        if new := [request for request in due if request.key not in history.requests]:
            if spent := overspent(history.options.budget, history.spent):
                raise RunError(spent)
            for request, (prompt, schema) in [(request, self._services.pose(request)) for request in new]:
                self._record(type="request", key=request.key, title=consult.title, prompt=prompt, schema=schema)
        for request in due:
            for record in replies.records(
                request, history.requests[request.key], is_doubted=request.key in history.doubted
            ):
                self._record(**record)
        return history.result_of(consult) if all(request.key in history.results for request in due) else None

    def _answer(
        self, ask: Ask, reply: Reply | None, attended: bool, entries: Sequence[answer_files.FileAnswer]
    ) -> Reply | None:
        form = ask.form
        if self.history.pending != form:
            self._record(type="intent", key=form.key, form=form.model_dump(mode="json", exclude_defaults=True))
        answers = answer_files.answers_for(form, entries) if reply is None else {}
        if answers and not self.consent.trusts_files(form, self.history):
            self.notices.append("An agent drives this run, so this form is not answered from a file.")
        elif answers:
            drafts = self.history.drafts
            reply = form.accept(
                {q.id: q.from_draft(drafts[q.id]) for q in form.questions if drafts.get(q.id)} | answers,
                FINISH if form.round is not None and self._is_last_of(entries) else None,
            )
        if reply is None and form.need == "optional" and not attended and not form.asks_consent:
            reply = Reply()
        if reply is not None:
            if ask.check:
                ask.check(reply)
            self._record(type="result", key=form.key, value=reply.model_dump(mode="json"))
        return reply

    def _unasked(self, entries: Sequence[answer_files.FileAnswer]) -> list[answer_files.FileAnswer]:
        forms = self.history.forms.values()
        return [e for e in entries if not any(e.answers(q, form) for form in forms for q in form.questions)]

    def _is_last_of(self, entries: Sequence[answer_files.FileAnswer]) -> bool:
        return all(entry.finishes for entry in entries) and not self._unasked(entries)

    def _note_unused(self, entries: Sequence[answer_files.FileAnswer]) -> None:
        unused = self._unasked(entries)
        if not unused:
            return
        if len(unused) == len(entries) and unused[0].id is None:
            raise InputError(
                f"{unused[0].where}: no question in this table is one that the run asked. "
                "Resume the run that wrote it, and leave its question column as it was."
            )
        names = "; ".join(entry.id or entry.where for entry in unused[:8])
        self.notices.append(f"Answers not used, since the run has not asked their questions ({len(unused)}): {names}.")

    def _tick(self, progress: Progress) -> None:
        if progress.usage:
            self._record(type="usage", usage=progress.usage.model_dump(exclude_defaults=True))
        if self._stop_requested():
            raise Cancelled
        if progress.text:
            self.tick(progress)

    def _stop_requested(self) -> bool:
        return self.cancel.is_set() or (self.folder is not None and (self.folder / STOP_REQUEST).exists())

    def _record(self, *, is_repeatable: bool = False, **record: Any) -> None:
        with self._fold:
            self.journal.append(record, is_repeatable=is_repeatable or record["type"] in ("intent", "event"))
            self.history.catch_up()

    def _record_event(self, event: Event) -> None:
        if type(event) is not self.history.event_types.get(event.tag):
            raise TypeError(f"{type(event).__name__} is not in {self.workflow.events.__name__}")
        with self._fold:
            try:
                self._record(type="event", name=event.tag, data=event.model_dump(mode="json"))
            except StateError:
                # Kept, the event would make the run impossible to open. The state may be half changed.
                self.journal.retract()
                self.history.state.leave()
                self.history = History(self.workflow, self.journal)
                raise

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
        self._record(type="halt", status=Status.USER_INTERRUPT, reason=reason)
        if keep:
            self._save()
        elif outputs:
            self._remove_folder(outputs)

    def _remove_folder(self, outputs: OutputFiles) -> None:
        self.journal.folder = None
        self._lock.release()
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

    def _save(self) -> None:
        name = self.history.state.name
        if self.folder is not None or name is None:
            return
        parent = self.history.options.repo / self.workflow.name
        try:
            folder = self.out or make_run_folder(parent, name, datetime.fromisoformat(self.journal.header["created"]))
            folder.mkdir(parents=True, exist_ok=True)
            is_empty = all(path.name == LOCK or path.suffix == ".tmp" for path in folder.iterdir())
            self._lock.acquire(folder)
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

    def _write_files(self, up_to: Literal["tables", "charts", "page"] = "page") -> None:
        """Each of these takes longer to make than the one before."""
        if self.folder is None:
            return
        with self._fold:
            info, form = self.info(), self.history.pending
            made = self.workflow.files(self.history.state, info)
            handoff = self._services.handoff_files(self.workflow, self.history.state, info)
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

    @contextlib.contextmanager
    def _holding_lock(self, wait: float | None = None) -> Iterator[None]:
        try:
            if self.folder is not None:
                self._lock.acquire(self.folder, wait)
                (self.folder / STOP_REQUEST).unlink(missing_ok=True)
                self.refresh()
            yield
        finally:
            self._lock.release()
