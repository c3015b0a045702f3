"""Findings as SARIF 2.1.0, which GitHub's code scanning and editors read."""

import json
from collections import Counter
from collections.abc import Iterable
from typing import Any
from urllib.parse import quote

from autoresearch_nb._util.disk import digest
from autoresearch_nb.engine.issues import Issue

_LEVELS = {"CRITICAL": "error", "HIGH": "error", "MEDIUM": "warning", "LOW": "note", "INFO": "note"}


def as_sarif(workflow: str, issues: Iterable[Issue]) -> str:
    """The open findings that have a place. Paths are from the project's root."""
    results: list[dict[str, Any]] = []
    seen: Counter[str] = Counter()
    for issue in issues:
        if not (issue.is_open and issue.at):
            continue
        rule, at = f"{workflow}/{issue.rule or 'finding'}", issue.at
        place: dict[str, Any] = {"artifactLocation": {"uri": quote(at.path), "uriBaseId": "%SRCROOT%"}}
        if at.line > 0:
            place["region"] = {"startLine": at.line, "snippet": {"text": at.quote}}
        # With no line number in it, so that a viewer knows the finding again after an edit above it.
        identity = digest(f"{rule}\n{at.path}\n{at.quote}".encode(errors="replace"))[:16]
        seen[identity] += 1
        results.append(
            {
                "ruleId": rule,
                "level": _LEVELS[issue.severity],
                "message": {"text": _message(issue)},
                "locations": [{"physicalLocation": place}],
                "partialFingerprints": {"quotedLine/v1": f"{identity}:{seen[identity]}"},
                "properties": issue.tags | {"id": issue.id, "severity": issue.severity, "status": issue.status},
            }
        )
    rules = [{"id": rule} for rule in sorted({result["ruleId"] for result in results})]
    run = {"tool": {"driver": {"name": f"autoresearch-nb {workflow}", "rules": rules}}, "results": results}
    log = {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}
    return json.dumps(log, indent=2) + "\n"


def _message(issue: Issue) -> str:
    """In SARIF, square brackets make a link."""
    text = "\n\n".join(filter(None, [issue.title, issue.description, issue.recommendation]))
    return text.replace("[", r"\[").replace("]", r"\]")
