"""A journal folded into where the run stands. This reads facts and runs none of the workflow's steps."""

from dataclasses import replace
from typing import Any

from autoresearch_nb._util.errors import RunError
from autoresearch_nb.engine.effects import (
    USAGE_KEY,
    AwaitAny,
    Barrier,
    Consult,
    Effect,
    GetUsage,
    Job,
    Submit,
    Usage,
    Work,
)
from autoresearch_nb.engine.events import (
    Amended,
    ChainChosen,
    ContextUpdated,
    Corrected,
    Event,
    Intervention,
    Marked,
    ModelChosen,
    OptionsChanged,
    Steered,
)
from autoresearch_nb.engine.forms import Form, Reply
from autoresearch_nb.engine.journal import Journal, Record
from autoresearch_nb.engine.model_calls import CALLER
from autoresearch_nb.engine.options import Options
from autoresearch_nb.engine.requests import Request
from autoresearch_nb.engine.status import Status
from autoresearch_nb.engine.usage import ModelUsage, overspent
from autoresearch_nb.engine.workflow import Workflow


class StateError(RunError):
    """A workflow's own code failed on an event."""


class History:
    def __init__(self, workflow: Workflow, journal: Journal) -> None:
        self.workflow, self.journal = workflow, journal
        try:
            self.first_options = workflow.options.model_validate(journal.header["options"])
        except (KeyError, TypeError, ValueError):
            raise journal.unreadable(1) from None
        self.state = workflow.state(self.first_options)
        self.events: list[Event] = []
        self.results: dict[str, Any] = {}
        self._places: dict[str, int] = {}
        """The line of each result."""
        self.is_mid_step = False
        """Whether anything has been recorded that the next event will rest on."""
        self.steering: set[str] = set()
        """The ids of the messages that were taken in."""
        self._job_requests: set[str] = set()
        self.forms: dict[str, Form] = {}
        self.pending: Form | None = None
        self.drafts: dict[str, str] = {}
        """Answers typed into the pending form and not yet submitted."""
        self.requests: dict[str, Request] = {}
        """What the caller, as the model, is yet to reply to."""
        self.doubted: set[str] = set()
        """The requests that have had a reply of the right shape refused."""
        self.has_agent = False
        """Whether an agent has moved the run, which from then on needs a person's consent to its commands."""
        self.source = ""
        """The folder of the run before it, for a stage that was made before stages stored that."""
        self.halt: tuple[Status, str] | None = None
        self.step = ""
        """The title of the last piece of work that was begun."""
        self.seconds = 0.0
        self.usage = self.spent = ModelUsage()
        """All that the model has used, and the part that counts against the budget."""
        self.event_types = workflow.event_types()
        self._folded = 1
        self.catch_up()

    @property
    def options(self) -> Options:
        options: Options = self.state.options
        return options

    def is_due(self, effect: Effect | Job) -> bool:
        """Whether it is work or a model's turn that has not been done yet."""
        if isinstance(effect, AwaitAny):
            return self.first_done(effect) is None and any(map(self.is_due, effect.jobs))
        if isinstance(effect, Consult):
            is_open = any(request.key not in self.results for request in effect.requests)
            return is_open and self.options.model != CALLER
        return isinstance(effect, Work) and effect.key not in self.results

    def first_done(self, waiting: AwaitAny) -> Job | None:
        done = (job for job in waiting.jobs if job.key in self._places)
        return min(done, key=lambda job: self._places[job.key], default=None)

    def missing(self, effect: Effect) -> list[str]:
        """The keys whose results it still needs."""
        if isinstance(effect, Submit):
            return []
        if isinstance(effect, AwaitAny):
            return [] if self.first_done(effect) else [job.key for job in effect.jobs]
        keys = [request.key for request in effect.requests] if isinstance(effect, Consult) else [effect.key]
        return [key for key in keys if key not in self.results]

    def result_of(self, effect: Effect | Job) -> Any:
        """Even a fresh result is read back from its record, so a resumed run sees exactly what the first one did."""
        if isinstance(effect, Submit | Barrier):
            return None
        if isinstance(effect, AwaitAny):
            job = self.first_done(effect)
            return job and (job, self.result_of(job))
        if isinstance(effect, Consult):
            return [request.reply.model_validate(self.results[request.key]) for request in effect.requests]
        value = self.results[effect.key]
        if isinstance(effect, Work):
            return effect.result.validate_python(value)
        return (Usage if isinstance(effect, GetUsage) else Reply).model_validate(value)

    def catch_up(self) -> None:
        for record in self.journal.records[self._folded :]:
            try:
                event = self._read(record)
            except (AttributeError, LookupError, TypeError, ValueError):
                raise self.journal.unreadable(self._folded + 1) from None
            if event is not None:
                self._apply(event)
            self._folded += 1

    def _apply(self, event: Event) -> None:
        try:
            self.state.fold(event)
        except Exception as error:
            # The line is a well-formed event, so the user must not be told to mend or delete it.
            raise StateError(
                f"A fault in autoresearch-nb: the {self.workflow.name} could not apply the event "
                f"{event.tag} ({type(error).__name__}: {error}). Keep the run's folder as it is, and report this."
            ) from error
        self.events.append(event)
        self.is_mid_step &= isinstance(event, OptionsChanged | Intervention)
        if isinstance(event, Steered):
            self.steering.add(event.id)
            if self.pending and self.pending.need == "offer" and not self.state.ending:
                self.pending = None
        elif not isinstance(event, ChainChosen | Marked | Corrected):
            lasting = () if isinstance(event, ModelChosen) else self._job_requests
            self.requests = {key: each for key, each in self.requests.items() if key in lasting}
        if isinstance(event, Amended | ContextUpdated):  # work comes first; the form then comes back with its drafts
            self.pending = None
        if isinstance(event, ModelChosen):
            self.spent = ModelUsage()

    def _read(self, record: Record) -> Event | None:
        match record["type"]:
            case "event":
                return self.event_types[record["name"]].model_validate(record["data"])
            case "usage":
                used = ModelUsage.model_validate(record["usage"])
                self.usage, self.spent = self.usage + used, self.spent + used
            case "intent":
                self.step = record.get("title", "")
                if "form" in record:
                    self.pending = self.forms[record["key"]] = Form.model_validate(record["form"])
            case "result":
                self.results[record["key"]] = record["value"]
                self._places[record["key"]] = self._folded
                self.is_mid_step |= not record["key"].startswith(USAGE_KEY)
                self.requests = {key: each for key, each in self.requests.items() if key != record["key"]}
                if record["key"].startswith(USAGE_KEY):
                    self.seconds = record["value"]["seconds"]
                if self.pending and self.pending.key == record["key"]:
                    self.pending, self.drafts = None, {}
            case "request":
                request = Request(record["key"], record["title"], record["prompt"], record["schema"])
                self.requests = self.requests | {request.id: request}
                if record.get("is_job"):
                    self._job_requests.add(request.id)
            case "refusal":
                self.requests[record["key"]] = replace(self.requests[record["key"]], problem=record["problem"])
                self.doubted |= {record["key"]} if record["is_doubted"] else set()
            case "draft":
                self.drafts.update(record["answers"])
            case "agent":
                self.has_agent = True
            case "halt":
                self.halt = Status(record["status"]), record["reason"]
            case "resume":
                if self.halt and self.halt[1] == overspent(self.options.budget, self.spent):
                    self.spent = ModelUsage()
                self.halt = None
            case unknown:
                raise KeyError(unknown)
        for question in self.pending.questions if self.pending else []:
            if question.is_consent:  # nobody finds it answered for them
                self.drafts.pop(question.id, None)
        return None
