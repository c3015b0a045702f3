"""The draft config for a loop: runnable values where they are known, and None where they are not."""

import re
from typing import Any

from autoresearch_nb.offline.commands import command_in
from autoresearch_nb.offline.words import split_words
from autoresearch_nb.workflows.probe.records import AtomType
from autoresearch_nb.workflows.probe.state import ProbeState

KEYS = ("metric", "direction", "verify", "guard")

# The two forms that briefs for release 0.1.0 use in place of "Metric:".
_METRIC = re.compile(
    r"(?i)(?:success is measured by|the metric is) (.+?)(?:,? (?:where |and )?(lower|higher) is better)?\.?"
)
_SUGGESTED_ITERATIONS = {"shallow": 10, "standard": 25, "deep": 50}
_DIRECTIONS = {"lower": {"lower", "minimise", "minimize"}, "higher": {"higher", "maximise", "maximize"}}


def value_for(key: str, text: str) -> str | None:
    """Only a stated direction counts. One is never inferred from the name of a metric."""
    if key == "direction":
        named = [name for name, words in _DIRECTIONS.items() if words.intersection(split_words(text))]
        return named[0] if len(named) == 1 else None
    return text.strip().removesuffix(".") if key == "metric" else command_in(text)


def values_in(sentence: str) -> dict[str, str]:
    """What a line such as "Metric: p95 latency" puts into the config."""
    key, _, rest = sentence.partition(": ")
    if key.lower() in KEYS and (value := value_for(key.lower(), rest)):
        return {key.lower(): value}
    if match := _METRIC.fullmatch(sentence):
        return {"metric": match[1]} | ({"direction": match[2].lower()} if match[2] else {})
    return {}


def _as_reviewed(state: ProbeState) -> dict[str, str]:
    """In a run of release 0.1.0 a statement held each value too, and the user may have reworded or dropped it."""
    config = dict(state.config)
    for entry in state.completed:
        for key, value in entry.extracted.config.items():
            holders = [atom.id for atom in entry.extracted.atoms if value and value.lower() in atom.text.lower()]
            is_withdrawn = not any(value.lower() in entry.reviewed.get(name, "").lower() for name in holders)
            if holders and is_withdrawn and config.get(key) == value:
                del config[key]
    return config


def draft_config(state: ProbeState) -> dict[str, Any]:
    config = _as_reviewed(state)
    kinds = (AtomType.CONSTRAINT, AtomType.ASSUMPTION)
    return {
        "goal": state.settings.topic.text,
        "scope": state.scope_globs or None,
        **{key: config.get(key) or None for key in KEYS},
        "iterations": _SUGGESTED_ITERATIONS[state.settings.depth],
        "approach": [atom.in_context for kind in kinds for atom in state.settled if atom.type is kind],
    }
