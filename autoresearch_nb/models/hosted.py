"""A model behind an HTTP API, through pydantic-ai: any of its model strings, or an OpenAI-compatible server."""

import asyncio
import os
import re
from collections.abc import Callable
from typing import Any
from urllib.parse import urlsplit

from pydantic_ai import ModelRequest, ModelResponse, exceptions
from pydantic_ai.direct import model_request
from pydantic_ai.models import Model, ModelRequestParameters, infer_model
from pydantic_ai.output import OutputObjectDefinition

from autoresearch_nb._util.errors import InputError, RunError
from autoresearch_nb._util.text import shorten
from autoresearch_nb.models.backend import Completion, timeout, too_slow

SERVER_KEY = "AUTORESEARCH_API_KEY"


class Hosted:
    """The provider's own client retries rate limits, server errors and dropped connections, twice."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._takes_schema = True
        self._model()  # a missing key or package shows now, before any work

    def _model(self) -> Model:
        try:
            return _server(self._name) if "://" in self._name else infer_model(self._name)
        except (exceptions.UserError, ImportError, ValueError) as error:
            key = re.search(r"`?([A-Z][A-Z_]*_(?:KEY|TOKEN|URL))`?", str(error))
            cause = f"{key[1]} is not set. Set it in the environment." if key else shorten(str(error), 300)
            raise InputError(f"model: {self._name} cannot be used: {cause}") from None

    def __call__(self, prompt: str, schema: dict[str, Any], check_stop: Callable[[], None]) -> Completion:
        try:
            response = asyncio.run(self._watched(prompt, schema, check_stop))
        except (TimeoutError, exceptions.ModelTimeoutError):
            raise RunError(too_slow()) from None
        except (exceptions.ModelEmptyResponseError, exceptions.ModelInvalidResponseError):
            return Completion("")
        except exceptions.OutputTokenLimitExceeded:
            return Completion("", truncated=True)
        except exceptions.AgentRunError as error:
            raise RunError(self._explain(error)) from None
        tokens = response.usage.input_tokens + response.usage.output_tokens
        return Completion(response.text or "", tokens, self._cost(response), response.finish_reason == "length")

    async def _watched(self, prompt: str, schema: dict[str, Any], check_stop: Callable[[], None]) -> ModelResponse:
        call = asyncio.create_task(self._request(prompt, schema))
        async with asyncio.timeout(timeout()):
            while not call.done():
                check_stop()
                await asyncio.wait([call], timeout=0.1)
        return call.result()

    async def _request(self, prompt: str, schema: dict[str, Any]) -> ModelResponse:
        messages = [ModelRequest.user_text_prompt(prompt)]
        # A client belongs to the event loop that first uses it, so each call has its own.
        async with self._model() as model:
            if self._takes_schema and model.profile.get("supports_json_schema_output"):
                shape = OutputObjectDefinition(schema, name=schema["title"])
                parameters = ModelRequestParameters(output_mode="native", output_object=shape)
                try:
                    return await model_request(model, messages, model_request_parameters=parameters)
                except exceptions.ModelHTTPError as error:
                    if not re.search(r"(?i)response_format|schema|grammar", str(error.body)):
                        raise
                    self._takes_schema = False  # the prompt holds the schema too
            return await model_request(model, messages)

    def _cost(self, response: ModelResponse) -> float | None:
        if response.usage.cost is not None:
            return float(response.usage.cost)
        try:
            # What a server of one's own calls its model says nothing about a price.
            return None if "://" in self._name else float(response.cost().total_price)
        except (LookupError, ValueError, AssertionError):
            return None

    def _explain(self, error: exceptions.AgentRunError) -> str:
        status, body = getattr(error, "status_code", 0), getattr(error, "body", None)
        said = shorten(str(body.get("message", body) if isinstance(body, dict) else body or error), 200).rstrip(".")
        if status in (401, 403):
            key = SERVER_KEY if "://" in self._name else "the provider's key in the environment"
            return f"refused the key (HTTP {status}). Check {key}, then resume."
        if status == 429:
            return f"is over its rate limit or quota (HTTP 429: {said}). Wait, then resume."
        if isinstance(error, exceptions.ModelConnectionError):
            return "cannot be reached. Check that it is running and that its address is right, then resume."
        return f"failed ({f'HTTP {status}: ' if status else ''}{said}). Resume to try again, or with another model."


def _server(address: str) -> Model:
    from openai import AsyncOpenAI
    from pydantic_ai.models.openai import OpenAIChatModel
    from pydantic_ai.providers.openai import OpenAIProvider

    url, _, name = address.partition("#")
    url = url if urlsplit(url).path.strip("/") else f"{url.rstrip('/')}/v1"
    # With a key of its own, so that OPENAI_API_KEY is never sent to somebody else's server.
    client = AsyncOpenAI(base_url=url, api_key=os.environ.get(SERVER_KEY) or "none", organization="", project="")
    return OpenAIChatModel(name or "default", provider=OpenAIProvider(openai_client=client))
