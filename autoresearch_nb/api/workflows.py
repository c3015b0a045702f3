"""Starts a workflow, or opens a run."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from autoresearch_nb._util.errors import InputError
from autoresearch_nb._util.ipython import is_interactive_kernel
from autoresearch_nb.engine.status import Status
from autoresearch_nb.frontends import launch as launcher
from autoresearch_nb.frontends.terminal.prompts import Printer
from autoresearch_nb.run import Run, in_background, read_answers


def probe(
    topic: str | Path | Run | None = None,
    *,
    repo: str | Path | None = None,
    brief: str | Path | None = None,
    mode: str | None = None,
    depth: str | None = None,
    iterations: int | None = None,
    personas: int | None = None,
    adversarial: bool | None = None,
    domain: str | None = None,
    saturation_threshold: int | None = None,
    scope: str | Sequence[str] | None = None,
    chain: str | Sequence[str] | None = None,
    model: str | None = None,
    budget: int | str | None = None,
    out: str | Path | None = None,
    answers: str | Path | None = None,
    fresh: bool = False,
    wait: bool | None = None,
    **unknown: Any,
) -> Run:
    """Question a topic until its constraints, contradictions and hidden assumptions are on paper.

    Args:
        topic: What to probe. It may hold options too, as `Depth: deep` lines or `--depth deep`.
        repo: The project's folder. Default: the current one.
        brief: What is already known: a text file, or the text.
        mode: "interactive" (the default), or "autonomous" to answer from the code and the brief.
        depth: "shallow", "standard" (the default) or "deep": at most 5, 15 or 30 rounds.
        iterations: The most rounds to run. Overrides `depth`.
        personas: How many personas ask, from 3 to 8. Default: 6.
        adversarial: Put the Skeptic, Contradiction Finder and Edge-Case Hunter first.
        domain: Put the personas for "software", "product", "security", "business" or "content" first.
        saturation_threshold: A round with fewer net-new atoms counts toward saturation. Default: 2.
        scope: Globs for the files to read. Default: the whole project.
        chain: Stages to go on with afterwards, such as "plan,loop".
        model: "provider:name", a server's URL, "claude", "codex", "gemini", a command, or "none".
            Default: AUTORESEARCH_MODEL.
        budget: Stop when the model has used this much: tokens, or dollars as "2usd".
        out: The run's folder. If it holds a run with the same options, that run goes on.
        answers: A YAML file of answers by question id, or a filled-in questions-asked.tsv.
        fresh: In a notebook, start a new run even if there is one with these options.
        wait: False leaves the work to the background, and True waits for it. By default only a model's work in
            JupyterLab goes to the background.
    """
    return start("probe", **locals())


def plan(
    goal: str | Path | Run | None = None,
    *,
    launch: bool | None = None,
    out: str | Path | None = None,
    answers: str | Path | None = None,
    fresh: bool = False,
    wait: bool | None = None,
    **config: Any,
) -> Run:
    """Turn a goal into a loop's config whose commands have been run and checked.

    Args:
        goal: What to improve; or an earlier run or its folder, a handoff.json or constraints.md, or a pasted block.
        launch: True starts the loop once the checks pass, and False only writes the config. By default it asks.
        **config: Any keyword of `loop` that is a key of the config. What is given is not asked.

    `out`, `answers`, `fresh` and `wait` are as for `probe`. A loop that was launched is `run.next`.
    """
    return start("plan", config, out, answers, fresh, wait, goal=goal, launch=launch)


def loop(
    config: str | Path | Run | Mapping[str, Any] | None = None,
    *,
    proposer: str | Callable[[Any], str | None] | None = None,
    detach: bool = False,
    out: str | Path | None = None,
    answers: str | Path | None = None,
    fresh: bool = False,
    wait: bool | None = None,
    **keys: Any,
) -> Run:
    """Try changes in a private copy of the project, and keep on a branch those that really improve one number.

    Args:
        config: A YAML file, a plan or a probe (its run or its folder), or a mapping.
        proposer: "optuna", "manual", "model", or a function that edits the files under the path that it is given and
            returns a description. By default: `agent`, else `model`, else Optuna if a constant is marked, else manual.
        detach: Run in a process of its own, which outlives this one.
        **keys: Keys of the config, which override it. It needs goal, scope, metric, direction and verify. The others
            are guard, guard_direction, guard_threshold, max_lines, holdout, protect, link, tune, agent, model, budget,
            iterations, hours, patience, timeout, readings, min_delta, approach, fix and repo.

    `out`, `answers`, `fresh` and `wait` are as for `probe`.
    """
    if detach and callable(proposer):
        raise InputError(
            'proposer: a detached loop cannot reach a function in this process. Name it as "file.py:name".'
        )
    return start("loop", keys, out, answers, fresh, wait, detach, config=config, proposer=proposer)


def start(
    name: str,
    unknown: Mapping[str, Any],
    out: str | Path | None,
    answers: str | Path | None,
    fresh: bool,
    wait: bool | None,
    detach: bool = False,
    **options: Any,
) -> Run:
    """`options` are those that the function names, and `unknown` its other keywords, which the workflow checks."""
    attended = is_interactive_kernel()
    controller, existed = launcher.find_run(
        name, {**options, **unknown}, out=out, attended=attended or bool(answers), attach=attended and not fresh
    )
    if attended:
        launcher.remember(controller)
    if detach:
        launcher.detach(controller)
    if controller.status is not Status.RUNNING:
        entries = read_answers(controller, answers)
        printer = Printer(controller, phases=False)  # for the download; the controller holds it only weakly
        background = in_background(controller, wait) and not controller.status.finished
        controller.advance(attended=attended, background=background, entries=entries)
        if wait:
            controller.wait()
        controller.listeners.discard(printer)
    if existed and attended:
        verb = "Opened the finished" if controller.status.finished else "Continuing the"
        controller.driver.notices.append(f"{verb} run with these options. `fresh=True` starts another.")
    return Run(controller)


def load(path: str | Path) -> Run:
    """Open a run's folder. Nothing is started or written."""
    return Run(launcher.open_run(path))
