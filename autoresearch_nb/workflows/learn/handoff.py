"""What a run of learn passes on."""

from typing import Any

from autoresearch_nb.engine.context import ChainContext
from autoresearch_nb.engine.workflow import RunInfo
from autoresearch_nb.workflows._shared.issues import handoff_rows
from autoresearch_nb.workflows.learn.documents import RESULTS
from autoresearch_nb.workflows.learn.report import figures
from autoresearch_nb.workflows.learn.state import LearnState


def export_context(state: LearnState) -> ChainContext:
    options = state.options
    written = [path for path in state.diffs if not state.is_dry and not path.lower().endswith(".rst")]
    return ChainContext(
        topic="" if options.known.topic else "Keep the documentation true to the code",
        documents=[str(options.repo / path) for path in written],
        issues=[issue for issue in state.issues if issue.is_open],
    )


def handoff_keys(state: LearnState, info: RunInfo) -> dict[str, Any]:
    options = state.options
    return {
        "results_tsv": RESULTS,
        "config": options.known.config | {"mode": state.mode, "scope": options.scope, "depth": options.depth},
        "summary": figures(state) if state.survey else {},
        "findings": handoff_rows(issue for issue in state.issues if issue.is_open),
        "missing_documents": state.health.missing,
    }
