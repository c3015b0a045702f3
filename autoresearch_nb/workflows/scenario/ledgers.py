"""An exploration's tables."""

from autoresearch_nb.engine.issues import SEVERITIES
from autoresearch_nb.engine.ledgers import Ledger, ledger
from autoresearch_nb.workflows.scenario.dimensions import DIMENSIONS
from autoresearch_nb.workflows.scenario.state import ScenarioState


def results(state: ScenarioState) -> Ledger:
    """A row for every situation, kept or not, so that row N is S-N."""
    rows = (
        (
            number,
            one.dimension,
            one.classification,
            one.severity,
            one.title,
            one.sentence,
            f"S-{one.parent}" * bool(one.parent),
        )
        for number, iteration in enumerate(state.iterations, 1)
        for one in iteration.situations
    )
    return ledger("iteration:int dimension classification severity title description parent", rows)


def coverage(state: ScenarioState) -> Ledger:
    rows = []
    for name in DIMENSIONS:
        own = [each for each in state.situations if each.dimension == name]
        kept = [each.severity for each in own if each.is_kept]
        counts = [kept.count(severity) for severity in SEVERITIES]
        rows.append((name, state.turns[name], *counts, len(own) - len(kept), name in state.retired))
    severities = " ".join(f"{severity.lower()}:int" for severity in SEVERITIES)
    return ledger(f"dimension iterations:int {severities} dropped:int saturated:bool", rows)
