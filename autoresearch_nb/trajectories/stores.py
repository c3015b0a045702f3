"""The folders and databases in which tools keep their results, and the reader for each."""

import contextlib
from collections.abc import Callable
from pathlib import Path

from autoresearch_nb._util.confinement import check_inside
from autoresearch_nb._util.errors import InputError
from autoresearch_nb.trajectories.readers import (
    mlflow_runs,
    openevolve,
    optuna_studies,
    private_copy,
    ray_tune,
    tensorboard_events,
)
from autoresearch_nb.trajectories.readers.history import History
from autoresearch_nb.trajectories.readers.raw_log import RawLog


def is_store(folder: Path) -> bool:
    """Whether the folder is one log, with all that is in it."""
    is_evolved = bool(openevolve.checkpoints_in(folder))
    return is_evolved or mlflow_runs.level_of(folder) is not None or ray_tune.is_experiment(folder)


def is_database(path: Path) -> bool:
    with contextlib.suppress(OSError):
        if path.is_file():  # a pipe would lose what is read
            with path.open("rb") as file:
                return file.read(len(private_copy.SQLITE)) == private_copy.SQLITE
    return False


def read_store(path: Path, run: str | None, read: Callable[[Path], RawLog]) -> list[History] | None:
    """None for a file of text. `run` may name one of MLflow's, and `read` opens a table."""
    check_inside(path)
    if path.is_dir():
        if openevolve.checkpoints_in(path):
            return openevolve.read_checkpoints(path)
        if (level := mlflow_runs.level_of(path)) is not None:
            return mlflow_runs.read_folder(path, level, run)
        if ray_tune.is_experiment(path):
            return [ray_tune.read_experiment(path, read)]
        return [tensorboard_events.read_events(path)] if tensorboard_events.event_files(path) else None
    if tensorboard_events.is_event_file(path.name) and path.suffix not in (".csv", ".json") and path.is_file():
        return [tensorboard_events.read_events(path)]
    if is_database(path):
        return _read_database(path, run)
    if path.suffix in (".pkl", ".pickle"):
        raise InputError(f"{path} is a pickle, which can run any code, and is not opened. Give its folder, or a table.")
    is_index = path.name in ("metadata.json", mlflow_runs.META) or path.match("experiment_state-*.json")
    return read_store(path.parent, run, read) if is_index and is_store(path.parent) else None


def _read_database(path: Path, run: str | None) -> list[History]:
    with private_copy.read_by("SQLite", path) as folder:
        copy = private_copy.copy_database(path, folder)
        tool = private_copy.tool_of(copy, is_copy=True)
        if tool is None:
            mend = "Read its table with pandas, and give the DataFrame."
            raise InputError(f"{path} is a database of neither Optuna nor MLflow. {mend}")
        with private_copy.read_by(tool, path):
            return (
                optuna_studies.read_database(copy) if tool == "Optuna" else mlflow_runs.read_database(path, copy, run)
            )
