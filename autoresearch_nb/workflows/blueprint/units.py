"""Implementation units: drafted from the criteria, rebuilt after an edit, and checked whoever wrote them."""

import graphlib
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from difflib import get_close_matches
from pathlib import Path

from autoresearch_nb.core.effects import Tick
from autoresearch_nb.repo.search import Index, index_of
from autoresearch_nb.text import grammar
from autoresearch_nb.text.words import join
from autoresearch_nb.workflows.blueprint import layout, rules, wording
from autoresearch_nb.workflows.blueprint.placing import Placer, Spot
from autoresearch_nb.workflows.blueprint.records import STAGES, Approach, Criterion, Place, Request, Survey, Unit

_CROWDED = 4
_ANYWHERE = ("unchanged", "speed", "release", "docs")
"""Concerns that make one unit, wherever their criteria point."""


def draft(
    root: Path, request: Request, survey: Survey, approach: Approach, is_software: bool, tick: Tick
) -> list[Unit]:
    """A unit for each concern and place, in an order in which they can be built."""
    index = index_of(root)
    placer = Placer(index, request.task, survey)
    target = _target(survey, approach)
    spots = [
        placer.spot(each.text, each.evidence) if is_software else Spot(each.text, "behaviour")
        for each in request.criteria
    ]
    has_settings = any(spot.concern == "settings" for spot in spots)
    for spot in spots:
        if spot.place is None or (
            survey.anchor and _whole(spot.place) == _whole(survey.anchor) and spot.concern != "docs"
        ):
            is_own = target == survey.anchor and spot.place is not None
            spot.place = spot.place if is_own else placer.method(target, spot.text) if target else None
        if has_settings and spot.concern != "settings":  # that unit declares the new setting, and says where
            spot.also = [place for place in spot.also if place.name or not place.line]
            spot.today = [line for line in spot.today if not any(f"`{name}` is new" in line for name in spot.new_names)]
    groups = _groups(spots, target)
    units = [_unit(number, group, target, survey, approach) for number, group in enumerate(groups, 1)]
    _order(units)
    for change in (each for each in request.statements if each.kind == "change"):
        _must_change(units, change.text, placer.at(change.evidence))
    return with_tests(index, units, request.task) if is_software else units


def _target(survey: Survey, approach: Approach) -> Place | None:
    if approach.kind == "module":
        return Place(path=approach.files[0], is_new=True)
    return survey.base if approach.kind == "base" else survey.anchor


def _whole(place: Place | None) -> tuple[str, str]:
    return (place.path, place.name.partition(".")[0]) if place else ("", "")


def _files(spots: Iterable[Spot]) -> set[str]:
    return {place.path for spot in spots for place in (spot.place, *spot.also) if place}


def _groups(spots: Sequence[Spot], target: Place | None) -> list[list[Spot]]:
    def key(spot: Spot) -> tuple[str, str]:
        return spot.concern, "" if spot.concern in _ANYWHERE else _whole(spot.place)[0]

    keys = [key(spot) for spot in spots]
    for crowded in {each for each in keys if each[0] == "behaviour" and keys.count(each) > _CROWDED}:
        there = [spot for spot, each in zip(spots, keys, strict=True) if each == crowded]
        failures = [spot for spot in there if rules.pattern(rules.data("failures")).search(spot.text)]
        for spot in failures if 1 < len(failures) < len(there) else ():
            spot.concern = "failures"
    found: dict[tuple[str, str], list[list[Spot]]] = defaultdict(lambda: [[]])
    for spot in spots:
        parts = found[key(spot)]
        # Room stays for the tests, and for the file that calls a new module.
        if parts[-1] and len(_files([*parts[-1], spot])) > rules.MAX_FILES - 2:
            parts.append([])
        parts[-1].append(spot)
    order = list(rules.data("units"))
    keys = sorted(found, key=lambda each: (order.index(each[0]), each[1] != _whole(target)[0]))
    return [part for each in keys for part in found[each]]


def _unit(number: int, spots: list[Spot], target: Place | None, survey: Survey, approach: Approach) -> Unit:
    concern, first = spots[0].concern, spots[0].place
    main = list(dict.fromkeys(spot.place for spot in spots if spot.place))
    places = list(dict.fromkeys([*main, *(place for spot in spots for place in spot.also)]))
    form = dict(rules.data("units")[concern])
    owners = list(dict.fromkeys(f"`{_whole(place)[1] or place.path}`" for place in main))
    where = first.label if first and len(main) == 1 else join(owners) if len(owners) < 3 else f"`{_whole(first)[0]}`"
    if concern == "behaviour" and first and _whole(first)[0] == _whole(target)[0]:
        if approach.kind == "subclass":
            form["name"], where = "Add {where}", f"a subclass of `{_whole(target)[1]}`"
        elif first.is_new:
            form["name"] = "Add {where}"
            places += [survey.anchor] if survey.anchor else []
    if first is None and concern not in _ANYWHERE:
        form["name"], where = wording.title_of(spots[0].text, 60), "the result"
    goal = form["goal"].replace("{where}", where)
    if len(spots) == 1 and concern == "behaviour" and grammar.shape(spots[0].text) == "clause":
        goal = f"Make sure that {grammar.mid_sentence(spots[0].text)}."
    changed = [] if concern in ("unchanged", "speed") else places
    return Unit(
        number=number,
        name=form["name"].replace("{where}", where),
        goal=goal,
        stage=form["stage"],
        modify=list(dict.fromkeys(place.path for place in changed if not place.is_new)),
        create=list(dict.fromkeys(place.path for place in changed if place.is_new)),
        criteria=[criterion(spot.text).model_copy(update={"concern": spot.concern}) for spot in spots],
        places=places if changed or not survey.anchor else [p for p in places if not p.is_new] or [survey.anchor],
        today=list(dict.fromkeys(line for spot in spots for line in spot.today)),
        new_names=list(dict.fromkeys(name for spot in spots for name in spot.new_names)),
    )


def criterion(text: str) -> Criterion:
    return Criterion(text=text, concern=wording.concern_of(text), scenarios=wording.scenarios(text))


def _order(units: list[Unit]) -> None:
    """The first change builds on the foundation, other changes on the first, and the rollout on all that is left."""
    foundation = [unit for unit in units if unit.stage == "Foundation"]
    changes = [unit for unit in units if unit.stage == "Integration"]
    for unit in changes:
        unit.after = [each.number for each in foundation] if unit is changes[0] else [changes[0].number]
    for unit in (unit for unit in units if unit.stage == "Rollout"):
        unit.after = [each.number for each in changes[1:] or changes or foundation]
    if not foundation:
        (changes or units)[0].stage = "Foundation"
    created: dict[str, int] = {}
    for unit in units:  # a file is created once, and whoever else needs it waits for that
        for path in list(unit.create):
            if created.setdefault(path, unit.number) != unit.number:
                unit.create.remove(path)
                unit.modify.append(path)
                unit.after = unit.after or [created[path]]


def _must_change(units: Sequence[Unit], text: str, place: Place | None) -> None:
    """Code that contradicts a requirement goes to the unit that has the requirement."""
    unit = max(
        units,
        key=lambda unit: (
            bool(unit.modify or unit.create) and unit.stage != "Rollout",
            max(wording.overlap(text, each.text) for each in unit.criteria),
        ),
    )
    cited = f" (`{place}`)" if place and place.path not in text else ""
    unit.today.append(f"Must change: {text.removesuffix('.')}{cited}.")
    if place and place.path not in unit.modify and len(unit.modify + unit.create) < rules.MAX_FILES - 1:
        unit.modify.append(place.path)
        unit.places.append(place)


def with_tests(index: Index, units: list[Unit], task: str) -> list[Unit]:
    """Gives every criterion a test of its own, in the project's layout. A document is checked by reading it."""
    lead, taken = wording.lead_terms(task), set[tuple[str, str]]()
    created = {path for unit in units for path in unit.create}
    for unit in units:
        code = [*unit.places, *(Place(path=path, is_new=path in created) for path in unit.create + unit.modify)]
        usual = next(iter(unit.tests), "") or (layout.tests_for(index, code[0], lead) if code else "")
        for each in unit.criteria:
            each.test_file = each.test_file or ("" if each.concern == "docs" else usual)
            each.test_name = layout.name_of_test(each.test_file, each.text, taken) if each.test_file else ""
        unit.new_tests = [path for path in unit.tests if not (index.root / path).exists()]
    return units


def structure_faults(units: Sequence[Unit]) -> Iterator[str]:
    by_number = {unit.number: unit for unit in units}
    if not units:
        yield "there is no unit"
    if len(by_number) < len(units):
        yield "two units have the same id"
    texts = [each.text.lower() for unit in units for each in unit.criteria]
    for unit in units:
        if not unit.name.strip() or not unit.criteria:
            yield f"{unit.id} needs a name and at least one criterion"
        if twice := next((each.text for each in unit.criteria if texts.count(each.text.lower()) > 1), None):
            yield f"“{twice}” is given twice, and a criterion makes one task"
        if (count := len({*unit.modify, *unit.create, *unit.tests})) > rules.MAX_FILES:
            yield f"{unit.id} has {count} files, and a task may touch {rules.MAX_FILES}: split it"
        for number in unit.after:
            if number not in by_number:
                yield f"{unit.id} depends on U{number}, which is not a unit"
            elif STAGES.index(by_number[number].stage) > STAGES.index(unit.stage):
                yield f"{unit.id} depends on U{number}, which is in a later phase"
    try:
        graphlib.TopologicalSorter({unit.number: unit.after for unit in units}).prepare()
    except graphlib.CycleError as error:
        yield f"{' → '.join(f'U{number}' for number in error.args[1])} is a cycle: remove one dependency"


def file_faults(root: Path, modify: Sequence[str], create: Sequence[str], coming: Collection[str]) -> Iterator[str]:
    """`coming` holds the paths that need not exist yet."""
    for path in [*modify, *create]:
        if path.startswith(("/", "~")) or ".." in path.split("/") or re.search(r"^$|[`:*\0\n]|[^/]{120}|.{1000}", path):
            yield f"{path!r} is not a path inside the project"
        elif path in create and (root / path).exists():
            yield f"{path} exists already, so it cannot be created"
        elif path not in create and path not in coming and not (root / path).is_file():
            near = get_close_matches(path, index_of(root).paths, n=1)
            yield f"{path} does not exist" + (f". Did you mean {near[0]}?" if near else "")


def fault(root: Path, units: Sequence[Unit]) -> str:
    """The first thing that keeps these units from being a plan."""
    coming = {path for unit in units for path in [*unit.create, *unit.tests]}
    of_files = (
        f"{unit.id}: {found}"
        for unit in units
        for found in file_faults(root, [*unit.modify, *unit.tests], unit.create, coming)
    )
    return next(of_files, "") or next(structure_faults(units), "")


def keep_numbers(units: list[Unit], earlier: Sequence[Unit], highest: int) -> list[Unit]:
    """A unit that is drafted again keeps its id, and no id is ever given to another."""
    free = {unit.number: unit for unit in earlier}
    numbers = {}
    for unit in units:
        texts = {each.text for each in unit.criteria}
        same = (n for n, old in free.items() if old.name == unit.name or texts & {each.text for each in old.criteria})
        numbers[unit.number] = number = next(same, None) or (highest := highest + 1)
        free.pop(number, None)
    return [
        unit.model_copy(update={"number": numbers[unit.number], "after": [numbers[each] for each in unit.after]})
        for unit in units
    ]
