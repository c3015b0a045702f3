"""The twelve ways in which a situation can vary, in the order in which they take turns."""

from autoresearch_nb.offline.words import terms

HAPPY = "happy path"
DIMENSIONS = {
    HAPPY: "the ordinary, successful use",
    "error path": "failures that are expected: a request is invalid, rejected or fails",
    "edge case": "boundaries and limits: none, one, the maximum and just past it",
    "abuse/misuse": "security: an attacker, a forged or replayed request, a careless user",
    "scale": "load: many users, large volumes, bursts and slow responses",
    "concurrent": "things that happen at the same time, twice, or out of order",
    "temporal": "time: timeouts, delays, expiry, schedules and time zones",
    "data variation": "unusual data: missing, empty, very long, or in another format or language",
    "permission": "who may do or see what: roles, owners, and access that is withdrawn",
    "integration": "another system or service is down, answers wrongly or changes its version",
    "recovery": "a crash or restart half way, and the retry or rollback after it",
    "state transition": "a change of status at the wrong moment: cancelled, deleted, disabled or already done",
}


def slug(dimension: str) -> str:
    return dimension.replace(" ", "-").replace("/", "-")


def meant_by(focus: str) -> str | None:
    """The dimension that has one of these words in its name, or else in its description."""
    words = set(terms(focus))
    for texts in (DIMENSIONS, DIMENSIONS.values()):
        shared = {name: len(words.intersection(terms(text))) for name, text in zip(DIMENSIONS, texts, strict=True)}
        if any(shared.values()):
            return max(shared, key=shared.__getitem__)
    return None
