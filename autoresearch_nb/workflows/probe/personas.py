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
FOCUS = {
    SKEPTIC: "You doubt the premises: what is taken for granted, and what follows if it is wrong.",
    EDGE_CASES: "You look for the empty, huge, repeated, simultaneous and failing cases.",
    SCOPE: "You draw the line between what belongs to this work and what must stay untouched.",
    AMBIGUITY: "You turn each word that two people would read differently into a number or a definition.",
    CONTRADICTIONS: "You find wishes that pull against each other or against the code, and make the owner choose.",
    PRIOR_ART: "You ask what has been built, decided or tried before, and what must survive of it.",
    SUCCESS: "You ask how a machine could tell that the work has succeeded.",
    CONSTRAINTS: "You dig out the unspoken limits of load, cost, law, compatibility and infrastructure.",
}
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
