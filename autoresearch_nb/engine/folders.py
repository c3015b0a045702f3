"""Where runs live: `<repo>/<workflow>/<YYMMDD>-<HHMM>-<slug>/`."""

import itertools
import re
import unicodedata
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

from autoresearch_nb.engine.journal import NAME, is_run_folder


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
