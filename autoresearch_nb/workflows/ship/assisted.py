"""The words of a pull request or a release. They are all that a model gives to ship."""

from autoresearch_nb._util.text import shorten
from autoresearch_nb.engine.effects import ModelRequest, Steps, Tick, consult, work
from autoresearch_nb.project import git
from autoresearch_nb.project.secrets import redact_diff
from autoresearch_nb.workflows._shared.templates import Templates
from autoresearch_nb.workflows.ship.records import Description
from autoresearch_nb.workflows.ship.shipment import start_of
from autoresearch_nb.workflows.ship.state import ShipState

_DIFF_CHARACTERS = 20_000


def describe(state: ShipState, key: str) -> Steps[Description]:
    shipment, known = state.shipment, state.options.known
    if earlier := state.descriptions.get(shipment.commit):
        return earlier
    subjects = [message.partition("\n")[0] for message in reversed(shipment.messages)]
    title = known.config.get("goal") or (subjects[0] if len(subjects) == 1 else "") or state.options.target
    body = "\n".join(f"- {subject}" for subject in subjects) if subjects[1:] else "".join(shipment.messages)
    plain = Description(title=shorten(title or shipment.target, 110), body=body[:6000])
    if not state.options.model or not shipment.changed:
        return plain

    def read(tick: Tick) -> str:
        patch = git.run(state.options.repo, "diff", "--no-ext-diff", "--no-color", start_of(shipment), shipment.commit)
        return redact_diff(patch.decode(errors="replace")[: 2 * _DIFF_CHARACTERS])[:_DIFF_CHARACTERS]

    diff = yield from work(f"{key}-diff", "Reading the change", str, read)
    prompt = Templates("ship").text("describe", shipment=shipment, known=known, items=state.items, diff=diff)
    request = ModelRequest(f"{key}-description", prompt, Description, otherwise=plain)
    (reply,) = yield from consult("Describing the change", [request])
    return Description(title=shorten(reply.title, 119) or plain.title, body=reply.body)
