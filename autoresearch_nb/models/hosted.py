"""A model behind an HTTP API, through pydantic-ai: any of its model strings, or an OpenAI-compatible server."""

import asyncio
import os
import re
from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import urlsplit

import pydantic_ai
from pydantic import BaseModel
from pydantic_ai import Agent, ModelResponse, ModelRetry, NativeOutput, TextPart, exceptions
from pydantic_ai.capabilities import AbstractCapability
from pydantic_ai.models import Model, infer_model

from autoresearch_nb._util.errors import InputError
from autoresearch_nb._util.text import shorten
from autoresearch_nb.models.exchange import ATTEMPTS, Completion, Exchange, ModelError, timeout, too_slow

SERVER_KEY = "AUTORESEARCH_API_KEY"

pydantic_ai.BANNER_ENABLED = False  # it would be printed among a run's questions


@dataclass
class _Metered(AbstractCapability[Any]):
    """Puts each of an agent's calls under the run's budget, and each reply through the exchange's checks."""

    exchange: Exchange
    is_priced: bool
    reply: BaseModel | None = None

    async def wrap_model_request(self, ctx: Any, *, request_context: Any, handler: Any) -> ModelResponse:
        self.exchange.budget.permit()
        try:
            async with asyncio.timeout(timeout()):
                response: ModelResponse = await handler(request_context)
        except (exceptions.ModelEmptyResponseError, exceptions.ModelInvalidResponseError):
            response = ModelResponse([])
        except exceptions.OutputTokenLimitExceeded:
            response = ModelResponse([], finish_reason="length")
        tokens, is_cut = response.usage.input_tokens + response.usage.output_tokens, response.finish_reason == "length"
        cost = float(response.usage.cost) if self.is_priced and response.usage.cost is not None else None
        self.reply = self.exchange.accept(Completion(response.text or "", tokens, cost, is_cut))
        if self.reply is None:
            if is_cut:  # sent back whole, it would leave a small model no room to try again
                response.parts = [TextPart(shorten(response.text or "", 200))]
            raise ModelRetry(self.exchange.feedback)
        return replace(response, parts=[TextPart(self.reply.model_dump_json())])


class HostedModel:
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

    def __call__(self, exchange: Exchange) -> BaseModel | None:
        try:
            return asyncio.run(self._watched(exchange))
        except (TimeoutError, exceptions.ModelTimeoutError):
            raise too_slow() from None
        except exceptions.OutputRetriesExceeded:
            return None
        except exceptions.AgentRunError as error:
            raise self._explain(error) from None

    async def _watched(self, exchange: Exchange) -> BaseModel | None:
        call = asyncio.create_task(self._run(exchange))
        while not call.done():
            exchange.check_stop()
            await asyncio.wait([call], timeout=0.1)
        return call.result()

    async def _run(self, exchange: Exchange) -> BaseModel | None:
        # What a server of one's own calls its model says nothing about a price.
        metered = _Metered(exchange, is_priced="://" not in self._name)
        # A client belongs to the event loop that first uses it, so each request has its own.
        async with self._model() as model:
            agent = Agent(model, name="autoresearch", retries=ATTEMPTS - 1, capabilities=[metered])
            if self._takes_schema and model.profile.get("supports_json_schema_output"):
                try:
                    await agent.run(exchange.prompt, output_type=NativeOutput(exchange.request.reply, template=False))
                except exceptions.ModelHTTPError as error:
                    if not re.search(r"(?i)response_format|schema|grammar", str(error.body)):
                        raise
                    self._takes_schema = False  # the prompt holds the schema too
            if metered.reply is None:
                await agent.run(exchange.prompt)
        return metered.reply

    def _explain(self, error: exceptions.AgentRunError) -> ModelError:
        status, body = getattr(error, "status_code", 0), getattr(error, "body", None)
        said = shorten(str(body.get("message", body) if isinstance(body, dict) else body or error), 200).rstrip(".")
        if status in (401, 403):
            key = SERVER_KEY if "://" in self._name else "the provider's key in the environment"
            return ModelError(f"refused the key (HTTP {status}). Check {key}", ", then resume")
        if status == 429:
            return ModelError(f"is over its rate limit or quota (HTTP 429: {said})", ". Wait, then resume")
        if isinstance(error, exceptions.ModelConnectionError):
            cause = "cannot be reached. Check that it is running and that its address is right"
            return ModelError(cause, ", then resume")
        cause = f"failed ({f'HTTP {status}: ' if status else ''}{said})"
        return ModelError(cause, ". Resume to try again, or with another model")


def _server(address: str) -> Model:
    from openai import AsyncOpenAI
    from pydantic_ai.models.openai import OpenAIChatModel
    from pydantic_ai.providers.openai import OpenAIProvider

    url, _, name = address.partition("#")
    url = url if urlsplit(url).path.strip("/") else f"{url.rstrip('/')}/v1"
    # With a key of its own, so that OPENAI_API_KEY is never sent to somebody else's server.
    client = AsyncOpenAI(base_url=url, api_key=os.environ.get(SERVER_KEY) or "none", organization="", project="")
    return OpenAIChatModel(name or "default", provider=OpenAIProvider(openai_client=client))
