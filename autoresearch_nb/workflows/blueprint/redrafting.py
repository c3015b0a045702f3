"""Keeps the request and the units in step, so that an edit of one shows in the other and outlives the next draft."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import product

from autoresearch_nb.engine.context import Statement
from autoresearch_nb.workflows.blueprint import naming, thresholds
from autoresearch_nb.workflows.blueprint.records import STAGES, Criterion, Request, Unit, UnitEdits
from autoresearch_nb.workflows.blueprint.statements import overlap
from autoresearch_nb.workflows.blueprint.units import structure_faults

_SAME_CRITERION = 0.5


def rewordings(old: Collection[str], after: Sequence[Unit]) -> dict[str, str]:
    return _paired(old, [each.text for unit in after for each in unit.criteria])


def _paired(old: Collection[str], new: Collection[str]) -> dict[str, str]:
    """For each text that has gone, the new one that is most like it, if one is alike enough."""
    pairs = product((text for text in old if text not in new), (text for text in new if text not in old))
    found: dict[str, str] = {}
    for was, now in sorted(pairs, key=lambda pair: -overlap(*pair)):
        if overlap(was, now) >= _SAME_CRITERION and was not in found and now not in found.values():
            found[was] = now
    return found


def updated(request: Request, was: Request, now: Request) -> tuple[Request, dict[str, str]]:
    """`request` with what has changed between two versions of its source, and the rewordings. Edits stand."""
    before, after = ({each.text: each for each in side.statements} for side in (was, now))
    # By kind, since a note on the code that must change repeats the words of its criterion.
    reworded = _paired(*([each.text for each in side.criteria] for side in (was, now)))
    statements = []
    for each in request.statements:
        new = after.get(reworded.get(each.text, each.text))
        if each.text not in before:
            statements.append(each)
        elif new:
            statements.append(
                new if each.kind == before[each.text].kind else new.model_copy(update={"kind": each.kind})
            )
    held = {*before, *(each.text for each in statements)}
    statements += (each for each in now.statements if each.text not in held)
    texts = {
        name: getattr(now, name) or ""
        for name in ("problem", "behaviour")
        if getattr(request, name) == getattr(was, name) != getattr(now, name)
    }
    return request.model_copy(
        update={"statements": statements, "remarks": request.remarks | now.remarks} | texts
    ), reworded


def request_of(units: Sequence[Unit], request: Request, reworded: Mapping[str, str]) -> Request:
    """With the criteria that edited units have. One that was dropped is out of scope."""
    texts = [each.text for unit in units for each in unit.criteria]
    split = {each.part_of for unit in units for each in unit.criteria}
    statements = []
    for each in request.statements:
        if each not in request.criteria:
            statements += [] if each.text in texts else [each]
        elif each.text in texts:
            statements.append(each)
        elif each.text in reworded:
            statements.append(Statement(kind=each.kind, text=reworded[each.text]))
        elif each.text not in split:
            statements.append(Statement(kind="out-of-scope", text=each.text))
    said = {each.text for each in statements}
    statements += (Statement(kind="success", text=text) for text in texts if text not in said)
    return request.model_copy(update={"statements": statements})


@dataclass(frozen=True)
class Redraft:
    """What has happened since the last units were made."""

    earlier: Sequence[Unit]
    highest: int
    reworded: Mapping[str, str]
    has_moved: bool
    """Whether the place or the approach is another, so that the files which were drafted no longer apply."""

    def with_edits(self, drafted: list[Unit]) -> list[Unit]:
        """Units that the user has edited stand. A new draft only brings them what has changed in the request."""
        if not any(unit.edits for unit in self.earlier):
            return drafted
        unplaced = [(unit, each) for unit in drafted for each in unit.criteria]
        units: list[Unit] = []
        homes: dict[int, Unit] = {}  # by the number of a drafted unit
        for was in self.earlier:
            unit = was.model_copy(deep=True, update={"criteria": [], "edits": was.edits or UnitEdits()})
            for old in was.criteria:
                text = self.reworded.get(old.text, old.text)
                for twin, new in [pair for pair in unplaced if text in (pair[1].text, pair[1].part_of)]:
                    unplaced.remove((twin, new))
                    homes.setdefault(twin.number, unit)
                    self._take(unit, old, twin, new)
            units.append(unit)
        added = self._place(unplaced, units, homes)
        for was, unit in zip(self.earlier, units, strict=False):
            _rename(unit, was)
        units = _without_empty(units)
        for twin in drafted:
            _link(twin, homes, units, added)
        return _created_once(units)

    def _take(self, unit: Unit, old: Criterion, twin: Unit, new: Criterion) -> None:
        edits, is_first = unit.edits or UnitEdits(), not unit.criteria
        is_moving = self.has_moved and not edits.is_added
        is_same = new.text == old.text and not is_moving
        kept = old.model_copy(update={"notes": new.notes}) if is_same else new.model_copy(deep=True)
        is_free = is_moving and old.test_file not in edits.added_files and new.test_file not in edits.removed_files
        kept.test_file = next(iter(unit.own_tests), new.test_file) if is_free and new.test_file else old.test_file
        if kept.is_by_model and not is_same and old.test_file not in edits.added_files:
            kept.test_file = new.test_file
        unit.criteria.append(kept)
        if is_moving and is_first:
            unit.modify = [path for path in unit.modify if path in edits.added_files]
            unit.create = [path for path in unit.create if path in edits.added_files]
        if is_moving and new is twin.criteria[0]:
            _add_files(unit, twin, [*twin.create, *twin.modify])
            if is_first and not edits.is_renamed:
                unit.name, unit.goal = twin.name, twin.goal
        elif not is_same:
            _add_files(unit, twin, [place.path for place in new.places if is_moving or not place.is_guess])

    def _place(self, unplaced: Sequence[tuple[Unit, Criterion]], units: list[Unit], homes: dict[int, Unit]) -> set[int]:
        """A new criterion joins the unit that has those it was drafted with. Gives the numbers of the units it adds."""
        added: set[int] = set()
        for twin, new in unplaced:
            if (unit := homes.get(twin.number)) is None:
                number = self.highest + len(added) + 1
                unit = homes[twin.number] = twin.model_copy(
                    deep=True, update={"number": number, "after": [], "criteria": [], "edits": UnitEdits()}
                )
                units.append(unit)
                added.add(number)
            usual = [] if new.is_by_model else unit.own_tests
            test_file = new.test_file and next(iter(usual), new.test_file)
            unit.criteria.append(new.model_copy(update={"test_file": test_file}))
            _add_files(unit, twin, [place.path for place in new.places])
        return added


def _rename(unit: Unit, was: Unit) -> None:
    """A name that was taken from a criterion must not outlive it."""
    old, new = ([naming.unit_name(each.text) for each in side.criteria] for side in (was, unit))
    if new and unit.name in old and unit.name not in new and not (unit.edits and unit.edits.is_renamed):
        unit.name = new[0]


def _add_files(unit: Unit, twin: Unit, paths: Sequence[str]) -> None:
    """Those that the drafted unit has too, as far as there is room."""
    for path in paths:
        is_unwanted = path in unit.files or path not in twin.files or (unit.edits and path in unit.edits.removed_files)
        if not is_unwanted and (twin.is_by_model or len(unit.files) + (not unit.own_tests) < thresholds.MAX_FILES):
            (unit.create if path in twin.create else unit.modify).append(path)


def _without_empty(units: list[Unit]) -> list[Unit]:
    """What waited for a unit that has lost all its criteria now waits for what that one did."""
    for empty in (unit for unit in units if not unit.criteria):
        for unit in (unit for unit in units if empty.number in unit.after):
            unit.after = sorted({*unit.after, *empty.after} - {empty.number})
    return [unit for unit in units if unit.criteria]


def _link(twin: Unit, homes: Mapping[int, Unit], units: Sequence[Unit], added: set[int]) -> None:
    """Gives new units their drafted place in the order, unless the user has set it or it no longer fits."""
    unit = homes[twin.number]
    for other in (homes[number] for number in twin.after):
        is_new = unit.number in added or (other.number in added and not (unit.edits and unit.edits.is_ordered))
        if is_new and other.number not in unit.after and STAGES.index(other.stage) <= STAGES.index(unit.stage):
            unit.after.append(other.number)
            if any(structure_faults(units)):
                unit.after.pop()


def _created_once(units: list[Unit]) -> list[Unit]:
    created: set[str] = set()
    for unit in units:
        unit.modify += [path for path in unit.create if path in created]
        unit.create = [path for path in unit.create if path not in created]
        created.update(unit.create)
    return units
