"""A stage and the runs before it: whether they have changed since, and what it has found false in them."""

import contextlib
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from autoresearch_nb._util.confinement import check_inside
from autoresearch_nb._util.errors import AutoresearchError
from autoresearch_nb._util.text import shorten
from autoresearch_nb.chain.earlier_stages import context_after
from autoresearch_nb.engine import journal
from autoresearch_nb.engine.context import ChainContext
from autoresearch_nb.engine.history import History
from autoresearch_nb.workflows import workflow_named

_SHOWN = 160


@dataclass(frozen=True)
class _Source:
    history: History
    known: ChainContext


def source_of(history: History) -> Path | None:
    """The folder of the run that this one started from, if it is still there."""
    if name := history.options.known.source or history.source:
        folder = (history.options.repo / name).resolve()
        with contextlib.suppress(AutoresearchError, OSError):
            check_inside(folder)
            if folder != history.journal.folder and journal.is_run_folder(folder):
                return folder
    return None


@lru_cache(maxsize=16)
def _read(folder: Path, version: tuple[int, int]) -> _Source:
    """A live panel asks every second."""
    record = journal.Journal.open(folder)
    history = History(workflow_named(record.header.get("workflow", "")), record)
    return _Source(history, context_after(history))


def _source(history: History) -> _Source | None:
    with contextlib.suppress(AutoresearchError, OSError):  # a stage works without the run before it
        if folder := source_of(history):
            status = (folder / journal.NAME).stat()
            return _read(folder, (status.st_mtime_ns, status.st_size))
    return None


def changes(history: History) -> list[str]:
    """What the run before this one says now and did not say then, a line for each difference."""
    if (source := _source(history)) is None:
        return []
    was, now, name = history.options.known, source.known, source.history.workflow.name
    # What was found false is no news to the stage that found it, nor to one that only hands a config on.
    own = history.workflow.export_context(history.state).disproved
    passed_over = {*own, *([] if history.workflow.writes_documents else now.disproved)}
    before, after = ({(each.kind, each.text): each for each in known.statements} for known in (was, now))
    lines = [
        f"No longer: {each.sentence}" for key, each in before.items() if key not in after and key[1] not in passed_over
    ]
    lines += (f"Now: {each.sentence}" for key, each in after.items() if key not in before)
    lines += (f"Still holds: {text}" for text in own if text in now.upheld and text not in was.upheld)
    if was.motivation != now.motivation and set(now.disproved) <= set(was.disproved):
        lines.append(f"Why it is wanted: {now.motivation or 'not said'}")
    if name == "probe":
        keys = (key for key in ("metric", "direction", "verify", "guard") if was.config.get(key) != now.config.get(key))
        lines += (f"The {key} is now: {now.config.get(key) or 'not known'}" for key in keys)
    if history.workflow.writes_documents and not passed_over and not lines:
        lines += (f"Settled: {text}" for text in was.open_questions if text not in now.open_questions)
        lines += (f"Open: {text}" for text in now.open_questions if text not in was.open_questions)
    return [shorten(line, _SHOWN) for line in lines]


def staleness(history: History) -> list[str]:
    """Its own changes, and those that have yet to reach it through the stages in between."""
    lines, seen = list[str](), set[Path | None]()
    while history.journal.folder not in seen and (source := _source(history)):
        seen.add(history.journal.folder)
        lines += changes(history)
        history = source.history
    return list(dict.fromkeys(lines))


def note(name: str, lines: list[str]) -> str:
    more = f" And {len(lines) - 4} more." * (len(lines) > 4)
    return f"This {name} is stale: an earlier stage has changed. {' '.join(lines[:4])}{more}"
