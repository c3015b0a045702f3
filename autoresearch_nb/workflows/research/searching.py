"""The researcher without a model. It is given questions and a project, and nothing else of the run."""

import re
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from autoresearch_nb.core.disk import digest
from autoresearch_nb.core.effects import Progress, Tick
from autoresearch_nb.repo.links import listing
from autoresearch_nb.repo.mentions import quoted
from autoresearch_nb.repo.patterns import find_patterns
from autoresearch_nb.repo.search import index_of
from autoresearch_nb.repo.subjects import Subject, subjects
from autoresearch_nb.text.embedded import load_models
from autoresearch_nb.workflows.research import surroundings
from autoresearch_nb.workflows.research.locating import where
from autoresearch_nb.workflows.research.passages import from_passages
from autoresearch_nb.workflows.research.records import Asked, Doubt, Finding, Kind, Results, weaker
from autoresearch_nb.workflows.research.site import Project, Site
from autoresearch_nb.workflows.research.wording import table

_EVIDENCE = 6
_WORDS = 10
_ANSWERS: dict[Kind, Callable[[Site], Finding]] = {
    "where": where,
    "pattern": surroundings.pattern,
    "integration": surroundings.integration,
    "edges": surroundings.edges,
    "settings": surroundings.settings,
    "tests": surroundings.tests,
}
_AMOUNT = re.compile(r"(?i)\bhow (?:many(?: times)?|long|often|much|large|big)\b")
# A definition's name can say where a thing is and that it exists. It cannot say why, when, or what ought to be.
_LOCATES = re.compile(
    r"(?i)^(?:where|which|what(?! (?:happens|if))|how (?:is|are|does|do)|(?:is|are) there|do|does|has|who)\b"
)
_JUDGES = re.compile(r"(?i)\b(?:should|must|may|would|will|why|when|if|unless|not|never|without|before|after)\b|n't\b")


def search(root: Path, scope: Sequence[str], topic: str, questions: Sequence[Asked], tick: Tick) -> Results:
    project = Project(index_of(root), scope, load_models(tick)[0], lambda progress: tick(Progress("")))
    findings = []
    for asked in questions:
        tick(Progress(f"Researching {asked.id}: {asked.text}"))
        findings.append(answer(project, asked, topic))
    pairs = zip(questions, findings, strict=True)
    return Results(
        findings=findings,
        patterns=find_patterns(root, topic, tick, scope),
        unknowns=[asked.text for asked, finding in pairs if finding.confidence in ("LOW", "UNKNOWN")],
        files=digests(root, findings),
    )


def digests(root: Path, findings: Iterable[Finding]) -> dict[str, str]:
    paths = dict.fromkeys(at.path for finding in findings for at in finding.evidence)
    return {path: digest((root / path).read_bytes()) for path in paths}


def answer(project: Project, asked: Asked, topic: str = "") -> Finding:
    finding = _free(project, asked, topic) if asked.kind == "free" else _about(project, asked)
    evidence = [at for at in dict.fromkeys(quoted(project.index, at) for at in finding.evidence) if at.quote]
    confidence = finding.confidence if evidence else "UNKNOWN"
    return finding.model_copy(update={"id": asked.id, "evidence": evidence[:_EVIDENCE], "confidence": confidence})


def _about(project: Project, asked: Asked) -> Finding:
    site = Site(project, Subject.of(asked.subject))
    finding = _of_kind(site, asked.kind)
    if not site.defined:
        return finding
    names, doubt = listing([mention.name for mention in site.main[:2]]), None
    # The comments that are to be added to a blog are not the `CommentNode` of its template engine.
    may_differ = asked.role == "part" or (asked.role == "new" and len(site.subject.words) == 1)
    if may_differ:
        text = f'Does "{asked.subject}" in the request mean the same as in {names}?'
        doubt = Doubt(text=text, category="Terminology", impact="HIGH")
    elif asked.role == "new" and site.confidence == "HIGH":
        text = f"The request adds {asked.subject}, and the project has {names} already. Extend that, or replace it?"
        doubt = Doubt(text=text, category="Scope", impact="HIGH")
    return finding.model_copy(
        update={
            "confidence": weaker(finding.confidence, "MEDIUM" if may_differ else "HIGH"),
            "ambiguities": ([doubt] if doubt and asked.kind == "where" else []) + finding.ambiguities,
        }
    )


def _of_kind(site: Site, kind: Kind) -> Finding:
    if kind != "where" and not site.defined:
        return Finding(
            answer=f"No code is named after {site.subject.text}, so there is none to follow.", confidence="UNKNOWN"
        )
    finding = _ANSWERS[kind](site)
    return finding.model_copy(update={"confidence": weaker(finding.confidence, site.confidence)})


def kind_and_subjects(question: str) -> tuple[Kind, list[Subject]]:
    """What a question in a person's words asks for, and about what."""
    question = _AMOUNT.sub("", question)
    for kind in reversed(_ANSWERS):
        rest, count = re.subn(table("kinds")[kind]["frame"], "", question, flags=re.IGNORECASE)
        if count:
            return kind, subjects(f"the {rest}")
    return "where", subjects(f"the {question}")  # the article keeps its first word from being read as an order


def _free(project: Project, asked: Asked, topic: str) -> Finding:
    kind, named = kind_and_subjects(asked.subject or asked.text)
    words = tuple(dict.fromkeys(word for subject in named for word in subject.words))[:_WORDS]
    if not words:
        return Finding(answer="The question names nothing that could be searched for.", confidence="UNKNOWN")
    whole = Subject(" ".join(subject.text for subject in named), words)
    asks_where = _LOCATES.match(asked.text) or not asked.text.endswith("?")
    if asks_where and not asked.subject and not _JUDGES.search(asked.text) and not _AMOUNT.search(asked.text):
        # "The timeout of a connection" is a `connection_timeout`.
        turned = Subject(whole.text, tuple(word for subject in reversed(named) for word in subject.words))
        sites = [Site(project, subject) for subject in dict.fromkeys([whole, turned])]
        site = max(sites, key=lambda site: (site.confidence == "HIGH", bool(site.defined)))
        if site.defined and (finding := _of_kind(site, kind)).evidence:
            return finding
        if len(named) == 1 and len(words) <= 3:
            return where(site, with_parts=True) if kind == "where" else _of_kind(site, kind)
    return from_passages(project, asked.text, whole, topic if asked.source != "request" else "")
