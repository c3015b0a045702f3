"""What a review passes on."""

from typing import Any

from autoresearch_nb.engine.workflow import RunInfo
from autoresearch_nb.workflows._shared.issues import handoff_rows
from autoresearch_nb.workflows.predict.state import PredictState


def handoff_keys(state: PredictState, info: RunInfo) -> dict[str, Any]:
    options, found = state.options, state.open_issues
    summary = {"personas": len(options.panel), "rounds": len(state.debates)}
    summary |= {f"findings_{status}": count for status, count in state.counts.items()}
    rows = handoff_rows(found)
    for row, issue in zip(rows, found, strict=True):
        agreed, total = map(int, issue.tags["votes"].split("/"))
        row |= {"type": issue.rule, "personas_agreed": agreed, "personas_total": total}
    keys: dict[str, Any] = {
        "config": {"scope": state.code.scope, "goal": options.goal, "depth": options.depth},
        "summary": summary | {"anti_herd_passed": not state.is_herd, "predict_score": state.score},
        "findings": rows,
        "hypotheses": [
            {"rank": rank, "hypothesis": row["title"]} | {name: row[name] for name in ("id", "confidence", "location")}
            for rank, row in enumerate(rows, 1)
        ],
    }
    if state.finished and state.raised and (state.raised.active or not state.files):
        keys["baseline_review"] = state.baseline(state.methods)
    return keys
