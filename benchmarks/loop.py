"""What an iteration of the loop costs beside a bare shell loop, and how its test fares against simulated noise.

Speed: 1,000 iterations with an instant function as proposer, a one-line Python verify and a gain in every tenth. The
shell edits, commits, verifies and resets. The checks before the first attempt and the report after the last are not
counted. Runs differ by several percent. The manual's figures are with git 2.39.

Noise: 500 runs of 40 candidates, with six baseline readings, or three where the readings are capped. The shapes of load
are steps, ramps, waves and random jobs.
"""

import itertools
import os
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import autoresearch_nb as ar
from autoresearch_nb.experiment.noise import READINGS
from autoresearch_nb.experiment.simulation import simulate
from benchmarks import load
from benchmarks.figures import Figure

_ITERATIONS = 1000
_BLOCK = 50
_KEEP_EVERY = 10
_SHAPES = (load.steps, load.ramps, load.waves, load.jobs)
_VERIFY = shlex.join([sys.executable, "-c", "print(open('value.txt').read())"])
_SHELL_LOOP = f"""
for value in "$@"; do
    echo "$value" > value.txt
    git commit -qam experiment
    [ "$({_VERIFY})" -lt 0 ] || git reset -q --hard HEAD~1
done
"""


def _value(iteration: int) -> int:
    return -iteration if iteration % _KEEP_EVERY == 0 else iteration


def repository(folder: Path) -> Path:
    folder.mkdir()
    (folder / "value.txt").write_text("0\n")
    commands = "git init -q; git config user.name Bench; git config user.email bench@localhost; git add -A"
    subprocess.run(f"{commands}; git commit -qm start", shell=True, cwd=folder, check=True)
    return folder


def iteration_cost() -> Iterator[Figure]:
    """The shell's iterations run in blocks between ours, so that both meet the same load on the machine."""
    shell: list[float] = []
    ours: list[float] = []
    last = 0.0
    with tempfile.TemporaryDirectory() as folder:
        bare, repo = repository(Path(folder, "bare")), repository(Path(folder, "ours"))

        def propose(attempt: Any) -> str:
            nonlocal last
            if attempt.iteration > 1:
                ours.append(time.perf_counter() - last)
            if attempt.iteration % _BLOCK == 1:
                values = [str(_value(attempt.iteration + step)) for step in range(_BLOCK)]
                began = time.perf_counter()
                subprocess.run(["bash", "-c", _SHELL_LOOP, "loop", *values], cwd=bare, check=True)
                shell.append((time.perf_counter() - began) / _BLOCK)
            last = time.perf_counter()
            Path(os.fspath(attempt), "value.txt").write_text(f"{_value(attempt.iteration)}\n")
            return "next"

        keys = {"goal": "Lower it", "scope": "value.txt", "metric": "value", "direction": "lower", "verify": _VERIFY}
        run = ar.loop(keys, repo=repo, proposer=propose, iterations=_ITERATIONS + 1, model="none")
        assert run.figures["kept"] == _ITERATIONS // _KEEP_EVERY, run
    detail = f"{1000 * statistics.mean(ours):.0f} ms against {1000 * statistics.mean(shell[:-1]):.0f} ms"
    yield Figure(
        "An iteration, against a shell loop",
        statistics.mean(ours) / statistics.mean(shell[:-1]),
        at_most=1.2,
        detail=detail,
    )
    early, late = (
        statistics.median(ours[9:109]) / statistics.mean(shell[:3]),
        statistics.median(ours[-100:]) / statistics.mean(shell[-3:]),
    )
    yield Figure(
        "Iterations 901-1000 against 10-109", late / early, at_most=1.15, detail="medians, each against the shell's"
    )


def noise(jobs: int = 1) -> Iterator[Figure]:
    cases: dict[str, dict[str, Any]] = {
        "Gaussian": {},
        "drift up": {"drift": 0.02},
        "drift down": {"drift": -0.02},
        "strays": {"strays": 0.05},
        "strays up": {"strays": 0.05, "side": 1},
        "strays down": {"strays": 0.05, "side": -1},
    }
    suffix = f", {jobs} jobs" * (jobs > 1)
    for case, trouble in cases.items():
        name, rates = case + suffix, simulate(READINGS, 6, runs=500, jobs=jobs, **trouble)
        yield Figure(f"{name}: false keeps of 40", rates.false_keeps, at_most=1 if trouble else 0.5)
        yield Figure(f"{name}: gains found", rates.found, at_least=0.85 if trouble else 0.9)
        yield Figure(f"{name}: readings", rates.readings, at_most=3.5 if trouble else 2.5)
    for cap in (1, 3, 5):
        rates = simulate(cap, 3, runs=500, jobs=jobs)
        detail = f"{rates.false_keeps:.2f} false keeps, {rates.readings:.2f} readings"
        yield Figure(f"readings={cap}{suffix}: gains found", rates.found, detail=detail)
    for seed, (shape, jitter) in enumerate(itertools.product(_SHAPES, (0.03, 0.08, 0.15)), 100):
        name = f"{shape.__name__}, jitter {jitter:.0%}{suffix}"
        loaded = load.under_load(shape, jitter, 100, seed, jobs=jobs)
        yield Figure(f"{name}: false keeps of 40", loaded.false_keeps, at_most=0.5)
        detail = f"{loaded.readings:.1f} readings; {loaded.covered:.0%} of final intervals hold"
        yield Figure(f"{name}: 20% gains found", loaded.found, at_least=0.9, detail=detail)
