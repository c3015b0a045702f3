"""A loop in MLflow: a run for the whole, with a nested run for each attempt."""

import logging
import os
import re
import shlex
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from autoresearch_nb._util.disk import digest, text_of
from autoresearch_nb.engine.status import Status
from autoresearch_nb.engine.workflow import RunInfo
from autoresearch_nb.project.secrets import redact, redact_diff
from autoresearch_nb.workflows.loop import ledgers
from autoresearch_nb.workflows.loop.records import Trial
from autoresearch_nb.workflows.loop.state import LoopState

DATABASE = "mlflow.db"
"""In the run's folder, unless the user has set a store."""
_LOOP, _ITERATION = "autoresearch.loop", "autoresearch.iteration"
_ENDINGS = {"crash": "FAILED", "metric-error": "FAILED", "pruned": "KILLED"}
_SETTING_UP = 60.0  # seconds for MLflow to make a new database
_MOST = 100  # that MLflow takes in one batch


def viewing(database: Path) -> str:
    return f"mlflow ui --backend-store-uri {shlex.quote(f'sqlite:///{database}')}"


def task(state: LoopState, info: RunInfo, folder: Path) -> Callable[[], Iterator[float | None]]:
    """It holds what it needs of the state, which moves on meanwhile."""
    marks, rows, gain = folder / "sent/mlflow", list(state.rows), ledgers.gain(state)
    is_over = info.status not in (Status.RUNNING, Status.NEEDS_ANSWERS)
    stand = f"{len(rows)} {info.status if is_over else ''}"

    def send() -> Iterator[float | None]:
        if text_of(marks) == stand:
            return
        if not os.environ.get("MLFLOW_TRACKING_URI", "").startswith(("http", "databricks")):
            yield _SETTING_UP
        store = _Store.open(state, info, folder)
        yield None
        sent = int(text_of(marks).partition(" ")[0] or 0)
        for row in rows[sent:]:
            store.add(row, [kept for kept in rows[: row.iteration + 1] if kept.commit][-1])
            marks.write_text(f"{row.iteration + 1} -")
            yield None
        if is_over:
            store.log(
                store.parent, [("baseline", gain.baseline, 0), ("gain", gain.amount, 0)], {}, {"status": info.status}
            )
            ending = {Status.ERROR: "FAILED", Status.USER_INTERRUPT: "KILLED"}.get(info.status, "FINISHED")
            store.client.set_terminated(store.parent, ending)
        marks.write_text(stand)

    return send


@dataclass(frozen=True)
class _Store:
    client: Any
    experiment: str
    loop: str
    parent: str
    state: LoopState
    folder: Path

    @classmethod
    def open(cls, state: LoopState, info: RunInfo, folder: Path) -> "_Store":
        is_imported = "mlflow" in sys.modules
        # Nobody has asked for usage reports to be sent, and whoever names a folder as the store means it.
        os.environ.setdefault("MLFLOW_DISABLE_TELEMETRY", "true")
        os.environ.setdefault("MLFLOW_ALLOW_FILE_STORE", "true")
        os.environ.setdefault("MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT", "true")
        import mlflow

        if not is_imported:
            logging.getLogger("mlflow").setLevel(logging.ERROR)
        is_own = not mlflow.is_tracking_uri_set()
        client = mlflow.MlflowClient(f"sqlite:///{folder / DATABASE}" if is_own else None)
        name = os.environ.get("MLFLOW_EXPERIMENT_NAME") or state.options.repo.name
        found = client.get_experiment_by_name(name)
        files = (folder / "mlflow").as_uri() if is_own else None
        experiment = found.experiment_id if found else client.create_experiment(name, files)
        loop = digest(f"{info.created} {state.start.time} {state.start.branch} {state.start.snapshot.commit}".encode())
        parent, is_new = _find_or_make(
            client, experiment, {_LOOP: loop, _ITERATION: "all"}, folder.name, state.start.time
        )
        store = cls(client, experiment, loop, parent.info.run_id, state, folder)
        if is_new or not parent.data.params:
            keys = state.options.model_dump(
                include={"goal", "scope", "metric", "direction", "verify", "guard", "require"}
            )
            store.log(
                store.parent, [], {key: value for key, value in keys.items() if value}, {"branch": state.start.branch}
            )
        return store

    def add(self, row: Trial, best: Trial) -> None:
        """A run that is there already, since a process was killed as it made it, is completed."""
        tags = {_LOOP: self.loop, _ITERATION: str(row.iteration), "mlflow.parentRunId": self.parent}
        run, _ = _find_or_make(self.client, self.experiment, tags, f"{row.iteration} {row.status}", row.time)
        name, run_id = self.state.options.metric or "", run.info.run_id
        if run.info.status != "RUNNING":
            return
        numbers = row.metrics | {name: row.metric, "guard_metric": row.guard_metric, "holdout": row.holdout}
        points = [(key, value, 0) for key, value in numbers.items()]
        points += [(f"{name} by step", value, step) for step, value in row.curve]
        values = {
            each.name: row.values.get(each.key) if row.iteration else each.text for each in self.state.start.constants
        }
        about = row.model_dump(include={"iteration", "status", "description", "reason", "commit"})
        self.log(run_id, points, {key: value for key, value in values.items() if value}, about, row.time)
        self.log(
            self.parent, [(name, row.metric, row.iteration), ("best", best.metric, row.iteration)], {}, {}, row.time
        )
        patch = self.folder / ledgers.patch_of(row)
        if row.has_patch:
            try:
                self.client.log_text(run_id, redact_diff(text_of(patch)), patch.name)
            except Exception as error:  # a store for files needs rights and libraries of its own
                self.log(run_id, [], {}, {"patch": f"not stored: {type(error).__name__}"})
        self.client.set_terminated(
            run_id, _ENDINGS.get(row.status, "FINISHED"), _ms(row.time) + int(1000 * row.seconds)
        )

    def log(
        self,
        run_id: str,
        points: list[Any],
        params: dict[str, Any],
        tags: dict[str, Any],
        when: str = "",
    ) -> None:
        """With the attempt's own time, so that the store takes a point that is sent again for the same."""
        from mlflow.entities import Metric, Param, RunTag

        self.client.log_batch(
            run_id,
            [Metric(_key(key), value, _ms(when), step) for key, value, step in points if value is not None],
            [Param(_key(key), redact(str(value))[:500]) for key, value in list(params.items())[:_MOST]],
            [RunTag(key, redact(str(value))[:2000]) for key, value in tags.items() if value != ""],
        )


def _find_or_make(client: Any, experiment: str, tags: dict[str, str], name: str, when: str) -> tuple[Any, bool]:
    found = client.search_runs([experiment], " and ".join(f"tags.`{key}` = '{value}'" for key, value in tags.items()))
    return (found[0], False) if found else (client.create_run(experiment, _ms(when), tags, name), True)


def _key(name: str) -> str:
    """MLflow allows few signs in a name."""
    return re.sub(r"[^\w .-]|^\.|(?<=\.)\.", "_", name)[:250]


def _ms(when: str) -> int:
    return int(1000 * (datetime.fromisoformat(when).timestamp() if when else time.time()))
