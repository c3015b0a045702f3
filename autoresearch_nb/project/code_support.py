"""The line that bears a statement out, and whether a given line does."""

import math
import re

from autoresearch_nb._util.safe_load import load_data
from autoresearch_nb.offline.quantities import find_quantities
from autoresearch_nb.project.code_conflicts import CodeChecker
from autoresearch_nb.project.facts import Fact
from autoresearch_nb.project.parsing import read
from autoresearch_nb.project.search import Index

_WEIGHTS = load_data("autoresearch_nb.project", "weights.yml")
# In log-odds, and not fitted. The bar is low since a wrong pick costs nothing until that very line changes.
_WITH_ITS_NUMBER = -3.5


def supporting(checker: CodeChecker, index: Index, statement: str, *, with_models: bool) -> list[Fact]:
    """For each thing that the statement fixes, the value that is most likely meant, if it agrees."""
    weights, found = _WEIGHTS["with models" if with_models else "words alone"], []
    for _, candidates in checker.claims(statement):
        rated = [(sum(weights.get(name, 0) * sign for name, sign in s.items()), v, s) for v, s in candidates]
        odds, value, signs = max(rated, key=lambda each: each[0], default=(0, None, {}))
        if value and signs["agrees"] and odds > (0 if signs.get("switch") else _WITH_ITS_NUMBER):
            parsed = read(index.root, value.path)  # which has no value that is a secret
            same = (each for each in parsed.values if (each.line, each.setting) == (value.line, value.setting))
            found += [each.fact(parsed.lines) for each in same][:1]
    return found


def agrees(statement: str, fact: Fact) -> bool | None:
    """Whether a line that is known to be meant sets the statement's number. None if numbers cannot tell."""
    if not (setting := re.match(r"\d+(?:\.\d+)?", fact.value)):
        return None
    today, amounts = fact.quantity, find_quantities(statement)
    measured = [each.value for each in amounts if today and each.dimension == today.dimension]
    if today and any(
        math.isclose(today.value, value, rel_tol=0.05 * (today.dimension == "size")) for value in measured
    ):
        return True
    # A bare number is in the setting's own terms.
    rest = statement
    for amount in amounts:
        if amount.dimension != "count" and today:
            rest = rest.replace(amount.text, " ")
    bare = [float(number) for number in re.findall(r"(?<![\w.])\d+(?:\.\d+)?(?!\w|,\d)", rest)]
    bare += [each.value for each in amounts if each.dimension == "count"]
    return float(setting[0]) in bare if bare or measured else None
