"""What debug asks, and what it tells a person that it would run."""

from autoresearch_nb.engine.effects import Steps, ask
from autoresearch_nb.engine.forms import NOT_APPLICABLE, SKIP, Form, Question, Reply
from autoresearch_nb.experiment.command_safety import refuse_to_keep
from autoresearch_nb.workflows._shared.choosing import choose
from autoresearch_nb.workflows.debug.state import DebugState

_YES, _NO = "Yes, run them", "No, go on without the model"


def commands(state: DebugState) -> dict[str, str]:
    options, has_experiments = state.options, bool(state.is_allowed and state.options.model)
    named = {
        "checks": "the project's build, tests, type checker and linter, in a private copy, also at earlier commits",
        "command": options.command,
        "guard": options.guard,
        "allow": "commands that the model writes run in that copy, screened but unseen" * has_experiments,
    }
    return {name: text for name, text in named.items() if text}


def allow(state: DebugState, key: str) -> Steps[bool]:
    question = Question(
        id="experiments",
        text="May the model's experiments run?",
        why="You are asked once, and do not see them first. They run with your rights, in a copy that is no sandbox.",
        kind="choice",
        options=[_YES, _NO],
        preview=f"Up to {state.options.limit} commands or scripts that the model writes, "
        f"each screened, and ended after {state.options.timeout:g} seconds.",
        is_consent=True,
    )
    return (yield from choose(key, "The model's experiments", question)) == _YES


def command(state: DebugState, key: str) -> Steps[str]:
    question = Question(
        id="command",
        text="Which command fails because of the bug?",
        why="It is run in a private copy, and at earlier commits. Leave it empty to finish.",
        evidence=state.survey.frames[:3],
    )

    def given(reply: Reply) -> str:
        text = reply.text(question.id).strip()
        return "" if text.lower() in (SKIP, NOT_APPLICABLE, "tbd") else text

    form = Form(key=key, title="No check shows a bug", need="optional", questions=[question])
    return given((yield from ask(form, lambda reply: refuse_to_keep("command", given(reply), state.options.repo))))
