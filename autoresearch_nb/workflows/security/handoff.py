"""What an audit passes on."""

from typing import Any

from autoresearch_nb.engine.workflow import RunInfo
from autoresearch_nb.workflows._shared.issues import handoff_rows
from autoresearch_nb.workflows.security.report import gaps
from autoresearch_nb.workflows.security.state import SecurityState


def handoff_keys(state: SecurityState, info: RunInfo) -> dict[str, Any]:
    options = state.options
    keys: dict[str, Any] = {
        "config": {"scope": state.code.scope, "focus": options.focus, "depth": options.depth},
        "results_tsv": "security-audit-results.tsv",
        "findings": handoff_rows(state.open_issues),
        "not_covered": gaps(state),
    }
    if state.finished and state.scan:
        # What a scanner failed on, or no reader was given, is left for the next audit.
        is_scanned = bool({"ruff", "bandit"}.intersection(state.scan.ran))
        methods = [method for method in state.methods if method == "model" or is_scanned]
        unread = {file.path for file in state.files} - state.assigned if "model" in methods else set()
        keys["baseline_review"] = state.baseline(methods, unread)
    return keys
