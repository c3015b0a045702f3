"""What a reading is watched for besides its number, and what that puts into the attempt's row."""

import statistics

from autoresearch_nb.experiment.curves import Pruning
from autoresearch_nb.experiment.evaluate import Reading, Watch
from autoresearch_nb.experiment.preflight import watch_for
from autoresearch_nb.workflows.loop.records import Trial
from autoresearch_nb.workflows.loop.state import LoopState

_CURVES = 30


def watch_of(state: LoopState, part: str, *, is_candidate: bool, may_prune: bool = False) -> Watch:
    """Code that was kept is run in the same way as a candidate, so that their timings compare."""
    start, options = state.start, state.options
    if part == "holdout":
        return Watch()
    watch = watch_for(options, start.layout)
    watch.series = start.measured.series if part == "verify" else ""
    if is_candidate:
        watch.usual = start.measured.trace if part == "verify" else start.guard_trace
        watch.rules, watch.is_self_scored = start.layout.rules, start.layout.is_self_scored or part != "verify"
    # A population crosses valleys by programs that are behind the best, and by leaps that may be worse still.
    if may_prune and options.prune and not state.again and not (state.choice and state.choice.is_leap):
        whole = [row.curve for row in state.rows[-10 * _CURVES :] if row.curve and row.metric is not None]
        watch.pruning = Pruning(
            pruner=options.prune, sign=options.sign, parent=state.parent.curve, whole=whole[-_CURVES:]
        )
    return watch


def take_in(row: Trial, reading: Reading) -> None:
    """Adds a reading of the candidate to its row. Each of the row's numbers is the median of its readings."""
    for name, value in reading.metrics.items():
        row.samples[name] = [*row.samples.get(name, []), value]
    row.metrics = {name: statistics.median(row.samples[name]) for name in reading.metrics}
    row.curve = row.curve or reading.curve
    if reading.value is None:
        row.status = "metric-error" if reading.status == "ok" else reading.status
        row.reason, row.tail = reading.problem, reading.tail
