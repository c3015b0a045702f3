"""What a launch will cost in time, and what a cap on the readings costs in certainty."""

from autoresearch_nb.experiment.config import Config, Measured
from autoresearch_nb.experiment.noise import MAX_READINGS, Noise, simulate
from autoresearch_nb.experiment.preflight import duration

_NIGHT = 8
_GAINS = 0.15  # the share of candidates taken to be gains, each of which costs about five more readings
_OVERHEAD = 0.02


def _rough(value: float) -> str:
    return f"{float(f'{value:.2g}'):g}"


def forecast(settings: Config, measured: Measured) -> list[str]:
    sigma, cap = Noise.of(measured.readings).sigma, min(settings.readings, MAX_READINGS)
    rates = simulate(cap, len(measured.readings)) if sigma else None
    readings = rates.readings + _GAINS * (min(cap, 6) - 1) if rates else 1
    each = readings * measured.seconds + _OVERHEAD
    hours = settings.hours or _NIGHT
    if settings.iterations and (not settings.hours or settings.iterations * each < hours * 3600):
        span = f"{settings.iterations} candidates, about {duration(settings.iterations * each)}"
    else:
        span = f"{duration(hours * 3600)}, about {float(f'{hours * 3600 / each:.2g}'):,.0f} candidates"
    lines = [f"Forecast: {span}, not counting the proposer and the guard."]
    if not (settings.iterations or settings.hours or settings.patience):
        lines[0] += " With no limit set, it ends at the first plateau."
    if rates is None:
        return [*lines, "The metric gave the same number each time, so a candidate costs one reading."]
    lines.append(
        f"Readings vary by about {_rough(sigma)}. With at most {cap} for a candidate, expect to find "
        f"{rates.found:.0%} of gains of {_rough(3 * sigma)}, and to keep {rates.false_keeps:.1f} of 40 changes that "
        "do nothing."
    )
    return lines
