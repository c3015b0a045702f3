"""The part of a probe's state that outlasts the interview: who said what, who is asked, and what has been changed."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from autoresearch_nb.engine.events import Amended, Corrected, Finished
from autoresearch_nb.engine.forms import SKIP, assignee_in
from autoresearch_nb.offline.conflicts import gist
from autoresearch_nb.workflows.probe.records import Asked, Atom

if TYPE_CHECKING:
    from autoresearch_nb.workflows.probe.state import ProbeState, Round

UNCLEAR = "not understood"


@dataclass(frozen=True)
class Line:
    """Of the history."""

    time: str
    by: str
    id: str
    action: str
    was: str = ""
    now: str = ""


def check_of(atom: str) -> str:
    """The intent of the question whether a statement still holds."""
    return f"check-{atom}"


class Team:
    def __init__(self, state: ProbeState) -> None:
        self._state = state
        self.waiting: list[Amended] = []
        """They are worked through between rounds, or while a round waits for its answers."""
        self.change: Round | None = None
        """The first of them, played as a round of one answer."""
        self.changes: list[Round] = []
        self.resting: Finished | None = None
        """How the probe had ended, and will end again once the changes are through."""
        self.assigned: dict[str, tuple[str, Asked]] = {}
        """By intent: who is to answer, and the question."""
        self.answers: dict[str, dict[str, str]] = {}
        """For each question that was answered outside its round: the answers that stand, by author."""
        self.withdrawn: set[str] = set()
        self.successors: dict[str, str] = {}
        self.repeats: list[Atom] = []
        """Statements that were left out because another said the same."""
        self.rechecks: dict[str, str] = {}
        """Statements that were made or dropped in the light of one that has changed since, with that one's words."""
        self.disputes: dict[str, str] = {}
        """Conflicts that two people have settled in different ways."""
        self.corrections: dict[str, Corrected] = {}
        self.history: list[Line] = []

    def assignee(self, asked: Asked) -> str:
        return self.assigned[asked.intent][0] if asked.intent in self.assigned else ""

    def is_live(self, asked: Asked) -> bool:
        """Whether what prompted the question still stands."""
        is_settled = asked.conflict and self._state.conflicts[asked.conflict].resolution != "open"
        return not is_settled and self.withdrawn.isdisjoint(self._basis(asked))

    def _basis(self, asked: Asked) -> list[str]:
        """What prompted it. A question that quotes a whole answer names only the first sentence of that."""
        atoms = self._state.atoms
        sources = {atoms[name].source for name in asked.follows if name in atoms}
        quoted = (a.id for a in atoms.values() if a.source in sources and a.text.removesuffix(".") in asked.original)
        return [asked.clarifies, *asked.follows, *(quoted if sources else ())]

    def answers_to(self, entry: Round, asked: Asked) -> dict[str, str]:
        text = entry.captured.answers.get(asked.id, "")
        return self.answers.get(asked.id, {entry.captured.authors.get(asked.id, ""): text} if text.strip() else {})

    def begin(self, change: Round) -> None:
        """What it replaces is out of sight while the new words are read."""
        state, begun, self.change = self._state, change.begun, change
        state.retired |= set(begun.replaces)
        if begun.asked and begun.asked.conflict and assignee_in(begun.text) is None:
            conflict = state.conflicts[begun.asked.conflict]
            state.retired -= {conflict.loser} - self.withdrawn
            if not {conflict.atom, conflict.other} & (state.retired | self.withdrawn):
                state.conflicts[conflict.id] = conflict.model_copy(update={"resolution": "open", "note": ""})

    def take_reading(self, change: Round) -> None:
        """A sentence that is as it was keeps its id and what has been decided about it."""
        state, begun = self._state, change.begun
        old = {state.atoms[name].text: name for name in begun.replaces}
        same = {old[atom.text] for atom in change.atoms if atom.text in old}
        state.retired -= same
        change.atoms = [atom for atom in change.atoms if atom.text not in old]
        gone = [state.atoms[name] for name in begun.replaces if name not in same]
        self._withdraw(gone)
        if assignee_in(begun.text) is None:
            own = (each for each in self.repeats if begun.asked and each.source == begun.asked.id)
            dropped = [each for each in own if not self.waiting[0].keeps_others or each.by == self.waiting[0].by]
            self.repeats = [each for each in self.repeats if each not in dropped]
        # It was said twice, and only one of them has been taken back.
        for repeat in [each for each in self.repeats if any(_repeats(each, atom) for atom in gone)]:
            self.repeats.remove(repeat)
            change.atoms.append(repeat.model_copy(update={"judgement": None}))

    def _withdraw(self, atoms: list[Atom]) -> None:
        state, names = self._state, {atom.id for atom in atoms}
        self.withdrawn |= names
        state.retired |= names
        state.changes = [change for change in state.changes if change.atom not in names]
        for conflict in list(state.conflicts.values()):
            if sides := {conflict.atom, conflict.other} & names:
                if conflict.resolution in ("kept first", "kept second") and conflict.loser not in self.withdrawn:
                    self.rechecks[conflict.loser] = state.atoms[sides.pop()].text
                if conflict.resolution in ("open", "change the code"):
                    state.conflicts[conflict.id] = conflict.model_copy(update={"resolution": "moot"})
        for atom in state.settled:
            asked = state.source_of(atom)
            if asked and (basis := names.intersection(self._basis(asked))):
                self.rechecks[atom.id] = state.atoms[min(basis)].text
        for atom in atoms:
            self.rechecks.pop(atom.id, None)
            self.assigned.pop(check_of(atom.id), None)
            for key, value in atom.judgement.config.items() if atom.judgement else ():
                if state.config.get(key) == value:
                    del state.config[key]

    def end_round(self, current: Round) -> None:
        """Of a round or a change."""
        kept = {atom.source for atom in current.atoms if any(atom.id == each.id for each in current.extracted.asides)}
        for asked in current.drafted.asked:
            to, by = current.extracted.assigned.get(asked.id), current.captured.authors.get(asked.id, "")
            if to and asked.id not in kept:  # or the review has said that those words were a statement
                self.assigned[asked.intent] = to, asked
                time = self.waiting[0].time if current is self.change else ""
                self.history.append(Line(time, by, asked.id, "assigned", now=to))
            elif current.outcome(asked) != "skipped":
                self.assigned.pop(asked.intent, None)

    def end_change(self, change: Round) -> None:
        state, begun, said = self._state, change.begun, self.waiting.pop(0)
        self.change = None
        self.changes.append(change)
        if assignee_in(said.text) is None:
            self._keep_order(change)
            self._end_answer(change, begun.asked, said) if begun.asked else self._end_statement(change, said)
        opened = state.rounds[-1]
        if opened.stage == "drafted":
            done = {a.intent for a in change.drafted.asked if change.outcome(a) != "skipped"} | self.assigned.keys()
            opened.taken |= {a.id for a in opened.drafted.asked if a.intent in done or not self.is_live(a)}
            opened.taken_new += change.net_new

    def _end_answer(self, change: Round, asked: Asked, said: Amended) -> None:
        state, before, is_answered = self._state, change.begun.before, change.outcome(asked) != "skipped"
        others = {by: text for by, text in before.items() if said.keeps_others and by.casefold() != said.by.casefold()}
        was = "\n".join(text for by, text in before.items() if by not in others)
        self.answers[asked.id] = others | ({said.by: said.text} if is_answered else {})
        if is_answered or not others:
            state.turns.append(change)
        for key, value in list(state.config.items()):
            is_its_own = key == asked.fills or (value and value in was and f"{key}:" in was.lower())
            if is_its_own and key not in change.config and not others:
                del state.config[key]
        first = change.begun.resolution
        if asked.conflict and others and first not in ("open", state.conflicts[asked.conflict].resolution):
            conflict = state.conflicts[asked.conflict]
            state.retired -= {conflict.loser}
            state.conflicts[conflict.id] = conflict.model_copy(update={"resolution": "open"})
            self.disputes[conflict.id] = ", and ".join(
                f'{by} chose "{it}"' for by, it in self.answers[asked.id].items()
            )
        else:
            self.disputes.pop(asked.conflict, None)
        if not is_answered and said.text.strip().lower() not in ("", SKIP):
            self.history.append(Line(said.time, said.by, asked.id, UNCLEAR, was, said.text))
        elif was or is_answered:
            action = "withdrawn" if not is_answered else "revised" if was else "answered"
            self.history.append(Line(said.time, said.by, asked.id, action, was, said.text * is_answered))

    def _end_statement(self, change: Round, said: Amended) -> None:
        assert change.begun.restated is not None
        name, text = change.begun.restated.id, change.begun.text
        self.rechecks.pop(name, None)
        self.assigned.pop(check_of(name), None)
        if text:
            self.corrections.pop(name, None)
        if change.atoms and text:
            self.successors[name] = change.atoms[0].id
        was = change.begun.restated.text * bool(change.begun.replaces)
        action = "withdrawn" if not text else "confirmed" if text == was else "revised" if was else "restored"
        if was or text:
            self.history.append(Line(said.time, said.by, name, action, was, text))

    def _keep_order(self, change: Round) -> None:
        """New words stand where the old ones stood."""
        atoms, new = self._state.atoms, [atom.id for atom in change.atoms]
        order = [name for name in atoms if name not in new]
        at = next((at for at, name in enumerate(order) if name in change.begun.replaces), len(order))
        self._state.atoms = {name: atoms[name] for name in [*order[:at], *new, *order[at:]]}

    def correct(self, event: Corrected) -> None:
        state = self._state
        for atom in [atom for atom in state.settled if atom.in_context == event.assumption]:
            self._withdraw([atom])
            self.corrections[atom.id] = event
            self.history.append(Line(event.time, event.by, atom.id, "found false", atom.text, finding_of(event)))
            if state.worded:
                paragraphs = [each for each in state.worded.paragraphs if atom.id not in each[1]]
                state.worded = state.worded.model_copy(update={"paragraphs": paragraphs, "overview": ""})


def finding_of(event: Corrected) -> str:
    return event.finding.rpartition(" — ")[2]


def _repeats(repeat: Atom, atom: Atom) -> bool:
    if repeat.judgement:
        return repeat.judgement.repeats == atom.id
    return gist(repeat.text) == gist(atom.text) and (repeat.stands_alone or repeat.context == atom.context)
