"""OpenEvolve's checkpoints, which hold a JSON file for each program."""

import re
import statistics
from pathlib import Path
from typing import Any

from autoresearch_nb._util.errors import InputError
from autoresearch_nb._util.text import counted
from autoresearch_nb.trajectories.formatting import short_list
from autoresearch_nb.trajectories.readers.history import History, json_object, table_of

_SCORE, _MEAN = "combined_score", "mean_of_metrics"


def checkpoints_in(folder: Path) -> list[Path]:
    """The folder itself if it is one, or those of a run's output, the earliest first."""
    places = [folder, *folder.glob("checkpoint_*"), *folder.glob("checkpoints/checkpoint_*")]
    found = [each for each in places if (each / "metadata.json").is_file() and (each / "programs").is_dir()]
    return sorted(found, key=lambda each: int(re.sub(r"\D", "", each.name) or 0))


def read_checkpoints(folder: Path) -> list[History]:
    """A checkpoint lacks the programs that were culled before it, so all of them are read."""
    files = {file.name: file for each in checkpoints_in(folder) for file in sorted(each.glob("programs/*.json"))}
    programs, broken, copies = [], [], 0
    for file in files.values():
        try:
            program = json_object(file)
            record = _record(program)
        except (InputError, LookupError, TypeError, ValueError, AttributeError):
            broken.append(file.name)
            continue
        is_copy = bool((program.get("metadata") or {}).get("migrant"))
        copies += is_copy
        programs += [] if is_copy else [record]
    if not programs:
        raise InputError(f"{folder} has no program that can be read. Give a checkpoint that OpenEvolve saved.")
    notes = [f"These programs cannot be read: {short_list(broken)}."] if broken else []
    if copies:
        notes.append(f"Left out, as copies that moved to another island: {counted(copies, 'program')}.")
    runs = _runs(programs)
    return [_history(run, f"run {at}" if len(runs) > 1 else "", list(notes)) for at, run in enumerate(runs, 1)]


def _runs(programs: list[dict[str, Any]]) -> list[list[dict[str, Any]]]:
    """A run that is started again writes into the same folders, and leaves the earlier one's programs there."""
    runs: list[list[dict[str, Any]]] = []
    ids, iterations = set[str](), set[int]()
    for program in sorted(programs, key=lambda each: each["timestamp"]):
        # Its first program may have been culled, but its iterations come again, with parents that are strangers.
        iteration, parent = program["iteration_found"], program["parent_id"]
        if not runs or (parent not in ids and (iteration in iterations or not (parent or iteration))):
            runs.append([])
            ids, iterations = set(), set()
        runs[-1].append(program)
        ids.add(program["program_id"])
        iterations.add(iteration)
    return runs


def _history(programs: list[dict[str, Any]], title: str, notes: list[str]) -> History:
    programs.sort(key=lambda record: record["iteration_found"])
    states, descriptions = ([record.pop(key) for record in programs] for key in ("_state", "_changes"))
    frame = table_of(programs)
    if missing := int(frame["iteration_found"].max()) + 1 - frame["iteration_found"].nunique():
        notes.append(f"No program is saved for {counted(missing, 'iteration')}: it was culled, or none was made.")
    if _SCORE in frame:
        frame = frame.drop(columns=_MEAN, errors="ignore")
    else:
        notes.append(f"There is no `{_SCORE}`, so programs are ranked by the mean of their metrics.")
    objective = next((name for name in (_SCORE, _MEAN) if name in frame), None)
    history = History("trials", frame, "iteration_found", states=states, descriptions=descriptions, notes=notes)
    history.title, history.not_metrics = title, {"error"}
    history.objectives = {objective: "higher"} if objective else {}
    return history


def _record(program: dict[str, Any]) -> dict[str, Any]:
    metrics = program["metrics"]
    numbers = {name: value for name, value in metrics.items() if type(value) in (int, float)}
    # An evaluation that fails is given zeros.
    has_failed = not numbers or metrics.get("timeout") is True or ("error" in metrics and not any(numbers.values()))
    mean = {} if has_failed or _SCORE in numbers else {_MEAN: statistics.fmean(numbers.values())}
    return {
        **({} if has_failed else numbers),
        **mean,
        "iteration_found": int(program.get("iteration_found") or 0),
        "timestamp": float(program.get("timestamp") or 0),
        "program_id": program["id"],
        "parent_id": program.get("parent_id"),
        "_state": "failed" if has_failed else "finished",
        "_changes": str(program.get("changes_description") or (program.get("metadata") or {}).get("changes") or ""),
    }
