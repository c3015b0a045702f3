"""One iteration: propose, measure, guard, and keep or not."""

import statistics
from collections.abc import Callable
from functools import partial

from autoresearch_nb._util.disk import digest
from autoresearch_nb._util.errors import RunError
from autoresearch_nb._util.text import shorten
from autoresearch_nb.engine.effects import Steps, Tick, work
from autoresearch_nb.engine.report import figure_text
from autoresearch_nb.experiment import branch, noise
from autoresearch_nb.experiment.evaluate import Reading
from autoresearch_nb.experiment.preflight import NO_NEWS, SLOW, PreflightError, commands_of
from autoresearch_nb.experiment.workspace import SUBJECT, Version
from autoresearch_nb.workflows.loop.events import Attempted
from autoresearch_nb.workflows.loop.ledgers import stem_of
from autoresearch_nb.workflows.loop.proposers import propose, propose_values
from autoresearch_nb.workflows.loop.records import Proposal, Trial
from autoresearch_nb.workflows.loop.state import LoopState

REWORKS = 2

Code = Callable[[], Version]
"""Called only when work is really done, so that a replay needs no patch."""


def read(
    state: LoopState, name: str, code: Code, title: str, *, part: str = "verify", serial: int = 0
) -> Steps[Reading]:
    options, start = state.options, state.start

    def do(tick: Tick) -> Reading:
        command = start.verify if part == "verify" else commands_of(options)[part] or ""
        usual = max(SLOW, 3 * start.baselines.get(f"{part}_seconds", start.measured.seconds))
        timeout = options.timeout if options.timeout and part == "verify" else usual
        metric = None if part == "guard" and not options.guard_direction else options.metric
        state.evaluator.prepare(code(), tick)
        log, among_others = f"{name}.log", part == "holdout"
        return state.evaluator.read(
            command, metric, timeout=timeout, log=log, tick=tick, serial=serial, among_others=among_others
        )

    return (yield from work(f"{name}-{state.refusals}", title, Reading, do))


def read_kept(state: LoopState, name: str, row: Trial, title: str, serial: int) -> Steps[tuple[float, float]]:
    """The value and the seconds for code that has worked before. If it fails now, the fault is not a candidate's."""
    for again in ("", "-again"):
        reading = yield from read(state, name + again, partial(Version, row.commit), title, serial=serial)
        if reading.value is not None:
            return reading.value, reading.seconds
    raise PreflightError("verify", f"Verify now fails on code where it worked before: {reading.problem}.")


def attempt(state: LoopState) -> Steps[Attempted | Proposal]:
    """A proposal comes back only if it is the proposer's last word."""
    number, feedback = len(state.rows), ""
    event = Attempted(row=Trial(iteration=number, time="", status="no-op", description=""), noise=state.noise)
    can_rework = state.start.proposer in ("agent", "function", "model")
    for rework in range(1 + REWORKS * can_rework):
        stem = stem_of(number, rework)
        proposal = yield from propose(state, stem, feedback)
        if rework and (proposal.is_last or proposal.status or proposal.result in event.row.results):
            break  # the guard's failure stands
        if proposal.is_last:
            return proposal
        spent = event.row.model_dump(include={"iteration", "readings", "seconds", "results"})
        status = proposal.status or "discard"
        event.row = Trial(
            **spent,
            **proposal.model_dump(include={"time", "description", "reason", "values"}),
            status=status,
            tries=rework + 1,
        )
        event.row.has_patch = bool(proposal.patch)
        if proposal.status is None:
            yield from _try(state, stem, proposal, event)
        if event.row.guard != "fail":
            break
        feedback = (
            f"Your change ({shorten(proposal.description, 200)}) improved the metric but was undone: "
            f"{event.row.reason}.\n"
            f"{event.row.tail}\nMake the same gain in another way."
        )
    return event


def _try(state: LoopState, stem: str, proposal: Proposal, event: Attempted) -> Steps[None]:
    row, code = event.row, partial(_candidate, state, stem, proposal)
    row.results.append(proposal.result)
    verdict = yield from _compare(state, stem, code, event)
    if verdict is None or not verdict.is_better:
        return
    if proposal.values and (smaller := (yield from _trim(state, proposal, event))):
        stem, proposal, verdict = smaller
        row, code = event.row, partial(_candidate, state, stem, proposal)
    yield from _guard(state, stem, code, proposal, row)
    if row.guard == "fail":
        return
    title = f"Attempt {row.iteration}: committing"
    row.commit, refusal = yield from work(f"{stem}commit", title, tuple[str, str], partial(_commit, state, code, row))
    if refusal:
        row.status, row.reason = "hook-blocked", f"a commit hook refused it: {shorten(refusal, 200)}"
        return
    row.status, event.noise = "keep (reworked)" if row.tries > 1 else "keep", verdict.promoted()
    if state.options.holdout:
        title = f"Attempt {row.iteration}: the holdout"
        held = yield from read(state, f"{stem}holdout", partial(Version, row.commit), title, part="holdout")
        row.holdout = held.value


def _trim(state: LoopState, whole: Proposal, event: Attempted) -> Steps[tuple[str, Proposal, noise.Verdict] | None]:
    """A search changes every constant at once, so one that has no effect would ride into the branch on a gain."""
    row, values = event.row, whole.values
    suspects = [constant for constant in state.changed_by(values) if not constant.is_marked]
    for number, constant in enumerate(suspects if state.start.measured.seconds <= SLOW else [], 1):
        fewer = values | {constant.key: state.held[constant.key]}
        stem = f"{stem_of(row.iteration)}without-{number}-"
        if state.changed_by(fewer) and (yield from _is_as_good(state, stem, fewer, row)):
            values = fewer
    if values == whole.values:
        return None
    stem = stem_of(row.iteration, 1)
    proposal = yield from propose_values(state, stem, values)
    update = {"description": proposal.description, "values": values, "tries": 2}
    trial = Attempted(row=row.model_copy(update=update), noise=event.noise, incumbent=event.incumbent)
    verdict = yield from _compare(state, stem, partial(_candidate, state, stem, proposal), trial)
    event.noise, event.incumbent = trial.noise, trial.incumbent
    if verdict is None or not verdict.is_better:  # what is left must win by itself
        row.readings, row.seconds = trial.row.readings, trial.row.seconds
        return None
    event.row = trial.row
    return stem, proposal, verdict


def _is_as_good(state: LoopState, stem: str, values: dict[str, str], row: Trial) -> Steps[bool]:
    assert row.metric is not None
    assert row.delta is not None
    proposal = yield from propose_values(state, stem, values)
    code, losses = partial(_candidate, state, stem, proposal), []
    for _ in range(3 if row.sigma else 1):
        row.readings += 1
        title = f"Attempt {row.iteration}: reading {row.readings}, of only {shorten(proposal.description, 60)}"
        serial = state.readings + row.readings + 100
        reading = yield from read(state, f"{stem}verify-{row.readings}", code, title, serial=serial)
        row.seconds += reading.seconds
        if reading.value is None:
            return False
        losses.append(state.options.sign * (row.metric - float(f"{reading.value:.12g}")))
    return statistics.median(losses) <= min(1.5 * row.sigma, abs(row.delta) / 2)


def _candidate(state: LoopState, stem: str, proposal: Proposal) -> Version:
    assert state.evaluator.folder is not None
    path = state.evaluator.folder / f"{stem}change.patch"
    if not path.is_file() or digest(patch := path.read_bytes()) != proposal.patch:
        raise RunError(f"{path} is missing or has been changed. Restore it, then resume.")
    return Version(state.best.commit, patch)


def _compare(state: LoopState, stem: str, code: Code, event: Attempted) -> Steps[noise.Verdict | None]:
    """Fills in the row. A failed reading gives no verdict, and no metric."""
    options, row, sign = state.options, event.row, state.options.sign
    test = noise.compare(event.noise, cap=min(options.readings, noise.MAX_READINGS), min_delta=options.min_delta)
    side = next(test)
    while True:
        row.readings += 1
        title, serial = f"Attempt {row.iteration}: reading {row.readings}", state.readings + row.readings + 100
        if side == "incumbent":
            value, seconds = yield from read_kept(
                state, f"{stem}best-{row.readings}", state.best, f"{title}, of the best so far", serial
            )
            event.incumbent.append(value)
        else:
            title += f", of {shorten(row.description, 60)}"
            reading = yield from read(state, f"{stem}verify-{row.readings}", code, title, serial=serial)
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
    row.metric, row.delta = (float(f"{sign * number:.12g}") + 0.0 for number in (verdict.value, verdict.gain))
    event.noise, row.sigma = verdict.noise, verdict.noise.sigma
    if not verdict.is_better:
        small = "the gain is below min_delta" if verdict.gain > 0 else "worse" if verdict.gain else "no better"
        row.reason = f"within the noise of {row.sigma:.2g}" if verdict.within_noise else small
    return verdict


def _guard(state: LoopState, stem: str, code: Code, proposal: Proposal, row: Trial) -> Steps[None]:
    options, fault = state.options, ""
    if options.max_lines and proposal.lines > options.max_lines:
        fault = f"the scope grows to {proposal.lines} lines, and may have {options.max_lines}"
    elif options.guard:
        reading = yield from read(state, f"{stem}guard", code, f"Attempt {row.iteration}: the guard", part="guard")
        row.guard_metric, row.tail, row.seconds = reading.value, reading.tail, row.seconds + reading.seconds
        fault = f"the guard failed ({reading.problem})" if reading.problem else ""
        if reading.value is not None:
            base, sign = state.start.baselines["guard"], 1 if options.guard_direction == "higher" else -1
            if sign * (base - reading.value) > abs(base) * (options.guard_threshold / 100 + 1e-12):
                fault = f"the guard's number went from {figure_text(base)} to {figure_text(reading.value)}"
    if options.guard or options.max_lines:
        row.guard, row.reason = "fail" if fault else "pass", fault


def _commit(state: LoopState, code: Code, row: Trial, tick: Tick) -> tuple[str, str]:
    assert row.metric is not None
    figures = f"{state.options.metric}: {figure_text(state.level)} -> {figure_text(row.metric)}"
    message = f"{SUBJECT}{shorten(row.description, 100)}\n\n{figures} (attempt {row.iteration})\n"
    top, name, best = state.start.snapshot.top, state.start.branch, state.best.commit
    workspace, check_stop = state.evaluator.workspace, partial(tick, NO_NEWS)
    tip, parents, tree = branch.tip(top, name)
    if parents == best and tree == workspace.tree_of(code(), check_stop):
        return tip, ""  # this very change, committed by a process that was killed before it could record that
    if tip and (tip != best or not state.best.is_kept):
        raise RunError(f"{name} is not where the loop left it. Rename it to keep what it holds, then resume.")
    commit, refusal = workspace.commit(code(), message, check_stop)
    if commit:
        branch.advance(top, name, tip, commit)
    return commit, refusal
