"""Runs ship's commands, and keeps the project's log of deliveries, which outlives any run's folder."""

import contextlib
import os
from pathlib import Path

from autoresearch_nb._util.disk import digest, write_atomically
from autoresearch_nb._util.disk_space import cache_folder
from autoresearch_nb.compute import processes
from autoresearch_nb.engine.effects import Progress
from autoresearch_nb.experiment.environment import users_environment
from autoresearch_nb.experiment.snapshot import identity
from autoresearch_nb.project import git
from autoresearch_nb.workflows._shared.checks import CHECK_SECONDS, Outcome, logged
from autoresearch_nb.workflows.ship.records import Shipped, Step
from autoresearch_nb.workflows.ship.state import ShipState

_NO_PROMPTS = {"GIT_TERMINAL_PROMPT": "0", "GH_PROMPT_DISABLED": "1"}  # nobody would see one


def run(state: ShipState, log: str, step: Step, timeout: float = CHECK_SECONDS) -> Outcome:
    evaluator, repo = state.evaluator, state.options.repo
    workspace = evaluator.prepare() if step.in_copy else None
    cwd, environment = (workspace.path, workspace.environment) if workspace else (repo, users_environment(repo, repo))
    result = processes.run(
        step.command,
        cwd=cwd,
        stdin=step.stdin,
        timeout=timeout,
        environment=environment | _NO_PROMPTS | (identity(repo) if step.command.startswith("git ") else {}),
        check_stop=lambda: evaluator.tick(Progress("")),
    )
    return logged(evaluator, log, step.command, result, cwd)[0]


def run_all(state: ShipState, log: str, steps: list[Step]) -> list[Outcome]:
    """Up to the first that fails."""
    outcomes: list[Outcome] = []
    for number, step in enumerate(steps, 1):
        outcomes.append(run(state, f"{log}-{number}", step))
        if not outcomes[-1].passed:
            break
    return outcomes


def _log_folder(repo: Path) -> Path:
    if found := git.query(repo, "rev-parse", "--git-common-dir", "--show-prefix"):
        store, _, prefix = found.partition("\n")
        return repo / store / "autoresearch-deliveries" / digest(os.fsencode(prefix))
    return cache_folder() / "deliveries" / digest(os.fsencode(repo))


def remember(repo: Path, entry: Shipped) -> None:
    path = _log_folder(repo) / f"{digest(os.fsencode(entry.run + entry.shipment.time))}.json"
    path.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(path, entry.model_dump_json().encode())


def deliveries(repo: Path) -> list[Shipped]:
    """Those that stand, the newest first."""
    found = []
    for path in sorted(_log_folder(repo).glob("*.json"), key=lambda path: -path.stat().st_mtime_ns):
        with contextlib.suppress(ValueError):
            found.append(Shipped.model_validate_json(path.read_bytes()))
    return [entry for entry in found if entry.steps]
