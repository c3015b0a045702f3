"""What a model is asked: once for the actors, and in each rotation to write situations and then to sort them."""

from collections.abc import Sequence
from functools import partial
from typing import Literal

from pydantic import BaseModel, Field

from autoresearch_nb.engine.effects import ModelRequest, ProjectAccess, Steps, Tick, consult, work
from autoresearch_nb.models.citations import Citation, fault_in
from autoresearch_nb.workflows._shared.investigate import investigate
from autoresearch_nb.workflows._shared.issues import AnySeverity, checked_place
from autoresearch_nb.workflows._shared.templates import Templates
from autoresearch_nb.workflows.scenario import events, sameness
from autoresearch_nb.workflows.scenario.dimensions import DIMENSIONS
from autoresearch_nb.workflows.scenario.events import Classification, Handled, Situation
from autoresearch_nb.workflows.scenario.state import ScenarioState

TEMPLATES = Templates("scenario")
_DIMENSIONS_TO_A_REQUEST = 4
_MOST, _MOST_IN_FOCUS = 3, 6


class Seed(BaseModel):
    actors: list[str] = Field(min_length=1, max_length=12, description="Short names of people and systems.")
    conditions: list[str] = Field(max_length=15, description="What holds before and after, and the limits.")


class Draft(BaseModel):
    dimension: Literal[*DIMENSIONS]  # type: ignore[valid-type]
    title: str = Field(min_length=1, max_length=200)
    actors: list[str]
    precondition: str = Field(description="What follows the word Given.")
    trigger: str = Field(min_length=1, description="What follows the word When.")
    flow: list[str] = Field(description="Any further steps before the outcome, each to follow the word And.")
    expected: str = Field(min_length=1, description="What follows the word Then. A test must be able to check it.")
    failures: list[str] = Field(description="What could go wrong, in whole sentences.")
    severity: AnySeverity = Field(description="The harm if it does go wrong.")
    handled: Handled = Field(description="Whether today's code gives the expected outcome.")
    citation: Citation | None = Field(description="The line that shows it, unless that is unknown.")


class Drafts(BaseModel):
    situations: list[Draft]


class Verdict(BaseModel):
    id: int
    classification: Classification
    parent: int | None = Field(description="For a variant or a duplicate: the situation, which has a lower number.")


class Verdicts(BaseModel):
    verdicts: list[Verdict]


def _project(state: ScenarioState) -> ProjectAccess:
    options = state.options
    return ProjectAccess(options.repo, options.scope, [state.scenario or ""], options.known.files[:10])


def seed(state: ScenarioState, key: str) -> Steps[events.Seeded]:
    request = ModelRequest(f"{key}-seed", TEMPLATES.text("seed", state=state), Seed)
    (reply,) = yield from investigate("The model is reading the scenario", _project(state), [request])
    return events.Seeded(actors=reply.actors, conditions=reply.conditions)


def explore(state: ScenarioState, key: str) -> Steps[events.Explored]:
    due, project = state.due, _project(state)
    most = {name: _MOST_IN_FOCUS if name == state.focus else _MOST for name in due}
    groups = [due[at : at + _DIMENSIONS_TO_A_REQUEST] for at in range(0, len(due), _DIMENSIONS_TO_A_REQUEST)]
    requests = [
        ModelRequest(
            f"{key}-write-{number}",
            TEMPLATES.text("write", state=state, own=group, most=most, dimensions=DIMENSIONS),
            Drafts,
            check=partial(_draft_faults, project, group),
        )
        for number, group in enumerate(groups, 1)
    ]
    replies = yield from investigate("The model is writing situations", project, requests)
    drafts = [
        draft
        for group, reply in zip(groups, replies, strict=True)
        for name in group
        for draft in [each for each in reply.situations if each.dimension == name][: most[name]]
    ]

    def compare(tick: Tick) -> list[Situation]:
        return sameness.classified(state.situations, [_situation(project, draft) for draft in drafts], tick)

    found = yield from work(f"{key}-compare", "Looking for duplicates", list[Situation], compare)
    if fresh := [each for each in found if each.is_kept]:
        prompt = TEMPLATES.text("sort", state=state, fresh=fresh)
        request = ModelRequest(f"{key}-sort", prompt, Verdicts, check=partial(_verdict_faults, fresh))
        (judged,) = yield from consult("The model is sorting the situations", [request])
        found = _judged(state.situations, found, judged)
    return events.Explored(dimensions=due, situations=found)


def _draft_faults(project: ProjectAccess, own: Sequence[str], reply: Drafts) -> str:
    if stray := next((each.dimension for each in reply.situations if each.dimension not in own), None):
        return f"{stray} is not one of your dimensions, which are {', '.join(own)}"
    return fault_in(project, [each.citation for each in reply.situations if each.citation])


def _situation(project: ProjectAccess, draft: Draft) -> Situation:
    """What is said of the code counts only with a true quote."""
    at = checked_place(project, draft.citation) if draft.citation else None
    return Situation(
        **draft.model_dump(exclude={"citation", "handled"}), at=at, handled=draft.handled if at else "unknown"
    )


def _verdict_faults(fresh: Sequence[Situation], reply: Verdicts) -> str:
    judged = {verdict.id for verdict in reply.verdicts}
    faults = [f"situation {each.id} has no verdict" for each in fresh if each.id not in judged]
    faults += [
        f"situation {verdict.id} needs a parent with a lower number"
        for verdict in reply.verdicts
        if verdict.classification in ("variant", "duplicate") and not 0 < (verdict.parent or 0) < verdict.id
    ]
    return "; ".join(faults[:12])


def _judged(earlier: Sequence[Situation], found: Sequence[Situation], reply: Verdicts) -> list[Situation]:
    """A parent is always one that was kept, so that two situations cannot drop each other."""
    verdicts, known = {verdict.id: verdict for verdict in reply.verdicts}, {each.id: each for each in earlier}
    for each in found:
        verdict = verdicts.get(each.id, each) if each.is_kept else each
        kind, parent = verdict.classification, known.get(verdict.parent or 0)
        if parent and not parent.is_kept:
            parent = known.get(parent.parent or 0)
        if kind not in ("variant", "duplicate"):
            parent = None
        elif parent is None:
            kind = "new"
        known[each.id] = each.model_copy(update={"classification": kind, "parent": parent.id if parent else None})
    return [known[each.id] for each in found]
