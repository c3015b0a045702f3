"""From a config to a baseline: the snapshot, and the same checks that plan makes."""

import itertools
from datetime import UTC, datetime
from typing import NamedTuple

from autoresearch_nb._util.disk import digest
from autoresearch_nb._util.errors import InputError
from autoresearch_nb._util.text import join
from autoresearch_nb.engine.effects import Steps, ask, work
from autoresearch_nb.engine.folders import slug
from autoresearch_nb.engine.forms import Form, Question
from autoresearch_nb.experiment import legacy_comparison, metric, preflight, scorers, snapshot
from autoresearch_nb.experiment.commands import verify_command, warnings_for
from autoresearch_nb.experiment.config import Measured
from autoresearch_nb.experiment.constants import select
from autoresearch_nb.experiment.forecast import forecast
from autoresearch_nb.experiment.noise import READINGS, steadying_advice
from autoresearch_nb.experiment.preflight import Preflight, PreflightError
from autoresearch_nb.experiment.snapshot import Snapshot
from autoresearch_nb.project import git
from autoresearch_nb.workflows.loop.events import Started
from autoresearch_nb.workflows.loop.options import BUILT_IN, LoopOptions
from autoresearch_nb.workflows.loop.records import Proposer
from autoresearch_nb.workflows.loop.state import LoopState

_ACCEPT = "Run them anyway"
_EDITION = 2


class _Launch(NamedTuple):
    branch: str
    time: str
    edition: int = 1


def now() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def start(state: LoopState) -> Steps[Started]:
    options, key = state.options, f"start-{state.refusals + 1}"
    if not options.accept and (warnings := warnings_for(options)):
        question = Question(id="accept", text="Should these commands run?", kind="choice", options=[_ACCEPT, "No"])
        form = Form(key=f"{key}-accept", title="Risky commands", intro="\n".join(warnings), questions=[question])
        if (yield from ask(form)).text("accept") != _ACCEPT:
            raise PreflightError("verify", "The commands were not accepted, so nothing was run.")
    taken = yield from work(f"{key}-snapshot", "Taking a snapshot", Snapshot, lambda tick: snapshot.take(options.repo))
    state.evaluator.use(taken, options.link)
    checks = Preflight(state.evaluator, options, key)
    layout = yield from checks.read_layout("Making the loop's copy")
    constants = select(layout.constants, options.tune)
    proposer = _proposer(options, bool(constants) and not options.fix)
    if proposer == "optuna" and not constants:
        problem = "No constant in the scope is marked. Put `# tune` after one, or name it in `tune`."
        raise PreflightError("tune", problem)
    if proposer == "manual":
        try:
            options.refuse_by_hand()
        except InputError as error:
            raise PreflightError("jobs", str(error)) from None
    verify, measured, notes = yield from _first_reading(checks, taken)
    measured, verify_notes = yield from checks.check_verify(verify, layout, measured)
    baselines, guard_notes, guard_trace = yield from checks.check_guards(layout)
    scoring = yield from scorers.find(checks, layout, measured.trace, guard_trace)
    layout = scoring.applied_to(layout)
    notes += verify_notes + guard_notes + scoring.notes
    branch, time, edition = yield from work(
        f"{key}-branch", "Naming the branch", _Launch, lambda tick: _Launch(_branch_name(state, taken), now(), _EDITION)
    )
    if edition == _EDITION:
        outlook = (
            [] if proposer == "manual" else forecast(options, measured, jobs=options.slots)
        )  # a person sets their own pace
        outlook += steadying_advice(measured.readings)
    else:
        capped = options.model_copy(update={"readings": min(options.readings or READINGS, READINGS)})
        outlook = forecast(capped, measured, test=legacy_comparison.compare)
    return Started(
        snapshot=taken,
        layout=layout,
        verify=verify,
        measured=measured,
        baselines=baselines,
        proposer=proposer,
        constants=constants,
        branch=branch,
        time=time,
        notes=[*outlook, *preflight.speed_notes(measured.seconds), *layout.notes, *notes],
        edition=edition,
        guard_trace=guard_trace,
    )


def _proposer(options: LoopOptions, has_constants: bool) -> Proposer:
    if options.proposer:
        return next((name for name in BUILT_IN if name == options.proposer), "function")
    return "agent" if options.agent else "model" if options.model else "optuna" if has_constants else "manual"


def _first_reading(checks: Preflight, taken: Snapshot) -> Steps[tuple[str, Measured, list[str]]]:
    options = checks.config
    verify, name = verify_command(options), options.metric or ""
    fingerprint = preflight.fingerprint(taken, verify, options)
    if options.measured and options.measured.of == fingerprint:
        return verify, options.measured, ["The baseline's readings are those that plan took."]
    reading = yield from checks.dry_run("verify", "Running verify", verify, name)
    value, notes = reading.value, []
    if reading.status == "metric-error":
        mends = dict(preflight.number_commands(verify, reading))
        if figure := metric.best_figure(list(mends), name):
            verify, value = mends[figure], figure.value
            notes.append(f"Verify printed more than a number, so it was mended to `{verify}`")
        elif labels := [figure.label for figure in mends if figure.label][:8]:
            problem = f"Verify prints several numbers. Set `metric` to one of {join(labels, 'or')}."
            raise PreflightError("verify", problem)
    if value is None:
        raise PreflightError("verify", f"Verify fails on the untouched project: {reading.problem}.")
    return verify, Measured(of=fingerprint, readings=[value], seconds=reading.seconds, outputs=reading.outputs), notes


def _branch_name(state: LoopState, taken: Snapshot) -> str:
    folder = state.evaluator.folder
    # The branch is made at the first gain, so its name must be one that no other run would choose meanwhile.
    own = "" if folder.parent == state.options.repo / "loop" else f"-{digest(bytes(folder))[:4]}"
    taken_names = git.text(taken.top, "for-each-ref", "--format=%(refname:strip=2)", "refs/heads").split()
    # git cannot have a branch and a folder of branches with one name.
    stem = f"autoresearch{'-' if 'autoresearch' in taken_names else '/'}{slug(folder.name, 80)}{own}"
    names = itertools.chain([stem], (f"{stem}-{number}" for number in itertools.count(2)))
    return next(name for name in names if name not in taken_names)
