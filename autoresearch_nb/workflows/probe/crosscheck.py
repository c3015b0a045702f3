"""Phase 8: holds new atoms against the project and against each other."""

from collections.abc import Hashable, Iterable, Sequence
from functools import partial

from autoresearch_nb.engine.effects import Progress, Tick
from autoresearch_nb.engine.forms import Evidence
from autoresearch_nb.offline.claims import read_claim
from autoresearch_nb.offline.conflicts import find_conflicts, gist
from autoresearch_nb.offline.local_models import load_models
from autoresearch_nb.project.code_conflicts import CodeChecker, places_stating
from autoresearch_nb.project.code_support import agrees, supporting
from autoresearch_nb.project.facts import Fact
from autoresearch_nb.project.files import check_repo
from autoresearch_nb.project.search import Index, index_of
from autoresearch_nb.workflows._shared.lookup import look_up
from autoresearch_nb.workflows.probe.records import Atom, AtomType, CodeChange, Conflict, CrossCheck
from autoresearch_nb.workflows.probe.rules.disagreement import with_disagreements
from autoresearch_nb.workflows.probe.state import TOPIC, ProbeState, Round


def cross_check(state: ProbeState, current: Round, tick: Tick) -> CrossCheck:
    root = state.options.repo
    check_repo(root)
    gone = state.given_up(current)
    held = [atom for atom in state.active if atom.type.is_settled and atom.id not in gone]
    fresh = [atom for atom in current.atoms if atom.type.is_settled]
    checked = CrossCheck()
    first: dict[Hashable, Atom] = {}
    for atom in held + fresh:
        first.setdefault(_sense(atom), atom)
    checked.duplicates += [atom.id for atom in fresh if first[_sense(atom)] is not atom]
    fresh = [atom for atom in fresh if first[_sense(atom)] is atom]
    models = None
    if fresh:
        models, problem = load_models(tick)
        checked.level = "rules and embedded models" if models else f"rules alone: {problem}"
    conflict = partial(Conflict, id="", round=current.number)
    conflicts = []
    is_opinion = bool(current.serial) and state.team.waiting[0].keeps_others
    tick(Progress("Checking the answers against the project"))
    index = index_of(root)
    topic = state.settings.topic.text
    checker = CodeChecker(index, state.grounding.core, models, tick)
    opening = [state.atoms[TOPIC]] if current.drafted.kind == "brief" else []
    checked.names = _whereabouts(index, [atom.text for atom in opening + current.atoms], tick)
    for atom in claims(opening + fresh):
        tick(Progress("Checking the answers against the project"))
        source = state.source_of(atom)
        shown = source.shown if source else []
        mismatch = None if atom.restates else checker.check(atom.text, against_notes=atom.id != TOPIC)
        changed = _changed_setting(atom, shown)
        if mismatch and not changed and _was_shown(mismatch.fact, shown):
            changed = mismatch.fact
        if changed:
            checked.changes.append(CodeChange(atom=atom.id, fact=changed, places=places_stating(index, changed, topic)))
        elif mismatch and not is_decided(state, mismatch.fact, checked.changes):
            conflicts.append(conflict(atom=atom.id, fact=mismatch.fact, reason=mismatch.reason))
        elif not (mismatch or atom.restates or atom.id == TOPIC):  # the topic is no statement of the spec
            confirmed = [fact for fact in shown if agrees(atom.text, fact)]
            if facts := confirmed or supporting(checker, index, atom.text, with_models=bool(models)):
                checked.agreeing[atom.id] = facts
    earlier = claims([atom for atom in held if atom.stands_alone], with_exclusions=True)
    atoms = earlier + claims([atom for atom in fresh if atom.stands_alone], with_exclusions=True)
    pause = partial(tick, Progress("Checking the answers against each other"))
    # A heading or a question may be all that says that something is left out.
    texts = [f"Out of scope: {atom.text}" if _is_excluded_by_context(atom) else atom.text for atom in atoms]
    for found in find_conflicts(texts, models, first_new=len(earlier), unsure=True, pause=pause):
        other, atom = atoms[found.a], atoms[found.b]
        # The items of one answer's list are put into the same sentence, and only look like edits of each other.
        is_one_answer = other.source == atom.source and (other.by == atom.by or not is_opinion)
        is_list = atom.round and is_one_answer and found.reason.startswith("two versions")
        if not is_list:
            conflicts.append(conflict(atom=atom.id, other=other.id, reason=found.reason, tier=found.tier))
    if is_opinion and fresh:
        said = [atom for atom in current.atoms if atom.type.is_settled and atom.source in current.captured.answers]
        conflicts = with_disagreements(conflicts, _spelt_out(state, held), _spelt_out(state, said), models)
        conflicts = [each for each in conflicts if each.atom not in checked.duplicates]
    checked.conflicts = with_ids(state, conflicts)
    return checked


def _spelt_out(state: ProbeState, atoms: Sequence[Atom]) -> list[Atom]:
    """With "Keep it as it is" as the value that it keeps."""
    kept = {
        atom.id: asked.shown[-1] for atom in atoms if atom.restates and (asked := state.source_of(atom)) and asked.shown
    }
    return [atom.model_copy(update={"text": kept[atom.id].sentence}) if atom.id in kept else atom for atom in atoms]


def _whereabouts(index: Index, texts: Iterable[str], tick: Tick) -> dict[str, Evidence | None]:
    """For each name in backticks: the file of that name, its definition, or else the first line that has it."""
    places = {}
    for name in dict.fromkeys(part.removesuffix("()") for text in texts for part in text.split("`")[1:-1:2]):
        tick(Progress(""))
        if name.split() == [name] and "(" not in name and any(map(str.isalpha, name)):
            found = look_up(index, name)
            paths = found.files or [path for path in index.paths if f"/{name.strip('/')}/" in f"/{path}/"]
            files = (Evidence(path=path, line=0) for path in paths)
            places[name] = next(iter([*files, *(each.at for each in found.definitions), *found.uses]), None)
    return places


def _sense(atom: Atom) -> Hashable:
    """Equal for repeats. The same short answer to another question is none."""
    return gist(atom.text), "" if atom.stands_alone else atom.context


def _is_excluded_by_context(atom: Atom) -> bool:
    return atom.type is AtomType.OUT_OF_SCOPE and not read_claim(atom.text).negated


def with_ids(state: ProbeState, conflicts: Iterable[Conflict]) -> list[Conflict]:
    first = len(state.conflicts) + 1
    return [conflict.model_copy(update={"id": f"c{number}"}) for number, conflict in enumerate(conflicts, first)]


def claims(atoms: Sequence[Atom], *, with_exclusions: bool = False) -> list[Atom]:
    """A risk says what might happen, so nothing contradicts it."""
    left_out = {AtomType.RISK} if with_exclusions else {AtomType.RISK, AtomType.OUT_OF_SCOPE}
    return [atom for atom in atoms if atom.type not in left_out]


def _was_shown(fact: Fact, shown: Sequence[Fact]) -> bool:
    return any(fact.at == other.at for other in shown)


def _changed_setting(atom: Atom, shown: Sequence[Fact]) -> Fact | None:
    """The setting that the question quoted, if the answer gives it another value."""
    for fact in shown if not atom.restates else ():
        today = fact.quantity
        stated = [each for each in read_claim(atom.text).quantities if today and each.dimension == today.dimension]
        # A bare number answers in the setting's own terms.
        bare = [word for word in atom.text.rstrip(".").replace(",", " ").split()[:1] if word.isdecimal()]
        values = [quantity.value for quantity in stated] or [int(word) for word in bare if word != fact.value]
        if today and values and today.value not in values:
            return fact
    return None


def is_decided(state: ProbeState, fact: Fact, changes: Sequence[CodeChange]) -> bool:
    """Whether the user has already chosen to change this line."""
    chosen = [conflict.fact for conflict in state.hidden_assumptions if conflict.resolution == "change the code"]
    return _was_shown(fact, [*filter(None, chosen), *(change.fact for change in (*state.changes, *changes))])
