"""What an audit shows."""

from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING

from autoresearch_nb._util.text import counted, join
from autoresearch_nb.engine.ledgers import Ledger
from autoresearch_nb.engine.report import Code, Note, Plot, Report, Section, Table
from autoresearch_nb.engine.workflow import RunInfo
from autoresearch_nb.workflows._shared import issues
from autoresearch_nb.workflows.security.categories import OWASP, STRIDE
from autoresearch_nb.workflows.security.ledgers import ledgers, tags
from autoresearch_nb.workflows.security.state import SecurityState

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def changes(state: SecurityState) -> dict[str, int]:
    marks = Counter(issue.tags.get("change") for issue in state.issues if issue.status != "disproven")
    return {mark: marks[mark] for mark in ("new", "fixed", "recurring")} if state.code.baseline else {}


def gaps(state: SecurityState) -> list[str]:
    """What the audit has not covered."""
    said = [*(state.scan.gaps if state.scan else []), *state.unread_notes]
    if not state.finished or not state.files:
        return said
    if not state.traces:
        said.append("No model traced the code, so flaws of logic, such as a missing access check, were not looked for.")
    elif unread := [file.path for file in state.files if file.path not in state.assigned]:
        said.append(f"Nobody was given {counted(len(unread), 'file')} to read, such as {join(unread[:3])}.")
    if untested := [str(tag) for tag in (*OWASP, *STRIDE) if tag not in state.tested]:
        said.append(f"Not covered: {join(untested)}.")
    return said


def notes(state: SecurityState) -> list[str]:
    said = []
    if state.scan:
        said.append(f"Scanned with {join([*state.scan.ran, 'the built-in search for secrets'])}.")
    if state.scan and state.code.baseline:
        marks = join([f"{count} {mark}" for mark, count in changes(state).items()])
        said.append(
            f"Since the last audit: {marks}. {len(state.files)} of {len(state.code.files)} files needed a look."
        )
    elif state.scan and state.options.diff:
        said.append("There is no earlier audit to compare with, so this one is of the whole scope.")
    if state.dropped:
        said.append(f"{counted(len(state.dropped), 'finding')} failed the check of quotes. See `overview.md`.")
    if state.attempts:
        mended, tried = sum(not each.problem for each in state.attempts), {each.finding for each in state.attempts}
        patch = " No test was run on `fixes.diff`: read it, then `git apply` it." * bool(mended)
        said.append(f"Patched {mended} of {counted(len(tried), 'finding')}; see `fix-log.md`.{patch}")
    return [*said, *gaps(state)]


def report(state: SecurityState, info: RunInfo) -> Report:
    tables, found = ledgers(state), state.issues
    plot = Plot(lambda: _draw(state, tables["coverage"]), "Findings by category, what was tested, and severities")
    sections = [
        *issues.sections(found, tags(state)),
        Section("Coverage", [plot, Table(tables["coverage"])]),
        Section("Vectors", [Table(tables["security-audit-results"], filters=("owasp", "stride"))], len(state.traces)),
        *[Section("Patch", [Note("It has not been applied."), Code(state.diff, is_diff=True)])] * bool(state.diff),
    ]
    counts = {
        "findings": len(state.open_issues),
        "owasp_tested": state.owasp_tested,
        "stride_tested": state.stride_tested,
    }
    figures = {"score": state.score, **counts, **changes(state)}
    return Report(state.name, figures, notes(state), sections, tables, issues.listing(state.open_issues))


def _draw(state: SecurityState, coverage: Ledger) -> Figure:
    from autoresearch_nb.trajectories.plots.figure import new_figure

    figure = new_figure(9, 4.2)
    axes, right = figure.subplots(1, 2, width_ratios=[3, 2])
    names = [*(f"{code} {name}" for code, (name, _) in OWASP.items()), *(threat.capitalize() for threat in STRIDE)]
    places, tested = [at + (at >= len(OWASP)) for at in range(len(names))], list(coverage["tested"])
    bars = axes.barh(places, coverage["findings"], color=["#0072b2" if each else "#999999" for each in tested])
    axes.bar_label(bars, ["tested" if each else "not covered" for each in tested], padding=3, fontsize=8)
    axes.set_yticks(places, names, fontsize=9)
    axes.set(xlabel="Open findings", xlim=(0, 1.4 * max(1, *coverage["findings"])))
    axes.locator_params(axis="x", integer=True)
    axes.invert_yaxis()
    axes.spines[["top", "right"]].set_visible(False)
    issues.draw_severities(right, state.issues)
    return figure
