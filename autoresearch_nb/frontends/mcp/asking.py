"""Asks the person through the client, which is a way that the agent cannot answer.

The SDK calls these before the tool that names them, and again when a client comes back with the answer.
"""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any

from mcp.server.mcpserver import AcceptedElicitation, Context, Elicit, ElicitationResult, Resolve
from pydantic import BaseModel, Field

from autoresearch_nb._util.errors import InputError
from autoresearch_nb._util.markup import printable
from autoresearch_nb.engine import consent
from autoresearch_nb.engine.controller import Controller
from autoresearch_nb.engine.forms import Form
from autoresearch_nb.engine.status import Status
from autoresearch_nb.frontends.mcp import folder as served
from autoresearch_nb.frontends.mcp.jobs import Jobs
from autoresearch_nb.frontends.mcp.state import where_to_answer

ServerContext = Context[Jobs, Any]


class Agreement(BaseModel):
    allow: bool = Field(title="Allow")


@dataclass(frozen=True)
class OpenForm:
    """The form that the person is shown is the one that is submitted, whatever the run does meanwhile."""

    stage: Controller
    form: Form


def open_form(run: str, context: ServerContext) -> OpenForm:
    chain = context.request_context.lifespan_context.open(served.located(run, "run"))
    status, form = chain.status, chain.last.form
    if form is None or not (status is Status.NEEDS_ANSWERS or status.finished):
        raise InputError(f"The run is {status}, and has no question for the person. `show` says what to do next.")
    return OpenForm(chain.last, form)


Opened = Annotated[OpenForm, Resolve(open_form)]


def confirmation(
    opened: Opened, answers: dict[str, Any], action: str | None, context: ServerContext
) -> Elicit[Agreement] | Agreement:
    form, history = opened.form, opened.stage.driver.history
    accepted = form.accept(answers, action).answers
    if not consent.is_the_persons(form, history):
        return Agreement(allow=True)
    if not can_ask(context):
        raise InputError(f"Only the person can decide this, and this client cannot ask them. {_otherwise(opened)}")
    opening = f"An agent wants to give this answer for you, in a {history.workflow.name}."
    return Elicit(printable("\n\n".join([opening, *dialog(form, accepted, action)])), Agreement)


def can_ask(context: ServerContext) -> bool:
    modes = context.client_capabilities.elicitation if context.client_capabilities else None
    return modes is not None and (modes.form is not None or modes.url is None)


def dialog(form: Form, answers: Mapping[str, Any], action: str | None) -> list[str]:
    """The paragraphs that the person is shown. A question for plain text that is left blank decides nothing."""
    parts = [form.intro]
    for question in form.questions:
        answer = answers.get(question.id) or question.default
        if answer or question.is_consent or question.kind != "text":
            given = f"Answer: {json.dumps(answer, ensure_ascii=False)}"
            parts += [question.text, question.why, question.preview, given]
    parts += [offered.label for offered in form.actions if offered.name == action]
    return [part for part in parts if part]


def require(outcome: ElicitationResult[Agreement], opened: OpenForm) -> None:
    if not (isinstance(outcome, AcceptedElicitation) and outcome.data.allow):
        raise InputError(f"The person has not agreed, so nothing was changed. Do not ask again. {_otherwise(opened)}")


def _otherwise(opened: OpenForm) -> str:
    return f"Tell them that they can answer {where_to_answer(opened.stage)}. `show` with `wait` notices when they have."
