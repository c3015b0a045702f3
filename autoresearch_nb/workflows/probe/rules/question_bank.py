"""The questions in questions.yml."""

from functools import cache
from typing import Any

from pydantic import BaseModel, ConfigDict

from autoresearch_nb._util.safe_load import load_data
from autoresearch_nb.workflows.probe.records import AtomType, Part


class Template(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    id: str
    ask: str
    why: str
    about: str = ""
    """What it quotes: a fact's shape, a link's name, or a subject in drafting.py. Without one it always applies."""
    rank: float
    """From 0 to 10. The highest are asked first."""
    times: int = 1
    """For how many subjects it may be asked. A deep probe allows one more."""
    unless: list[str] = []
    """Questions that ask for the same thing."""
    type: AtomType = AtomType.REQUIREMENT
    heading: Part = Part.BEHAVIOUR
    offer: list[str] = []
    keeps: bool = False
    """Whether leaving the quoted code as it is would be an answer."""
    is_settled: bool = False
    """Whether that is the answer when nobody is there to ask."""
    fills: str = ""
    """The key of the config that the answer supplies."""


@cache
def _entries() -> dict[str, list[dict[str, Any]]]:
    return dict(load_data(__package__, "questions.yml"))


@cache
def bank(persona: str) -> list[Template]:
    return [Template(**entry) for entry in _entries()[persona]]
