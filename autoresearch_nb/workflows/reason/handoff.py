"""What a run of reason passes on."""

from typing import Any

from autoresearch_nb.engine.context import AnsweredQuestion, ChainContext
from autoresearch_nb.engine.workflow import RunInfo
from autoresearch_nb.workflows.reason import ledgers
from autoresearch_nb.workflows.reason.documents import LINEAGE, RESULTS
from autoresearch_nb.workflows.reason.state import ReasonState, words


def export_context(state: ReasonState) -> ChainContext:
    """The winner is advice, for a plan's proposer too. It is an opinion, so it is never more than MEDIUM."""
    if not state.rounds:
        return ChainContext()
    text, earlier = state.rounds[-1].text, state.options.known.config.get("approach", [])
    answered = AnsweredQuestion(question=state.task or "", answer=text, confidence="MEDIUM")
    return ChainContext(findings=[answered], config={"approach": [*earlier, text]})


def handoff_keys(state: ReasonState, info: RunInfo) -> dict[str, Any]:
    options = state.options
    config = options.known.config | {"task": state.task, "domain": options.domain, "mode": options.mode}
    if not state.rounds:
        return {"config": config}
    last, won = state.rounds[-1], ledgers.winning_round(state, state.rounds[-1])
    serious = (each.problem for one in state.rounds for each in one.contest.weaknesses if each.grade != "MINOR")
    return {
        "status": "CONVERGED" if state.finished and state.has_converged else info.status,
        "config": config,
        "results_tsv": RESULTS,
        "lineage_path": LINEAGE,
        "findings": [{"id": "R-1", "type": "recommendation", "summary": last.text}],
        "summary": {
            "rounds_run": len(state.rounds),
            "converged": state.has_converged,
            "consecutive_wins": state.streak,
            "oscillation_detected": state.oscillates,
            "final_winner": won.winner,
            "reason_score": state.figures["score"],
        },
        "converged_candidate": {
            "text": last.text,
            "word_count": words(last.text),
            "won_in_round": won.number,
            "vote_margin": last.margin,
        },
        "critique_themes": list(dict.fromkeys(serious)),
        "quality_signals": {
            "critic_fatals_addressed": state.fatals_resolved,
            "judge_consensus_final_round": round(last.share, 2),
            "quality_delta": round(state.quality_delta, 2),
        },
    }
