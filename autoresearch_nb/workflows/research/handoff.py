"""What research passes on."""

from typing import Any

from autoresearch_nb.engine.context import AnsweredQuestion, ChainContext
from autoresearch_nb.engine.workflow import RunInfo
from autoresearch_nb.project.files import role
from autoresearch_nb.workflows.research.documents import PAGE
from autoresearch_nb.workflows.research.ledgers import findings_json
from autoresearch_nb.workflows.research.records import CONFIDENCES
from autoresearch_nb.workflows.research.state import ResearchState


def export_context(state: ResearchState) -> ChainContext:
    ranked = sorted(state.findings.values(), key=lambda finding: CONFIDENCES.index(finding.confidence))
    paths = [at.path for finding in ranked if finding.confidence in ("HIGH", "MEDIUM") for at in finding.evidence]
    intake = state.intake
    return ChainContext(
        topic=state.name or "",
        size="" if intake.is_size_assumed else intake.size,
        motivation=intake.motivation,
        behaviour=intake.essence if intake.essence != intake.request else "",
        findings=[AnsweredQuestion.model_validate(finding) for finding in findings_json(state)["findings"]],
        files=sorted(dict.fromkeys(paths), key=lambda path: role(path) != "source"),
        open_questions=[each.doubt.text for each in state.ambiguities],
        documents=[PAGE] if state.rounds else [],
    )


def handoff_keys(state: ResearchState, info: RunInfo) -> dict[str, Any]:
    if not state.rounds:
        return {}
    return {
        "research_findings": findings_json(state),
        "quality_score": state.score.overall,
        "gate_bypassed": state.is_bypassed,
        "set_aside": [asked.text for asked in state.dropped],
    }
