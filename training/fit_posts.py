"""Fits what a heading or a sentence of an issue is for, and prints the cross-validated figures.

`posts.txt` is model-written and model-labelled. "# unit role" opens the examples of that role.
"""

import json
from collections import Counter
from pathlib import Path

import numpy as np

from autoresearch_nb.offline.local_models import Models, load_models
from autoresearch_nb.offline.sentence_kinds import features
from autoresearch_nb.workflows.probe.rules import posts
from training.fit_sentences import fit

FOLDS = 5


def fitted(examples: list[tuple[int, str]], models: Models | None) -> dict[str, list[float]]:
    rows = [features(text, models) for _, text in examples]
    names = [name for name, count in Counter(n for row in rows for n in row).items() if count > 1 or " " not in name]
    inputs = np.array([[row.get(name, 0) for name in names] for row in rows])
    labels, folds = np.array([role for role, _ in examples]), np.arange(len(rows)) % FOLDS
    right = 0
    for fold in range(FOLDS):
        scores = inputs[folds == fold] @ fit(inputs[folds != fold], labels[folds != fold])
        right += int((scores.argmax(axis=1) == labels[folds == fold]).sum())
    print(f"  {'meaning' if models else 'words'}: {right} of {len(rows)} are right")
    return dict(zip(names, fit(inputs, labels).round(2).tolist(), strict=True))


def main() -> None:
    models, problem = load_models(lambda progress: None)
    if models is None:
        raise SystemExit(problem)
    text = Path(__file__).with_name("posts.txt").read_text(encoding="utf-8")
    groups = {name: texts for name, *texts in map(str.splitlines, text.removeprefix("# ").split("\n\n# "))}
    weights: dict[str, object] = {}
    for unit in ("heading", "sentence"):
        print(unit)
        examples = [(at, text) for at, role in enumerate(posts.ROLES) for text in groups[f"{unit} {role}"]]
        weights |= {f"{unit} words": fitted(examples, None), f"{unit} meaning": fitted(examples, models)}
    target = Path(posts.__file__).with_suffix(".json")
    target.write_text(json.dumps(weights, separators=(",", ":")) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
