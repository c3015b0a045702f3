"""Reading, comparing and exploring the logs of any tool's loop, search or training, and the scores of our own runs."""

from __future__ import annotations

import contextlib
import glob
import math
import os
import re
import warnings
from collections.abc import Iterable, Mapping
from numbers import Real
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

import pandas as pd

from autoresearch_nb._util.errors import InputError
from autoresearch_nb._util.ipython import is_interactive_kernel
from autoresearch_nb._util.paths import default_repo, find
from autoresearch_nb.engine import journal
from autoresearch_nb.frontends.html.log_pages import Comparison, Results, StaticLog
from autoresearch_nb.trajectories import files, finding, stores
from autoresearch_nb.trajectories.formatting import short_list
from autoresearch_nb.trajectories.readers import ray_tune
from autoresearch_nb.trajectories.readers.raw_log import LogSettings, RawLog
from autoresearch_nb.trajectories.tidy import tidy
from autoresearch_nb.trajectories.tidy_histories import tidy_histories
from autoresearch_nb.trajectories.vocabulary import Direction, direction_in

if TYPE_CHECKING:
    from autoresearch_nb.frontends.notebook.explorer import Explorer


class HasPath(Protocol):
    """A run, or a log that has been read."""

    @property
    def path(self) -> Path | None: ...


LogSource = str | os.PathLike[str] | HasPath | pd.DataFrame

_explorers: dict[tuple[Path, ...], Explorer] = {}


def read_results(
    path: LogSource,
    metric: str | None = None,
    direction: str | None = None,
    *,
    segment: int | str | None = None,
    noise: float | None = None,
) -> Results:
    """A log, a tool's store, a DataFrame or a run, as one tidy table with a summary and a plot.

    `metric` names the column, and `direction` is "higher" or "lower". Without them both are taken from the log, and
    a warning tells of anything ambiguous or skipped. `noise` is the standard deviation of one reading, if you know it.
    """
    results = open_results(path, metric=metric, direction=direction, segment=segment, noise=noise)
    if results.problems:
        warnings.warn(f"{results.name}: {' '.join(results.problems)}", stacklevel=2)
    return results


def compare(
    paths: LogSource | Iterable[LogSource] | Mapping[str, LogSource],
    metric: str | None = None,
    direction: str | None = None,
) -> Comparison:
    """Several logs or runs: a list, a mapping from names to them, a pattern such as "runs/*.tsv", or a folder."""
    comparison = _compared(paths, metric, direction)
    problems = [f"{name}: {problem}" for name, log in comparison.results.items() for problem in log.problems]
    if problems := [*problems, *comparison.unread]:
        warnings.warn(" ".join(problems), stacklevel=2)
    return comparison


def explore_results(
    folder_or_paths: LogSource | Iterable[LogSource] | None = ".",
    metric: str | None = None,
    direction: str | None = None,
    *,
    segment: int | str | None = None,
    follow: bool = False,
) -> Explorer | StaticLog:
    """A picker for the logs under a folder (None: the project's), or for those that are named.

    Its `shown` is the log or the comparison in view: at first the newest log, or the named ones compared. With nobody
    at the kernel, that is displayed without the controls.
    """
    sources = _sources(default_repo() if folder_or_paths is None else folder_or_paths)
    # The picker knows each log by a path, so what has none is given a name to stand for one.
    given = [Path(_label(each, at)) if _is_pathless(each) else _path(each) for at, each in enumerate(sources, 1)]
    in_memory = {path: each for path, each in zip(given, sources, strict=True) if _is_pathless(each)}
    is_search = len(given) == 1 and not in_memory and _is_plain_folder(given[0])

    def found_logs() -> list[Path]:
        if is_search:
            return _readable_first(finding.find_logs(given[0]))
        return list(dict.fromkeys(log for path in given for log in ([path] if path in in_memory else _expanded(path))))

    def read(path: Path, **choices: Any) -> Results:
        return open_results(in_memory.get(path, path), **choices)

    if not is_interactive_kernel():
        found = found_logs()
        if len(found) > 1 and not is_search:
            if segment is not None:
                raise InputError("segment: it applies to one log, and several are named. Leave it out, or name one.")
            return StaticLog(_compared([in_memory.get(path, path) for path in found], metric, direction))
        results = read(found[0], metric=metric, direction=direction, segment=segment)
        if is_search and found[0] == files.EXAMPLE:
            results.name = f"No log was found under {given[0]}, so this is {results.name}"
        return StaticLog(results)
    from autoresearch_nb.frontends.notebook.explorer import Explorer

    if not is_search:
        found_logs()  # a wrong path is an error of the call, and not a message in the picker
    if earlier := _explorers.get(tuple(given)):  # the cell is run again, and its old picker is out of reach
        earlier.follow.value = False
    choices = {"select_all": not is_search, "metric": metric, "direction": _direction(direction), "segment": segment}
    explorer = _explorers[tuple(given)] = Explorer(found_logs, read, given[0] if is_search else Path.cwd(), **choices)
    explorer.follow.value = bool(follow)
    return explorer


def open_results(
    source: LogSource,
    *,
    metric: str | None = None,
    direction: str | None = None,
    segment: int | str | None = None,
    noise: float | None = None,
) -> Results:
    """As `read_results`, for a caller that shows the notes itself."""
    if metric is not None and not isinstance(metric, str):
        raise InputError(f"metric: {metric!r} is not text. Give the name of a column.")
    if noise is not None and not (isinstance(noise, Real) and 0 <= noise < math.inf):
        raise InputError(f"noise: {noise!r} is not a number from 0. Give the standard deviation of one reading.")
    way, path, of_rounds = _direction(direction), None, False
    if isinstance(source, Results) and source.path is None:
        source = source.frame
    if files.is_in_memory(source):
        name = _label(source)
        raw, passed_over = files.open_in_memory(source, name), list[str]()
    else:
        path, passed_over = _one_log(_path(source))
        name = finding.short_names([path])[0]
        is_run = journal.is_run_folder(path)
        of_rounds = is_run and not (path / files.LEDGER).is_file()
        run = segment if isinstance(segment, str) else None
        raw = _rounds(path) if of_rounds else files.open_log(path / files.LEDGER if is_run else path, run)
    log = (
        tidy(raw, name, metric or None, way)
        if isinstance(raw, RawLog)
        else tidy_histories(raw, name, metric or None, way)
    )
    if passed_over:
        log.notes.append(f"The folder also holds {short_list(passed_over)}.")
    results = Results(log, path, name, noise=noise, of_rounds=of_rounds)
    return results if segment is None else results.segment(segment)


def _one_log(path: Path) -> tuple[Path, list[str]]:
    """What a path stands for, and the names of the other logs there."""
    if not _is_plain_folder(path):
        return path, []
    every = finding.find_logs(path)
    found = _meant(path, every)
    own = found[0] if len(found) == 1 else finding.own_log(path)
    if own is None or (own not in found and any(map(finding.is_of_loop, found))):
        choices = short_list(finding.short_names(found, path))
        raise InputError(f"{path} holds several logs: {choices}. Name one, or use compare.")
    return own, finding.short_names([each for each in every if each != own], path)


def _readable_first(found: list[Path]) -> list[Path]:
    """What is shown first must open. If nothing does, that is the example."""
    for at, path in enumerate(found[:10]):
        with contextlib.suppress(InputError):
            open_results(path)
            return [path, *found[:at], *found[at + 1 :]]
    return [files.EXAMPLE, *found]


def _rounds(folder: Path) -> RawLog:
    from autoresearch_nb.frontends.launch import open_run

    driver = open_run(folder).driver
    rounds = driver.report().ledgers.get("rounds")
    if rounds is None:
        name = driver.workflow.name
        raise InputError(f"The {name} run in {folder} has no scores or attempts to show. Open it with load.")
    settings = LogSettings("lower" if driver.workflow.is_lower_better else "higher", "score")
    # No round is undone, so each is a keep.
    return RawLog(rounds.assign(status="keep").set_axis(range(2, len(rounds) + 2)), {0: settings})


def _direction(direction: Any) -> Direction | None:
    way = direction_in(direction) if isinstance(direction, str) else None
    if direction not in (None, "") and way is None:
        raise InputError(f'direction: {direction!r} is not a direction. Use "higher" or "lower".')
    return way


def _is_pathless(source: Any) -> bool:
    return files.is_in_memory(source) or (isinstance(source, Results) and source.path is None)


def _label(source: Any, position: int | None = None) -> str:
    kind = (
        "DataFrame"
        if isinstance(source, pd.DataFrame | pd.Series | Results)
        else getattr(source, "study_name", "DataFrame")
    )
    return kind if position in (None, 1) else f"{kind} {position}"


def _path(source: Any) -> Path:
    named = getattr(source, "path", source)
    if isinstance(named, str):  # as Optuna and MLflow are told where their stores are
        named = re.sub(r"^(?:sqlite:///|file://(?:/(?=\w:))?|file:(?=\.))", "", named)
        if re.match(r"[\w+]{2,}://", named):
            raise InputError(
                "That is a server's address, and only files are read. Fetch the runs as a DataFrame, and give it."
            )
    if named is None and source is not None:
        raise InputError("The run has no folder yet, and so nothing to read. Answer its first questions.")
    if not isinstance(named, str | os.PathLike) or not str(named).strip() or "\0" in str(named):
        problem = f"{named!r} is not a path" if isinstance(named, str) else f"A {type(named).__name__} is not a path"
        raise InputError(f"{problem}. Give one log, folder or DataFrame; compare takes several.")
    path = Path(os.path.abspath(find(named, "log")))  # noqa: PTH100 (a link keeps its own name)
    return path.parent if path.name == journal.NAME and journal.is_run_folder(path.parent) else path


def _is_plain_folder(path: Path) -> bool:
    return path.is_dir() and not journal.is_run_folder(path) and not stores.is_store(path)


def _holds_paths(source: Any) -> bool:
    return isinstance(source, pd.Series) and source.dtype.kind == "O"


def _sources(paths: Any) -> list[Any]:
    is_one = isinstance(paths, str | bytes | pd.DataFrame) or (files.is_in_memory(paths) and not _holds_paths(paths))
    sources = list(paths) if isinstance(paths, Iterable) and not is_one else [paths]
    if not sources:
        raise InputError("The list of logs is empty. Give at least one log file or run folder.")
    return sources


def _meant(folder: Path, found: list[Path]) -> list[Path]:
    """Where there are loops, they are what a folder stands for, and not the curves of their attempts."""
    if not found:
        raise InputError(f"No log or run was found at {folder}. Give the path of a log, or of a tool's store.")
    found = list(filter(finding.is_of_loop, found)) or found
    # version_2 comes before version_10.
    return sorted(found, key=lambda path: [re.sub(r"\d+", lambda run: run[0].zfill(20), part) for part in path.parts])


def _expanded(path: Path) -> list[Path]:
    """The logs that a folder or a pattern stands for."""
    if _is_plain_folder(path):
        return _meant(path, finding.find_logs(path))
    matches = [path] if os.path.lexists(path) else sorted(map(Path, glob.glob(str(path), recursive=True)))  # noqa: PTH207
    return matches or _meant(path, [])


def _compared(paths: Any, metric: str | None, direction: str | None) -> Comparison:
    def opened(source: LogSource) -> Results:
        if not isinstance(source, Results):
            return open_results(source, metric=metric, direction=direction)
        if metric or direction:
            mend = "Give metric and direction to read_results, not to compare."
            raise InputError(f"{source.name} is read already. {mend}")
        return source

    if isinstance(paths, Mapping):
        return Comparison({str(name): opened(paths[name]) for name in _sources(paths)})
    sources = _sources(paths)
    logs: list[Results] = []
    unread: list[InputError] = []
    for source in sources:
        if isinstance(source, Results) or files.is_in_memory(source):
            logs.append(opened(source))
            continue
        path = _path(source)
        is_tuning = len(sources) == 1 and path.is_dir() and ray_tune.is_experiment(path)
        for each in ray_tune.trials_in(path) if is_tuning else _expanded(path):
            try:
                logs.append(opened(each))
            except InputError as error:  # among a tool's many folders, some are of runs that never began
                if not (is_tuning or _is_plain_folder(path)) or finding.is_of_loop(each):
                    raise
                unread.append(error)
    if not logs:
        raise unread[0]
    if len(logs) == 1 and logs[0].kind != "attempts" and len(numbers := logs[0].segments["segment"]) > 1:
        logs = [logs[0].segment(number) for number in numbers]  # the studies of one store
    on_disk = [log.path for log in logs if log.path]
    short = dict(zip(on_disk, finding.short_names(on_disk), strict=True))
    named: dict[str, Results] = {}
    for log in logs:
        # The rest of its own name is such as ", segment 2".
        name = short[log.path] + log.name.removeprefix(finding.short_names([log.path])[0]) if log.path else log.name
        named[f"{name} ({len(named) + 1})" if name in named else name] = log
    return Comparison(named, list(map(str, unread)))
