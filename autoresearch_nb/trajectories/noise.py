"""How much a metric moves by chance, and which keeps may be nothing more."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from autoresearch_nb._util.text import counted
from autoresearch_nb.trajectories.numbers import numbers
from autoresearch_nb.trajectories.trajectory import Trajectory
from autoresearch_nb.trajectories.vocabulary import named

_SEED = r"(?:(?:random|rng|torch|numpy|np|manual)[ _.])*(?:seed|random[ _]state)"
_FILLER = r"(?:chang\w+|switch\w*|set|try|use|new|different|another|only|just|the|a|from|to|with|re-?run|[\d\s=:>→.-])"
# Nothing but the seed, up to a remark such as "(lucky)".
_ONLY_SEED = re.compile(rf"(?i)(?>(?:{_FILLER})*){_SEED}(?>(?:{_FILLER}|{_SEED})*)(?:[(—].*)?")
_ALSO_SEED = re.compile(
    rf"(?i)\b{_SEED}\W*(?:from )?\d+\s*(?:->|→|to)\s*\d|\b(?:chang\w+|new|different|another|lucky) (?:the )?{_SEED}\b"
    rf"(?![ _](?:data|corpus|list|file|prompt|url|node))"
)
_SAME_CODE = re.compile(
    r"(?i)^(?:\w+ )?(?:confirmation run|re-?measure(?:ment|d)?\b|verification run)|^final verification"
    r"|^(?:re-?run|repeat)(?: of)?(?: the)?(?: baseline| best)?\s*(?:$|[(#\d])|\b(?:no code changes?|same code)\b"
)
_NEAR_MISS_SHARE, _TINY_SHARE = 0.02, 0.001


@dataclass(frozen=True)
class NoiseEstimate:
    """The standard deviation of one reading."""

    size: float
    origin: str


def _matching(texts: "pd.Series[str]", test: "re.Pattern[str]", *, whole: bool = False) -> "pd.Series[bool]":
    match = test.fullmatch if whole else test.search
    return pd.Series([match(text) is not None for text in texts.tolist()], index=texts.index, dtype=bool)


def find_noise(trajectory: Trajectory, metric: str | None) -> NoiseEstimate | None:
    """Only from readings of the same code: the spread between different experiments is not noise."""
    rows = trajectory.measured
    if trajectory.segment.noise is not None:
        return NoiseEstimate(trajectory.segment.noise, "as stated")
    spreads = [name for name in (f"{metric}_std", f"std_{metric}") if name in rows] or named(rows, "noise")
    for name in spreads:
        if rows[name].dtype.kind in "fi" and (rows[name] >= 0).any():
            known = rows[name][rows[name] > 0]  # 0 often stands for a single reading
            return NoiseEstimate(float(known.median()) if len(known) else 0.0, f"from the column `{name}`")
    for name in named(rows, "readings"):
        cells = rows[name].dropna().tail(2000).astype(str)
        parts = cells.str.strip("[]").str.split(r"[\s;|]+|,\s|,(?=\d*\.)", regex=True).explode()
        readings = numbers(parts.astype(object), ".").dropna()
        by_row = readings.groupby(level=0)
        if repeats := len(readings) - by_row.ngroups:
            squares = ((readings - by_row.transform("mean")) ** 2).sum()
            return NoiseEstimate(float(np.sqrt(squares / repeats)), f"from {counted(repeats, 'repeated reading')}")
    is_baseline = rows["status"] == "baseline"
    is_repeat = _matching(rows["description"], _ONLY_SEED, whole=True) | _matching(rows["description"], _SAME_CODE)
    # Baselines are compared with each other until the first is kept, and with the kept value after that.
    before = trajectory.incumbent.fillna(rows["metric"].where(is_baseline).shift())
    steps = (rows["metric"] - before)[is_repeat | is_baseline].dropna()
    if steps.empty:
        return None
    size = float(np.sqrt((steps**2).mean() / 2))
    return NoiseEstimate(size, f"from {counted(len(steps), 'repeat')} of the same code")


def doubts(trajectory: Trajectory, noise: NoiseEstimate | None) -> "pd.Series[str]":
    """The keeps that may not be real gains, each with the reason."""
    keeps = trajectory.kept.iloc[1:]
    gains, sizes = trajectory.gains.loc[keeps.index], trajectory.incumbent.loc[keeps.index].abs()
    reasons = pd.Series("", index=keeps.index, dtype=object)
    if trajectory.segment.direction:
        misses = -trajectory.gains[(trajectory.measured["status"] == "discard") & (trajectory.gains <= 0)]
        if noise:
            # A value that comes from several readings is surer than one reading.
            is_counted = "readings" in keeps and keeps["readings"].dtype.kind in "fi"
            readings = keeps["readings"].fillna(1).clip(lower=1) if is_counted else 1
            reasons[gains < 2 * noise.size / readings**0.5] = "within noise"
        elif len(misses) >= 2:
            # No measure of noise, but a gain is suspect if discards lose as little. Exact ties show that there is none.
            is_small = (gains <= misses.quantile(0.25) * (1 + 1e-9)) & (gains <= _NEAR_MISS_SHARE * sizes)
            reasons[is_small] = "no larger than the near misses"
        else:
            reasons[gains < _TINY_SHARE * sizes] = "under 0.1%"
        reasons[gains < 0] = "worse than the keep before"
    reasons[gains == 0] = "no gain"
    reasons[_matching(keeps["description"], _SAME_CODE)] = "the same code, measured again"
    reasons[_matching(keeps["description"], _ALSO_SEED)] = "changes the seed"
    reasons[_matching(keeps["description"], _ONLY_SEED, whole=True)] = "only changes the seed"
    return reasons[reasons != ""].astype(str)
