"""What ship asks. Only a person can let a delivery happen, or say what became of one."""

import textwrap

from autoresearch_nb._util.disk import digest
from autoresearch_nb._util.markup import printable
from autoresearch_nb._util.text import counted
from autoresearch_nb.engine.effects import Steps, ask
from autoresearch_nb.engine.forms import NOT_APPLICABLE, Form, Question
from autoresearch_nb.workflows._shared.checks import Outcome
from autoresearch_nb.workflows._shared.choosing import choose
from autoresearch_nb.workflows.ship.records import Item, Step
from autoresearch_nb.workflows.ship.state import ShipState

DONE, AGAIN, STOP = "Yes, it went through", "No, it did not: run it again", "Stop here, and run nothing more"
_NO = "No, not now"


def commands(state: ShipState) -> dict[str, str]:
    options = state.options
    checks = "the project's build, tests, checkers and audit in a private copy, and a dry run of the delivery"
    auto = "it is pushed, published or deployed without another question" + ", in spite of warnings" * options.force
    what = {name: str(value) for name in ("target", "type", "remote") if (value := getattr(options, name))}
    is_automatic = options.auto and not (options.dry_run or options.checklist_only or options.rollback)
    # Once it is approved the delivery is listed too, so that consent does not cover one that was written in later.
    later = {"auto": auto * is_automatic, "delivery": shown(state.delivery.steps) if state.approved else ""}
    return {"checks": checks} | what | options.own_commands | {name: text for name, text in later.items() if text}


def tick(state: ShipState, key: str) -> Steps[list[Item]]:
    items = {f"item-{item.name}": item for item in state.items if item.by == "person"}
    questions = [
        Question(id=name, text=f"{item.text}.", why=item.level.capitalize(), kind="choice", options=["Yes", "No"])
        for name, item in items.items()
    ]
    intro = f"Only you can judge these. Answer {NOT_APPLICABLE} for one that does not apply."
    form = Form(key=key, title=f"The checklist for {state.shipment.type}", intro=intro, questions=questions)
    reply = yield from ask(form.model_copy(update={"need": "optional" if state.stops_early else "required"}))
    faults = {"yes": "", "no": "You say that it is not so."}
    answers = {name: reply.text(name).strip().lower() for name in items}
    return [
        item if answers[name] == NOT_APPLICABLE else item.settled(faults.get(answers[name], "Nobody has confirmed it."))
        for name, item in items.items()
    ]


def shown(steps: list[Step]) -> str:
    """Indented, so that a line of a description cannot pass for a command."""
    texts = (textwrap.indent(f"{step.command}\n{step.stdin}".strip(), "    ").lstrip() for step in steps)
    return printable("\n".join(f"$ {text}" for text in texts))


def consent(state: ShipState, key: str) -> Steps[bool]:
    delivery, warnings = state.delivery, state.failing("WARNING")
    yes = "Yes: " + (
        "take it back" if state.options.rollback else "deliver it" if delivery.steps else "I have delivered it"
    )
    yes += f", in spite of {counted(len(warnings), 'warning')}" * bool(warnings)
    preview = shown(delivery.steps)
    is_final = not state.options.rollback and bool(delivery.steps) and not delivery.steps[-1].undo
    # Named by what it shows, so that no answer which was written beforehand can fit it.
    code = digest(f"{state.shipment.commit}{delivery.summary}{preview}".encode(errors="replace"))[:8]
    question = Question(
        id=f"deliver-{code}",
        text=delivery.summary,
        why="This cannot be taken back from here." * is_final,
        kind="choice",
        options=[yes, _NO],
        preview=preview,
        is_consent=True,
    )
    intro = "\n".join(f"Warning: {item.line}" for item in warnings)
    return (yield from choose(key, "Your consent", question, intro)) == yes


def what_happened(state: ShipState, key: str, step: Step, seen: list[Outcome]) -> Steps[str]:
    question = Question(
        id=f"happened-{len(state.delivered) + 1}-{state.retries + 1}",
        text="Did this command take effect?",
        why="It was begun, and its end was not seen. It is never run again unless you say so.",
        kind="choice",
        options=[DONE, AGAIN, STOP],
        preview=shown([step]),
        is_consent=True,
    )
    intro = "\n".join(f"Just now, `{each.command}` {'passed' if each.passed else 'failed'}." for each in seen)
    return (yield from choose(key, "The delivery was cut short", question, intro))
