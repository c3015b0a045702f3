"""Phase 10 with a model: it words the spec. A paragraph that loses or adds a number gives way to the plain wording."""

from collections.abc import Iterator
from functools import partial

from pydantic import BaseModel, Field

from autoresearch_nb._util.text import shorten
from autoresearch_nb.engine.effects import ModelRequest, Steps, consult
from autoresearch_nb.workflows.probe.assisted.context import prompt
from autoresearch_nb.workflows.probe.assisted.literal import figures_missing_from
from autoresearch_nb.workflows.probe.events import SpecWorded
from autoresearch_nb.workflows.probe.records import Atom, Part
from autoresearch_nb.workflows.probe.rules.outline import outline
from autoresearch_nb.workflows.probe.state import ProbeState

Sections = dict[Part, list[Atom]]


class Paragraph(BaseModel):
    states: list[str] = Field(min_length=1, description="The ids of the statements in it, all from one heading.")
    text: str = Field(min_length=1, max_length=6000)


class Wording(BaseModel):
    paragraphs: list[Paragraph]
    overview: str = Field(max_length=2000, description="Two or three sentences that open the spec.")


def word_spec(state: ProbeState) -> Steps[SpecWorded]:
    # What is inferred or disputed keeps the sentence that says so.
    sections = {
        part: [atom for atom in atoms if atom.confidence in (None, "high") and atom.id not in state.disputed]
        for part, atoms in outline(state).items()
    }
    event = SpecWorded()
    if sum(map(len, sections.values())) < 2:
        return event
    key, text = f"spec-{state.reopenings + 1}", prompt("spec", state, sections=sections)
    key += f"-{len(state.team.changes)}" * bool(state.team.changes)
    request = ModelRequest(key, text, Wording, partial(_fault, state, sections))
    (reply,) = yield from consult("The model is writing the spec", [request])
    for paragraph in reply.paragraphs:
        taken = {name for _, ids in event.paragraphs for name in ids}
        if fault := next(_faults(state, sections, paragraph, taken), ""):
            event.set_aside.append(f'The paragraph "{shorten(paragraph.text, 60)}" was not used: {fault}.')
        else:
            event.paragraphs.append((paragraph.text, paragraph.states))
    if fault := _overview_fault(state, reply):
        event.set_aside.append(f"The overview was not used: {fault}.")
    else:
        event.overview = reply.overview
    return event


def _faults(state: ProbeState, sections: Sections, paragraph: Paragraph, taken: set[str]) -> Iterator[str]:
    if not any(set(paragraph.states) <= {atom.id for atom in atoms} for atoms in sections.values()):
        yield f"{', '.join(paragraph.states)} are not statements of one heading"
        return
    yield from (f"{name} is in two paragraphs" for name in paragraph.states if name in taken)
    given = "\n".join(state.atoms[name].text for name in paragraph.states)
    yield from (f"the number {number} is left out" for number in figures_missing_from(paragraph.text, given))
    invented = figures_missing_from(f"{given}\n{state.settings.topic.text}", paragraph.text)
    yield from (f"the number {number} is in none of its statements" for number in invented)


def _overview_fault(state: ProbeState, reply: Wording) -> str:
    invented = figures_missing_from("\n".join(atom.text for atom in state.atoms.values()), reply.overview)
    return f"the number {invented[0]} of the overview is in no statement" if invented else ""


def _fault(state: ProbeState, sections: Sections, reply: Wording) -> str:
    faults, taken = [_overview_fault(state, reply)], set[str]()
    for number, paragraph in enumerate(reply.paragraphs, 1):
        faults += (f"in paragraph {number}, {fault}" for fault in _faults(state, sections, paragraph, taken))
        taken.update(paragraph.states)
    faults += (f"{atom.id} is in no paragraph" for atoms in sections.values() for atom in atoms if atom.id not in taken)
    return "; ".join(list(filter(None, faults))[:12])
