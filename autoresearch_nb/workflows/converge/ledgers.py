"""A convergence's tables."""

from collections import Counter

from autoresearch_nb.engine.ledgers import Ledger, ledger
from autoresearch_nb.workflows._shared.findings import Finding
from autoresearch_nb.workflows.converge.records import Decision
from autoresearch_nb.workflows.converge.state import ConvergeState

_ORDER = ("FAIL", "WARN", "PASS")


def findings(state: ConvergeState) -> Ledger:
    found = sorted(state.findings, key=lambda pair: _ORDER.index(pair[1].severity))
    rows = ((f.id, f.severity, f.kind, f.rule, f.place, f.message or f"{f.count} passed", name) for name, f in found)
    return ledger("id severity class rule location message module", rows)


def rounds(state: ConvergeState) -> Ledger:
    rows = ((r.number, r.fails, r.warns, r.checked, r.total, r.fixes, r.decisions, r.note) for r in state.rounds)
    return ledger("round:int score:int warns:int checked:int total:int fixes:int decisions:int note", rows)


def changes(state: ConvergeState) -> Ledger:
    rows = ((r.number, f"{c.path}:{c.line}", c.what, c.why, c.finding) for r in state.rounds for c in r.changes)
    return ledger("round:int location change why finding", rows)


def choice(answer: Decision) -> str:
    if answer.choice == "because":
        return f"deliberate, because {answer.text}"
    return {"fix": answer.text, "edited": "edited by hand", "leave": "left"}[answer.choice]


def applied(state: ConvergeState, finding: Finding, answer: Decision) -> str:
    numbers = [entry.number for entry in state.rounds if any(change.finding == finding.id for change in entry.changes)]
    return f"round {numbers[-1]}" if numbers and answer.choice in ("fix", "because") else ""


def decisions(state: ConvergeState) -> Ledger:
    rows = ((f.id, f.place, f.message, choice(answer), applied(state, f, answer)) for f, answer in state.decided)
    return ledger("finding location message decision applied", rows)


def modules(state: ConvergeState) -> Ledger:
    rows = []
    for name, each in state.module_states.items():
        profile = each.module.profile if state.options.reviewer.kind == "profile" else ""
        waves = Counter(each.review.waves.values())
        counts = len(each.module.documents), waves[2], waves[3], each.rounds, len(each.fails)
        rows.append((name, profile, *counts, each.review.checked, each.review.total))
    return ledger("module profile documents:int wave_2:int wave_3:int rounds:int fails:int checked:int total:int", rows)


def ledgers(state: ConvergeState) -> dict[str, Ledger]:
    return {make.__name__: make(state) for make in (findings, rounds, changes, decisions, modules)}
