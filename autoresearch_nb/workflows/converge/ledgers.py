"""A convergence's tables."""

from __future__ import annotations

from typing import TYPE_CHECKING

from autoresearch_nb._util.tables import ledger
from autoresearch_nb.workflows.converge.records import Decision, Finding
from autoresearch_nb.workflows.converge.state import ConvergeState

if TYPE_CHECKING:
    import pandas as pd

_ORDER = ("FAIL", "WARN", "PASS")


def _columns(names: str, numbers: str = "") -> dict[str, str]:
    return {name: "int64" if name in numbers.split() else "string" for name in names.split()}


def findings(state: ConvergeState) -> pd.DataFrame:
    found = sorted(state.findings, key=lambda pair: _ORDER.index(pair[1].severity))
    rows = (
        (
            each.id,
            each.severity,
            each.kind,
            each.rule,
            each.place,
            each.message or f"{each.count} passed",
            track.module.name,
        )
        for track, each in found
    )
    return ledger(_columns("id severity class rule location message module"), rows)


def rounds(state: ConvergeState) -> pd.DataFrame:
    numbers = "round score warns checked total fixes decisions"
    rows = ((r.number, r.fails, r.warns, r.checked, r.total, r.fixes, r.decisions, r.note) for r in state.rounds)
    return ledger(_columns(f"{numbers} note", numbers), rows)


def changes(state: ConvergeState) -> pd.DataFrame:
    rows = ((r.number, f"{c.path}:{c.line}", c.what, c.why, c.finding) for r in state.rounds for c in r.changes)
    return ledger(_columns("round location change why finding", "round"), rows)


def choice(answer: Decision) -> str:
    words = {
        "fix": answer.text,
        "edited": "edited by hand",
        "leave": "left",
        "because": f"deliberate, because {answer.text}",
    }
    return words[answer.choice]


def applied(state: ConvergeState, finding: Finding, answer: Decision) -> str:
    numbers = [entry.number for entry in state.rounds if any(change.finding == finding.id for change in entry.changes)]
    return f"round {numbers[-1]}" if numbers and answer.choice in ("fix", "because") else ""


def decisions(state: ConvergeState) -> pd.DataFrame:
    rows = ((f.id, f.place, f.message, choice(answer), applied(state, f, answer)) for f, answer in state.decided)
    return ledger(_columns("finding location message decision applied"), rows)


def modules(state: ConvergeState) -> pd.DataFrame:
    numbers = "documents wave_2 wave_3 rounds fails checked total"
    rows = (
        (
            *(
                name,
                track.module.profile if state.options.reviewer.kind == "profile" else "",
                len(track.module.documents),
            ),
            *(list(track.review.waves.values()).count(wave) for wave in (2, 3)),
            *(track.rounds, len(track.fails), track.review.checked, track.review.total),
        )
        for name, track in state.tracks.items()
    )
    return ledger(_columns(f"module profile {numbers}", numbers), rows)
