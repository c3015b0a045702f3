"""A journal folded into where the run stands. This reads facts and runs none of the workflow's steps."""

from typing import Any

from autoresearch_nb.engine.effects import (
    ChainChosen,
    Consult,
    Effect,
    Event,
    GetUsage,
    ModelChosen,
    Refused,
    Usage,
    Work,
)
from autoresearch_nb.engine.forms import Form, Reply
from autoresearch_nb.engine.journal import Journal, Record
from autoresearch_nb.engine.options import Options
from autoresearch_nb.engine.status import Status
from autoresearch_nb.engine.usage import ModelUsage, overspent
from autoresearch_nb.engine.workflow import State, Workflow


def apply(state: State, event: Event) -> None:
    if isinstance(event, ModelChosen | ChainChosen):
        state.options = state.options.model_copy(update=event.model_dump())
    else:
        state.apply(event)


class History:
    def __init__(self, workflow: Workflow, journal: Journal) -> None:
        self.journal = journal
        try:
            self.first_options = workflow.options.model_validate(journal.header["options"])
        except (KeyError, TypeError, ValueError):
            raise journal.damaged(1) from None
        self.state = workflow.start(self.first_options)
        self.events: list[Event] = []
        self.results: dict[str, Any] = {}
        self.forms: dict[str, Form] = {}
        self.pending: Form | None = None
        self.drafts: dict[str, str] = {}
        """Answers typed into the pending form and not yet submitted."""
        self.halt: tuple[Status, str] | None = None
        self.step = ""
        """The title of the last piece of work that was begun."""
        self.seconds = 0.0
        self.usage = self.spent = ModelUsage()
        """All that the model has used, and the part that counts against the budget."""
        kinds: list[type[Event]] = [ModelChosen, ChainChosen, Refused, *workflow.events]
        self._event_types = {kind.__name__: kind for kind in kinds}
        self._folded = 1
        self.catch_up()

    @property
    def options(self) -> Options:
        options: Options = self.state.options
        return options

    def result_of(self, effect: Effect) -> Any:
        """Even a fresh result is read back from its record, so a resumed run sees exactly what the first one did."""
        if isinstance(effect, Consult):
            return [request.reply.model_validate(self.results[request.key]) for request in effect.requests]
        value = self.results[effect.key]
        if isinstance(effect, Work):
            return effect.result.validate_python(value)
        return (Usage if isinstance(effect, GetUsage) else Reply).model_validate(value)

    def catch_up(self) -> None:
        for record in self.journal.records[self._folded :]:
            try:
                self._fold(record)
            except (AttributeError, LookupError, TypeError, ValueError):
                raise self.journal.damaged(self._folded + 1) from None
            self._folded += 1

    def _fold(self, record: Record) -> None:
        match record["type"]:
            case "event":
                event = self._event_types[record["name"]].model_validate(record["data"])
                self.events.append(event)
                apply(self.state, event)
                if isinstance(event, ModelChosen):
                    self.spent = ModelUsage()
            case "usage":
                used = ModelUsage.model_validate(record["usage"])
                self.usage, self.spent = self.usage + used, self.spent + used
            case "intent":
                self.step = record.get("title", "")
                if "form" in record:
                    self.pending = self.forms[record["key"]] = Form.model_validate(record["form"])
            case "result":
                self.results[record["key"]] = record["value"]
                if record["key"].startswith("stock-"):
                    self.seconds = record["value"]["seconds"]
                if self.pending and self.pending.key == record["key"]:
                    self.pending, self.drafts = None, {}
            case "draft":
                self.drafts.update(record["answers"])
            case "halt":
                self.halt = Status(record["status"]), record["reason"]
            case "resume":
                if self.halt and self.halt[1] == overspent(self.options.budget, self.spent):
                    self.spent = ModelUsage()
                self.halt = None
            case unknown:
                raise KeyError(unknown)
