"""Takes readings in a workspace, and keeps the output of each in the run's folder."""

import contextlib
import re
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from autoresearch_nb._util.notebooks import Notebook
from autoresearch_nb._util.text import both_ends, shorten
from autoresearch_nb.compute.devices import Device
from autoresearch_nb.compute.notebook_metrics import metric_lines, read_numbers
from autoresearch_nb.compute.printed import Printed, Rank
from autoresearch_nb.compute.processes import CommandResult
from autoresearch_nb.engine.effects import Progress, Steps, T, Tick, work
from autoresearch_nb.experiment import curves, notebook_runs, tracing
from autoresearch_nb.experiment.metric import (
    named,
    number,
    read_metric,
    read_printed,
    reports_failure,
    timed,
    with_plain_metric_lines,
)
from autoresearch_nb.experiment.protection import Rules
from autoresearch_nb.experiment.snapshot import Snapshot
from autoresearch_nb.experiment.workspace import Version, Workspace
from autoresearch_nb.experiment.worktrees import home_of, remove
from autoresearch_nb.project.secrets import redact

_MOST_NUMBERS, _MOST_METRICS = 300, 100
_TAIL = 1200


class Reading(BaseModel):
    value: float | None = None
    """A failed run has none."""
    status: Literal["ok", "crash", "metric-error", "rejected", "pruned"] = "ok"
    problem: str = ""
    seconds: float = 0.0
    tail: str = ""
    """The end of the output of a failure."""
    stdout: str = ""
    stderr: str = ""
    """With `stdout`, kept from a dry run, so that the command can be mended without running it again."""
    outputs: list[str] = []
    """What a dry run wrote."""
    numbers: list[Printed] | None = None
    """Those of a notebook, from a dry run."""
    is_strict: bool = False
    """False in the dry runs of release 0.1.0, whose replay must give the commands and messages that it gave."""
    metrics: dict[str, float] = {}
    series: str = ""
    curve: curves.Curve = []
    trace: tracing.Trace | None = None
    """That of a baseline."""


class Watch(BaseModel):
    """What to look out for in a reading, besides its number. Plain data, so that it can go to any worker."""

    wanted: list[str] = []
    """The names that `require` has."""
    is_traced: bool = False
    is_baseline: bool = False
    """Then the reading finds out what is usual: its trace, and its series."""
    series: str = ""
    pruning: curves.Pruning | None = None
    usual: tracing.Trace | None = None
    """For a candidate, which is held to it by `rules`."""
    rules: Rules | None = None
    is_self_scored: bool = True


def as_command(verify: str) -> str:
    """A notebook stands for running it."""
    is_command = " " in verify and (
        re.search(r"[<>|;=]|&&| -\S", verify) or shutil.which(verify.split()[0]) or "papermill " in verify
    )
    return timed(verify) if is_command or not verify.endswith(".ipynb") else notebook_runs.papermill_command(verify)


class Evaluator:
    """It opens its workspace when it is first needed, so that replaying a run touches nothing."""

    def __init__(self, slot: int | None = None, device: Device | None = None) -> None:
        self.slot, self.device = slot, device or Device()
        self.place = self.device.name
        """Where the last reading was taken. Readings from two places are not compared."""
        self.variables: dict[str, str | None] = {}
        self._folder: Path | None = None
        self._home: Path | None = None
        self._workspace: Workspace | None = None
        self._linked: list[str] = []
        self._snapshot: Snapshot | None = None
        self._runner = notebook_runs.Runner()
        self.tick: Tick = lambda progress: None
        """That of the work in hand."""

    def keep_files_in(self, folder: Path, home: Path | None = None) -> None:
        if folder != self._folder:
            self._folder, self._home = folder, home or home_of(folder, self.slot)

    def use(self, snapshot: Snapshot, linked: list[str]) -> None:
        if self._snapshot != snapshot:
            self._drop_workspace()  # the next one takes its place
        self._snapshot, self._linked = snapshot, linked

    @property
    def folder(self) -> Path:
        assert self._folder is not None
        return self._folder

    @property
    def workspace(self) -> Workspace:
        assert self._snapshot is not None
        if self._workspace is None:
            variables = self.variables | self.device.variables
            self._workspace = Workspace(
                self._snapshot, self.folder, self._linked, lambda: self.tick(Progress("")), self._home, variables
            )
        return self._workspace

    def close(self, repo: Path) -> None:
        """Also removes the copy of a killed process, which this one may have had no need to open."""
        self._runner.close()
        self._drop_workspace()
        if self._home and repo.is_dir():
            with contextlib.suppress(OSError):  # the run has its result, and the next resume tries again
                remove(repo, self._home)

    def _drop_workspace(self) -> None:
        if self._workspace:
            self._workspace.watchdog.close()
        self._workspace = None

    def work(self, key: str, title: str, result: type[T], do: Callable[[], T], *, overlaps: bool = False) -> Steps[T]:
        """Whatever uses the workspace is done through this, so that a stop reaches it."""

        def listening(tick: Tick) -> T:
            self.tick = tick
            return do()

        return work(key, title, result, listening, overlaps=overlaps)

    def prepare(self, version: Version | None = None) -> Workspace:
        """The workspace with this code in it, or else with the untouched project."""
        self.workspace.prepare(version or Version(self.workspace.snapshot.commit))
        return self.workspace

    def save(self, name: str, content: str | bytes) -> None:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else redact(content).encode(errors="replace"))

    def read(
        self,
        name: str,
        command: str,
        metric: str | None,
        timeout: float,
        serial: int = 0,
        *,
        keep_output: bool = False,
        watch: Watch | None = None,
    ) -> Reading:
        """Run a command on the files as they are, with its log under `name`. Without `metric`, it only has to pass."""
        watch, follower = watch or Watch(), None
        if metric is not None and (watch.series or watch.is_baseline):
            live = self.folder / curves.LIVE / f"{name.replace('/', '-')}.jsonl" if watch.series else None
            follower = curves.Follower(metric, watch.series, live, watch.pruning)
        with self.device.pinned():
            outcome, notebook, notes = self._run(command, timeout, serial, watch, follower)
        stdout, numbers = outcome.stdout, read_numbers(notebook) if notebook else None
        pruned_at = follower.pruned_at if follower and outcome.code is None else 0
        ending = f"timed out after {timeout:g} seconds" if outcome.code is None else f"exit code {outcome.code}"
        if pruned_at and watch.pruning:
            ending = f"it was behind at step {pruned_at} of {watch.pruning.best[-1][0]}"
        both = "\n".join(filter(None, [outcome.stderr.rstrip(), stdout.rstrip()]))
        self.save(f"{name}.log", f"$ {command}\n{both}\n[{ending}, {outcome.seconds:.2f} s]\n")
        reading = Reading(seconds=round(outcome.seconds, 4))
        if outcome.code != 0:
            last = next(reversed((outcome.stderr.strip() or stdout.strip()).splitlines()), "")
            reading.status = "pruned" if pruned_at else "crash"
            reading.problem = ending + (f": {shorten(last, 300)}" if last and outcome.code else "")
        elif metric is not None and reports_failure(both):
            reading.status, reading.problem = "crash", "its output reports a failure"
        elif metric is not None:
            reading.value, reading.problem = (
                read_metric(stdout, metric, among_others=name.endswith("holdout"))
                if numbers is None
                else read_printed(numbers, stdout, metric)
            )
            reading.status = "metric-error" if reading.value is None else "ok"
        if outcome.code == 0 and (watch.is_baseline or watch.usual):
            trace = tracing.read_trace(notes, both, metric or "", reading.value)
            reading.trace = trace if watch.is_baseline else None
            if (
                watch.usual
                and watch.rules
                and (foul := tracing.foul(trace, watch.usual, watch.rules, watch.is_self_scored))
            ):
                reading.value, reading.status, reading.problem = None, "rejected", foul
        if reading.value is not None:
            reading.metrics = _metrics(both, numbers, watch.wanted, {metric or "": reading.value})
        if follower:
            reading.series, reading.curve = follower.result(reading.value)
        if reading.problem:
            reading.problem, reading.tail = redact(reading.problem), redact(both[-_TAIL:])
        if keep_output:
            reading.stdout = redact(with_plain_metric_lines(stdout[-20_000:]))
            errors = both_ends(outcome.stderr, 5000) if metric is None else outcome.stderr[-5000:]
            reading.stderr, reading.is_strict = redact(errors), True
            if numbers is not None:
                chief = set(sorted(numbers, key=lambda number: number.rank)[:_MOST_NUMBERS])
                reading.numbers = [each for each in numbers if each in chief and redact(each.name) == each.name]
        return reading

    def _run(
        self, command: str, timeout: float, serial: int, watch: Watch, follower: curves.Follower | None
    ) -> tuple[CommandResult, Notebook | None, str]:
        """With the notes that its Python took, if it was asked to."""
        variables, log = {"AUTORESEARCH_READING": str(serial)}, None
        if watch.series:
            variables["PYTHONUNBUFFERED"] = "1"
        with contextlib.ExitStack() as stack:
            if watch.is_traced and not notebook_runs.notebook_in(command):
                command, more, log = stack.enter_context(tracing.observing(self.workspace, command))
                variables |= more
            if follower:
                stack.callback(follower.close)
            outcome, notebook = self._runner.run(
                self.workspace,
                command,
                timeout,
                lambda: self.tick(Progress("")),
                follower.take if follower else None,
                variables,
            )
            notes = log.read_text(errors="replace") if log and log.exists() else ""
        return outcome, notebook, notes + (tracing.notes_on(notebook) if notebook else "")


def _metrics(output: str, numbers: list[Printed] | None, wanted: list[str], own: dict[str, float]) -> dict[str, float]:
    """Each METRIC line's last value. A limit may also be on the metric itself, or on any number of a notebook."""
    found = {name: number(value) for name, value in metric_lines(output)}
    found |= {each.name: each.value for each in numbers or () if each.rank == Rank.DECLARED}
    names = [*filter(None, (named(found, name) for name in wanted)), *list(found)[:_MOST_METRICS]]
    found = {name: found[name] for name in found if name in names and redact(name) == name}
    others = own | {each.name: each.value for each in numbers or ()}
    found |= {name: others[same] for name in wanted if not named(found, name) and (same := named(others, name))}
    return {name: value for name, value in found.items() if value is not None}
