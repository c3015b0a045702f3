"""Where an audit stands, and the coverage that is counted from it."""

from collections.abc import Sequence

from autoresearch_nb._util.text import counted
from autoresearch_nb.engine.events import Event
from autoresearch_nb.engine.issues import Issue
from autoresearch_nb.workflows._shared.issues import worst_first
from autoresearch_nb.workflows._shared.review import ReviewState
from autoresearch_nb.workflows.security import events
from autoresearch_nb.workflows.security.baseline import tagged
from autoresearch_nb.workflows.security.categories import OWASP, STRIDE
from autoresearch_nb.workflows.security.options import SecurityOptions

_ATTEMPTS = 3


class SecurityState(ReviewState[SecurityOptions]):
    kind = "Audit"

    def __init__(self, options: SecurityOptions) -> None:
        super().__init__(options)
        self.survey: events.Surveyed | None = None
        self.scan: events.Scanned | None = None
        self.threats: events.Modelled | None = None
        self.traces: list[events.Trace] = []
        self.assigned: set[str] = set()
        self.found: dict[str, Issue] = {}
        self.duplicates: dict[str, str] = {}
        self.is_reviewed = False
        self.attempts: list[events.Attempt] = []
        self.diff = ""

    def apply(self, event: Event) -> None:
        match event:
            case events.Surveyed():
                self.survey, self.code = event, event.code
                readers = [name for name in event.installed if name in ("ruff", "bandit")]
                self.methods = ["python scanner"] * bool(readers) + ["model"] * bool(self.options.model)
            case events.Scanned():
                self.scan = event
                self.found |= {issue.id: issue for issue in event.issues}
            case events.Modelled():
                self.threats = event
            case events.Traced():
                self.found |= {issue.id: issue for issue in event.issues}
                self.assigned.update(event.assigned)
                self.dropped += event.dropped
                for trace in event.traces:
                    self.traces.append(trace)
                    if len(self.traces) % 5 == 0:
                        self.log.append(f"After {counted(len(self.traces), 'vector')}: {self.coverage}.")
            case events.Reviewed():
                self.is_reviewed, self.duplicates = True, event.duplicates
                self.found |= {issue.id: issue for issue in event.issues}
                for copy, first in event.duplicates.items():
                    if self.found[copy].tags.get("change") in ("recurring", "fixed") and self.found[first].is_open:
                        self.found[first] = tagged(self.found[first], change="recurring")
            case events.Patched():
                self.attempts += event.attempts
                self.diff = event.diff

    def numbered(self, issues: Sequence[Issue]) -> list[Issue]:
        return [each.model_copy(update={"id": f"S-{n:02}"}) for n, each in enumerate(issues, len(self.found) + 1)]

    @property
    def issues(self) -> list[Issue]:
        return worst_first(issue for issue in self.found.values() if issue.id not in self.duplicates)

    @property
    def untraced(self) -> list[events.Vector]:
        return self.threats.vectors[len(self.traces) :] if self.threats else []

    @property
    def tested(self) -> set[str]:
        """Of OWASP and STRIDE. A scanner's patterns test no category, but a look-up of all the dependencies does."""
        tags: set[str] = {tag for each in self.traces if each.at for tag in (each.vector.owasp, each.vector.stride)}
        if self.scan and self.scan.unaudited:  # no reading of the code tells which versions have advisories
            return tags - {"A06"}
        return tags | {"A06"} if self.scan and self.scan.audited else tags

    @property
    def owasp_tested(self) -> int:
        return len(self.tested.intersection(OWASP))

    @property
    def stride_tested(self) -> int:
        return len(self.tested.intersection(STRIDE))

    @property
    def coverage(self) -> str:
        return f"OWASP {self.owasp_tested}/10, STRIDE {self.stride_tested}/6"

    @property
    def score(self) -> float:
        return round(5.0 * self.owasp_tested + 5 * self.stride_tested + min(len(self.open_issues), 20), 1)

    @property
    def to_fix(self) -> list[Issue]:
        """An advisory is mended by the package manager."""
        grave = [i for i in self.issues if i.status == "confirmed" and i.is_at_least("high") and not i.is_measured]
        tries = {issue.id: [each for each in self.attempts if each.finding == issue.id] for issue in grave}
        return [i for i in grave if len(tries[i.id]) < _ATTEMPTS and all(each.problem for each in tries[i.id])]
