"""Takes readings in a workspace, and keeps the output of each in the run's folder."""

import contextlib
import re
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from autoresearch_nb._util.text import shorten
from autoresearch_nb.compute.devices import Device
from autoresearch_nb.compute.notebook_metrics import read_numbers
from autoresearch_nb.compute.printed import Printed
from autoresearch_nb.engine.effects import Progress, Steps, T, Tick, work
from autoresearch_nb.experiment import notebook_runs
from autoresearch_nb.experiment.metric import (
    read_metric,
    read_printed,
    reports_failure,
    timed,
    with_plain_metric_lines,
)
from autoresearch_nb.experiment.snapshot import Snapshot
from autoresearch_nb.experiment.workspace import Version, Workspace
from autoresearch_nb.experiment.worktrees import home_of, remove
from autoresearch_nb.project.secrets import redact

_MOST_NUMBERS = 300
_TAIL = 1200


class Reading(BaseModel):
    value: float | None = None
    """A failed run has none."""
    status: Literal["ok", "crash", "metric-error"] = "ok"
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
        self.tick: Tick = lambda progress: None
        """That of the work in hand."""

    def keep_files_in(self, folder: Path, home: Path | None = None) -> None:
        if folder != self._folder:
            self._folder, self._home = folder, home or home_of(folder, self.slot)

    def use(self, snapshot: Snapshot, linked: list[str]) -> None:
        if self._snapshot != snapshot:
            self._workspace = None  # the next one takes its place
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
        self._workspace = None
        if self._home and repo.is_dir():
            with contextlib.suppress(OSError):  # the run has its result, and the next resume tries again
                remove(repo, self._home)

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
        self, name: str, command: str, metric: str | None, timeout: float, serial: int = 0, *, keep_output: bool = False
    ) -> Reading:
        """Run a command on the files as they are, with its log under `name`. Without `metric`, it only has to pass."""
        with self.device.pinned():
            outcome, notebook = notebook_runs.run(
                self.workspace, command, timeout, lambda: self.tick(Progress("")), AUTORESEARCH_READING=str(serial)
            )
        stdout, numbers = outcome.stdout, read_numbers(notebook) if notebook else None
        ending = f"timed out after {timeout:g} seconds" if outcome.code is None else f"exit code {outcome.code}"
        both = "\n".join(filter(None, [outcome.stderr.rstrip(), stdout.rstrip()]))
        self.save(f"{name}.log", f"$ {command}\n{both}\n[{ending}, {outcome.seconds:.2f} s]\n")
        reading = Reading(seconds=round(outcome.seconds, 4))
        if outcome.code != 0:
            last = next(reversed((outcome.stderr.strip() or stdout.strip()).splitlines()), "")
            reading.status = "crash"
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
        if reading.problem:
            reading.problem, reading.tail = redact(reading.problem), redact(both[-_TAIL:])
        if keep_output:
            reading.stdout = redact(with_plain_metric_lines(stdout[-20_000:]))
            reading.stderr, reading.is_strict = redact(outcome.stderr[-5000:]), True
            if numbers is not None:
                chief = set(sorted(numbers, key=lambda number: number.rank)[:_MOST_NUMBERS])
                reading.numbers = [each for each in numbers if each in chief and redact(each.name) == each.name]
        return reading
