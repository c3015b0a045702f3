"""Phase 8 with a model: what it found when it read the atoms, for those that the user's review has left."""

from functools import partial

from autoresearch_nb.project.secrets import redact
from autoresearch_nb.workflows.probe.crosscheck import with_ids
from autoresearch_nb.workflows.probe.records import CodeChange, Conflict, CrossCheck
from autoresearch_nb.workflows.probe.state import ProbeState, Round


def collect(state: ProbeState, current: Round) -> CrossCheck:
    model = state.options.model
    checked = CrossCheck(level=redact(f"the model {model}") if model else "")
    judged = [(atom, atom.judgement) for atom in current.atoms if atom.judgement]
    earlier = {atom.id for atom in state.active}
    # Nobody takes back another person's words by saying something else: that is a disagreement.
    overruled = {
        (atom.id, old.id)
        for atom, found in judged
        for old in state.settled
        if old.id in found.replaces and old.by and atom.by and old.by.casefold() != atom.by.casefold()
    }
    replaced = {name for atom, found in judged for name in found.replaces if (atom.id, name) not in overruled}
    checked.replaced = sorted(earlier & replaced)
    clarified = {asked.clarifies for asked in current.drafted.asked if current.outcome(asked) != "skipped"}
    standing = earlier - state.given_up(current) - set(checked.replaced) - clarified
    for atom, found in judged:
        checked.config |= found.config
        if found.repeats in standing:
            checked.duplicates.append(atom.id)
        else:
            standing.add(atom.id)
    order = {name: place for place, name in enumerate([*state.atoms, *(atom.id for atom in current.atoms)])}
    conflict = partial(Conflict, id="", round=current.number)
    conflicts: dict[tuple[str, str], Conflict] = {}
    known = {(each.atom, each.other) for each in state.conflicts.values()}
    for atom, found in judged:
        # What was missed the first time, and is found in a repeat, holds of the statement that stands.
        name = atom.id if atom.id in standing else found.repeats
        if found.fact and found.verdict == "contradicts":
            conflicts.setdefault((name, ""), conflict(atom=name, fact=found.fact, reason=found.fact.sentence))
        elif found.fact and found.verdict == "changes" and name == atom.id:
            checked.changes.append(CodeChange(atom=atom.id, fact=found.fact))
        disputed = {old: "One is meant to take the other's place." for new, old in sorted(overruled) if new == atom.id}
        for other, reason in (disputed | found.conflicts).items():
            if other in standing and other != name:
                first, second = sorted((other, name), key=order.__getitem__)
                conflicts.setdefault((second, first), conflict(atom=second, other=first, reason=reason))
    checked.conflicts = with_ids(state, (each for sides, each in conflicts.items() if sides not in known))
    return checked
