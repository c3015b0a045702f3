"""A model reads the project and proposes how to measure the goal. Nothing that it wrote is run or written here."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from autoresearch_nb._util.disk import text_of
from autoresearch_nb._util.errors import InputError
from autoresearch_nb.engine.effects import ModelRequest, ProjectAccess, Steps, Tick, work
from autoresearch_nb.experiment import command_safety, preflight, snapshot
from autoresearch_nb.experiment.commands import refuse_credentials
from autoresearch_nb.experiment.layout import lay_out
from autoresearch_nb.project.secrets import PLACEHOLDER
from autoresearch_nb.workflows._shared.investigate import investigate
from autoresearch_nb.workflows._shared.templates import Templates
from autoresearch_nb.workflows.plan import events, scripts
from autoresearch_nb.workflows.plan.options import PlanOptions
from autoresearch_nb.workflows.plan.records import Proposal
from autoresearch_nb.workflows.plan.state import PlanState

_COMMANDS = ("verify", "guard", "holdout", "agent")
_LOG_CHARACTERS = 4000
_NO_REPLY = Proposal(why="It gave no usable reply.")


def propose(state: PlanState, key: str) -> Steps[events.Proposed]:
    settings = state.settings
    log = (yield from work(f"{key}-log", "Reading the log", str, partial(_last_log, state))) if state.refused else ""
    prompt = Templates("plan").page(
        "propose",
        state=state,
        settings=settings,
        settled=_settled(state),
        tests=state.survey.tooling.tests,
        last=state.proposals[-1].proposal if state.proposals else None,
        log=log,
    )
    request = ModelRequest(f"{key}-proposal", prompt, Proposal, partial(objection, state), otherwise=_NO_REPLY)
    project = ProjectAccess(settings.repo, about=[settings.goal or ""])
    (proposal,) = yield from investigate("The model is planning", project, [request])
    return (
        yield from work(
            f"{key}-screen", "Checking the model's plan", events.Proposed, partial(_screen, state, proposal)
        )
    )


def values_of(state: PlanState, proposal: Proposal) -> dict[str, Any]:
    """The keys of the config that a proposal sets. The scope has a question of its own."""
    values = proposal.model_dump(include={"metric", "direction", "verify", "guard"})
    values |= {"guard": proposal.guard or None, "measured": None}
    own = [*state.scripts, *([proposal.script.name] if proposal.script else [])]
    values["protect"] = list(dict.fromkeys([*state.options.protect, *proposal.protect, *own]))
    return {name: value for name, value in values.items() if name not in _settled(state)}


def _settled(state: PlanState) -> dict[str, str]:
    settings, options = state.settings, state.options
    given = {"scope": ", ".join(settings.scope), "metric": options.metric, "direction": options.direction}
    settled = {name: value for name, value in given.items() if value}
    if state.is_given("guard") and "guard" not in state.by_model:
        settled["guard"] = settings.guard or "none"
    return settled


def _last_log(state: PlanState, tick: Tick) -> str:
    logs = sorted(state.evaluator.folder.glob("checks/*.log"), key=lambda path: path.stat().st_mtime_ns)
    return text_of(logs[-1])[-_LOG_CHARACTERS:] if logs else ""


def objection(state: PlanState, proposal: Proposal) -> str:
    return "; ".join(fault.rstrip(".") for fault in _faults(state, proposal)) if proposal.verify.strip() else ""


def _faults(state: PlanState, proposal: Proposal) -> Iterator[str]:
    script, values = proposal.script, {"scope": state.settings.scope or proposal.scope} | values_of(state, proposal)
    texts = {"verify": proposal.verify, "guard": proposal.guard, "script": script.text if script else ""}
    for name, text in texts.items():
        if PLACEHOLDER in text:
            yield f"{name}: it holds what looks like a secret"
        # Such a character could make the text read as one thing and run as another.
        if hidden := [each for each in text if not each.isprintable() and each not in "\n\t"]:
            yield f"{name}: it holds the invisible character {hidden[0]!a}, so write that as an escape"
    yield from (f"{name}: it is missing" for name in ("scope", "metric", "direction") if not values.get(name, True))
    try:
        known = {name: value for name, value in state.settings.stored().items() if name not in values}
        settings = PlanOptions.from_keys(known | values | {"accept": False})
        preflight.check_settings(settings)
        if script:  # one more file in the scope can change which of the others are protected
            lay_out(settings, settings.repo, [*snapshot.project_files(settings.repo), script.name])
        refuse_credentials(settings.model_copy(update={part: values.get(part) for part in _COMMANDS}))
    except InputError as error:
        yield str(error)
    if script:
        if not scripts.is_free(state.options.repo, script, state.scripts):
            yield f"script: the project has a {script.name} already, so choose another name"
        if script.name not in f"{proposal.verify} {proposal.guard}":
            yield f"script: no command runs {script.name}"
        yield from (f"script: it is refused, since {why}" for why in scripts.screen(script, state.settings).refusals)


def _screen(state: PlanState, proposal: Proposal, tick: Tick) -> events.Proposed:
    """A reply that was refused once is taken the second time, so it is checked again."""
    if not proposal.verify.strip():
        return events.Proposed(proposal=None, note=f"The model proposed no measure. {proposal.why}")
    if faults := objection(state, proposal):
        return events.Proposed(proposal=None, note=f"The model's plan was not used ({faults}).")
    settings, values = state.settings, values_of(state, proposal)
    reports = {
        part: command_safety.check_command(values.get(part) or "", settings.repo, settings.goal or "")
        for part in ("verify", "guard")
    }
    reports |= {proposal.script.name: scripts.screen(proposal.script, settings)} if proposal.script else {}
    warnings = [f"{name}: {warning}" for name, report in reports.items() for warning in report.warnings]
    return events.Proposed(proposal=proposal, warnings=warnings)
