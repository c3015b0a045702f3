"""One iteration: propose, measure, guard, and keep or not."""

import statistics
from dataclasses import dataclass

from autoresearch_nb._util.disk import digest
from autoresearch_nb._util.errors import RunError
from autoresearch_nb._util.text import shorten
from autoresearch_nb.engine.effects import Steps
from autoresearch_nb.engine.report import figure_text
from autoresearch_nb.experiment import branch, noise
from autoresearch_nb.experiment.evaluate import Reading
from autoresearch_nb.experiment.preflight import SLOW, PreflightError, commands_of, metric_of, time_limit
from autoresearch_nb.experiment.workspace import SUBJECT, Version
from autoresearch_nb.workflows.loop.events import Attempted
from autoresearch_nb.workflows.loop.ledgers import rounded, stem_of
from autoresearch_nb.workflows.loop.proposers import propose, propose_values
from autoresearch_nb.workflows.loop.records import Proposal, Trial
from autoresearch_nb.workflows.loop.state import LoopState

REWORKS = 2


@dataclass(frozen=True)
class _Candidate:
    """A change to the best code. The names of its files and the keys of its effects start with `stem`."""

    stem: str
    proposal: Proposal


def _version(state: LoopState, code: Trial | _Candidate) -> Version:
    """Called only when work is really done, so that a replay needs no patch."""
    if isinstance(code, Trial):
        return Version(code.commit)
    path = state.evaluator.folder / f"{code.stem}change.patch"
    if not path.is_file() or digest(patch := path.read_bytes()) != code.proposal.patch:
        raise RunError(f"{path} is missing or has been changed. Restore it, then resume.")
    return Version(state.best.commit, patch)


def _read(
    state: LoopState, name: str, code: Trial | _Candidate, title: str, *, part: str = "verify", serial: int = 0
) -> Steps[Reading]:
    options, start = state.options, state.start

    def do() -> Reading:
        command = start.verify if part == "verify" else commands_of(options)[part]
        usual = time_limit(start.baselines.get(f"{part}_seconds", start.measured.seconds))
        timeout = options.timeout if options.timeout and part == "verify" else usual
        state.evaluator.prepare(_version(state, code))
        return state.evaluator.read(name, command, metric_of(options, part), timeout, serial)

    return state.evaluator.work(f"{name}-{state.refusals}", title, Reading, do)


def read_kept(state: LoopState, name: str, row: Trial, title: str, serial: int) -> Steps[tuple[float, float]]:
    """The value and the seconds for code that has worked before. If it fails now, the fault is not a candidate's."""
    for again in ("", "-again"):
        reading = yield from _read(state, name + again, row, title, serial=serial)
        if reading.value is not None:
            return reading.value, reading.seconds
    raise PreflightError("verify", f"Verify now fails on code where it worked before: {reading.problem}.")


def attempt(state: LoopState) -> Steps[Attempted | Proposal]:
    """A proposal comes back only if it is the proposer's last word."""
    number, feedback = len(state.rows), ""
    event = Attempted(row=Trial(iteration=number, time="", status="no-op", description=""), noise=state.noise)
    reworks = REWORKS if state.start.proposer in ("agent", "function", "model") else 0
    for rework in range(1 + reworks):
        stem = stem_of(number, rework)
        proposal = yield from propose(state, stem, feedback)
        if rework and (proposal.is_last or proposal.status or proposal.result in event.row.results):
            break  # the guard's failure stands
        if proposal.is_last:
            return proposal
        spent = event.row.model_dump(include={"iteration", "readings", "seconds", "results"})
        proposed = proposal.model_dump(include={"time", "description", "reason", "values"})
        status = proposal.status or "discard"
        event.row = Trial(**spent, **proposed, status=status, tries=rework + 1, has_patch=bool(proposal.patch))
        if proposal.status is None:
            yield from _try(state, _Candidate(stem, proposal), event)
        if event.row.guard != "fail":
            break
        undone = f"Your change ({shorten(proposal.description, 200)}) improved the metric but was undone"
        feedback = f"{undone}: {event.row.reason}.\n{event.row.tail}\nMake the same gain in another way."
    return event


def _try(state: LoopState, candidate: _Candidate, event: Attempted) -> Steps[None]:
    event.row.results.append(candidate.proposal.result)
    win = yield from _compare(state, candidate, event)
    if win is None:
        return
    if candidate.proposal.values:
        candidate, win = (yield from _trim(state, event)) or (candidate, win)
    row, stem = event.row, candidate.stem
    yield from _guard(state, candidate, row)
    if row.guard == "fail":
        return
    row.commit, refusal = yield from state.evaluator.work(
        f"{stem}commit", f"Attempt {row.iteration}: committing", tuple[str, str], lambda: _commit(state, candidate, row)
    )
    if refusal:
        row.status, row.reason = "hook-blocked", f"a commit hook refused it: {shorten(refusal, 200)}"
        return
    row.status, event.noise = "keep (reworked)" if row.tries > 1 else "keep", win.promoted()
    if state.options.holdout:
        held = yield from _read(state, f"{stem}holdout", row, f"Attempt {row.iteration}: the holdout", part="holdout")
        row.holdout = held.value


def _trim(state: LoopState, event: Attempted) -> Steps[tuple[_Candidate, noise.Verdict] | None]:
    """A search changes every constant at once, so one that has no effect would ride into the branch on a gain."""
    whole, values = event.row, event.row.values
    suspects = [constant for constant in state.changed_by(values) if not constant.is_marked]
    for number, constant in enumerate(suspects if state.start.measured.seconds <= SLOW else [], 1):
        fewer = values | {constant.key: state.held[constant.key]}
        stem = f"{stem_of(whole.iteration)}without-{number}-"
        if state.changed_by(fewer) and (yield from _is_as_good(state, stem, fewer, whole)):
            values = fewer
    if values == whole.values:
        return None
    stem = stem_of(whole.iteration, 1)
    smaller = _Candidate(stem, (yield from propose_values(state, stem, values)))
    event.row = whole.model_copy(update={"description": smaller.proposal.description, "values": values, "tries": 2})
    if win := (yield from _compare(state, smaller, event)):  # what is left must win by itself
        return smaller, win
    event.row = whole.model_copy(update={"readings": event.row.readings, "seconds": event.row.seconds})
    return None


def _is_as_good(state: LoopState, stem: str, values: dict[str, str], row: Trial) -> Steps[bool]:
    assert row.metric is not None
    assert row.delta is not None
    candidate, losses = _Candidate(stem, (yield from propose_values(state, stem, values))), []
    for _ in range(3 if row.sigma else 1):
        title, serial = _count_reading(state, row, f"only {shorten(candidate.proposal.description, 60)}")
        reading = yield from _read(state, f"{stem}verify-{row.readings}", candidate, title, serial=serial)
        row.seconds += reading.seconds
        if reading.value is None:
            return False
        losses.append(state.options.sign * (row.metric - rounded(reading.value)))
    return statistics.median(losses) <= min(1.5 * row.sigma, abs(row.delta) / 2)


def _count_reading(state: LoopState, row: Trial, of: str) -> tuple[str, int]:
    """Adds one to the row's readings, and gives its title and serial number."""
    row.readings += 1
    return f"Attempt {row.iteration}: reading {row.readings}, of {of}", state.readings + row.readings + 100


def _compare(state: LoopState, candidate: _Candidate, event: Attempted) -> Steps[noise.Verdict | None]:
    """Fills in the row, and gives the verdict if the candidate wins. A failed reading leaves it with no metric."""
    options, row, sign, stem = state.options, event.row, state.options.sign, candidate.stem
    test = noise.compare(event.noise, cap=min(options.readings, noise.MAX_READINGS), min_delta=options.min_delta)
    side = next(test)
    while True:
        if side == "incumbent":
            title, serial = _count_reading(state, row, "the best so far")
            value, seconds = yield from read_kept(state, f"{stem}best-{row.readings}", state.best, title, serial)
            event.incumbent.append(value)
        else:
            title, serial = _count_reading(state, row, shorten(row.description, 60))
            reading = yield from _read(state, f"{stem}verify-{row.readings}", candidate, title, serial=serial)
            if reading.value is None:
                row.status = "crash" if reading.status == "crash" else "metric-error"
                row.reason, row.tail, row.seconds = reading.problem, reading.tail, row.seconds + reading.seconds
                return None
            value, seconds = reading.value, reading.seconds
        row.seconds += seconds
        try:
            side = test.send(sign * value)
        except StopIteration as end:
            verdict: noise.Verdict = end.value
            break
    row.metric, row.delta = rounded(sign * verdict.value), rounded(sign * verdict.gain)
    event.noise, row.sigma = verdict.noise, verdict.noise.sigma
    if verdict.is_better:
        return verdict
    small = "the gain is below min_delta" if verdict.gain > 0 else "worse" if verdict.gain else "no better"
    row.reason = f"within the noise of {row.sigma:.2g}" if verdict.within_noise else small
    return None


def _guard(state: LoopState, candidate: _Candidate, row: Trial) -> Steps[None]:
    options, lines, stem, fault = state.options, candidate.proposal.lines, candidate.stem, ""
    if options.max_lines and lines > options.max_lines:
        fault = f"the scope grows to {lines} lines, and may have {options.max_lines}"
    elif options.guard:
        reading = yield from _read(
            state, f"{stem}guard", candidate, f"Attempt {row.iteration}: the guard", part="guard"
        )
        row.guard_metric, row.tail, row.seconds = reading.value, reading.tail, row.seconds + reading.seconds
        fault = f"the guard failed ({reading.problem})" if reading.problem else ""
        if reading.value is not None:
            base, sign = state.start.baselines["guard"], 1 if options.guard_direction == "higher" else -1
            if sign * (base - reading.value) > abs(base) * (options.guard_threshold / 100 + 1e-12):
                fault = f"the guard's number went from {figure_text(base)} to {figure_text(reading.value)}"
    if options.guard or options.max_lines:
        row.guard, row.reason = "fail" if fault else "pass", fault


def _commit(state: LoopState, candidate: _Candidate, row: Trial) -> tuple[str, str]:
    assert row.metric is not None
    figures = f"{state.options.metric}: {figure_text(state.level)} -> {figure_text(row.metric)}"
    message = f"{SUBJECT}{shorten(row.description, 100)}\n\n{figures} (attempt {row.iteration})\n"
    top, name, best = state.start.snapshot.top, state.start.branch, state.best.commit
    tip, parents, tree = branch.tip(top, name)
    if parents == best and tree == state.evaluator.workspace.tree_of(_version(state, candidate)):
        return tip, ""  # this very change, committed by a process that was killed before it could record that
    if tip and (tip != best or not state.best.is_kept):
        raise RunError(f"{name} is not where the loop left it. Rename it to keep what it holds, then resume.")
    commit, refusal = state.evaluator.workspace.commit(_version(state, candidate), message)
    if commit:
        branch.advance(top, name, tip, commit)
    return commit, refusal
