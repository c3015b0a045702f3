"""A criterion as the input and the outcome of a test, as far as its grammar shows which is which."""

import re

from autoresearch_nb.offline import grammar
from autoresearch_nb.offline.words import word_list
from autoresearch_nb.workflows.blueprint import thresholds
from autoresearch_nb.workflows.blueprint.records import Concern

_WORD = re.compile(r"(?:`[^`]*`|\"[^\"]*\"|\S)+")
_CONDITION = re.compile(r"(?i),? (?=(?:when|whenever|if|unless|once|while) )")
_LIMIT = re.compile(
    r"(?i)\b(?:at most|at least|(?:more|less|fewer|longer|older|larger) than|up to|within|under|over|above|below"
    r"|after|exceeds?) (\d[\d,.]*(?<![,.])(?: ?%|(?: [a-z]+ed)? ?(?!and\b|or\b|is\b|are\b)[a-z]+)?)"
)
_ADVERBS = ("never", "always", "only", "also", "still", "then", "now")


def _is_verb(before: str, word: str, after: str) -> bool:
    auxiliaries, small_words = word_list("auxiliaries"), word_list("stop") | word_list("prepositions")
    if word in auxiliaries:
        return True
    is_in_a_noun_phrase = before in small_words or re.search(r"^\d+$|'s$", before)
    if (is_in_a_noun_phrase and before not in ("it", "they", "that", "which", "who")) or after in auxiliaries:
        return False
    if word in small_words or "VERB" not in grammar.lemmas(word):
        return False
    if grammar.is_base_verb(word):
        return before in ("they", "that", "who") or grammar.singular(before) is not None
    kinds = grammar.lemmas(before)
    return word.endswith("s") and (not kinds or "NOUN" in kinds or before in word_list("stop") or before.endswith("ed"))


def _split(clause: str) -> tuple[str, str]:
    """The subject, and the rest. A relative clause and its verb belong to the subject."""
    found = list(_WORD.finditer(clause))
    spoken = [match for match in found if match[0].lower() not in _ADVERBS]
    words = [match[0].lower().strip(",") for match in spoken] + [""]
    awaited = 0
    for at in range(1, len(spoken)):
        if words[at] in ("that", "which", "who"):
            awaited += 1
        elif _is_verb(words[at - 1], words[at], words[at + 1]) and (awaited := awaited - 1) < 0:
            return clause[: spoken[at - 1].end()], clause[spoken[at - 1].end() :].strip()
    return "", clause


def _conditional(text: str) -> tuple[str, str]:
    """The condition and the rest. "At most 3 tries are made, then it fails" starts with a subject."""
    return ("", text) if re.match(r"(?i)at (?:most|least) ", text) else grammar.split_condition(text)


def main_clause(text: str) -> str:
    return _conditional(text)[1].removeprefix("then ")


def subject(text: str) -> str:
    return _split(main_clause(text))[0]


def of(text: str, concern: Concern) -> list[str]:
    """Nothing if the criterion names no input."""
    text = text.removesuffix(".")
    if concern in ("docs", "checks"):
        return []
    if concern == "dependencies":
        return ["the list of declared dependencies → the same as before the work"]
    given, outcome = _parts(text, concern)
    found = [f"{grammar.mid_sentence(given)} → {grammar.mid_sentence(outcome)}"] if given else []
    limit = _LIMIT.search(text)
    is_a_span = limit and limit[0].startswith("over") and limit[0] not in given  # "the mean over 5 folds"
    if limit and concern != "speed" and not is_a_span:
        found.append(f"{'also ' if found else ''}try exactly {limit[1]}, and just past it")
    return found


def _parts(text: str, concern: Concern) -> tuple[str, str]:
    for pattern, (given, outcome) in thresholds.data("scenarios").items():
        if match := thresholds.pattern(pattern).fullmatch(text):
            return match.expand(given), match.expand(outcome)
    given, outcome = _conditional(text)
    if given:
        return given, outcome.removeprefix("then ")
    if len(parts := _CONDITION.split(text, 1)) == 2 and _split(parts[0])[0] and not parts[0].count("`") % 2:
        return parts[1], parts[0]
    given, outcome = _split(text)
    if match := re.match(r"(?i)(with(?:out)? `[^`]*`) (.+)", text):
        return match[1], match[2]
    if given.lower().startswith("no "):
        return "", ""
    if concern == "unchanged" and given:
        return f"{given}, as recorded before the work", "the same afterwards"
    # "A negative timeout" is something that a test can supply. "The response" and "`Paginator`" are not.
    is_a_case = not re.fullmatch(r"(?i)(?:the|it|its|this|there)\b.*|`\w+`", given)
    return (given, outcome) if is_a_case else ("", "")
