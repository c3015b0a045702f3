"""`python evaluate_program.py evaluator.py program.py` calls `evaluate` as OpenEvolve does, and prints METRIC lines."""

from __future__ import annotations

import importlib.util
import os
import sys
from numbers import Real
from types import ModuleType
from typing import Any


class EvaluationResult:
    """As much of OpenEvolve's class as evaluators use, so that they run where it is not installed."""

    def __init__(self, metrics: dict[str, Any], artifacts: dict[str, Any] | None = None) -> None:
        self.metrics, self.artifacts = metrics, artifacts or {}

    @classmethod
    def from_dict(cls, metrics: dict[str, Any]) -> EvaluationResult:
        return cls(metrics)


def main(evaluator: str, program: str) -> None:
    sys.path[0] = os.path.dirname(os.path.abspath(evaluator))
    if importlib.util.find_spec("openevolve") is None:
        for name in ("openevolve", "openevolve.evaluation_result"):
            vars(sys.modules.setdefault(name, ModuleType(name)))["EvaluationResult"] = EvaluationResult
    # Under its own name, so that the workers of a process pool can import it.
    module = importlib.import_module(os.path.splitext(os.path.basename(evaluator))[0])
    if not hasattr(module, "evaluate"):
        sys.exit(f"{evaluator} has no function evaluate(program_path).")
    result = module.evaluate(os.path.abspath(program))
    metrics = getattr(result, "metrics", result)
    if not isinstance(metrics, dict):
        sys.exit(f"evaluate() returned {type(result).__name__}, and must return a dict of numbers.")
    numbers = {
        "_".join(str(name).replace("=", " ").split()): float(v) for name, v in metrics.items() if isinstance(v, Real)
    }
    words = {name: value for name, value in metrics.items() if not isinstance(value, Real)}
    for name, value in {**getattr(result, "artifacts", {}), **words}.items():
        print(f"{name}: {str(value)[:2000]}", file=sys.stderr)
    # Evaluators report a program that fails as a score of 0, which would win among negative ones.
    if not numbers or (words.get("error") and not numbers.get("combined_score")):
        sys.exit(f"evaluate() gave no score: {words.get('error') or 'it returned no number'}")
    numbers.setdefault("combined_score", sum(numbers.values()) / len(numbers))
    print()
    for name, value in numbers.items():
        print(f"METRIC {name}={value!r}")


if __name__ == "__main__":
    main(*sys.argv[1:])
