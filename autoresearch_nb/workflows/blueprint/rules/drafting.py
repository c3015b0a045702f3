"""Units without a model: the user's statements, each at the place that it names, grouped by place and meaning."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from autoresearch_nb._util.text import join
from autoresearch_nb.engine.context import Statement
from autoresearch_nb.engine.effects import Progress, Tick
from autoresearch_nb.offline.local_models import Models, load_models
from autoresearch_nb.offline.words import stem_list, terms
from autoresearch_nb.project.files import role
from autoresearch_nb.project.search import Index, index_of
from autoresearch_nb.workflows._shared.lookup import look_up, names_in
from autoresearch_nb.workflows._shared.passages import passages
from autoresearch_nb.workflows.blueprint import naming, thresholds
from autoresearch_nb.workflows.blueprint.records import STAGES, Approach, Criterion, Place, Request, Stage, Survey, Unit
from autoresearch_nb.workflows.blueprint.rules import locating, unit_tests
from autoresearch_nb.workflows.blueprint.statements import overlap

_USUAL_SIZE, _MOST_UNITS = 4, 5
_FILES = thresholds.MAX_FILES - 1  # and the test's
_KINDS: dict[str, tuple[Stage, str]] = {
    "unchanged": ("Foundation", "What must stay as it is"),
    "data": ("Foundation", "Stored data"),
    "behaviour": ("Integration", ""),
    "docs": ("Rollout", "Documentation"),
    "limits": ("Rollout", "Constraints"),
}


def draft(
    root: Path, request: Request, survey: Survey, approach: Approach, is_software: bool, tick: Tick
) -> list[Unit]:
    index, home = index_of(root), survey.anchor
    home = home and home.model_copy(update={"is_guess": not survey.is_sure})
    home = (approach.kind == "own" and locating.named(index, " ".join([approach.description, *approach.files]))) or home
    by_kind: dict[str, list[Criterion]] = {kind: [] for kind in _KINDS}
    models = load_models(tick)[0]
    for statement in request.criteria:
        tick(Progress(""))
        is_open = home is not None and home.is_guess
        start = (is_open and _lead(index, statement.text, list(survey.files), models)) or home
        each = _placed(index, statement, request, start)
        # What an earlier stage calls a constraint is often the behaviour itself.
        is_a_limit = statement.kind == "constraint" and not statement.stage and each.concern == "behaviour"
        by_kind["limits" if is_a_limit else each.concern].append(each)
    units: list[Unit] = []
    for kind, criteria in by_kind.items():
        for group in _groups(criteria, models, by_meaning=kind == "behaviour"):
            stage, name = _KINDS[kind]
            is_main = group[0] is criteria[0] and not name
            name = name if group[0] is criteria[0] else ""
            name = name or naming.unit_name(request.task if is_main else group[0].text)
            places = [] if kind in ("unchanged", "limits") else [place for each in group for place in each.places]
            units.append(_unit(len(units) + 1, name, stage, group, places, units))
    for unit in units:  # the stages are all that is known of the order
        earlier = [each for each in units if STAGES.index(each.stage) < STAGES.index(unit.stage)]
        unit.after = sorted({*unit.after, *(each.number for each in earlier if each.stage == earlier[-1].stage)})
    units[0].stage = "Foundation"
    return unit_tests.with_tests(index, units, survey.anchor) if is_software else units


def _lead(index: Index, text: str, paths: Sequence[str], models: Models | None) -> Place | None:
    """The function in these files that matches the text best, if its name has a word of the text."""
    best = next((each.definition for each in passages(index, text, ["source"], models, paths)), None)
    if best and set(terms(best.name)) & set(terms(text)) - stem_list("light"):
        return locating.place_of(best).model_copy(update={"is_guess": True})
    return None


def _placed(index: Index, statement: Statement, request: Request, home: Place | None) -> Criterion:
    """At what it or its lead-in names, or else where the task is. A statement with evidence restates the code."""
    lead_in = request.remarks.get(statement.text, "")
    text = f"{statement.text} {lead_in}"
    named = locating.places_in(index, text, [home.path] if home else [])
    looked_up = [look_up(index, name) for name in names_in(index, text)]
    found = Criterion(
        text=statement.text,
        places=[place for place in named if not unit_tests.is_test(place.path)][:_FILES],
        test_file=next((place.path for place in named if unit_tests.is_test(place.path)), ""),
        notes=[f"It stands under “{lead_in}”"] * bool(lead_in) + [each.summary for each in looked_up if not each.files],
        new_names=[each.name for each in looked_up if not each.is_found and each.name not in [p.path for p in named]],
    )
    roles = {"migration" if place.path.endswith(".sql") else role(place.path) for place in found.places}
    if statement.evidence:
        found.concern = "unchanged"
    elif roles and (roles <= {"docs", "changelog"} or roles == {"migration"}):
        found.concern = "data" if "migration" in roles else "docs"
    elif home and not found.places:
        found.places = [home]
    for change in (each for each in request.statements if each.kind == "change"):
        if statement != max(request.criteria, key=lambda s: (s.text in change.text, overlap(s.text, change.text))):
            continue
        path = change.evidence.partition(":")[0]
        found.notes.append(f"Must change: {change.text}" + f" (`{change.evidence}`)" * bool(path))
        found.places = [*found.places, *[Place(path=path)] * (path in index.paths)][:_FILES]
    return found


def _groups(criteria: Sequence[Criterion], models: Models | None, *, by_meaning: bool) -> list[list[Criterion]]:
    """Joins the two most alike groups until few are left. A file in common outweighs any likeness of meaning."""
    if not criteria:
        return []
    texts, homes = [each.text for each in criteria], [each.places[0].path if each.places else "" for each in criteria]
    alike = np.array([[overlap(a, b) for b in texts] for a in texts])
    if models:
        alike = (alike + models.embed(texts) @ models.embed(texts).T) / 2
    alike += 2 * np.array([[a == b for b in homes] for a in homes])
    wanted = min(_MOST_UNITS, sum(max(1, homes.count(path) // _USUAL_SIZE) for path in set(homes)))
    groups = [[at] for at in range(len(criteria))]
    while len(groups) > (wanted if by_meaning else 1):
        sizes = np.array(list(map(len, groups)))
        # The mean likeness, less a little for size, so that one group does not take all.
        scores = alike / np.outer(sizes, sizes) - 0.6 * np.add.outer(sizes, sizes) / len(criteria)
        for a, b in (divmod(int(at), len(groups)) for at in np.argsort(-scores, axis=None, kind="stable")):
            if a < b and len({place.path for at in groups[a] + groups[b] for place in criteria[at].places}) <= _FILES:
                break
        else:
            break
        groups[a] = sorted(groups[a] + groups.pop(b))
        alike[a] += alike[b]
        alike[:, a] += alike[:, b]
        alike = np.delete(np.delete(alike, b, 0), b, 1)
    return [[criteria[at] for at in group] for group in groups]


def _unit(
    number: int, name: str, stage: Stage, criteria: list[Criterion], places: Sequence[Place], earlier: Sequence[Unit]
) -> Unit:
    """A file is created once, and whoever else needs it waits for that."""
    paths = list(dict.fromkeys(place.path for place in places))
    made = {path: unit.number for unit in earlier for path in unit.create if path in paths}
    create = list(dict.fromkeys(place.path for place in places if place.is_new and place.path not in made))
    where = f", starting in {join([f'`{path}`' for path in paths])}" if paths else ""
    return Unit(
        number=number,
        name=name,
        goal=f"Meet the unit's criteria{where}.",
        stage=stage,
        after=list(made.values()),
        modify=[path for path in paths if path not in create],
        create=create,
        criteria=criteria,
    )
