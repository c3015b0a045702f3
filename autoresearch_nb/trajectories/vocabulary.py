"""What the words in a log mean."""

import re
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any, Literal

import yaml

from autoresearch_nb._util.delimited import column_name

Direction = Literal["higher", "lower"]
DIRECTIONS: tuple[Direction, ...] = ("higher", "lower")
_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}


@cache
def _data() -> Any:
    return yaml.safe_load(files("autoresearch_nb.trajectories").joinpath("vocabulary.yml").read_text(encoding="utf-8"))


@cache
def words(*keys: str) -> tuple[str, ...]:
    entry = _data()
    for key in keys:
        entry = entry[key]
    return tuple(entry.split() if isinstance(entry, str) else entry)


@cache
def known_names() -> frozenset[str]:
    """The names by which a header is told from a row."""
    roles = (name for role in _data()["columns"] for name in words("columns", role))
    return frozenset((*roles, *words("labels"), "delta", "guard"))


def is_label(name: str) -> bool:
    return name.rpartition("_")[2] in words("labels") or name.startswith("timestamp")


def is_unnamed(name: str) -> bool:
    return re.fullmatch(r"column_\d+", name) is not None


def narrow(text: str) -> str:
    """With ASCII for the full-width forms that Chinese and Japanese keyboards give."""
    return text if text.isascii() else text.translate(_FULL_WIDTH)


def has_word(name: str, *keys: str) -> bool:
    return not set(re.split(r"[\W_]+", name)).isdisjoint(words(*keys))


@lru_cache(maxsize=4096)
def decision(text: str) -> str | None:
    """baseline, keep, discard or crash. A remark may follow, as in "keep (reworked)", but "keep-candidate" is none."""
    found = re.match(r"\W*([^\W\d][\w -]*)", narrow(text))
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
    if any(re.search(rf"{rate}(?![a-z])", name) for rate in words("rates")):
        return "higher"
    fitting = [direction for direction in DIRECTIONS if has_word(name, "better_when", direction)]
    return fitting[0] if len(fitting) == 1 else None
