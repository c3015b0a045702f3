"""Opening a log of any kind."""

import contextlib
import re
from dataclasses import replace
from pathlib import Path, PureWindowsPath

import pandas as pd

from autoresearch_nb._util import limits
from autoresearch_nb._util.disk import read_bytes
from autoresearch_nb._util.encoding import decode
from autoresearch_nb._util.errors import AutoresearchError, InputError
from autoresearch_nb.engine.journal import is_run_folder, read_header
from autoresearch_nb.trajectories import stores
from autoresearch_nb.trajectories.columns import find_roles
from autoresearch_nb.trajectories.readers import dataframe, jsonl, optuna_studies, trainer_state
from autoresearch_nb.trajectories.readers.history import History
from autoresearch_nb.trajectories.readers.raw_log import LogSettings, RawLog
from autoresearch_nb.trajectories.readers.tabular import read_tabular
from autoresearch_nb.trajectories.readers.tool_tables import histories_in
from autoresearch_nb.trajectories.vocabulary import named

EXAMPLE = Path(__file__).with_name("example-results.tsv")
LEDGER = "results.tsv"
SUFFIXES = (".tsv", ".csv", ".jsonl", ".ndjson")

_HALF_CHARACTER = re.compile(rb"([\xc2-\xdf]|[\xe0-\xef][\x80-\xbf]?|[\xf0-\xf4][\x80-\xbf]{0,2})\Z")
_NO_ROWS = "is not a log of attempts: it has no rows with a number or a status"


def open_log(path: Path, run: str | None = None) -> RawLog | list[History]:
    """`run` may name one of the runs in a store."""
    with limits.naming(path):
        if (found := stores.read_store(path, run, lambda file: _table(file, _text(file)))) is not None:
            return found
        text = _text(path)
        if re.match(optuna_studies.JOURNAL, text):
            return optuna_studies.read_journal(path, text)
        if path.name == trainer_state.NAME or re.match(r'(?s)\s*\{.{0,2000}?"log_history"\s*:', text[:3000]):
            return [trainer_state.read_state(path, text)]
        raw = _table(path, text)
        if path.name == LEDGER and is_run_folder(path.parent):
            _name_metric(raw, path.parent)
        return histories_in(raw) or raw


def is_in_memory(source: object) -> bool:
    return dataframe.is_table(source) or optuna_studies.is_study(source)


def open_in_memory(source: object, name: str) -> RawLog | list[History]:
    with limits.naming(name):
        if not dataframe.is_table(source):
            return [optuna_studies.read_study(source)]
        raw = dataframe.read_table(source)
    if not _is_log(raw):
        raise InputError(f"The {name} {_NO_ROWS}.")
    return histories_in(raw) or raw


def _table(path: Path, text: str) -> RawLog:
    if not text or text.isspace():
        raise InputError(f"{path} is empty. Read it again when its loop has written a row.")
    is_json = jsonl.is_json(text)
    if is_json and (entry := jsonl.handoff(text)):
        return _from_handoff(path, entry)
    raw = jsonl.read_json(text) if is_json else read_tabular(text)
    if raw is None or not _is_log(raw):
        raise InputError(f"{path} {_NO_ROWS}. Give a TSV, CSV or JSONL log, or a tool's store.")
    return raw


def _name_metric(raw: RawLog, run: Path) -> None:
    """Our own table calls it `metric`, and the journal has its name, or else the command that prints it."""
    with contextlib.suppress(AutoresearchError):
        options = read_header(run).get("options", {})
        name = options.get("metric") or (f"output of {options['verify']}" if options.get("verify") else "")
        raw.settings = {
            line: replace(each, metric_name=each.metric_name or name) for line, each in raw.settings.items()
        }


def _text(path: Path) -> str:
    with contextlib.suppress(OSError):  # reading names the cause
        if path.exists() and not (path.is_file() or path.is_fifo()):
            raise InputError(f"{path} is not a file. Give a log, or the folder of a run.")
    data = read_bytes(path, "log", limits.LOG_BYTES)
    if data[:400].count(0) < len(data[:400]) / 20:  # so it is not UTF-16
        # A crash may leave zeros in a log, and one that is being written may end in half a character.
        torn = _HALF_CHARACTER.search(data[-3:])
        data = (data[: -len(torn[0])] if torn else data).replace(b"\0", b"")
    text = decode(data)
    if text is None:
        raise InputError(f"The log {path} is not text. Save it as text (from a spreadsheet: CSV or TSV).")
    return text


def _is_log(raw: RawLog) -> bool:
    frame = raw.frame
    if frame.empty:
        declares = any(settings != LogSettings() for settings in raw.settings.values())
        return declares or bool(named(frame, "status", "metric", "iteration"))
    if named(frame, "metric") or any(frame[name].iloc[:200].count() for name in frame.select_dtypes(float)):
        return True
    found = find_roles(frame.iloc[:200])
    return bool(found.status) or any(frame[name].notna().any() for name in found.numeric)


def _from_handoff(path: Path, entry: jsonl.Entry) -> RawLog:
    """The log that a handoff names, with the handoff's settings wherever the log has none."""
    settings = LogSettings().updated(entry["config"])
    named_log = str(entry.get("results_tsv") or "")
    beside = path.with_name(PureWindowsPath(named_log).name or LEDGER)
    places = [beside, *(folder / named_log for folder in path.resolve().parents)] if named_log else []
    found = next((place for place in places if place.suffix in SUFFIXES and place.is_file()), None)
    raw = read_tabular(_text(found)) if found else None
    if raw is None:
        problem = f"the log that it names, {named_log}, was not found" if named_log else "it names no log"
        note = f"This is a handoff, which holds no attempts, and {problem}."
        return RawLog(pd.DataFrame(index=pd.Index([], dtype="int64")), {0: settings}, notes=[note])
    declared = {name: value for name, value in vars(raw.settings[0]).items() if value or name == "noise"}
    raw.settings[0] = replace(settings, **declared)
    raw.notes.append(f"The attempts are read from {found}, which the handoff names.")
    return raw
