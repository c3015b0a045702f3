"""Two people's answers to one question, without a model. They share a subject, however few words they share."""

from collections.abc import Iterator, Sequence
from itertools import product

from autoresearch_nb.offline.claims import read_claim
from autoresearch_nb.offline.local_models import Models
from autoresearch_nb.offline.words import split_words, terms
from autoresearch_nb.workflows.probe.records import Atom, Conflict, is_whole

_ENTAILED = _CONTRADICTED = 0.6
_RELATED, _ALIKE = 0.3, 0.7  # cosines
_MOST_PAIRS = 16


def with_disagreements(
    found: list[Conflict], held: Sequence[Atom], new: Sequence[Atom], models: Models | None
) -> list[Conflict]:
    """`found` is what the check of whole sentences has seen, which may be the same thing with a better reason."""
    authors = {atom.id: (atom.source, atom.by) for atom in held}
    for pair in _disagreements(held, new, models):
        if not any(each.is_sure and authors.get(each.other) == authors[pair.other] for each in found):
            found = [*(each for each in found if (each.atom, each.other) != (pair.atom, pair.other)), pair]
    return found


def _disagreements(held: Sequence[Atom], new: Sequence[Atom], models: Models | None) -> Iterator[Conflict]:
    """One for each other person, unless all that is new says what they have said. `new` includes plain repeats.

    Answers that differ may merely add up, so without a sign that they exclude each other they are only worth a look.
    """
    for name in dict.fromkeys(atom.by for atom in held if new and atom.source == new[0].source):
        if name.casefold() == new[0].by.casefold():
            continue
        theirs = [atom for atom in held if (atom.source, atom.by) == (new[0].source, name)]
        pairs = sorted(product(theirs, new), key=lambda pair: -len(set(terms(pair[0].text)) & set(terms(pair[1].text))))
        agreed = [pair for pair in pairs[:_MOST_PAIRS] if _agree(pair[0].text, pair[1].text, models)]
        matched = {atom.id for pair in agreed for atom in pair}
        # If only one of them has a sentence left over, they have merely said more.
        if left := [pair for pair in pairs if matched.isdisjoint(atom.id for atom in pair)]:
            rivals = next((pair for pair in left[:_MOST_PAIRS] if _exclude(pair[0].text, pair[1].text, models)), None)
            first, second = rivals or left[0]
            yield Conflict(
                id="",
                round=second.round,
                atom=second.id,
                other=first.id,
                reason="they answered the same question differently",
                tier="conflict" if rivals else "worth a look",
            )


def _amounts(text: str) -> set[object]:
    quantities = read_claim(text).quantities
    return {each.value for each in quantities} or {float(word) for word in split_words(text) if word.isdecimal()}


def _agree(first: str, second: str, models: Models | None) -> bool:
    a, b = _amounts(first), _amounts(second)
    if a and b:
        if not (a <= b or b <= a):
            return False
        if min(len(set(terms(text))) for text in (first, second)) <= 3:  # "5" beside "At most five attempts"
            return True
    words = [set(terms(text)) for text in (first, second)]
    is_alike = read_claim(first).negated == read_claim(second).negated
    if is_alike and all(words) and (words[0] <= words[1] or words[1] <= words[0]):
        return True
    return models is not None and max(row[1] for row in models.entail([(first, second), (second, first)])) >= _ENTAILED


def _exclude(first: str, second: str, models: Models | None) -> bool:
    """An answer that is no whole sentence fills the gap that the question leaves, and there is room for one."""
    are_short = [not is_whole(text) for text in (first, second)]
    if _amounts(first) and _amounts(second) and any(are_short):
        a, b = ({each.dimension for each in read_claim(text).quantities} for text in (first, second))
        return not (a and b) or bool(a & b)  # "5 attempts" and "over 10 minutes" add up
    if models is None:
        return all(are_short)
    # Unrelated sentences often pass for a contradiction. Two that are much alike and do not agree are rivals.
    ours, theirs = models.embed([first, second])
    is_denied = models.entail([(first, second), (second, first)])[:, 0].min() >= _CONTRADICTED
    return bool(ours @ theirs >= _ALIKE or (is_denied and (all(are_short) or ours @ theirs >= _RELATED)))
