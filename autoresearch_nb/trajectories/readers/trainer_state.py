"""The trainer_state.json of Hugging Face's Trainer."""

import math
from pathlib import Path

from autoresearch_nb._util.errors import InputError
from autoresearch_nb.trajectories.readers.history import History, json_object, starting, table_of
from autoresearch_nb.trajectories.vocabulary import direction_by_name

NAME = "trainer_state.json"


def _has_step(entry: object) -> bool:
    return isinstance(entry, dict) and isinstance(entry.get("step"), int | float)


def read_state(path: Path, text: str) -> History:
    state = json_object(path, text)
    entries = state.get("log_history")
    if not isinstance(entries, list) or not all(map(_has_step, entries)):
        raise InputError(
            f"{path} has no `log_history` with a step's number in each entry. Give the file that Trainer saved."
        )
    records, evaluated, has_ended, notes = [], set[str](), False, []
    for entry in entries:
        has_ended = "train_runtime" in entry or (has_ended and "loss" not in entry)
        # What is evaluated after training may be an earlier checkpoint, or another set.
        late = evaluated.intersection(entry) if has_ended else set()
        evaluated.update(name for name in entry if name.startswith("eval_") and not has_ended)
        values = ((name, math.inf if value != value else value) for name, value in entry.items())
        records.append({f"final_{name}" if name in late else name: value for name, value in values})
        if late:
            notes = ["The evaluation after training is no part of the curve. Its columns start with `final_`."]
    frame = table_of(records)
    history = History("curve", frame, "step" if records else None, notes=notes)
    history.not_metrics = {*starting(frame, "final_"), *(["train_loss"] if "loss" in frame else [])}  # its mean
    # The file has the best value, but not the name of the metric that it is the best of.
    best = state.get("best_metric")
    for name in starting(frame, "eval_") if isinstance(best, int | float) else ():
        values_ = frame[name].dropna()
        if values_.dtype.kind == "f" and (values_ == best).any():
            is_highest, is_lowest = best == values_.max(), best == values_.min()
            shown = None if is_highest == is_lowest else "higher" if is_highest else "lower"
            history.objectives = {name: None if direction_by_name(name) else shown}  # type: ignore[dict-item]
            break
    return history
