"""The researcher without a model. Only an exact look-up is certain: a ranked passage is a lead, and no answer.

Uses are found by name, in the 40 files that have it most. HIGH says where a name is defined, and not that it is the
thing that the user means.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from autoresearch_nb._util.text import join
from autoresearch_nb.engine.effects import Progress, Tick
from autoresearch_nb.offline.local_models import Models, load_models
from autoresearch_nb.project.facts import cite
from autoresearch_nb.project.files import Role
from autoresearch_nb.project.parsing import read
from autoresearch_nb.project.search import Index, index_of
from autoresearch_nb.workflows._shared.file_changes import digests
from autoresearch_nb.workflows._shared.lookup import UNKNOWN, Lookup, families, look_up, names_in
from autoresearch_nb.workflows._shared.passages import Passage, passages
from autoresearch_nb.workflows.research.records import THE_CHANGE, Answer, Confidence, Doubt, Kind, Query, SearchResult

_SHOWN = 4
_CONSTANT = re.compile(r"\b[A-Z][A-Z\d]*_[A-Z\d_]+\b")
_ROLES: dict[Kind, list[Role]] = {
    "tests": ["test"],
    "settings": ["config"],
    "documents": ["docs", "changelog"],
    "free": ["source", "config", "migration"],
}


def search(root: Path, scope: Sequence[str], topic: str, questions: Sequence[Query], tick: Tick) -> SearchResult:
    researcher = Researcher(index_of(root, scope), scope, load_models(tick)[0], topic)
    findings = []
    for asked in questions:
        tick(Progress(f"Researching {asked.id}: {asked.text}"))
        findings.append(researcher.answer(asked).model_copy(update={"id": asked.id}))
    pairs = zip(questions, findings, strict=True)
    return SearchResult(
        findings=findings,
        patterns=families(researcher.index, [each.at for each in researcher.closest(topic, "similar")], scope),
        unknowns=[asked.text for asked, finding in pairs if finding.confidence in ("LOW", "UNKNOWN")],
        files=digests(root, {at.path: None for finding in findings for at in finding.evidence}),
    )


@dataclass(frozen=True)
class Researcher:
    """It is given questions and a project, and nothing else of the run."""

    index: Index
    scope: Sequence[str]
    models: Models | None
    topic: str = ""

    def closest(self, text: str, kind: Kind) -> list[Passage]:
        return passages(self.index, text, _ROLES.get(kind, ["source"]), self.models, self.scope)[:_SHOWN]

    def answer(self, asked: Query) -> Answer:
        text = self.topic if asked.subject == THE_CHANGE else asked.subject or asked.text
        names = [] if asked.subject == THE_CHANGE else names_in(self.index, text)
        found = [look_up(self.index, name, self.scope) for name in names]
        if asked.kind in ("where", "free") and names == [text.strip("`?. ")]:
            return self._exact(found[0])
        near = [] if asked.source == "earlier stage" and names else self.closest(text, asked.kind)
        said: list[str] = []
        evidence = [at for each in found for at in self._exact(each).evidence]
        confidence: Confidence = "MEDIUM" if evidence else "LOW"
        if asked.kind == "settings":
            used = _CONSTANT.findall("\n".join(each.text for each in self.closest(text, "similar")))
            constants = [d for name in dict.fromkeys(used) for d in look_up(self.index, name, self.scope).definitions]
            evidence += [each.at for each in constants[:_SHOWN]]
            listed = join([f"`{each.name}`" for each in constants[:_SHOWN]])
            said += [f"The closest code has {listed}."] if constants else []
        said += [f"The closest passages: {join([each.label for each in near])}."] if near else []
        evidence = list(dict.fromkeys(evidence + [each.at for each in near]))
        opening = [*(each.summary for each in found), f"The rest is {UNKNOWN.lower()}." if found else f"{UNKNOWN}."]
        answer = " ".join(opening + (said if said or found else ["The search found no passage with its words."]))
        return Answer(answer=answer, confidence=confidence if evidence else "UNKNOWN", evidence=evidence)

    def _exact(self, found: Lookup) -> Answer:
        tops = [cite(path, 1, read(self.index.root, path).lines[0]) for path in found.files]
        homes = tops + [each.at for each in found.definitions]
        text = f"Which `{found.name}` is meant?" if homes else f"Where does `{found.name}` come from?"
        is_unclear = found.is_found and len(homes) != 1
        return Answer(
            answer=found.summary,
            confidence="HIGH" if homes else "MEDIUM" if found.uses else "UNKNOWN",
            evidence=homes[:_SHOWN] + found.uses[:_SHOWN],
            ambiguities=[Doubt(text=text, category="Terminology", impact="MEDIUM")] if is_unclear else [],
        )
