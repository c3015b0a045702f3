"""What a probe has established, for the stages after it."""

from typing import Any

from autoresearch_nb.engine.context import CONFIG, ChainContext, Kind, Statement
from autoresearch_nb.engine.workflow import RunInfo
from autoresearch_nb.offline.quantities import find_quantities
from autoresearch_nb.workflows.probe import documents, ledgers
from autoresearch_nb.workflows.probe.living import claims
from autoresearch_nb.workflows.probe.records import Atom, AtomType, Part
from autoresearch_nb.workflows.probe.rules.config import draft_config
from autoresearch_nb.workflows.probe.rules.outline import outline
from autoresearch_nb.workflows.probe.state import ProbeState

_BY_PART: dict[Part, Kind] = {
    Part.BACKGROUND: "assumption",
    Part.SUCCESS: "success",
    Part.LIMITS: "constraint",
    Part.KEPT: "constraint",
    Part.BUILDING: "constraint",
    Part.ASSUMPTIONS: "assumption",
    Part.RISKS: "risk",
    Part.EXCLUDED: "out-of-scope",
}


def _kind(part: Part, atom: Atom) -> Kind:
    return _BY_PART.get(part, "constraint" if atom.type is AtomType.CONSTRAINT else "requirement")


def _can_be_measured(atom: Atom) -> bool:
    """The background is passed on as the motivation, but a figure in it may be disproved later."""
    return atom.type is AtomType.ASSUMPTION and bool(find_quantities(atom.text))


def export_context(state: ProbeState) -> ChainContext:
    parts = outline(state)
    # In the order in which they were said, since one may lean on the one before it.
    part_of = {atom.id: part for part, atoms in parts.items() for atom in atoms}
    said = [(part_of[atom.id], atom) for atom in state.settled if atom.id in part_of]
    outcomes = [atom for part, atom in said if part in (Part.BEHAVIOUR, Part.EXCEPTIONS)]
    outcomes[1:] = [atom for atom in outcomes[1:] if part_of[atom.id] is Part.BEHAVIOUR]
    statements = [
        Statement(kind=_kind(part, atom), text=atom.in_context, evidence=str(atom.restates or ""))
        for part, atom in said
        if part is not Part.BACKGROUND or _can_be_measured(atom)
    ]
    statements += (
        Statement(kind="change", text=f"{atom.in_context} Today: {fact.sentence}", evidence=str(fact.at))
        for atom, fact in state.code_work
    )
    config = {name: value for name, value in draft_config(state).items() if value and name != "approach"}
    upheld = {each.atom for each in state.hidden_assumptions if each.resolution in ("dismissed", "change the code")}
    restored = (line.id for line in state.team.history if line.action == "restored")
    upheld |= {state.team.successors.get(name, "") for name in restored}
    return ChainContext(
        topic=state.settings.topic.text,
        motivation=" ".join(atom.text for atom in parts[Part.BACKGROUND]),
        behaviour=" ".join(atom.text if atom.stands_alone else atom.in_context for atom in outcomes[:3]),
        statements=[statement for statement in statements if statement.text not in state.options.known.texts()],
        open_questions=documents.open_questions(state),
        files=list(dict.fromkeys([*state.grounding.core, *state.grounding.files])),
        documents=["probe-spec.md"],
        config=config,
        revised=[each.finding for each in state.team.corrections.values()],
        disproved=[each.assumption for each in state.team.corrections.values()],
        upheld=[atom.in_context for atom in state.settled if atom.id in upheld and atom.type is AtomType.ASSUMPTION],
    )


def handoff_keys(state: ProbeState, info: RunInfo) -> dict[str, Any]:
    fields = {"id", "round", "persona", "text", "source", "confidence", "by"}
    return {
        "score": state.tally().score,
        "judgement": state.level or "rules",
        "atoms": [
            atom.model_dump(include=fields) | {"type": state.type_of(atom), "question": state.question_of(atom)}
            for atom in state.active
        ],
        "findings": [atom.in_context for atom in state.settled],
        "contradictions": ledgers.contradictions(state).to_dict("records"),
        "hidden_assumptions": ledgers.hidden_assumptions(state).to_dict("records"),
        "open_questions": documents.open_questions(state),
        "config": draft_config(state),
        "config_path": CONFIG,
        claims.KEY: claims.claims_of(state, info).model_dump(mode="json", exclude_defaults=True),
    }
