"""Two probes' statements side by side."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass

from autoresearch_nb.offline.conflicts import find_conflicts, gist
from autoresearch_nb.offline.local_models import Models
from autoresearch_nb.offline.quantities import find_quantities
from autoresearch_nb.offline.words import terms
from autoresearch_nb.workflows.probe.living.claims import Claim, supports_of
from autoresearch_nb.workflows.probe.living.judging import Pairing
from autoresearch_nb.workflows.probe.records import AtomType, is_whole
from autoresearch_nb.workflows.probe.state import ProbeState

KINDS = ("in conflict", "changed", "added", "dropped", "same")
_SHARED_WORDS, _COSINE = 0.5, 0.72
"""From here on, two statements are taken for versions of one. Neither is fitted."""


@dataclass(frozen=True)
class Difference:
    kind: str
    first: Claim | None
    second: Claim | None
    reason: str = ""


def substance(state: ProbeState) -> dict[str, int]:
    """What a probe has pinned down. Unlike its score, this gains nothing from running dry or from repeats."""
    firm = {gist(atom.text): atom for atom in state.settled if atom.confidence != "low"}.values()
    backed = [atom for atom in firm if any(each.relation != "unrelated" for each in supports_of(state, atom))]
    has_figure = [atom for atom in firm if find_quantities(atom.text) or any(map(str.isdigit, atom.text))]
    return {
        "specific": len({atom.id for atom in backed + has_figure}),
        "statements": len(firm),
        "with_evidence": len(backed),
        "open_conflicts": len(state.open_conflicts),
        "vague": sum(atom.type is AtomType.AMBIGUITY for atom in state.active),
    }


def _stands_alone(claim: Claim) -> bool:
    return not claim.context or is_whole(claim.text)


def _sense(claim: Claim) -> Hashable:
    """The same short answer to another question is another statement. A gist alone ignores the order of words."""
    return tuple(terms(claim.text)), gist(claim.text), "" if _stands_alone(claim) else claim.context


def repeats(first: Sequence[Claim], second: Sequence[Claim]) -> list[Pairing]:
    senses = {_sense(each): each for each in first}
    same = ((senses.get(_sense(new)), new) for new in second)
    return [
        Pairing(first=old.id, second=new.id, relation="same")
        if old.type is new.type
        else Pairing(first=old.id, second=new.id, relation="changed", reason=f"{old.type} became {new.type}")
        for old, new in same
        if old
    ]


def by_rule(first: Sequence[Claim], second: Sequence[Claim], models: Models | None) -> list[Pairing]:
    pairs = repeats(first, second)
    kept = {each.first for each in pairs}, {each.second for each in pairs}
    old, new = ([c for c in side if _stands_alone(c) and c.type is not AtomType.RISK] for side in (first, second))
    texts = [f"Out of scope: {c.text}" if c.type is AtomType.OUT_OF_SCOPE else c.text for c in old + new]
    for found in find_conflicts(texts, models, first_new=len(old)):
        if found.a < len(old):
            a, b = old[found.a].id, new[found.b - len(old)].id
            is_repeat = any((each.first, each.second) == (a, b) for each in pairs)
            # A conflict that both probes have within them is no difference.
            if not is_repeat and not (a in kept[0] and b in kept[1]):
                is_edit = found.reason.startswith("two versions of one rule: only one has")
                relation = "changed" if is_edit else "in conflict"
                pairs.append(
                    Pairing.model_validate({"first": a, "second": b, "relation": relation, "reason": found.reason})
                )
    old = [each for each in first if each.id not in {pair.first for pair in pairs}]
    new = [each for each in second if each.id not in {pair.second for pair in pairs}]
    for _, a, b, reason in sorted(_likenesses(old, new, models), reverse=True):
        if not any(pair.first == a or pair.second == b for pair in pairs):
            pairs.append(Pairing(first=a, second=b, relation="changed", reason=reason))
    return pairs


def _answer_one_question(first: Claim, second: Claim) -> bool:
    """A whole sentence is shown with only the end of its question."""
    short, long = sorted((each.context.removeprefix("Asked: ") for each in (first, second)), key=len)
    return bool(short) and long.endswith(short)


def _likenesses(old: list[Claim], new: list[Claim], models: Models | None) -> Iterator[tuple[float, str, str, str]]:
    vectors = models.embed([each.text for each in old + new]) if models and old and new else None
    for i, a in enumerate(old):
        for j, b in enumerate(new, len(old)):
            ours, theirs = set(terms(a.text)), set(terms(b.text))
            shared = 2 * len(ours & theirs) / max(1, len(ours) + len(theirs))
            cosine = 0.0 if vectors is None else float(vectors[i] @ vectors[j])
            are_whole = _stands_alone(a) and _stands_alone(b)
            if _answer_one_question(a, b) and not are_whole:
                yield shared + cosine, a.id, b.id, "another answer to the same question"
            elif are_whole and (shared > _SHARED_WORDS or cosine >= _COSINE):
                yield shared + cosine, a.id, b.id, "worded differently"


def differences(first: Sequence[Claim], second: Sequence[Claim], pairs: Sequence[Pairing]) -> list[Difference]:
    """Of two verdicts on one pair, the earlier counts."""
    old, new = ({each.id: each for each in side} for side in (first, second))
    true = {(p.first, p.second): p for p in reversed(pairs) if p.first in old and p.second in new}
    found = [Difference(p.relation, old[p.first], new[p.second], p.reason) for p in reversed(true.values())]
    found += (Difference("added", None, each) for each in second if each.id not in {b for _, b in true})
    found += (Difference("dropped", each, None) for each in first if each.id not in {a for a, _ in true})
    return sorted(found, key=lambda each: KINDS.index(each.kind))
