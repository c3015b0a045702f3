"""Starts a convergence."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from autoresearch_nb.api.workflows import start
from autoresearch_nb.run import Run


def converge(
    paths: str | Path | Run | Sequence[str | Path] | None = None,
    *,
    review: str | Path | None = None,
    depth: str | None = None,
    max_rounds: int | None = None,
    dry_run: bool | None = None,
    timeout: float | None = None,
    repo: str | Path | None = None,
    chain: str | Sequence[str] | None = None,
    model: str | None = None,
    budget: int | str | None = None,
    out: str | Path | None = None,
    answers: str | Path | None = None,
    fresh: bool = False,
    wait: bool | None = None,
    **unknown: Any,
) -> Run:
    """Review documents, fix what is mechanical, and ask about the rest, until the review finds no FAIL.

    Args:
        paths: Markdown files or folders; "prd MODULE", "design MODULE" or "design all"; or a run that wrote documents.
        review: "general", "prd", "design", "spec-kit", "kiro" or "adr"; a YAML checklist; a SKILL.md for a model to
            apply; or a command that prints findings as JSON. Default: the profile that the documents follow.
        depth: "brief", "standard" (the default) or "comprehensive".
        max_rounds: The most rounds of fixes for a module. Default: 5. With 0, it only reviews.
        dry_run: Show the diff, and write nothing to the documents.
        timeout: Seconds for one run of a review command. Default: 600.

    The other keywords are as for `probe`. `run.undo()` takes back all that the run wrote.
    """
    return start("converge", **locals())
