"""One iteration: propose, measure, guard, and keep or not."""

import statistics

from autoresearch_nb._util.errors import RunError
from autoresearch_nb._util.text import shorten
from autoresearch_nb.engine.effects import Steps
from autoresearch_nb.engine.report import figure_text
from autoresearch_nb.experiment import branch, requirements
from autoresearch_nb.experiment.comparison import Verdict
from autoresearch_nb.experiment.noise import SLOW
from autoresearch_nb.experiment.workspace import SUBJECT, Version
from autoresearch_nb.workflows.loop.events import Attempted, Screened
from autoresearch_nb.workflows.loop.ledgers import rounded, stem_in, stem_of
from autoresearch_nb.workflows.loop.measuring import measure
from autoresearch_nb.workflows.loop.proposers import Rework, propose, propose_again, propose_values
from autoresearch_nb.workflows.loop.readings import Candidate, count_reading, read, read_kept, version_of
from autoresearch_nb.workflows.loop.records import Proposal, Trial
from autoresearch_nb.workflows.loop.state import LoopState

REWORKS = 2
_FAILURES = 3  # in a row, after which verify itself is suspected
_PROPOSED = {"time", "description", "reason", "values", "left_out", "notes", "sketch"}


def attempt(state: LoopState) -> Steps[Attempted | Proposal]:
    """A proposal comes back only if it is the proposer's last word."""
    event = _blank(state)
    proposal = yield from _attempt(state, event)
    return proposal if proposal.is_last else event


def in_job(state: LoopState) -> Steps[Screened]:
    """The same up to the commit, on a job's view of the state."""
    state.options, state.refusals = state.board.live.options, state.board.live.refusals
    event = _blank(state)
    proposal = yield from _attempt(state, event)
    outcome = {name: getattr(event, name) for name in ("row", "noise", "checks", "places")}
    is_wanted = proposal.is_last or event.row.is_kept
    return Screened(number=state.number, best=state.best.iteration, proposal=proposal if is_wanted else None, **outcome)


def _blank(state: LoopState) -> Attempted:
    row = Trial(iteration=state.number, time="", status="no-op", description="")
    row.parent = state.parent.iteration if state.is_launching else None
    return Attempted(row=row, noise=state.job.noise if state.job else state.noise)


def _attempt(state: LoopState, event: Attempted) -> Steps[Proposal]:
    """Fills in the event, and gives the proposal that its row is about."""
    if state.failed_readings and state.failed_readings % _FAILURES == 0 and state.rows[-1].readings:
        name = f"{stem_in(state) if state.job else stem_of(len(state.rows) - 1)}recheck"
        yield from read_kept(state, name, state.best, "Checking verify itself", 0)
    rework_of = None
    reworks = REWORKS if state.start.proposer in ("agent", "function", "model") and not state.again else 0
    for rework in range(1 + reworks):
        stem = stem_in(state, rework)
        proposal = yield from (propose_again(state, stem) if state.again else propose(state, stem, rework_of))
        if rework and (proposal.is_last or proposal.status or proposal.result in event.row.results):
            break  # the guard's failure stands
        if proposal.is_last:
            return proposal
        if state.job and proposal.status is None:
            state.board.post(state.number, proposal)  # again, after a restart
        spent = event.row.model_dump(include={"iteration", "parent", "readings", "seconds", "results"})
        proposed = proposal.model_dump(include=_PROPOSED)
        status = proposal.status or "discard"
        event.row = Trial(**spent, **proposed, status=status, tries=rework + 1, has_patch=bool(proposal.patch))
        candidate = Candidate(stem, proposal, state.parent)
        measured = (yield from _try(state, candidate, event)) if proposal.status is None else candidate
        if event.row.guard != "fail":
            break
        rework_of = Rework(candidate, event.row.reason, event.row.tail)
    return measured.proposal


def _try(state: LoopState, candidate: Candidate, event: Attempted) -> Steps[Candidate]:
    """Gives the candidate, or the part of it that made the gain."""
    event.row.results.append(candidate.proposal.result)
    win = yield from measure(state, candidate, event)
    if win is None:
        yield from _guard_a_parent(state, candidate, event.row)
        return candidate
    if candidate.proposal.values:
        candidate, win = (yield from _trim(state, event, win)) or (candidate, win)
    yield from check_guard(state, candidate, event.row)
    if event.row.guard != "fail" and state.job:
        event.row.status = "keep"  # once it is confirmed
    elif event.row.guard != "fail":
        yield from keep(state, candidate, event, win)
    return candidate


def _guard_a_parent(state: LoopState, candidate: Candidate, row: Trial) -> Steps[None]:
    """A program that beats its own parent will be built on, and a family that breaks the guard would be in vain."""
    parent, reason = candidate.parent, row.reason
    if (
        parent is not state.best
        and row.metric is not None
        and state.options.sign * (row.metric - (parent.metric or 0)) > 0
    ):
        yield from check_guard(state, candidate, row)
        row.reason = row.reason or reason


def keep(state: LoopState, candidate: Candidate, event: Attempted, win: Verdict) -> Steps[None]:
    row, stem = event.row, candidate.stem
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
        stem = f"{stem_in(state)}without-{number}-"
        if state.changed_by(fewer) and (yield from _is_as_good(state, stem, fewer, whole, first)):
            values = fewer
    if values == whole.values:
        return None
    stem = stem_in(state, 1)
    smaller = Candidate(stem, (yield from propose_values(state, stem, values)), state.parent)
    event.row = whole.model_copy(update={"description": smaller.proposal.description, "values": values, "tries": 2})
    if win := (yield from measure(state, smaller, event)):  # what is left must win by itself
        return smaller, win
    event.row = whole.model_copy(update={"readings": event.row.readings, "seconds": event.row.seconds})
    return None


def _is_as_good(state: LoopState, stem: str, values: dict[str, str], row: Trial, win: Verdict) -> Steps[bool]:
    candidate, losses = Candidate(stem, (yield from propose_values(state, stem, values)), state.parent), []
    for _ in range(3 if row.sigma else 1):
        title, serial = count_reading(state, row, f"only {shorten(candidate.proposal.description, 60)}")
        reading = yield from read(state, f"{stem}verify-{row.readings}", candidate, title, serial=serial)
        row.seconds += reading.seconds
        if reading.value is None:
            return False
        losses.append(rounded(win.value) - state.options.sign * rounded(reading.value))
    return statistics.median(losses) <= min(1.5 * row.sigma, rounded(win.gain) / 2)


def check_guard(state: LoopState, candidate: Candidate, row: Trial) -> Steps[None]:
    options, lines, stem, fault = state.options, candidate.proposal.lines, candidate.stem, ""
    if broken := requirements.broken(options.require, row.metrics):
        fault = broken
    elif options.max_lines and lines > options.max_lines:
        fault = f"the scope grows to {lines} lines, and may have {options.max_lines}"
    elif options.guard:
        reading = yield from read(state, f"{stem}guard", candidate, f"{state.label}: the guard", part="guard")
        row.guard_metric, row.tail, row.seconds = reading.value, reading.tail, row.seconds + reading.seconds
        fault = f"the guard failed ({reading.problem})" if reading.problem else ""
        if reading.value is not None:
            base = state.start.baselines["guard"]
            if _is_too_bad(state, base, reading.value) and not state.is_legacy:  # or else the machine has changed
                title = f"{state.label}: the guard, on the baseline"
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
    workspace, version = state.evaluator.workspace, version_of(state, candidate)
    if version.commit != best:  # the branch stays one line, whichever program the gain was made on
        version = Version(best, branch.diff(top, best, workspace.tree_of(version), "--binary", "--full-index"))
        message += (
            f"It builds on attempt {candidate.parent.iteration}, and replaces the code of {state.best.iteration}.\n"
        )
    tip, parents, tree = branch.tip(top, name)
    if parents == best and tree == workspace.tree_of(version):
        return tip, ""  # this very change, committed by a process that was killed before it could record that
    if tip and (tip != best or not state.best.is_kept):
        raise RunError(f"{name} is not where the loop left it. Rename it to keep what it holds, then resume.")
    commit, refusal = workspace.commit(version, message)
    if commit:
        branch.advance(top, name, tip, commit)
    return commit, refusal
