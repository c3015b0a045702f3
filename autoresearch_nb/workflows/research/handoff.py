"""What research passes on."""

from typing import Any

from autoresearch_nb.engine.context import AnsweredQuestion, ChainContext
from autoresearch_nb.engine.workflow import RunInfo
from autoresearch_nb.workflows.research import assumptions
from autoresearch_nb.workflows.research.documents import PAGE
from autoresearch_nb.workflows.research.ledgers import findings_json
from autoresearch_nb.workflows.research.state import ResearchState

_FILES = "Which files would the change touch?"


def export_context(state: ResearchState) -> ChainContext:
    findings = [AnsweredQuestion.model_validate(finding) for finding in findings_json(state)["findings"]]
    if state.touched:
        listing = " ".join(f"`{each.path}` ({each.action}): {each.why}" for each in state.touched)
        findings.append(AnsweredQuestion(question=_FILES, answer=listing, confidence="MEDIUM"))
    existing = [each.path for each in state.touched if each.action != "create"]
    intake = state.intake
    return ChainContext(
        topic=state.name or "",
        size="" if intake.is_size_assumed else intake.size,
        motivation=intake.motivation,
        behaviour=intake.essence if intake.essence != intake.request else "",
        findings=findings,
        files=list(dict.fromkeys(existing + state.cited_files)),
        open_questions=[each.doubt.text for each in state.ambiguities],
        documents=[PAGE] if state.rounds else [],
        revised=[assumptions.line(each) for each in state.disproofs.values()],
        disproved=list(state.disproofs),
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
