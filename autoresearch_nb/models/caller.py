"""Whoever drives a run as its model: each request waits until a reply comes from outside.

One caller sees all the requests, so personas are not independent unless it gives each request to a fresh context.
"""

import json
from typing import Any

from pydantic import BaseModel

from autoresearch_nb._util import limits
from autoresearch_nb.engine.effects import ModelRequest
from autoresearch_nb.models.briefing import directions
from autoresearch_nb.models.replies import Completion, parse_reply, schema_of
from autoresearch_nb.project.secrets import redact


def pose(request: ModelRequest[BaseModel]) -> tuple[str, dict[str, Any]]:
    """Its prompt, and the JSON schema of its reply."""
    about = directions(request.project) if request.project else ""
    return f"{redact(request.prompt)}\n\n{about}".strip(), schema_of(request.reply)


def read_reply(request: ModelRequest[BaseModel], given: object) -> BaseModel:
    """From an object, or from text that holds one. Raises `ValueError` with the reason if it does not fit."""
    if given is None and request.otherwise is not None:
        return request.otherwise
    try:
        text = given if isinstance(given, str) else json.dumps(given)
    except (TypeError, RecursionError) as error:
        raise ValueError(f"it is not JSON ({error})") from None
    if len(text) > limits.BRIEF_CHARACTERS * 10:
        raise ValueError(f"it is over {limits.BRIEF_CHARACTERS * 10:,} characters long")
    return parse_reply(Completion(text), request.reply)
