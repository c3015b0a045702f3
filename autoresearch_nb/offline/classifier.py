"""The small fitted networks that score a pair of statements. `training/fit_conflicts.py` writes their weights."""

import json
import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Literal

Stage = Literal["words", "screen", "pair", "list"]
"""With no embedded model; with the cosine too, to choose pairs for entailment; with entailment; with nearness too."""


@dataclass(frozen=True)
class Classifier:
    weights: dict[str, list[float]]
    """For each feature, its weight in each hidden unit."""
    biases: list[float]
    output: list[float]
    offset: float
    conflict: float = 1.0
    """The lowest score of the first tier."""
    balanced: float = 1.0
    """The same in a long list, where the neighbours help to rule out false alarms: the score with the best F1."""
    unsure: float = 1.0
    """The lowest score that is worth a look."""

    def score(self, features: Mapping[str, float]) -> float:
        hidden = self.biases
        for name, weights in self.weights.items():
            if value := features[name]:
                hidden = [total + value * weight for total, weight in zip(hidden, weights, strict=True)]
        odds = self.offset + sum(weight * math.tanh(unit) for weight, unit in zip(self.output, hidden, strict=True))
        return 1 / (1 + math.exp(-odds))


@cache
def classifier(stage: Stage) -> Classifier:
    return Classifier(**json.loads(files("autoresearch_nb.offline").joinpath("classifiers.json").read_bytes())[stage])
