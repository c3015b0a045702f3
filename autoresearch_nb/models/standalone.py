"""Requests that belong to no run. There is no journal, so the caller brings all its replies with the call."""

from collections.abc import Mapping, Sequence
from typing import Any

from autoresearch_nb._util.errors import AutoresearchError, InputError
from autoresearch_nb._util.text import counted
from autoresearch_nb.engine.effects import M, ModelRequest
from autoresearch_nb.engine.model_calls import CALLER, call_all
from autoresearch_nb.engine.options import Options
from autoresearch_nb.engine.requests import Request
from autoresearch_nb.engine.usage import ModelUsage
from autoresearch_nb.models.caller import pose, read_reply
from autoresearch_nb.models.client import client_for


class RepliesNeeded(AutoresearchError):
    """The caller is the model. Answer each of `requests`, and repeat the call with `replies={id: reply}`."""

    requests: list[Request]


def model_named(model: str | None, replies: Mapping[str, Any] | None) -> str | None:
    """Outside a run only a model that the call names is used, whatever the environment says."""
    model = Options.parse({"model": model or "none"}).model
    if replies is not None and model != CALLER:
        raise InputError('replies go with model="caller".')
    return model


def ask_once(model: str, title: str, requests: Sequence[ModelRequest[M]], replies: Mapping[str, Any]) -> list[M]:
    if model == CALLER:
        found = _from_caller(title, requests, replies)
    else:
        news = call_all(client_for(model), requests, None, ModelUsage(), lambda done: None)
        found = dict(item for item in news if isinstance(item, tuple))
    return [found[request.key] for request in requests]


def _from_caller(title: str, requests: Sequence[ModelRequest[Any]], replies: Mapping[str, Any]) -> dict[str, Any]:
    if not isinstance(replies, Mapping):
        raise InputError("Replies are a mapping from a request's id to the object that answers it.")
    keys = {request.key for request in requests}
    if unknown := [key for key in replies if key not in keys]:
        raise InputError(f"This call has no request {unknown[0]!r}. Repeat the call that made it, with the same input.")
    found, waiting = {}, []
    for request in requests:
        problem = ""
        if request.key in replies:
            try:
                found[request.key] = read_reply(request, replies[request.key])
                problem = request.check(found[request.key])
            except ValueError as error:
                problem = str(error)
        if problem or request.key not in found:
            waiting.append(Request(request.key, title, *pose(request), problem))
    if waiting:
        refused = "".join(f"The reply to {each.id} was refused: {each.problem}. " for each in waiting if each.problem)
        needed = RepliesNeeded(
            f"{refused}Waiting for the caller to reply to {counted(len(waiting), 'request')}. "
            "Read this error's `requests`, and repeat the call with replies={id: reply}, keeping any earlier replies."
        )
        needed.requests = waiting
        raise needed
    return found
