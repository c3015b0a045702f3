"""What a launch will cost in time, and what a cap on the readings costs in certainty."""

from autoresearch_nb.experiment.comparison import Rules, compare
from autoresearch_nb.experiment.config import Config, Measured
from autoresearch_nb.experiment.noise import Noise
from autoresearch_nb.experiment.preflight import duration
from autoresearch_nb.experiment.simulation import Test, expect

_NIGHT = 8
_GAINS = 0.15  # the share of candidates taken to be gains, each of which costs about five more readings
_OVERHEAD = 0.02


def _rough(value: float) -> str:
    return f"{float(f'{value:.2g}'):g}"


def forecast(config: Config, measured: Measured, *, test: Test = compare, jobs: int = 1) -> list[str]:
    sigma = Noise.of(measured.readings).sigma
    cap, rates = expect(measured.readings, Rules(config.readings, seconds=measured.seconds), test)
    readings = rates.readings + _GAINS * (min(cap, 6) - 1) if rates else 1
    each = readings * measured.seconds + _OVERHEAD
    if jobs > 1:  # gains are confirmed alone
        each = each / jobs + _GAINS * (min(cap, 6) if rates else 1) * measured.seconds
    hours = config.hours or _NIGHT
    if config.iterations and (not config.hours or config.iterations * each < hours * 3600):
        span = f"{config.iterations} candidates, about {duration(config.iterations * each)}"
    else:
        span = f"{duration(hours * 3600)}, about {float(f'{hours * 3600 / each:.2g}'):,.0f} candidates"
    lines = [f"Forecast: {span}, not counting the proposer and the guard."]
    if not (config.iterations or config.hours or config.patience):
        lines[0] += " With no limit set, it ends at the first plateau."
    if rates is None:
        return [*lines, "The metric gave the same number each time, so a candidate costs one reading."]
    lines.append(
        f"Readings vary by about {_rough(sigma)}. With at most {cap} for a candidate, expect to find "
        f"{rates.found:.0%} of gains of {_rough(3 * sigma)}, and to keep {rates.false_keeps:.1f} of 40 changes that "
        "do nothing."
    )
    return lines
