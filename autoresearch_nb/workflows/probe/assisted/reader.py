"""One request that reads texts into statements and judges each, and the checks on the facts in its reply."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from autoresearch_nb._util.text import shorten
from autoresearch_nb.engine.effects import ModelRequest, ProjectAccess, Steps
from autoresearch_nb.models.citations import fault_in
from autoresearch_nb.workflows._shared.investigate import investigate
from autoresearch_nb.workflows.probe import follow_ups
from autoresearch_nb.workflows.probe.assisted.code_checks import as_fact, citations_of
from autoresearch_nb.workflows.probe.assisted.context import Cited, confirm, prompt
from autoresearch_nb.workflows.probe.assisted.literal import figures_missing_from, is_quoted
from autoresearch_nb.workflows.probe.assisted.readings import AnswerReading, Reading, Statement
from autoresearch_nb.workflows.probe.records import Asked, Atom, AtomType, Judgement, Resolution
from autoresearch_nb.workflows.probe.state import ProbeState

R = TypeVar("R", bound=Reading)
_COMMANDS = ("verify", "guard")


@dataclass(frozen=True)
class Said:
    """An answer, a part of the brief, or a statement as the user has reworded it."""

    text: str
    asked: Asked | None = None
    is_owners: bool = True
    by: str = ""

    @property
    def resolutions(self) -> list[Resolution]:
        """The ways in which it can settle the conflict that its question put."""
        if not (self.asked and self.asked.conflict):
            return []
        return [*(follow_ups.CHOICES[option] for option in self.asked.question.options), "reworded"]


@dataclass
class Reader:
    state: ProbeState
    key: str
    said: Mapping[str, Said]
    earlier: Sequence[Atom]
    notes: list[str] = field(default_factory=list)
    """What the model gave that could not be used."""

    @property
    def project(self) -> ProjectAccess:
        """All of it: the scope narrows the questions, and an answer may be wrong about any file."""
        about = [each.text or (each.asked.original if each.asked else "") for each in self.said.values()]
        return ProjectAccess(self.state.options.repo, (), about, self.state.grounding.core)

    def request(self, template: str, shape: type[R], **values: Any) -> ModelRequest[R]:
        text = prompt(template, self.state, said=self.said, earlier=self.earlier, **values)
        return ModelRequest(self.key, text, shape, self.fault)

    def read(self, title: str, template: str, **values: Any) -> Steps[Reading]:
        (reply,) = yield from investigate(title, self.project, [self.request(template, Reading, **values)])
        return reply

    def fault(self, reply: Reading) -> str:
        readings = self.readings(reply)
        faults = [f"{name} has no reading" for name, said in self.said.items() if said.text and name not in readings]
        statements = [each for reading in readings.values() for each in reading.statements]
        ids = [*(atom.id for atom in self.earlier), *(each.id for each in statements)]
        faults += (f"the id {name} is used twice" for name in dict.fromkeys(ids) if ids.count(name) > 1)
        for name, reading in readings.items():
            said = self.said[name]
            if reading.resolution and said.resolutions and reading.resolution not in said.resolutions:
                faults.append(f"the resolution of {name} must be one of: {', '.join(said.resolutions)}")
            if reading.ask and not is_quoted(reading.ask, said.text):
                faults.append(f"{shorten(reading.ask, 80)!r} is not named in {name}")
            if reading.outcome == "answered" and not (reading.statements or reading.resolution or reading.ask):
                faults.append(f"{name} is answered, and has no statement")
            for each in reading.statements:
                named = filter(None, [each.repeats, *each.replaces, *(clash.id for clash in each.conflicts)])
                faults += (f"{each.id} names {other}, which is no statement" for other in named if other not in ids)
                faults += (f"in {each.id}, {fault}" for fault in [*self._untrue(said, each), *_commands(said, each)])
        citations = [citation for each in statements for citation in citations_of(each.code)]
        return "; ".join(filter(None, [*faults[:12], fault_in(self.project, citations)]))

    def readings(self, reply: Reading) -> dict[str, AnswerReading]:
        """In the order of the texts."""
        given = {reading.id: reading for reading in reply.readings}
        return {name: given[name] for name, said in self.said.items() if said.text and name in given}

    def _untrue(self, said: Said, statement: Statement) -> Iterator[str]:
        if not is_quoted(statement.quote, said.text):
            yield f"the quote {shorten(statement.quote, 80)!r} is not in the text"
        # "Keep it as it is" and "the same as for orders" take their numbers from elsewhere.
        sources = [said.text, self.state.settings.topic.text, *(atom.text for atom in self.earlier)]
        sources += (each.text for each in self.said.values())
        sources += (citation.quote for citation in citations_of(statement.code))
        if question := said.asked and said.asked.question:
            sources += [question.text, *question.options, *(at.quote for at in question.evidence)]
        for number in figures_missing_from("\n".join(sources), statement.text):
            yield f"the number {number} was not given (write numbers as the owner did)"

    def atoms(self, reply: Reading, round_number: int, names: Iterator[str]) -> Steps[dict[str, list[Atom]]]:
        """The atoms of each text. A text with a statement that is still untrue is also kept whole, as an ambiguity."""
        readings = self.readings(reply)
        pairs = [(name, each) for name, reading in readings.items() for each in reading.statements]
        cited = yield from confirm(self.key, self.project, [citations_of(each.code) for _, each in pairs])
        usable, misread = [], [name for name, said in self.said.items() if said.text and name not in readings]
        misread += (
            n for n, r in readings.items() if r.outcome == "answered" and not (r.statements or r.resolution or r.ask)
        )
        self.notes += (f"The model gave no statement for {name}." for name in misread)
        for (name, each), proof in zip(pairs, cited, strict=True):
            if faults := list(self._untrue(self.said[name], each)):
                self.notes.append(f'The statement "{each.text}" of {name} was left out: {faults[0]}.')
                misread.append(name)
            else:
                usable.append((name, each, proof, next(names)))
        ids = {each.id: new for _, each, _, new in usable} | {atom.id: atom.id for atom in self.earlier}
        found: dict[str, list[Atom]] = {name: [] for name in self.said}
        for name, each, proof, new in usable:
            judgement = self._judgement(self.said[name], each, proof, ids)
            atom = self._atom(name, new, round_number, each.text, AtomType(each.type), judgement)
            atom.said, atom.heading, atom.question = each.quote, each.heading, each.question
            atom.restates = judgement.fact.at if judgement.fact and judgement.verdict == "agrees" else None
            found[name].append(atom)
        for name in dict.fromkeys(misread):
            whole = self._atom(name, next(names), round_number, self.said[name].text, AtomType.AMBIGUITY, Judgement())
            whole.question = "The model could not read all of that. What exactly should hold?"
            found[name].append(whole)
        return found

    def _atom(self, source: str, name: str, number: int, text: str, kind: AtomType, judgement: Judgement) -> Atom:
        asked, by = self.said[source].asked, self.said[source].by
        persona = asked.persona if asked else "Issue" if source.startswith(("issue", "comment")) else "Brief"
        text = " ".join(text.split())
        return Atom(
            id=name, round=number, persona=persona, source=source, text=text, type=kind, judgement=judgement, by=by
        )

    def _judgement(self, said: Said, statement: Statement, cited: Cited, ids: Mapping[str, str]) -> Judgement:
        fact, notes = as_fact(statement.code, cited, f'"{statement.text}"')
        config = statement.config.model_dump(exclude_none=True) if statement.config else {}
        if faults := list(_commands(said, statement)):
            notes += (f"A command was left out: {fault}." for fault in faults)
            config = {key: value for key, value in config.items() if key not in _COMMANDS}
        unknown = [clash for clash in statement.conflicts if clash.id not in ids]
        notes += (f"A conflict with {each.id}, which is no statement, was left out: {each.reason}" for each in unknown)
        self.notes += notes
        return Judgement(
            verdict=statement.code.verdict if statement.code and fact else None,
            fact=fact,
            conflicts={ids[clash.id]: clash.reason for clash in statement.conflicts if clash.id in ids},
            repeats=ids.get(statement.repeats, ""),
            replaces=[ids[name] for name in statement.replaces if name in ids],
            config={key: value for key, value in config.items() if value},
        )


def _commands(said: Said, statement: Statement) -> Iterator[str]:
    """A loop would run them, so each must be the owner's own, letter for letter."""
    for key in _COMMANDS:
        command = getattr(statement.config, key, None)
        if command and not (said.is_owners and command in said.text):
            yield f"the owner did not give the {key} command {shorten(command, 80)!r}"
