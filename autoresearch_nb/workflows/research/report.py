"""What research shows: its figures, and a section for each tab."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from autoresearch_nb._util.markup import to_markdown
from autoresearch_nb.engine.ledgers import Ledger, ledger
from autoresearch_nb.engine.report import Block, Code, Note, Plot, Prose, Report, Section, Table
from autoresearch_nb.engine.workflow import RunInfo
from autoresearch_nb.workflows._shared.lookup import UNKNOWN
from autoresearch_nb.workflows.research import assumptions, ledgers
from autoresearch_nb.workflows.research.state import ResearchState
from autoresearch_nb.workflows.research.templates import render

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def report(state: ResearchState, info: RunInfo) -> Report:
    title, tables = state.name or "New research", ledgers.ledgers(state)
    if state.stage == "intake":
        return Report(title, ledgers=tables)
    listed = state.prerequisites + (state.checklist if state.rounds else [])
    rows = (("✓" if check.passed else "✗", check.name, check.detail) for check in listed)
    checks = Table(ledger("met check detail", rows))
    if not state.rounds:
        return Report(title, sections=[Section("Checks", [checks], expanded=bool(state.ending))], ledgers=tables)
    figures: dict[str, int | float] = {
        "score": state.score.overall,
        "questions": len(state.questions),
        "high_confidence": sum(finding.confidence == "HIGH" for finding in state.findings.values()),
        "ambiguities": len(tables["ambiguities"]),
    }
    notes = [f"Researcher: {state.options.model or state.level}.", *filter(None, [state.rounds[-1].error])]
    notes += map(assumptions.line, state.disproofs.values())
    findings: list[Block] = [Prose(to_markdown(state.summary))] if state.summary else []
    findings.append(Prose(render("findings.md", state=state)))
    findings += [Note(f"Set aside: {asked.id}. {asked.text}") for asked in state.dropped]
    plot = Plot(partial(_figure, tables["rounds"]), "The four scores, and the overall score by round")
    rounds = tables["rounds"][["round", "description", "score", "questions", "high", "medium", "low", "unknown"]]
    ambiguities = Table(tables["ambiguities"], "None.", ("category", "impact"))
    lacking = "None found." if state.options.model else f"{UNKNOWN}."
    patterns: list[Block] = [Note(f"Stack: {state.stack or 'unknown'}."), Table(tables["patterns"], lacking)]
    sections = [
        Section("Findings", findings, len(state.findings), expanded=True),
        Section("Ambiguities", [ambiguities], len(tables["ambiguities"]), expanded=info.status.finished),
        Section("Patterns", patterns, len(tables["patterns"])),
        Section("Score", [Code(str(state.score)), Table(rounds)]),
        Section("Plots", [plot]),
        Section("Checks", [checks]),
    ]
    if state.touched:
        sections.insert(1, Section("Files", [Table(tables["files"])], len(state.touched), expanded=True))
    return Report(title, figures, notes, sections, tables)


def _figure(rounds: Ledger) -> Figure:
    from autoresearch_nb.trajectories.plots import charts
    from autoresearch_nb.trajectories.plots.figure import new_figure

    figure = new_figure(9, 2.8)
    parts, overall = figure.subplots(1, 2)
    values = [float(rounds[name].iloc[-1]) for name in ledgers.SCORES]
    colours = [charts.GREEN if value == 100 else charts.ORANGE for value in values]
    bars = parts.barh([name.replace("_", " ") for name in ledgers.SCORES], values, color=colours, height=0.6)
    parts.bar_label(bars, fmt="%g%%", padding=2, fontsize="small")
    parts.set(xlim=(0, 115), xticks=[0, 50, 100], title="Scores")
    parts.invert_yaxis()
    parts.spines[["top", "right"]].set_visible(False)
    charts.trajectory(rounds, x="round", y="score", ax=overall).set(title="Their minimum", ylim=(0, 115))
    return figure
