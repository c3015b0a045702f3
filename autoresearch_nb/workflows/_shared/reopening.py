"""What a finished run offers."""

from autoresearch_nb._util.errors import InputError
from autoresearch_nb.engine.effects import Steps, ask
from autoresearch_nb.engine.forms import REOPEN, Action, Form, Reply


def offer_reopening(key: str, label: str, *others: Action) -> Steps[str | None]:
    """Waits until the user reopens the run or takes one of the other actions, and says which."""

    def check(reply: Reply) -> None:
        if reply.action is None:
            raise InputError("The run has finished and waits for no answers. Reopen it to go on.")

    form = Form(key=key, title="Finished", need="offer", actions=[Action(name=REOPEN, label=label), *others])
    return (yield from ask(form, check)).action
