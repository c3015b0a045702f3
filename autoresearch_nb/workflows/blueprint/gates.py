"""The four gates between phases. They read an artifact as it is written, as the next phase's reader would."""

import re
from collections.abc import Mapping
from typing import Any, get_args

import yaml

from autoresearch_nb._util.errors import InputError
from autoresearch_nb._util.safe_load import load_yaml
from autoresearch_nb._util.sections import split_front_matter
from autoresearch_nb.workflows.blueprint import documents, thresholds, units
from autoresearch_nb.workflows.blueprint.records import PHASES, TIERS, Level, Mode, Phase, Risk
from autoresearch_nb.workflows.blueprint.state import BlueprintState, given

_FIELDS = {
    "scope": "type scope-id domain status interactionMode",
    "research": "type research-id scope-id status interactionMode",
    "design": "type design-id scope-id research-id status interactionMode complexity tier_recommended",
    "plan": "plan-id type title status tier tier_recommended complexity risk scope-id research-id design-id "
    "interactionMode created updated version",
}
_DESIGN = ["High-Level Technical Design", "Implementation Units (Phased)"]
_SECTIONS = {
    "scope": ["Problem", "Intended Behavior", "Success Criteria"],
    "research": ["Patterns Found", "High-Risk Detection", "Tech Stack"],
    "design": ["Approach", *_DESIGN, "Complexity Assessment", "Alternative Approaches Considered"],
    "plan": [*_DESIGN, "Risk Analysis & Mitigation"],
}
_CHOICES = {
    "interactionMode": get_args(Mode),
    "complexity": get_args(Level),
    "risk": get_args(Risk),
    "tier": TIERS,
    "tier_recommended": TIERS,
}


def _front_matter(text: str) -> dict[str, Any]:
    """Raises `InputError` if it cannot be read."""
    try:
        fields = load_yaml(split_front_matter(text)[0], "its front matter")
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        raise InputError(f"its front matter is not valid YAML{f', at line {mark.line + 2}' if mark else ''}") from None
    return fields if isinstance(fields, dict) else {}


def schema_fault(phase: Phase, text: str) -> str:
    try:
        fields = _front_matter(text)
    except InputError as error:
        return str(error)
    if missing := next((name for name in _FIELDS[phase].split() if not fields.get(name)), None):
        return f"it has no {missing}"
    if fields["type"] != phase:
        return f"its type is {fields['type']}, and not {phase}"
    if wrong := next((name for name, allowed in _CHOICES.items() if fields.get(name, allowed[0]) not in allowed), None):
        return f"its {wrong} is {fields[wrong]!r}, which is none of {', '.join(_CHOICES[wrong])}"
    _, *parts = re.split(r"(?m)^## ++(.*\S)", split_front_matter(text)[1])
    filled = {heading for heading, body in zip(parts[::2], parts[1::2], strict=True) if body.strip()}
    return next((f"it has no section {name}" for name in _SECTIONS[phase] if name not in filled), "")


def check(state: BlueprintState, phase: Phase) -> dict[str, str]:
    """Each gate's fault, or nothing."""
    text = documents.artifact(state, phase)
    if fault := schema_fault(phase, text):
        return {"schema": fault}
    fields, clashes = _front_matter(text), []
    for name in PHASES[: PHASES.index(phase)]:
        theirs = _front_matter(documents.artifact(state, name))
        clashes += [
            f"its {key} is {fields.get(key)}, and that of the {name} is {theirs.get(key)}"
            for key in (f"{name}-id", "interactionMode")
            if fields.get(key) != theirs.get(key)
        ]
    finished = documents.READY if phase == "plan" else "complete"
    faults = {
        "schema": next(units.structure_faults(state.units or []), "") if phase == "design" else "",
        "consistency": next(iter(clashes), ""),
        "status": "" if fields["status"] == finished else f"its status is {fields['status']}",
    }
    if phase in ("design", "plan"):
        faults["tier"] = _tier_fault(fields, given(state.design).total, given(state.research).risk)
    return faults


def _tier_fault(fields: Mapping[str, Any], total: int, risk: Risk) -> str:
    level = thresholds.level_of(total)
    if fields["complexity"] != level:
        return f"a score of {total} is {level}, and not {fields['complexity']}"
    if fields["tier_recommended"] != (tier := thresholds.recommended_tier(level, risk)):
        return f"{level} complexity at {risk.lower()} risk calls for {tier}, and not {fields['tier_recommended']}"
    if thresholds.is_below_floor(fields.get("tier"), risk):
        return f"{fields['tier']} is below the floor for {risk.lower()} risk"
    return ""
