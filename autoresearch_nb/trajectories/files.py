"""Finding logs on disk, and opening one of any kind."""

import contextlib
import os
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path, PureWindowsPath

import pandas as pd

from autoresearch_nb._util import limits
from autoresearch_nb._util.disk import read_bytes
from autoresearch_nb._util.encoding import decode
from autoresearch_nb._util.errors import InputError
from autoresearch_nb.engine.journal import is_run_folder
from autoresearch_nb.trajectories.columns import find_roles
from autoresearch_nb.trajectories.readers import jsonl
from autoresearch_nb.trajectories.readers.raw_log import LogSettings, RawLog
from autoresearch_nb.trajectories.readers.tabular import read_tabular
from autoresearch_nb.trajectories.vocabulary import named

EXAMPLE = Path(__file__).with_name("example-results.tsv")
LEDGER = "results.tsv"

_SUFFIXES = (".tsv", ".csv", ".jsonl", ".ndjson")
_FOREIGN = ("node_modules", "site-packages", "__pycache__", "vendor", "target", "dist")
_HALF_CHARACTER = re.compile(rb"([\xc2-\xdf]|[\xe0-\xef][\x80-\xbf]?|[\xf0-\xf4][\x80-\xbf]{0,2})\Z")
_MOST_FOLDERS, _MOST_FILES = 5000, 2000  # a home folder must not hang the search


def open_log(path: Path) -> RawLog:
    text = _text(path)
    if not text.strip():
        raise InputError(f"{path} is empty. Read it again when its loop has written a row.")
    with limits.naming(path):
        is_json = jsonl.is_json(text)
        if is_json and (entry := jsonl.handoff(text)):
            return _from_handoff(path, entry)
        raw = jsonl.read_json(text) if is_json else read_tabular(text)
    if raw is None or not _is_log(raw):
        problem = "it has no rows with a number or a status"
        raise InputError(f"{path} is not a log of attempts: {problem}. Give a TSV, CSV or JSONL log.")
    return raw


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
    found = find_roles(frame.iloc[:200])
    return bool(found.status or named(frame, "metric")) or any(frame[name].notna().any() for name in found.numeric)


def _from_handoff(path: Path, entry: jsonl.Entry) -> RawLog:
    """The log that a handoff names, with the handoff's settings wherever the log has none."""
    settings = LogSettings().updated(entry["config"])
    named_log = str(entry.get("results_tsv") or "")
    beside = path.with_name(PureWindowsPath(named_log).name or LEDGER)
    places = [beside, *(folder / named_log for folder in path.resolve().parents)] if named_log else []
    found = next((place for place in places if place.suffix in _SUFFIXES and place.is_file()), None)
    raw = read_tabular(_text(found)) if found else None
    if raw is None:
        problem = f"the log that it names, {named_log}, was not found" if named_log else "it names no log"
        note = f"This is a handoff, which holds no attempts, and {problem}."
        return RawLog(pd.DataFrame(index=pd.Index([], dtype="int64")), {0: settings}, notes=[note])
    declared = {name: value for name, value in vars(raw.settings[0]).items() if value or name == "noise"}
    raw.settings[0] = replace(settings, **declared)
    raw.notes.append(f"The attempts are read from {found}, which the handoff names.")
    return raw


def find_logs(folder: Path) -> list[Path]:
    """The logs and the runs under a folder, the most recently written first."""
    found: list[Path] = []
    queue, looked_at = [folder], 0
    for at, current in enumerate(queue):
        if at >= _MOST_FOLDERS:
            break
        if is_run_folder(current):
            found.append(current)
            continue
        try:
            with os.scandir(current) as scan:
                entries = sorted(scan, key=lambda entry: entry.name)
        except OSError:
            continue
        if any(entry.name == "pyvenv.cfg" for entry in entries):
            continue
        for entry in entries:
            if entry.is_dir(follow_symlinks=False):
                is_hidden = entry.name.startswith(".") and not entry.name.startswith(".auto")
                queue += [] if is_hidden or entry.name in _FOREIGN else [Path(entry.path)]
            elif entry.name.lower().endswith(_SUFFIXES) and entry.is_file() and looked_at < _MOST_FILES:
                looked_at += 1
                found += [Path(entry.path)] if _looks_like_log(Path(entry.path)) else []
    return sorted(found, key=lambda path: -change_stamp(path)[0])


def _looks_like_log(path: Path) -> bool:
    if re.search(r"(?i)(results|autoresearch|experiments)\.\w+$", path.name):
        return True
    try:
        with path.open("rb") as file:
            start = file.read(8192).replace(b"\0", b"")
    except OSError:
        return False
    return re.search(rb'(?im)metric_?direction|bestDirection|[\t,;"](keep|discard)([\t,;"]|\r?$)', start) is not None


def change_stamp(path: Path) -> tuple[int, int]:
    """Changes when a log grows, or a run goes on."""
    try:
        logs = [each for each in path.iterdir() if each.suffix in _SUFFIXES] if path.is_dir() else [path]
        infos = [log.stat() for log in logs]
    except OSError:
        return 0, 0
    return max((info.st_mtime_ns for info in infos), default=0), sum(info.st_size for info in infos)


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
