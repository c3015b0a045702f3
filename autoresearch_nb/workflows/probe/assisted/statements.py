"""Phase 7 with a model: the brief, a round's answers and reworded statements are each read in one request."""

import textwrap
from collections.abc import Iterator

from autoresearch_nb.engine.effects import Steps
from autoresearch_nb.engine.forms import NOT_APPLICABLE, SKIP, assignee_in, person
from autoresearch_nb.workflows.probe import follow_ups
from autoresearch_nb.workflows.probe.answers import atom_ids
from autoresearch_nb.workflows.probe.assisted.literal import is_quoted
from autoresearch_nb.workflows.probe.assisted.reader import Reader, Said
from autoresearch_nb.workflows.probe.assisted.readings import Reading
from autoresearch_nb.workflows.probe.events import AtomsExtracted, AtomsReviewed
from autoresearch_nb.workflows.probe.records import Asked, AtomType, Judgement
from autoresearch_nb.workflows.probe.state import ProbeState, Round

_PART = 6000  # characters of a brief whose statements fit into one reply
_LEAD_IN = 800  # characters before a part, which may hold its heading


def _parts(brief: str) -> Iterator[str]:
    part = ""
    for line in brief.splitlines():
        for piece in textwrap.wrap(line, _PART) or [""]:
            if len(part) + len(piece) > _PART:
                yield part
                part = ""
            part += f"{piece}\n"
    yield part


def read_brief(state: ProbeState) -> Steps[AtomsExtracted]:
    """The parts of a long one are read in turn, so that each is compared with those before it."""
    event, names, before = AtomsExtracted(), atom_ids(state), ""
    for number, part in enumerate(filter(str.strip, _parts(state.options.brief or "")), 1):
        reader = Reader(state, f"reading-brief-{number}", {"brief": Said(part.strip())}, list(event.atoms))
        reply = yield from reader.read("The model is reading the brief", "read-brief", before=before[-_LEAD_IN:])
        event.atoms += (yield from reader.atoms(reply, 0, names))["brief"]
        event.set_aside += reader.notes
        before = part
    for number, said in enumerate(_posts(state), 1):
        reader = Reader(state, f"reading-issue-{number}", said, list(event.atoms))
        reply = yield from reader.read("The model is reading the issue", "read-issue")
        event.atoms += (atom for atoms in (yield from reader.atoms(reply, 0, names)).values() for atom in atoms)
        event.set_aside += reader.notes
    return event


def _posts(state: ProbeState) -> Iterator[dict[str, Said]]:
    """As many at a time as fit. Anybody can write in an issue, so no command is taken from one."""
    batch: dict[str, Said] = {}
    for name, post in state.options.thread.named_posts().items() if state.options.thread else ():
        for part in filter(None, map(str.strip, _parts(post.text))):
            if batch and (name in batch or len(part) + sum(len(each.text) for each in batch.values()) > _PART):
                yield batch
                batch = {}
            batch[name] = Said(part, is_owners=False, by=post.by)
    yield from [batch] if batch else []


def read_round(state: ProbeState, current: Round) -> Steps[AtomsExtracted]:
    event, said = AtomsExtracted(), {}
    for asked in current.drafted.asked:
        answer = current.captured.answers.get(asked.id, "").strip()
        if not _take_button(event, asked, answer):
            by = current.captured.authors.get(asked.id, "")
            said[asked.id] = Said(answer, asked, is_owners=asked.id not in current.captured.self_answers, by=by)
    if said:
        reader = Reader(state, f"reading-{current.key}", said, state.active)
        reply = yield from reader.read("The model is reading the answers", "read-answers")
        yield from take_reading(event, current, reader, reply)
    for asked in current.drafted.asked:
        if asked.fills and event.outcomes[asked.id] in ("nothing", "not applicable"):
            event.config[asked.fills] = ""  # there is none, so it is not asked for again
    return event


def _take_button(event: AtomsExtracted, asked: Asked, answer: str) -> bool:
    """What the form's own buttons and choices send needs no reading."""
    if answer.lower() in ("", SKIP):
        event.outcomes[asked.id] = "skipped"
    elif to := assignee_in(answer):
        event.outcomes[asked.id], event.assigned[asked.id] = "skipped", to
    elif asked.conflict and (answer in asked.question.options or answer.lower() == NOT_APPLICABLE):
        event.outcomes[asked.id] = "answered"
        event.resolutions[asked.conflict] = follow_ups.CHOICES.get(answer, "dismissed")
    elif answer.lower() == NOT_APPLICABLE:
        event.outcomes[asked.id] = "not applicable"
    return asked.id in event.outcomes


def take_reading(event: AtomsExtracted, current: Round, reader: Reader, reply: Reading) -> Steps[None]:
    state, readings = reader.state, reader.readings(reply)
    atoms = yield from reader.atoms(reply, current.number, atom_ids(state))
    for name, said in reader.said.items():
        reading = readings.get(name)
        event.outcomes[name] = reading.outcome if reading else "vague" if said.text else "skipped"
        if said.asked and said.asked.conflict:
            resolution = reading.resolution if reading and reading.resolution in said.resolutions else None
            event.outcomes[name] = "answered" if resolution else "skipped"
            event.resolutions |= {said.asked.conflict: resolution} if resolution else {}
        own = current.captured.self_answers.get(name)
        if reading and reading.ask and not own and is_quoted(reading.ask, said.text):
            event.assigned[name] = person(reading.ask)
            atoms[name] = [atom for atom in atoms[name] if atom.type.is_settled]
            event.outcomes[name] = event.outcomes[name] if atoms[name] or reading.resolution else "skipped"
        for atom in atoms[name]:
            atom.confidence = own.confidence if own else None
            if atom.confidence == "low" and atom.judgement:
                atom.judgement.config = {}  # a guess is no value for a config
                atom.type = AtomType.ASSUMPTION if atom.type.is_net_new else atom.type
        event.atoms += atoms[name]
    event.also_answered = [a.id for a in state.unanswered() if a.id in reply.also_answered and not a.conflict]
    event.set_aside += reader.notes


def judge_again(state: ProbeState, current: Round) -> Steps[AtomsReviewed]:
    """For the atoms that no model has judged as they now stand: the user has reworded them, or the rules made them."""
    said = {atom.id: Said(atom.text, is_owners=atom.confidence is None) for atom in current.atoms if not atom.judgement}
    atoms = [atom.model_copy(deep=True) for atom in current.atoms]
    reader = Reader(state, f"rereading-{current.key}", said, state.active + [a for a in atoms if a.id not in said])
    reply = yield from reader.read("The model is checking the statements", "read-again")
    readings = reader.readings(reply)
    for reading in readings.values():
        del reading.statements[1:]
        for statement in reading.statements:
            statement.text = statement.quote = said[reading.id].text  # the user's wording stands
    names = [name for name, reading in readings.items() if reading.statements]
    judged = yield from reader.atoms(reply, current.number, iter([*names, *said]))
    for atom in atoms:
        if atom.id in names:
            new = judged[atom.id][0]
            atom.judgement, atom.restates, atom.heading, atom.question = (
                new.judgement,
                new.restates,
                new.heading,
                new.question,
            )
            atom.type = new.type if atom.type is AtomType.AMBIGUITY else atom.type
        elif atom.judgement:  # what was found against the old wording no longer holds
            found = atom.judgement
            found.conflicts = {other: reason for other, reason in found.conflicts.items() if other not in said}
            found.repeats = "" if found.repeats in said else found.repeats
        else:
            atom.judgement = Judgement()
    return AtomsReviewed(atoms=atoms, set_aside=reader.notes)
