"""The one record for what a workflow finds: a bug, a risk, a stale reference, a blocker. It is stored, so fields stay.

It is here because a chain carries it. What workflows do with it is in `workflows/_shared/issues.py`.
"""

from collections.abc import Iterable
from typing import Literal, Self, get_args

from pydantic import BaseModel

from autoresearch_nb._util.disk import digest
from autoresearch_nb.engine.forms import Evidence

Severity = Literal["CRITICAL", "HIGH", "MEDIUM", "LOW", "INFO"]
SEVERITIES: tuple[Severity, ...] = get_args(Severity)
"""The worst first."""

IssueStatus = Literal["confirmed", "probable", "possible", "minority", "disproven", "fixed"]
STATUSES: tuple[IssueStatus, ...] = get_args(IssueStatus)
"""The surest first. An issue is open unless it is disproven or fixed."""


class Issue(BaseModel, frozen=True):
    id: str = ""
    """Short, and for people, such as H-01. It is unique within one run."""
    title: str
    severity: Severity
    status: IssueStatus = "confirmed"
    at: Evidence | None = None
    """Its place, with the line as code read it from the file. Never a model's own copy: see `checked_place`."""
    rule: str = ""
    """Its kind, such as `broken-link`. SARIF groups by it."""
    description: str = ""
    recommendation: str = ""
    reproduction: str = ""
    """A command that fails for as long as the issue is there."""
    edits: list[dict[str, str]] = []
    """With which the reproduction has passed, each as a file's `path`, an `old` text and a `new` one."""
    test_patch: str = ""
    """Adds the reproduction's script to the project."""
    tags: dict[str, str] = {}
    """What only one workflow knows, such as {"owasp": "A03"}. Each can be a column of the ledger."""
    is_measured: bool = False
    """Whether its status comes from something that ran, and not from a model's or a person's opinion."""
    stage: str = ""
    """The workflow that found it. A chain fills this in."""
    replaces: str = ""
    """The `key` of an earlier stage's issue that this one has tested, and takes the place of."""

    @property
    def key(self) -> str:
        """Tells it from the other issues of a chain, whatever becomes of its status."""
        return digest(f"{self.stage}\n{self.id}\n{self.title}\n{self.location}".encode(errors="replace"))[:12]

    @property
    def location(self) -> str:
        return str(self.at or "")

    @property
    def is_open(self) -> bool:
        return self.status not in ("disproven", "fixed")

    @property
    def sentence(self) -> str:
        """One line, for a prompt or a note."""
        return f"{self.severity}, {self.status}: {self.title}" + f" ({self.location})" * bool(self.at)

    def is_at_least(self, severity: str) -> bool:
        return self.severity in SEVERITIES[: SEVERITIES.index(severity.upper()) + 1]

    def measured_as(self, status: IssueStatus) -> Self:
        """An earlier stage's issue after a test of it. Pass it on, and it takes the place of the opinion."""
        return self.model_copy(update={"status": status, "is_measured": True})


def merged(earlier: Iterable[Issue], later: Iterable[Issue]) -> tuple[list[Issue], list[str]]:
    """The later word on an issue wins, but an opinion never overrides a measurement. With a line for each reversal."""
    issues, revised = {issue.key: issue for issue in earlier}, []
    for issue in later:
        old = issues.get(issue.replaces) or issues.get(issue.key)
        if old and old.is_measured and not issue.is_measured:
            continue
        if old:
            del issues[old.key]
            if issue.is_measured and old.is_open and issue.status == "disproven":
                revised.append(f"{old.stage.capitalize()} finding [{old.title}] REVISED by a measurement — disproven")
        issues[issue.key] = issue
    return list(issues.values()), revised
