"""Answers "which code handles this?", also when none does."""

import re

from autoresearch_nb.repo.facts import Fact
from autoresearch_nb.repo.files import role
from autoresearch_nb.repo.links import listing
from autoresearch_nb.repo.meaning import by_meaning
from autoresearch_nb.repo.mentions import Mention, Proof, enclosing, spread, unused_words
from autoresearch_nb.repo.patterns import footholds
from autoresearch_nb.repo.reading import read
from autoresearch_nb.text.words import join, shorten
from autoresearch_nb.workflows.research.records import Confidence, Doubt, Finding
from autoresearch_nb.workflows.research.site import Site

_SPEAKERS = {
    "source": "A comment or a message",
    "docs": "The documentation",
    "changelog": "The changelog",
    "test": "A test",
    "example": "An example",
    "config": "The configuration",
    "migration": "A migration",
}


def where(site: Site, *, with_parts: bool = False) -> Finding:
    """`with_parts` also tells of the code for a part of a missing subject, which else has a question of its own."""
    if not site.defined and not site.used:
        return _missing(site, with_parts)
    index = site.project.index
    if site.defined:
        shown = site.main
        by_file = {m.at.path: [other.name for other in shown if other.at.path == m.at.path] for m in shown}
        sentences = ["; ".join(f"{listing(names)} in `{path}`" for path, names in by_file.items()) + "."]
        if summary := _summary(site, shown[0]):
            sentences.append(f'{f"`{shown[0].name}`" if shown[1:] else "Its docstring"} says: "{summary}"')
        if site.confidence != "HIGH":
            shown = shown + spread(site.used, 2)
            sentences.append("The name fits, which does not show that the work is done there.")
    else:
        shown = spread(site.used, 4)
        users = [d.full_name if (d := enclosing(index, mention.at)) else mention.at.path for mention in shown]
        sentences = [f"Nothing is named after {site.subject.text}, but the name is used in {listing(users)}."]
    history = _prior_art(site)
    return Finding(
        answer=" ".join(sentences + [fact.sentence for fact in history]),
        confidence=site.confidence,
        evidence=[mention.at for mention in shown] + [fact.at for fact in history],
        ambiguities=_namesakes(site),
    )


def _summary(site: Site, mention: Mention) -> str:
    """The first sentence of its docstring."""
    lines = site.project.lines(mention.at.path)
    opening = "\n".join(lines[number - 1] for number in site.project.body(mention.at)[:30])
    match = re.match(r'(?s)(?:(?!\n\s*(?:def |class |@))[^"])*?:\n\s*r?"""\s*(\w.*?)(?:\.\s|\n\s*\n|\.?""")', opening)
    return shorten(re.sub(r":\w+:(?=`)|(?<=`)~", "", match[1]).replace("``", "`"), 160) + "." if match else ""


def _prior_art(site: Site) -> list[Fact]:
    """Decisions and open TODOs that have all of the subject's words."""
    paths = [m.at.path for m in site.found if role(m.at.path) in ("source", "docs") and m.proof <= Proof.SAID]
    facts = (fact for path in list(dict.fromkeys(paths))[:8] for fact in read(site.project.index.root, path).facts)
    found = [fact for fact in facts if fact.shape in ("decision", "todo") and site.subject.is_in(fact.value)]
    return sorted(found, key=lambda fact: fact.shape)[:2]


def _namesakes(site: Site) -> list[Doubt]:
    for mention in site.main:
        paths = sorted({other.at.path for other in site.defined if other.name == mention.name})
        if len(paths) > 1 and "." not in mention.name:
            text = f"`{mention.name}` is defined in {listing(paths)}. Which one is meant?"
            return [Doubt(text=text, category="Terminology", impact="MEDIUM")]
    return []


def _missing(site: Site, with_parts: bool) -> Finding:
    project, subject = site.project, site.subject
    sentences = [f"No code is named after {subject.text}."]
    if unused := unused_words(project.index, subject):
        words = join([f'"{word}"' for word in unused], "or")
        sentences.append(f"No file has the word {words}.")
    history = _prior_art(site)
    sentences += [fact.sentence for fact in history]
    evidence = [fact.at for fact in history]
    said = [mention for mention in site.found if mention.proof not in (Proof.NEARBY, Proof.PLACED)]
    for mention in spread(said, 0 if history else 2):
        sentences.append(f'{_SPEAKERS[role(mention.at.path)]} says: "{project.sentence(mention.at)}"')
        evidence.append(mention.at)
    doubts = []
    if with_parts and not unused:
        for part, code in footholds(project.index, subject, project.scope, project.tick):
            sentences.append(f"For {part.text} there is {listing([mention.name for mention in code[:2]])}.")
            evidence += [mention.at for mention in code[:2]]
    if alike := spread([mention for mention in site.found if mention.is_code], 2, 2):
        sentences.append(f"The closest code: {listing([mention.name for mention in alike])}.")
    elif alike := spread(by_meaning(project.index, subject, project.scope, project.models, project.tick), 2, 2):
        names = listing([mention.name for mention in alike])
        sentences.append(f"The closest in meaning: {names}.")
        text = f"The code may have another name for {subject.text}, as in {names}. Is it the same thing?"
        doubts.append(Doubt(text=text, category="Terminology", impact="LOW"))
    evidence += [mention.at for mention in alike]
    confidence: Confidence = "LOW" if evidence else "UNKNOWN"
    return Finding(answer=" ".join(sentences), confidence=confidence, evidence=evidence, ambiguities=doubts)
