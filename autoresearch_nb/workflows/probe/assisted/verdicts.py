"""Phase 8 with a model: it judges what the rules flagged, and the nearest pairs that they let pass."""

from collections.abc import Sequence
from functools import partial
from typing import Literal

from pydantic import BaseModel, Field

from autoresearch_nb.engine.effects import ModelRequest, Steps, Tick, consult, work
from autoresearch_nb.offline.local_models import Models, load_models
from autoresearch_nb.project.secrets import redact
from autoresearch_nb.workflows.probe import crosscheck
from autoresearch_nb.workflows.probe.assisted.context import prompt
from autoresearch_nb.workflows.probe.assisted.statements import denies, numbers, share_in
from autoresearch_nb.workflows.probe.records import Conflict, CrossCheck
from autoresearch_nb.workflows.probe.state import ProbeState, Round

_NEAREST = 2
_MIN_LIKENESS = 0.4
_PAIRS_IN_A_REQUEST = 8


class PairVerdict(BaseModel):
    pair: int
    reason: str = Field(max_length=300)
    verdict: Literal["compatible", "conflict", "same"]


class Verdicts(BaseModel):
    verdicts: list[PairVerdict] = Field(max_length=_PAIRS_IN_A_REQUEST)


def _nearest(text: str, others: Sequence[str], models: Models | None) -> list[int]:
    if models and others:
        likeness = (models.embed(others) @ models.embed([text])[0]).tolist()
    else:
        likeness = [share_in(text, other) for other in others]
    alike = [at for at, like in enumerate(likeness) if like >= _MIN_LIKENESS]
    return sorted(alike, key=lambda at: -likeness[at])[:_NEAREST]


def _near_misses(state: ProbeState, current: Round, checked: CrossCheck, tick: Tick) -> list[Conflict]:
    fresh = [atom for atom in crosscheck.claims(current.atoms) if atom.type.is_settled]
    fresh = [atom for atom in fresh if atom.id not in checked.duplicates]
    gone = state.given_up(current)
    earlier = crosscheck.claims([atom for atom in state.settled if atom.id not in gone])
    facts = [fact for fact in state.grounding.facts if fact.shape not in ("link", "todo", "history")]
    facts = [fact for fact in facts if not crosscheck.is_decided(state, fact, checked.changes)]
    flagged = {(conflict.atom, conflict.other) for conflict in checked.conflicts}
    models = load_models(tick)[0] if fresh else None
    pairs = []
    for atom in fresh:
        suspect = partial(Conflict, id="", round=current.number, atom=atom.id, reason="")
        near = (earlier[at] for at in _nearest(atom.text, [other.text for other in earlier], models))
        pairs += [suspect(other=other.id) for other in near if (atom.id, other.id) not in flagged]
        source = state.source_of(atom)
        unseen = [fact for fact in facts if not source or fact not in source.shown]
        if (atom.id, "") not in flagged and not atom.restates:
            nearest = _nearest(atom.text, [fact.sentence for fact in unseen], models)
            pairs += [suspect(fact=unseen[at]) for at in nearest]
        earlier.append(atom)
    return pairs


def _fault(count: int, reply: Verdicts) -> str:
    missing = set(range(1, count + 1)) - {verdict.pair for verdict in reply.verdicts}
    return f"pair {min(missing)} has no verdict" if missing else ""


def judge_findings(state: ProbeState, current: Round, checked: CrossCheck) -> Steps[CrossCheck]:
    look = partial(_near_misses, state, current, checked)
    near_misses = yield from work(f"shortlist-{current.key}", "Pairing the statements", list[Conflict], look)
    pairs = checked.conflicts + near_misses
    texts = {atom.id: atom.text for atom in (*state.atoms.values(), *current.atoms)}
    batches = [pairs[start : start + _PAIRS_IN_A_REQUEST] for start in range(0, len(pairs), _PAIRS_IN_A_REQUEST)]
    requests = []
    for number, batch in enumerate(batches, 1):
        text = prompt("judge", state, pairs=batch, texts=texts)
        requests.append(ModelRequest(f"judge-{current.key}-{number}", text, Verdicts, partial(_fault, len(batch))))
    replies = yield from consult("The model is comparing statements", requests)
    result = checked.model_copy(deep=True, update={"level": redact(f"the model {state.options.model}")})
    conflicts = []
    for batch, reply in zip(batches, replies, strict=True):
        verdicts = {verdict.pair: verdict for verdict in reply.verdicts}
        if fault := _fault(len(batch), reply):
            result.set_aside.append(f"The model left some statements unjudged ({fault}), so the rules' verdict stands.")
        for number, pair in enumerate(batch, 1):
            verdict = verdicts.get(number)
            is_same = verdict and verdict.verdict == "same" and pair.other and not pair.reason
            if verdict.verdict == "conflict" if verdict else pair.reason:
                conflicts.append(pair.model_copy(update={"reason": (verdict and verdict.reason) or pair.reason}))
            elif is_same and _adds_nothing(texts[pair.atom], texts[pair.other]):
                result.duplicates.append(pair.atom)
    gone = set(result.duplicates)
    result.conflicts = crosscheck.with_ids(state, (pair for pair in conflicts if not {pair.atom, pair.other} & gone))
    result.changes = [change for change in result.changes if change.atom not in gone]
    return result


def _adds_nothing(new: str, old: str) -> bool:
    """Dropping a statement loses it, so the model's word alone is not enough."""
    return numbers(new) == numbers(old) and denies(new) == denies(old) and share_in(new, old) >= 0.6
