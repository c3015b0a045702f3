"""Reading, comparing and exploring the logs of any tool's loop, search or training, and the scores of our own runs."""

from __future__ import annotations

import contextlib
import json
import math
import os
import warnings
from collections.abc import Iterable, Mapping
from numbers import Real
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

import pandas as pd

from autoresearch_nb._util.errors import InputError
from autoresearch_nb._util.ipython import is_interactive_kernel
from autoresearch_nb._util.paths import default_repo
from autoresearch_nb.engine import journal
from autoresearch_nb.frontends.html.log_pages import Comparison, Results, StaticLog
from autoresearch_nb.frontends.log_sources import (
    expanded,
    is_pathless,
    is_plain_folder,
    label_of,
    listed,
    one_log,
    path_of,
)
from autoresearch_nb.trajectories import files, finding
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
    `segment` picks one part of the log, such as a study, by its number or its name.
    """
    results = open_results(path, metric=metric, direction=direction, segment=segment, noise=noise)
    if results.problems:
        warnings.warn(f"{results.name}: {' '.join(results.problems)}", stacklevel=2)
    return results


def compare(
    paths: LogSource | Iterable[LogSource] | Mapping[str, LogSource],
    metric: str | None = None,
    direction: str | None = None,
    *,
    model: str | None = None,
    replies: Mapping[str, Any] | None = None,
) -> Comparison:
    """Several logs or runs side by side, with a summary and one chart.

    `paths` is a list, a mapping from names to logs, a pattern such as "runs/*.tsv", or a folder. `metric` and
    `direction` are as for `read_results`.

    Probes are compared by what they say, in `changes`. For them, `model` and `replies` are as for `find_conflicts`.
    """
    logs, unread = _opened(paths, metric, direction)
    comparison = comparison_of(logs, model, replies)
    comparison.unread = unread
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

    `follow` draws again whenever the log grows. `metric`, `direction` and `segment` are as for `read_results`.
    """
    sources = listed(default_repo() if folder_or_paths is None else folder_or_paths)
    # The picker knows each log by a path, so what has none is given a name to stand for one.
    given = [Path(label_of(each, at)) if is_pathless(each) else path_of(each) for at, each in enumerate(sources, 1)]
    in_memory = {path: each for path, each in zip(given, sources, strict=True) if is_pathless(each)}
    is_search = len(given) == 1 and not in_memory and is_plain_folder(given[0])

    def found_logs() -> list[Path]:
        if is_search:
            return _readable_first(finding.find_logs(given[0]))
        return list(dict.fromkeys(log for path in given for log in ([path] if path in in_memory else expanded(path))))

    def read(path: Path, **choices: Any) -> Results:
        return open_results(in_memory.get(path, path), **choices)

    if not is_interactive_kernel():
        found = found_logs()
        if len(found) > 1 and not is_search:
            if segment is not None:
                raise InputError("segment: it applies to one log, and several are named. Leave it out, or name one.")
            logs, _ = _opened([in_memory.get(path, path) for path in found], metric, direction)
            return StaticLog(comparison_of(logs))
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
        name = label_of(source)
        raw, passed_over = files.open_in_memory(source, name), list[str]()
    else:
        path, passed_over = one_log(path_of(source))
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


def comparison_of(
    logs: Mapping[str, Results], model: str | None = None, replies: Mapping[str, Any] | None = None
) -> Comparison:
    folders = [log.path for log in logs.values() if log.path and journal.is_run_folder(log.path)]
    if len(logs) > 1 and [journal.read_header(each).get("workflow") for each in folders] == ["probe"] * len(logs):
        from autoresearch_nb.frontends.probe_comparison import ProbeComparison
        from autoresearch_nb.models.standalone import model_named

        return ProbeComparison(logs, model_named(model, replies), replies or {})
    if model not in (None, "", "none") or replies is not None:
        raise InputError("model: it only compares two or more probes. Leave it out.")
    return Comparison(logs)


def as_dict(comparison: Comparison) -> dict[str, Any]:
    changes = getattr(comparison, "changes", None)
    tables = (
        {"summary": comparison.summary()} if changes is None else {"summary": comparison.table(), "changes": changes}
    )
    return {name: json.loads(table.to_json(orient="records")) for name, table in tables.items()} | {
        "notes": comparison.notes
    }


def _opened(paths: Any, metric: str | None, direction: str | None) -> tuple[dict[str, Results], list[str]]:
    """The logs by their names, and why others that were found could not be read."""

    def opened(source: LogSource) -> Results:
        if not isinstance(source, Results):
            return open_results(source, metric=metric, direction=direction)
        if metric or direction:
            mend = "Give metric and direction to read_results, not to compare."
            raise InputError(f"{source.name} is read already. {mend}")
        return source

    if isinstance(paths, Mapping):
        return {str(name): opened(paths[name]) for name in listed(paths)}, []
    sources = listed(paths)
    logs: list[Results] = []
    unread: list[InputError] = []
    for source in sources:
        if isinstance(source, Results) or files.is_in_memory(source):
            logs.append(opened(source))
            continue
        path = path_of(source)
        is_tuning = len(sources) == 1 and path.is_dir() and ray_tune.is_experiment(path)
        for each in ray_tune.trials_in(path) if is_tuning else expanded(path):
            try:
                logs.append(opened(each))
            except InputError as error:  # among a tool's many folders, some are of runs that never began
                if not (is_tuning or is_plain_folder(path)) or finding.is_of_loop(each):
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
    return named, list(map(str, unread))
