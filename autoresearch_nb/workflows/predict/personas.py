"""The reviewers, and what each looks for."""

SCEPTIC = "sceptic"
_USUAL = {
    "reliability": "What happens when something fails, repeats, runs at the same time or comes in empty? Think of lost "
    "and swallowed errors, leaks, races, retries, timeouts, half-done writes and the order of steps.",
    "architecture": "Where does the design break its own rules? Think of shared and mutable state, callers and callees "
    "that disagree, twins that have drifted apart, and code that does not do what its name or its comment says.",
    "performance": "What grows with the load? Think of work repeated in loops, queries and copies for each item, "
    "caches and queues with no bound, and locks or blocking calls that hold up everything else.",
    "security": "What can somebody do with input that they control? Think of injection, paths, missing checks of who "
    "is asking, secrets, and what leaks into logs and errors.",
    "data": "Where can a value come out wrong? Think of boundaries, units, time zones, rounding, encodings, stale "
    "copies and changes of schema.",
    "operations": "What goes wrong in production? Think of start-up, shutdown, upgrades, defaults and silent failures.",
    "testing": "Which behaviour could break unnoticed? Think of rare branches, and of hidden clocks and chance.",
}
_HOSTILE = {
    "breaker": "Which input, timing or failure crashes it, hangs it or corrupts its data?",
    "cheater": "How could a user get more than the rules allow, or get round a limit or a check?",
    "scaler": "What gives way first at a thousand times the load or the data?",
    "insider": "What could somebody with a valid account or with commit rights take, change or hide?",
    "newcomer": "Which natural mistake of a new user or caller does silent harm?",
    "supplier": "What could a bad dependency, build step or upstream service do to it?",
    "defender": "Which attack would go unnoticed, and which could not be undone?",
}
_DOUBT = "What does everybody take for granted here? Test the assumptions, and the code that looks too simple to check."
PERSONAS = _USUAL | _HOSTILE | {SCEPTIC: _DOUBT}


def panel(size: int, *, adversarial: bool) -> list[str]:
    """The sceptic, who is the devil's advocate, sits on every panel."""
    return [*list(_HOSTILE if adversarial else _USUAL)[: size - 1], SCEPTIC]
