"""The requests in which a model holds a probe's statements against the code, or against another probe's."""

from collections.abc import Sequence
from functools import partial
from typing import Literal

from pydantic import BaseModel, Field

from autoresearch_nb._util.disk import digest
from autoresearch_nb.engine.effects import ModelRequest, ProjectAccess
from autoresearch_nb.models.citations import Citation, fault_in, verify
from autoresearch_nb.project.facts import Fact
from autoresearch_nb.workflows.probe.assisted.context import PROMPTS
from autoresearch_nb.workflows.probe.living.claims import Claim, Support

_AT_ONCE = 20  # statements, each of which takes some reading


class Ruling(BaseModel):
    id: str
    evidence: list[Citation] = Field([], max_length=6, description="The deciding line first. None if undecided.")
    today: str = Field("", max_length=1000, description="What the code does now, as one short sentence.")
    verdict: Literal["agrees", "contradicts", "undecided"]


class Rulings(BaseModel):
    statements: list[Ruling]


class Pairing(BaseModel):
    first: str = Field(description="An id from the first list.")
    second: str = Field(description="An id from the second list.")
    reason: str = Field(default="", max_length=1000, description="The difference, in one sentence.")
    relation: Literal["same", "changed", "in conflict"]


class Pairings(BaseModel):
    pairs: list[Pairing]


def _key(name: str, prompt: str) -> str:
    """A reply to another prompt is never taken."""
    return f"{name}-{digest(prompt.encode(errors='replace'))[:12]}"


def check_requests(topic: str, claims: Sequence[Claim], project: ProjectAccess) -> list[ModelRequest[Rulings]]:
    requests = []
    for start in range(0, len(claims), _AT_ONCE):
        some = claims[start : start + _AT_ONCE]
        prompt = PROMPTS.text("check", topic=topic, claims=some)
        check = partial(_fault, [each.id for each in some], project)
        requests.append(ModelRequest(_key("check", prompt), prompt, Rulings, check, project=project))
    return requests


def _fault(ids: Sequence[str], project: ProjectAccess, reply: Rulings) -> str:
    given = {each.id: each for each in reply.statements}
    faults = [f"{name} has no verdict" for name in ids if name not in given]
    faults += (f"{name} is no statement of the list" for name in given if name not in ids)
    decided = [each for each in reply.statements if each.verdict != "undecided"]
    faults += (f"the verdict on {each.id} has no evidence" for each in decided if not each.evidence)
    return "; ".join(filter(None, [*faults, fault_in(project, [at for each in decided for at in each.evidence])]))


def rulings(replies: Sequence[Rulings], project: ProjectAccess) -> dict[str, Support | None]:
    """By the statement's id. A verdict with no true quote is left out, and None is undecided."""
    found: dict[str, Support | None] = {}
    for each in (each for reply in replies for each in reply.statements):
        if each.verdict == "undecided":
            found[each.id] = None
        elif evidence := verify(project, each.evidence)[0]:
            fact = Fact(shape="note", sentence=each.today, at=evidence[0])
            found[each.id] = Support(relation="agrees" if each.verdict == "agrees" else "differs", fact=fact)
    return found


def compare_request(first: Sequence[Claim], second: Sequence[Claim]) -> ModelRequest[Pairings]:
    def fault(reply: Pairings) -> str:
        ids = {each.id for each in first}, {each.id for each in second}
        wrong = (pair for pair in reply.pairs if pair.first not in ids[0] or pair.second not in ids[1])
        return "; ".join(f"{pair.first} and {pair.second} are not one statement of each list" for pair in wrong)

    prompt = PROMPTS.text("compare", lists={"first": first, "second": second})
    return ModelRequest(_key("compare", prompt), prompt, Pairings, fault)
