"""Starts a blueprint."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from autoresearch_nb.api.workflows import start
from autoresearch_nb.run import Run


def blueprint(
    task: str | Path | Run | None = None,
    *,
    repo: str | Path | None = None,
    brief: str | Path | None = None,
    problem: str | None = None,
    behaviour: str | None = None,
    criteria: str | Sequence[str] | None = None,
    constraints: str | Sequence[str] | None = None,
    place: str | None = None,
    mode: str | None = None,
    tier: str | None = None,
    dismiss: str | Sequence[str] | None = None,
    tasks: bool | None = None,
    chain: str | Sequence[str] | None = None,
    model: str | None = None,
    budget: int | str | None = None,
    out: str | Path | None = None,
    answers: str | Path | None = None,
    fresh: bool = False,
    wait: bool | None = None,
    **unknown: Any,
) -> Run:
    """Turn a task into a plan in docs/plans, and each of its acceptance criteria into a task with one test.

    Args:
        task: What to plan, or a probe or a research: its run or its folder.
        brief: A ticket or another document that states the task: a file, or the text.
        problem: What is wrong today, or why the task matters.
        behaviour: What can be observed once it is done.
        criteria: Success criteria, a sentence each. What is not given is asked for.
        constraints: Limits that the work must keep. They become criteria too.
        place: The file, class or function that the task is about. By default it is searched for.
        mode: "detailed" confirms every phase, "smart" only risky ones, and "autopilot" none. By default it asks.
        tier: "fast", "standard", "deep" or "auto". The risk sets a floor.
        dismiss: Risk areas that do not apply, such as "security".
        tasks: True writes the task files and False does not. By default it asks.

    The other keywords are as for `probe`.
    """
    return start("blueprint", **locals())
