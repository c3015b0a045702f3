"""What the words in a log mean."""

import re
from collections.abc import Container
from functools import cache, lru_cache
from typing import Any, Literal

from autoresearch_nb._util.delimited import column_name
from autoresearch_nb._util.safe_load import load_data

Direction = Literal["higher", "lower"]
DIRECTIONS: tuple[Direction, ...] = ("higher", "lower")
_OF_TOOLS = ("step", "time", "series", "tag")
_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}


@cache
def _data() -> Any:
    return load_data("autoresearch_nb.trajectories", "vocabulary.yml")


@cache
def words(*keys: str) -> tuple[str, ...]:
    entry = _data()
    for key in keys:
        entry = entry[key]
    return tuple(entry.split() if isinstance(entry, str) else entry)


def named(present: Container[str], *roles: str) -> list[str]:
    """The names among `present` that stand for these roles, the likeliest first."""
    return [name for role in roles for name in words("columns", role) if name in present]


@cache
def known_names() -> frozenset[str]:
    """The names by which a header is told from a row."""
    roles = (name for role in _data()["columns"] if role not in _OF_TOOLS for name in words("columns", role))
    return frozenset((*roles, *words("labels"), "delta", "guard"))


def key_name(key: str) -> str:
    """The column for a key of JSON, where bestDirection is best_direction."""
    return column_name(re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", "_", key))


def is_label(name: str) -> bool:
    return name.rpartition("_")[2] in words("labels") or name.startswith("timestamp")


def is_unnamed(name: str) -> bool:
    return re.fullmatch(r"column_\d+", name) is not None


def half_width(text: str) -> str:
    """With ASCII for the full-width forms that Chinese and Japanese keyboards give."""
    return text if text.isascii() else text.translate(_FULL_WIDTH)


def has_word(name: str, *keys: str) -> bool:
    return not set(re.split(r"[\W_]+", name)).isdisjoint(words(*keys))


@lru_cache(maxsize=4096)
def decision(text: str) -> str | None:
    """baseline, keep, discard or crash. A remark may follow, as in "keep (reworked)", but "keep-candidate" is none."""
    found = re.match(r"\W*([^\W\d][\w -]*)", half_width(text))
    word = column_name(re.split(r" - ", found[1])[0]) if found else ""
    exact = (status for status in _data()["statuses"] if word in words("statuses", status))
    return next(exact, None) or next((status for status in ("discard", "crash") if word.startswith(f"{status}_")), None)


def direction_in(text: str) -> Direction | None:
    """The direction that a setting gives: a word by itself, or "lower is better" anywhere."""
    phrase = re.search(r"(?i)(?<![a-z])([a-z]+)[ _-]is[ _-]better", text)
    word = column_name(phrase[1] if phrase else text)
    return next((direction for direction in DIRECTIONS if word in words("directions", direction)), None)


def direction_by_name(name: str) -> Direction | None:
    name = column_name(name)
    if name.count("_") > 5:  # a sentence, in which any word may turn up
        return None
    if name in words("headline") or any(re.search(rf"{rate}(?![a-z])", name) for rate in words("rates")):
        return "higher"
    name = re.sub(r"(?<=[a-z]{3})\d+", "", name)  # acc1, map50
    fitting = [direction for direction in DIRECTIONS if has_word(name, "better_when", direction)]
    if has_word(name, "negated"):  # as scikit-learn's scores are
        fitting = [direction for direction in DIRECTIONS if direction not in fitting]
    return fitting[0] if len(fitting) == 1 else None
