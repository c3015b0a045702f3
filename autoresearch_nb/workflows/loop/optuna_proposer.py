"""The next values for the marked constants, from Optuna's tree-structured Parzen estimator."""

import warnings
from collections.abc import Mapping, Sequence
from typing import Any

from autoresearch_nb.experiment.constants import Constant
from autoresearch_nb.workflows.loop.records import Trial

_REMEMBERED = 150  # with the keeps, so that a proposal costs the same late in a run as early
_DRAWS = 600


def _distribution(constant: Constant) -> Any:
    from optuna import distributions

    if constant.choices:
        return distributions.CategoricalDistribution(constant.choices)
    if constant.is_integer:
        return distributions.IntDistribution(int(constant.low), int(constant.high), log=constant.is_log)
    return distributions.FloatDistribution(constant.low, constant.high, log=constant.is_log)


def _value(constant: Constant, text: str) -> str | float | None:
    if constant.choices:
        return text if text in constant.choices else None
    return float(text) if text != "None" and constant.low <= float(text) <= constant.high else None


def _text(constant: Constant, value: Any) -> str:
    if constant.choices or constant.is_integer:
        return str(value)
    # As many digits as tell about 200 values in the range apart.
    largest, step = max(abs(constant.low), abs(constant.high)), (constant.high - constant.low) / 200
    digits = next(n for n in range(3, 17) if largest / 10**n < step)
    return repr(min(constant.high, max(constant.low, float(f"{value:.{digits}g}"))))


def next_values(constants: Sequence[Constant], rows: Sequence[Trial], sign: int, seed: int) -> dict[str, str] | None:
    """Values that have not been tried, or None if there seem to be none left."""
    import optuna

    original = {constant.key: constant.text for constant in constants}
    tried = [(row.values or original, row) for row in rows if row.values or row.iteration == 0]
    scores = [sign * row.metric for _, row in tried if row.metric is not None]
    spaces = {constant.key: _distribution(constant) for constant in constants}
    verbosity = optuna.logging.get_verbosity()
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    try:
        sampler = optuna.samplers.TPESampler(seed=seed, n_startup_trials=min(10, 2 * len(constants) + 2))
        study = optuna.create_study(direction="maximize", sampler=sampler)
        remembered = [(values, row) for values, row in tried[:-_REMEMBERED] if row.is_kept] + tried[-_REMEMBERED:]
        for values, row in remembered:
            known = {c.key: value for c in constants if (value := _value(c, values[c.key])) is not None}
            # A crash, or a gain that the guard refused, must steer the search away.
            score = sign * row.metric if row.metric is not None and row.guard != "fail" else min(scores)
            distributions = {key: spaces[key] for key in known}
            study.add_trial(optuna.trial.create_trial(params=known, distributions=distributions, value=score))
        seen = {_identity(constants, values) for values, _ in tried}
        for draw in range(_DRAWS):
            if draw == 3:  # it keeps to what it knows, so look elsewhere
                study = optuna.create_study(sampler=optuna.samplers.RandomSampler(seed))
            drawn = study.ask(spaces).params
            values = {constant.key: _text(constant, drawn[constant.key]) for constant in constants}
            if _identity(constants, values) not in seen:
                return values
        return None
    finally:
        optuna.logging.set_verbosity(verbosity)


def importances(constants: Sequence[Constant], rows: Sequence[Trial], sign: int) -> dict[str, float]:
    """By key, with a sum of 1. Optuna's PED-ANOVA asks how far the best trials' values differ from those of all."""
    import optuna

    spaces = {constant.key: _distribution(constant) for constant in constants}
    verbosity = optuna.logging.get_verbosity()
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    try:
        study = optuna.create_study(direction="maximize")
        for row in rows:
            values = {c.key: _value(c, row.values.get(c.key, c.text)) for c in constants}
            if row.metric is not None and None not in values.values():
                study.add_trial(optuna.trial.create_trial(params=values, distributions=spaces, value=sign * row.metric))
        if len(study.trials) < 2:
            return {}
        with warnings.catch_warnings(action="ignore"):
            evaluator = optuna.importance.PedAnovaImportanceEvaluator(target_quantile=0.5)
            return optuna.importance.get_param_importances(study, evaluator=evaluator)
    finally:
        optuna.logging.set_verbosity(verbosity)


def _identity(constants: Sequence[Constant], values: Mapping[str, str]) -> tuple[str | float, ...]:
    return tuple(values[c.key] if c.choices or values[c.key] == "None" else float(values[c.key]) for c in constants)
