"""The checklist, the dry run, consent, the delivery, and its verification, in that order and no other."""

import math
import shutil
import time
from functools import partial

from autoresearch_nb._util.text import counted, shorten
from autoresearch_nb.engine.at_most_once import at_most_once
from autoresearch_nb.engine.effects import Progress, Steps, Tick, work
from autoresearch_nb.engine.events import Event, Finished, Opened, Refused, Reopened
from autoresearch_nb.engine.status import Status
from autoresearch_nb.workflows._shared.checks import Outcome, now
from autoresearch_nb.workflows._shared.reopening import offer_reopening
from autoresearch_nb.workflows.ship import assisted, checklist, delivery, events, forms, running
from autoresearch_nb.workflows.ship.records import Description, Item, Shipped
from autoresearch_nb.workflows.ship.state import READY, ShipState

_POLL_SECONDS = 60
_NOT_FORCED = ("repeat", "snapshot")
"""Only a person may deliver a second time, or send out what they never committed."""


def steps(state: ShipState) -> Steps[None]:
    if not state.should_persist:
        yield Opened()
    while not (state.finished and state.approved):
        yield (yield from _next(state, f"step-{state.step}"))


def _next(state: ShipState, key: str) -> Steps[Event]:
    options, evaluator = state.options, state.evaluator
    if state.finished:
        yield from offer_reopening(key, "Check again, and go on to deliver")
        return Reopened()
    if state.is_stale and options.rollback:
        found = yield from work(key, "Reading the log", list[Shipped], lambda _: running.deliveries(options.repo)[:1])
        if not found:
            return Refused(reason="No delivery of this project is on record, so there is nothing to take back.")
        return events.Checked(shipment=found[0].shipment, undoes=found[0])
    if state.is_stale:
        return (yield from evaluator.work(key, "Checking", events.Checked, partial(checklist.check, state, key)))
    if state.shipment.snapshot:
        evaluator.use(state.shipment.snapshot, options.known.config.get("link", []))
    if state.approved:
        return (yield from _verify(state, key) if state.is_delivered else _deliver(state))
    if not state.is_ticked and any(item.by == "person" for item in state.items):
        return events.Ticked(items=(yield from forms.tick(state, key)))
    if options.checklist_only and state.stops_early:
        passing, total = state.counts
        return Finished(status=Status.COMPLETE, reason=f"{passing} of {total} items pass. {_obstacle(state)}".strip())
    if state.rehearsed is None and not state.failing("BLOCKER"):
        is_described = state.shipment.type in ("code-pr", "code-release") and not (options.deliver or options.rollback)
        description = (yield from assisted.describe(state, key)) if is_described else None
        rehearse = partial(_rehearse, state, key, description)
        return (yield from evaluator.work(key, "The dry run", events.Rehearsed, rehearse))
    return (yield from _decide(state, key))


def _rehearse(state: ShipState, key: str, description: Description | None) -> events.Rehearsed:
    assert state.checked is not None
    if state.checked.undoes:
        return events.Rehearsed(delivery=delivery.reversal(state.options, state.checked.undoes), outcomes=[])
    built = state.evaluator.folder / "checks/package"
    shutil.rmtree(built, ignore_errors=True)  # an earlier dry run's files must not be published
    planned = delivery.plan(state.options, state.shipment, description, built)
    outcomes = running.run_all(state, f"{key}-dry-run", planned.rehearsal)
    return events.Rehearsed(delivery=planned, outcomes=outcomes, description=description)


def _named(item: Item) -> str:
    return item.text.partition(" ")[0] if item.name.startswith("fixed-") else item.name  # a finding by its id


def _obstacle(state: ShipState) -> str:
    if blockers := state.failing("BLOCKER"):
        return f"Not ready: {counted(len(blockers), 'blocker')} ({', '.join(map(_named, blockers))})."
    if state.dry_run_fault:
        return f"The dry run failed: {state.dry_run_fault.rstrip('.')}."
    return f"Not ready: the score is {state.score:g}, below {READY}." * bool(state.rehearsed and state.score < READY)


def _decide(state: ShipState, key: str) -> Steps[Event]:
    options, obstacle, warnings = state.options, _obstacle(state), state.failing("WARNING")
    if state.stops_early:
        passed = "The dry run passed" + f", with {counted(len(warnings), 'warning')}" * bool(warnings) + "."
        return Finished(status=Status.COMPLETE, reason=f"{obstacle or passed} Nothing was delivered.")
    if obstacle:
        return Refused(reason=f"{obstacle} Nothing was delivered. Mend that, then resume.")
    needs_a_person = options.rollback or state.reopenings or any(item.name in _NOT_FORCED for item in warnings)
    if options.auto and state.delivery.steps and not needs_a_person and (options.force or not warnings):
        return events.Approved(by="auto")
    if (yield from forms.consent(state, key)):
        return events.Approved(by="person")
    return Finished(status=Status.COMPLETE, reason="You said no, so nothing was delivered.")


def _deliver(state: ShipState) -> Steps[Event]:
    done, steps = len(state.delivered), state.delivery.steps
    if done and not (last := state.delivered[-1]).passed:
        reason = f"Step {done} of {len(steps)} failed, and is not repeated: `{last.command}` gave {last.ending}"
        return Finished(status=Status.ERROR, reason=reason)
    step, key = steps[done], f"deliver-{done + 1}-{state.retries + 1}"

    def do(tick: Tick) -> Outcome:
        state.evaluator.tick = tick
        return running.run(state, key, step)

    yield from work(f"{key}-begun", "Logging the delivery", bool, lambda tick: _log(state, done + (not _undoes(state))))
    outcome = yield from at_most_once(key, f"Running {shorten(step.command, 80)}", Outcome, do)
    if outcome is None or outcome.code is None:
        look = partial(running.run_all, state, f"{key}-look", state.delivery.verify)
        seen = yield from state.evaluator.work(f"{key}-look", "Looking for the delivery", list[Outcome], look)
        answer = yield from forms.what_happened(state, f"{key}-happened", step, seen)
        if answer == forms.AGAIN:
            return events.Retried()
        if answer == forms.STOP:
            return Finished(status=Status.ERROR, reason=f"Step {done + 1} of {len(steps)} was cut short, and left so.")
        outcome = Outcome(command=step.command, code=0, output="You say that it went through.")
    yield from work(f"{key}-ended", "Logging the delivery", bool, lambda tick: _log(state, done + outcome.passed))
    return events.Delivered(outcome=outcome)


def _undoes(state: ShipState) -> Shipped | None:
    return state.checked.undoes if state.checked else None


def _log(state: ShipState, count: int) -> bool:
    """That so many steps have taken effect, or may have."""
    steps = state.delivery.steps
    if earlier := _undoes(state):
        undone = [step.command for step in steps[:count]]
        left = [step for step in earlier.steps if step.undo not in undone and count < len(steps)]
        entry = earlier.model_copy(update={"steps": left})
    else:
        entry = Shipped(run=str(state.evaluator.folder), shipment=state.shipment, steps=steps[:count])
    running.remember(state.options.repo, entry)
    return True


def _verify(state: ShipState, key: str) -> Steps[Event]:
    options, checks, polls = state.options, state.delivery.verify, len(state.verified)
    what = "It was taken back" if options.rollback else "It was delivered"
    if fault := state.health_fault:
        advice = " `rollback` takes it back." * (not options.rollback and any(s.undo for s in state.delivery.steps))
        return Finished(status=Status.ERROR, reason=f"{what}, but {fault.rstrip('.')}.{advice}")
    if not checks or polls > math.ceil(options.monitor):
        watched = f", and watched for {options.monitor:g} min" * bool(options.monitor)
        verified = f" and verified{watched}." if checks else ". With no `verify` command, nothing has checked that."
        return Finished(status=Status.COMPLETE, reason=what + verified)

    def poll() -> events.Verified:
        until = time.monotonic() + (_POLL_SECONDS * min(1, options.monitor - polls + 1) if polls else 0)
        while (left := until - time.monotonic()) > 0:
            state.evaluator.tick(Progress(""))
            time.sleep(min(left, 0.2))
        return events.Verified(outcomes=running.run_all(state, f"verify-{polls}", checks), time=now())

    title = f"Watching: minute {polls} of {options.monitor:g}" if polls else "Verifying"
    return (yield from state.evaluator.work(key, title, events.Verified, poll))
