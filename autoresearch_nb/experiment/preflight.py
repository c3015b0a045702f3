"""The checks before a night is spent: verify runs, its noise is known, it reads the scope, and the guard passes.

To prove that verify reads the scope, its files are broken in the copy. That catches an installed copy, a stale result
file or an absolute path, which would measure the original all night.
"""

import re
import statistics
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from importlib.util import find_spec
from typing import NamedTuple

from autoresearch_nb._util.disk import digest
from autoresearch_nb._util.errors import InputError, RunError, suggest
from autoresearch_nb._util.text import join
from autoresearch_nb.engine.effects import Steps
from autoresearch_nb.experiment import (
    addresses,
    command_safety,
    error_counts,
    metric,
    requirements,
    snapshot,
    tasks,
)
from autoresearch_nb.experiment.commands import commands_of, metric_of
from autoresearch_nb.experiment.config import Config, Measured
from autoresearch_nb.experiment.constants import select
from autoresearch_nb.experiment.environment import site_packages
from autoresearch_nb.experiment.evaluate import Evaluator, Reading, Watch
from autoresearch_nb.experiment.layout import ScopeLayout, lay_out
from autoresearch_nb.experiment.noise import SLOW, Noise
from autoresearch_nb.experiment.tracing import Trace
from autoresearch_nb.project.files import check_repo

VERY_SLOW = 120
DRY_RUN_SECONDS = 3600

_BROKEN = b"!)(]} this file was broken on purpose, to see whether verify notices\n"
_QUICK = 2


class PreflightError(Exception):
    """A check failed. The message says what to mend, and `part` which command."""

    def __init__(self, part: str, message: str) -> None:
        super().__init__(message)
        self.part = part


class GuardChecks(NamedTuple):
    baselines: dict[str, float]
    """Of the guard and the holdout, as their seconds and any number."""
    notes: list[str]
    trace: Trace | None


def watch_for(config: Config, layout: ScopeLayout, *, is_baseline: bool = False) -> Watch:
    """Python is observed only where the scope has some, since that costs each start a little."""
    wanted = [limit.name for limit in requirements.parse(config.require)]
    is_traced = any(path.endswith(".py") for path in layout.editable)
    return Watch(wanted=wanted, is_traced=is_traced, is_baseline=is_baseline)


def time_limit(usual_seconds: float) -> float:
    return max(SLOW, 3 * usual_seconds)


def check_settings(config: Config) -> None:
    """What can be refused without running anything."""
    check_repo(config.repo)
    if not tasks.is_task(config.repo) or snapshot.is_in_git(config.repo):
        snapshot.locate(config.repo)
    if config.track and not find_spec("mlflow"):
        raise InputError("track: MLflow is not installed. Run `pip install 'autoresearch-nb[mlflow]'`.")
    addresses.check(config.notify)
    for name, command in (commands_of(config) | {"agent": config.agent}).items():
        command_safety.refuse_if_dangerous(name, command or "", config.repo)
    if config.fix and config.direction != "lower":
        raise InputError("direction: with `fix`, the metric is a count of errors, so lower is better. Leave it out.")
    if config.guard_direction and not config.guard:
        raise InputError("guard_direction: there is no guard for it. Give a `guard` that prints a number.")
    if missing := [path for path in config.link if not (config.repo / path).exists()]:
        raise InputError(f"link: {missing[0]} does not exist in {config.repo}. Give a path from that folder.")
    if config.scope:
        select(lay_out(config, config.repo, snapshot.project_files(config.repo)).constants, config.tune)


def number_commands(command: str, reading: Reading) -> list[tuple[metric.Figure, str]]:
    """Each number in a dry run's output, with the command that prints it alone."""
    if reading.numbers is not None:  # a notebook's are read by name
        return []
    find = partial(metric.figures_in, is_strict=reading.is_strict)
    mend = partial(metric.mend, is_strict=reading.is_strict)
    if figures := find(reading.stdout):
        return [(figure, command if "papermill" in command else mend(command, figure)) for figure in figures]
    return [(figure, mend(command, figure, from_stderr=True)) for figure in find(reading.stderr)]


def fingerprint(taken: snapshot.Snapshot, verify: str, config: Config) -> str:
    parts = [taken.tree, taken.stamp, verify, config.metric or "", *config.scope, *config.require]
    parts += [config.prune] if config.prune else []  # which needs a curve, and an older plan has none
    return digest("\0".join(parts).encode(errors="replace"))


@dataclass(frozen=True)
class Preflight:
    """The checks that run something in the copy. The keys of their effects, and their logs, start with `key`."""

    evaluator: Evaluator
    config: Config
    key: str

    def read_layout(self, title: str) -> Steps[ScopeLayout]:
        def do() -> ScopeLayout:
            workspace = self.evaluator.prepare()
            try:
                return lay_out(self.config, workspace.path, workspace.files())
            except InputError as error:
                raise RunError(str(error)) from None  # the project has changed since its options were checked

        return self.evaluator.work(f"{self.key}-layout", title, ScopeLayout, do)

    def dry_run(
        self, name: str, title: str, command: str, metric_name: str | None, serial: int = 0, watch: Watch | None = None
    ) -> Steps[Reading]:
        key, timeout = f"{self.key}-{name}", self.config.timeout
        limit = timeout if timeout and name not in ("guard", "holdout") else DRY_RUN_SECONDS

        def do() -> Reading:
            workspace = self.evaluator.prepare()
            reading = self.evaluator.read(
                f"checks/{key}", command, metric_name, limit, serial, keep_output=not serial, watch=watch
            )
            if reading.status == "crash" and (large := workspace.inputs.left_out):
                reading.problem += f" ({join(large)} is too large to copy; if verify only reads it, name it in `link`)"
            reading.outputs = reading.outputs or workspace.outputs()
            return reading

        return self.evaluator.work(key, title, Reading, do)

    def check_verify(self, verify: str, layout: ScopeLayout, known: Measured) -> Steps[tuple[Measured, list[str]]]:
        """Learns its noise, and shows that it reads the scope. Gives the baseline's readings, and notes."""
        measured = yield from self._calibrate(verify, known, watch_for(self.config, layout, is_baseline=True))
        notes = self._check_limits(measured)
        # A reproduction that fails would fail with the scope broken too, so that would show nothing.
        if measured.proven or self.config.metric == error_counts.REPRODUCTIONS:
            return measured, notes
        key, title = f"{self.key}-proof", "Checking that verify reads the scope"
        trouble = yield from self.evaluator.work(key, title, str, lambda: self._why_unproven(verify, layout, measured))
        if not trouble:
            return measured, notes
        noise = Noise.of(measured.readings)
        if noise.level or noise.sigma:
            raise PreflightError("verify", trouble)
        notes.append("The metric is 0 with or without the scope, so it could not be shown that verify reads it.")
        return measured, notes

    def _check_limits(self, measured: Measured) -> list[str]:
        config = self.config
        if missing := requirements.unknown(config.require, measured.metrics):
            hint = suggest(missing[0], measured.metrics) if measured.metrics else ""
            problem = f"require: verify prints no number for {missing[0]}, as in `METRIC {missing[0]}=1`. {hint}"
            raise PreflightError("verify", problem.strip())
        if config.prune and not measured.curve:
            problem = f"prune: verify prints {config.metric} only at its end. Print it at each step too."
            raise PreflightError("verify", problem)
        broken = requirements.broken(config.require, measured.metrics)
        return [f"The baseline is past a limit: {broken}. Only a gain that meets it is kept."] if broken else []

    def _calibrate(self, verify: str, known: Measured, watch: Watch) -> Steps[Measured]:
        """Repeat the baseline until its noise is known. Equal readings mean that there is none."""
        readings, times, samples = list(known.readings), [known.seconds], defaultdict(list)
        # A rounded timing can tie by chance, so where readings are cheap it takes more ties to rule noise out.
        if_equal, if_not = (2, 3) if known.seconds > SLOW else (3, 6) if known.seconds > _QUICK else (6, 6)
        while (count := len(readings)) < (if_not if len(set(readings)) > 1 else if_equal):
            title = f"Measuring the noise: reading {count + 1}"
            reading = yield from self.dry_run(
                f"baseline-{count}", title, verify, self.config.metric or "", count, watch
            )
            if reading.value is None:
                problem = f"Verify is not reliable: on the same code it worked, and then failed ({reading.problem})."
                raise PreflightError("verify", problem)
            readings.append(reading.value)
            times.append(reading.seconds)
            for name, value in reading.metrics.items():
                samples[name].append(value)
            metrics = {name: statistics.median(values) for name, values in samples.items()}
            seen = {"metrics": metrics, "series": reading.series, "curve": reading.curve, "trace": reading.trace}
            known = known.model_copy(update=seen)
        return known.model_copy(update={"readings": readings, "seconds": statistics.median(times)})

    def _break(self, paths: Sequence[str], times: int = 1) -> None:
        root = self.evaluator.prepare().path
        for path in (root / path for path in paths):
            path.write_bytes(_BROKEN * times * (2 if path.read_bytes().count(b"\n") == 1 else 1))

    def _why_unproven(self, verify: str, layout: ScopeLayout, measured: Measured) -> str:
        """Break the scope in the copy. A verify that reads it must then fail, or give another number."""
        config, paths, noise = self.config, layout.editable, Noise.of(measured.readings)
        modules = [path for path in paths if path.endswith(".py")]
        packaged = [path for path in modules if (config.repo / path).with_name("__init__.py").exists()]
        # A script in the scope would notice that it is broken, and hide that the package comes from elsewhere.
        names = {path.removeprefix("src/").partition("/")[0] for path in packaged}
        folders = site_packages(self.evaluator.workspace.environment)
        is_elsewhere = any((folder / name).is_dir() for folder in folders for name in names)
        if packaged and (is_elsewhere or re.search(r"PYTHONPATH|python\S* -\w*[IE]", config.verify or "")):
            paths = packaged
        limit = config.timeout or time_limit(measured.seconds)
        # A count, such as of lint errors, may be the same by chance, so the files are broken in a second way.
        for times in (1, 7):
            self._break(paths, times)
            value = self.evaluator.read(f"checks/{self.key}-broken", verify, config.metric or "", limit, 99).value
            if value is None or abs(value - noise.level) > min(noise.margin(3, 1), 8 * noise.sigma):
                return ""
        advice = "It may read a stale result file, an installed copy or an absolute path, or the scope may be wrong."
        if packaged:
            folder = "src" if any(path.startswith("src/") for path in paths) else "."
            advice = (
                f"If it imports an editable install or an installed copy, put `export PYTHONPATH={folder};` in "
                "front of it. Otherwise it may read a stale result file, or the scope may be wrong."
            )
        same = "Verify does not measure the loop's copy: it gave the same number with the scope's files broken."
        return f"{same} {advice}"

    def check_guards(self, layout: ScopeLayout) -> Steps[GuardChecks]:
        baselines: dict[str, float] = {}
        trace = None
        for part, command in commands_of(self.config).items():
            if command and part != "verify":
                watch = watch_for(self.config, layout, is_baseline=True) if part == "guard" else None
                name = metric_of(self.config, part)
                reading = yield from self.dry_run(part, f"Running the {part}", command, name, watch=watch)
                trace = trace or reading.trace
                if reading.problem:
                    raise PreflightError(part, f"The {part} fails on the untouched project: {reading.problem}.")
                baselines[f"{part}_seconds"] = reading.seconds
                if reading.value is not None:
                    baselines[part] = reading.value
        key, title = f"{self.key}-doubts", "Trying the guard and the commit hooks"
        notes = yield from self.evaluator.work(key, title, list[str], lambda: self._guard_warnings(layout, baselines))
        return GuardChecks(baselines, notes, trace)

    def _guard_warnings(self, layout: ScopeLayout, baselines: dict[str, float]) -> list[str]:
        """What would let every change pass, or none: a guard that is blind to the scope, or a hook that refuses all."""
        hooks = self.evaluator.prepare().refusing_hooks()
        notes = [f"The {hook} hook fails on the untouched project, so it may block every gain." for hook in hooks]
        if (guard := commands_of(self.config)["guard"]) and not self.config.guard_direction:
            self._break(layout.editable)
            limit = time_limit(baselines["guard_seconds"])
            if not self.evaluator.read(f"checks/{self.key}-guard-broken", guard, None, limit).problem:
                notes.append("The guard passes even with the scope's files broken, so it may guard nothing.")
        return notes


def speed_notes(seconds: float) -> list[str]:
    return [f"A reading takes {duration(seconds)}, so the loop will be slow."] if seconds > SLOW else []


def duration(seconds: float) -> str:
    units = ((3600, "hour"), (60, "minute"))
    size, unit = next(((size, unit) for size, unit in units if seconds >= 1.5 * size or seconds == size), (1, "second"))
    amount = f"{seconds / size:.2g}" if seconds / size < 10 else f"{seconds / size:.0f}"
    return f"1 {unit}" if amount == "1" else f"{amount} {unit}s"
