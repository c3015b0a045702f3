"""What a convergence shows and writes."""

from __future__ import annotations

import shlex
from functools import partial
from typing import TYPE_CHECKING, Any

from autoresearch_nb._util.tables import write_tsv
from autoresearch_nb._util.text import counted
from autoresearch_nb.engine.context import ChainContext
from autoresearch_nb.engine.report import Block, Code, Note, Plot, Prose, Report, Section, Table
from autoresearch_nb.engine.status import Status
from autoresearch_nb.engine.workflow import RunInfo
from autoresearch_nb.workflows.converge import forms, ledgers
from autoresearch_nb.workflows.converge.documents import render
from autoresearch_nb.workflows.converge.state import ROUNDS_TO_ESCALATE, ROUNDS_TO_STALL, ConvergeState, ModuleState

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

_COMPACT_ROUNDS, _COMPACT_FINDINGS = 3, 10
_MOST_LISTED = 40


def _tables(state: ConvergeState) -> dict[str, pd.DataFrame]:
    makers = (ledgers.findings, ledgers.rounds, ledgers.changes, ledgers.decisions, ledgers.modules)
    return {make.__name__: make(state) for make in makers}


def _fixed(state: ConvergeState) -> int:
    still = {finding.id for track in state.tracks.values() for finding in track.fails}
    return 0 if state.is_undone else len({c.finding for entry in state.rounds for c in entry.changes} - still)


def _is_stuck(track: ModuleState, name: str) -> bool:
    return track.stalled >= ROUNDS_TO_STALL or track.tries.get(name, 0) >= ROUNDS_TO_ESCALATE


def page(state: ConvergeState, info: RunInfo) -> str:
    fails = [(track, finding) for track in state.tracks.values() for finding in track.fails]
    changes = [(entry.number, change) for entry in state.rounds for change in entry.changes]
    decided = {finding.id for finding, _ in state.decided}
    found = {*(finding.id for _, finding in fails), *(change.finding for _, change in changes), *decided}
    count, rounds = max(len(found), state.rounds[0].fails), len(state.rounds) - 1
    has_regressed = any(track.harmful for track in state.tracks.values())
    is_compact = rounds <= _COMPACT_ROUNDS and count <= _COMPACT_FINDINGS and not has_regressed
    return render(
        "compact.md" if is_compact else "full.md",
        state=state,
        name=state.name,
        result="Needs decisions." if info.status is Status.NEEDS_ANSWERS else info.reason or info.status,
        kind=", ".join(dict.fromkeys(module.profile for module in state.modules)),
        found=count,
        fixed=_fixed(state),
        rounds=rounds,
        escalated=len(decided | {finding.id for _, finding in fails if finding.kind == "DECISION"}),
        changes=changes,
        decided=[(f, ledgers.choice(answer), ledgers.applied(state, f, answer)) for f, answer in state.decided],
        remaining=[(f, "STUCK" if _is_stuck(track, f.id) else f.kind, forms.why_open(track, f)) for track, f in fails],
    )


def _notes(state: ConvergeState, info: RunInfo) -> list[str]:
    assert state.opened is not None
    model = f", with the model {state.options.model}" if info.usage.calls else ""
    notes = [f"Reviewed by {state.opened.review} at {state.options.depth} depth{model}."]
    notes += [f"{path} was left alone: {why}." for path, why in state.left.items()]
    changed = counted(len(state.diffs), "file")
    if state.dry_run:
        notes.append(f"Dry run: nothing was written to the documents. {changed} would change.")
    elif state.is_undone:
        notes.append("The findings and rounds are those from before the undo.")
    elif state.diffs and info.folder:
        notes.append(f"{changed} changed. To take that back: `autoresearch-nb undo {shlex.quote(str(info.folder))}`")
    return notes


def report(state: ConvergeState, info: RunInfo) -> Report:
    tables = _tables(state)
    if not state.rounds:
        return Report(state.name or "New convergence", ledgers=tables)
    last, findings = state.rounds[-1], tables["findings"]
    figures: dict[str, int | float] = {
        "fails": last.fails,
        "fails_at_start": state.rounds[0].fails,
        "warns": last.warns,
        "fixed": _fixed(state),
        "rounds": len(state.rounds) - 1,
        "checked": last.checked,
        "total": last.total,
    }
    shown = findings[findings["severity"] != "PASS"][["severity", "rule", "location", "message", "class"]]
    passed = findings[findings["severity"] == "PASS"][["rule", "location", "message"]]
    diff: list[Block] = [Code(_diff(state), is_diff=True)] if state.diffs else []
    changes = tables["changes"].drop(columns="finding")
    plot = Plot(partial(_figure, tables["rounds"]), "FAILs and WARNs by round")
    sections = [
        Section("Findings", [Table(shown, "No FAIL and no WARN.", ("severity", "rule"))], len(shown), expanded=True),
        Section("Changes", [Table(changes, "Nothing was changed."), *diff], len(changes), expanded=state.dry_run),
        Section("Trajectory", [plot, Table(tables["rounds"].rename(columns={"score": "fails"}))]),
        Section("Passed", [Table(passed, "Nothing.", ("rule",))]),
        Section("Modules", [Note(_WAVES), Table(tables["modules"])], len(state.tracks)),
        Section("Report", [Prose(page(state, info))]),
    ]
    return Report(state.name or "", figures, _notes(state, info), sections, tables, _listing(state, info))


def _listing(state: ConvergeState, info: RunInfo) -> str:
    """What remains, without the decisions that are being asked, and the diff of a dry run."""
    asked = {finding.id for _, finding in forms.batch(state)} if info.status is Status.NEEDS_ANSWERS else set()
    shown = [each for _, each in state.findings if each.severity != "PASS" and each.id not in asked] * (
        not state.is_undone
    )
    shown.sort(key=lambda each: each.severity)
    lines = [f"  {each.severity} {each.place} [{each.rule}] {each.message}" for each in shown[:_MOST_LISTED]]
    lines += [f"  … and {len(shown) - _MOST_LISTED:,} more in findings.tsv"] * (len(shown) > _MOST_LISTED)
    return "\n".join([*lines, _diff(state).replace("\r", "") * state.dry_run]).rstrip()


_WAVES = "Wave 2 counts the files that the documents refer to, and wave 3 the ADRs, patterns and architecture notes."


def _diff(state: ConvergeState) -> str:
    return "".join(state.diffs[path] for path in sorted(state.diffs))


def _figure(rounds: pd.DataFrame) -> Figure:
    from autoresearch_nb.trajectories.plots import charts
    from autoresearch_nb.trajectories.plots.figure import new_figure

    figure = new_figure(8, 2.8)
    for ax, (column, title) in zip(figure.subplots(1, 2), (("score", "FAILs"), ("warns", "WARNs")), strict=True):
        charts.trajectory(rounds, x="round", y=column, ax=ax).set_title(title)
        ax.yaxis.get_major_locator().set_params(integer=True)
    return figure


def files(state: ConvergeState, info: RunInfo) -> dict[str, str]:
    if not state.rounds:
        return {}
    tables = {f"{name}.tsv": write_tsv(table) for name, table in _tables(state).items() if name != "modules"}
    return {"report.md": page(state, info), "changes.diff": _diff(state), **tables}


def adds(state: ConvergeState) -> ChainContext:
    fails = (finding for track in state.tracks.values() for finding in track.fails)
    earlier, root = state.options.known, state.options.repo
    return ChainContext(
        topic="" if earlier.topic or not state.opened else state.opened.title,
        documents=[str(root / path) for module in state.modules for path in module.documents],
        open_questions=[f"{finding.place}: {finding.message}" for finding in fails],
    )


def handoff_keys(state: ConvergeState, info: RunInfo) -> dict[str, Any]:
    found = (finding for _, finding in state.findings if finding.severity != "PASS")
    fields = {"id", "severity", "rule", "message"}
    return {"findings": [finding.model_dump(include=fields) | {"location": finding.place} for finding in found]}
