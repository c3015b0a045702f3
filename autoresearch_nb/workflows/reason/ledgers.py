"""The rounds as a table, and as the records of the lineage."""

import hashlib
from typing import Any

from autoresearch_nb.engine.ledgers import Ledger, ledger
from autoresearch_nb.workflows.reason.state import ReasonState, Round, words


def _pairs(counts: dict[str, int]) -> str:
    return " ".join(f"{name}={count}" for name, count in counts.items())


def results(state: ReasonState) -> Ledger:
    rows = []
    for one in state.rounds:
        lengths = {name: words(text) for name, text in one.contest.texts.items()}
        rows.append((one.number, one.winner, _pairs(one.tally), one.streak, _pairs(lengths)))
    return ledger("round:int winner votes consecutive_wins:int word_counts", rows)


def candidates(state: ReasonState) -> Ledger:
    rows = (
        (one.number, name, one.tally[name], name == one.winner, text)
        for one in state.rounds
        for name, text in one.contest.texts.items()
    )
    return ledger("round:int candidate votes:int won:bool text", rows)


def winning_round(state: ReasonState, one: Round) -> Round:
    """The round in which the winner of this one first won."""
    return state.rounds[one.number - one.streak]


def lineage(state: ReasonState, one: Round) -> dict[str, Any]:
    contest = one.contest
    before = winning_round(state, state.rounds[one.number - 2]).winner if one.number > 1 else None
    votes = [
        {"judge": seat, "winner_label": ballot.ranking[0], "winner_decoded": contest.labels[ballot.ranking[0]]}
        | {"runner_up": next(iter(ballot.ranking[1:]), None)}
        for seat, ballot in enumerate(one.ballots, 1)
    ]
    return {
        "round": one.number,
        "timestamp": contest.timestamp,
        "task_hash": hashlib.sha256((state.task or "").encode()).hexdigest(),
        **{f"candidate_{name}_words": words(contest.texts.get(name, "")) for name in ("A", "B", "AB", *contest.texts)},
        "label_map": contest.labels,
        "judge_votes": votes,
        "round_winner": one.winner,
        "vote_tally": one.tally,
        "incumbent_before": before,
        "incumbent_after": winning_round(state, one).winner,
        "consecutive_wins": one.streak,
        "critic_weaknesses": [f"{each.grade}: {each.problem}" for each in contest.weaknesses],
        "winning_strength": one.backer.strength,
        "runner_up_gap": one.backer.gap,
    }
