"""The one way by which a model's commands enter the config: a person has seen them whole, and has said yes.

The question's id comes from the text that it shows, so an answers file that was written beforehand cannot answer it.
"""

import textwrap
from functools import partial

from autoresearch_nb._util.disk import digest
from autoresearch_nb._util.errors import InputError
from autoresearch_nb.engine.effects import Steps, Tick, ask, work
from autoresearch_nb.engine.events import Event
from autoresearch_nb.engine.forms import NOT_APPLICABLE, SKIP, Form, Question, Reply
from autoresearch_nb.experiment import command_safety, preflight
from autoresearch_nb.experiment.commands import refuse_credentials
from autoresearch_nb.workflows.plan import assisted, events, scripts
from autoresearch_nb.workflows.plan.records import Proposal
from autoresearch_nb.workflows.plan.state import PlanState

_YES, _NO = "Yes, run them", "No, plan without the model"


def obtain(state: PlanState, key: str, proposal: Proposal) -> Steps[Event]:
    question = _question(state, proposal)
    own = Question(id="metric", text="Or, in their place: your own command that prints the number")
    form = Form(
        key=f"{key}-allow",
        title="The model's commands",
        intro=_intro(state, proposal),
        questions=[question] if state.settings.verify else [question, own],
        submit="Continue",
    )
    reply = yield from ask(form, partial(_check, state, question.id))
    if reply.text(question.id) != _YES:
        typed = reply.text(own.id).strip()
        return events.Declined(metric=None if reply.text(question.id) == _NO and not typed else typed)
    if problem := (yield from work(f"{key}-script", "Taking the model's plan", str, partial(_take, state, proposal))):
        raise preflight.PreflightError("verify", problem)
    return events.Allowed(values=assisted.values_of(state, proposal))


def _take(state: PlanState, proposal: Proposal, tick: Tick) -> str:
    """What is in the way, if anything: the scope or the project may have changed since the proposal."""
    if objection := assisted.objection(state, proposal):
        return objection
    if proposal.script and not scripts.add(state.options.repo, proposal.script, state.scripts):
        return f"{proposal.script.name} is now a file of the user's, and was left alone."
    return ""


def _intro(state: PlanState, proposal: Proposal) -> str:
    failure = [f"The last try failed. {state.problem.splitlines()[0]}"] if state.problem else []
    caveat = [f"Its caveat: {proposal.caveat}"] if proposal.caveat else []
    warnings = (f"Warning for {warning}." for warning in state.proposals[-1].warnings)
    return "\n".join([*failure, f"The model's plan: {proposal.why}", *caveat, *warnings])


def _question(state: PlanState, proposal: Proposal) -> Question:
    settings, script = state.settings.model_copy(update=assisted.values_of(state, proposal)), proposal.script
    shown = {
        "metric": f"{' '.join((settings.metric or '').split())} ({settings.direction} is better)",
        "verify": settings.verify or "",
        "guard": settings.guard or "none",
        "protect": ", ".join(settings.protect),
    }
    # Indented, so that a line of a command cannot pass for another entry.
    lines = [f"{name}: {textwrap.indent(text, '    ').lstrip()}" for name, text in shown.items() if text]
    preview = "\n".join([*lines, *([f"\n{script.name}:", script.text.rstrip()] if script else [])])
    # Named by what it shows, so that no answer which was written beforehand can fit it.
    code = digest(preview.encode())[:8]
    adding = f" {script.name} is added to your project." if script else ""
    return Question(
        id=f"allow-{code}",
        text=f"May these commands run? (proposal {code})",
        why=f"A model wrote them. They run many times, with your rights, in a copy that is no sandbox.{adding}",
        kind="choice",
        options=[_YES, _NO],
        preview=preview,
        is_consent=True,
    )


def _check(state: PlanState, question_id: str, reply: Reply) -> None:
    choice, own = reply.text(question_id), reply.text("metric").strip()
    own = "" if own.lower() in (SKIP, NOT_APPLICABLE) else own
    if choice == _YES and own:
        raise InputError("Give either a yes or your own command.")
    # A script that knows of no such question leaves it out, and gets the plan that it would get without a model.
    if choice not in (_YES, _NO) and not own and question_id in reply.answers:
        raise InputError(f"The plan cannot go on without a yes or a no to {question_id}.")
    command_safety.refuse_if_dangerous("verify", own, state.options.repo)
    refuse_credentials(state.settings.model_copy(update={"verify": own}))
