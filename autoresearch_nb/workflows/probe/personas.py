"""The eight personas, and which of them a probe uses."""

from typing import Literal

Domain = Literal["software", "product", "security", "business", "content"]

SKEPTIC = "Skeptic"
EDGE_CASES = "Edge-Case Hunter"
SCOPE = "Scope Sentinel"
AMBIGUITY = "Ambiguity Detective"
CONTRADICTIONS = "Contradiction Finder"
PRIOR_ART = "Prior-Art Investigator"
SUCCESS = "Success-Criteria Auditor"
CONSTRAINTS = "Constraint Excavator"

PERSONAS = (SKEPTIC, EDGE_CASES, SCOPE, AMBIGUITY, CONTRADICTIONS, PRIOR_ART, SUCCESS, CONSTRAINTS)
_ADVERSARIAL = (SKEPTIC, CONTRADICTIONS, EDGE_CASES)
_TEMPLATES: dict[Domain, tuple[str, ...]] = {
    "software": (EDGE_CASES, CONTRADICTIONS, SCOPE, CONSTRAINTS),
    "product": (AMBIGUITY, SCOPE, SUCCESS, SKEPTIC),
    "security": (SKEPTIC, CONSTRAINTS, CONTRADICTIONS, EDGE_CASES),
    "business": (SCOPE, SUCCESS, PRIOR_ART, CONSTRAINTS),
    "content": (AMBIGUITY, SUCCESS, SKEPTIC, CONTRADICTIONS),
}


def activate(count: int, *, adversarial: bool, domain: Domain | None) -> list[str]:
    front = (*(_ADVERSARIAL if adversarial else ()), *(_TEMPLATES[domain] if domain else ()))
    return list(dict.fromkeys((*front, *PERSONAS)))[:count]
