"""The checks before a night is spent: verify runs, its noise is known, it reads the scope, and the guard passes."""

import re
import statistics
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

from pydantic import BaseModel

from autoresearch_nb._util.disk import digest, text_of
from autoresearch_nb._util.errors import InputError, RunError
from autoresearch_nb._util.text import join
from autoresearch_nb.engine.effects import Progress, Steps, Tick, work
from autoresearch_nb.experiment import command_safety, error_counts, metric, protection, snapshot
from autoresearch_nb.experiment.config import Config, Measured
from autoresearch_nb.experiment.constants import Constant, find_constants, select
from autoresearch_nb.experiment.environment import site_packages
from autoresearch_nb.experiment.evaluate import Evaluator, Reading, as_command
from autoresearch_nb.experiment.noise import Noise
from autoresearch_nb.project.files import check_repo, role, top_folders

SLOW = 30
VERY_SLOW = 120
DRY_RUN_SECONDS = 3600
NO_NEWS = Progress("")

_BROKEN = b"!)(]} this file was broken on purpose, to see whether verify notices\n"
_QUICK = 2
_MAX_TEXT_BYTES = 30_000_000
_COMMANDS = ("verify", "guard", "holdout")


class PreflightError(Exception):
    """A check failed. The message says what to mend, and `part` which command."""

    def __init__(self, part: str, message: str) -> None:
        super().__init__(message)
        self.part = part


class ScopeLayout(BaseModel):
    rules: protection.Rules
    editable: list[str]
    constants: list[Constant]
    """All that could be tuned, marked or not."""
    regions: dict[str, list[str]]
    """The protected lines of the editable files that have any."""
    lines: int
    notes: list[str]


def commands_of(config: Config) -> dict[str, str | None]:
    return {name: as_command(command) if (command := getattr(config, name)) else None for name in _COMMANDS}


def check_settings(config: Config) -> None:
    """What can be refused without running anything."""
    check_repo(config.repo)
    snapshot.locate(config.repo)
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


def refuse_credentials(config: Config) -> None:
    for name, command in (commands_of(config) | {"agent": config.agent}).items():
        if not config.accept and command_safety.has_credential(command or ""):
            raise InputError(
                f"{name}: the command seems to hold a credential, which would be stored with the run. "
                "Use an environment variable, or give `accept` if it is none."
            )


def warnings_for(config: Config) -> list[str]:
    found = (
        (name, command_safety.check_command(command or "", config.repo, config.goal or ""))
        for name, command in commands_of(config).items()
    )
    return [f"{name}: {warning}" for name, findings in found for warning in findings.warnings]


def count_lines(root: Path, paths: Sequence[str]) -> int:
    return sum(len((root / path).read_bytes().splitlines()) for path in paths if (root / path).is_file())


def scope_warnings(paths: Sequence[str]) -> Iterator[str]:
    if len(paths) > 100:
        yield f"{len(paths)} files are too many for a model to read, so narrow the scope"
    elif len(paths) > 50:
        yield f"{len(paths)} files are a lot for a model to read"
    if {"test", "source"} <= set(map(role, paths)):
        yield "it mixes tests and source, and the tests will be protected"


def lay_out(config: Config, root: Path, paths: Sequence[str]) -> ScopeLayout:
    for glob in config.scope:
        if not glob.startswith("!") and not protection.matching(paths, [glob]):
            example = next(iter([*top_folders(paths), *paths]), "*.py")
            raise InputError(
                f"scope: {glob!r} matches no file that git would track in {config.repo}. Use one such as {example}"
            )
    rules = protection.rules_for(root, paths, config.scope, config.protect, commands_of(config))
    # A linter finds errors in tests too. Such a loop may mend them, but not weaken them.
    rules.allows_tests |= config.fix and not error_counts.runs_tests(config.verify)
    within = protection.matching(paths, config.scope)
    # Writing through a link could reach the user's own file.
    editable = [path for path in within if not rules.objection(path) and not (root / path).is_symlink()]
    if not editable:
        why = (rules.objection(within[0]) or f"{within[0]} is a link") if within else "it is empty"
        raise InputError(f"scope: nothing in it may change ({why}). Name other files.")
    notes = [f"Scope: {warning}." for warning in scope_warnings(within)]
    notes += (f"{path} is {rules.files[path]}, so it cannot change." for path in within if path in rules.files)
    for path in sorted(protection.files_run_by(commands_of(config)["verify"], editable)):
        if not protection.regions(path, text_of(root / path)):
            notes.append(
                f"{path} also computes the metric. Protect that part, or a proposer could change how it is measured."
            )
    texts = [path for path in editable if (root / path).is_file() and (root / path).stat().st_size < _MAX_TEXT_BYTES]
    marked = ((path, (root / path).read_bytes().decode(errors="surrogateescape")) for path in texts)
    regions = {path: lines for path, text in marked if "protect" in text and (lines := protection.regions(path, text))}
    constants, size = find_constants(root, texts[:500]), count_lines(root, editable)
    return ScopeLayout(rules=rules, editable=editable, constants=constants, regions=regions, lines=size, notes=notes)


def layout_in(evaluator: Evaluator, config: Config, tick: Tick) -> ScopeLayout:
    workspace = evaluator.prepare(evaluator.untouched, tick)
    try:
        return lay_out(config, workspace.path, workspace.files())
    except InputError as error:
        raise RunError(str(error)) from None  # the project has changed since its options were checked


def dry_run(
    evaluator: Evaluator,
    key: str,
    command: str,
    name: str | None,
    timeout: float | None,
    serial: int = 0,
    title: str = "",
) -> Steps[Reading]:
    def do(tick: Tick) -> Reading:
        evaluator.prepare(evaluator.untouched, tick)
        log = f"checks/{key}.log"
        reading = evaluator.read(
            command,
            name,
            timeout=timeout or DRY_RUN_SECONDS,
            log=log,
            tick=tick,
            serial=serial,
            keep_output=not serial,
            among_others=key.endswith("holdout"),
        )
        if reading.status == "crash" and (large := evaluator.workspace.inputs.left_out):
            reading.problem += f" ({join(large)} is too large to copy; if verify only reads it, name it in `link`)"
        reading.outputs = evaluator.workspace.outputs()
        return reading

    return (yield from work(key, title or f"Running {command[:80]}", Reading, do))


def number_commands(command: str, reading: Reading) -> list[tuple[metric.Figure, str]]:
    """Each number in a dry run's output, with the command that prints it alone."""
    if figures := metric.figures_in(reading.stdout):
        return [(figure, command if "papermill" in command else metric.mend(command, figure)) for figure in figures]
    return [(figure, metric.mend(command, figure, from_stderr=True)) for figure in metric.figures_in(reading.stderr)]


def fingerprint(taken: snapshot.Snapshot, verify: str, config: Config) -> str:
    return digest(
        "\0".join([taken.tree, taken.stamp, verify, config.metric or "", *config.scope]).encode(errors="replace")
    )


def calibrate(evaluator: Evaluator, key: str, verify: str, config: Config, known: Measured) -> Steps[Measured]:
    """Repeat the baseline until its noise is known. Equal readings mean that there is none."""
    readings, times = list(known.readings), [known.seconds]
    # A rounded timing can tie by chance, so where readings are cheap it takes more ties to rule noise out.
    if_equal, if_not = (2, 3) if known.seconds > SLOW else (3, 6) if known.seconds > _QUICK else (6, 6)
    while len(readings) < (if_not if len(set(readings)) > 1 else if_equal):
        count = len(readings)
        title = f"Measuring the noise: reading {count + 1}"
        reading = yield from dry_run(
            evaluator, f"{key}-baseline-{count}", verify, config.metric or "", config.timeout, count, title
        )
        if reading.value is None:
            raise PreflightError(
                "verify", f"Verify is not reliable: on the same code it worked, and then failed ({reading.problem})."
            )
        readings.append(reading.value)
        times.append(reading.seconds)
    return known.model_copy(update={"readings": readings, "seconds": statistics.median(times)})


def _break(root: Path, paths: Sequence[str], times: int = 1) -> None:
    for path in (root / path for path in paths):
        path.write_bytes(_BROKEN * times * (2 if path.read_bytes().count(b"\n") == 1 else 1))


def prove_scope_is_read(
    evaluator: Evaluator, key: str, verify: str, config: Config, layout: ScopeLayout, measured: Measured
) -> Steps[list[str]]:
    """Break the scope in the copy. A verify that reads it must then fail, or give another number."""
    noise = Noise.of(measured.readings)

    def is_noticed(paths: Sequence[str], times: int, tick: Tick) -> bool:
        _break(evaluator.prepare(evaluator.untouched, tick).path, paths, times)
        limit = config.timeout or max(SLOW, 3 * measured.seconds)
        reading = evaluator.read(
            verify, config.metric or "", timeout=limit, log=f"checks/{key}-broken.log", tick=tick, serial=99
        )
        return reading.value is None or abs(reading.value - noise.level) > min(noise.margin(3, 1), 8 * noise.sigma)

    title = "Checking that verify reads the scope"
    trouble = yield from work(f"{key}-proof", title, str, partial(_why_unproven, evaluator, config, layout, is_noticed))
    if trouble and noise.level == 0 and not noise.sigma:
        return ["The metric is 0 with or without the scope, so it could not be shown that verify reads it."]
    if trouble:
        raise PreflightError("verify", trouble)
    return []


def _why_unproven(
    evaluator: Evaluator,
    config: Config,
    layout: ScopeLayout,
    is_noticed: Callable[[Sequence[str], int, Tick], bool],
    tick: Tick,
) -> str:
    paths = layout.editable
    packaged = [
        path for path in paths if path.endswith(".py") and (config.repo / path).with_name("__init__.py").exists()
    ]
    # A script in the scope would notice that it is broken, and hide that the package comes from elsewhere.
    names = {path.removeprefix("src/").partition("/")[0] for path in packaged}
    is_elsewhere = any(
        (folder / name).is_dir() for folder in site_packages(evaluator.workspace.environment) for name in names
    )
    if packaged and (is_elsewhere or re.search(r"PYTHONPATH|python\S* -\w*[IE]", config.verify or "")):
        paths = packaged
    # A count, such as of lint errors, may be the same by chance, so the files are broken in a second way.
    if any(is_noticed(paths, times, tick) for times in (1, 7)):
        return ""
    same = "Verify does not measure the loop's copy: it gave the same number with the scope's files broken."
    if packaged:
        folder = "src" if any(path.startswith("src/") for path in paths) else "."
        return (
            f"{same} If it imports an editable install or an installed copy, put `export PYTHONPATH={folder};` in "
            "front of it. Otherwise it may read a stale result file, or the scope may be wrong."
        )
    return f"{same} It may read a stale result file, an installed copy or an absolute path, or the scope may be wrong."


def guard_warnings(
    evaluator: Evaluator, key: str, config: Config, layout: ScopeLayout, baselines: dict[str, float]
) -> Steps[list[str]]:
    """What would let every change pass, or none: a guard that is blind to the scope, or a hook that always refuses."""

    def do(tick: Tick) -> list[str]:
        hooks = evaluator.prepare(evaluator.untouched, tick).refusing_hooks(lambda: tick(NO_NEWS))
        notes = [f"The {hook} hook fails on the untouched project, so it may block every gain." for hook in hooks]
        if (guard := commands_of(config)["guard"]) and not config.guard_direction:
            _break(evaluator.prepare(evaluator.untouched, tick).path, layout.editable)
            limit = max(SLOW, 3 * baselines["guard_seconds"])
            if not evaluator.read(guard, None, timeout=limit, log=f"checks/{key}-guard-broken.log", tick=tick).problem:
                notes.append("The guard passes even with the scope's files broken, so it may guard nothing.")
        return notes

    return (yield from work(f"{key}-doubts", "Trying the guard and the commit hooks", list[str], do))


def check_guards(evaluator: Evaluator, key: str, config: Config) -> Steps[dict[str, float]]:
    """The baselines of a guard that prints a number, and of the holdout."""
    values: dict[str, float] = {}
    for part, command in commands_of(config).items():
        if command and part != "verify":
            name = None if part == "guard" and not config.guard_direction else config.metric or ""
            reading = yield from dry_run(evaluator, f"{key}-{part}", command, name, None, title=f"Running the {part}")
            if reading.problem:
                raise PreflightError(part, f"The {part} fails on the untouched project: {reading.problem}.")
            values |= {f"{part}_seconds": reading.seconds} | ({} if reading.value is None else {part: reading.value})
    return values


def speed_notes(seconds: float) -> list[str]:
    return [f"A reading takes {duration(seconds)}, so the loop will be slow."] if seconds > SLOW else []


def duration(seconds: float) -> str:
    size, unit = next(
        ((size, unit) for size, unit in ((3600, "hour"), (60, "minute")) if seconds >= 1.5 * size or seconds == size),
        (1, "second"),
    )
    amount = f"{seconds / size:.2g}" if seconds / size < 10 else f"{seconds / size:.0f}"
    return f"{amount} {unit}{'s' * (amount != '1')}"
