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
        files = " or ".join(filter(None, [sheets.NAME, driver.workflow.answer_table]))
        return f"Fill in {files} in the run's folder, then run `{resume}`"
    if status is Status.RUNNING:
        return f"To follow or end it, run `autoresearch-nb show` or `stop` with {shlex.quote(str(driver.folder))}"
    return "" if status.finished else f"To go on, run `{resume}`"


def summary(driver: Driver) -> str:
    report, standing, form = driver.report(), driver.standing(), driver.history.pending
    lines = [f"{driver.workflow.name}: {report.title}", f"{standing.status}. {standing.reason}".rstrip(), *report.notes]
    if form and standing.status is Status.NEEDS_ANSWERS:
        lines.append(form.intro)
        for question in form.questions:
            places = f" ({', '.join(map(str, question.evidence))})" if question.evidence else ""
            lines.append(
                f"  {question.id} {f'[{question.asked_by}] ' if question.asked_by else ''}{question.text}{places}"
            )
            lines += (f"    - {option}" for option in question.options if question.kind == "choice")
    if driver.folder is not None:
        lines.append(
            ", ".join(f"{name.replace('_', ' ')} {figure_text(value)}" for name, value in report.figures.items())
        )
        lines += ["Files:", *(f"  {path}" for path in Views(driver.folder).paths)]
    lines.append(next_step(driver))
    return printable("\n".join(filter(None, lines)))
