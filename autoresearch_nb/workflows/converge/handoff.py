"""What a convergence passes on."""

from typing import Any

from autoresearch_nb.engine.context import ChainContext
from autoresearch_nb.engine.workflow import RunInfo
from autoresearch_nb.workflows.converge.state import ConvergeState


def export_context(state: ConvergeState) -> ChainContext:
    earlier, root = state.options.known, state.options.repo
    return ChainContext(
        topic="" if earlier.topic or not state.opened else state.opened.title,
        documents=[str(root / path) for module in state.modules for path in module.documents],
        open_questions=[f"{finding.place}: {finding.message}" for finding in state.fails],
    )


def handoff_keys(state: ConvergeState, info: RunInfo) -> dict[str, Any]:
    found = (finding for _, finding in state.findings if finding.severity != "PASS")
    fields = {"id", "severity", "rule", "message"}
    return {"findings": [finding.model_dump(include=fields) | {"location": finding.place} for finding in found]}
