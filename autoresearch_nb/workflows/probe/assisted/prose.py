"""Phase 10 with a model: it words the spec's sections. A section that loses or adds a fact keeps the plain wording."""

from collections.abc import Sequence
from functools import partial

from pydantic import BaseModel, Field

from autoresearch_nb._util.text import shorten
from autoresearch_nb.engine.effects import ModelRequest, Steps, consult
from autoresearch_nb.offline.grammar import sentences
from autoresearch_nb.workflows.probe.assisted.context import prompt
from autoresearch_nb.workflows.probe.assisted.statements import denies, numbers, share_in
from autoresearch_nb.workflows.probe.events import SpecWorded
from autoresearch_nb.workflows.probe.rules.outline import outline
from autoresearch_nb.workflows.probe.state import ProbeState

_PARAGRAPH = 10  # statements


class Wording(BaseModel):
    paragraph: str = Field(max_length=1900)


def _fault(statements: Sequence[str], topic: str, reply: Wording) -> str:
    given = " ".join(statements)
    if wrong := (numbers(given) ^ numbers(reply.paragraph)) - (numbers(topic) - numbers(given)):
        return f"the number {min(wrong)} was {'left out' if min(wrong) in numbers(given) else 'made up'}"
    if lost := next((text for text in statements if share_in(text, reply.paragraph) < 0.6), None):
        return f'it does not say "{shorten(lost, 80)}"'
    for text in filter(denies, statements):
        if not denies(max(sentences(reply.paragraph), key=partial(share_in, text), default="")):
            return f'it loses the denial in "{shorten(text, 80)}"'
    return "it adds claims of its own" if share_in(reply.paragraph, f"{given} {topic}") < 0.55 else ""


def word_spec(state: ProbeState) -> Steps[SpecWorded]:
    groups = []
    for part, held in outline(state).items():
        # What is only inferred keeps the sentence that says so.
        atoms = [atom for atom in held if atom.confidence in (None, "high")]
        groups += [(part, atoms[at : at + _PARAGRAPH]) for at in range(0, len(atoms), _PARAGRAPH)]
    groups = [(part, atoms) for part, atoms in groups if len(atoms) > 1]
    requests = []
    for part, atoms in groups:
        key = f"word-{'-'.join(atom.id for atom in atoms)}"
        check = partial(_fault, [atom.text for atom in atoms], state.settings.topic.text)
        requests.append(ModelRequest(key, prompt("word", state, atoms=atoms, part=part), Wording, check))
    replies = yield from consult("The model is writing the spec", requests)
    event = SpecWorded()
    for (part, atoms), request, reply in zip(groups, requests, replies, strict=True):
        if fault := request.check(reply):
            event.set_aside.append(f"The model's paragraph “{part}” was not used ({fault}).")
        else:
            event.paragraphs.append((reply.paragraph, [atom.id for atom in atoms]))
    return event
