"""A probe's tables."""

from dataclasses import astuple

from autoresearch_nb.engine.ledgers import Ledger, ledger
from autoresearch_nb.workflows.probe import revising
from autoresearch_nb.workflows.probe.records import AtomType, Conflict
from autoresearch_nb.workflows.probe.state import ProbeState

_FLAGS = {
    AtomType.ASSUMPTION: "assumption",
    AtomType.RISK: "risk",
    AtomType.OUT_OF_SCOPE: "oos",
    AtomType.CONTRADICTION: "contradiction",
}


def constraints(state: ProbeState) -> Ledger:
    typed = ((a, state.type_of(a)) for a in state.active if a.type is not AtomType.AMBIGUITY)
    rows = (
        (a.round, a.persona, a.text, kind.value, _FLAGS.get(kind, ""), a.source, state.question_of(a), a.id, a.by)
        for a, kind in typed
    )
    return ledger("round:int persona atom type flag source question id by", rows)


def questions_asked(state: ProbeState) -> Ledger:
    rows = []
    for entry, asked in state.askings():
        answers, atoms = state.team.answers_to(entry, asked), entry.atoms if entry.stage == "completed" else []
        is_changed = asked.id in state.team.answers
        for by, answer in (answers or {"": entry.captured.answers.get(asked.id, "") * (not is_changed)}).items():
            own = [atom for atom in state.active if len(answers) == 1 or atom.by == by] if is_changed else atoms
            count = sum(atom.source == asked.id and not atom.is_hedge for atom in own)
            rows.append((entry.number, asked.persona, asked.question.text, answer, count, asked.id, by))
    return ledger("round:int persona question answer atoms_extracted:int id by", rows)


def decisions(state: ProbeState) -> Ledger:
    needed = revising.decisions(state) if state.is_configured else []
    return ledger("id question to", ((each.id, each.original, state.team.assignee(each)) for each in needed))


def history(state: ProbeState) -> Ledger:
    return ledger("time by id action was now", map(astuple, state.team.history))


def outcome(conflict: Conflict) -> str:
    """How a conflict stands, in words."""
    return {
        "open": "Open" if conflict.is_sure else "Worth a look",
        "kept first": "Resolved: the first statement holds",
        "kept second": "Resolved: the second statement holds",
        "reworded": f'Resolved by rewording: "{conflict.note}"',
        "change the code": "Decided: the code is to change",
        "keep the code": "Decided: the code stays, and the statement is dropped",
        "dismissed": "Dismissed: no conflict",
        "moot": "No longer applies: one side was dropped",
    }[conflict.resolution]


def contradictions(state: ProbeState) -> Ledger:
    rows = []
    for conflict in state.contradictions:
        first, second = state.atoms[conflict.other], state.atoms[conflict.atom]
        rounds, questions = f"R{first.round} vs R{second.round}", map(state.question_of, (first, second))
        rows.append(
            (
                rounds,
                first.text,
                second.text,
                conflict.reason,
                outcome(conflict),
                conflict.tier,
                *questions,
                first.by,
                second.by,
            )
        )
    return ledger("rounds first second reason resolution tier first_question second_question first_by second_by", rows)


def hidden_assumptions(state: ProbeState) -> Ledger:
    found = ((c, state.atoms[c.atom], c.fact) for c in state.hidden_assumptions if c.fact)
    rows = ((c.round, a.text, f.sentence, str(f.at), outcome(c), f.at.quote, state.question_of(a)) for c, a, f in found)
    return ledger("round:int atom prior_art location resolution quote question", rows)


def prior_art(state: ProbeState) -> Ledger:
    rows = ((fact.kind, fact.sentence, str(fact.at)) for fact in state.grounding.facts)
    return ledger("kind fact location", rows)


def rounds(state: ProbeState) -> Ledger:
    rows = (
        (entry.number, len(entry.drafted.asked), len(entry.atoms), entry.net_new, entry.counts, entry.score)
        for entry in state.completed
        if (entry.number or entry.atoms) and not entry.is_exhausted
    )
    return ledger("round:int questions:int atoms:int net_new:int in_window:bool score:float", rows)


def contributions(state: ProbeState) -> Ledger:
    """Atoms by persona and type, with a row for every active persona."""
    import pandas as pd

    atoms = [atom for atom in state.active if state.type_of(atom).is_settled]
    names = dict.fromkeys([*state.settings.personas, *(atom.persona for atom in atoms)])
    kinds = [kind for kind in AtomType if kind.is_settled]
    counts = [[sum((atom.persona, atom.type) == (name, kind) for atom in atoms) for kind in kinds] for name in names]
    return pd.DataFrame(counts, index=list(names), columns=[kind.value for kind in kinds], dtype="int64")
