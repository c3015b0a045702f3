"""Research by a model, in two requests: the questions, then the findings. Code checks its quotes and its paths."""

from collections.abc import Iterator
from functools import partial
from typing import Literal

from pydantic import BaseModel, Field
from pydantic.json_schema import SkipJsonSchema

from autoresearch_nb.engine.effects import ModelRequest, ProjectAccess, Steps, Tick, work
from autoresearch_nb.models.citations import Citation, fault_in, verify
from autoresearch_nb.project.stack import detect_stack
from autoresearch_nb.workflows._shared.file_changes import Action, ProjectPath, action_fault, digests
from autoresearch_nb.workflows._shared.investigate import investigate
from autoresearch_nb.workflows._shared.patterns import Pattern
from autoresearch_nb.workflows.research import assumptions
from autoresearch_nb.workflows.research.events import Planned
from autoresearch_nb.workflows.research.options import MAX_QUESTIONS
from autoresearch_nb.workflows.research.records import (
    Answer,
    Category,
    Confidence,
    Disproof,
    Doubt,
    Impact,
    Query,
    SearchResult,
    TouchedFile,
    numbered,
)
from autoresearch_nb.workflows.research.state import ResearchState
from autoresearch_nb.workflows.research.templates import render


class Strategy(BaseModel):
    new_questions: list[str] = Field(max_length=MAX_QUESTIONS)
    inherited: list[int] = Field(default=[], description="The numbers of the open questions that the code can answer.")


class Flagged(BaseModel):
    text: str = Field(min_length=1, description="A question for the team that stands by itself, with the options.")
    category: Category
    impact: Impact = Field(description="On the design.")


class Finding(BaseModel):
    id: str = Field(description="The question's, such as Q1.")
    answer: str = Field(min_length=1)
    confidence: Confidence
    evidence: list[Citation]
    ambiguities: list[Flagged] = []


class Precedent(BaseModel):
    name: str
    description: str
    evidence: list[Citation]


class File(BaseModel):
    path: ProjectPath = Field(description="One file, from the project's root.")
    action: Action
    why: str = Field(description="What would change in it, in a sentence.")
    evidence: list[Citation] = Field([], description="The line where it would change, unless the file is new.")


class FalseAssumption(BaseModel):
    number: int
    fact: str = Field(min_length=1, description="What the code does instead, in one sentence.")
    evidence: list[Citation] = Field(min_length=1)


class Findings(BaseModel):
    findings: list[Finding]
    files: list[File]
    patterns: list[Precedent] = []
    unknowns: list[str] = []
    size: Literal["trivial", "simple", "standard", "complex"]
    summary: str
    false_assumptions: list[FalseAssumption] = []
    error: SkipJsonSchema[str] = ""

    @classmethod
    def failure(cls, error: str) -> "Findings":
        return cls(findings=[], files=[], size="standard", summary="", error=error)


def _project(state: ResearchState) -> ProjectAccess:
    options = state.options
    about = list(dict.fromkeys([state.intake.request, state.intake.essence, *(each.text for each in state.pending)]))
    return ProjectAccess(options.repo, options.scope, about, [*state.cited, *options.known.files])


def plan(state: ResearchState) -> Steps[Planned]:
    options, left_open = state.options, state.options.known.open_questions
    request = ModelRequest(
        "questions",
        render("questions", state=state),
        Strategy,
        seconds=options.timeout,
        failed=lambda error: Strategy(new_questions=[]),  # the next request reports a model that keeps failing
    )
    (reply,) = yield from investigate("The model is drawing up questions", _project(state), [request])
    stack = yield from work(
        "stack", "Reading the stack", str, lambda _: "; ".join(map(str, detect_stack(options.repo)))
    )
    questions = [
        *(Query(text=" ".join(text.split()), source="model") for text in reply.new_questions if text.strip()),
        *(Query(text=text, source="user") for text in options.questions),
        *(Query(text=text, source="earlier stage") for n, text in enumerate(left_open, 1) if n in reply.inherited),
    ]
    whole = Query(text=f"What does the code do today about this: {' '.join(state.intake.request.split())}")
    return Planned(questions=numbered(questions or [whole]), stack=stack, level="a model")


def research(state: ResearchState, key: str) -> Steps[SearchResult]:
    project = _project(state)
    assumed = dict(enumerate((each.text for each in assumptions.to_check(state.options.known)), 1))
    request = ModelRequest(
        f"answers-{key}",
        render("findings", state=state, assumed=assumed),
        Findings,
        lambda reply: "; ".join(filter(None, _faults(project, state.pending, reply))),
        seconds=state.options.timeout,
        failed=Findings.failure,
    )
    (reply,) = yield from investigate("The model is researching", project, [request])
    if reply.error:
        return SearchResult(error=reply.error)
    keep = partial(_verified, project, state.pending, assumed, reply)
    return (yield from work(f"verified-{key}", "Checking citations", SearchResult, keep))


def unanswered(asked: Query, why: str) -> Answer:
    doubt = Doubt(text=asked.text, category="Technical", impact="MEDIUM")
    return Answer(id=asked.id, answer=why, confidence="UNKNOWN", ambiguities=[doubt], is_by_model=True)


def _faults(project: ProjectAccess, questions: list[Query], reply: Findings) -> Iterator[str]:
    ids = [finding.id for finding in reply.findings]
    yield from (f"{asked.id} needs exactly one finding" for asked in questions if ids.count(asked.id) != 1)
    yield from (action_fault(project.root, each.path, each.action) for each in reply.files)
    citing: list[Finding | File | Precedent | FalseAssumption]
    citing = [*reply.findings, *reply.files, *reply.patterns, *reply.false_assumptions]
    yield fault_in(project, (citation for each in citing for citation in each.evidence))


def _verified(
    project: ProjectAccess, questions: list[Query], assumed: dict[int, str], reply: Findings, tick: Tick
) -> SearchResult:
    """What is still false after the model's chance to mend it is left out. The rest stands as it was given."""
    given = {finding.id: finding for finding in reply.findings}
    findings = [
        _answer(project, asked, given[asked.id])
        if asked.id in given
        else unanswered(asked, "The model gave no answer to this.")
        for asked in questions
    ]
    touched: dict[str, TouchedFile] = {}
    for file in reply.files:
        if file.path not in touched and not action_fault(project.root, file.path, file.action):
            evidence = verify(project, file.evidence)[0]
            touched[file.path] = TouchedFile(path=file.path, action=file.action, why=file.why, evidence=evidence)
    shown = ((each, verify(project, each.evidence)[0]) for each in reply.patterns)
    texts = {asked.id: asked.text for asked in questions}
    citing: list[Answer | TouchedFile] = [*findings, *touched.values()]
    false = ((each, verify(project, each.evidence)[0]) for each in reply.false_assumptions if each.number in assumed)
    return SearchResult(
        findings=findings,
        disproofs=[Disproof(assumption=assumed[each.number], fact=each.fact, at=at[0]) for each, at in false if at],
        patterns=[Pattern.of(each.name, each.description, places) for each, places in shown if places],
        unknowns=[texts.get(text.strip(), text) for text in reply.unknowns if text.strip()],
        files=digests(project.root, dict.fromkeys(at.path for each in citing for at in each.evidence)),
        touched=list(touched.values()),
        size=reply.size,
        summary=reply.summary,
    )


def _answer(project: ProjectAccess, asked: Query, given: Finding) -> Answer:
    evidence, false = verify(project, given.evidence)
    doubts = [Doubt(text=" ".join(d.text.split()), category=d.category, impact=d.impact) for d in given.ambiguities]
    if given.confidence != "HIGH" and not doubts:
        doubts = [Doubt(text=asked.text, impact="MEDIUM")]
    return Answer(
        id=asked.id,
        answer=" ".join(given.answer.split()),
        confidence=given.confidence,
        evidence=evidence,
        ambiguities=doubts,
        is_by_model=True,
        false_citations=len(false),
    )
