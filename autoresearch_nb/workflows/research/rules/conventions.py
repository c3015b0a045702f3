"""Guesses for a feature that is not built yet, from how the project does other things."""

from collections import Counter
from itertools import islice

from autoresearch_nb.engine.forms import Evidence
from autoresearch_nb.project.files import role
from autoresearch_nb.project.mentions import is_only_types, occurrences
from autoresearch_nb.project.patterns import find_patterns
from autoresearch_nb.project.subjects import Subject, word
from autoresearch_nb.workflows.research.records import Answer
from autoresearch_nb.workflows.research.rules.closest import best_files
from autoresearch_nb.workflows.research.rules.site import Project, Site, names_of
from autoresearch_nb.workflows.research.rules.wording import table

_SHOWN = 3


def pattern(project: Project, subject: str) -> Answer:
    found = find_patterns(project.index.root, subject, project.tick, project.scope)
    found = [each for each in found if each.name not in (subject, f"like {subject}")][:2]
    sentences = [f"{each.name[0].upper()}{each.name[1:]}: {each.description}" for each in found]
    return _guess(sentences, [at for each in found for at in each.evidence[:2]], "no precedent")


def integration(project: Project, subject: str) -> Answer:
    names = map(Subject.of, table("kinds")["integration"]["extension_points"].split())
    sites = (Site(project, name) for name in names if occurrences(project.index, name.words[0]).any())
    # A file for hooks also holds helpers that are none.
    named = ([mention for mention in site.certain if site.subject.is_in(mention.name)] for site in sites)
    points = [each[0] for each in islice(filter(None, named), _SHOWN)]
    sentences = [f"New behaviour could be attached through {names_of(points)}."]
    return _guess(sentences, [point.at for point in points], "no middleware, hook, plugin or the like")


def edges(project: Project, subject: str) -> Answer:
    """The project's largest family of errors."""
    paths = best_files(project, [word("error"), word("exception")], {"source": 1}, 12)
    paths += [p for p in project.index.paths if role(p) == "source" and word("exceptions").is_in(p)][:12]
    paths = [path for path in dict.fromkeys(paths) if project.allows(path) and not is_only_types(path)]
    classes = [d for path in paths for d in project.file(path).definitions if d.is_class]
    errors = {d.name: d for d in classes if d.name.endswith(("Error", "Exception"))}
    for name, _ in Counter(base for d in classes for base in d.bases if base in errors).most_common(1):
        children = [d for d in classes if name in d.bases]
        sentence = f"Among the project's errors, `{name}` is extended by {names_of(children)}."
        return _guess([sentence], [errors[name].at, children[0].at], "")
    return _guess([], [], "no family of errors that it could join")


def _guess(sentences: list[str], evidence: list[Evidence], otherwise: str) -> Answer:
    if not evidence:
        return Answer.of("UNKNOWN", f"Not found: the search saw {otherwise}.")
    return Answer.of("LOW", "A guess, from how the project does other things.", *sentences, evidence=evidence)
