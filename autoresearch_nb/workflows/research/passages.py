"""Answers a question that no definition is named after, from the lines and facts that have most of its words."""

import math
import re
from collections.abc import Sequence

import numpy as np

from autoresearch_nb.core.questions import Evidence
from autoresearch_nb.repo.facts import Fact
from autoresearch_nb.repo.files import role
from autoresearch_nb.repo.grounding import ground
from autoresearch_nb.repo.mentions import enclosing, occurrences, unused_words
from autoresearch_nb.repo.reading import read
from autoresearch_nb.repo.search import Scores
from autoresearch_nb.repo.subjects import Subject, Word
from autoresearch_nb.text.words import join, measures
from autoresearch_nb.workflows.research.records import Confidence, Finding
from autoresearch_nb.workflows.research.site import Project

_FILES = 8
_AROUND = 4
_ENOUGH = 0.65
"""The share of a question's words, weighted by rarity, that lines must have to be worth quoting."""
_AMOUNTS = {
    r"how many (?:times|attempts|tries|retries)|how often": "attempts",
    r"how long": "timeout delay lifetime",
    r"how (?:large|big|much)": "size length",
}


def from_passages(project: Project, question: str, subject: Subject, topic: str) -> Finding:
    facts = _facts(project, question, subject, topic)
    passages = [(share, at) for share, at in _passages(project, subject.words) if share >= _ENOUGH]
    passages = [(share, at) for share, at in passages if share >= passages[0][0] - 0.1][:3]
    unused = [f'"{word}"' for word in unused_words(project.index, subject)]
    lacking = [f"No file has the word {join(unused, 'or')}."] * bool(unused)
    if not facts and not passages:
        return Finding(answer=" ".join(["No lines were found that bear on this.", *lacking]), confidence="UNKNOWN")
    sentences = [fact.sentence for fact in facts]
    for _, at in [each for each in passages if str(each[1]) not in [str(fact.at) for fact in facts]][
        : 1 if facts else 2
    ]:
        owner = enclosing(project.index, at)
        sentences.append(f'`{owner.full_name if owner else at.path}` has: "{project.sentence(at)}"')
    is_whole = any(share == 1 and role(at.path) == "source" for share, at in passages)
    confidence: Confidence = "MEDIUM" if (is_whole or any(fact.quantity for fact in facts)) and not unused else "LOW"
    evidence = [fact.at for fact in facts] + [at for _, at in passages]
    return Finding(answer=" ".join(sentences + lacking), confidence=confidence, evidence=evidence)


def _facts(project: Project, question: str, subject: Subject, topic: str) -> list[Fact]:
    """The project's prior art, where it has most of the question's words or gives the amount that is asked for."""
    amounts = {name for cue, names in _AMOUNTS.items() if re.search(cue, question.lower()) for name in names.split()}
    amounts = amounts or measures(subject.text) - {"latency", "cost"}
    rarity = _rarity(project, subject.words)
    known = [word for word in subject.words if occurrences(project.index, word).any()]
    grounding = ground(project.index.root, f"{subject.text} {topic}", [], project.scope, project.tick)

    def fit(fact: Fact) -> float:
        share = float(rarity @ [word.is_in(f"{fact.value} {fact.name} {fact.owner}") for word in subject.words])
        is_near = (share > 0 and len(subject.words) < 3) or share >= 0.5 or fact.at.path in grounding.core
        is_amount = fact.shape == "setting" and measures(fact.name) & amounts and 2 * len(known) > len(subject.words)
        return share + bool(is_amount and is_near)

    facts = [fact for fact in grounding.facts if fact.shape != "link" and fact.at.line and project.allows(fact.at.path)]
    return sorted(
        (fact for fact in facts if fit(fact) >= _ENOUGH), key=lambda fact: (fact.shape == "history", -fit(fact))
    )[:2]


def _rarity(project: Project, words: Sequence[Word]) -> Scores:
    """Each word's share of what the words say, which is larger for one that few files have."""
    index = project.index
    weights = np.array([math.log(2 + len(index.paths) / (1 + np.count_nonzero(occurrences(index, w)))) for w in words])
    return np.asarray(weights / weights.sum())


def _passages(project: Project, words: Sequence[Word]) -> list[tuple[float, Evidence]]:
    """Each of the best files' best line, with the share of the words that stand within a few lines of it."""
    index = project.index
    counts = [occurrences(index, word) for word in words]
    rarity = _rarity(project, words)
    fit = sum(weight * ((each > 0) + each / (each + 5) / 4) for weight, each in zip(rarity, counts, strict=True))
    parts = {"source": 1.0, "config": 0.8, "docs": 0.7, "migration": 0.7}
    fit = fit * np.array([parts.get(role(path), 0) for path in index.paths])
    paths = [index.paths[at] for at in np.argsort(-fit, kind="stable")[: 20 * _FILES] if fit[at]]
    fragments = [re.compile(word.fragment) for word in words]
    found = []
    for path in [path for path in paths if project.allows(path)][:_FILES]:
        lines = project.lines(path)
        has = np.array(
            [
                [len(line) < 400 and bool(fragment.search(line.lower())) and word.is_in(line) for line in lines]
                for word, fragment in zip(words, fragments, strict=True)
            ]
        )
        near = np.array([np.convolve(row, np.ones(2 * _AROUND + 1))[_AROUND:-_AROUND] > 0 for row in has])
        for definition in read(index.root, path).definitions:  # its name holds for every line in it
            near[[word.is_in(definition.name) for word in words], definition.at.line - 1 : definition.last_line] = True
        score = rarity @ near + rarity @ has / 2
        best = int(np.argmax(score))
        if has[:, best].any():
            share = round(float(rarity @ near[:, best]), 6)
            found.append((score[best] * parts[role(path)], share, Evidence(path=path, line=best + 1)))
    return [(share, at) for _, share, at in sorted(found, key=lambda each: -each[0])]
