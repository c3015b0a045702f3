"""Whether a situation repeats or varies an earlier one, as far as that can be told with no capable model."""

import re
from collections.abc import Sequence

from autoresearch_nb.engine.effects import Tick
from autoresearch_nb.offline.conflicts import gist
from autoresearch_nb.offline.local_models import Models, load_models
from autoresearch_nb.offline.words import terms
from autoresearch_nb.workflows.scenario.events import Situation

_ALIKE, _SAME, _ENTAILED = 0.7, 0.75, 0.5


def likeness(text: str, other: str, models: Models | None) -> float:
    """From 0 to 1: by meaning, or without the embedded models by shared words."""
    if models:
        first, second = models.embed([text, other])
        return float(first @ second)
    words, others = set(terms(text)), set(terms(other))
    return 2 * len(words & others) / (len(words) + len(others) or 1)


def _is_repeat(one: Situation, other: Situation, models: Models | None) -> bool:
    """To drop what is new costs more than to keep a repeat, so each must follow from the other."""
    first, second = one.sentence, other.sentence
    if gist(first) == gist(second) and gist(one.trigger) == gist(other.trigger):
        return True
    if not models or re.findall(r"\d+", first) != re.findall(r"\d+", second) or likeness(first, second, models) < _SAME:
        return False
    return bool(models.entail([(first, second), (second, first)])[:, 1].min() >= _ENTAILED)


def classified(earlier: Sequence[Situation], found: Sequence[Situation], tick: Tick) -> list[Situation]:
    """What was found, numbered, and each compared with all that was kept before it."""
    models, _ = load_models(tick)
    kept, done = [each for each in earlier if each.is_kept], []
    for number, given in enumerate(found, len(earlier) + 1):
        one = given.model_copy(update={"id": number})
        alike = {other.id: likeness(one.sentence, other.sentence, models) for other in kept}
        nearest = sorted((other for other in kept if alike[other.id] >= _ALIKE), key=lambda other: -alike[other.id])
        if repeated := next((other for other in nearest[:3] if _is_repeat(one, other, models)), None):
            one.classification, one.parent = "duplicate", repeated.id
        else:
            one.classification, one.parent = ("variant", nearest[0].id) if nearest else ("new", None)
            kept.append(one)
        done.append(one)
    return done
