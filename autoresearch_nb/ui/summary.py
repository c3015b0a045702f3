"""A run as plain text."""

import shlex

from autoresearch_nb.core import sheets
from autoresearch_nb.core.driver import Driver
from autoresearch_nb.core.markup import printable
from autoresearch_nb.core.report import figure_text
from autoresearch_nb.core.status import Status
from autoresearch_nb.core.views import Views


def next_step(driver: Driver) -> str:
    """How to go on from a terminal."""
    if driver.folder is None:
        return ""
    status, resume = driver.standing().status, f"autoresearch-nb resume {shlex.quote(str(driver.folder))}"
    if status is Status.NEEDS_ANSWERS and (driver.folder / sheets.NAME).exists():
        return f"Fill in {sheets.NAME} or {driver.workflow.answer_table} in the run's folder, then run `{resume}`"
    return "" if status.finished or status is Status.RUNNING else f"To go on, run `{resume}`"


def summary(driver: Driver) -> str:
    report, standing, form = driver.report(), driver.standing(), driver.history.pending
    lines = [f"{driver.workflow.name}: {report.title}", f"{standing.status}. {standing.reason}".rstrip(), *report.notes]
    if form and standing.status is Status.NEEDS_ANSWERS:
        for question in form.questions:
            places = f" ({', '.join(map(str, question.evidence))})" if question.evidence else ""
            lines.append(
                f"  {question.id} {f'[{question.asked_by}] ' if question.asked_by else ''}{question.text}{places}"
            )
    if driver.folder is not None:
        lines.append(
            ", ".join(f"{name.replace('_', ' ')} {figure_text(value)}" for name, value in report.figures.items())
        )
        lines += ["Files:", *(f"  {path}" for path in Views(driver.folder).paths)]
    lines.append(next_step(driver))
    return printable("\n".join(filter(None, lines)))
