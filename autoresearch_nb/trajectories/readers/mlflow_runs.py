"""MLflow's runs: from a folder such as mlruns, a database, or a table exported from its page or by `search_runs`."""

import contextlib
import logging
import os
import re
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from autoresearch_nb._util.confinement import check_inside
from autoresearch_nb._util.errors import InputError
from autoresearch_nb._util.text import counted
from autoresearch_nb.trajectories.formatting import short_list
from autoresearch_nb.trajectories.ordering import time_order
from autoresearch_nb.trajectories.readers.history import (
    History,
    curve_of,
    is_run_state,
    settings_text,
    starting,
    table_of,
)
from autoresearch_nb.trajectories.readers.private_copy import read_by, require
from autoresearch_nb.trajectories.vocabulary import named

META = "meta.yaml"
_PARTS = ("metrics", "params", "tags")
_PREFIXES = ("params.", "tags.")


def _entry(folder: Path, key: str) -> str:
    """The first word under a key of its meta.yaml, without the cost of importing MLflow."""
    with contextlib.suppress(OSError):
        if (folder / META).is_file():
            with (folder / META).open("rb") as file:
                found = re.search(rf"(?m)^{key}:\W*(\w+)", file.read(4096).decode(errors="replace"))
                return found[1] if found else ""
    return ""


def level_of(folder: Path) -> int | None:
    """0 for a store, 1 for one of its experiments, and 2 for a run."""
    if _entry(folder, "experiment_id"):
        return 2 if _entry(folder, "run_(?:uu)?id") else 1 if _entry(folder, "artifact_location") else None
    with contextlib.suppress(OSError):
        numbered = (each for each in folder.iterdir() if each.name.isdecimal())
        return 0 if any(_entry(each, "artifact_location") for each in numbered) else None
    return None


@contextlib.contextmanager
def _quiet_mlflow(path: Path) -> Iterator[None]:
    """It reports no usage of ours, and tells of no migration, which is only the copy's."""
    require("mlflow", "mlflow", "mlflow-skinny>=3", path)
    switches = {"MLFLOW_DISABLE_TELEMETRY": "true", "MLFLOW_ALLOW_FILE_STORE": "true"}
    before, silenced = {name: os.environ.get(name) for name in switches}, logging.root.manager.disable
    os.environ.update(switches)
    logging.disable(logging.WARNING)
    try:
        yield
    finally:
        logging.disable(silenced)
        for name, value in before.items():
            os.environ.pop(name, None)
            os.environ.update({} if value is None else {name: value})


def read_folder(folder: Path, level: int, run: str | None) -> list[History]:
    with _quiet_mlflow(folder), read_by("MLflow", folder) as copy:
        from mlflow.store.tracking.file_store import FileStore

        experiments = sorted(folder.glob("[!.]*/")) if level == 0 else [folder if level == 1 else folder.parent]
        found = []
        for experiment in experiments:
            inner = (
                each for each in sorted(experiment.glob("*")) if (each / META).is_file() or (each / "metrics").is_dir()
            )
            found += _copy_experiment(experiment, [folder] if level == 2 else list(inner), copy)
        store = FileStore(str(copy))
        histories = _histories(store, found[0] if level == 2 and found else run)
        listed = {each.info.run_id for experiment in _experiments(store) for each in _runs(store, experiment)}
    if lost := [name[:8] for name in found if name not in listed]:
        note = (
            f"MLflow passes over {counted(len(lost), 'run')} whose {META} is missing or misplaced: {short_list(lost)}."
        )
        for history in histories:
            history.notes.append(note)
    return histories


def _copy_experiment(experiment: Path, runs: list[Path], store: Path) -> list[str]:
    """Without its artifacts, and with the empty folders that git drops. Returns the runs' ids."""

    def copy(file: Path, target: Path) -> None:
        check_inside(file)
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, target)

    # MLflow goes by folders' names, which a user may have changed in taking one out of its store.
    number = next(filter(None, (_entry(each, "experiment_id") for each in (experiment, *runs))), "")
    if not number or experiment.name == "models":
        return []
    if (experiment / META).is_file():
        copy(experiment / META, store / number / META)
    else:
        (store / number).mkdir(exist_ok=True)
        entries = f"artifact_location: ''\nexperiment_id: '{number}'\nlifecycle_stage: active\nname: '{number}'\n"
        (store / number / META).write_text(entries, encoding="utf-8")
    names = [_entry(run, "run_(?:uu)?id") or run.name for run in runs]
    for run, target in zip(runs, (store / number / name for name in names), strict=True):
        for file in (run / META, *(file for part in _PARTS for file in (run / part).rglob("*"))):
            if file.is_file() and file.stat().st_size and not file.name.startswith("."):
                copy(file, target / file.relative_to(run))
        for part in (*_PARTS, "artifacts"):
            (target / part).mkdir(parents=True, exist_ok=True)
    return names


def read_database(path: Path, copy: Path, run: str | None) -> list[History]:
    with _quiet_mlflow(path):
        import sqlalchemy
        from mlflow.store.db import utils
        from mlflow.store.tracking.sqlalchemy_store import SqlAlchemyStore

        address = f"sqlite:///{copy}"
        engine = sqlalchemy.create_engine(address, poolclass=sqlalchemy.NullPool)
        if utils._get_schema_version(engine) != utils._get_latest_schema_revision():
            utils._upgrade_db(engine)  # as `mlflow db upgrade` does
        store = SqlAlchemyStore(address, str(copy.parent))
        try:
            return _histories(store, run)
        finally:
            store.engine.dispose()


def _pages(search: Callable[..., Any]) -> Iterator[Any]:
    yield from (page := search(page_token=None))
    while page.token:
        yield from (page := search(page_token=page.token))


def _experiments(store: Any) -> list[Any]:
    from mlflow.entities import ViewType

    return list(_pages(lambda **page: store.search_experiments(ViewType.ALL, **page)))


def _runs(store: Any, experiment: Any) -> list[Any]:
    from mlflow.entities import ViewType

    runs = _pages(lambda **page: store.search_runs([experiment.experiment_id], "", ViewType.ALL, 10_000, **page))
    return sorted(runs, key=lambda run: run.info.start_time or 0)


def _histories(store: Any, wanted: str | None) -> list[History]:
    """Each experiment's runs, the one that was used last at the end. Or the curve of the run that is `wanted`."""
    experiments = [(each, runs) for each in _experiments(store) if (runs := _runs(store, each))]
    experiments.sort(key=lambda entry: entry[1][-1].info.start_time or 0)
    if wanted and all(experiment.name != wanted for experiment, _ in experiments):
        meant = [run for _, runs in experiments for run in runs if wanted in (run.info.run_id, run.info.run_name)]
        if len(meant) > 1:
            ids = short_list(run.info.run_id for run in meant)
            raise InputError(f"segment: {len(meant)} runs are called {wanted!r}. Give the id of one: {ids}.")
        if meant:
            return [_curve(store, meant[0], wanted)]
    histories, deleted = [], 0
    for experiment, every_run in experiments:
        runs = [run for run in every_run if experiment.lifecycle_stage == run.info.lifecycle_stage == "active"]
        deleted += len(every_run) - len(runs)
        curve = _curve(store, runs[0], experiment.name) if len(runs) == 1 else None
        if curve and curve.counter and curve.frame["step"].nunique() > 1:
            histories.append(curve)
        elif runs:
            histories.append(_trials(runs, experiment.name))
    for history in histories if deleted else ():
        history.notes.append(f"Left out, as deleted in MLflow: {counted(deleted, 'run')}.")
    return histories


def _curve(store: Any, run: Any, title: str) -> History:
    points = [point for name in run.data.metrics for point in store.get_metric_history(run.info.run_id, name)]
    points.sort(key=lambda point: (point.timestamp, point.step))
    notes = [] if run.info.status == "FINISHED" else [f"The run's status is {run.info.status}."]
    return curve_of(((point.step, point.key, point.value) for point in points), title=title, notes=notes)


def _trials(runs: list[Any], title: str) -> History:
    def setting(text: str) -> str | float:
        return float(text) if re.fullmatch(r"-?\d+(\.\d+)?(e-\d+)?", text) else text

    records = [
        {
            "run_id": run.info.run_id,
            "start_time": pd.Timestamp(run.info.start_time or 0, unit="ms", tz="UTC"),
            **dict(sorted(run.data.metrics.items())),
            **{f"params.{name}": setting(text) for name, text in sorted(run.data.params.items())},
        }
        for run in runs
    ]
    frame = table_of(records)
    descriptions = settings_text(frame, ("params.",), [run.info.run_name for run in runs])
    states = [run.info.status for run in runs]
    return History("trials", frame, None, {}, set(starting(frame, "params.")), states, descriptions, title)


def from_export(frame: pd.DataFrame) -> list[History] | None:
    """A table of runs with their states, as other trackers export too. It has the newest first."""
    state = next((name for name in ("status", "state") if name in frame), None)
    started, metrics = named(frame, "time")[:1], starting(frame, "metrics.")
    has_states = (
        state is not None and frame[state].count() > 0 and all(map(is_run_state, frame[state].dropna().unique()))
    )
    is_tracked = {"start_time", "created"} & set(started) and has_states
    if not (is_tracked or (metrics and ("run_id" in frame or starting(frame, *_PREFIXES) or started or has_states))):
        return None
    notes = []
    order = time_order(frame[started[0]]) if started else None
    if order is None:
        frame = frame.iloc[::-1]
        notes.append("No column tells when each run started, so the last row is taken for the first, as MLflow has it.")
    elif not order.equals(frame.index):
        frame = frame.loc[order]
        notes.append(f"The runs were not listed oldest first, and are put in the order of `{started[0]}`.")
    own = {"duration", "runtime", "end_time", "experiment_id", *started, *starting(frame, *_PREFIXES)}
    name = next((name for name in ("tags.mlflow.runname", "run_name", "name") if name in frame), None)
    histories = []
    is_mixed = "experiment_id" in frame and frame["experiment_id"].nunique() > 1
    for title, rows in frame.groupby("experiment_id", sort=False, dropna=False) if is_mixed else [("", frame)]:
        history = History("trials", rows, not_metrics=set(frame.columns) - set(metrics) if metrics else own)
        history.states = list(rows[state].fillna("").astype(str)) if state and has_states else None
        history.descriptions = settings_text(rows, ("params.",), rows[name] if name else ())
        history.title, history.notes = str(title), list(notes)
        histories.append(history)
    return histories
