"""Fits the conflict classifiers, prints their cross-validated figures, and writes them into the package.

Each file in `conflicts/` holds model-written, model-labelled lists of requirements. "# name" opens a list. A line that
opens with "! " conflicts with the line above it, and every other pair of a list counts as compatible. Two versions of
one requirement that demand different things are a conflict, even if one could meet both.

The lists hold 2,652 statements. The first tier's threshold is set for a precision of 0.88 (in a list of 12 or more, for
the best F1), and that of both tiers for 0.65. A logistic regression on the main features did about as well on these
lists, and worse on short pairs. `cross-encoder/nli-deberta-v3-base` is not used: on 320 of these pairs it raised F1
from 0.77 to 0.81, for 738 MB in place of 283 MB and three times the time.
"""

import json
import shelve
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import cast

import numpy as np
from numpy.typing import NDArray

from autoresearch_nb.offline.claims import Claim, read_claim
from autoresearch_nb.offline.classifier import Classifier
from autoresearch_nb.offline.conflicts import shortlist
from autoresearch_nb.offline.local_models import Models, load_models
from autoresearch_nb.offline.networks import Entailment, Floats
from autoresearch_nb.offline.pair_features import Features, meaning_features

ROOT = Path(__file__).parents[1]
FOLDS = 5
UNITS = 16
DECAY = 6.0
STEPS = 300
SCREEN_RECALL = 0.97
FIRST_TIER_PRECISION = 0.88
SECOND_TIER_PRECISION = 0.65
"""Of both tiers together."""


@dataclass(frozen=True)
class Example:
    domain: int
    pair: tuple[Claim, Claim]
    features: Features
    is_conflict: bool


def read_lists() -> Iterator[tuple[list[str], set[tuple[int, int]]]]:
    """Each list's statements, and the positions of its conflicts."""
    for path in sorted((ROOT / "training/conflicts").glob("*.txt")):
        for block in f"\n{path.read_text(encoding='utf-8')}".split("\n# ")[1:]:
            lines = block.splitlines()[1:]
            conflicts = {(at - 1, at) for at, line in enumerate(lines) if line.startswith("! ")}
            yield [line.removeprefix("! ") for line in lines], conflicts


def shortlisted(models: Models | None) -> list[Example]:
    examples = []
    for domain, (statements, conflicts) in enumerate(read_lists()):
        claims = [read_claim(statement) for statement in statements]
        for a, b, features in shortlist(claims, models):
            examples.append(Example(domain, (claims[a], claims[b]), features, (a, b) in conflicts))
    return examples


def alone(examples: Sequence[Example]) -> list[Example]:
    """Without the features that depend on the rest of the list."""
    kept = [name for name in examples[0].features if not name.startswith("in list")]
    return [replace(each, features={name: each.features[name] for name in kept}) for each in examples]


def fit(examples: Sequence[Example]) -> Classifier:
    """One hidden layer, by Adam on the log loss with weight decay."""
    names = list(examples[0].features)
    raw = np.array([[example.features[name] for name in names] for example in examples])
    labels = np.array([example.is_conflict for example in examples])
    mean, spread = raw.mean(axis=0), np.maximum(raw.std(axis=0), 0.3)  # or a rare feature would escape the decay
    inputs = (raw - mean) / spread
    random = np.random.default_rng(0)
    values = [random.normal(0, 0.2, shape) for shape in ((len(names), UNITS), UNITS, UNITS, 1)]
    weights, biases, output, offset = values
    speeds, squares = ([np.zeros_like(value) for value in values] for _ in range(2))
    for step in range(STEPS):
        hidden = np.tanh(inputs @ weights + biases)
        error = 1 / (1 + np.exp(-hidden @ output - offset)) - labels
        back = np.outer(error, output) * (1 - hidden**2)
        slopes = inputs.T @ back + DECAY * weights, back.sum(axis=0), hidden.T @ error + DECAY * output, error.sum()
        for value, slope, speed, square in zip(values, slopes, speeds, squares, strict=True):
            speed += 0.1 * (slope - speed)
            square += 0.01 * (slope**2 - square)
            value -= 0.05 * (1 - step / STEPS) * speed / (np.sqrt(square) + 1e-8)
    by_name = dict(zip(names, (weights / spread[:, None]).round(4).tolist(), strict=True))
    shifted = biases - (mean / spread) @ weights
    return Classifier(by_name, shifted.round(4).tolist(), output.round(4).tolist(), round(float(offset[0]), 4))


def held_out_scores(examples: Sequence[Example]) -> NDArray[np.float64]:
    """Each pair's score from a fit that saw nothing of its domain."""
    fits = [fit([example for example in examples if example.domain % FOLDS != fold]) for fold in range(FOLDS)]
    return np.array([fits[example.domain % FOLDS].score(example.features) for example in examples])


def with_tiers(name: str, examples: Sequence[Example]) -> Classifier:
    scores, labels = held_out_scores(examples), np.array([example.is_conflict for example in examples])
    order = np.argsort(-scores)
    right = labels[order].cumsum()
    precision = right / np.arange(1, len(order) + 1)
    wanted = sum(len(conflicts) for _, conflicts in read_lists())
    lasts = {
        "conflict": np.flatnonzero(precision >= FIRST_TIER_PRECISION)[-1],
        "balanced": np.argmax(right / (np.arange(1, len(order) + 1) + wanted)),
        "unsure": np.flatnonzero(precision >= SECOND_TIER_PRECISION)[-1],
    }
    for tier, last in lasts.items():
        print(f"{name}, {tier}: {right[last]} of {wanted} found, {last + 1 - right[last]} false")
    conflict, balanced, unsure = (round(float(scores[order[last]]), 3) for last in lasts.values())
    return replace(fit(examples), conflict=conflict, balanced=balanced, unsure=unsure)


def with_entailment(examples: Sequence[Example], models: Models) -> list[Example]:
    """Entailment is nearly all of the cost, so its verdicts are kept in build/. Delete them if the model changes."""
    (ROOT / "build").mkdir(exist_ok=True)
    with shelve.open(str(ROOT / "build/entailment")) as kept:

        def entail(pairs: Sequence[tuple[str, str]]) -> Floats:
            missing = [pair for pair in pairs if repr(pair) not in kept]
            kept.update(zip(map(repr, missing), models.entail(missing), strict=True))
            return np.array([kept[repr(pair)] for pair in pairs])

        more = meaning_features([each.pair for each in examples], replace(models, entail=cast(Entailment, entail)))
    return [replace(each, features=each.features | added) for each, added in zip(examples, more, strict=True)]


def screened(examples: Sequence[Example]) -> tuple[Classifier, list[Example]]:
    scores = held_out_scores(alone(examples))
    lowest = round(float(np.quantile(scores[[each.is_conflict for each in examples]], 1 - SCREEN_RECALL)), 4)
    passed = [example for example, score in zip(examples, scores, strict=True) if score >= lowest]
    print(f"screen: {len(passed)} of {len(examples)} pairs go on to entailment, from {lowest}")
    return replace(fit(alone(examples)), unsure=lowest), passed


def main() -> None:
    models, problem = load_models(lambda progress: None)
    if models is None:
        raise SystemExit(f"Fitting needs the embedded models, but {problem}.")
    screen, passed = screened(shortlisted(models))
    passed = with_entailment(passed, models)
    fitted = {
        "words": with_tiers("words", shortlisted(None)),
        "screen": screen,
        "pair": with_tiers("pair", alone(passed)),
        "list": with_tiers("list", passed),
    }
    stages = ",\n".join(f'"{stage}": {json.dumps(asdict(each))}' for stage, each in fitted.items())
    (ROOT / "autoresearch_nb/offline/classifiers.json").write_text(f"{{\n{stages}\n}}\n", encoding="utf-8")


if __name__ == "__main__":
    main()
