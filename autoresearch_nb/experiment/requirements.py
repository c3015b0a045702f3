"""`require`: limits on the numbers that verify prints, such as `memory_mb <= 8000`."""

import operator
import re
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from autoresearch_nb._util.text import shorten
from autoresearch_nb.engine.report import figure_text
from autoresearch_nb.experiment.metric import named, number

_TESTS = {
    "<=": operator.le,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    ">": operator.gt,
}
_MIRRORED = str.maketrans("<>", "><")


class Limit(NamedTuple):
    name: str
    test: str
    bound: float

    def __str__(self) -> str:
        return f"{self.name} {self.test} {self.bound:.15g}"


def parse(given: Any) -> list[Limit]:
    """From a text or a list of them. Raises `ValueError` for what is no limit."""
    texts = map(str, given if isinstance(given, list | tuple) else [given])
    plain = (re.sub(r"(?<=\d)[,_](?=\d{3}\b)", "", text).replace("≤", "<=").replace("≥", ">=") for text in texts)
    parts = (part.strip() for text in plain for part in re.split(r"[,;\n]|\sand\s|&&", text))
    return [limit for part in parts if part and part.lower() != "none" for limit in _limits_in(part)]


def _limits_in(text: str) -> list[Limit]:
    """`0 < x <= 1` has two."""
    words, limits = [word.strip() for word in re.split(r"([<>=!]+)", text)], []
    for left, test, right in zip(words[::2], words[1::2], words[2::2], strict=False):
        if number(left) is not None:
            left, test, right = right, test.translate(_MIRRORED), left
        if left and number(left) is None and test in _TESTS and (bound := number(right)) is not None:
            limits.append(Limit(left, test, bound))
    if not limits or len(limits) != len(words) // 2:
        raise ValueError(
            f"{shorten(text, 80)!r} is no limit. Write a name, one of {' '.join(_TESTS)}, and a plain number, as in "
            "`memory_mb <= 8000`."
        )
    return limits


def unknown(require: Iterable[str], metrics: Mapping[str, float]) -> list[str]:
    return [limit.name for limit in parse(list(require)) if named(metrics, limit.name) is None]


def broken(require: Iterable[str], metrics: Mapping[str, float]) -> str:
    """The first limit that is not met, in words. A number that is missing meets none."""
    for limit in parse(list(require)):
        if (name := named(metrics, limit.name)) is None:
            return f"it gives no number for {limit.name}, and `{limit}` is required"
        if not _TESTS[limit.test](metrics[name], limit.bound):
            return f"{limit.name} is {figure_text(metrics[name])}, and `{limit}` is required"
    return ""
