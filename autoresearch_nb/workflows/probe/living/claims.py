"""A probe's statements with the lines that they rest on. handoff.json holds them, since a clone has no journal."""

from collections.abc import Iterator
from typing import Literal

from pydantic import BaseModel

from autoresearch_nb.engine.relocation import place_of
from autoresearch_nb.engine.workflow import RunInfo
from autoresearch_nb.project.facts import Fact
from autoresearch_nb.workflows.probe.records import Atom, AtomType
from autoresearch_nb.workflows.probe.state import ProbeState

KEY = "claims"
Relation = Literal["agrees", "differs", "named", "unrelated"]
"""How a line stood to a statement. It is unrelated if the user has said that there is no conflict."""


class Support(BaseModel):
    relation: Relation
    fact: Fact


class Claim(BaseModel):
    id: str
    text: str
    context: str = ""
    type: AtomType
    supports: list[Support] = []

    @property
    def in_context(self) -> str:
        return f"{self.text} ({self.context})" if self.context else self.text

    def facts(self, *relations: Relation) -> list[Fact]:
        return [each.fact for each in self.supports if each.relation in relations]


class Claims(BaseModel):
    topic: str
    place: str | None = None
    """Of the run's folder in the project."""
    commit: str | None = None
    core: list[str] = []
    files: dict[str, str] = {}
    """The digest of each file that the probe read."""
    statements: list[Claim]


def claims_of(state: ProbeState, info: RunInfo) -> Claims:
    statements = [
        Claim(id=atom.id, text=atom.text, context=atom.context, type=atom.type, supports=supports_of(state, atom))
        for atom in state.settled
    ]
    return Claims(
        topic=state.name or "",
        place=place_of(info.folder, state.options.repo) if info.folder else None,
        commit=info.commit,
        core=state.grounding.core,
        files=state.grounding.files,
        statements=statements,
    )


def supports_of(state: ProbeState, atom: Atom) -> list[Support]:
    first: dict[tuple[str, int], Support] = {}
    for relation, fact in _bearing_on(state, atom):
        lean = fact.model_copy(update={"also": (), "relevance": 0.0})
        first.setdefault((fact.at.path, fact.at.line), Support(relation=relation, fact=lean))
    return list(first.values())


def _bearing_on(state: ProbeState, atom: Atom) -> Iterator[tuple[Relation, Fact]]:
    """The surest first."""
    yield from (("differs", change.fact) for change in state.changes if change.atom == atom.id)
    for conflict in state.hidden_assumptions:
        if conflict.atom == atom.id and conflict.fact and conflict.resolution != "moot":
            yield "unrelated" if conflict.resolution == "dismissed" else "differs", conflict.fact
    if atom.restates:
        asked, judged = state.source_of(atom), atom.judgement and atom.judgement.fact
        shown = (fact for fact in (asked.shown if asked else ()) if fact.at == atom.restates)
        fact = judged or next(shown, Fact(shape="note", sentence="", at=atom.restates))
        yield "agrees", fact
        yield from (("agrees", Fact(shape="note", sentence="", at=at)) for at in fact.also)
    yield from (("agrees", fact) for fact in state.agreeing.get(atom.id, []))
    for name, at in state.names.items():
        if at and at.line and (f"`{name}`" in atom.text or f"`{name}()`" in atom.text):
            yield "named", Fact(shape="link", sentence="", at=at, name=name.rpartition(".")[2])
