"""What has become of the findings of the last audit."""

from collections.abc import Collection, Iterator
from pathlib import Path

from autoresearch_nb.engine.issues import Issue
from autoresearch_nb.project import parsing
from autoresearch_nb.project.facts import cite
from autoresearch_nb.project.files import in_scope
from autoresearch_nb.workflows._shared.code_map import CodeMap
from autoresearch_nb.workflows.security.events import Scanned
from autoresearch_nb.workflows.security.masking import masked


def tagged(issue: Issue, **tags: str) -> Issue:
    return issue.model_copy(update={"tags": issue.tags | tags})


def _identity(issue: Issue) -> tuple[str, str, str]:
    """No line number is in it, so that it survives an edit further up. ruff and bandit share their rules' numbers."""
    assert issue.at is not None
    if issue.is_measured:  # an upgrade to another version with the same flaw mends nothing
        return issue.at.path, issue.rule, ""
    return issue.at.path, issue.rule.lstrip("SB"), issue.at.quote


def compared(root: Path, code: CodeMap, changed: Collection[str], scan: Scanned) -> Iterator[Issue]:
    """The scanners' findings and the earlier ones, each marked new, recurring or fixed."""
    assert code.baseline is not None
    fresh = list(scan.issues)
    for old in code.baseline.issues:
        if (
            old.at is None
            or old.status == "fixed"
            or not (old.is_measured or in_scope(root, [old.at.path], code.scope))
        ):
            continue
        if again := next((issue for issue in fresh if _identity(issue) == _identity(old)), None):
            fresh.remove(again)
            # A dismissal was for the code as it stood then.
            is_stale = again.is_measured or (not old.is_open and old.at.path in changed)
            yield tagged(again if is_stale else old.model_copy(update={"at": again.at}), change="recurring")
        elif (now := _now(root, old, changed, scan)) is not None:
            yield tagged(now, change="recurring")
        elif old.is_open:
            yield tagged(old.model_copy(update={"status": "fixed"}), change="fixed")
    yield from (tagged(issue, change="new") for issue in fresh)


def _now(root: Path, old: Issue, changed: Collection[str], scan: Scanned) -> Issue | None:
    """A finding that no scanner has just made, at its place today, or None if it is gone."""
    assert old.at is not None
    path, source = old.at.path, old.tags["source"]
    if source == "git" or not (root / path).is_file():
        return None
    if old.is_measured:
        return None if path in scan.audited else old
    if path not in changed:
        return old
    if source in (*scan.ran, "secrets") and f"{source} could not parse {path}." not in scan.gaps:
        return None
    lines = (cite(path, number, line) for number, line in enumerate(parsing.read(root, path).lines, 1))
    places = [at.line for at in lines if old.at.quote in (at.quote, masked(at).quote)]
    if not places:
        return None
    _, line = min((abs(line - old.at.line), line) for line in places)
    return old.model_copy(update={"at": old.at.model_copy(update={"line": line})})
