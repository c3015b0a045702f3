"""Finding the logs under a folder, naming them, and telling when one has changed."""

import contextlib
import itertools
import os
import re
import sqlite3
from collections.abc import Iterator, Sequence
from pathlib import Path

from autoresearch_nb._util.delimited import column_name
from autoresearch_nb._util.errors import AutoresearchError
from autoresearch_nb.engine.journal import is_run_folder, read_header
from autoresearch_nb.trajectories import stores
from autoresearch_nb.trajectories.files import EXAMPLE, LEDGER, SUFFIXES
from autoresearch_nb.trajectories.metric_names import is_quality
from autoresearch_nb.trajectories.readers import optuna_studies, private_copy, ray_tune, trainer_state
from autoresearch_nb.trajectories.readers.tensorboard_events import SPLITS, event_files
from autoresearch_nb.trajectories.vocabulary import named

_DATABASES = (".db", ".sqlite", ".sqlite3")
_FOREIGN = ("node_modules", "site-packages", "__pycache__", "vendor", "target", "dist")
_MOST_FOLDERS, _MOST_FILES = 5000, 2000  # a home folder must not hang the search
_SCORED = ("probe", "research", "converge")  # the workflows that have a score for each round


def find_logs(folder: Path) -> list[Path]:
    """The logs and the runs under a folder, the most recently written first."""
    found: list[Path] = []
    queue, looked_at = [folder], 0
    for current in itertools.islice(queue, _MOST_FOLDERS):
        if is_run_folder(current):
            found += [current] if _has_numbers(current) else []
            continue
        try:
            with os.scandir(current) as scan:
                entries = sorted(scan, key=lambda entry: entry.name)
            if any(entry.name == "pyvenv.cfg" for entry in entries):
                continue
            if stores.is_store(current):
                found.append(current)
                continue
            own = own_log(current)
        except OSError:
            continue
        found += [own] if own else []
        for entry in entries:
            path = Path(entry.path)
            if entry.is_dir(follow_symlinks=False):
                is_hidden = entry.name.startswith(".") and not entry.name.startswith(".auto")
                is_part = own and (entry.name.startswith("checkpoint-") or (own == current and entry.name in SPLITS))
                queue += [] if is_hidden or is_part or entry.name in _FOREIGN else [path]
            elif path.suffix.lower() in (*SUFFIXES, *_DATABASES, ".log", ".journal") and looked_at < _MOST_FILES:
                looked_at += 1
                found += [path] if path != own and entry.is_file() and (is_of_loop(path) or _is_of_tool(path)) else []
    return sorted(found, key=lambda path: -change_stamp(path)[0])


def own_log(folder: Path) -> Path | None:
    """What the folder of one training run stands for. Text comes before event files, as it needs no extra."""
    states = folder.glob(f"checkpoint-*/{trainer_state.NAME}")
    latest = sorted(states, key=lambda state: int(re.sub(r"\D", "", state.parent.name) or 0))[-1:]
    for file in (folder / trainer_state.NAME, *latest, ray_tune.results_of(folder), folder / "metrics.csv"):
        if file and file.is_file() and (file.name != "metrics.csv" or _is_of_tool(file)):
            return file
    return folder if event_files(folder) else None


def _has_numbers(run: Path) -> bool:
    if (run / LEDGER).is_file() or (run / "rounds.tsv").is_file():
        return True
    with contextlib.suppress(AutoresearchError):
        return read_header(run).get("workflow") in _SCORED
    return False


def _start(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(8192).replace(b"\0", b"")
    except OSError:
        return b""


def is_of_loop(path: Path) -> bool:
    """Whether it looks like one of our runs, or like a log of keeps and discards."""
    if path.suffix.lower() not in SUFFIXES:
        return is_run_folder(path)
    if re.search(r"(?i)(results|autoresearch|experiments)\.\w+$", path.name):
        return True
    signs = rb'(?im)metric_?direction|bestDirection|[\t,;"](keep|discard)([\t,;"]|\r?$)'
    return re.search(signs, _start(path)) is not None


def _is_of_tool(path: Path) -> bool:
    if path.suffix.lower() in _DATABASES:
        with contextlib.suppress(sqlite3.Error):
            return stores.is_database(path) and private_copy.tool_of(path) is not None
        return False
    line = _start(path).decode("utf-8-sig", "ignore").partition("\n")[0]
    names = {
        column_name(name)
        for name in (re.findall(r'"([^"]+)"\s*:', line) if line[:1] == "{" else re.split(r"[\t,;]", line))
    }
    is_export = {"number", "state"} <= names or (
        {"start_time", "status"} <= names and bool(names & {"run_id", "source_type"})
    )
    is_curve = "training_iteration" in names or (bool(named(names, "step")) and any(map(is_quality, names)))
    return is_export or is_curve or re.match(optuna_studies.JOURNAL, line) is not None


def change_stamp(path: Path) -> tuple[int, int]:
    """Changes when a log grows, or a run goes on."""
    latest = size = 0
    for file in itertools.islice(_files_of(path), 10 * _MOST_FILES):
        with contextlib.suppress(OSError):
            info = file.stat()
            latest, size = max(latest, info.st_mtime_ns), size + info.st_size
    return latest, size


def _files_of(path: Path) -> Iterator[Path]:
    if not os.path.isdir(path):  # noqa: PTH112 - that raises for a folder that is closed to us
        yield from (path, Path(f"{path}-wal"))
    elif is_run_folder(path):
        yield from (each for each in path.glob("*") if each.suffix in SUFFIXES)
    else:
        for folder, inner, names in os.walk(path):
            inner[:] = [name for name in inner if name not in ("artifacts", "params", "tags", "programs", *_FOREIGN)]
            yield from (Path(folder, name) for name in names)


def short_names(paths: Sequence[Path], folder: Path | None = None) -> list[str]:
    """A name for each path: from `folder` if it is inside, and otherwise as much of its end as tells it apart."""

    def name(path: Path) -> str:
        if path == EXAMPLE:
            return "a made-up example"
        if folder and path != folder and path.is_relative_to(folder):
            return path.relative_to(folder).as_posix()
        others = [other.parts for other in paths if other != path]
        ends = (path.parts[-depth:] for depth in range(1, len(path.parts)))
        unique = (end for end in ends if all(end != other[-len(end) :] for other in others))
        return Path(*next(unique, path.parts)).as_posix()

    return [name(path) for path in paths]
