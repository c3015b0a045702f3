"""Holds what earlier stages assumed against what has been measured since. The measurement wins.

A hope is never revised, since not reaching it proves nothing.
"""

import math
import re
from collections.abc import Iterator, Sequence

from autoresearch_nb.engine.context import ChainContext
from autoresearch_nb.engine.events import Event
from autoresearch_nb.engine.report import figure_text
from autoresearch_nb.offline.quantities import Quantity, find_quantities, setting_quantity
from autoresearch_nb.offline.words import terms

_SAY_NOTHING = frozenset(
    terms("number count total mean average median time took elapsed seconds ms kb mb percent value val metric")
)
_ABOUT_THE_FUTURE = re.compile(r"(?i)\b(?:can(?:not|'t)?|could|will|won't|would|never|impossible|possible)\b")
_IMPOSSIBLE = re.compile(r"(?i)\b(?:can ?not|can't|won't|will not|never|impossible|not possible)\b")
_ROUGHLY = 0.2


class Revised(Event, tag="Revised"):
    assumption: str
    line: str


def revised(source: str, assumption: str, by: str, evidence: str) -> Revised:
    tool = "loop" if by == "loop" else f"{by} check"
    line = f"{source.title()} assumption [{assumption.rstrip('.')}] REVISED by empirical {tool} — {evidence}"
    return Revised(assumption=assumption, line=line)


def passed_on(events: Sequence[Revised]) -> ChainContext:
    return ChainContext(revised=[event.line for event in events], disproved=[event.assumption for event in events])


def disproved(
    known: ChainContext, metric: str, by: str, sigma: float, baseline: float, best: float | None = None
) -> Iterator[Revised]:
    """A claim about today is held against the baseline, and one that something cannot be done against the best.

    Not having reached a figure does not show that it is out of reach, so a hope is never revised.
    """
    for statement in (statement for statement in known.statements if statement.kind == "assumption"):
        text = statement.sentence
        is_about_today = not _ABOUT_THE_FUTURE.search(text)
        value = baseline if is_about_today else best if _IMPOSSIBLE.search(text) else None
        if value is not None and _is_about(text, metric) and _excludes(text, metric, value, 3 * sigma):
            evidence = f"{metric} {'is' if is_about_today else 'reached'} {figure_text(value)}"
            event = revised(statement.stage or "earlier", text, by, evidence)
            yield event.model_copy(update={"assumption": statement.text})


def _is_about(text: str, metric: str) -> bool:
    words = set(terms(re.sub(r"\(.*?\)| in \w+$", "", metric)))
    telling = words - _SAY_NOTHING or words
    return bool(telling) and telling <= set(terms(text))


def _excludes(text: str, metric: str, value: float, margin: float) -> bool:
    unit = setting_quantity(metric.replace("%", " percent"), "1", bare_time="")
    dimension, scale = (unit.dimension, unit.value) if unit else ("count", 1)
    # A metric with no unit in its name can be held against a bare number or a share, but not against 200 ms.
    fitting = {dimension, "share"} if dimension == "count" and value > 1 else {dimension}
    stated = [quantity for quantity in find_quantities(text) if quantity.dimension in fitting]
    if not stated and dimension == "count" and re.search(r"(?i)\b(?:are|has|have) no\b|^no\b", text):
        stated = [Quantity(0, 0, "count", "no")]
    if len(stated) != 1:
        return False
    low, high = stated[0].low, stated[0].high
    if math.isclose(low, high):  # nobody means a measurement to the digit
        low, high = low * (1 - _ROUGHLY), high * (1 + _ROUGHLY)
    return (value + margin) * scale < low or (value - margin) * scale > high
