"""A ship run as the fold of its events."""

from pathlib import Path

from autoresearch_nb.engine.events import Event, Refused, Reopened
from autoresearch_nb.engine.issues import Issue, Severity
from autoresearch_nb.engine.state import State
from autoresearch_nb.experiment.evaluate import Evaluator
from autoresearch_nb.workflows._shared.checks import Outcome
from autoresearch_nb.workflows.ship import events
from autoresearch_nb.workflows.ship.options import ShipOptions
from autoresearch_nb.workflows.ship.records import Delivery, Description, Item, Level, Shipment

READY = 80
_SEVERITIES: dict[Level, Severity] = {"BLOCKER": "HIGH", "WARNING": "MEDIUM", "INFO": "INFO"}


class ShipState(State[ShipOptions]):
    def __init__(self, options: ShipOptions) -> None:
        super().__init__(options)
        self.evaluator = Evaluator()
        self.checked: events.Checked | None = None
        self.is_stale = True
        """Whether the checklist has to be run, for the first time or again."""
        self.items: list[Item] = []
        self.is_ticked = False
        self.rehearsed: events.Rehearsed | None = None
        self.descriptions: dict[str, Description] = {}
        """By commit, so that checking again keeps the words that the user has read."""
        self.approved: events.Approved | None = None
        self.delivered: list[Outcome] = []
        self.retries = 0
        self.verified: list[events.Verified] = []

    @property
    def name(self) -> str:
        return "Rollback" if self.options.rollback else self.options.target or "The current work"

    @property
    def shipment(self) -> Shipment:
        assert self.checked is not None
        return self.checked.shipment

    @property
    def delivery(self) -> Delivery:
        assert self.rehearsed is not None
        return self.rehearsed.delivery

    @property
    def stops_early(self) -> bool:
        """Reopening such a run takes it on to the question of consent."""
        options = self.options
        return not self.reopenings and (options.checklist_only or options.dry_run or bool(options.chain))

    def failing(self, level: Level) -> list[Item]:
        return [item for item in self.items if item.result == "fail" and item.level == level]

    @property
    def counts(self) -> tuple[int, int]:
        """The items that pass, and all that count."""
        results = [item.result for item in self.items if item.level != "INFO" and item.result != "skipped"]
        return results.count("pass"), len(results)

    @property
    def dry_run_fault(self) -> str:
        if self.rehearsed is None:
            return ""
        failed = (f"`{each.command}` gave {each.ending}" for each in self.rehearsed.outcomes if not each.passed)
        return self.delivery.obstacle or next(failed, "")

    @property
    def score(self) -> float:
        if self.checked is None:
            return 0.0
        (passing, total), is_rehearsed = self.counts, self.rehearsed is not None and not self.dry_run_fault
        return round(80 * (passing / total if total else 1) + 15 * is_rehearsed + 5 * (not self.failing("BLOCKER")), 1)

    @property
    def is_delivered(self) -> bool:
        return bool(self.approved) and sum(each.passed for each in self.delivered) == len(self.delivery.steps)

    @property
    def health_fault(self) -> str:
        outcomes = (each for event in self.verified for each in event.outcomes)
        return next((f"`{each.command}` gave {each.ending}" for each in outcomes if not each.passed), "")

    @property
    def issues(self) -> list[Issue]:
        rehearsal = Item(name="dry-run", text="The dry run passes", level="BLOCKER").settled(self.dry_run_fault)
        failed = [item for level in _SEVERITIES for item in (*self.items, rehearsal) if item.level == level]
        return [
            Issue(
                id=f"S-{number:02}",
                title=item.line,
                severity=_SEVERITIES[item.level],
                at=item.at,
                rule=item.name,
                tags={"level": item.level},
                is_measured=item.by == "command",
            )
            for number, item in enumerate((item for item in failed if item.result == "fail"), 1)
        ]

    @property
    def failed_gate(self) -> str:
        return self.options.gate(self.issues)

    def enter(self, folder: Path) -> None:
        self.evaluator.keep_files_in(folder)

    def leave(self) -> None:
        self.evaluator.close(self.options.repo)

    def apply(self, event: Event) -> None:
        match event:
            case events.Checked():
                self.checked, self.items, self.is_stale = event, event.items, False
                self.is_ticked, self.rehearsed = False, None
                self.log += (f"{item.result}: {item.text}" for item in event.items if item.result != "skipped")
            case events.Ticked():
                ticked = {item.name: item for item in event.items}
                self.items, self.is_ticked = [ticked.get(item.name, item) for item in self.items], True
            case events.Rehearsed():
                self.rehearsed = event
                self.descriptions |= {self.shipment.commit: event.description} if event.description else {}
                self.log.append(f"Dry run: {self.dry_run_fault or event.delivery.summary}")
            case events.Approved():
                self.approved = event
            case events.Delivered():
                self.delivered.append(event.outcome)
                self.log.append(f"`{event.outcome.command}`: {event.outcome.ending}")
            case events.Retried():
                self.retries += 1
            case events.Verified():
                self.verified.append(event)
            case Refused() | Reopened():
                self.is_stale = True
