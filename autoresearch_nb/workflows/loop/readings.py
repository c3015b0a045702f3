"""Reads the metric of a candidate, or of code that was kept."""

import time
from dataclasses import dataclass

from autoresearch_nb._util.disk import digest
from autoresearch_nb._util.errors import RunError
from autoresearch_nb.engine.effects import Steps
from autoresearch_nb.experiment import branch
from autoresearch_nb.experiment.commands import commands_of, metric_of
from autoresearch_nb.experiment.evaluate import Reading
from autoresearch_nb.experiment.preflight import PreflightError, time_limit
from autoresearch_nb.experiment.workspace import Version
from autoresearch_nb.workflows.loop.ledgers import patch_of
from autoresearch_nb.workflows.loop.records import Proposal, Trial
from autoresearch_nb.workflows.loop.state import LoopState
from autoresearch_nb.workflows.loop.watching import watch_of


class DatedReading(Reading):
    ended: float = 0.0
    """In seconds since 1970."""
    place: str = ""


@dataclass(frozen=True)
class Candidate:
    """A change to the code of `parent`. The names of its files and the keys of its effects start with `stem`."""

    stem: str
    proposal: Proposal
    parent: Trial


def version_of(state: LoopState, code: Trial | Candidate) -> Version:
    """Called only when work is really done, so that a replay needs no patch."""
    if isinstance(code, Trial):
        return Version(code.commit or _loose_commit(state, code))
    path = state.evaluator.folder / f"{code.stem}change.patch"
    if not path.is_file() or digest(patch := path.read_bytes()) != code.proposal.patch:
        raise RunError(f"{path} is missing or has been changed. Restore it, then resume.")
    return Version(version_of(state, code.parent).commit, patch)


def _loose_commit(state: LoopState, row: Trial) -> str:
    """It is made from the patches in the run's folder, so git need not keep it."""
    line, known = [], state.board.commits
    while not (commit := row.commit or known.get(row.iteration)):
        line.append(row)
        row = state.rows[row.parent or 0]
    for row in reversed(line):
        if not (path := state.evaluator.folder / patch_of(row)).is_file():
            raise RunError(f"{path} is missing. Restore it, then resume.")
        made = branch.loose_commit(state.start.snapshot.top, commit, path.read_bytes())
        commit = known.setdefault(row.iteration, made)
    return commit


def read(
    state: LoopState,
    name: str,
    code: Trial | Candidate,
    title: str,
    *,
    part: str = "verify",
    serial: int = 0,
    may_prune: bool = False,
) -> Steps[DatedReading]:
    options, start = state.options, state.start

    def do() -> DatedReading:
        command = start.verify if part == "verify" else commands_of(options)[part]
        usual = time_limit(start.baselines.get(f"{part}_seconds", start.measured.seconds))
        timeout = options.timeout if options.timeout and part == "verify" else usual
        state.evaluator.prepare(version_of(state, code))
        watch = watch_of(state, part, is_candidate=isinstance(code, Candidate), may_prune=may_prune)
        reading = state.evaluator.read(name, command, metric_of(options, part), timeout, serial, watch=watch)
        return DatedReading(**dict(reading), ended=round(time.time(), 1), place=state.evaluator.place)

    return state.evaluator.work(f"{name}-{state.refusals}", title, DatedReading, do)


def read_kept(state: LoopState, name: str, row: Trial, title: str, serial: int) -> Steps[tuple[float, DatedReading]]:
    """The value and the reading of code that has worked before. If it fails now, the fault is not a candidate's."""
    for again in ("", "-again"):
        reading = yield from read(state, name + again, row, title, serial=serial)
        if reading.value is not None:
            return reading.value, reading
    raise PreflightError("verify", f"Verify now fails on code where it worked before: {reading.problem}.")


def count_reading(state: LoopState, row: Trial, of: str) -> tuple[str, int]:
    """Adds one to the row's readings, and gives its title and serial number."""
    row.readings += 1
    return f"{state.label}: reading {row.readings}, of {of}", state.readings + row.readings + 100
