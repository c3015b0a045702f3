"""One iteration: propose, measure, guard, and keep or not."""

import statistics

from autoresearch_nb._util.errors import RunError
from autoresearch_nb._util.text import shorten
from autoresearch_nb.engine.effects import Steps
from autoresearch_nb.engine.report import figure_text
from autoresearch_nb.experiment import branch, requirements
from autoresearch_nb.experiment.comparison import Verdict
from autoresearch_nb.experiment.preflight import SLOW
from autoresearch_nb.experiment.workspace import SUBJECT
from autoresearch_nb.workflows.loop.events import Attempted
from autoresearch_nb.workflows.loop.ledgers import rounded, stem_of
from autoresearch_nb.workflows.loop.measuring import measure
from autoresearch_nb.workflows.loop.proposers import Rework, propose, propose_again, propose_values
from autoresearch_nb.workflows.loop.readings import Candidate, count_reading, read, version_of
from autoresearch_nb.workflows.loop.records import Proposal, Trial
from autoresearch_nb.workflows.loop.state import LoopState

REWORKS = 2


def attempt(state: LoopState) -> Steps[Attempted | Proposal]:
    """A proposal comes back only if it is the proposer's last word."""
    number, rework_of = len(state.rows), None
    event = Attempted(row=Trial(iteration=number, time="", status="no-op", description=""), noise=state.noise)
    reworks = REWORKS if state.start.proposer in ("agent", "function", "model") and not state.again else 0
    for rework in range(1 + reworks):
        stem = stem_of(number, rework)
        proposal = yield from (propose_again(state, stem) if state.again else propose(state, stem, rework_of))
        if rework and (proposal.is_last or proposal.status or proposal.result in event.row.results):
            break  # the guard's failure stands
        if proposal.is_last:
            return proposal
        spent = event.row.model_dump(include={"iteration", "readings", "seconds", "results"})
        proposed = proposal.model_dump(include={"time", "description", "reason", "values", "left_out"})
        status = proposal.status or "discard"
        event.row = Trial(**spent, **proposed, status=status, tries=rework + 1, has_patch=bool(proposal.patch))
        if proposal.status is None:
            yield from _try(state, Candidate(stem, proposal), event)
        if event.row.guard != "fail":
            break
        rework_of = Rework(Candidate(stem, proposal), event.row.reason, event.row.tail)
    return event


def _try(state: LoopState, candidate: Candidate, event: Attempted) -> Steps[None]:
    event.row.results.append(candidate.proposal.result)
    win = yield from measure(state, candidate, event)
    if win is None:
        return
    if candidate.proposal.values:
        candidate, win = (yield from _trim(state, event, win)) or (candidate, win)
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
        held = yield from read(state, f"{stem}holdout", row, f"Attempt {row.iteration}: the holdout", part="holdout")
        row.holdout = held.value


def _trim(state: LoopState, event: Attempted, first: Verdict) -> Steps[tuple[Candidate, Verdict] | None]:
    """A search changes every constant at once, so one that has no effect would ride into the branch on a gain."""
    whole, values = event.row, event.row.values
    suspects = [constant for constant in state.changed_by(values) if not constant.is_marked]
    if state.is_legacy and state.start.measured.seconds > SLOW:
        return None
    for number, constant in enumerate(suspects, 1):
        fewer = values | {constant.key: state.held[constant.key]}
        stem = f"{stem_of(whole.iteration)}without-{number}-"
        if state.changed_by(fewer) and (yield from _is_as_good(state, stem, fewer, whole, first)):
            values = fewer
    if values == whole.values:
        return None
    stem = stem_of(whole.iteration, 1)
    smaller = Candidate(stem, (yield from propose_values(state, stem, values)))
    event.row = whole.model_copy(update={"description": smaller.proposal.description, "values": values, "tries": 2})
    if win := (yield from measure(state, smaller, event)):  # what is left must win by itself
        return smaller, win
    event.row = whole.model_copy(update={"readings": event.row.readings, "seconds": event.row.seconds})
    return None


def _is_as_good(state: LoopState, stem: str, values: dict[str, str], row: Trial, win: Verdict) -> Steps[bool]:
    candidate, losses = Candidate(stem, (yield from propose_values(state, stem, values))), []
    for _ in range(3 if row.sigma else 1):
        title, serial = count_reading(state, row, f"only {shorten(candidate.proposal.description, 60)}")
        reading = yield from read(state, f"{stem}verify-{row.readings}", candidate, title, serial=serial)
        row.seconds += reading.seconds
        if reading.value is None:
            return False
        losses.append(rounded(win.value) - state.options.sign * rounded(reading.value))
    return statistics.median(losses) <= min(1.5 * row.sigma, rounded(win.gain) / 2)


def _guard(state: LoopState, candidate: Candidate, row: Trial) -> Steps[None]:
    options, lines, stem, fault = state.options, candidate.proposal.lines, candidate.stem, ""
    if broken := requirements.broken(options.require, row.metrics):
        fault = broken
    elif options.max_lines and lines > options.max_lines:
        fault = f"the scope grows to {lines} lines, and may have {options.max_lines}"
    elif options.guard:
        reading = yield from read(state, f"{stem}guard", candidate, f"Attempt {row.iteration}: the guard", part="guard")
        row.guard_metric, row.tail, row.seconds = reading.value, reading.tail, row.seconds + reading.seconds
        fault = f"the guard failed ({reading.problem})" if reading.problem else ""
        if reading.value is not None:
            base = state.start.baselines["guard"]
            if _is_too_bad(state, base, reading.value) and not state.is_legacy:  # or else the machine has changed
                title = f"Attempt {row.iteration}: the guard, on the baseline"
                again = yield from read(state, f"{stem}guard-baseline", state.keeps[0], title, part="guard")
                base = base if again.value is None else again.value
            if _is_too_bad(state, base, reading.value):
                fault = f"the guard's number went from {figure_text(base)} to {figure_text(reading.value)}"
    if options.guard or options.max_lines or options.require:
        row.guard, row.reason = "fail" if fault else "pass", fault


def _is_too_bad(state: LoopState, base: float, value: float) -> bool:
    sign = 1 if state.options.guard_direction == "higher" else -1
    return sign * (base - value) > abs(base) * (state.options.guard_threshold / 100 + 1e-12)


def _commit(state: LoopState, candidate: Candidate, row: Trial) -> tuple[str, str]:
    assert row.metric is not None
    figures = f"{state.options.metric}: {figure_text(state.level)} -> {figure_text(row.metric)}"
    message = f"{SUBJECT}{shorten(row.description, 100)}\n\n{figures} (attempt {row.iteration})\n"
    top, name, best = state.start.snapshot.top, state.start.branch, state.best.commit
    tip, parents, tree = branch.tip(top, name)
    if parents == best and tree == state.evaluator.workspace.tree_of(version_of(state, candidate)):
        return tip, ""  # this very change, committed by a process that was killed before it could record that
    if tip and (tip != best or not state.best.is_kept):
        raise RunError(f"{name} is not where the loop left it. Rename it to keep what it holds, then resume.")
    commit, refusal = state.evaluator.workspace.commit(version_of(state, candidate), message)
    if commit:
        branch.advance(top, name, tip, commit)
    return commit, refusal
