"""Titles, and the names of files."""

import re

from autoresearch_nb._util.text import shorten
from autoresearch_nb.engine.folders import slug
from autoresearch_nb.offline.grammar import as_sentence
from autoresearch_nb.offline.words import terms, word_list
from autoresearch_nb.workflows.blueprint.statements import sentences


def file_stem(title: str) -> str:
    """Without stopwords, other than denials, limits and the parts of a name such as `max_retry_after`."""
    dull = word_list("stop") - {"no", "not", "without", "off"}
    words = (
        word for word in re.findall(r"\b[Aa]t (?:most|least)\b|\w+(?:-[A-Z]\w*)*", title) if word.lower() not in dull
    )
    return slug(" ".join(words) or title)


def title_of(text: str, limit: int = 100) -> str:
    first = next(iter(sentences(text)), text)
    return shorten(as_sentence(first).removesuffix("."), limit)


def unit_name(text: str) -> str:
    return title_of(text, 70)


def telling(criterion: str) -> str:
    """Without the question that a probe has put after it, unless it says too little alone, as "5 attempts" does."""
    said, _, asked = criterion.partition(" (Asked: ")
    if not asked or len(terms(said)) >= 3:
        return said
    return f"{said.removesuffix('.')} ({title_of(asked.removesuffix(')'))})"
