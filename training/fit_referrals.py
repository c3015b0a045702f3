"""Fits what tells a referral ("ask the payments team") from an answer, and what finds the name in one.

`referrals.txt` is model-written and model-labelled. A referral has its name in brackets; the other lines look like
one and are answers. The sentences of `sentences.txt` are answers too, but for those that leave a question undecided.
"""

import json
import re
from collections import Counter
from pathlib import Path

import numpy as np

from autoresearch_nb.offline.local_models import load_models
from autoresearch_nb.offline.sentence_kinds import features
from autoresearch_nb.workflows.probe.rules import referrals

FOLDS = 5
DECAY = 0.1
STEPS = 800

Example = tuple[dict[str, float], bool]


def fit(examples: list[Example]) -> dict[str, float]:
    """Logistic regression, by gradient descent with momentum."""
    counts = Counter(name for row, _ in examples for name in row)
    names = [name for name, count in counts.items() if count > 1]
    inputs = np.array([[row.get(name, 0) for name in names] for row, _ in examples], dtype=np.float32)
    labels = np.array([label for _, label in examples], dtype=np.float32)
    weights, speed = np.zeros((2, len(names)), dtype=np.float32)
    for _ in range(STEPS):
        errors = 1 / (1 + np.exp(-inputs @ weights)) - labels
        speed = 0.95 * speed - 0.5 * (inputs.T @ errors + DECAY * weights) / len(labels)
        weights = weights + speed
    return {name: round(float(weight), 2) for name, weight in zip(names, weights, strict=True) if abs(weight) >= 0.02}


def plain(line: str) -> str:
    return re.sub(r"[\[\]]", "", line)


def tagged(line: str) -> list[Example]:
    found = referrals.words_of(plain(line))
    words, start, end = [word[0] for word in found], line.index("["), line.index("]") - 1
    return [(referrals.word_features(words, at), start <= word.start() < end) for at, word in enumerate(found)]


def main() -> None:
    models, problem = load_models(lambda progress: None)
    if models is None:
        raise SystemExit(problem)
    here = Path(__file__).parent
    lines = list(filter(None, (here / "referrals.txt").read_text(encoding="utf-8").splitlines()))
    named = [line + "." * (at % 2 and line[-1] != "?") for at, line in enumerate(lines) if "[" in line]
    groups = (here / "sentences.txt").read_text(encoding="utf-8").removeprefix("# ").split("\n\n# ")
    lines += (text for kind, *texts in map(str.splitlines, groups) if kind != "undecided" for text in texts)
    weights = {"names": fit([example for line in named for example in tagged(line)])}
    right = 0
    for fold in range(FOLDS):
        fitted = fit([example for at, line in enumerate(named) if at % FOLDS != fold for example in tagged(line)])
        right += sum(f"[{referrals.name_in(plain(line), fitted)}]" in line for line in named[fold::FOLDS])
    print(f"names: {right} of {len(named)} are exact")
    for name, embedded in (("words", None), ("meaning", models)):
        examples = [(features(plain(line), embedded), line in named or f"{line}." in named) for line in lines]
        seen = Counter[tuple[bool, bool]]()
        for fold in range(FOLDS):
            fitted = fit([example for at, example in enumerate(examples) if at % FOLDS != fold])
            seen.update(
                (label, referrals.score(row, fitted) >= referrals.SURE[name]) for row, label in examples[fold::FOLDS]
            )
        print(f"{name}: {seen[True, True]} of {len(named)} referrals are found,", end=" ")
        print(f"and {seen[False, True]} of {len(lines) - len(named)} answers are taken for one")
        weights[name] = fit(examples)
    target = Path(referrals.__file__).with_suffix(".json")
    target.write_text(json.dumps(weights, separators=(",", ":")) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
