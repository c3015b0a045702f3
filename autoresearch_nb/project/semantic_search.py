"""Finds code that does what a subject says under another name. What it finds is a guess."""

import re
from collections.abc import Sequence

from autoresearch_nb.engine.effects import Progress, Tick
from autoresearch_nb.offline.local_models import Models
from autoresearch_nb.offline.words import split_words
from autoresearch_nb.project.facts import Definition
from autoresearch_nb.project.files import in_scope, role
from autoresearch_nb.project.mentions import Mention, Proof, mentions
from autoresearch_nb.project.parsing import read
from autoresearch_nb.project.search import Index
from autoresearch_nb.project.subjects import Subject

_FILES = 12
_DEFINITIONS = 300
_ALIKE = 0.55


def by_meaning(
    index: Index, subject: Subject, scope: Sequence[str], models: Models | None, tick: Tick
) -> list[Mention]:
    """Definitions that go by a known other name, and then those whose name and summary read like the subject."""
    found = [
        mention
        for other in subject.kin()
        for mention in mentions(index, other, scope, tick)[:3]
        if mention.is_code and mention.proof is Proof.NAMED and len(split_words(mention.name.rpartition(".")[2])) <= 3
    ]
    if models is None:
        return found
    sources = [path for path in in_scope(index.root, index.paths, scope) if role(path) == "source"]
    if len(sources) > _FILES:
        sources = [hit.path for hit in index.rank(subject.text, 5 * _FILES, scope) if role(hit.path) == "source"]
    files = [read(index.root, path) for path in sources[:_FILES]]
    described = [(d, _summary(d, parsed.lines)) for parsed in files for d in parsed.definitions[:60]]
    wanted = models.embed([subject.text])[0]
    alike = []
    for definition, summary in described[:_DEFINITIONS]:
        tick(Progress(""))
        if (score := float(models.embed([summary])[0] @ wanted)) >= _ALIKE:
            alike.append(Mention(definition.at, Proof.NEARBY, definition.full_name, score))
    return found + sorted(alike, key=lambda mention: -mention.weight)


def _summary(definition: Definition, lines: list[str]) -> str:
    opening = " ".join(lines[definition.at.line - 1 : min(definition.last_line, definition.at.line + 8)])
    said = re.search(r'"""\s*([^"]{10,160}?)(?:\.\s|"""|$)', opening)
    return " ".join(split_words(definition.name)) + (f": {' '.join(said[1].split())}" if said else "")
