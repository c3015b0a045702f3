"""Ray Tune's results. Ray's own reader unpickles them, which can run any code, so only their JSON and CSV is read."""

import contextlib
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pandas as pd

from autoresearch_nb._util.delimited import column_name
from autoresearch_nb._util.errors import InputError
from autoresearch_nb.trajectories.readers.history import History, json_object, settings_text, starting, table_of
from autoresearch_nb.trajectories.readers.raw_log import RawLog
from autoresearch_nb.trajectories.vocabulary import words

_SETTINGS = ("config/", "config.", "config_")


def results_of(trial: Path) -> Path | None:
    """None if the folder is no trial's."""
    # The CSV lacks whatever the first result did not have.
    files = [trial / name for name in ("result.json", "progress.csv") if (trial / name).is_file()]
    return files[0] if files and (trial / "params.json").is_file() else None


def is_experiment(folder: Path) -> bool:
    return any(folder.glob("experiment_state-*.json")) and bool(trials_in(folder))


def trials_in(folder: Path) -> list[Path]:
    return sorted(file.parent for file in folder.glob("*/params.json"))


def read_experiment(folder: Path, read: Callable[[Path], RawLog]) -> History:
    """A row for each trial, with its last result, which is what Ray ranks by."""
    metric, endings = _state(folder)
    records, states, notes = [], [], []
    for trial in trials_in(folder):
        last: dict[Any, Any] = {}
        if (file := results_of(trial)) and file.stat().st_size:
            try:
                raw = read(file)
                last = next(iter(raw.frame.tail(1).to_dict("records")), {})
                notes += [f"{trial.name}/{file.name} has lines that cannot be read."] if raw.skipped else []
            except InputError as error:
                notes.append(str(error))
        settings = pd.json_normalize(json_object(trial / "params.json"), sep="/").to_dict("records")
        last = {name: value for name, value in last.items() if not name.startswith(_SETTINGS)}
        records.append({**last, **{f"config/{name}": value for each in settings for name, value in each.items()}})
        records[-1]["logdir"] = trial.name
        states.append(endings.get(trial.name) or ("ERROR" if (trial / "error.txt").exists() else "TERMINATED"))
    frame = table_of(records).assign(state=states)
    # A search algorithm's ids are random, so the folders' names need not be in order.
    if {"timestamp", "time_total_s"} <= set(frame.columns):
        started = pd.to_numeric(frame["timestamp"], errors="coerce") - pd.to_numeric(
            frame["time_total_s"], errors="coerce"
        )
        is_numbered = frame["logdir"].str.contains(r"_[0-9a-f]{5}_\d{5}(?:_|$)").all()
        frame = frame if is_numbered else frame.loc[started.sort_values(kind="stable").index]
    history = _trials(frame.drop(columns="state"))
    history.states, history.notes = list(frame["state"]), notes
    history.objectives = dict.fromkeys([name for name in (metric, metric.replace("/", "_")) if name in frame][:1])
    return history


def _state(folder: Path) -> tuple[str, dict[str, str]]:
    """The metric that was tuned, and how each trial ended. Its layout is Ray's own affair, and may be another."""
    metric, endings = "", {}
    for file in sorted(folder.glob("experiment_state-*.json")):
        with contextlib.suppress(InputError, LookupError, TypeError, ValueError, AttributeError):
            state = json_object(file)
            metric = column_name(state["runner_data"].get("_metric") or metric)
            for entry in state.get("trial_data") or state["checkpoints"]:
                trial = json.loads(entry if isinstance(entry, str) else entry[0])
                endings[trial["relative_logdir"]] = trial["status"]
    return metric, endings


def _not_metrics(frame: pd.DataFrame) -> set[str]:
    return {*starting(frame, *_SETTINGS, "perf/", "perf_", "timers/", "timers_"), *words("ray_columns")}


def _trials(frame: pd.DataFrame) -> History:
    return History("trials", frame, not_metrics=_not_metrics(frame), descriptions=settings_text(frame, _SETTINGS))


def from_table(frame: pd.DataFrame) -> list[History] | None:
    """One trial's progress, several trials', or a row for each as `get_dataframe` gives."""
    ids = frame["trial_id"] if "trial_id" in frame else pd.Series("", index=frame.index)
    has_steps = "training_iteration" in frame and frame["training_iteration"].dtype.kind in "fi"
    if (
        ids.is_unique
        and (len(frame) > 1 or "logdir" in frame)
        and "trial_id" in frame
        and (has_steps or starting(frame, "config/"))
    ):
        history = _trials(frame)
        history.notes.append("The table does not say which trials failed, so all count. The experiment's folder does.")
        return [history]
    if not has_steps:
        return None
    is_one = ids.nunique() < 2
    return [
        History("curve", rows, "training_iteration", {}, _not_metrics(frame), title="" if is_one else str(name))
        for name, rows in frame.groupby(ids, sort=False, dropna=False)
    ]
