"""Prints each figure beside its target. Exits with 1 if a target is missed, and with 2 if an input is."""

import argparse
import sys
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path

from benchmarks import (
    batches,
    conflicts,
    documents,
    grounding,
    jobs,
    latency,
    limits,
    logs,
    loop,
    notebook_pace,
    population,
    research,
    shapes,
    startup,
    stress,
)
from benchmarks.figures import CannotMeasureError, Figure
from benchmarks.projects import fetch


def main() -> int:
    @cache
    def django() -> Path:
        if given.django and not (given.django / "django").is_dir():
            raise CannotMeasureError(f"{given.django} is not an unpacked source distribution of Django.")
        return Path(given.django or fetch("Django", "4.0")).resolve()

    benchmarks: dict[str, Callable[[], Iterator[Figure]]] = {
        "specs": lambda: conflicts.consistent_specs(given.data),
        "pairs": lambda: conflicts.statement_pairs(given.data),
        "lists": lambda: conflicts.requirement_lists(given.data),
        "django": lambda: grounding.accuracy(given.data, django()),
        "placing": lambda: grounding.placing(given.data, django()),
        "research-unseen": research.unseen,
        "ranking-speed": lambda: grounding.speed(given.data, django()),
        "ranking-scale": lambda: grounding.scaling(given.data, django()),
        "conflict-scale": latency.conflict_scaling,
        "turnaround": lambda: latency.turnaround(django()),
        "startup": lambda: startup.waits(django()),
        "loop-noise": loop.noise,
        "loop-noise-jobs": lambda: loop.noise(jobs=4),
        "loop-jobs": jobs.throughput,
        "loop-population": lambda: population.against_others(given.openevolve),
        "loop-speed": loop.iteration_cost,
        "notebook-pace": lambda: notebook_pace.against_optuna(given.sklearn),
        "defects": lambda: documents.seeded(given.data / "documents"),
        "document-scale": lambda: documents.scaling(given.data / "documents"),
        "logs": lambda: logs.accuracy(given.data),
        "log-speed": logs.speed,
        "batch-speed": batches.throughput,
        "batch-endurance": batches.endurance,
        "refusals": limits.refusals,
        "tenfold": limits.tenfold,
        "shapes": shapes.against_prose,
        "recovery": stress.recovery,
    }
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds the data; see benchmarks/figures.py")
    parser.add_argument("--only", action="append", choices=benchmarks, help="run this one; may be repeated")
    parser.add_argument("--django", type=Path, help="Django 4.0's unpacked sdist (default: downloaded into build/)")
    parser.add_argument("--sklearn", type=Path, help="a virtual environment with scikit-learn and ipykernel")
    parser.add_argument("--openevolve", type=Path, help="the Python of a venv that has OpenEvolve")
    given = parser.parse_args()
    code = 0
    for name in given.only or benchmarks:
        try:
            for figure in benchmarks[name]():
                print(figure, flush=True)
                code = max(code, int(not figure.is_met))
        except CannotMeasureError as error:
            print(f"{name}: {error}", file=sys.stderr)
            code = 2
    return code


if __name__ == "__main__":
    sys.exit(main())
