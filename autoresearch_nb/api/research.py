"""Starts research."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from autoresearch_nb.api.workflows import start
from autoresearch_nb.run import Run


def research(
    request: str | Path | Run | None = None,
    *,
    repo: str | Path | None = None,
    size: str | None = None,
    motivation: str | None = None,
    essence: str | None = None,
    existing_plan: str | None = None,
    questions: str | Sequence[str] | None = None,
    gate: str | None = None,
    scope: str | Sequence[str] | None = None,
    timeout: float | None = None,
    chain: str | Sequence[str] | None = None,
    model: str | None = None,
    budget: int | str | None = None,
    out: str | Path | None = None,
    answers: str | Path | None = None,
    fresh: bool = False,
    wait: bool | None = None,
    **unknown: Any,
) -> Run:
    """Find out what a project already has for a feature, with evidence, before it is designed.

    Args:
        request: The feature or change, or an earlier stage: its run or its folder.
        repo: The project's folder. Default: the current one.
        size: "standard" or "complex". A "trivial" or "simple" change is not researched.
        motivation: Why it is wanted.
        essence: What it does, in a sentence or two. Default: the request.
        existing_plan: An implementation plan that is being followed. Research then does not run.
        questions: Questions of your own about the code.
        gate: Below 100%: "continue" anyway, or "reduce" the scope to what is certain. By default it asks.
        scope: Globs for the files to read. Default: the whole project.
        timeout: The seconds that the researcher has for each of two attempts. Default: 120.

    The other keywords are as for `probe`.
    """
    return start("research", **locals())
