"""Kills each workflow at random points, or fills its disk there, and compares the resumed run with an undisturbed one.

    python -m benchmarks.stress [--kills N] [--full-disks N] [--seed N] [WORKFLOW ...]

Each run is a fork of this process, which has paid for the imports.
"""

import argparse
import builtins
import difflib
import errno
import io
import multiprocessing
import os
import random
import shutil
import signal
import sys
import tempfile
import threading
import time
import traceback
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import autoresearch_nb as ar
from benchmarks.figures import Figure
from benchmarks.scenarios import SCENARIOS, Scenario, result

_HANG_SECONDS = 300
_MOST_IN_A_ROW = 3  # a run that is being resumed may be killed again
_EFFECTS = ("os.rename", "os.remove", "os.mkdir", "os.rmdir", "os.truncate", "subprocess.Popen")


class _Points:
    """Counts the points at which this process changes something: before it renames, removes or starts anything, and
    before, half way through and after it writes to a file. At each one, it calls `reached`."""

    def __init__(self, reached: Callable[[int, bool], None]) -> None:
        self.count = 0
        self._reached = reached
        self._open = io.open
        io.open = builtins.open = self._opening
        sys.addaudithook(lambda event, _: self.pass_one(event == "os.mkdir") if event in _EFFECTS else None)

    def pass_one(self, takes_room: bool) -> None:
        self.count += 1
        self._reached(self.count, takes_room)

    def _opening(self, file: Any, mode: str = "r", *arguments: Any, **options: Any) -> Any:
        if isinstance(file, int) or not set(mode) & set("wax+") or "opener" in options:
            return self._open(file, mode, *arguments, **options)
        self.pass_one(False)
        opened = self._open(file, mode, *arguments, **options)
        write = opened.write

        def in_halves(data: Any) -> int:
            for half in (data[: len(data) // 2], data[len(data) // 2 :]):
                self.pass_one(True)
                write(half)
                opened.flush()
            self.pass_one(False)
            return len(data)

        opened.write = in_halves  # type: ignore[method-assign]
        return opened


def _die() -> None:
    """With the git that it may be running, as when a terminal is closed or a container stopped."""
    os.killpg(os.getpid(), signal.SIGKILL)


def _kill_at(point: int) -> None:
    _Points(lambda count, _: _die() if count == point else None)


def _kill_after(seconds: float) -> None:
    """This one also falls inside computing, and inside git and the user's commands."""
    threading.Timer(seconds, _die).start()


def _fill_disk_at(point: int) -> None:
    def reached(count: int, takes_room: bool) -> None:
        if count >= point and takes_room:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    _Points(reached)


def _forked(work: Callable[[], Any]) -> Any:
    """What the work returns in a process of its own; None if that was killed."""
    receiving, sending = multiprocessing.Pipe(duplex=False)
    if not (child := os.fork()):
        try:
            os.setpgid(0, 0)
            signal.alarm(_HANG_SECONDS)
            sending.send(work())
        except BaseException:
            sending.send(RuntimeError(traceback.format_exc(-4)))
        finally:
            os._exit(0)
    sending.close()
    with receiving:
        try:
            value = receiving.recv()
        except (EOFError, OSError):
            value = None
    code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    if value is None and code != -signal.SIGKILL:
        value = RuntimeError(f"It ended with the code {code}.")
    if isinstance(value, RuntimeError):
        raise value
    return value


@dataclass
class Tally:
    kills: int = 0
    full_disks: int = 0
    failures: list[str] = field(default_factory=list)


class _Trials:
    def __init__(self, scenario: Scenario, scratch: Path, seed: int) -> None:
        self._scenario, self._home = scenario, scratch / "trial"
        self._project = self._home / "my pröject 試"
        self._random = random.Random(f"{seed} {scenario.workflow}")
        self._pristine = scratch / scenario.workflow
        scenario.set_up(self._pristine)
        scenario.play(Path(shutil.copytree(self._pristine, scratch / f"{scenario.workflow} warm-up")))
        self._reset()
        self._points, self._seconds = _forked(self._measure)
        self._expected = _forked(partial(result, self._project))
        if not ar.Status(self._expected["status"]).finished or self._expected["replays"] != "True":
            raise RuntimeError(f"The undisturbed {scenario.workflow} is unsound: {list(self._expected.items())[:4]}")

    def _reset(self) -> None:
        shutil.rmtree(self._home, ignore_errors=True)
        shutil.copytree(self._pristine, self._project)

    def _measure(self) -> tuple[int, float]:
        points, began = _Points(lambda *_: None), time.perf_counter()
        self._scenario.play(self._project)
        return points.count, time.perf_counter() - began

    def _disturbed(self, fault: Callable[[], None]) -> str:
        fault()
        try:
            run = self._scenario.play(self._project)
        except ar.AutoresearchError as error:
            return str(error)
        return run.reason if run.status == "ERROR" else ""

    def _resumed(self) -> dict[str, str]:
        self._scenario.play(self._project)
        return result(self._project)

    def _compare(self) -> None:
        found, expected = _forked(self._resumed), self._expected
        for name in {**expected, **found}:
            if found.get(name) != expected.get(name):
                sides = (side.get(name, "(no such file)").splitlines() for side in (expected, found))
                changed = [line[:300] for line in difflib.ndiff(*sides) if line[0] in "+-"]
                raise RuntimeError("\n".join([f"{name} differs ({found['reason']}):", *changed[:6]]))

    def kill(self, tally: Tally, most: int) -> None:
        self._reset()
        faults: list[partial[None]] = []
        try:
            for share in range(1, self._random.randint(1, min(most, _MOST_IN_A_ROW)) + 1):
                at, is_timed = self._random.random() / share, self._random.random() < 1 / 3
                point = 1 + int(at * self._points)
                faults.append(partial(_kill_after, at * self._seconds) if is_timed else partial(_kill_at, point))
                if (problem := _forked(partial(self._disturbed, faults[-1]))) is not None:
                    if problem:
                        raise RuntimeError(problem)
                    break  # it ended before the kill, which therefore does not count
                tally.kills += 1
            self._compare()
        except RuntimeError as error:
            self._note(tally, faults, error)

    def fill_disk(self, tally: Tally) -> None:
        self._reset()
        fault = partial(_fill_disk_at, self._random.randint(1, self._points))
        try:
            if problem := _forked(partial(self._disturbed, fault)):
                tally.full_disks += 1
                if os.strerror(errno.ENOSPC) not in problem or "Errno" in problem:
                    raise RuntimeError(f"The message is unclear: {problem}")
            self._compare()
        except RuntimeError as error:
            self._note(tally, [fault], error)

    def _note(self, tally: Tally, faults: Sequence["partial[None]"], error: RuntimeError) -> None:
        where = ", ".join(f"{fault.func.__name__}({fault.args[0]:g})" for fault in faults)
        tally.failures.append(f"{self._scenario.workflow} after {where}: {error}")


def _stress(names: Sequence[str], kills: int, full_disks: int, seed: int) -> Tally:
    tally = Tally()
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder).resolve()
        (scratch / "temporary").mkdir()
        tempfile.tempdir = str(scratch / "temporary")
        for who in ("AUTHOR", "COMMITTER"):  # so that the same work makes the same commits
            person = {"NAME": "Test", "EMAIL": "test@localhost", "DATE": "2025-01-01T00:00:00Z"}
            os.environ.update({f"GIT_{who}_{key}": value for key, value in person.items()})
        os.environ.pop("AUTORESEARCH_MODEL", None)
        cache = str(scratch / "trial" / "cache")
        os.environ.update(AUTORESEARCH_RULES_ONLY="1", GIT_CONFIG_GLOBAL=os.devnull, XDG_CACHE_HOME=cache)
        for number, name in enumerate(names, 1):
            trials, failed = _Trials(SCENARIOS[name], scratch, seed), len(tally.failures)
            while (left := kills * number // len(names) - tally.kills) > 0 and len(tally.failures) < failed + 5:
                trials.kill(tally, left)
            while tally.full_disks < full_disks * number // len(names) and len(tally.failures) < failed + 10:
                trials.fill_disk(tally)
    return tally


def stress(names: Sequence[str], kills: int, full_disks: int, seed: int = 1) -> Tally:
    """In a new process, since one that has threads cannot be forked safely."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_stress, names, kills, full_disks, seed).result()


def recovery(names: Sequence[str] = (), kills: int = 200, full_disks: int = 60, seed: int = 1) -> Iterator[Figure]:
    names = names or list(SCENARIOS)
    tally = stress(names, kills, full_disks, seed)
    for failure in tally.failures:
        print(failure, file=sys.stderr)
    detail = f"{tally.kills} kills and {tally.full_disks} full disks in {len(names)} workflows"
    yield Figure("disturbed runs with another result", len(tally.failures), at_most=0, detail=detail)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks.stress")
    parser.add_argument("names", nargs="*", metavar="WORKFLOW")
    for flag, default in (("--kills", 200), ("--full-disks", 60), ("--seed", 1)):
        parser.add_argument(flag, type=int, default=default)
    (figure,) = recovery(**vars(parser.parse_args()))
    print(figure)
    sys.exit(not figure.is_met)
