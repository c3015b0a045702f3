"""What a model can do, which decides what it is shown.

Ollama cuts a long prompt without a word. So it is taken to be small and to serve one call at a time, unless
OLLAMA_CONTEXT_LENGTH or OLLAMA_NUM_PARALLEL is set here too.
"""

import os
import re
from contextlib import suppress

from autoresearch_nb._util.errors import InputError
from autoresearch_nb.engine.model_calls import AT_ONCE, CALLER
from autoresearch_nb.models.presets import preset_for

CONTEXT = "AUTORESEARCH_MODEL_CONTEXT"
CONCURRENCY = "AUTORESEARCH_MODEL_CONCURRENCY"
BYTES_PER_TOKEN = 3  # code with line numbers, which is denser than prose

_OLLAMA_TOKENS, _UNKNOWN_TOKENS, _LARGE_TOKENS = 4096, 32_768, 128_000
_MOST_CHARACTERS, _UNKNOWN_CHARACTERS = 100_000, 12_000


def is_hosted(model: str) -> bool:
    """Whether it is `provider:name` or a URL."""
    return bool(re.fullmatch(r"[\w/-]+:\S+", model))


def is_ollama(model: str) -> bool:
    """Ollama's own cloud has none of the limits of a local server."""
    if re.search(r"[:-]cloud$", model):
        return False
    if model.startswith("ollama:"):
        return "//ollama.com" not in os.environ.get("OLLAMA_BASE_URL", "")
    return bool(re.match(r"\w+://[^/#]*:11434\b", model))


def reads_files(model: str) -> bool:
    """Whether it can open the project's files by itself."""
    return model == CALLER or preset_for(model) is not None


def has_separate_contexts(model: str) -> bool:
    """Whether requests that are made together are sure to be answered apart."""
    return model != CALLER


def calls_at_once(model: str) -> int:
    return _setting(CONCURRENCY) or ((_setting("OLLAMA_NUM_PARALLEL") or 1) if is_ollama(model) else AT_ONCE)


def stated_context(model: str) -> int | None:
    """The context window in tokens, where it is set on this machine and the server may cut a prompt down to it."""
    return _setting(CONTEXT) or ((_setting("OLLAMA_CONTEXT_LENGTH") or _OLLAMA_TOKENS) if is_ollama(model) else None)


def context_tokens(model: str) -> int:
    return _known_context(model) or _UNKNOWN_TOKENS


def prompt_characters(model: str) -> int:
    """How much material one prompt may hold. It may read the environment, so steps call it inside `work`."""
    tokens = _known_context(model)
    # The rest of the window is for the instructions, the schema and the reply.
    return min(tokens * BYTES_PER_TOKEN // 3, _MOST_CHARACTERS) if tokens else _UNKNOWN_CHARACTERS


def _known_context(model: str) -> int | None:
    if stated := stated_context(model):
        return stated
    if reads_files(model):
        return _LARGE_TOKENS
    if is_hosted(model) and "://" not in model:
        with suppress(ImportError, LookupError):
            from genai_prices.data_snapshot import get_snapshot

            provider, _, name = model.removeprefix("gateway/").partition(":")
            return get_snapshot().find_provider_model(name, None, provider, None)[1].context_window or _LARGE_TOKENS
        return _LARGE_TOKENS  # newer than the table, most likely
    return None


def _setting(name: str) -> int:
    """0 if it is not set."""
    text = os.environ.get(name, "").strip() or "0"
    if not (match := re.fullmatch(r"(?i)([0-9][0-9,_]*)([km]?)", text)):
        raise InputError(f"{name} is {text!r}. Set it to a whole number.")
    return int(re.sub("[,_]", "", match[1])) * {"k": 1000, "m": 1_000_000}.get(match[2].lower(), 1)
