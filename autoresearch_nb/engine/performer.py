"""Goes through a workflow's steps once, performing each effect that has no recorded result."""

import contextlib
import time
from collections.abc import Sequence
from typing import Any

from autoresearch_nb._util.errors import Cancelled, InputError, RunError
from autoresearch_nb.engine import answer_files, at_most_once, consent, inbox
from autoresearch_nb.engine.effects import Ask, AwaitAny, Consult, GetUsage, Job, Progress, Submit, Tick, Usage, Work
from autoresearch_nb.engine.events import Event, Refused
from autoresearch_nb.engine.forms import FINISH, Reply
from autoresearch_nb.engine.history import History
from autoresearch_nb.engine.jobs import JobPool
from autoresearch_nb.engine.model_calls import CALLER, ModelClient, call_all
from autoresearch_nb.engine.pacing import Pacer
from autoresearch_nb.engine.recorder import Recorder
from autoresearch_nb.engine.requests import Replies
from autoresearch_nb.engine.services import Services
from autoresearch_nb.engine.usage import ModelUsage, overspent


class Performer:
    def __init__(self, recorder: Recorder, services: Services, show: Tick, notices: list[str]) -> None:
        self._recorder, self._services, self._show, self._notices = recorder, services, show, notices
        self._jobs = JobPool(recorder, self._client)

    def close(self) -> None:
        self._jobs.close()

    @property
    def history(self) -> History:
        return self._recorder.history

    def advance(
        self,
        reply: Reply | None,
        attended: bool,
        entries: Sequence[answer_files.FileAnswer],
        replies: Replies,
        pacer: Pacer,
        pause: bool,
    ) -> bool:
        if self.history.halt:
            self._recorder.record(type="resume")
        reply = self._take_consent(reply)
        if reply is None:
            self._take_steering()
        steps = self._recorder.workflow.steps(self.history.state)
        value: Any = None
        began = time.monotonic() - self.history.seconds
        # An entry answers once: a question that comes back needs another answer.
        unused = list(entries)
        while True:
            if reply is None and self._recorder.stop_requested():
                raise Cancelled
            try:
                step = steps.send(value)
            except StopIteration:
                break
            if isinstance(step, Event):
                value = None
                self._recorder.record_event(step)
                if self.history.state.should_persist:
                    self._recorder.save()
                self._recorder.consent.keep(self.history)
                if isinstance(step, Refused):
                    raise RunError(step.reason)
                if self._recorder.workflow.is_long:
                    pacer.changed()
                if self._take_steering():
                    steps = self._recorder.workflow.steps(self.history.state)
            elif self.history.is_due(step) and not self._recorder.consent.is_given(self.history):
                self._ask_consent()
                break
            elif pause and not unused and reply is None and self.history.is_due(step):
                self._recorder.save()
                return True
            elif isinstance(step, Submit):
                value = None
                self._submit(step.job, replies)
            elif isinstance(step, AwaitAny):
                if (value := self._await(step)) is None:
                    break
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
                self._recorder.record(type="result", key=step.key, value=value.model_dump(mode="json"))
            else:
                value, reply = self._answer(step, reply, attended and not entries, unused), None
                if value is None:
                    break
                unused = [e for e in unused if not any(e.answers(asked, step.form) for asked in step.form.questions)]
        self._note_unused(entries)
        self._recorder.save()
        return False

    def _take_steering(self) -> bool:
        """Whether there was any."""
        folder, messages = self._recorder.folder, inbox.waiting(self._recorder.folder)
        if self.history.state.ending and not any(message.adds_budget for message in messages):
            return False  # it keeps until the run is reopened
        for message in messages:
            if message.id not in self.history.steering:  # or else a kill came between its record and its removal
                if message.by_agent and not self.history.has_agent:
                    self._recorder.record(type="agent")
                self._recorder.record_event(message.model_copy(update={"is_late": self.history.is_mid_step}))
                if message.adds_budget or message.by_agent:  # a person allowed only the limits that it had
                    self._recorder.consent.recall(self.history)
                    self._recorder.consent.keep(self.history)
            assert folder is not None
            inbox.remove(folder, message)
        return bool(messages)

    def _submit(self, job: Job, replies: Replies) -> None:
        if isinstance(job, Consult) and self.history.options.model == CALLER:
            self._ask_caller(job, replies, is_job=True)
        else:
            self._jobs.submit(job)

    def _await(self, waiting: AwaitAny) -> Any:
        """None if only the caller's replies are missing."""
        if self._recorder.folder:
            self.history.state.enter(self._recorder.folder)
        while not self.history.first_done(waiting) and not self._jobs.is_idle:
            self._jobs.start()
            self._tick(Progress(""), wait=0.1)
        return self.history.result_of(waiting)

    def _client(self) -> ModelClient:
        assert self.history.options.model is not None
        try:
            return self._services.client_for(self.history.options.model)
        except InputError as error:
            raise RunError(f"{error} Then resume.") from None  # the answers that led here are recorded

    def _ask_consent(self) -> None:
        form = consent.form_for(self.history)
        self._recorder.record(type="intent", key=form.key, form=form.model_dump(mode="json", exclude_defaults=True))

    def _take_consent(self, reply: Reply | None) -> Reply | None:
        """Returns the reply if it is for one of the workflow's own forms."""
        self._recorder.note_agent()
        self._recorder.consent.recall(self.history)
        if (form := self.history.pending) and consent.is_own(form):
            if reply and reply.text(consent.QUESTION) not in (consent.ALLOW, consent.REFUSE):
                raise InputError(f"Choose {consent.ALLOW!r} or {consent.REFUSE!r}.")
            # It is asked again if it is still needed, and counts only if the form showed what would run.
            self._recorder.record(type="result", key=form.key, value=(reply or Reply()).model_dump(mode="json"))
            if reply and reply.text(consent.QUESTION) == consent.REFUSE:
                raise Cancelled
            if reply and form == consent.form_for(self.history):
                self._recorder.consent.give(self.history)
            reply = None
        self._recorder.consent.keep(self.history)
        return reply

    def _perform(self, work: Work) -> Any:
        if work.key not in self.history.results and isinstance(work, at_most_once.AtMostOnce):
            at_most_once.perform(work, self._recorder, self._tick)
        if work.key not in self.history.results:
            self._recorder.record(type="intent", key=work.key, title=work.title)
            if self._recorder.folder:
                self.history.state.enter(self._recorder.folder)
            self._tick(Progress(work.title))
            result = work.result.dump_python(work.do(self._tick), mode="json")
            self._recorder.record(type="result", key=work.key, value=result, is_repeatable=True)
        return self.history.result_of(work)

    def _consult(self, consult: Consult) -> Any:
        history = self.history
        if requests := [request for request in consult.requests if request.key not in history.results]:
            self._recorder.record(type="intent", key=requests[0].key, title=consult.title)
            self._tick(Progress(consult.title))
            client = self._client()
            self._recorder.save()  # replies cost money, so a crash must not lose them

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
                        self._recorder.record(type="usage", usage=item.model_dump(exclude_defaults=True))
                    else:
                        self._recorder.record(type="result", key=item[0], value=item[1].model_dump(mode="json"))
        return history.result_of(consult)

    def _ask_caller(self, consult: Consult, replies: Replies, *, is_job: bool = False) -> Any:
        """None while any of the requests waits."""
        history = self.history
        due = [request for request in consult.requests if request.key not in history.results]
        if new := [request for request in due if request.key not in history.requests]:
            if not is_job and (spent := overspent(history.options.budget, history.spent)):
                raise RunError(spent)
            for request, (prompt, schema) in [(request, self._services.pose(request)) for request in new]:
                posed: dict[str, Any] = {"title": consult.title, "prompt": prompt, "schema": schema}
                self._recorder.record(type="request", key=request.key, **posed | ({"is_job": True} if is_job else {}))
        for request in due:
            for record in replies.records(
                request, history.requests[request.key], is_doubted=request.key in history.doubted
            ):
                self._recorder.record(**record)
        return history.result_of(consult) if all(request.key in history.results for request in due) else None

    def _answer(
        self, ask: Ask, reply: Reply | None, attended: bool, entries: Sequence[answer_files.FileAnswer]
    ) -> Reply | None:
        form = ask.form
        if self.history.pending != form:
            self._recorder.record(type="intent", key=form.key, form=form.model_dump(mode="json", exclude_defaults=True))
        answers = answer_files.answers_for(form, entries) if reply is None else {}
        if answers and not self._recorder.consent.trusts_files(form, self.history):
            self._notices.append("An agent drives this run, so this form is not answered from a file.")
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
            if self._recorder.workflow.items and form.round is not None:
                signed = {q.id: e.by for e in entries for q in form.questions if q.id in answers and e.answers(q, form)}
                author = self._services.author(self.history.options.repo)
                reply.authors = {name: signed.get(name) or author for name in reply.answers}
            unsigned = set() if reply.authors else {"authors"}
            self._recorder.record(type="result", key=form.key, value=reply.model_dump(mode="json", exclude=unsigned))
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
        self._notices.append(f"Answers not used, since the run has not asked their questions ({len(unused)}): {names}.")

    def _tick(self, progress: Progress, wait: float = 0) -> None:
        if progress.usage:
            self._recorder.record(type="usage", usage=progress.usage.model_dump(exclude_defaults=True))
        news = self._jobs.collect(wait)
        if self._recorder.stop_requested():
            raise Cancelled
        for each in (*news, progress):
            if each.text:
                self._show(each)
