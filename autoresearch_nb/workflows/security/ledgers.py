"""An audit's tables."""

from collections import Counter
from typing import Any

from autoresearch_nb.engine.ledgers import Ledger, ledger
from autoresearch_nb.workflows._shared.issues import issue_ledger
from autoresearch_nb.workflows.security.categories import OWASP, STRIDE
from autoresearch_nb.workflows.security.state import SecurityState

_CONFIDENCE = {"confirmed": "Confirmed", "probable": "Likely", "possible": "Possible"}


def tags(state: SecurityState) -> list[str]:
    return ["owasp", "stride", "source", *["change"] * bool(state.code.baseline)]


def ledgers(state: SecurityState) -> dict[str, Ledger]:
    return {
        "findings": issue_ledger(state.issues, tags(state)),
        "security-audit-results": _results(state),
        "coverage": coverage(state),
    }


def coverage(state: SecurityState) -> Ledger:
    vectors = Counter(tag for trace in state.traces if trace.at for tag in (trace.vector.owasp, trace.vector.stride))
    found = Counter(issue.tags[tag] for issue in state.open_issues for tag in ("owasp", "stride"))
    names = [*((code, name) for code, (name, _) in OWASP.items()), *((threat, "STRIDE") for threat in STRIDE)]
    rows = ((tag, name, tag in state.tested, vectors[tag], found[tag]) for tag, name in names)
    return ledger("category name tested:bool vectors:int findings:int", rows)


def _results(state: SecurityState) -> Ledger:
    """Iteration 0 is what was known before any vector was traced."""
    origins = {name: (n, trace.vector.title) for n, trace in enumerate(state.traces, 1) for name in trace.findings}
    rows: list[tuple[Any, ...]] = [
        (
            *origins.get(issue.id, (0, issue.tags["source"])),
            *(issue.severity, issue.tags["owasp"], issue.tags["stride"]),
            *(_CONFIDENCE.get(issue.status, issue.status.capitalize()), issue.location, issue.title),
        )
        for issue in state.issues
    ]
    fruitful = {row[0] for row in rows}
    rows += (
        (
            n,
            t.vector.title,
            "",
            t.vector.owasp,
            t.vector.stride,
            "" if t.at else "Untested",
            str(t.at or ""),
            t.conclusion,
        )
        for n, t in enumerate(state.traces, 1)
        if n not in fruitful
    )
    rows.sort(key=lambda row: row[0])
    return ledger("iteration:int vector severity owasp stride confidence location description", rows)
