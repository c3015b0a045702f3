"""A run that an agent has moved starts no command, and calls no other model, until a person has allowed it.

The driver asks before it does any work, so the rule holds in whichever process goes on with the run. What was allowed
is kept outside the project, where an agent that can write a journal or a config cannot reach it.
"""

import contextlib
import json
import textwrap
from dataclasses import dataclass
from pathlib import Path

from autoresearch_nb._util.disk import digest
from autoresearch_nb._util.disk_space import cache_folder
from autoresearch_nb._util.markup import printable
from autoresearch_nb.engine.forms import Form, Question
from autoresearch_nb.engine.history import History
from autoresearch_nb.engine.model_calls import CALLER

QUESTION = "consent"
ALLOW, REFUSE = "Allow", "Do not allow"

_KEY = "agent-consent-"

Commands = dict[str, str]


@dataclass
class Policy:
    """For the whole process, so that no way of opening a run can leave it out."""

    serves_agent: bool = False
    allows_commands: bool = False


policy = Policy()


def commands_of(history: History) -> Commands:
    """All that the run would start, by name."""
    commands, model, budget = history.workflow.commands(history.state), history.options.model, history.options.budget
    if not model or model == CALLER:
        return commands
    if budget:  # a resume allows as much again, which changes this text and so needs the person
        earlier = (history.usage - history.spent).tokens
        model += f"\nwith a budget of {budget}" + f", on top of {earlier:,} tokens already used" * bool(earlier)
    return commands | {"model": model}


def is_the_persons(form: Form, history: History) -> bool:
    """Whether an agent may not pass on its answers. Where a workflow runs commands, any answer might name one."""
    return not policy.allows_commands and (form.asks_consent or bool(history.workflow.commands(history.state)))


def is_own(form: Form) -> bool:
    """Whether the engine asks it, and not the workflow."""
    return form.key.startswith(_KEY)


def listed(commands: Commands) -> str:
    """Indented, so that a line of a command cannot pass for another entry."""
    return "\n".join(f"{name}: {textwrap.indent(printable(text), '    ').lstrip()}" for name, text in commands.items())


def form_for(history: History) -> Form:
    commands = commands_of(history)
    question = Question(
        id=QUESTION,
        text=f"May this {history.workflow.name} use the following, in {history.options.repo}?",
        kind="choice",
        options=[ALLOW, REFUSE],
        preview=listed(commands),
        is_consent=True,
    )
    intro = "An agent is driving this run. Commands run with your rights, outside its sandbox, on files it can edit."
    return Form(key=_KEY + _digest(commands), title="Your consent", intro=intro, questions=[question])


class Consent:
    """What one run is allowed."""

    def __init__(self) -> None:
        self._follows_agent = False
        self._inherited: Commands = {}
        self._allowed: Commands = {}

    def applies(self, history: History) -> bool:
        return policy.serves_agent or history.has_agent or self._follows_agent

    def trusts_files(self, form: Form, history: History) -> bool:
        """An agent can write an answers file, and the person who resumes the run may never have seen it."""
        return not (self.applies(history) and is_the_persons(form, history))

    def inherit(self, earlier: "Consent", history: History, stage: str) -> None:
        """From the stage before: its model, and its commands too if the person has agreed that this stage follows."""
        self._follows_agent = earlier.applies(history)
        if _is_on_record(history):
            agreed = history.workflow.handoff(history.state)
            is_launched = agreed is not None and agreed.workflow == stage
            self._inherited = {
                name: text for name, text in commands_of(history).items() if is_launched or name == "model"
            }

    def recall(self, history: History) -> None:
        """Before the run goes on, since its options or its journal may have been changed meanwhile."""
        is_allowed = self.applies(history) and _is_on_record(history)
        self._allowed, self._inherited = commands_of(history) if is_allowed else self._inherited, {}

    def give(self, history: History) -> None:
        self._allowed = commands_of(history)
        self.keep(history)

    def is_given(self, history: History) -> bool:
        if policy.allows_commands or not self.applies(history):
            return True
        # A workflow's own commands change as it goes on only by its rules, and by the person's answers.
        return bool(self._allowed.keys() - {"model"}) or commands_of(history).items() <= self._allowed.items()

    def keep(self, history: History) -> None:
        """Also for a run that a person starts with the caller as its model, so that an agent can join it."""
        is_for_agent = self.applies(history) or history.options.model == CALLER
        if is_for_agent and self.is_given(history) and (record := _record(history)):
            with contextlib.suppress(OSError):  # the person is then asked again
                record.parent.mkdir(parents=True, exist_ok=True)
                record.touch()


def _digest(*parts: object) -> str:
    return digest(json.dumps(parts, sort_keys=True, default=str).encode())


def _record(history: History) -> Path | None:
    folder, commands = history.journal.folder, commands_of(history)
    if folder is None or not commands:
        return None
    return (
        cache_folder() / "consent" / _digest(folder, history.options.repo, history.journal.header["created"], commands)
    )


def _is_on_record(history: History) -> bool:
    return (record := _record(history)) is not None and record.exists()
