"""Optuna's studies: from a database, a journal, or the table that `trials_dataframe` gives."""

import subprocess
import sys
from pathlib import Path
from typing import Any

import pandas as pd

from autoresearch_nb._util.delimited import column_name
from autoresearch_nb.trajectories.readers.history import History, settings_text, starting, table_of
from autoresearch_nb.trajectories.readers.private_copy import read_by

JOURNAL = r'\s*\{\s*"op_code"\s*:'
_UPGRADE = """
import optuna, sys
optuna.storages.RDBStorage(sys.argv[1], skip_compatibility_check=True, skip_table_creation=True).upgrade()
"""


def is_study(source: object) -> bool:
    return hasattr(source, "trials_dataframe") and hasattr(source, "study_name")


def read_database(copy: Path) -> list[History]:
    from optuna.storages import RDBStorage

    storage = RDBStorage(f"sqlite:///{copy}", skip_compatibility_check=True, skip_table_creation=True)
    try:
        if storage.get_current_version() != storage.get_head_version():
            # In a process of its own, as the upgrade takes over the logging of the one that it runs in.
            command = [sys.executable, "-P", "-c", _UPGRADE, storage.url]
            if (done := subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True)).returncode:
                raise RuntimeError(done.stderr.decode(errors="replace").strip().rpartition("\n")[2])
        return _studies(storage)
    finally:
        storage.remove_session()
        storage.engine.dispose()


def read_journal(path: Path, text: str) -> list[History]:
    from optuna.storages.journal import JournalFileBackend, JournalStorage

    *lines, rest = text.split("\n")
    is_torn = bool(rest.strip()) and not rest.rstrip().endswith("}")
    with read_by("Optuna", path) as folder:
        whole = (line for line in (lines if is_torn else [*lines, rest]) if line.strip())
        (folder / "copy.log").write_bytes("".join(f"{line}\n" for line in whole).encode())
        studies = _studies(JournalStorage(JournalFileBackend(str(folder / "copy.log"))))
    for study in studies if is_torn else ():
        study.skipped[len(lines) + 1] = "half written"
    return studies


def _studies(storage: Any) -> list[History]:
    import optuna

    names = [study.study_name for study in storage.get_all_studies()]
    return [read_study(optuna.load_study(study_name=name, storage=storage)) for name in names]


def read_study(study: Any) -> History:
    directions = study.directions
    unnamed = ["value"] if len(directions) == 1 else [f"values_{at}" for at in range(len(directions))]
    objectives = [column_name(name) for name in study.metric_names or unnamed]
    trials = study.get_trials(deepcopy=False)
    records = [
        {
            "number": trial.number,
            **dict(zip(objectives, trial.values or [float("nan")] * len(objectives), strict=False)),
            "datetime_start": trial.datetime_start,
            "duration": trial.duration,
            **{f"params_{name}": value for name, value in trial.params.items()},
            **{f"user_attrs_{name}": value for name, value in trial.user_attrs.items()},
        }
        for trial in trials
    ]
    frame = table_of(records) if records else pd.DataFrame(columns=["number", *objectives], dtype=float)
    return History(
        "trials",
        frame,
        "number",
        {
            name: "higher" if way.name == "MAXIMIZE" else "lower"
            for name, way in zip(objectives, directions, strict=True)
        },
        states=[_state(trial) for trial in trials],
        descriptions=settings_text(frame, ("params_",)),
        title=study.study_name,
    )


def _state(trial: Any) -> str:
    """Optuna's own best is never a trial that broke a constraint."""
    excesses = [*(trial.system_attrs.get("constraints") or ()), *getattr(trial, "constraints", {}).values()]
    return "infeasible" if trial.state.name == "COMPLETE" and any(each > 0 for each in excesses) else trial.state.name


def from_export(frame: pd.DataFrame) -> History | None:
    """It does not say which way is better."""
    objectives = [name for name in starting(frame, "value") if name.partition("_")[0] in ("value", "values")]
    is_export = "datetime_start" in frame or starting(frame, "params_") or {"number", "state"} <= set(frame.columns)
    if not objectives or not is_export or not {"number", "state"} & set(frame.columns):
        return None
    counter = "number" if "number" in frame and frame["number"].dtype.kind == "f" else None
    notes = []
    if counter and frame[counter].is_unique and not frame[counter].is_monotonic_increasing:
        frame = frame.sort_values(counter)
        notes.append("The rows were not in the order of `number`, and are sorted by it.")
    states = list(frame["state"].fillna("").astype(str).str.removeprefix("TrialState.")) if "state" in frame else None
    descriptions = settings_text(frame, ("params_",))
    return History("trials", frame, counter, dict.fromkeys(objectives), set(), states, descriptions, notes=notes)
