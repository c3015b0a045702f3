"""Which ticket a unit already has. A new design may renumber its units, so they are known by their criteria first."""

import contextlib
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from filelock import FileLock, Timeout
from pydantic import BaseModel, TypeAdapter, ValidationError

from autoresearch_nb._util.disk import digest, read_text, write_atomically
from autoresearch_nb._util.disk_space import cache_folder
from autoresearch_nb._util.errors import InputError, RunError
from autoresearch_nb.engine.context import Statement
from autoresearch_nb.offline.words import terms
from autoresearch_nb.workflows.blueprint.records import Unit
from autoresearch_nb.workflows.blueprint.state import BlueprintState, given

RECORD = "tickets.json"
_LOCK_SECONDS = 60
_MOST_WORDS, _REWORDED = 40, 0.5


class Mark(BaseModel):
    """What is remembered of an exported ticket. The texts are digests."""

    run: str
    plan: str
    task: str
    unit: str
    name: str
    criteria: list[str]
    words: str = ""
    """Of the criteria, so that a unit is known after they are reworded."""
    text: str = ""
    batch: int = 0
    """For a file: the export that it first came in."""


Exported = dict[int, Mark]
"""By the ticket's number."""
_RECORDS = TypeAdapter(dict[str, Exported])


def short_digest(text: str) -> str:
    return digest(" ".join(text.split()).encode(errors="replace"))[:10]


def marks_of(state: BlueprintState) -> dict[str, Mark]:
    return {
        unit.id: Mark(
            run=short_digest(given(state.opened).token),
            plan=state.number,
            task=short_digest(state.title.lower()),
            unit=unit.id,
            name=short_digest(unit.name),
            criteria=sorted({short_digest(text) for c in unit.criteria for text in (c.text, c.part_of) if text}),
            words=_words(unit),
        )
        for unit in given(state.units)
    }


def _words(unit: Unit) -> str:
    said = " ".join(Statement(kind="success", text=each.text).sentence for each in unit.criteria)
    return " ".join(sorted({short_digest(term)[:4] for term in terms(said)})[:_MOST_WORDS])


def _shared(first: Iterable[str], second: Iterable[str]) -> float:
    ours, theirs = set(first), set(second)
    return len(ours & theirs) / max(1, len(ours | theirs))


def related(state: BlueprintState, exported: Exported) -> Exported:
    """The tickets of this run, of another for the same task, and of the plan that this one takes the place of."""
    own, earlier = next(iter(marks_of(state).values())), given(state.opened).earlier
    replaced = (earlier.id, short_digest(earlier.title.lower())) if earlier and state.fate != "create-new" else None
    return {
        number: mark
        for number, mark in exported.items()
        if mark.run == own.run or mark.task == own.task or (mark.plan, mark.task) == replaced
    }


def match(marks: Mapping[str, Mark], exported: Exported) -> dict[str, int]:
    """The number of each unit's ticket, if it has one."""

    def likeness(new: Mark, old: Mark) -> tuple[float, bool, float, bool]:
        words, is_in_its_place = (
            _shared(new.words.split(), old.words.split()),
            (new.run, new.unit) == (old.run, old.unit),
        )
        return _shared(new.criteria, old.criteria), new.name == old.name, words * (words >= _REWORDED), is_in_its_place

    pairs = [(likeness(new, old), -number, unit) for unit, new in marks.items() for number, old in exported.items()]
    found: dict[str, int] = {}
    for signs, number, unit in sorted(pairs, reverse=True):
        if any(signs) and unit not in found and -number not in found.values():
            found[unit] = -number
    return found


def recall(state: BlueprintState, folder: Path, target: str) -> Exported:
    """What the project's blueprints have exported there. A later plan knows a ticket better than an earlier one."""
    paths = dict.fromkeys([*sorted(state.options.repo.glob(f"blueprint/*/{RECORD}")), folder / RECORD])
    marks = (pair for path in paths for pair in _read(path).get(target, {}).items())
    return dict(sorted(marks, key=lambda pair: pair[1].plan))


def remember(folder: Path, target: str, exported: Exported) -> None:
    records = _read(folder / RECORD)
    records[target] = records.get(target, {}) | exported
    write_atomically(folder / RECORD, _RECORDS.dump_json(records, indent=1, exclude_defaults=True) + b"\n")


def _read(path: Path) -> dict[str, Exported]:
    try:
        return _RECORDS.validate_json(read_text(path, "record of tickets")) if path.exists() else {}
    except ValidationError:
        raise InputError(f"{path} is damaged, so an export might make doubles. Restore it, or delete it.") from None


@contextlib.contextmanager
def exporting(state: BlueprintState) -> Iterator[None]:
    """Two exports at once would each find a ticket missing."""
    try:
        with FileLock(cache_folder() / "locks" / f"tickets-{short_digest(state.title)}.lock", timeout=_LOCK_SECONDS):
            yield
    except Timeout:
        raise RunError("Another export of these tickets is under way. Wait for it, then export again.") from None
    except OSError as error:
        raise RunError(f"Cannot write {error.filename}: {error.strerror}. Mend that, then export again.") from None
