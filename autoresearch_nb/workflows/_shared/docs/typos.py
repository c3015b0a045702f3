"""Whether one name is a typo for another."""

import re
from collections.abc import Iterable
from difflib import get_close_matches

from autoresearch_nb.workflows._shared.docs.inline import words

_SHORTEST_WORD = 5
_MOST_COMPARED = 500


def letters(text: str) -> str:
    return "".join(words(text))


def numbers(text: str) -> list[str]:
    return re.findall(r"\d+", text)


def is_same_name(a: str, b: str) -> bool:
    """They differ only in case, or in how their words are joined, as `Set_up` and `setup` do."""
    first, second = (re.sub(r"(?<=[^\W_])[-_ ]+(?=[^\W_])", "", text.lower()) for text in (a, b))
    return first == second and numbers(a) == numbers(b)


def is_typo(a: str, b: str) -> bool:
    """They differ in punctuation or case, or by one keystroke in a word that is too long to become another."""
    if abs(len(a) - len(b)) > 6 or numbers(a) != numbers(b):
        return False
    if letters(a) == letters(b):
        return bool(letters(a))
    first, second = words(a), words(b)
    if len(first) != len(second):
        return False
    differing = [(x, y) for x, y in zip(first, second, strict=True) if x != y]
    return len(differing) == 1 and _one_keystroke(*sorted(differing[0], key=len))


def _one_keystroke(short: str, long: str) -> bool:
    at = next((at for at, (x, y) in enumerate(zip(short, long, strict=False)) if x != y), len(short))
    if len(short) == len(long) and short[at : at + 2] == long[at : at + 2][::-1] and short[at + 2 :] == long[at + 2 :]:
        return len(long) > 2
    if long == f"{short}s":
        return len(short) > 2
    if at == 0:  # sync and async, mount and count
        return False
    if len(short) == len(long):
        return len(long) > _SHORTEST_WORD and short[at + 1 :] == long[at + 1 :]
    return len(long) >= _SHORTEST_WORD - 1 and short[at:] == long[at + 1 :]


def typo_matches(name: str, choices: Iterable[str]) -> list[str]:
    return [choice for choice in _nearby(name, choices) if is_typo(name, choice)]


def closest(name: str, choices: Iterable[str], cutoff: float = 0.7) -> list[str]:
    return get_close_matches(name[:200], _nearby(name, choices), n=3, cutoff=cutoff)


def _nearby(name: str, choices: Iterable[str]) -> list[str]:
    """Of very many choices, those that begin or end alike."""
    listed = list(choices)
    if len(listed) <= _MOST_COMPARED:
        return listed
    half = len(name) // 2
    start, end = name[: max(1, half - 1)], name[half + 1 :]
    return [choice for choice in listed if choice.startswith(start) or choice.endswith(end)][:_MOST_COMPARED]
