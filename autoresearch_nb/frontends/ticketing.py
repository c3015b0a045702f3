"""Finds the blueprint in a run or the stages after it, and exports its tickets."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from autoresearch_nb._util.errors import InputError, suggest
from autoresearch_nb.engine.controller import Controller
from autoresearch_nb.frontends.html.results import Tickets
from autoresearch_nb.workflows.blueprint.state import BlueprintState
from autoresearch_nb.workflows.blueprint.tickets import files
from autoresearch_nb.workflows.blueprint.tickets.export import Export
from autoresearch_nb.workflows.blueprint.tickets.github import GitHub

TRACKERS = ("jira", "linear", "github")


@dataclass(frozen=True)
class Prepared:
    tickets: Tickets
    send: Callable[[], Tickets]
    """Does what a preview shows."""


def prepare(first: Controller, to: str, github_repo: str | None = None) -> Prepared:
    """A file is written at once. GitHub is only read."""
    if (to := str(to).strip().lower()) not in TRACKERS:
        raise InputError(f"to: {to!r} is no tracker. {suggest(to, TRACKERS)}")
    if github_repo and to != "github":
        raise InputError("github_repo: it applies only to tickets for github. Leave it out.")
    for stage in reversed(first.stages()):
        state, folder = stage.driver.history.state, stage.driver.folder
        if isinstance(state, BlueprintState) and folder:
            break
    else:
        raise InputError(f"Tickets come from a blueprint, and this {first.driver.workflow.name} has led to none.")

    def shown(export: Export) -> Tickets:
        return Tickets(**vars(replace(export, notes=[*filter(None, [stage.driver.stale_note]), *export.notes])))

    if to != "github":
        written = shown(files.write(state, folder, to))
        return Prepared(written, lambda: written)
    github = GitHub(state, folder, github_repo)
    preview = github.preview()
    return Prepared(shown(preview), lambda: shown(github.send(preview)))
