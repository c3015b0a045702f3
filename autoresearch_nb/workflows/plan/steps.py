"""The wizard's phases. Each asks only for what is missing, and a command that fails its check is asked for again."""

import contextlib
from functools import partial

from autoresearch_nb._util.errors import InputError
from autoresearch_nb._util.text import shorten
from autoresearch_nb.engine.effects import Steps, Tick, ask, work
from autoresearch_nb.engine.events import Event
from autoresearch_nb.experiment import assumptions, error_counts, preflight, scorers, snapshot
from autoresearch_nb.experiment.commands import refuse_credentials, verify_command, warnings_for
from autoresearch_nb.experiment.constants import select
from autoresearch_nb.experiment.evaluate import Reading
from autoresearch_nb.experiment.noise import SLOW, Noise
from autoresearch_nb.experiment.notebook_runs import notebook_in
from autoresearch_nb.experiment.preflight import Preflight, PreflightError
from autoresearch_nb.offline.words import terms
from autoresearch_nb.workflows.plan import assisted, consent, events, forms, tooling
from autoresearch_nb.workflows.plan.offers import offers_in
from autoresearch_nb.workflows.plan.options import PlanOptions
from autoresearch_nb.workflows.plan.records import Offer
from autoresearch_nb.workflows.plan.state import PlanState

MAX_QUESTIONS = 6
_IDEAS, _OFFERS = 4, 6


def steps(state: PlanState) -> Steps[None]:
    while state.finished is None:
        try:
            yield (yield from _next(state, f"step-{state.step}"))
        except PreflightError as error:
            yield events.Rejected(part=error.part, reason=str(error))


def _next(state: PlanState, key: str) -> Steps[Event]:
    settings = state.settings
    if settings.goal is None:
        return (yield from _decide(state, key, forms.goal()))
    if state.surveyed is None:
        return (yield from work(key, "Looking at the project", events.Surveyed, partial(_survey, settings)))
    state.evaluator.use(state.surveyed.snapshot, settings.link)
    if state.wants_proposal:
        return (yield from assisted.propose(state, key))
    if not settings.scope:
        return (yield from _decide(state, key, forms.scope(state)))
    if state.offered:
        return (yield from consent.obtain(state, key, state.offered))
    if settings.verify is None:
        if state.suggested is None:
            return (yield from _suggest(state, key))
        named = _typed_metric(state, state.suggested) or _named_metric(state, state.suggested.offers)
        return named or (yield from _decide(state, key, forms.verify(state, state.suggested)))
    if state.problem:
        step = forms.guard(state) if state.failed_part == "guard" else forms.holdout(state)
        return (yield from _decide(state, key, step))
    if not settings.accept and (warnings := warnings_for(settings)):
        event = yield from _decide(state, key, forms.accept(warnings))
        if not event.values["accept"]:
            raise PreflightError(warnings[0].partition(":")[0], warnings[0])
        return event
    if state.checked is None:
        return (yield from _check_verify(state, key))
    noise = Noise.of(state.checked.measured.readings)
    for revised in assumptions.disproved(settings.known, settings.metric or "", "plan", noise.sigma, noise.level):
        if revised.assumption not in [event.assumption for event in state.revised]:
            return revised
    if not state.is_given("guard") and not settings.max_lines:
        return (yield from _decide(state, key, forms.guard(state)))
    if state.baselines is None:
        checks, layout = Preflight(state.evaluator, settings, key), state.checked.layout
        baselines, notes, trace = yield from checks.check_guards(layout)
        scoring = yield from scorers.find(checks, layout, state.checked.measured.trace, trace)
        return events.GuardsChecked(baselines=baselines, notes=notes + scoring.notes, scoring=scoring)
    constants = [each for each in state.checked.layout.constants if each.is_marked or each.purpose == "model"]
    constants = [] if settings.fix else constants
    if constants and not (settings.model or settings.agent or state.is_given("tune") or select(constants, {})):
        step = forms.tune(state.checked.layout)
        if state.asked < MAX_QUESTIONS - 1 and settings.launch is None:
            return (yield from _decide(state, key, step))
        note = "The numbers that were found are searched: see `tune` in the config."
        return events.Decided(values=step.values(""), note=note)
    if settings.launch is not None:
        return events.Finished(launch="here" if settings.launch else "no")
    limits = dict((yield from _decide(state, key, forms.launch(state, state.checked))).values)
    return events.Finished(launch=limits.pop("launch"), limits=limits)


def _typed_metric(state: PlanState, suggested: events.Suggested) -> events.Decided | None:
    """The answer that the user gave in place of their consent. It is tried once."""
    if state.declined is None or state.declined.metric is None:
        return None
    step = forms.verify(state, suggested)
    with contextlib.suppress(InputError):
        answer = step.form("").accept({step.id: state.declined.metric}).text(step.id)
        return events.Decided(values=step.values(answer), asked=1)
    return None


def _named_metric(state: PlanState, offers: list[Offer]) -> events.Decided | None:
    """A metric that was named beforehand is not asked for, if it is plainly one of those that have run."""
    settings = state.settings
    named = set(terms(settings.metric or "")) - set(terms("number count total"))
    meant = [offer for offer in offers if named and not offer.is_printed and set(terms(offer.name)) == named]
    meant = forms.printed_as(settings.metric or "", offers) or meant
    if len(meant) != 1 or state.refused:
        return None
    values = forms.chosen(state, meant[0], settings.direction or meant[0].direction)
    return events.Decided(values=values, note=f"{meant[0].name} is measured by `{meant[0].verify}`")


def _decide(state: PlanState, key: str, step: forms.Step) -> Steps[events.Decided]:
    def check(answer: str) -> None:
        values = {name: value for name, value in step.values(answer).items() if name != "launch"}
        known = {name: value for name, value in state.settings.stored().items() if name not in values}
        settings = PlanOptions.from_keys(known | values)
        preflight.check_settings(settings)
        if step.id != "accept":
            refuse_credentials(settings)
        if not settings.goal or (step.id == "scope" and not settings.scope):
            raise InputError(f"The plan cannot go on without this: {step.text}")

    reply = yield from ask(step.form(f"{key}-{step.id}"), lambda reply: check(reply.text(step.id)))
    values = step.values(reply.text(step.id))
    if state.settings.fix and values.get("verify"):
        values |= {"verify": error_counts.counting(values["verify"]), "metric": values.get("metric") or "errors"}
    return events.Decided(values=values, asked=1)


def _survey(settings: PlanOptions, tick: Tick) -> events.Surveyed:
    found = tooling.survey(settings.repo, snapshot.project_files(settings.repo), settings.goal or "")
    return events.Surveyed(snapshot=snapshot.take(settings.repo), tooling=found, may_consult=True)


def _suggest(state: PlanState, key: str) -> Steps[events.Suggested]:
    settings, found = state.settings, state.survey.tooling
    goal = f"{settings.goal} {settings.metric or ''}"

    def think(tick: Tick) -> list[tooling.MetricIdea]:
        paths = snapshot.project_files(settings.repo)
        if not settings.fix:
            return tooling.ideas(settings.repo, paths, goal, settings.scope, found)[:_IDEAS]
        ideas = tooling.ideas(settings.repo, paths, " ".join(error_counts.METRICS), settings.scope, found)
        return [idea for name in error_counts.METRICS for idea in ideas if idea.name == name]

    ideas = yield from work(f"{key}-ideas", "Choosing metrics to try", list[tooling.MetricIdea], think)
    checks = Preflight(state.evaluator, settings, key)
    event, seconds = events.Suggested(offers=[], failures=[]), 0.0
    for number, idea in enumerate(ideas):
        if event.offers and seconds > SLOW:
            break
        title = f"Trying {idea.name or idea.command}"
        reading = yield from checks.dry_run(f"idea-{number}", title, idea.command, idea.name)
        seconds += reading.seconds
        offers = offers_in(idea.command, reading, idea.name, goal) if not idea.name or reading.value is not None else []
        if reading.numbers is not None and offers:
            named = offers_in(idea.command, reading, settings.metric or "", goal)
            event.offers += [*named, *(offer for offer in offers if offer not in named)]
            continue
        # What a script prints about the goal comes first, then what is known to be a measure.
        offers.sort(key=lambda offer: (-len(set(terms(offer.name)) & set(terms(goal))), offer.direction is None))
        known = {offer.name for offer in event.offers}  # `npm run bench` may run a script that was just tried
        event.offers += [
            offer.model_copy(update={"direction": idea.direction or offer.direction})
            for offer in offers[:3]
            if offer.name not in known - {"metric"}
        ]
        if not offers and reading.is_strict and (notebook := notebook_in(idea.command)):
            event.failures.append(f"{notebook} ({reading.problem})")
        elif not offers:
            event.failures.append(f"{idea.name or idea.command} ({shorten(reading.problem, 140)})")
    if settings.fix:
        event.offers.sort(key=lambda offer: offer.value == 0)
    left_out = [offer for offer in event.offers if not offer.is_printed][_OFFERS:]
    event.offers = [offer for offer in event.offers if offer not in left_out]
    return event


def _check_verify(state: PlanState, key: str) -> Steps[Event]:
    settings, measured = state.settings, state.settings.measured
    checks, verify = Preflight(state.evaluator, settings, key), verify_command(settings)
    if measured is None or measured.of != preflight.fingerprint(state.survey.snapshot, verify, settings):
        reading = yield from checks.dry_run("verify", "Running verify", verify, settings.metric or "")
        offers = offers_in(verify, reading, settings.metric or "", settings.goal or "")
        if not offers:
            problem = f"That is no mechanical metric: {reading.problem}.\n{_tail(reading)}"
            raise PreflightError("verify", problem.strip())
        if len(offers) > 1 or settings.direction is None:
            return (yield from _decide(state, key, forms.direction(state, offers, _tail(reading))))
        offer = offers[0]
        mended = f"Verify printed more than a number, so it was mended to `{offer.verify}`"
        return events.Decided(values=forms.chosen(state, offer, None), note="" if offer.verify == verify else mended)
    if settings.direction is None:
        offer = Offer(
            name=settings.metric or "",
            verify=verify,
            value=measured.readings[0],
            seconds=measured.seconds,
            direction=None,
            source=verify,
            outputs=measured.outputs,
        )
        return (yield from _decide(state, key, forms.direction(state, [offer], "")))
    layout = yield from checks.read_layout("Reading the scope")
    measured, notes = yield from checks.check_verify(verify, layout, measured)
    notes += [*preflight.speed_notes(measured.seconds), *layout.notes]
    return events.Checked(layout=layout, measured=measured.model_copy(update={"proven": True}), notes=notes)


def _tail(reading: Reading) -> str:
    lines = (reading.stdout.strip() or reading.stderr.strip()).splitlines()[-3:]
    return "\n".join(["Its output ends with:", *(f"`{shorten(line, 160)}`" for line in lines)]) if lines else ""
