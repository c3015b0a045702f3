"""Tells a table of trials or of training steps from a loop's log, by its columns alone."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from autoresearch_nb.trajectories import columns
from autoresearch_nb.trajectories.metric_names import is_clock, is_setting, split_of
from autoresearch_nb.trajectories.readers import mlflow_runs, optuna_studies, ray_tune
from autoresearch_nb.trajectories.readers.dataframe import unique_names
from autoresearch_nb.trajectories.readers.history import History, starting
from autoresearch_nb.trajectories.readers.raw_log import RawLog
from autoresearch_nb.trajectories.vocabulary import decision, direction_by_name, has_word, is_label, named, words

_SIGNS = ("number", "start_time", "created", "trial_id", "training_iteration")


def histories_in(raw: RawLog) -> list[History] | None:
    """None for a loop's log, and for any table that is neither."""
    frame = raw.frame
    has_sign = any(name in frame for name in _SIGNS) or starting(frame, "metrics.", "params_")
    is_declared = any(settings.direction or settings.metric_name for settings in raw.settings.values())
    if frame.empty or is_declared or not (has_sign or named(frame, "step") or any(map(split_of, frame.columns))):
        return None
    if any(
        decision(str(text)) in ("keep", "discard") for name in named(frame, "status") for text in frame[name].head(20)
    ):
        return None  # the usual case, settled without a look at every column
    roles = columns.find_roles(frame)
    statuses = (
        {columns.status_of(str(text), roles.status) for text in frame[roles.status].unique()} if roles.status else set()
    )
    if statuses & {"keep", "discard", "baseline"}:
        return None
    notes, skipped = list(raw.notes), dict(raw.skipped)
    frame = _with_numbers(raw, [*roles.numeric, *filter(None, [roles.iteration])], notes)
    # A tool fills these on every row, so one without them is a spreadsheet's: units, or totals.
    marks = [name for name in ("state", "status", "trial_id") if name in frame]
    is_stray = frame[marks].isna().all(axis=1)
    rows = frame[~is_stray] if is_stray.mean() < 0.5 else frame
    study = optuna_studies.from_export(rows)
    found = [study] if study else mlflow_runs.from_export(rows) or ray_tune.from_table(rows)
    if found:
        skipped |= dict.fromkeys(frame.index.difference(rows.index), "not a trial")
    found = found or (None if "crash" in statuses else _curves(frame))
    return found and [
        replace(
            each,
            notes=[*notes, *each.notes],
            skipped=dict(skipped),
            not_metrics=each.not_metrics | (set() if "training_iteration" in frame else raw.not_metrics),
            hides_nan=True,
        )
        for each in found
    ]


def _with_numbers(raw: RawLog, numeric: list[str], notes: list[str]) -> pd.DataFrame:
    converted = {}
    for name in numeric:
        if not columns.is_text(raw.frame[name]):
            converted[name] = raw.frame[name].astype(float)
        elif not is_label(name):
            values = columns.as_numbers(raw, name)
            if values.notna().any() or not raw.frame[name].count():
                converted[name] = values
                notes += [] if is_clock(name) or is_setting(name) else columns.number_notes(raw, name, values)
    return raw.frame.assign(**converted)


def _curves(frame: pd.DataFrame) -> list[History] | None:
    numeric = [name for name in frame.columns if frame[name].dtype.kind == "f" and frame[name].count()]
    steps = named(numeric, "step")
    if not steps and any(split_of(name) == "train" for name in numeric):
        steps = [name for name in ("iteration", "iter") if name in numeric]
    texts = [name for name in frame.columns if columns.is_text(frame[name]) and frame[name].nunique() > 1]
    texts = [
        name for name in texts if name == "tag" or not (is_label(name) or is_clock(name) or has_word(name, "files"))
    ]
    # Words that differ from row to row describe attempts.
    if any(frame[name].nunique() > frame[name].count() / 2 for name in texts):
        return None
    if not steps:
        return None if texts else _from_keras_history(frame)
    # A step that starts again with each epoch only counts batches.
    if len(steps) > 1 and ((frame[steps[0]].diff() < 0) & (frame[steps[-1]].diff() > 0)).sum() > 1:
        steps = steps[-1:]
    step = steps[0]
    labels = [*texts, *(name for name in named(frame, "series") if frame[name].nunique() > 1)]
    labels = list(dict.fromkeys(labels)) if frame[step].duplicated().any() else []
    for label in list(labels):
        if (spread := _spread(frame, label, numeric)) is not None:
            frame = spread
            labels.remove(label)
    groups = list(frame.groupby(labels, sort=False, dropna=False)) if labels else [((), frame)]
    groups = [
        (key, rows[::-1] if rows[step].is_monotonic_decreasing and rows[step].is_unique else rows)
        for key, rows in groups
    ]
    moves = np.concatenate([rows[step].dropna().diff().to_numpy() for _, rows in groups])
    # A column of epochs that goes up and down is a setting, unless a tool has counted beside it.
    is_counted = len(named(numeric, "step")) > 1 or len(frame) == 1
    if not is_counted and (moves > 0).sum() < max(1, 2 * (moves < 0).sum()):
        return None
    titles = (
        ", ".join(f"{name}={str(value).removesuffix('.0')}" for name, value in zip(labels, key, strict=True))
        for key, _ in groups
    )
    return [History("curve", rows, step, title=title) for title, (_, rows) in zip(titles, groups, strict=True)]


def _from_keras_history(frame: pd.DataFrame) -> list[History] | None:
    """`history.history` has a row for each epoch, and no column that says so."""
    rest = set(frame.columns) - {"lr", "learning_rate", "column_1"}
    if {"loss", "val_loss"} <= rest and all(
        direction_by_name(name) or f"val_{name}" in rest or split_of(name) for name in rest
    ):
        return [
            History(
                "curve",
                frame.drop(columns="column_1", errors="ignore").assign(epoch=np.arange(len(frame), dtype=float)),
                "epoch",
            )
        ]
    return None


def _spread(frame: pd.DataFrame, label: str, numeric: list[str]) -> pd.DataFrame | None:
    """With a column for each metric, if `label` says row by row which metric or which split a value is of."""
    kinds: list[Any] = list(frame[label].dropna().unique())
    if "value" in frame and label in words("columns", "tag"):
        wide = [(str(kind), frame["value"].where(frame[label] == kind)) for kind in kinds]
        taken = ["value"]
    elif all(split_of(str(kind)) for kind in kinds):
        taken = [name for name in numeric if name in frame and not is_setting(name) and not is_label(name)]
        wide = [(f"{kind}_{name}", frame[name].where(frame[label] == kind)) for kind in kinds for name in taken]
    else:
        return None
    rest = frame.drop(columns=[label, *taken])
    whole = pd.concat([rest, *(cells for _, cells in wide)], axis=1)
    return whole.set_axis(unique_names([*rest.columns, *(name for name, _ in wide)]), axis=1)
