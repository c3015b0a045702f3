"""A loop's table, and its gain."""

from dataclasses import dataclass

from autoresearch_nb.engine.ledgers import Ledger, ledger
from autoresearch_nb.workflows.loop.state import LoopState


def stem_of(iteration: int, rework: int = 0) -> str:
    """How the names of one try's files begin, in the run's folder."""
    return f"attempts/{iteration:04d}/" + (f"rework-{rework}-" if rework else "")


def rounded(value: float) -> float:
    """Without the last digits, which arithmetic spoils, and never -0."""
    return float(f"{value:.12g}") + 0.0


def results(state: LoopState) -> Ledger:
    rows = (
        (
            *(row.iteration, row.time, row.commit[:7], row.metric, row.delta, row.guard, row.guard_metric, row.status),
            *(row.description, row.reason, row.readings, float(f"{row.sigma:.3g}"), round(row.seconds, 3), row.holdout),
            f"{stem_of(row.iteration, row.tries - 1)}change.patch" if row.has_patch else "",
        )
        for row in state.rows
    )
    return ledger(
        "iteration:int timestamp commit metric:float delta:float guard guard-metric:float status "
        "description reason readings:int noise:float seconds:float holdout:float patch",
        rows,
    )


@dataclass(frozen=True)
class Gain:
    baseline: float
    best: float
    amount: float
    """Above 0 for an improvement, whichever way is better."""
    margin: float | None
    """Half of the 95% interval. None while the best code has only the readings for which it was chosen."""


def gain(state: LoopState) -> Gain:
    sign, noise = state.options.sign, state.noise
    before, after = state.start.measured.readings, state.fresh
    if state.pairs:
        before, after = ([pair[side] for pair in state.pairs] for side in (0, 1))
        noise = noise.with_repeats(before).with_repeats(after)
    if len(state.keeps) == 1 or not noise.sigma:
        baseline, best = state.keeps[0].metric or 0.0, state.best.metric or 0.0
        return Gain(baseline, best, rounded(sign * (best - baseline)), 0.0)
    (baseline, first), (best, second) = noise.centre(before), noise.centre(after or [state.level])
    return Gain(baseline, best, sign * (best - baseline), noise.margin(1.96, first, second) if after else None)
