"""A model reads the project and proposes the next hypothesis. Nothing that it wrote is run here."""

from collections.abc import Iterator

from autoresearch_nb.engine.effects import ModelRequest, ProjectAccess, Steps
from autoresearch_nb.models.citations import verify
from autoresearch_nb.project.files import in_scope, role
from autoresearch_nb.project.secrets import PLACEHOLDER
from autoresearch_nb.workflows._shared.investigate import investigate
from autoresearch_nb.workflows._shared.templates import Templates
from autoresearch_nb.workflows.debug import screen
from autoresearch_nb.workflows.debug.records import Hypothesis, Turn
from autoresearch_nb.workflows.debug.state import DebugState

_TRIES = 3
"""Experiments that lead nowhere, after which a line is no longer a suspect."""


def propose(state: DebugState, key: str) -> Steps[Turn]:
    options, survey = state.options, state.survey
    places = [*survey.frames, *(at for trial in reversed(state.trials) for at in (trial.at, *trial.frames) if at)]
    files = list(dict.fromkeys([*(at.path for at in places), *survey.likely]))
    project = ProjectAccess(options.repo, about=[(options.symptom or state.name)[:2000]], files=files)
    prompt = Templates("debug").text("hypothesis", state=state, options=options, survey=survey)
    request = ModelRequest(key, prompt, Turn, lambda turn: objection(state, turn.hypothesis) if turn.hypothesis else "")
    (turn,) = yield from investigate(f"Hypothesis {len(state.trials) + 1}", project, [request])
    return turn


def objection(state: DebugState, proposed: Hypothesis) -> str:
    return "; ".join(dict.fromkeys(_faults(state, proposed)))


def _faults(state: DebugState, proposed: Hypothesis) -> Iterator[str]:
    options, edited = state.options, [edit.path for edit in proposed.change]
    places, faults = verify(ProjectAccess(options.repo), [proposed.cause])
    yield from faults
    yield from screen.refusals(proposed, options.repo)
    if options.technique and proposed.technique != options.technique:
        yield f"the user asks for the technique {options.technique}"
    if proposed.earlier and proposed.earlier not in [issue.key for issue in options.known.open_issues]:
        yield f"no earlier finding has the key {proposed.earlier!r}"
    for path in edited:
        if role(path) == "test" or not in_scope(options.repo, [path], options.scope):
            yield f"the change may not touch {path}, which is a test or outside the scope"
    if any(PLACEHOLDER in edit.old + edit.new for edit in proposed.change):
        yield f"{PLACEHOLDER} stands for a secret, so keep its line out of the change"
    if edited and places and places[0].path not in edited:
        yield f"the change must edit {places[0].path}, where you say that the cause is"
    earlier = [trial.proposed for trial in state.trials if trial.proposed and trial.outcome]
    if any((each.experiment, each.change) == (proposed.experiment, proposed.change) for each in earlier):
        yield "this very experiment has run already"
    results = [trial.result for trial in state.trials if trial.proposed and trial.outcome and trial.at in places]
    if "confirmed" in results:
        yield f"a bug at {places[0]} is confirmed already"
    elif results.count("disproven") + results.count("inconclusive") >= _TRIES:
        yield f"{_TRIES} experiments on {places[0]} have led nowhere, so suspect another line"
