"""The files in a convergence's folder."""

from autoresearch_nb._util.tables import write_tsv
from autoresearch_nb.engine.status import Status
from autoresearch_nb.engine.workflow import RunInfo
from autoresearch_nb.workflows._shared.templates import Templates
from autoresearch_nb.workflows.converge import forms, ledgers
from autoresearch_nb.workflows.converge.state import ROUNDS_TO_ESCALATE, ROUNDS_TO_STALL, ConvergeState, ModuleState

_PAGES = Templates("converge")
_COMPACT_ROUNDS, _COMPACT_FINDINGS = 3, 10


def count_fixed(state: ConvergeState) -> int:
    still = {finding.id for track in state.module_states.values() for finding in track.fails}
    return 0 if state.is_undone else len({c.finding for entry in state.rounds for c in entry.changes} - still)


def _is_stuck(track: ModuleState, name: str) -> bool:
    return track.stalled >= ROUNDS_TO_STALL or track.tries.get(name, 0) >= ROUNDS_TO_ESCALATE


def page(state: ConvergeState, info: RunInfo) -> str:
    fails = [(track, finding) for track in state.module_states.values() for finding in track.fails]
    changes = [(entry.number, change) for entry in state.rounds for change in entry.changes]
    decided = {finding.id for finding, _ in state.decided}
    found = {*(finding.id for _, finding in fails), *(change.finding for _, change in changes), *decided}
    count, rounds = max(len(found), state.rounds[0].fails), len(state.rounds) - 1
    has_regressed = any(track.harmful for track in state.module_states.values())
    is_compact = rounds <= _COMPACT_ROUNDS and count <= _COMPACT_FINDINGS and not has_regressed
    return _PAGES.page(
        "compact.md" if is_compact else "full.md",
        state=state,
        name=state.name,
        result="Needs decisions." if info.status is Status.NEEDS_ANSWERS else info.reason or info.status,
        kind=", ".join(dict.fromkeys(module.profile for module in state.modules)),
        found=count,
        fixed=count_fixed(state),
        rounds=rounds,
        escalated=len(decided | {finding.id for _, finding in fails if finding.kind == "DECISION"}),
        changes=changes,
        decided=[(f, ledgers.choice(answer), ledgers.applied(state, f, answer)) for f, answer in state.decided],
        remaining=[(f, "STUCK" if _is_stuck(track, f.id) else f.kind, forms.why_open(track, f)) for track, f in fails],
    )


def whole_diff(state: ConvergeState) -> str:
    return "".join(state.diffs[path] for path in sorted(state.diffs))


def files(state: ConvergeState, info: RunInfo) -> dict[str, str]:
    if not state.rounds:
        return {}
    tables = {f"{name}.tsv": write_tsv(table) for name, table in ledgers.ledgers(state).items() if name != "modules"}
    return {"report.md": page(state, info), "changes.diff": whole_diff(state), **tables}
