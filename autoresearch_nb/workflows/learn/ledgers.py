"""The tables of a run of learn."""

from collections import Counter

from autoresearch_nb.engine.ledgers import Ledger, ledger
from autoresearch_nb.workflows.learn.state import LearnState


def results(state: LearnState) -> Ledger:
    """Iteration 0 is the documents as they were found."""
    rows = (
        (number, state.mode, one.generated, one.updated, one.valid, one.repairs, one.score, round(one.seconds))
        for number, one in enumerate(state.readings)
    )
    counts = "docs_generated:int docs_updated:int validation_score:float fix_iterations:int"
    return ledger(f"iteration:int mode {counts} learn_score:float duration_s:int", rows)


def pages(state: LearnState) -> Ledger:
    counts = Counter((each.path, each.severity) for each in state.findings)
    rows = (
        (
            *(page.path, counts[page.path, "FAIL"], counts[page.path, "WARN"], page.lines, page.is_within_size),
            *(page.days_behind or 0, page.age, state.notes.get(page.path, "") * (page.path in state.diffs)),
        )
        for page in state.health.pages
    )
    return ledger("document stale:int possible:int lines:int within_size:bool days_behind:int age change", rows)
