"""The ledger of findings that workflows share, its place in a report, and the `fail_on` gate.

A workflow keeps `Issue` records (engine/issues.py) in its events, and then:

- makes each one's `at` with `checked_place` if a model gave the place, or with `project.facts.cite` if code did;
- reports `sections(issues)`, and puts `issue_ledger(issues)` among its ledgers as "findings";
- writes `files(name, issues)`, which are findings.tsv and findings.sarif, and `as_markdown(issues)` in a page;
- gives `handoff_rows(issues)` as `findings` in its `handoff_keys`;
- passes on `ChainContext(issues=issues)`. Later stages read `options.known.open_issues`. One that has tested such an
  issue passes on `issue.measured_as("disproven")`, or an issue of its own with `replaces=issue.key, is_measured=True`;
- derives its options from `FailOn`, and returns `self.options.gate(issues)` from its state's `failed_gate`. The report
  of a finished run then says so, and the command exits with 5.
"""

import shlex
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from autoresearch_nb._util.markup import to_prose
from autoresearch_nb._util.tables import write_tsv
from autoresearch_nb._util.text import counted, shorten
from autoresearch_nb.engine.effects import ProjectAccess
from autoresearch_nb.engine.forms import Evidence
from autoresearch_nb.engine.issues import SEVERITIES, STATUSES, Issue, Severity
from autoresearch_nb.engine.ledgers import Ledger, ledger
from autoresearch_nb.engine.options import ANY_CASE, Options
from autoresearch_nb.engine.report import Pages, Prose, Section, Table
from autoresearch_nb.models.citations import Citation, verify
from autoresearch_nb.workflows._shared.sarif import as_sarif

AnySeverity = Annotated[Severity, BeforeValidator(lambda word: word.strip().upper() if isinstance(word, str) else word)]
"""For a field of a model's reply, which may be in any case."""

_COLOURS = dict(zip(STATUSES, ("#d55e00", "#e69f00", "#56b4e9", "#0072b2", "#999999", "#009e73"), strict=True))


class FailOn(Options):
    fail_on: Annotated[Literal["critical", "high", "medium", "low", "info"] | None, ANY_CASE] = Field(
        None, description="Exit with 5 if an open finding is at least this severe: critical, high, medium, low or info."
    )

    def gate(self, issues: Iterable[Issue]) -> str:
        """Why the run fails, or nothing."""
        count = sum(issue.is_open and issue.is_at_least(self.fail_on) for issue in issues) if self.fail_on else 0
        return f"Failed: {counted(count, 'open finding')} of {self.fail_on} severity or worse." if count else ""


def checked_place(project: ProjectAccess, citation: Citation) -> Evidence | None:
    """The line as the file has it, secrets masked, or None if the quote is not there. Call it inside `work`."""
    return next(iter(verify(project, [citation])[0]), None)


def worst_first(issues: Iterable[Issue]) -> list[Issue]:
    """Open ones, by severity and then by sureness. Equals keep their order."""
    return sorted(issues, key=lambda one: (not one.is_open, SEVERITIES.index(one.severity), STATUSES.index(one.status)))


def issue_ledger(issues: Iterable[Issue], tags: Sequence[str] = ()) -> Ledger:
    """In the order given, with a column for each of the `tags`."""
    rows = (
        (
            *(issue.id, issue.severity, issue.status, issue.title, issue.location, issue.at.quote if issue.at else ""),
            *(issue.tags.get(tag, "") for tag in tags),
            *(issue.description, issue.recommendation, issue.is_measured),
        )
        for issue in issues
    )
    own = " ".join(tags)
    return ledger(f"id severity status title location quote {own} description recommendation measured:bool", rows)


def sections(issues: Sequence[Issue], tags: Sequence[str] = (), empty: str = "No findings.") -> list[Section]:
    """The tab Findings."""
    shown = issue_ledger(issues, tags).drop(columns=["quote", "description", "recommendation", "measured"])
    table = Table(shown, empty, filters=("severity", "status"))
    last_first = issues[::-1]  # a panel lists pages from the last one
    labels, featured = [shorten(f"{one.id} {one.title}", 80) for one in last_first], list(range(len(issues)))[::-1][:10]
    details = [Pages(labels, lambda at: [Prose("##" + as_markdown([last_first[at]]))], featured)] if issues else []
    return [Section("Findings", [table, *details], len(issues), expanded=True)]


def draw_severities(axes: Any, issues: Sequence[Issue]) -> None:
    """A bar for each severity, split by status, for a figure that has other charts too."""
    counts, left = Counter((issue.severity, issue.status) for issue in issues), [0] * len(SEVERITIES)
    names = [severity.capitalize() for severity in SEVERITIES]
    axes.barh(names, left)
    for status in STATUSES:
        if any(widths := [counts[severity, status] for severity in SEVERITIES]):
            axes.barh(names, widths, left=left, color=_COLOURS[status], label=status)
            left = [start + width for start, width in zip(left, widths, strict=True)]
    axes.invert_yaxis()
    axes.set(xlabel="Findings", xlim=(0, max(*left, 1) * 1.05))
    axes.locator_params(axis="x", integer=True)
    axes.spines[["top", "right"]].set_visible(False)
    if issues:
        axes.legend(frameon=False, loc="upper left", bbox_to_anchor=(1, 1))


def as_markdown(issues: Iterable[Issue]) -> str:
    """A second-level heading and a list for each, with all text escaped."""
    parts = []
    for issue in issues:
        quote = issue.at.quote.replace("`", "'").join("``") if issue.at and issue.at.quote else ""
        facts = {"Severity": issue.severity, "Status": issue.status, "Location": issue.location, "Quote": quote}
        facts |= {name.replace("_", " ").capitalize(): value for name, value in issue.tags.items()}
        facts |= {"Why": issue.description, "Reproduction": issue.reproduction, "Remedy": issue.recommendation}
        lines = (f"- **{name}:** {to_prose(text)}" for name, text in facts.items() if text)
        parts.append("\n".join([f"## {to_prose(f'{issue.id} {issue.title}')}", "", *lines]))
    return "\n\n".join(parts) or "No findings."


def listing(issues: Sequence[Issue], most: int = 15) -> str:
    """For a report's `listing`, which a terminal shows."""
    lines = [f"  {issue.id} {shorten(issue.sentence, 200)}" for issue in issues[:most]]
    return "\n".join([*lines, *[f"  and {len(issues) - most} more"] * (len(issues) > most)])


def files(workflow: str, issues: Sequence[Issue], tags: Sequence[str] = ()) -> dict[str, str]:
    return {"findings.tsv": write_tsv(issue_ledger(issues, tags)), "findings.sarif": as_sarif(workflow, issues)}


def tsv_files(tables: Mapping[str, Ledger]) -> dict[str, str]:
    return {f"{name}.tsv": write_tsv(table) for name, table in tables.items()}


def handoff_rows(issues: Iterable[Issue]) -> list[dict[str, Any]]:
    own = {"id", "title", "severity", "status", "description", "recommendation"}
    return [
        issue.model_dump(include=own)
        | {"location": issue.location, "evidence": issue.at.quote if issue.at else ""}
        | issue.tags
        for issue in issues
    ]


def regression_tests(issues: Iterable[Issue]) -> dict[str, str]:
    """Patches by file name. As plain files in a run's folder, the project's test runner would collect them."""
    return {f"test-{issue.id}.patch": issue.test_patch for issue in issues if issue.test_patch}


def regression_test_notes(issues: Iterable[Issue], repo: Path, folder: Path | None) -> Iterator[str]:
    for name, patch in regression_tests(issues).items() if folder else ():
        path = patch.splitlines()[1].removeprefix("+++ b/")
        command = shlex.join(["git", "-C", str(repo), "apply", f"{folder}/{name}"])
        yield f"To keep the reproduction as a regression test, `{path}`, run `{command}`."
