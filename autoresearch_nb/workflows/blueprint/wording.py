"""What can be read from a criterion's own words: whether it can be checked, its concern, and its test."""

import re
from collections.abc import Iterable

from autoresearch_nb.core.folders import slug
from autoresearch_nb.core.known import Kind, Statement
from autoresearch_nb.repo.secrets import redact
from autoresearch_nb.text import grammar
from autoresearch_nb.text.words import any_of, shorten, split_words, stem_list, terms, word_list
from autoresearch_nb.workflows.blueprint import rules
from autoresearch_nb.workflows.blueprint.records import Concern

_TRAILING_CONDITION = re.compile(r"(?i),? (?=(?:when|whenever|if|unless|after|once|while) )")
_GIVEN_THEN = re.compile(r"(?i)((?:given|when) .+?),? then (.+)")
_LIMIT = re.compile(
    r"(?i)\b(?:at most|at least|(?:more|less|fewer|longer|older|larger) than|up to|within|under|over|above|below"
    r"|after|exceeds?) (\d[\d,.]*(?<![,.])(?: ?%| ?[a-z]+)?)"
)
_PRAISE = frozenset(terms("good better well fine nice correct correctly right ok okay everything done great faster"))
_FILLER = frozenset("a an the of to its their is are be must should shall will that it".split())


def statements(kind: Kind, texts: Iterable[str]) -> list[Statement]:
    """One for each outcome: a sentence, with any that lean on it by starting with a pronoun."""
    found: list[str] = []
    for text in texts:
        for line in filter(str.strip, redact(text).splitlines()):
            for at, sentence in enumerate(grammar.sentences(line)):
                leans = at and (sentence.split()[0].lower() in word_list("pronouns") or sentence[0].islower())
                if leans:
                    found[-1] += f" {sentence}" if found[-1][-1] in ".!?" else f"; {sentence}"
                else:
                    found.append(sentence)
    return [Statement(kind=kind, text=text) for text in dict.fromkeys(map(grammar.as_sentence, found))]


def vague_word(text: str) -> str:
    """A word that promises a quality where no number says how much of it."""
    match = None if re.search(r"\d", text) else any_of(word_list("vague")).search(re.sub(r"`[^`]*`", "", text))
    # With a capital inside a sentence it is a name, such as a cookie's Secure flag.
    return match[0] if match and (match[0].islower() or not match.start()) else ""


def is_uncheckable(text: str) -> bool:
    """Whether nothing is left to observe once hedges and praise are taken out."""
    rest = any_of(word_list("vague") | word_list("hedges")).sub("", text)
    left = set(terms(rest)) - _PRAISE - stem_list("light")
    is_hollow = rest != text or bool(set(terms(text)) & _PRAISE)
    return not re.search(r"[\d`]", text) and len(left) < (2 if is_hollow else 1)


def concern_of(text: str) -> Concern:
    found: Concern = next(
        (name for name, cue in rules.data("concerns").items() if rules.pattern(cue).search(text)), "behaviour"
    )
    return found


def scenarios(text: str) -> list[str]:
    """The criterion as input and outcome, if its grammar shows which is which, and the edge of any limit in it."""
    text = text.removesuffix(".")
    given, outcome = grammar.split_condition(text)
    if match := _GIVEN_THEN.fullmatch(text):
        given, outcome = match[1], match[2]
    elif not given and len(parts := _TRAILING_CONDITION.split(text, 1)) == 2 and grammar.shape(parts[0]) == "clause":
        outcome, given = parts
    elif not given and (verb := _verb(text.split())):
        given, outcome = " ".join(text.split()[:verb]), " ".join(text.split()[verb:])
    found = [f"{grammar.mid_sentence(given)} → {grammar.mid_sentence(outcome)}"] if given else []
    if limit := _LIMIT.search(text):
        found.append(f"just short of {limit[1]}, and just past it → only one of the two crosses the limit")
    return found


def _verb(words: list[str]) -> int | None:
    verb = grammar.finite_verb([word.strip("`,") for word in words])
    if verb is None or grammar.shape(" ".join(words)) != "clause" or " ".join(words[:verb]).count("`") % 2:
        return None
    return verb - (verb > 1 and words[verb - 1].lower() in ("never", "always", "only", "also", "still"))


def name_words(text: str, limit: int = 9) -> list[str]:
    """The words for a test's name. Unlike stopwords, these keep a denial."""
    words = [word for word in split_words(text.replace("n't", " not")) if word not in _FILLER][:limit]
    while len(words) > 1 and words[-1] in word_list("stop"):
        words.pop()
    return words


def file_stem(title: str) -> str:
    kept = word_list("stop") - {"no", "not", "without"}
    return slug(" ".join(word for word in re.findall(r"[^\W_]+", title) if word.lower() not in kept) or title)


def title_of(text: str, limit: int = 100) -> str:
    first = next(iter(grammar.sentences(text)), text)
    return shorten(grammar.as_sentence(first).removesuffix("."), limit)


def lead_terms(task: str) -> list[str]:
    """The stems that tell this task from others about the same thing: its verb, unless generic, and its object."""
    verb, *rest = title_of(task, 500).split() or [""]
    end = next((at for at, word in enumerate(rest) if at and word.lower() in word_list("prepositions")), len(rest))
    head = terms(" ".join(rest[:end]))
    return head[-2:] if verb.lower() in rules.data("generic").split() else terms(verb) + head[-1:]


def overlap(first: str, second: str) -> float:
    """The share of the shorter text's words that the other has too."""
    a, b = (set(terms(text)) - stem_list("light") for text in (first, second))
    return len(a & b) / max(2, min(len(a), len(b)))
