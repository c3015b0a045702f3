"""Candidates an hour with 8 jobs against one, when verify sleeps for a second."""

import os
import random
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import autoresearch_nb as ar
from benchmarks.figures import Figure
from benchmarks.loop import repository

_JOBS = 8
_EACH = 40  # candidates for a job


def _random_search(number: int) -> int:
    """Gains grow rarer, as they do in any search."""
    return random.Random(number).randrange(-(10**6), 10**6)


def _steady_gains(number: int) -> int:
    return -number if number % 10 == 0 else number


def _rate(jobs: int, value: Callable[[int], int], each: int, scheduler: Any = None) -> tuple[float, int]:
    """Candidates an hour, from the first proposal to the last reading, and how many were kept."""
    began: list[float] = []

    def propose(attempt: Any) -> None:
        began.append(time.time())
        Path(os.fspath(attempt), "value.txt").write_text(f"{value(attempt.iteration)}\n")

    keys = {"goal": "Lower it", "scope": "value.txt", "metric": "value", "direction": "lower"}
    with tempfile.TemporaryDirectory() as folder:
        keys |= {"verify": "sleep 1; cat value.txt", "repo": str(repository(Path(folder, "project")))}
        run = ar.loop(keys, proposer=propose, iterations=jobs * each, jobs=jobs, scheduler=scheduler, model="none")
        assert run.path, run
        assert run.figures["measured"] == jobs * each, run
        ended = max(log.stat().st_mtime for log in run.path.glob("attempts/*/*.log"))
        return 3600 * jobs * each / (ended - min(began)), int(run.figures["kept"])


def throughput(each: int = _EACH) -> Iterator[Figure]:
    import distributed

    def against_one(name: str, one: float, rate: float, kept: int, target: float | None = 6.5) -> Figure:
        detail = f"{rate:,.0f} against {one:,.0f} an hour; {kept} gains, each confirmed alone"
        return Figure(f"{_JOBS} jobs against 1, {name}", rate / one, at_least=target, detail=detail)

    one, _ = _rate(1, _random_search, each)
    yield against_one("locally", one, *_rate(_JOBS, _random_search, each))
    yield against_one("with a gain in every tenth", one, *_rate(_JOBS, _steady_gains, each // 4), target=None)
    dask: Any = distributed
    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "worker_dashboard_address": "127.0.0.1:0"}
    with dask.LocalCluster(n_workers=2, threads_per_worker=_JOBS // 2, **loopback) as cluster:
        one, _ = _rate(1, _random_search, each, cluster)
        yield against_one("on Dask", one, *_rate(_JOBS, _random_search, each, cluster))
