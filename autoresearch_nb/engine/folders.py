"""Where runs live: `<repo>/<workflow>/<YYMMDD>-<HHMM>-<slug>/`."""

import itertools
import re
import unicodedata
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

from autoresearch_nb._util.disk import text_of, write_atomically
from autoresearch_nb.engine.journal import NAME, is_run_folder

_IGNORE_HEADING = "# The working records of an autoresearch-nb run. Delete this file to commit the run whole."
_WORKING_RECORDS = (
    *(NAME, ".gitignore", ".lock", ".stop", ".steering/", ".views.json", ".detached", "detached.log"),
    *("answers.yml", "answered/", "report.html", "attempts/", "checks/", "final/", "applied/", "live/", "sent/"),
)


def slug(text: str, limit: int = 48) -> str:
    words = re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", text).lower())
    joined = "-".join(words)
    return (joined if len(joined) <= limit else joined[: limit + 1].rpartition("-")[0] or joined[:limit]) or "run"


def make_run_folder(parent: Path, name: str, created: datetime) -> Path:
    """A new folder. Runs started in the same minute get a number, and `mkdir` settles any race for it."""
    parent.mkdir(parents=True, exist_ok=True)
    stem = f"{created:%y%m%d-%H%M}-{slug(name)}"
    numbers = itertools.count(2)
    folder = parent / stem
    while True:
        try:
            folder.mkdir()
        except FileExistsError:
            folder = parent / f"{stem}-{next(numbers)}"
        else:
            return folder


def run_folders(parent: Path) -> Iterator[Path]:
    """The runs in a folder, most recently used first."""
    runs = [folder for folder in parent.glob("*/") if is_run_folder(folder)]
    yield from sorted(runs, key=lambda folder: (folder / NAME).stat().st_mtime_ns, reverse=True)


def ignore(folder: Path, *, everything: bool) -> None:
    """Keeps a new run's working records out of `git status`. A .gitignore of the user's stays."""
    if not (path := folder / ".gitignore").exists():
        patterns = ["*"] if everything else [f"/{name}" for name in _WORKING_RECORDS]
        write_atomically(path, "\n".join([_IGNORE_HEADING, *patterns, ""]).encode())


def unignore(folder: Path) -> None:
    if text_of(folder / ".gitignore").startswith(_IGNORE_HEADING):
        (folder / ".gitignore").unlink()
