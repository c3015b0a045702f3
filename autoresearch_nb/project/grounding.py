"""What a project already says about a topic: its best files, and their facts weighed for relevance."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

from pydantic import BaseModel

from autoresearch_nb._util.disk import digest
from autoresearch_nb._util.text import shorten
from autoresearch_nb.engine.effects import Progress, Tick
from autoresearch_nb.engine.forms import Evidence
from autoresearch_nb.offline.words import measure_words, measures, split_words, stem, stem_list, terms
from autoresearch_nb.project import git, references
from autoresearch_nb.project.facts import Definition, Fact
from autoresearch_nb.project.files import in_scope, role
from autoresearch_nb.project.manifests import is_manifest, test_command
from autoresearch_nb.project.parsing import read
from autoresearch_nb.project.search import Index, index_of
from autoresearch_nb.project.secrets import redact

MAX_FILES = 20
_MAX_FACTS_OF_A_SHAPE = 12
_MAX_FACTS = {"history": 5, "note": 8}  # quotations are long, and repeat each other
_MIN_RELEVANCE = 0.25
_MIN_FIT = 0.06
_MIN_SHARED = 0.15
_CLOSEST = 3
_NEAR = 25
# A topic about one of these has to reckon with the settings of the others.
_KIN = [{"attempts", "timeout", "delay"}, {"rate", "concurrency", "batch"}, {"lifetime", "size"}]


class Grounding(BaseModel):
    files: dict[str, str] = {}
    """The files that were read, best first, with the digest of each."""
    core: list[str] = []
    """The source files that the topic is most likely to change."""
    facts: list[Fact] = []
    exists: list[Fact] = []
    """Signs that part of the topic is already built, as a model found."""
    absent: list[str] = []
    """Words of the topic that no searched file has."""
    test_command: str | None = None


class _Topic:
    """A topic's words, each weighted by how rare it is in this project."""

    def __init__(self, index: Index, text: str) -> None:
        self.terms = [term for term in terms(text) if term not in stem_list("light") | stem_list("units")] or terms(
            text
        )
        self.anchor = ""
        self.measures = measures(" ".join(self.terms)) - {"latency", "cost"}
        self.kin = self.measures.union(*(group for group in _KIN if group & self.measures))
        # Words that say little still count a little: in "limit the size of a file" they are all there is.
        known = (term for term in terms(text) if index.has_word(term, "source"))
        self._weights = {term: (1 + index.rarity(term)) ** 0.5 * (1 if term in self.terms else 0.3) for term in known}
        self._total = sum(self._weights.values()) or 1

    def coverage(self, text: str) -> float:
        found = _stems(text)
        return sum(weight for term, weight in self._weights.items() if term in found) / self._total

    def is_named_in(self, text: str) -> bool:
        """Whether a text has the first of the topic's words that the code uses, which is often its verb."""
        return next((term for term in self.terms if term in self._weights), "") in _stems(text)

    def is_spelt_out_in(self, text: str) -> bool:
        """Whether a text has two of the topic's words, as `PASSWORD_RESET_TIMEOUT` does."""
        return len(set(terms(text)).intersection(self.terms)) > 1

    def is_derived_from(self, name: str) -> bool:
        """Whether one of its words is a longer form of a word in the name, as "delivery" is of `deliver`."""
        return any(term.startswith(word) for word in terms(name) if len(word) > 3 for term in self.terms)

    def fit(self, definition: Definition, lines: list[str]) -> float:
        """How much a definition has to do with the topic, by its body and its name."""
        body = lines[definition.at.line - 1 : definition.last_line]
        counts = Counter(map(stem, split_words("\n".join(body))))
        damping = 1.5 + len(body) / 40
        density = sum(w * counts[t] / (counts[t] + damping) for t, w in self._weights.items()) / self._total
        is_slight = len(body) < 4 and not definition.is_class
        return (density + 0.6 * self.coverage(definition.full_name)) * (0.6 if is_slight else 1)


def _stems(text: str) -> set[str]:
    """With the other words for the same measure: `tries_left` and `MAX_ATTEMPTS` are about retrying."""
    counts_tries = not {"attempts", "tries", "retries"}.isdisjoint(split_words(text))
    found = set(terms(text))
    return found | (measure_words("attempts") if counts_tries else set())


def ground(root: Path, text: str, scope: Sequence[str], tick: Tick) -> Grounding:
    index = index_of(root, scope)
    topic = _Topic(index, text)
    hits = index.rank(text, 3 * MAX_FILES, scope)
    weights = {hit.path: 0.5 + 0.5 * hit.score / hits[0].score for hit in hits}
    tick(Progress("Reading the most relevant files"))
    near = _definitions(index, topic, text, weights)
    closest = _closest(near)
    links: list[Fact] = []
    core = []
    if closest:
        best, beside = closest[0], read(root, closest[0].at.path).definitions
        anchor = next((each for each in beside if each.is_class and each.name == best.owner), best)
        # A base that knows nothing of the topic, such as a framework's own, is not about to change.
        bases = references.base_classes(index, anchor)
        bases = [base for base in bases if topic.coverage("\n".join(read(root, base.at.path).lines)) >= _MIN_SHARED]
        core = in_scope(root, dict.fromkeys([anchor.at.path, *(base.at.path for base in bases)]), scope)
        topic.anchor = anchor.name
        for each in closest:
            name, sentence = "neighbour", f"`{each.full_name}` is close to the topic."
            if each is best:
                name, sentence = "anchor", f"The closest code is `{each.full_name}`."
            links.append(Fact(shape="link", name=name, sentence=sentence, value=f"`{each.full_name}`", at=each.at))
        links += references.relatives(index, anchor, bases)
        links += islice(chain.from_iterable(references.callers(index, each) for each in [best, anchor, *closest]), 1)
        owners = {each.name for each in [anchor, *bases]}
        methods = [each for path in core for each in read(root, path).definitions if each.owner in owners]
        links += islice((fact for each in [*closest, *methods] for fact in references.failures(index, each, core)), 1)
        links += islice(
            (fact for each in [anchor, *closest] for fact in references.tests_of(index, each, topic.coverage)), 1
        )
        nearest = {each: score for each, score in islice(near.items(), _NEAR) if score >= near[best] / 3}
        links += references.telling_lines(index, nearest, topic.coverage)
        if not any(link.name == "access" for link in links):
            links += references.guards(index, [path for path in weights if role(path) == "source"])
        links += references.subjects(near, terms(text))
        weights |= {each.at.path: max(0.9, weights[each.at.path]) for each in closest}
    used = _constants_in(index, core)
    callers = [at.path for fact in links if fact.name == "callers" for at in (fact.at, *fact.also)]
    for nearby, floor in ((callers, 0.7), (core, 1.0), (_defining_files(index, topic, used), 0.7)):
        weights |= {path: max(floor, weights.get(path, 0)) for path in in_scope(root, nearby, scope)}
    paths = sorted(weights, key=lambda path: -weights[path])[:MAX_FILES]
    facts = [fact.model_copy(update={"relevance": 0.8}) for fact in links]
    for path in paths:
        tick(Progress(f"Reading {path}"))
        for fact in read(root, path).facts:
            relevance = _relevance(fact, topic, is_core=path in core or fact.name in used) * weights[path]
            facts.append(fact.model_copy(update={"relevance": round(min(relevance, 1), 2)}))
    manifests = [path for path in index.paths if is_manifest(path)][:10]
    for path in manifests:
        declared = (fact for fact in read(root, path).facts if fact.shape in ("runtime", "dependency"))
        facts += (fact.model_copy(update={"relevance": 0.4 if "/" in path else 0.5}) for fact in declared)
    facts += _history(root, core or paths[:1], topic)
    return Grounding(
        files={path: digest((root / path).read_bytes()) for path in dict.fromkeys(paths + manifests)},
        core=core,
        facts=_best(facts),
        absent=_absent(index, text),
        test_command=test_command(root, index.paths),
    )


def _constants_in(index: Index, core: Sequence[str]) -> set[str]:
    """The constants that the core files name. `app.session_lifetime` reads the setting `SESSION_LIFETIME`."""
    text = "\n".join(line for path in core for line in read(index.root, path).lines)
    return {name.upper() for name in re.findall(r"\b[A-Z][A-Z_\d]{3,}\b|(?<=\.)[a-z]+(?:_[a-z]+){2,}\b", text)}


def _defining_files(index: Index, topic: _Topic, constants: set[str]) -> list[str]:
    """Where those of the constants that bear on the topic are defined; such a file may have none of its words."""
    wanted = [name for name in sorted(constants) if measures(name) & topic.kin or topic.coverage(name)]
    return [path for name in wanted[:10] for path in index.definers(name)[:1]]


def _definitions(index: Index, topic: _Topic, text: str, weights: dict[str, float]) -> dict[Definition, float]:
    """The functions and classes of the best source files, with how well each fits the topic, best first."""
    scores = {}
    for path in [path for path in weights if role(path) == "source"][: 2 * MAX_FILES]:
        parsed = read(index.root, path)
        # Rust keeps a file's tests at its end.
        end = parsed.lines.index("#[cfg(test)]") if "#[cfg(test)]" in parsed.lines else len(parsed.lines)
        for each in parsed.definitions:
            if each.at.line <= end and each.name != each.owner and not each.name.endswith(("Error", "Exception")):
                fit = topic.fit(each, parsed.lines) + 0.3 * topic.coverage(path) + (f"`{each.name}`" in text)
                scores[each] = fit * weights[path]
    return dict(sorted(scores.items(), key=lambda pair: (-pair[1], not topic.is_derived_from(pair[0].name))))


def _closest(near: dict[Definition, float]) -> list[Definition]:
    """The best few, each from another file."""
    floor, by_file = max(_MIN_FIT, max(near.values(), default=0) / 2), dict[str, Definition]()
    for definition in (each for each, score in near.items() if score >= floor):
        by_file.setdefault(definition.at.path, definition)
    return list(by_file.values())[:_CLOSEST]


def _relevance(fact: Fact, topic: _Topic, *, is_core: bool) -> float:
    part = role(fact.at.path)
    if part in ("test", "example") or fact.shape in ("handler", "runtime", "dependency"):
        return 0.0
    if fact.shape in ("note", "history", "todo", "decision"):
        # A comment in the closest code need not repeat the name of the function that it stands in.
        in_anchor = is_core and fact.owner == topic.anchor and topic.coverage(fact.value)
        text = f"{fact.value} {fact.owner}" if in_anchor else fact.value
        shared = len(_stems(text) & set(topic.terms)) + bool(topic.anchor and topic.anchor in fact.value)
        coverage = topic.coverage(text)
        if topic.is_spelt_out_in(fact.value):
            coverage = max(coverage, 0.55)
        if shared > (1 if fact.shape == "decision" else 2):
            coverage = max(coverage, 0.7 if fact.shape == "decision" else 0.5)
        # An ADR may bind the work without naming it. Any other such remark is about something else.
        is_aside = fact.shape != "decision" and not topic.is_named_in(fact.value)
        if is_aside or coverage < 0.45 or shared < min(2, len(topic.terms)):
            return 0.3 if is_core and fact.shape == "todo" else 0.0
        return coverage * (1.0 if is_core or fact.shape != "note" else 0.8)
    if part in ("docs", "migration") and fact.shape not in ("field", "index"):
        return 0.0
    named = topic.coverage(f"{fact.name} {fact.owner}" if fact.shape != "write" else fact.sentence)
    if fact.shape not in ("setting", "flag", "codes"):
        return named + 0.3 * (is_core or (fact.shape == "route" and named > 0))
    # PUSHOVER_RETRY_DELAY has a topic word in it, and belongs to something else.
    own = set(terms(fact.name)) - stem_list("light") - stem_list("units")
    foreign = own - set(topic.terms) - measure_words(*topic.kin)
    if topic.is_spelt_out_in(fact.name) and not foreign - measure_words():
        return max(named, 0.9)
    if is_core:
        related = 0.55 if measures(fact.name) & topic.kin else 0.35 if fact.shape != "flag" else 0.0
        in_anchor = 0.05 * (fact.owner.partition(".")[0] == topic.anchor)
        return (related + in_anchor + topic.coverage(fact.name)) * (0.75 if foreign else 1)
    return named * (0.4 if foreign else 0.9) * (0.5 + max(named, topic.coverage(f"{fact.at.path} {fact.owner}")))


def _history(root: Path, paths: Sequence[str], topic: _Topic) -> Iterator[Fact]:
    """Reverts and earlier tries in the history of the files that would change."""
    for path in paths:
        commits = git.recent_commits(root, path)
        subjects = {subject for _, _, subject in commits}
        for commit, date, subject in commits:
            if f'Revert "{subject}"' in subjects:
                continue  # nothing of it is left, and its revert is quoted
            is_revert = bool(re.match(r"(?i)revert|roll ?back|back out", subject))
            coverage = topic.coverage(subject)
            shared = _stems(subject) & set(topic.terms)
            is_a_try = topic.is_named_in(subject) and len(shared) >= min(2, len(topic.terms))
            if (coverage >= 0.2) if is_revert else (coverage >= 0.5 and is_a_try):
                text = shorten(redact(subject), 140)
                undone = re.fullmatch(r'Revert (".*")', text)
                what = f"reverted {undone[1]}." if undone else f'says: "{text}"'
                yield Fact(
                    shape="history",
                    name="revert" if is_revert else "commit",
                    sentence=f"Commit {commit} of {date} {what}",
                    value=text,
                    at=Evidence(path=path, line=0, quote=f"{commit} {text}"),
                    relevance=round(min(1, coverage + 0.5 * is_revert), 2),
                )


def _best(facts: list[Fact]) -> list[Fact]:
    kept: dict[str, Fact] = {}
    shapes: Counter[str] = Counter()
    for fact in sorted(facts, key=lambda fact: -fact.relevance):
        has_room = shapes[fact.shape] < _MAX_FACTS.get(fact.shape, _MAX_FACTS_OF_A_SHAPE)
        if has_room and fact.relevance >= _MIN_RELEVANCE and fact.sentence not in kept:
            kept[fact.sentence] = fact
            shapes[fact.shape] += 1
    return list(kept.values())


def _absent(index: Index, text: str) -> list[str]:
    words = {stem(word): word for word in split_words(text) if len(word) > 3}
    wanted = [term for term in terms(text) if term in words and term not in stem_list("light")]
    return [words[term] for term in wanted if not index.has_word(term)] if index.paths else []


def open_todos(root: Path) -> list[str]:
    """Things that the project says it still has to do: ready-made topics."""
    index = index_of(root)
    paths = index.files_with("TODO")[:10]
    todos = (fact.value for path in paths for fact in read(root, path).facts if fact.shape == "todo")
    return [todo.rstrip(".") for todo in todos if re.fullmatch(r"(?:[A-Za-z-]+,? ){3,11}[A-Za-z-]+\.?", todo)][:3]
