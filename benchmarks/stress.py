"""Disturbs each workflow at random points, resumes it, and compares the result with that of an undisturbed run.

    python -m benchmarks.stress [--kills N] [--full-disks N] [--read-only N] [--seed N] [SCENARIO ...]

Each run is a fork of one process, which has paid for the imports.

A kill is SIGKILL to the process and its git, up to three times in one run. Two thirds are aimed at a write, a rename or
a command, and the rest fall by the clock. One counts only if the run had a journal and none had fallen at that point
before. A full disk is a tmpfs of 8 MB that is filled at a random point; without the right to mount one, writes are made
to fail.

An outcome is right if the message was clear, the run replays, and it equals the undisturbed one in its status, figures,
ledgers, text files, the project's files, and git's commits, index and worktrees. Times, images and the contents of the
journal and report.html are left out.
"""

import argparse
import contextlib
import difflib
import errno
import multiprocessing
import os
import random
import shutil
import signal
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from pathlib import Path
from typing import Any

import autoresearch_nb as ar
from benchmarks import faults
from benchmarks.faults import FaultError, Forked, Points
from benchmarks.figures import Figure
from benchmarks.scenarios import SCENARIOS, journals, result

PLACES = ("project", "cache", "temporary")
"""Each is a disk of its own: a loop's copy is in the cache, and a command's output in the temporary folder."""
_MOST_IN_A_ROW = 3  # a run that is being resumed may be killed again
_MOST_FAILURES = 5
_TRIES = 20  # for each fault that is wanted, since many miss
_TRIAL_SECONDS = 3 * faults.HANG_SECONDS  # after which the workbench ends, and its caller gets an error


class Trials:
    """One scenario, its undisturbed result, and the ways to disturb it. A wrong outcome raises `FaultError`."""

    def __init__(self, name: str) -> None:
        self.scenario, self.home = SCENARIOS[name], Path.cwd()
        self.project = self.home / "project" / "my pröject 試"
        self._pristine = Path(tempfile.mkdtemp(dir=self.home))
        self.scenario.set_up(self._pristine)
        self.reset()
        last = self.scenario.play(self.project)  # in this process, so that the forks find everything imported
        self.expected = result(self.project)
        if not last.status.finished or "False" in self.expected.values():
            raise FaultError(f"The undisturbed {name} is unsound: {last.status}. {last.reason}")
        self.reset()
        self.points, self._seconds = Forked(self._measure).result()
        self.compare()
        self.hit: set[tuple[int, int]] = set()
        """Where kills have fallen: the records in the journal, and the points since the last one."""

    def reset(self) -> None:
        signal.alarm(_TRIAL_SECONDS)
        for place in PLACES:
            for entry in (self.home / place).iterdir():
                shutil.rmtree(entry) if entry.is_dir() else entry.unlink()
        shutil.copytree(self._pristine, self.project)

    def _measure(self) -> tuple[int, float]:
        points, began = Points(), time.perf_counter()
        self.scenario.play(self.project)
        return points.count, time.perf_counter() - began

    def play(self, fault: Callable[[], object] = lambda: None) -> str:
        """What the user is told, if the run cannot go on. Any other exception would reach them as a traceback."""
        fault()
        try:
            run = self.scenario.play(self.project)
        except ar.AutoresearchError as error:
            return str(error)
        return "" if run.status.finished and not run._controller.stuck else run._controller.stuck or run.reason

    def compare(self) -> None:
        found = result(self.project)
        for name in {**self.expected, **found}:
            if found.get(name) != self.expected.get(name):
                wanted, got = (side.get(name, "(nothing)").splitlines() for side in (self.expected, found))
                changed = [line[:300] for line in difflib.ndiff(wanted, got) if line[0] in "+-"]
                raise FaultError("\n".join([f"{name} differs:", *changed[:6]]))
        if left := list(self.home.glob("cache/*/worktrees/*")):
            raise FaultError(f"A private copy is left behind: {left[0]}")

    def _resume(self) -> None:
        if problem := Forked(self.play).result():
            raise FaultError(f"It cannot be resumed: {problem}")
        self.compare()

    def kill(self, *moments: int | float) -> int:
        """Kills one run at each moment: a point, or a share of its time, which also falls inside computing, git and
        the user's commands. Returns how many kills fell on a run with a journal, where none has fallen before."""

        def fault(moment: int | float) -> None:
            Points(lambda count, _: faults.die() if count == moment else None)
            if isinstance(moment, float):
                threading.Timer(moment * self._seconds, faults.die).start()

        self.reset()
        before = len(self.hit)
        for moment in moments:
            if (problem := Forked(partial(self.play, partial(fault, moment))).result()) is not None:
                if problem:
                    raise FaultError(f"It cannot be resumed: {problem}")
                break
            if records := sum(path.read_bytes().count(b"\n") for path in journals(self.project)):
                self.hit.add((records, Points.since_record[0]))
        self._resume()
        return len(self.hit) - before

    def fill_disk(self, point: int, place: str) -> bool:
        disk = self.home / place

        def reached(count: int, path: str) -> None:
            if count >= point and not disk.is_mount():
                faults.refuse_room(path, disk)
            elif count == point:
                faults.fill(disk)

        return self.obstruct(reached, disk, errno.ENOSPC)

    def read_only(self, point: int, place: str) -> bool:
        folder = self.home / place
        return self.obstruct(
            lambda count, _: faults.make_read_only(folder) if count == point else None, folder, errno.EACCES
        )

    def obstruct(self, reached: Callable[[int, str], None], folder: Path, code: int) -> bool:
        """Whether the run was stopped by it."""
        self.reset()
        try:
            problem = Forked(partial(self.play, partial(Points, reached))).result()
        finally:
            faults.mend(folder)
        names_cause = os.strerror(code) in problem and str(folder) in problem
        if problem and (not names_cause or "Errno" in problem or "\n" in problem):
            raise FaultError(f"The message is unclear: {problem}")
        self._resume()
        return bool(problem)


trials = cache(Trials)


def _enter(home: Path, mount: bool) -> None:
    os.chdir(home)
    for place in PLACES:
        (home / place).mkdir()
    mounting = partial(faults.mount_small_disks, *(home / place for place in PLACES))
    if mount and Forked(mounting).result():
        mounting()
    for who in ("AUTHOR", "COMMITTER"):  # so that the same work makes the same commits
        person = {"NAME": "Test", "EMAIL": "test@localhost", "DATE": "2025-01-01T00:00:00Z"}
        os.environ.update({f"GIT_{who}_{key}": value for key, value in person.items()})
    for name in ("AUTORESEARCH_MODEL", "AUTORESEARCH_REPO"):
        os.environ.pop(name, None)
    import matplotlib

    os.environ.update(
        MPLCONFIGDIR=matplotlib.get_cachedir(),
        AUTORESEARCH_RULES_ONLY="1",
        GIT_CONFIG_GLOBAL=os.devnull,
        XDG_CACHE_HOME=str(home / "cache"),
        TMPDIR=str(home / "temporary"),
        TZ=f"NOON{time.gmtime().tm_hour - 12}",  # a plan's name holds the date, which must not change meanwhile
    )
    tempfile.tempdir = None
    time.tzset()


def _in_time(function: Callable[..., Any], *arguments: Any) -> Any:
    signal.alarm(_TRIAL_SECONDS)
    try:
        return function(*arguments)
    finally:
        signal.alarm(0)


@contextlib.contextmanager
def workbench(*, mount: bool = True) -> Iterator[Callable[..., Any]]:
    """Calls functions in a new process, which has one thread and so can be forked, and folders of its own."""
    with tempfile.TemporaryDirectory(prefix="Jörg's 家 ") as folder:
        spawn = multiprocessing.get_context("spawn")
        with ProcessPoolExecutor(1, spawn, _enter, (Path(folder).resolve(), mount)) as pool:
            yield lambda function, *arguments: pool.submit(_in_time, function, *arguments).result()


def disturb(name: str, fault: str, wanted: int, seed: int, timed: float = 1 / 3) -> tuple[int, list[str]]:
    """How many faults of this kind hit a run, and what went wrong. `timed` is the share of kills by the clock."""
    trial, chance, hits = trials(name), random.Random(f"{seed} {name} {fault}"), 0
    failures: list[str] = []
    for _ in range(wanted * _TRIES):
        if hits >= wanted or len(failures) >= _MOST_FAILURES:
            break
        arguments: list[Any] = [chance.randint(1, trial.points), chance.choice(PLACES)]
        if fault == "kill":
            shares = [chance.random() / turn for turn in range(1, chance.randint(1, _MOST_IN_A_ROW) + 1)]
            arguments = [
                at if chance.random() < timed else 1 + int(at * trial.points) for at in shares[: wanted - hits]
            ]
        elif name not in ("plan", "loop", "blueprint", "chain"):  # the others write nowhere else
            arguments[1] = "project"
        try:
            hits += getattr(trial, fault)(*arguments)
        except FaultError as error:
            failures.append(f"{name}, {fault}{tuple(arguments)}: {error}")
    return hits, failures


def recovery(
    names: Sequence[str] = (), kills: int = 200, full_disks: int = 70, read_only: int = 35, seed: int = 1
) -> Iterator[Figure]:
    names = names or list(SCENARIOS)
    with workbench() as call:
        disks = "full disks" if call(os.path.ismount, "project") else "imitated full disks"
        kinds = (
            ("kill", "kills", kills),
            ("fill_disk", disks, full_disks),
            ("read_only", "read-only folders", read_only),
        )
        for fault, words, wanted in kinds:
            hits, failed = {}, 0
            for at, name in enumerate(names if wanted else ()):
                hits[name], failures = call(disturb, name, fault, len(range(at, wanted, len(names))), seed)
                failed += len(failures)
                for failure in failures:
                    print(failure, file=sys.stderr)
            detail = ", ".join(f"{name} {count}" for name, count in hits.items())
            yield Figure(f"{words} that hit a run", sum(hits.values()), at_least=wanted, detail=detail)
            yield Figure(f"{words} with a wrong outcome", failed, at_most=0)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks.stress")
    parser.add_argument("names", nargs="*", metavar="SCENARIO")
    for flag in ("--kills", "--full-disks", "--read-only", "--seed"):
        parser.add_argument(flag, type=int, default=argparse.SUPPRESS)
    is_met = True
    for figure in recovery(**vars(parser.parse_args())):
        print(figure, flush=True)
        is_met &= figure.is_met
    sys.exit(not is_met)
