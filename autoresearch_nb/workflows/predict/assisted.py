"""A model in each reviewer's seat. Every seat is a request of its own, so none sees what it is not shown."""

from collections.abc import Mapping
from functools import partial

from pydantic import BaseModel, Field

from autoresearch_nb.engine.effects import ModelRequest, ProjectAccess, Steps, consult, work
from autoresearch_nb.models.citations import Citation, fault_in
from autoresearch_nb.workflows._shared.investigate import investigate
from autoresearch_nb.workflows._shared.issues import AnySeverity, checked_place
from autoresearch_nb.workflows._shared.templates import Templates
from autoresearch_nb.workflows._shared.voting import Vote, shuffled
from autoresearch_nb.workflows.predict.events import Ballot, Claim, Confidence, Debated, Merged, Raised
from autoresearch_nb.workflows.predict.personas import PERSONAS, SCEPTIC
from autoresearch_nb.workflows.predict.state import PredictState

TEMPLATES = Templates("predict")


class Finding(BaseModel):
    title: str = Field(min_length=1, max_length=200)
    description: str = Field(description="What sets it off, and what happens then.")
    citation: Citation
    severity: AnySeverity
    confidence: Confidence
    recommendation: str


class Review(BaseModel):
    findings: list[Finding]


class Duplicates(BaseModel):
    groups: list[list[str]]


class Position(BaseModel):
    id: str
    reason: str
    vote: Vote
    severity: AnySeverity | None = None
    citation: Citation | None = None
    objection: str = ""


class Positions(BaseModel):
    votes: list[Position]


class PositionsAndFindings(Positions):
    findings: list[Finding] = []


def _added(reply: Positions) -> list[Finding]:
    return reply.findings if isinstance(reply, PositionsAndFindings) else []


def _project(state: PredictState) -> ProjectAccess:
    return state.project([claim.at.path for claim in state.contested])


def _prompt(name: str, state: PredictState, persona: str, **more: object) -> str:
    return TEMPLATES.text(name, state=state, persona=persona, lens=PERSONAS[persona], **more)


def review(state: PredictState, key: str) -> Steps[Raised]:
    project, panel = _project(state), state.options.panel

    def check(reply: Review) -> str:
        return fault_in(project, [finding.citation for finding in reply.findings])

    requests = [ModelRequest(f"{key}-{seat}", _prompt("review", state, seat), Review, check) for seat in panel]
    replies = yield from investigate("Each reviewer reads the code alone", project, requests)
    found = {seat: reply.findings for seat, reply in zip(panel, replies, strict=True)}

    def checked(tick: object) -> Raised:
        claims, dropped = _claims(state, found, state.options.allowance)
        return Raised(claims=claims, dropped=dropped, active=panel)

    return (yield from work(f"{key}-quotes", "Checking the quotes", Raised, checked))


def _claims(state: PredictState, found: Mapping[str, list[Finding]], most: int) -> tuple[list[Claim], list[str]]:
    project, reviewed = _project(state), {file.path for file in state.files}
    claims: list[Claim] = []
    dropped = []
    for persona, findings in found.items():
        left = most
        for finding in findings:
            at = checked_place(project, finding.citation)
            if at and at.path in reviewed and left > 0:
                said, left = finding.model_dump(exclude={"citation"}), left - 1
                claims.append(Claim(authors=[persona], at=at, **said))
            else:
                why = "its quote is not there" if not at else "over the limit" if left <= 0 else "outside the review"
                dropped.append(f"{finding.title} ({persona}): {why}")
    return state.distinct(claims), dropped


def merge(state: PredictState, key: str) -> Steps[Merged]:
    def check(reply: Duplicates) -> str:
        named = [name for group in reply.groups for name in group]
        wrong = [name for name in named if name not in state.claims or named.count(name) > 1]
        return f"unknown, or named twice: {', '.join(dict.fromkeys(wrong))}" if wrong else ""

    request = ModelRequest(
        f"{key}-same", TEMPLATES.text("merge", state=state), Duplicates, check, Duplicates(groups=[])
    )
    (reply,) = yield from consult("Merging findings that are the same", [request])
    free, voted = dict(state.claims), {ballot.claim for debate in state.debates for ballot in debate.ballots}
    groups = [[name for name in group if free.pop(name, None)] for group in reply.groups]
    # One that has been voted on keeps its votes: it takes in new ones, and is never taken in.
    groups = [[n for n in group if n in voted][:1] + [n for n in group if n not in voted] for group in groups]
    return Merged(groups=[group for group in groups if len(group) > 1])


def debate(state: PredictState, key: str) -> Steps[Debated]:
    project, panel, claims = _project(state), state.options.panel, state.contested
    shape: type[Positions] = PositionsAndFindings if state.room else Positions
    prompts = {seat: _prompt("debate", state, seat, claims=shuffled(claims, f"{key}{seat}")) for seat in panel}
    requests = [ModelRequest(f"{key}-{seat}", prompts[seat], shape, partial(_fault, state, seat)) for seat in panel]
    title = f"Debate, round {len(state.debates) + 1}"
    replies = dict(zip(panel, (yield from investigate(title, project, requests)), strict=True))

    def checked(tick: object) -> Debated:
        ballots = [
            _ballot(project, seat, position)
            for seat, reply in replies.items()
            for claim in claims
            if (position := next((each for each in reply.votes if each.id == claim.id), None))
        ]
        new, dropped = _claims(state, {seat: _added(reply) for seat, reply in replies.items()}, state.room)
        return Debated(ballots=ballots, claims=new, dropped=dropped)

    return (yield from work(f"{key}-quotes", "Checking the quotes", Debated, checked))


def _fault(state: PredictState, persona: str, reply: Positions) -> str:
    wanted = [claim.id for claim in state.contested]
    if sorted(position.id for position in reply.votes) != sorted(wanted):
        return f"give exactly one vote on each of {', '.join(wanted)}"
    if bare := [position.id for position in reply.votes if position.vote == "dispute" and not position.citation]:
        return f"a dispute needs a citation: {', '.join(bare)}"
    doubts = sum(position.vote == "dispute" or bool(position.objection) for position in reply.votes)
    if persona == SCEPTIC and not state.debates and 2 * doubts < len(wanted):
        return "dispute, or give an objection to, at least half of the findings"
    cited = [*(each.citation for each in reply.votes), *(each.citation for each in _added(reply))]
    return fault_in(_project(state), filter(None, cited))


def _ballot(project: ProjectAccess, persona: str, position: Position) -> Ballot:
    """Nobody dismisses a finding without a line that shows why."""
    at = checked_place(project, position.citation) if position.citation else None
    vote = "abstain" if position.vote == "dispute" and not at else position.vote
    said = position.model_dump(include={"severity", "reason", "objection"})
    return Ballot(persona=persona, claim=position.id, vote=vote, at=at, **said)
