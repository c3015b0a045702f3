"""The files in a convergence's folder.

changes.diff holds the run's changes without the user's own edits, so `git apply -R` takes them out of a file that undo
has left alone.
"""

from collections.abc import Iterator

from autoresearch_nb._util.tables import write_tsv
from autoresearch_nb._util.text import join
from autoresearch_nb.engine.status import Status
from autoresearch_nb.engine.workflow import RunInfo
from autoresearch_nb.workflows._shared.findings import Finding
from autoresearch_nb.workflows._shared.templates import Templates
from autoresearch_nb.workflows.converge import forms, ledgers
from autoresearch_nb.workflows.converge.module_state import ROUNDS_TO_STALL
from autoresearch_nb.workflows.converge.state import ConvergeState

_PAGES = Templates("converge")
_COMPACT_ROUNDS, _COMPACT_FINDINGS = 3, 10


def count_fixed(state: ConvergeState) -> int:
    return len({change.finding for _, change in state.changes} - {finding.id for finding in state.fails})


def unjudged(state: ConvergeState) -> str:
    rules = list(dict.fromkeys(rule for each in state.module_states.values() for rule in each.review.unjudged))
    return f"Not checked without a model: {join(rules)}." if rules else ""


def _remaining(state: ConvergeState) -> Iterator[tuple[Finding, str, str]]:
    for module_state in state.module_states.values():
        for finding in module_state.fails:
            is_stuck = module_state.stalled >= ROUNDS_TO_STALL or module_state.has_survived(finding)
            yield finding, "STUCK" if is_stuck else finding.kind, forms.why_open(module_state, finding)


def page(state: ConvergeState, info: RunInfo) -> str:
    changes = state.changes
    decided = {finding.id for finding, _, _ in state.decided}
    found = {*(finding.id for finding in state.fails), *(change.finding for _, change in changes), *decided}
    count, rounds = max(len(found), state.rounds[0].fails), len(state.rounds) - 1
    has_regressed = any(each.harmful for each in state.module_states.values())
    is_compact = rounds <= _COMPACT_ROUNDS and count <= _COMPACT_FINDINGS and not has_regressed
    return _PAGES.page(
        "compact.md" if is_compact else "full.md",
        state=state,
        name=state.name,
        result="Needs decisions." if info.status is Status.NEEDS_ANSWERS else info.reason or info.status,
        kind=", ".join(dict.fromkeys(module.profile for module in state.modules)),
        unjudged=unjudged(state),
        found=count,
        fixed=count_fixed(state),
        rounds=rounds,
        escalated=len(decided | {finding.id for finding in state.fails if finding.kind == "DECISION"}),
        changes=changes,
        decided=ledgers.decided(state),
        remaining=list(_remaining(state)),
    )


def whole_diff(state: ConvergeState) -> str:
    return "".join(state.diffs[path] for path in sorted(state.diffs))


def files(state: ConvergeState, info: RunInfo) -> dict[str, str]:
    if not state.rounds:
        return {}
    tables = {f"{name}.tsv": write_tsv(table) for name, table in ledgers.ledgers(state).items() if name != "modules"}
    return {"report.md": page(state, info), "changes.diff": whole_diff(state), **tables}
