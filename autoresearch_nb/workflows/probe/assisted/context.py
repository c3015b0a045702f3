"""What a model is told: the prompts, and the lines of the project that it asked to see."""

from typing import Any

from autoresearch_nb.engine.effects import ModelRequest, Steps, consult, work
from autoresearch_nb.models.tools import Lookups, look_up
from autoresearch_nb.workflows._shared.templates import Templates
from autoresearch_nb.workflows.probe.state import ProbeState

_PROMPTS = Templates("probe")


def prompt(name: str, state: ProbeState, **values: Any) -> str:
    return _PROMPTS.text(name, state=state, **values)


def excerpts(state: ProbeState, key: str, purpose: str) -> Steps[str]:
    """One round of searching and reading. Under a key that was used before, it costs nothing."""
    if not state.grounding.files:
        return ""
    request = ModelRequest(f"lookups-{key}", prompt("look", state, purpose=purpose), Lookups)
    (lookups,) = yield from consult("The model is looking at the project", [request])
    root, scope = state.options.repo, state.settings.scope
    return (
        yield from work(f"excerpts-{key}", "Reading for the model", str, lambda tick: look_up(root, lookups, scope))
    )
