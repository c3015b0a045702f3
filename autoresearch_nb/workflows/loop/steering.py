"""What a user may tell a loop while it runs: a hint, an idea to try next, or more budget."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

from pydantic import BaseModel, Field, ValidationError

from autoresearch_nb._util.errors import InputError, suggest
from autoresearch_nb._util.markup import well_formed
from autoresearch_nb.engine.events import Steered
from autoresearch_nb.engine.options import only_given
from autoresearch_nb.engine.usage import parse_budget
from autoresearch_nb.experiment.constants import Constant
from autoresearch_nb.project.secrets import redact
from autoresearch_nb.workflows.loop.state import LoopState


class _Given(BaseModel, coerce_numbers_to_str=True, str_strip_whitespace=True):
    LIMITS: ClassVar = ("iterations", "hours", "budget")

    hint: str = Field("", max_length=2000)
    idea: str = Field("", max_length=2000)
    iterations: int = Field(0, ge=1)
    hours: float = Field(0, gt=0, allow_inf_nan=False)
    budget: str = ""


def steering(state: LoopState, values: Mapping[str, Any]) -> tuple[Steered, str]:
    given = {name: well_formed(v) if isinstance(v, str) else v for name, v in only_given(values).items()}
    try:
        wanted = _Given.model_validate(given)
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(f"{first['loc'][0]}: {first['msg'].replace('Input should', 'it should')}.") from None
    message = Steered.model_validate(dict(wanted) | {"hint": redact(wanted.hint), "idea": redact(wanted.idea)})
    if not (message.hint or message.idea or message.adds_budget):
        raise InputError("There is nothing to steer with. Give a hint, an idea, or more iterations, hours or budget.")
    for name in _Given.LIMITS:
        if getattr(message, name) and not getattr(state.options, name):
            raise InputError(f"{name}: the loop has no such limit to raise. Once it has finished, reopen it.")
    if message.budget:
        _check_budget(message.budget, state.options.budget or "")
    proposer = state.begun.proposer if state.begun else None
    if message.idea and proposer == "optuna":
        values_in(message.idea, state.start.constants)
    said = "It takes effect from the next attempt."
    if state.ending:
        said = f"The loop has finished. {'Resume' if message.adds_budget else 'Reopen'} it to go on with this."
    if message.hint and proposer == "optuna":
        said += " Optuna reads no hints. To have it try some values, give an idea such as NAME=1."
    return message, said


def _check_budget(more: str, budget: str) -> None:
    try:
        _, in_dollars = parse_budget(more)
    except ValueError as error:
        raise InputError(f"budget: {error}") from None
    if in_dollars != parse_budget(budget)[1]:
        raise InputError(f"budget: the loop's is {budget}. Give more in the same unit.")


def values_in(idea: str, constants: Sequence[Constant]) -> dict[str, str]:
    """A search's idea names values, by the constants' keys."""
    names, values = {name: each for each in constants for name in (each.key, each.name)}, {}
    for part in re.split(r"[,;\n]", idea):
        name, equals, text = map(str.strip, part.partition("="))
        if not equals:
            raise InputError(f"idea: Optuna takes values, such as {constants[0].name}={constants[0].text}.")
        if name not in names:
            raise InputError(f"idea: {name!r} is not searched. {suggest(name, [each.name for each in constants])}")
        values[names[name].key] = _spelled(names[name], text)
    return values


def _spelled(constant: Constant, text: str) -> str:
    if choice := next((each for each in constant.choices if each.strip("\"'") == text.strip("\"'")), None):
        return choice
    try:
        value = int(text) if constant.is_integer else float(text)
    except ValueError:
        value = None
    if constant.choices or value is None or not constant.low <= value <= constant.high:
        raise InputError(f"idea: {constant.name} can be {constant.space}, and not {text!r}.")
    return repr(value)
