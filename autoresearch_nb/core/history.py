"""A journal folded into where the run stands. This reads facts and runs none of the workflow's steps."""

from typing import Any

from autoresearch_nb.core.effects import Event
from autoresearch_nb.core.journal import Journal, Record
from autoresearch_nb.core.questions import Form
from autoresearch_nb.core.status import Status
from autoresearch_nb.core.workflow import Workflow


class History:
    def __init__(self, workflow: Workflow, journal: Journal) -> None:
        self.journal = journal
        try:
            self.options = workflow.options.model_validate(journal.header["options"])
        except (KeyError, ValueError):
            raise journal.damaged(1) from None
        self.state = workflow.start(self.options)
        self.events: list[Event] = []
        self.results: dict[str, Any] = {}
        self.forms: dict[str, Form] = {}
        self.pending: Form | None = None
        self.drafts: dict[str, str] = {}
        """Answers typed into the pending form and not yet submitted."""
        self.halt: tuple[Status, str] | None = None
        self._event_types = {kind.__name__: kind for kind in workflow.events}
        self._folded = 1
        self.catch_up()

    def catch_up(self) -> None:
        for record in self.journal.records[self._folded :]:
            try:
                self._fold(record)
            except (KeyError, ValueError):
                raise self.journal.damaged(self._folded + 1) from None
            self._folded += 1

    def _fold(self, record: Record) -> None:
        match record["type"]:
            case "event":
                event = self._event_types[record["name"]].model_validate(record["data"])
                self.events.append(event)
                self.state.apply(event)
            case "intent":
                if "form" in record:
                    self.pending = self.forms[record["key"]] = Form.model_validate(record["form"])
            case "result":
                self.results[record["key"]] = record["value"]
                if self.pending and self.pending.key == record["key"]:
                    self.pending, self.drafts = None, {}
            case "draft":
                self.drafts.update(record["answers"])
            case "halt":
                self.halt = Status(record["status"]), record["reason"]
            case "resume":
                self.halt = None
            case unknown:
                raise KeyError(unknown)
