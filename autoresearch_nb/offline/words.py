"""Words, their stems, and the word lists."""

import re
from collections.abc import Iterable
from functools import cache, lru_cache

from autoresearch_nb._util.safe_load import load_data

VOCABULARY = load_data("autoresearch_nb.offline", "vocabulary.yml")

_WORD = re.compile(r"[A-Z]+(?![^\W\d_A-Z])|[^\W\d_][^\W\d_A-Z]*|\d+")
_GLUED = re.compile(r"(?i)(?=size\b|timeout\b)(?<=max|min|ool|buf|ead|unk|tch|ect)")  # poolsize, readtimeout
_IRREGULAR = {
    "kept": "keep", "sent": "send", "held": "hold", "shown": "show", "written": "write", "taken": "take",
    "given": "give", "chosen": "choose", "bought": "buy", "sold": "sell", "seen": "see", "used": "use",
    "apis": "api",
}  # fmt: skip


def phrases(listing: str) -> list[str]:
    return [word.replace("_", " ") for word in listing.split()]


@cache
def word_list(name: str) -> frozenset[str]:
    return frozenset(phrases(VOCABULARY[name]))


@cache
def stem_list(name: str) -> frozenset[str]:
    return frozenset(map(stem, word_list(name)))


def any_of(words: Iterable[str]) -> re.Pattern[str]:
    """Matches any of the words or phrases, whole, the longest first."""
    choices = "|".join(map(re.escape, sorted(words, key=lambda word: (-len(word), word))))
    return re.compile(rf"(?<![\w-])(?:{choices})(?![\w-])", re.IGNORECASE)


def split_words(text: str) -> list[str]:
    """Lower-case words, with `snake_case` and `camelCase` taken apart."""
    return [word.lower() for word in _WORD.findall(_GLUED.sub("_", text))]


@lru_cache(maxsize=200_000)
def stem(word: str) -> str:
    """The same string for a word's inflections. It is for matching, and need not be a word.

    Porter and Snowball go further, and would take "customer" for "custom" and "validation" for "valid".
    """
    word = _IRREGULAR.get(word, word)
    if len(word) > 4 and word.endswith(("ies", "ied")):
        return word[:-3] + "y"
    if len(word) > 4 and word.endswith("ie"):  # "cookie", whose plural reads like that of "cooky"
        return word[:-2] + "y"
    if len(word) > 3 and word.endswith("s") and not word.endswith(("ss", "us", "is")):
        word = word[:-1]
    for ending in ("ing", "ed"):
        base = word.removesuffix(ending)
        if base != word and len(base) > 2 and re.search("[aeiouy]", base) and not word.endswith("eed"):
            word = base[:-1] if len(base) > 3 and base[-1] == base[-2] and base[-1] not in "lsfz" else base
            break
    return word[:-1] if len(word) > 3 and word.endswith("e") else word


def terms(text: str) -> list[str]:
    """The stems of the words that carry meaning, each once, in order."""
    return list(_cached_terms(text) if len(text) < 500 else _terms(text))


def _terms(text: str) -> tuple[str, ...]:
    stop = word_list("stop")
    words = split_words(re.sub(r"(?i)\btime[sd]?[ -]out\b", "timeout", text))
    return tuple(dict.fromkeys(stem(w) for w in words if w not in stop and len(w) > 1 and not w.isdigit()))


_cached_terms = lru_cache(maxsize=20_000)(_terms)  # a round asks about the same statements and names many times
_MEASURES = {
    name: frozenset(stem(word.replace("_", "")) for word in words.split())
    for name, words in VOCABULARY["measures"].items()
}


def measure_words(*names: str) -> frozenset[str]:
    """The stems that speak of the named measures, or of any measure."""
    return frozenset().union(*(stems for name, stems in _MEASURES.items() if not names or name in names))


def measures(text: str) -> set[str]:
    """What the numbers in a text may be measuring."""
    found = set(terms(text))
    return {name for name, stems in _MEASURES.items() if stems & found}
