"""What follows from the units without a model: the least that the complexity is, and what is still open.

It counts only what the files and names show, so it may be too low.
"""

from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

from autoresearch_nb._util.text import counted, join
from autoresearch_nb.offline.words import any_of, word_list
from autoresearch_nb.project.files import role
from autoresearch_nb.workflows._shared.lookup import UNKNOWN
from autoresearch_nb.workflows.blueprint import complexity, thresholds
from autoresearch_nb.workflows.blueprint.records import Design, DimensionScore, Request, Research, Scope, Survey, Unit

ROLLOUT = {
    "Feature flags": "Open: must it be possible to turn it off, and how?",
    "Monitoring": "Open: how would an operator see it work or fail?",
    "Data migration": "Open: does it change data that is stored already?",
    "Rollback": "Open: is reverting the commits enough to undo it?",
    "Performance baseline": "Open: is there a figure to measure before the work?",
}


def assess(research: Research, units: Sequence[Unit]) -> Design:
    """Each score counts only what the units' files and names show."""
    paths = {path for unit in units for path in unit.modify + unit.create if role(path) not in ("docs", "changelog")}
    folders = {PurePosixPath(path).parent for path in paths}
    new = list(dict.fromkeys(f"`{name}`" for unit in units for name in [*unit.create, *unit.new_names]))
    stored = [f"`{path}`" for path in sorted(paths) if role(path) == "migration" or path.endswith(".sql")]
    areas = join([area.name for area in research.kept]) or "no keyword that is kept nominates an area"
    rated = {
        "scope_breadth": (
            2 if len(folders) > 1 or len(paths) > 3 else int(len(paths) > 1),
            f"At least {counted(len(paths), 'file')} in {counted(len(folders), 'folder')}, besides tests and docs.",
        ),
        "integration_surface": (min(2, len(new)), f"Not in the project yet: {join(new)}." if new else f"{UNKNOWN}."),
        "risk_level": (thresholds.RISK_SCORES[research.risk], f"{research.risk}: {areas}."),
        "novelty": (1, f"{UNKNOWN}, so it is taken to vary what is there."),
        "data_migration": (2, f"The units change {join(stored)}.") if stored else (0, f"{UNKNOWN}."),
    }
    scores = [DimensionScore(dimension=name, score=score, evidence=why) for name, (score, why) in rated.items()]
    return complexity.scored(scores, research)


def own_questions(request: Request, scope: Scope, survey: Survey, units: Sequence[Unit]) -> Iterator[str]:
    """What this plan leaves open."""
    yield from (f"{conflict} Which one holds?" for conflict in scope.conflicts)
    rivals = join([f"{each.label} (`{each}`)" if each.name else each.label for each in survey.rivals])
    others = f" The search also found {rivals}." * bool(rivals)
    for unit in units if scope.domain == "software" else ():
        if guesses := [place.label for place in unit.places if place.is_guess]:
            yield f"Is {join(guesses, 'or')} the right place for what names no code in {unit.id}?{others}"
            others = ""
        elif not unit.files:
            yield f"Which files does {unit.id} touch?{others}"
            others = ""
    for name in dict.fromkeys(name for unit in units for name in unit.new_names):
        yield f"`{name}` was found in no file. Is it to be added, and where?"
    for text in (each.text for unit in units for each in unit.criteria):
        if not any(map(str.isdigit, text)) and (vague := any_of(word_list("vague")).search(text)):
            yield f"What does “{vague[0]}” come to in “{text}”?"
    for text in (text for text, lead_in in request.remarks.items() if not lead_in):
        yield text if text.endswith("?") else f"“{text}” states no outcome, so it has no task. What should hold?"
