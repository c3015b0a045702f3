"""Fits the kinds of sentences, prints the cross-validated figures, and writes the weights into the package.

`sentences.txt` is model-written and model-labelled. "# kind" opens the sentences of that kind.
"""

import json
from collections import Counter
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from autoresearch_nb.offline.local_models import Models, load_models
from autoresearch_nb.offline.sentence_kinds import EMPTY, KINDS, features, verdict

FOLDS = 10
DECAY = 0.15
STEPS = 1500


def fit(inputs: NDArray[np.float64], labels: NDArray[np.int64]) -> NDArray[np.float64]:
    """Logistic regression, by gradient descent with momentum."""
    classes = labels.max() + 1
    weights, speed = np.zeros((2, inputs.shape[1], classes))
    for _ in range(STEPS):
        odds = np.exp(inputs @ weights)
        errors = odds / odds.sum(axis=1, keepdims=True) - np.eye(classes)[labels]
        speed = 0.95 * speed - 0.3 * (inputs.T @ errors + DECAY * weights) / len(labels)
        weights = weights + speed
    return np.asarray(weights)


def fitted(examples: list[tuple[str, str]], models: Models | None) -> dict[str, list[float]]:
    rows = [features(text, models) for _, text in examples]
    # A pair of words that occurs once only memorises its sentence.
    names = [name for name, count in Counter(n for row in rows for n in row).items() if count > 1 or " " not in name]
    inputs = np.array([[row.get(name, 0) for name in names] for row in rows])
    labels = np.array([list(map(str, KINDS)).index(kind) for kind, _ in examples])
    folds, results = np.arange(len(labels)) % FOLDS, list[tuple[str, str]]()
    for fold in range(FOLDS):
        scores = inputs[folds == fold] @ fit(inputs[folds != fold], labels[folds != fold])
        results += zip([KINDS[at] for at in labels[folds == fold]], map(verdict, scores), strict=True)
    aside = Counter((wanted in EMPTY, given in EMPTY) for wanted, given in results)
    print(f"{'meaning' if models else 'words'}: {sum(a == b for a, b in results)} of {len(results)} kinds are right")
    print(f"  set aside: {aside[True, True]} of {aside[True, True] + aside[True, False]} that state nothing")
    print(f"  and {aside[False, True]} of {aside[False, True] + aside[False, False]} that state something")
    return dict(zip(names, fit(inputs, labels).round(2).tolist(), strict=True))


def main() -> None:
    models, problem = load_models(lambda progress: None)
    if models is None:
        raise SystemExit(problem)
    groups = Path(__file__).with_name("sentences.txt").read_text(encoding="utf-8").removeprefix("# ").split("\n\n# ")
    examples = [(kind, text) for kind, *texts in map(str.splitlines, groups) for text in texts]
    weights = {"words": fitted(examples, None), "meaning": fitted(examples, models)}
    target = Path(__file__).parents[1] / "autoresearch_nb/offline/sentence_kinds.json"
    target.write_text(json.dumps(weights, separators=(",", ":")) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
