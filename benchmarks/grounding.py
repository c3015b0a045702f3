"""How well, and how fast, the files of Django 4.0 are ranked.

The topics are the titles of SWE-bench Lite's Django issues. Most are bug reports, whose fix often lies below the code
that they name. Speed is against `rg -c -i` of the topic's words (ripgrep 13 for the manual): the median of 5 topics,
each in a new process, with the files in the disk cache. A repeat ranking is of another topic in the same process. The
ten copies of Django share their names, which flatters the memory.
"""

import multiprocessing
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import autoresearch_nb as ar
from autoresearch_nb.offline.words import split_words, word_list
from autoresearch_nb.workflows.blueprint.records import Request
from autoresearch_nb.workflows.blueprint.rules.surveying import survey
from benchmarks.figures import CannotMeasureError, Figure, read_rows, seconds

_TIMED_TOPICS = 5


def accuracy(data: Path, django: Path) -> Iterator[Figure]:
    rows = read_rows(data / "grounding/django.tsv")
    hits = sum(row["file"] in set(ar.relevant_files(row["topic"], django, limit=20)["path"]) for row in rows)
    yield Figure("django: right file in the top 20", hits / len(rows), at_least=0.88, detail=f"{hits} of {len(rows)}")


def placing(data: Path, django: Path) -> Iterator[Figure]:
    """Where a blueprint would start, given an issue's title alone."""
    rows = read_rows(data / "grounding/django.tsv")
    hits: dict[str, list[bool]] = {"named": [], "guessed": [], "among the first four": []}
    for row in rows:
        surveyed = survey(django, Request(task=row["topic"]), [], "", lambda _: None)
        first, is_named, rivals = surveyed.anchor, surveyed.is_sure, surveyed.rivals
        hits["named" if is_named else "guessed"].append(first is not None and first.path == row["file"])
        hits["among the first four"].append(row["file"] in [place.path for place in (first, *rivals) if place])
    for name, found in hits.items():
        yield Figure(f"blueprint: right file, {name}", statistics.mean(found), detail=f"{sum(found)} of {len(found)}")


@dataclass(frozen=True)
class _Timing:
    first: float
    repeat: float
    peak_bytes: int


def _rank_twice(root: Path, topic: str, other: str) -> _Timing:
    with tempfile.TemporaryDirectory() as empty:
        ar.relevant_files(topic, empty)  # imports are not part of a ranking
    first = seconds(lambda: ar.relevant_files(topic, root))
    repeat = seconds(lambda: ar.relevant_files(other, root))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return _Timing(first, repeat, peak)


def _in_new_process(root: Path, topic: str, other: str) -> _Timing:
    # A child that is forked from a bare server starts with none of this process's caches or peak memory.
    with ProcessPoolExecutor(1, multiprocessing.get_context("forkserver")) as pool:
        return pool.submit(_rank_twice, root, topic, other).result()


def _ripgrep(root: Path, topic: str) -> float:
    if not shutil.which("rg"):
        raise CannotMeasureError("The baseline needs ripgrep (`rg`) on the PATH.")
    words = [f"--regexp={word}" for word in split_words(topic) if word not in word_list("stop")]
    command = ["rg", "-c", "-i", *words, "."]
    runs = [seconds(lambda: subprocess.run(command, cwd=root, capture_output=True, check=False)) for _ in range(3)]
    return statistics.median(runs)


def _topics(data: Path) -> list[str]:
    rows = read_rows(data / "grounding/django.tsv")
    return [row["topic"] for row in rows[:: max(1, len(rows) // _TIMED_TOPICS)]][:_TIMED_TOPICS]


def speed(data: Path, django: Path) -> Iterator[Figure]:
    topics = _topics(data)
    baseline = statistics.median(_ripgrep(django, topic) for topic in topics)
    timings = [_in_new_process(django, topic, topics[at - 1]) for at, topic in enumerate(topics)]
    first = statistics.median(timing.first for timing in timings)
    repeat = statistics.median(timing.repeat for timing in timings)
    yield Figure("first ranking / rg -c", first / baseline, at_most=20, detail=f"{first:.2f} s / {baseline:.3f} s")
    yield Figure("repeat ranking / rg -c", repeat / baseline, at_most=3, detail=f"{repeat:.3f} s / {baseline:.3f} s")


def scaling(data: Path, django: Path) -> Iterator[Figure]:
    topic = _topics(data)[0]
    with tempfile.TemporaryDirectory() as folder:
        for copy in range(10):
            shutil.copytree(django, Path(folder, f"copy{copy}"))
        roots = Path(folder, "copy0"), Path(folder)
        runs = [[_in_new_process(root, topic, topic) for root in roots] for _ in range(2)]
    one, ten = (min(run[side].first for run in runs) for side in (0, 1))
    yield Figure("ten times the files: time", ten / one, at_most=12, detail=f"{ten:.1f} s / {one:.2f} s")
    yield Figure("ten times the files: peak memory in GB", max(run[1].peak_bytes for run in runs) / 1e9, at_most=1)
