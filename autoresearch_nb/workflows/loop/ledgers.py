"""A loop's table, and its gain."""

from autoresearch_nb.engine.ledgers import Ledger, ledger
from autoresearch_nb.experiment.comparison import is_exact
from autoresearch_nb.experiment.gain import Gain
from autoresearch_nb.workflows.loop.records import Trial
from autoresearch_nb.workflows.loop.state import LoopState

REBASED = "rebased-"


def stem_of(iteration: int, rework: int = 0) -> str:
    """How the names of one try's files begin, in the run's folder."""
    return f"attempts/{iteration:04d}/" + (f"rework-{rework}-" if rework else "")


def job_stem_of(number: int, rework: int = 0) -> str:
    """The same while a job works on it."""
    return stem_of(number, rework).replace("/", "/job-", 1)


def stem_in(state: LoopState, rework: int = 0) -> str:
    """Of the attempt in hand."""
    return (job_stem_of if state.is_job else stem_of)(state.number, rework)


def patch_of(row: Trial) -> str:
    return f"{stem_of(row.iteration, row.tries - 1)}{REBASED * (row.rebased_from is not None)}change.patch"


def rounded(value: float) -> float:
    """Without the last digits, which arithmetic spoils, and never -0."""
    return float(f"{value:.12g}") + 0.0


def results(state: LoopState) -> Ledger:
    rows = (
        (
            *(row.iteration, row.time, row.commit[:7], row.metric, row.delta, row.guard, row.guard_metric, row.status),
            *(row.description, row.reason, row.readings, float(f"{row.sigma:.3g}"), round(row.seconds, 3), row.holdout),
            patch_of(row) if row.has_patch else "",
        )
        for row in state.rows
    )
    table = ledger(
        "iteration:int timestamp commit metric:float delta:float guard guard-metric:float status "
        "description reason readings:int noise:float seconds:float holdout:float patch",
        rows,
    )
    for name in ["parent"] * state.is_launching + ["candidate"] * (state.options.slots > 1):
        numbers = ledger(f"{name}:float", ((getattr(row, name),) for row in state.rows))
        table[name] = numbers[name].astype("Int64")  # the baseline has none
    return table


def gain(state: LoopState) -> Gain:
    """The one source of the baseline and the best, for the report, the prompt and later stages."""
    sign, noise = state.options.sign, state.noise
    baseline, best = state.keeps[0].metric or 0.0, state.best.metric or 0.0
    if len(state.keeps) == 1 or is_exact(noise):
        return Gain(baseline, best, rounded(sign * (best - baseline)), 0.0)
    if state.is_legacy:
        return _legacy_gain(state)
    return state.confirmed or Gain(baseline, best, rounded(sign * (best - baseline)), None)


def _legacy_gain(state: LoopState) -> Gain:
    sign, noise = state.options.sign, state.noise
    before, after = state.start.measured.readings, state.fresh
    if state.pairs:
        before, after = ([pair[side] for pair in state.pairs] for side in (0, 1))
        noise = noise.with_repeats(before).with_repeats(after)
    (baseline, first), (best, second) = noise.centre(before), noise.centre(after or [state.level])
    return Gain(baseline, best, sign * (best - baseline), noise.margin(1.96, first, second) if after else None)
