"""The map from each statement to its question, answer, evidence, conflicts and tasks."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from autoresearch_nb._util.disk import digest
from autoresearch_nb._util.text import shorten
from autoresearch_nb.engine.forms import Evidence
from autoresearch_nb.engine.ledgers import Ledger, ledger
from autoresearch_nb.engine.report import Card, Map
from autoresearch_nb.workflows.probe import ledgers
from autoresearch_nb.workflows.probe.living.claims import supports_of
from autoresearch_nb.workflows.probe.records import Atom, Conflict
from autoresearch_nb.workflows.probe.state import ProbeState

COLUMNS = ("question", "answer", "evidence", "conflicts", "tasks")
_RELATIONS = {"agrees": "agrees", "differs": "differs", "named": "is named", "unrelated": "is no conflict"}


@dataclass(frozen=True)
class PlannedTask:
    id: str
    title: str
    criterion: str
    part_of: str
    path: str
    """Its own file, or else the plan's."""


def map_of(state: ProbeState, tasks: Sequence[PlannedTask], name: str) -> Map:
    """`name` tells this run's map from another's on the same page."""
    rows = []
    for atom in (atom for atom in state.active if atom.type.is_settled):
        own = Card(atom.id, "statement", atom.text, (f"{state.type_of(atom)} {atom.id}",))
        conflicts = [each for each in state.conflicts.values() if atom.id in (each.atom, each.other)]
        cards = [*_asking(state, atom), *_evidence(state, atom), *(_conflict(state, each) for each in conflicts)]
        cards += (_task(task) for task in tasks if {atom.in_context, atom.text} & {task.criterion, task.part_of})
        rows.append((own, cards))
    return Map(digest(name.encode(errors="replace"))[:8], COLUMNS, rows, state.options.repo)


def as_ledger(links: Map) -> Ledger:
    def cell(cards: list[Card], kind: str) -> str:
        return "\n".join(card.text for card in cards if card.kind == kind)

    rows = ((own.id, own.title, *(cell(cards, kind) for kind in COLUMNS)) for own, cards in links.rows)
    return ledger(" ".join(["id", "statement", *COLUMNS]), rows)


def _asking(state: ProbeState, atom: Atom) -> Iterator[Card]:
    for entry, asked in state.askings():
        if (entry.number, asked.id) == (atom.round, atom.source):
            shown = (f"It showed {at}: `{at.quote}`" for at in asked.question.evidence)
            about = f"{asked.id}, asked by the {asked.persona} in round {entry.number}."
            yield Card(f"q-{asked.id}", "question", asked.question.text, (about, *shown))
            given = state.team.answers_to(entry, asked).items()
            answer = " / ".join(state.signed(by, text) for by, text in given) or atom.said or atom.text
            yield Card(f"a-{asked.id}", "answer", answer, (f"The answer to {asked.id}.",))
            return
    said = state.signed(atom.by, atom.said or atom.text)
    yield Card(f"a-{atom.id}", "answer", said, (f"From the {atom.source}. {atom.under}".strip(),))


def _evidence(state: ProbeState, atom: Atom) -> Iterator[Card]:
    def card(at: Evidence, relation: str, sentence: str = "") -> Card:
        lines = tuple(filter(None, [at.quote and f"`{at.quote}`", sentence]))
        return Card(f"e-{at}-{relation}", "evidence", f"{at} {relation}", lines, at.path)

    supports = supports_of(state, atom)
    yield from (card(each.fact.at, _RELATIONS[each.relation], each.fact.sentence) for each in supports)
    asked, cited = state.source_of(atom), [str(each.fact.at) for each in supports]
    yield from (card(at, "was shown") for at in (asked.question.evidence if asked else ()) if str(at) not in cited)


def _task(task: PlannedTask) -> Card:
    plan, _, number = task.id.rpartition("-")
    criterion = [task.criterion] * (task.criterion.rstrip(".") != task.title)
    return Card(task.id, "tasks", f"{number} {task.title}".strip(), (*criterion, f"Of plan {plan}."), task.path)


def _conflict(state: ProbeState, conflict: Conflict) -> Card:
    sides = [f"“{state.atoms[name].in_context}”" for name in (conflict.other, conflict.atom) if name]
    sides += [f"{conflict.fact.sentence} ({conflict.fact.at})"] if conflict.fact else []
    title = f"{conflict.id} {shorten(ledgers.outcome(conflict), 80)}"
    return Card(conflict.id, "conflicts", title, (" against ".join(sides), f"Why: {conflict.reason}"))
