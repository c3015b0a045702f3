"""The ledgers and files of research, and what it passes on."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING, Any

from autoresearch_nb._util.tables import ledger, write_tsv
from autoresearch_nb.engine import context
from autoresearch_nb.engine.workflow import RunInfo
from autoresearch_nb.project.files import role
from autoresearch_nb.workflows.research.records import CONFIDENCES
from autoresearch_nb.workflows.research.rules.wording import render
from autoresearch_nb.workflows.research.state import ResearchState

if TYPE_CHECKING:
    import pandas as pd

PAGE = "research.md"
SCORES = ("coverage", "ambiguity_resolution", "evidence_quality", "unknown_detection")


def strict(state: ResearchState) -> dict[str, Any]:
    """The findings in the format that the next phase reads."""
    return {
        "findings": [
            {
                "question": asked.text,
                "answer": finding.answer,
                "confidence": finding.confidence,
                "evidence": [str(at) for at in finding.evidence],
                "ambiguities": [doubt.text for doubt in finding.ambiguities],
            }
            for asked, finding in state.found
        ],
        "patterns_discovered": [
            {"name": each.name, "files": each.files, "description": each.description}
            for each in state.patterns.values()
        ],
        "unknowns": state.unknowns,
    }


def _texts(*names: str) -> dict[str, str]:
    return dict.fromkeys(names, "string")


def ledgers(state: ResearchState) -> dict[str, pd.DataFrame]:
    counts = dict.fromkeys(("questions", *(level.lower() for level in CONFIDENCES), "attempts"), "int64")
    return {
        "findings": ledger(
            _texts("question", "answer", "confidence", "evidence", "ambiguities"),
            (
                (f["question"], f["answer"], f["confidence"], ", ".join(f["evidence"]), " ".join(f["ambiguities"]))
                for f in strict(state)["findings"]
            ),
        ),
        "ambiguities": ledger(
            _texts("ambiguity", "category", "impact", "source", "affects"),
            ((a.doubt.text, a.doubt.category or "", a.doubt.impact, a.source, a.affects) for a in state.ambiguities),
        ),
        "patterns": ledger(
            _texts("name", "description", "confidence", "files"),
            ((each.name, each.description, each.confidence, ", ".join(each.files)) for each in state.patterns.values()),
        ),
        "rounds": ledger(
            {"round": "int64", "score": "float64", "description": "string"} | dict.fromkeys(SCORES, "float64") | counts,
            (
                (
                    *(number, entry.score.overall, entry.action),
                    *(part.percent for part in entry.score.parts),
                    entry.confidences.total(),
                    *(entry.confidences[level] for level in CONFIDENCES),
                    entry.attempts,
                )
                for number, entry in enumerate(state.rounds, 1)
            ),
        ),
    }


def files(state: ResearchState, info: RunInfo) -> dict[str, str]:
    if not state.rounds:
        return {}
    return {
        PAGE: render(PAGE, state=state, info=info) + "\n",
        "findings.json": json.dumps(strict(state), indent=2, ensure_ascii=False) + "\n",
        **{f"{name}.tsv": write_tsv(frame) for name, frame in ledgers(state).items()},
    }


def adds(state: ResearchState) -> context.ChainContext:
    ranked = sorted(state.findings.values(), key=lambda finding: CONFIDENCES.index(finding.confidence))
    paths = [at.path for finding in ranked if finding.confidence in ("HIGH", "MEDIUM") for at in finding.evidence]
    intake = state.intake
    return context.ChainContext(
        topic=state.name or "",
        size="" if intake.is_size_assumed else intake.size,
        motivation=intake.motivation,
        behaviour=intake.essence if intake.essence != intake.request else "",
        findings=[
            context.AnsweredQuestion(
                question=asked.text,
                answer=finding.answer,
                confidence=finding.confidence,
                evidence=tuple(map(str, finding.evidence)),
            )
            for asked, finding in state.found
        ],
        files=sorted(dict.fromkeys(paths), key=lambda path: role(path) != "source"),
        open_questions=[each.doubt.text for each in state.ambiguities],
        documents=[PAGE] if state.rounds else [],
    )


def handoff_keys(state: ResearchState, info: RunInfo) -> dict[str, Any]:
    if not state.rounds:
        return {}
    return {
        "research_findings": strict(state),
        "quality_score": state.score.overall,
        "gate_bypassed": state.is_bypassed,
        "set_aside": [asked.text for asked in state.dropped],
    }
