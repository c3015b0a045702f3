"""What a model does in an audit. Code chooses the vectors, shares out the files and checks every quote."""

from collections.abc import Sequence
from functools import partial
from typing import Literal

from pydantic import BaseModel, Field

from autoresearch_nb.engine.effects import ModelRequest, ProjectAccess, Steps, work
from autoresearch_nb.engine.forms import Evidence
from autoresearch_nb.engine.issues import Issue
from autoresearch_nb.models.citations import Citation, fault_in
from autoresearch_nb.project.files import in_scope
from autoresearch_nb.project.secrets import PLACEHOLDER
from autoresearch_nb.workflows._shared.investigate import investigate
from autoresearch_nb.workflows._shared.issues import AnySeverity, checked_place
from autoresearch_nb.workflows._shared.templates import Templates
from autoresearch_nb.workflows.security import events
from autoresearch_nb.workflows.security.baseline import tagged
from autoresearch_nb.workflows.security.categories import OWASP, STRIDE, Owasp, Stride
from autoresearch_nb.workflows.security.events import Vector
from autoresearch_nb.workflows.security.masking import masked
from autoresearch_nb.workflows.security.state import SecurityState

TEMPLATES = Templates("security")
_VECTORS_A_REQUEST, _REQUESTS_AT_ONCE = 3, 5
_SHARED_OUT_LINES = 1500  # for each request, of the files that no vector names
_FINDINGS_A_REQUEST, _MOST_REVIEWED = 60, 180


class Entry(BaseModel):
    name: str = Field(description="What comes in, and from whom.")
    citation: Citation


class ThreatModel(BaseModel):
    assets: list[str]
    boundaries: list[str]
    entry_points: list[Entry]
    vectors: list[Vector]


class Finding(BaseModel):
    title: str = Field(min_length=1, max_length=200)
    scenario: str = Field(min_length=1, description="Who does what, how it reaches this line, and what they gain.")
    citation: Citation
    is_secret: bool = Field(False, description="Whether that line holds a password or a key.")
    severity: AnySeverity
    owasp: Owasp
    stride: Stride
    mitigation: str


class Conclusion(BaseModel):
    vector: int
    conclusion: str
    citation: Citation
    findings: list[Finding] = []


class Conclusions(BaseModel):
    vectors: list[Conclusion]


class Verdict(BaseModel):
    id: str
    reason: str
    verdict: Literal["confirmed", "probable", "possible", "disproven"]
    severity: AnySeverity
    citation: Citation | None = None
    same_as: str = ""
    mitigation: str = ""


class Verdicts(BaseModel):
    verdicts: list[Verdict]


def model_threats(state: SecurityState, key: str) -> Steps[events.Modelled]:
    project, prompt = state.project(), TEMPLATES.text("threats", state=state, owasp=OWASP)

    def check(reply: ThreatModel) -> str:
        return fault_in(project, [entry.citation for entry in reply.entry_points])

    (reply,) = yield from investigate(
        "Modelling the threats", project, [ModelRequest(f"{key}-threats", prompt, ThreatModel, check)]
    )

    def checked(tick: object) -> list[events.EntryPoint]:
        places = ((entry.name, checked_place(project, entry.citation)) for entry in reply.entry_points)
        return [events.EntryPoint(name=name, at=at) for name, at in places if at]

    entries = yield from work(f"{key}-quotes", "Checking the quotes", list[events.EntryPoint], checked)
    vectors = in_order(reply.vectors)
    return events.Modelled(assets=reply.assets, boundaries=reply.boundaries, entry_points=entries, vectors=vectors)


def in_order(proposed: Sequence[Vector]) -> list[Vector]:
    """An untested OWASP category first, then an untested threat, then the model's order. No category is left out."""
    left = list(proposed)
    for code, (name, stride) in OWASP.items():
        if all(vector.owasp != code for vector in left):
            left.append(Vector(title=f"{name}, anywhere in the scope", owasp=code, stride=stride))
    for stride in STRIDE:
        if all(vector.stride != stride for vector in left):
            left.append(Vector(title=f"Any threat of {stride}", owasp="A04", stride=stride))
    ordered: list[Vector] = []
    while left:
        seen = {tag for vector in ordered for tag in (vector.owasp, vector.stride)}
        ordered.append(left.pop(min((each.owasp in seen, each.stride in seen, at) for at, each in enumerate(left))[2]))
    return ordered


def _shares(state: SecurityState, groups: Sequence[Sequence[Vector]]) -> list[list[str]]:
    """The files for each request: those that its vectors name, and a part of those that nobody has been given."""
    sizes = {file.path: file.lines for file in state.files}
    shares = [
        list(dict.fromkeys(path for vector in group for path in vector.files if path in sizes)) for group in groups
    ]
    loads, taken = [0] * len(groups), state.assigned.union(*shares)
    for path in (path for path in sizes if path not in taken):
        if loads[at := loads.index(min(loads))] < _SHARED_OUT_LINES:
            shares[at].append(path)
            loads[at] += sizes[path]
    return shares


def trace(state: SecurityState, key: str) -> Steps[events.Traced]:
    vectors = state.untraced[: min(state.options.cap - len(state.traces), _VECTORS_A_REQUEST * _REQUESTS_AT_ONCE)]
    groups = [vectors[at : at + _VECTORS_A_REQUEST] for at in range(0, len(vectors), _VECTORS_A_REQUEST)]
    project, shares = state.project(), _shares(state, groups)

    def check(count: int, reply: Conclusions) -> str:
        if sorted(each.vector for each in reply.vectors) != list(range(1, count + 1)):
            return f"give one conclusion for each vector, numbered from 1 to {count}"
        cited = [finding.citation for each in reply.vectors for finding in each.findings]
        return fault_in(project, [*cited, *(each.citation for each in reply.vectors)])

    requests = [
        ModelRequest(
            f"{key}-trace-{number}",
            TEMPLATES.text("trace", state=state, vectors=group, share=share),
            Conclusions,
            partial(check, len(group)),
            project=state.project(share),
        )
        for number, (group, share) in enumerate(zip(groups, shares, strict=True), 1)
    ]
    replies = yield from investigate("Tracing attack vectors through the code", project, requests)

    def checked(tick: object) -> events.Traced:
        traced = events.Traced(traces=[], issues=[], assigned=sorted(set().union(*shares)), dropped=[])
        for group, reply in zip(groups, replies, strict=True):
            for number, vector in enumerate(group, 1):
                _take(state, traced, vector, [each for each in reply.vectors if each.vector == number])
        return traced

    return (yield from work(f"{key}-quotes", "Checking the quotes", events.Traced, checked))


def _take(state: SecurityState, traced: events.Traced, vector: Vector, said: Sequence[Conclusion]) -> None:
    project, start = state.project(), len(traced.issues)
    for finding in (finding for each in said for finding in each.findings):
        at = checked_place(project, finding.citation)
        if at and in_scope(project.root, [at.path], state.code.scope):
            traced.issues = state.numbered([*traced.issues, _issue(state, finding, at)])
        else:
            traced.dropped.append(f"{finding.title}: {'outside the scope' if at else 'its quote is not there'}")
    found = traced.issues[start:]
    at = found[0].at if found else checked_place(project, said[0].citation) if said else None
    conclusion = said[0].conclusion if said else ""
    place = at and Evidence(path=at.path, line=at.line)  # with no quote, which might be a secret
    traced.traces.append(events.Trace(vector=vector, conclusion=conclusion, at=place, findings=[i.id for i in found]))


def _issue(state: SecurityState, finding: Finding, at: Evidence) -> Issue:
    tags: dict[str, str] = {"owasp": finding.owasp, "stride": finding.stride, "source": "model"}
    secrets = {issue.location for issue in state.found.values() if issue.at and PLACEHOLDER in issue.at.quote}
    return Issue(
        title=finding.title,
        severity=finding.severity,
        status="possible",  # until somebody who did not find it has looked
        at=masked(at) if finding.is_secret or str(at) in secrets else at,
        rule=finding.owasp,
        description=finding.scenario,
        recommendation=finding.mitigation,
        tags=tags | ({"change": "new"} if state.code.baseline else {}),
    )


def review(state: SecurityState, key: str) -> Steps[events.Reviewed]:
    """Also the earlier findings whose line is gone, since a change to a line need not mend it."""
    due = [i for i in state.issues if i.status != "disproven" and not i.is_measured and i.tags["source"] != "git"]
    due = sorted(due, key=lambda issue: issue.tags["source"] != "model")[:_MOST_REVIEWED]
    due.sort(key=lambda issue: (issue.at.path, issue.at.line) if issue.at else ("", 0))
    groups = [due[at : at + _FINDINGS_A_REQUEST] for at in range(0, len(due), _FINDINGS_A_REQUEST)]
    project = state.project([issue.at.path for issue in due if issue.at])

    def check(group: Sequence[Issue], reply: Verdicts) -> str:
        if sorted(each.id for each in reply.verdicts) != sorted(issue.id for issue in group):
            return f"give exactly one verdict on each of {', '.join(issue.id for issue in group)}"
        needs = ("confirmed", "disproven")
        if bare := [
            v.id
            for v in reply.verdicts
            if v.verdict in needs and not v.citation and not v.same_as and state.found[v.id].is_open
        ]:
            return f"these verdicts need a citation: {', '.join(bare)}"
        return fault_in(project, filter(None, (each.citation for each in reply.verdicts)))

    requests = [
        ModelRequest(
            f"{key}-review-{n}", TEMPLATES.text("review", state=state, issues=group), Verdicts, partial(check, group)
        )
        for n, group in enumerate(groups, 1)
    ]
    replies = (yield from investigate("Taking a second look at each finding", project, requests)) if requests else []

    def checked(tick: object) -> events.Reviewed:
        said = {verdict.id: verdict for reply in replies for verdict in reply.verdicts}
        judged = {issue.id: _judged(project, issue, said[issue.id]) for issue in due if issue.id in said}
        firsts = {name for name, issue in judged.items() if not said[name].same_as and issue.is_open}
        duplicates = {name: said[name].same_as for name in judged if said[name].same_as in firsts}
        return events.Reviewed(issues=list(judged.values()), duplicates=duplicates)

    return (yield from work(f"{key}-quotes", "Checking the quotes", events.Reviewed, checked))


def _judged(project: ProjectAccess, issue: Issue, verdict: Verdict) -> Issue:
    """Nothing is confirmed or dismissed without a line that shows why."""
    at = checked_place(project, verdict.citation) if verdict.citation else None
    issue = tagged(issue, review=verdict.reason + f" ({at})" * bool(at))
    if verdict.verdict == "disproven":
        was_real = issue.tags.get("change") in ("recurring", "fixed") and issue.status != "possible"
        if not at or not issue.is_open:
            return issue
        dismissed = issue.model_copy(update={"status": "fixed" if was_real else "disproven"})
        return tagged(dismissed, change="fixed") if was_real else dismissed
    if not issue.is_open:
        if not at:
            return issue
        was_masked = issue.at is not None and PLACEHOLDER in issue.at.quote
        issue = tagged(issue.model_copy(update={"at": masked(at) if was_masked else at}), change="recurring")
    status = "probable" if verdict.verdict == "confirmed" and not at else verdict.verdict
    remedy = issue.recommendation or verdict.mitigation
    return issue.model_copy(update={"status": status, "severity": verdict.severity, "recommendation": remedy})
