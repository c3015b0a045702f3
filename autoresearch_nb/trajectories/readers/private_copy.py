"""Tools write to a store that they open: they add tables, migrate it and leave locks. So they are given a copy."""

import contextlib
import importlib.util
import shutil
import sqlite3
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from autoresearch_nb._util.confinement import check_inside
from autoresearch_nb._util.errors import InputError, describe
from autoresearch_nb._util.text import shorten

SQLITE = b"SQLite format 3\0"


def require(module: str, extra: str, package: str, path: Path) -> None:
    if importlib.util.find_spec(module) is None:
        raise InputError(f'Reading {path} needs the {extra} extra. Run: {sys.executable} -m pip install "{package}"')


@contextlib.contextmanager
def read_by(tool: str, path: Path) -> Iterator[Path]:
    """Gives a folder for copies. Whatever the tool's reader raises becomes an error that names the store."""
    try:
        with tempfile.TemporaryDirectory(prefix="autoresearch-log-", ignore_cleanup_errors=True) as folder:
            yield Path(folder)
    except InputError:
        raise
    except Exception as error:
        mend = f"It may be damaged, or written by a later {tool} than the one installed here."
        raise InputError(f"{tool} cannot read {path} ({shorten(describe(error), 200)}). {mend}") from error


def copy_database(path: Path, folder: Path) -> Path:
    copy = folder / "copy.db"
    beside = {end: Path(f"{path.resolve()}{end}") for end in ("", "-wal", "-journal")}
    for file in beside.values():
        check_inside(file)
    with path.open("rb") as start:
        has_write_ahead_log = start.read(20)[18:19] == b"\2"
    # SQLite's own backup is whole even while a study goes on. But it makes files beside a database that has a
    # write-ahead log, and cannot open one that a crash left half written.
    if not has_write_ahead_log:
        with (
            contextlib.suppress(sqlite3.OperationalError),
            contextlib.closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)) as source,
            contextlib.closing(sqlite3.connect(copy)) as target,
        ):
            source.execute("BEGIN")
            source.execute("SELECT count(*) FROM sqlite_master")  # gives up on a lock, for which backup waits for ever
            source.backup(target)
            return copy
    for end, file in beside.items():
        if file.exists():
            shutil.copyfile(file, f"{copy}{end}")
    return copy


def tool_of(database: Path, *, is_copy: bool = False) -> str | None:
    """Which tool's tables it has. The user's own file is read without a lock, and so without its latest changes."""
    address = database.absolute().as_uri() + ("" if is_copy else "?immutable=1")
    with contextlib.closing(sqlite3.connect(address, uri=True)) as connection:
        tables = {name for (name,) in connection.execute("SELECT name FROM sqlite_master")}
        # One file can serve both, and then each study's trials are usually MLflow's runs as well.
        if {"studies", "trials", "trial_params"} <= tables:
            return "Optuna"
        return "MLflow" if {"experiments", "runs", "metrics", "params"} <= tables else None
