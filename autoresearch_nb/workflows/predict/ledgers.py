"""A review's tables."""

from collections import Counter

from autoresearch_nb.engine.ledgers import Ledger, ledger
from autoresearch_nb.workflows._shared.issues import issue_ledger
from autoresearch_nb.workflows.predict.state import PredictState

TAGS = ("votes", "confidence", "priority", "raised_by")


def ledgers(state: PredictState) -> dict[str, Ledger]:
    found = Counter(issue.at.path for issue in state.issues if issue.at and issue.is_open)
    users = Counter(path for file in state.code.files for path in file.imports)
    files = ((f.path, f.lines, f.commits, users[f.path], found[f.path]) for f in state.code.files)
    votes = (
        (number, b.claim, b.persona, b.vote, b.severity or "", b.reason, b.objection, str(b.at or ""))
        for number, debate in enumerate(state.debates, 1)
        for b in debate.ballots
    )
    return {
        "findings": issue_ledger(state.issues, TAGS),
        "predict-results": _results(state),
        "votes": ledger("round:int finding persona vote severity reason objection location", votes),
        "files": ledger("path lines:int commits:int imported_by:int findings:int", files),
    }


def _results(state: PredictState) -> Ledger:
    """Round 0 is the one in which each works alone."""
    rows, panel = [], state.options.panel
    held = {(author, claim.id): "confirm" for claim in state.claims.values() for author in claim.authors}
    if raised := state.raised:
        made = Counter(author for claim in raised.claims for author in claim.authors)
        rows += [(0, seat, made[seat], 0, 0, 0, "independent" if seat in raised.active else "absent") for seat in panel]
    for number, debate in enumerate(state.debates, 1):
        for seat in panel:
            cast = [ballot for ballot in debate.ballots if ballot.persona == seat]
            produced = sum(seat in claim.authors for claim in debate.claims)
            revised = sum(b.severity not in (None, state.claims[b.claim].severity) for b in cast)
            challenges = sum(b.vote == "dispute" or bool(b.objection) for b in cast)
            flips = sum(held.get((seat, b.claim), b.vote) != b.vote for b in cast)
            held |= {(seat, b.claim): b.vote for b in cast}
            rows.append((number, seat, produced, revised, challenges, flips, "voted" if cast else "nothing contested"))
    counts = "findings_produced:int findings_revised:int challenges_issued:int flip_count:int"
    return ledger(f"round:int persona {counts} status", rows)
