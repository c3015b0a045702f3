"""The tables of research."""

from typing import Any

from autoresearch_nb.engine.ledgers import Ledger, ledger
from autoresearch_nb.workflows.research.records import CONFIDENCES
from autoresearch_nb.workflows.research.state import ResearchState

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


def ledgers(state: ResearchState) -> dict[str, Ledger]:
    scores, counts = (f"{name}:float" for name in SCORES), (f"{level.lower()}:int" for level in CONFIDENCES)
    return {
        "findings": ledger(
            "question answer confidence evidence ambiguities",
            (
                (f["question"], f["answer"], f["confidence"], ", ".join(f["evidence"]), " ".join(f["ambiguities"]))
                for f in strict(state)["findings"]
            ),
        ),
        "ambiguities": ledger(
            "ambiguity category impact source affects",
            ((a.doubt.text, a.doubt.category or "", a.doubt.impact, a.source, a.affects) for a in state.ambiguities),
        ),
        "patterns": ledger(
            "name description confidence files",
            ((each.name, each.description, each.confidence, ", ".join(each.files)) for each in state.patterns.values()),
        ),
        "rounds": ledger(
            " ".join(["round:int score:float description", *scores, "questions:int", *counts, "attempts:int"]),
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
