"""A loop's table, and its gain.

results.tsv opens with `# metric_direction:`. `delta` is from the best so far. Once the machine's load has changed,
`metric` is scaled to the baseline: a change that takes 60% of the baseline's 100 ms has 60, even if it was read as 120
against 200. The raw readings are in the attempt's logs.
"""

from collections import Counter

from autoresearch_nb.engine.ledgers import Ledger, ledger
from autoresearch_nb.experiment.comparison import is_exact
from autoresearch_nb.experiment.constants import Constant
from autoresearch_nb.experiment.gain import Gain
from autoresearch_nb.experiment.metric import named, number
from autoresearch_nb.workflows.loop.records import Trial
from autoresearch_nb.workflows.loop.state import LoopState

REBASED = "rebased-"
_COLUMNS = (
    "iteration:int timestamp commit metric:float delta:float guard guard-metric:float status "
    "description reason readings:int noise:float seconds:float holdout:float patch"
)


def stem_of(iteration: int, rework: int = 0) -> str:
    """How the names of one try's files begin, in the run's folder."""
    return f"attempts/{iteration:04d}/" + (f"rework-{rework}-" if rework else "")


def job_stem_of(number: int, rework: int = 0) -> str:
    """The same while a job works on it."""
    return stem_of(number, rework).replace("/", "/job-", 1)


def stem_in(state: LoopState, rework: int = 0) -> str:
    """Of the attempt in hand."""
    return (job_stem_of if state.job else stem_of)(state.number, rework)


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
    table = ledger(_COLUMNS, rows)
    for name in ["parent"] * state.is_launching + ["candidate"] * (state.options.slots > 1):
        numbers = ledger(f"{name}:float", ((getattr(row, name),) for row in state.rows))
        table[name] = numbers[name].astype("Int64")  # the baseline has none
    columns = metric_columns(state)
    for column, name in columns.items():
        values = ledger("value:float", ([row.metrics.get(name)] for row in state.rows)).value
        table[column] = table["metric"] if name == named(columns.values(), state.options.metric or "") else values
    for column, constant in parameter_columns(state).items():
        texts = (row.values.get(constant.key) if row.iteration else constant.text for row in state.rows)
        if is_numeric(constant):
            table[column] = ledger("value:float", ([number((text or "").replace("_", ""))] for text in texts)).value
        else:
            table[column] = ledger("value", ([text and text.strip("\"'")] for text in texts)).value
    return table


def _is_taken(name: str) -> bool:
    """By one of ours, or by a column that a reader of logs gives a meaning."""
    others = ("guard_metric", "segment", "session", "direction", "metric_name", "doubt", "parent", "candidate")
    return name.lower() in (*others, *(column.partition(":")[0] for column in _COLUMNS.split()))


def metric_columns(state: LoopState) -> dict[str, str]:
    """The name of each METRIC line, by its column. A lone line is the column `metric` already."""
    names = list(dict.fromkeys(name for row in state.rows for name in row.metrics))
    is_lone = len(names) == 1 and bool(named(names, state.options.metric or "") or not state.options.require)
    return {f"metric_{name}" if _is_taken(name) else name: name for name in names if not is_lone}


def parameter_columns(state: LoopState) -> dict[str, Constant]:
    constants = (
        state.begun.constants if state.begun and state.begun.proposer == "optuna" and not state.is_legacy else []
    )
    names = Counter([*(constant.name for constant in constants), *metric_columns(state)]) if constants else Counter()
    return {each.key if names[each.name] > 1 or _is_taken(each.name) else each.name: each for each in constants}


def is_numeric(constant: Constant) -> bool:
    return all(number(choice) is not None for choice in constant.choices)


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
