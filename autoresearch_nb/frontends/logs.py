"""Reading, comparing and exploring the logs of any tool's loop, and the scores of our own runs."""

from __future__ import annotations

import contextlib
import glob
import json
import math
import os
import warnings
from collections.abc import Iterable, Mapping
from numbers import Real
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from autoresearch_nb._util.errors import InputError
from autoresearch_nb._util.ipython import is_interactive_kernel
from autoresearch_nb._util.paths import default_repo, find
from autoresearch_nb.engine import journal
from autoresearch_nb.frontends.html.log_pages import Comparison, Results, StaticLog
from autoresearch_nb.trajectories import files
from autoresearch_nb.trajectories.formatting import short_list
from autoresearch_nb.trajectories.readers.raw_log import LogSettings, RawLog
from autoresearch_nb.trajectories.tidy import tidy
from autoresearch_nb.trajectories.vocabulary import Direction, direction_in

if TYPE_CHECKING:
    from autoresearch_nb.frontends.notebook.explorer import Explorer


class HasPath(Protocol):
    """A run, or a log that has been read."""

    @property
    def path(self) -> Path | None: ...


LogSource = str | os.PathLike[str] | HasPath

_explorers: dict[tuple[Path, ...], Explorer] = {}


def read_results(
    path: LogSource,
    metric: str | None = None,
    direction: str | None = None,
    *,
    segment: int | None = None,
    noise: float | None = None,
) -> Results:
    """A loop's log (TSV, CSV or JSONL), or a run or its folder, as one tidy table with a summary and a plot.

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
    *,
    model: str | None = None,
    replies: Mapping[str, Any] | None = None,
) -> Comparison:
    """Several logs or runs: a list, a mapping from names to them, a pattern such as "runs/*.tsv", or a folder.

    Probes are compared by what they say, in `changes`. For them, `model` and `replies` are as for `find_conflicts`.
    """
    comparison = comparison_of(_opened(paths, metric, direction), model, replies)
    if problems := [f"{name}: {problem}" for name, log in comparison.results.items() for problem in log.problems]:
        warnings.warn(" ".join(problems), stacklevel=2)
    return comparison


def explore_results(
    folder_or_paths: LogSource | Iterable[LogSource] | None = ".",
    metric: str | None = None,
    direction: str | None = None,
    *,
    segment: int | None = None,
    follow: bool = False,
) -> Explorer | StaticLog:
    """A picker for the logs under a folder (None: the project's), or for those that are named.

    Its `shown` is the log or the comparison in view: at first the newest log, or the named ones compared. With nobody
    at the kernel, that is displayed without the controls.
    """
    given = [_path(source) for source in _sources(default_repo() if folder_or_paths is None else folder_or_paths)]
    is_search = len(given) == 1 and _is_plain_folder(given[0])

    def found_logs() -> list[Path]:
        return _readable_first(files.find_logs(given[0])) if is_search else _expanded(given)

    if not is_interactive_kernel():
        found = found_logs()
        if len(found) > 1 and not is_search:
            if segment is not None:
                raise InputError("segment: it applies to one log, and several are named. Leave it out, or name one.")
            return StaticLog(comparison_of(_opened(found, metric, direction)))
        results = open_results(found[0], metric=metric, direction=direction, segment=segment)
        if is_search and found[0] == files.EXAMPLE:
            results.name = f"No log was found under {given[0]}, so this is {results.name}"
        return StaticLog(results)
    from autoresearch_nb.frontends.notebook.explorer import Explorer

    found_logs()  # a wrong path is an error of the call, and not a message in the picker
    if earlier := _explorers.get(tuple(given)):  # the cell is run again, and its old picker is out of reach
        earlier.follow.value = False
    choices = {"select_all": not is_search, "metric": metric, "direction": _direction(direction), "segment": segment}
    explorer = _explorers[tuple(given)] = Explorer(
        found_logs, open_results, given[0] if is_search else Path.cwd(), **choices
    )
    explorer.follow.value = bool(follow)
    return explorer


def open_results(
    source: LogSource,
    *,
    metric: str | None = None,
    direction: str | None = None,
    segment: int | None = None,
    noise: float | None = None,
) -> Results:
    """As `read_results`, for a caller that shows the notes itself."""
    if metric is not None and not isinstance(metric, str):
        raise InputError(f"metric: {metric!r} is not text. Give the name of a column.")
    if noise is not None and not (isinstance(noise, Real) and 0 <= noise < math.inf):
        raise InputError(f"noise: {noise!r} is not a number from 0. Give the standard deviation of one reading.")
    path, way = _path(source), _direction(direction)
    if _is_plain_folder(path):
        path, *more = _expanded([path])
        if more:
            choices = short_list(files.short_names([path, *more], _path(source)))
            raise InputError(f"{_path(source)} holds several logs: {choices}. Name one, or use compare.")
    of_rounds = path.is_dir() and not (path / files.LEDGER).is_file()
    raw = _rounds(path) if of_rounds else files.open_log(path / files.LEDGER if path.is_dir() else path)
    name = files.short_names([path])[0]
    results = Results(tidy(raw, name, metric or None, way), path, name, noise=noise, of_rounds=of_rounds)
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


def _path(source: Any) -> Path:
    named = getattr(source, "path", source)
    if named is None and source is not None:
        raise InputError("The run has no folder yet, and so nothing to read. Answer its first questions.")
    if not isinstance(named, str | os.PathLike) or not str(named).strip() or "\0" in str(named):
        problem = f"{named!r} is not a path" if isinstance(named, str) else f"A {type(named).__name__} is not a path"
        raise InputError(f"{problem}. Give one log file or run folder; compare takes several.")
    path = Path(os.path.abspath(find(named, "log")))  # noqa: PTH100 (a link keeps its own name)
    return path.parent if path.name == journal.NAME and journal.is_run_folder(path.parent) else path


def _is_plain_folder(path: Path) -> bool:
    return path.is_dir() and not journal.is_run_folder(path)


def _sources(paths: Any) -> list[Any]:
    sources = list(paths) if isinstance(paths, Iterable) and not isinstance(paths, str | bytes) else [paths]
    if not sources:
        raise InputError("The list of logs is empty. Give at least one log file or run folder.")
    return sources


def _expanded(paths: list[Path]) -> list[Path]:
    """With each folder and each pattern replaced by the logs that it stands for."""
    found: list[Path] = []
    for path in paths:
        if _is_plain_folder(path):
            matches = sorted(files.find_logs(path))
        else:
            matches = [path] if os.path.lexists(path) else sorted(map(Path, glob.glob(str(path), recursive=True)))  # noqa: PTH207
        if not matches:
            raise InputError(f"No log or run was found at {path}. Give the path of a TSV, CSV or JSONL log.")
        found += matches
    return list(dict.fromkeys(found))


def comparison_of(
    logs: Mapping[str, Results], model: str | None = None, replies: Mapping[str, Any] | None = None
) -> Comparison:
    folders = [log.path for log in logs.values() if journal.is_run_folder(log.path)]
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


def _opened(paths: Any, metric: str | None, direction: str | None) -> dict[str, Results]:
    def opened(source: LogSource) -> Results:
        if not isinstance(source, Results):
            return open_results(source, metric=metric, direction=direction)
        if metric or direction:
            mend = "Give metric and direction to read_results, not to compare."
            raise InputError(f"{source.name} is read already. {mend}")
        return source

    if isinstance(paths, Mapping):
        return {str(name): opened(paths[name]) for name in _sources(paths)}
    groups = ([source] if isinstance(source, Results) else _expanded([_path(source)]) for source in _sources(paths))
    logs = [opened(source) for group in groups for source in group]
    named: dict[str, Results] = {}
    for log, name in zip(logs, files.short_names([log.path for log in logs]), strict=True):
        name += log.name.removeprefix(files.short_names([log.path])[0])  # such as ", segment 2"
        named[f"{name} ({len(named) + 1})" if name in named else name] = log
    return named
