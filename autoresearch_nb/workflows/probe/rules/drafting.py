"""Phase 4 without a model: each persona picks its best questions from the bank, unaware of the others."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import product

from autoresearch_nb._util.text import join, shorten
from autoresearch_nb.engine.forms import Evidence, Question
from autoresearch_nb.offline import grammar
from autoresearch_nb.offline.claims import read_claim
from autoresearch_nb.offline.words import measures, terms
from autoresearch_nb.project.facts import Fact
from autoresearch_nb.project.references import listing
from autoresearch_nb.workflows.probe.personas import CONSTRAINTS
from autoresearch_nb.workflows.probe.records import DEMANDS, Asked, Atom, AtomType
from autoresearch_nb.workflows.probe.rules.question_bank import Template, bank, fill
from autoresearch_nb.workflows.probe.rules.topic import themes_in
from autoresearch_nb.workflows.probe.state import ProbeState

DRAFTS_EACH = 2

_RELEVANCE = {"theme": 0.9, "pair": 0.85, "fact": 0.7, "after": 0.72, "later theme": 0.62, "domain": 0.58, "any": 0.48}
_TYPES = {"assumption": AtomType.ASSUMPTION, "risk": AtomType.RISK, "excluded": AtomType.OUT_OF_SCOPE}
# A report of what has happened is typed as an assumption or a risk too, and cannot "turn out to be false".
_UNCERTAIN = re.compile(r"(?i)\b(?:assum\w+|belie\w+|expect\w*|trusts|safe|will|might|could|may|likely)\b")


@dataclass
class _Trigger:
    """What makes a question apply."""

    relevance: float
    slots: dict[str, str] = field(default_factory=dict)
    facts: list[Fact] = field(default_factory=list)
    atoms: list[Atom] = field(default_factory=list)
    evidence: list[Evidence] = field(default_factory=list)


def relevance_floor(state: ProbeState) -> float:
    """The relevance that a question needs. It rises each round, so the probe ends before the bank does."""
    done = sum(entry.drafted.kind == "round" and not entry.is_silent for entry in state.since_reopening)
    return 0.3 + done * (0.045 if state.settings.depth == "deep" else 0.09)


def draft(state: ProbeState, persona: str) -> list[Asked]:
    asked = {earlier.intent for _, earlier in state.askings()}
    decided = {earlier.keeps for entry, earlier in state.askings() if entry.outcome(earlier) == "answered"}
    ruling_out = asked | set(state.settings.topic.themes)
    candidates = []
    for template in bank(persona):
        if template.id in asked or template.fills in state.config or ruling_out.intersection(template.unless):
            continue
        trigger = next(_triggers(state, template), None)
        if trigger is None:
            continue
        candidate = _from_template(state, persona, template, trigger)
        is_covered = bool(covering(state, candidate))
        if state.settings.mode == "autonomous":
            candidate.relevance += 0.5 if candidate.settled or is_covered else 0
        elif is_covered or (candidate.keeps and candidate.keeps in decided):
            continue
        if persona == CONSTRAINTS and template.id == "unwritten-rules" and len(state.settings.topic.hints) < 2:
            candidate.relevance = 2.0  # a topic that names few limits is asked for its unspoken ones first
        if candidate.relevance >= relevance_floor(state):
            candidates.append(candidate)
    return sorted(candidates, key=lambda candidate: -candidate.relevance)[:DRAFTS_EACH]


def from_bank(state: ProbeState, persona: str, name: str) -> Asked:
    """One question by name, whether or not it would have come up."""
    template = next(template for template in bank(persona) if template.id == name)
    return _from_template(state, persona, template, _Trigger(1.0))


def covering(state: ProbeState, asked: Asked) -> list[Atom]:
    """The statements that already answer a question."""
    pattern = asked.covers
    return [atom for atom in state.settled if pattern and re.search(pattern, atom.said or atom.text, re.IGNORECASE)]


def _triggers(state: ProbeState, template: Template) -> Iterator[_Trigger]:
    topic, themes = state.settings.topic, set(template.theme)
    in_domain = set(template.domain) & set(topic.domains)
    if themes & set(topic.themes):
        if in_domain or not template.domain:
            yield _Trigger(_RELEVANCE["domain" if in_domain else "theme"])
    elif themes:
        mentions = (atom for atom in _own_atoms(state) if themes & set(themes_in(atom.said)))
        # One mention in passing does not make a theme.
        if not template.domain and "writing" not in topic.themes and len(list(mentions)) > 1:
            yield _Trigger(_RELEVANCE["later theme"], dict.fromkeys(("thing", "things", "a_thing"), ""))
    elif template.needs:
        yield from _from_code(state, template.needs)
    elif template.after == "change":
        yield from _from_changes(state)
    elif template.after:
        yield from _from_answers(state, template.after)
    elif template.pair:
        sides = [[atom for atom in state.settled if re.search(cue, atom.text, re.IGNORECASE)] for cue in template.pair]
        for one, other in product(*sides):
            if one is not other:
                yield _Trigger(_RELEVANCE["pair"], {"said": _quote(one), "said2": _quote(other)}, atoms=[one, other])
    elif in_domain or not template.domain:
        yield _Trigger(_RELEVANCE["domain" if in_domain else "any"])


def _from_code(state: ProbeState, need: str) -> Iterator[_Trigger]:
    grounding, topic = state.grounding, state.settings.topic
    if need == "metric":
        if state.config.get("metric"):
            yield _Trigger(_RELEVANCE["theme"])
    elif need == "vague":
        if topic.vague:
            yield _Trigger(_RELEVANCE["theme"], {"name": topic.vague})
    elif need == "absent":
        # A verb or a term of the trade needs no definition for being new to the project.
        is_known = any(themes_in(word) or terms(word) == terms(topic.action) for word in grounding.absent)
        if grounding.core and len(grounding.absent) == 1 and not is_known:
            yield _Trigger(_RELEVANCE["theme"], {"name": grounding.absent[0]})
    elif need == "exists":
        if grounding.exists:
            yield _Trigger(
                _RELEVANCE["theme"], {"fact": grounding.exists[0].sentence}, evidence=[grounding.exists[0].at]
            )
    else:
        used = {fact.sentence for _, asked in state.askings() for fact in asked.shown}
        for fact in grounding.facts:
            is_capacity = fact.shape == "setting" and measures(fact.name) & {"concurrency", "rate"}
            is_named = fact.shape in ("link", "history") and need == fact.name
            wanted = need == fact.shape or is_named or (need == "capacity" and is_capacity)
            if wanted and fact.sentence not in used and fact.relevance >= (0.3 if is_capacity else 0.5):
                value = fact.value if fact.shape == "link" else shorten(fact.value.rstrip("."), 110).replace('"', "'")
                sentence = re.sub(r'(?<![.!?…])"$', '".', fact.sentence)  # one that ends in a quotation has no stop
                slots = {"fact": sentence, "name": fact.name, "value": value, "owner": fact.owner or fact.at.path}
                yield _Trigger(_RELEVANCE["fact"] + 0.25 * fact.relevance, slots, [fact])


def _own_atoms(state: ProbeState) -> list[Atom]:
    """The user's statements, without those that answer a follow-up: following up on these would never end."""
    stated = [atom for atom in state.settled if not atom.restates]
    return [atom for atom in stated if not ((asked := state.source_of(atom)) and asked.follows)]


def _from_changes(state: ProbeState) -> Iterator[_Trigger]:
    for change in state.changes:
        if change.places and change.atom not in state.retired:
            atom, fact, places = state.atoms[change.atom], change.fact, join([str(at) for at in change.places])
            slots = {"said": _quote(atom), "fact": grammar.mid_sentence(fact.sentence), "name": fact.name}
            yield _Trigger(_RELEVANCE["after"], slots | {"value": places}, atoms=[atom], evidence=change.places)


def _from_answers(state: ProbeState, sort: str) -> Iterator[_Trigger]:
    busy = {name for _, asked in state.askings() for name in asked.follows}
    busy |= {name for conflict in state.open_conflicts for name in (conflict.atom, conflict.other)}
    for atom in reversed(_own_atoms(state)):
        amount = _amount(atom, sort)
        if atom.id not in busy and (amount or _is_of_sort(atom, sort)) and len(atom.text) < 160:
            yield _Trigger(_RELEVANCE["after"], {"said": _quote(atom), "amount": amount}, atoms=[atom])


def _amount(atom: Atom, sort: str) -> str:
    measured = measures(atom.text)
    for quantity in read_claim(atom.text).quantities if atom.type in DEMANDS else ():
        is_limit = quantity.low < 0 and not (quantity.dimension == "share" or "attempts" in measured)
        is_wait = quantity.dimension == "time" and 60 <= quantity.value <= 86400 and measured & {"attempts", "delay"}
        if (sort == "limit" and is_limit) or (sort == "duration" and is_wait):
            return quantity.amount
    return ""


def _is_of_sort(atom: Atom, sort: str) -> bool:
    if sort in _TYPES:
        return atom.type is _TYPES[sort] and (sort == "excluded" or bool(_UNCERTAIN.search(atom.text)))
    if sort == "absolute":
        is_absolute = re.search(r"(?i)\b(?:never|always|every|all (?!of))", atom.said) and len(atom.said.split()) > 3
        return atom.type in DEMANDS and bool(is_absolute)
    is_binding = re.search(r"(?i)\b(?:must|shall)\b", atom.said)
    return sort == "requirement" and atom.type is AtomType.REQUIREMENT and bool(is_binding)


def _quote(atom: Atom) -> str:
    return shorten(atom.text.rstrip("."), 160).replace('"', "'")


def _current_fact(state: ProbeState, shows: str) -> Fact | None:
    """What the code has now for the thing that a question asks."""
    facts = state.grounding.facts
    if shows == "dependencies":
        used = [fact for fact in facts if fact.shape == "dependency"]
        sentence = f"The project depends on {listing([fact.name for fact in used], 5)}."
        return Fact(shape="link", sentence=sentence, at=used[0].at) if used else None
    for fact in facts:
        named = measures(fact.name) if fact.shape == "setting" else set()
        if "timeout" in named and "retry" not in state.settings.topic.themes:
            named.add("lifetime")
        if shows == "attempts" and fact.quantity and fact.quantity.dimension != "count":
            continue
        if shows in (fact.shape, fact.shape == "link" and fact.name) or (shows in named and fact.relevance >= 0.45):
            return fact
    return None


def _from_template(state: ProbeState, persona: str, template: Template, trigger: _Trigger) -> Asked:
    # A run that was begun before there was a slot `effort` has none.
    given = {"effort": "this work"} | state.settings.topic.slots | trigger.slots
    slots = {name: value for name, value in given.items() if value}
    facts, keeps = list(trigger.facts), ""
    today = facts[0] if template.shows == "itself" else _current_fact(state, template.shows) if template.shows else None
    if today and template.shows != "itself":
        facts.append(today)
        slots["fact"] = today.sentence
    if today and today.shape != "link":
        keeps = f"Keep as it is: {grammar.mid_sentence(today.value if today.shape == 'note' else today.sentence)}"
    offers = [fill(offer, slots) for offer in template.offer]
    if template.fills == "guard" and state.grounding.test_command:
        offers.insert(0, f"`{state.grounding.test_command}`")
    asking = fill(template.confirm if today and template.confirm else template.ask, slots)
    if today and not template.confirm and template.shows != "itself":
        asking += f" Today {grammar.mid_sentence(today.sentence)}."
    question = Question(
        id="",
        text=asking,
        asked_by=persona,
        why=template.why,
        options=[keeps, *offers] if keeps else offers,
        evidence=[*trigger.evidence, *(at for fact in facts for at in (fact.at, *fact.also))],
    )
    return Asked(
        question=question,
        intent=template.id,
        say=fill(template.say, slots),
        numbers={dimension: fill(statement, slots) for dimension, statement in template.numbers.items()},
        type=template.type,
        covers=template.covers,
        fills=template.fills,
        shown=facts,
        keeps=keeps,
        settled=bool(today and template.confirm),
        follows=[atom.id for atom in trigger.atoms],
        original=asking,
        relevance=round(trigger.relevance + template.weight, 3),
    )
