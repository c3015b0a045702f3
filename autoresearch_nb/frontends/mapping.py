"""Adds the map to a probe's report. Its tasks belong to other runs, which the probe's own state cannot know."""

import contextlib
import json
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from autoresearch_nb._util.disk import read_text
from autoresearch_nb._util.errors import InputError
from autoresearch_nb.chain.handoff_writer import HANDOFF
from autoresearch_nb.engine.driver import Driver
from autoresearch_nb.engine.ledgers import Ledger
from autoresearch_nb.engine.report import Report, Section
from autoresearch_nb.engine.state import State
from autoresearch_nb.engine.workflow import RunInfo
from autoresearch_nb.frontends import run_index
from autoresearch_nb.workflows.probe.living import mapping
from autoresearch_nb.workflows.probe.state import ProbeState


def extend(report: Report, state: State[Any], info: RunInfo) -> Report:
    assert isinstance(state, ProbeState)
    tasks = _tasks(state.options.repo, state.name or "") if state.settled else []
    links = mapping.map_of(state, tasks, f"{info.folder.name if info.folder else ''}{state.name}")
    sections = [*report.sections, Section("Map", [links], len(links.rows))] if report.sections else []
    return replace(report, sections=sections)


def table_of(driver: Driver) -> Ledger:
    state = driver.history.state
    if not isinstance(state, ProbeState):
        raise InputError(f"That is a {driver.workflow.name}, and only a probe has a map. Name the probe.")
    return mapping.as_ledger(mapping.map_of(state, _tasks(state.options.repo, state.name or ""), ""))


def probes_of(repo: Path, topic: str) -> list[Path]:
    return [folder for folder, handoff in _handoffs(repo, "probe") if handoff.get("topic") == topic]


def _tasks(repo: Path, topic: str) -> list[mapping.PlannedTask]:
    found = []
    for _, handoff in _handoffs(repo, "blueprint"):
        from autoresearch_nb.workflows.blueprint.store import is_in_force  # slow, and most probes have no plan

        with contextlib.suppress(LookupError, TypeError, AttributeError):  # it has no plan yet
            plan = handoff["plan"]
            # A plan that was superseded, archived or deleted has no say.
            if plan.get("follows", handoff["topic"]) == topic and is_in_force(repo, plan["path"]):
                found += [
                    mapping.PlannedTask(
                        each["id"],
                        each.get("title", ""),
                        each["acceptance_criterion"],
                        each.get("part_of", ""),
                        each["path"] or plan["path"],
                    )
                    for each in plan["tasks"]
                ]
    return found


def _handoffs(repo: Path, workflow: str) -> Iterator[tuple[Path, dict[str, Any]]]:
    for folder in sorted({*repo.glob(f"{workflow}/*/"), *run_index.folders(repo, [])}):
        try:
            handoff = json.loads(read_text(folder / HANDOFF, "handoff"))
        except ValueError:
            continue
        if isinstance(handoff, dict) and handoff.get("source") == workflow:
            yield folder, handoff
