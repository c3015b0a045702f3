"""From a request to a checked reply, whichever kind of model is named."""

import json
import math
import re
import sys
import time
from collections.abc import Callable
from functools import partial
from typing import Any

from pydantic import BaseModel, ValidationError

from autoresearch_nb._util.errors import InputError, RunError
from autoresearch_nb.engine.effects import ModelRequest
from autoresearch_nb.engine.model_calls import CallBudget, ModelClient
from autoresearch_nb.engine.usage import ModelUsage
from autoresearch_nb.models.backend import Backend, Completion, timeout
from autoresearch_nb.models.command import Agent
from autoresearch_nb.project.secrets import redact, redact_reply

ATTEMPTS = 3
OUT_OF_TIME = "did not answer in time."
_ADVICE = re.compile(r"(?:\. Resume to .*|\. (?:Mend that|Wait), then resume\.|, then resume\.)$")
_EXTRA = "pydantic-ai-slim[anthropic,google,openai]"


def client_for(model: str) -> ModelClient:
    """Raises `InputError` if the model cannot be used from here. Nothing is sent yet."""
    timeout()
    return partial(_ask, model, _backend(model))


def _backend(model: str) -> Backend:
    if not re.fullmatch(r"[\w/-]+:\S+", model):
        return Agent(model)
    try:
        from autoresearch_nb.models.hosted import Hosted
    except ImportError:
        raise InputError(
            f'model: {model} needs the llm extra. Run: {sys.executable} -m pip install "{_EXTRA}"'
        ) from None
    return Hosted(model)


def _ask(model: str, backend: Backend, request: ModelRequest[BaseModel], meter: CallBudget) -> BaseModel:
    schema = request.reply.model_json_schema()
    asking = (
        f"{redact(request.prompt)}\n\nReply with one JSON object, and nothing else, in this schema:\n{_terse(schema)}"
    )
    prompt, doubted, check_stop = asking, None, _until(request.seconds, meter.check_stop)
    for _ in range(ATTEMPTS):
        meter.permit()
        try:
            completion = backend(prompt, schema, check_stop)
        except RunError as error:
            if request.failed:
                return request.failed(redact(f"The model {model} {_ADVICE.sub('.', str(error))}"))
            raise RunError(redact(f"The model {model} {error}")) from None
        meter.spend(ModelUsage.of_call(completion.tokens, completion.cost, prompt + completion.text))
        try:
            reply = _parse(completion, request.reply)
        except ValueError as error:
            fault = str(error)
            if request.failed:
                return request.failed(redact(f"The model {model} gave no usable reply: {fault}."))
        else:
            # A well-formed reply gets one chance to mend its content; the workflow then decides what to keep of it.
            if doubted or not (fault := request.check(reply)):
                return reply
            doubted = reply
        prompt = f"{asking}\n\nYour last reply could not be used: {redact(fault)}. Give a new one."
    if last_resort := doubted or request.otherwise:
        return last_resort
    raise RunError(
        f"The model {model} gave no usable reply in {ATTEMPTS} tries: {fault}. Resume to try again, or with another "
        "model."
    )


def _until(seconds: float | None, check_stop: Callable[[], None]) -> Callable[[], None]:
    deadline = time.monotonic() + (math.inf if seconds is None else seconds)

    def watch() -> None:
        check_stop()
        if time.monotonic() > deadline:
            raise RunError(OUT_OF_TIME)

    return watch


def _terse(schema: Any) -> str:
    """The schema without its titles, which only repeat the names."""
    return re.sub(r'"title":"[^"]*",|,"title":"[^"]*"', "", json.dumps(schema, separators=(",", ":")))


def _parse(completion: Completion, shape: type[BaseModel]) -> BaseModel:
    """The last object of the right shape: agents and reasoning models put words around it."""
    text, decoder = completion.text, json.JSONDecoder()
    found, fault, position = None, "it held no JSON object" if text.strip() else "it was empty", 0
    while (position := text.find("{", position)) >= 0:
        try:
            value, position = decoder.raw_decode(text, position)
            found = shape.model_validate(redact_reply(shape.model_validate(value)))
        except ValidationError as error:
            first = error.errors()[0]
            fault = f"it did not fit the schema at {'.'.join(map(str, first['loc']))} ({first['msg']})"
        except (ValueError, RecursionError):
            position += 1
    if completion.truncated or found is None:
        raise ValueError("it was cut off at the model's output limit" if completion.truncated else fault)
    return found
