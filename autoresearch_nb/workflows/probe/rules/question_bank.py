"""The question bank, and the filling of one of its questions. bank/README.md describes the format."""

import re
from collections.abc import Mapping
from functools import cache
from typing import Annotated

from pydantic import BaseModel, BeforeValidator, ConfigDict

from autoresearch_nb._util.safe_load import load_data
from autoresearch_nb.workflows.probe.records import AtomType

_SLOT = re.compile(r"\{(\w+)(?:\|([^}]*))?\}")
Names = Annotated[list[str], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)]


class Template(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    id: str
    ask: str
    why: str
    say: str
    numbers: dict[str, str] = {}
    type: AtomType = AtomType.REQUIREMENT
    offer: list[str] = []
    covers: str = ""
    fills: str = ""
    weight: float = 0.0
    theme: Names = []
    domain: Names = []
    unless: Names = []
    needs: str = ""
    after: str = ""
    pair: list[str] = []
    shows: str = ""
    confirm: str = ""


@cache
def bank(persona: str) -> list[Template]:
    name = persona.lower().replace(" ", "-")
    return [Template(**entry) for entry in load_data(__package__, f"bank/{name}.yml")]


def fill(text: str, slots: Mapping[str, str]) -> str:
    """Raises KeyError for a slot that has neither a value nor a fallback."""
    return _SLOT.sub(lambda match: slots[match[1]] if match[2] is None else slots.get(match[1], match[2]), text)
