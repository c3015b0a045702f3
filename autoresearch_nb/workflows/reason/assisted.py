"""A model's roles. Each is a request of its own, which holds only what that role may see."""

from collections.abc import Callable
from functools import partial
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, StringConstraints

from autoresearch_nb._util.text import shorten
from autoresearch_nb.engine.effects import M, ModelRequest, ProjectAccess, Steps, consult
from autoresearch_nb.models.abilities import has_separate_contexts
from autoresearch_nb.project.secrets import redact
from autoresearch_nb.workflows._shared.templates import Templates
from autoresearch_nb.workflows.reason import events
from autoresearch_nb.workflows.reason.events import Weakness
from autoresearch_nb.workflows.reason.panel import CRITERIA, in_order, persona
from autoresearch_nb.workflows.reason.state import ReasonState, Round

TEMPLATES = Templates("reason")


class Answer(BaseModel):
    text: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)] = Field(description="In Markdown.")


class Critique(BaseModel):
    weaknesses: list[Weakness] = Field(min_length=3, max_length=12)


class ChoiceOfThree(BaseModel):
    reasoning: str = Field(description="A few sentences that point at the candidates' own words.")
    winner: Literal["X", "Y", "Z"]
    runner_up: Literal["X", "Y", "Z"]
    winning_strength: str
    runner_up_gap: str


class ChoiceOfTwo(ChoiceOfThree):
    winner: Literal["X", "Y"]
    runner_up: Literal["X", "Y"]


def _request(
    state: ReasonState, key: str, role: str, reply: type[M], check: Callable[[M], str] = lambda reply: "", **shown: Any
) -> ModelRequest[M]:
    options = state.options
    # The critic is not told the task, so its leads come from the candidate.
    about = shown["a"][:2000] if role == "critic" else state.task or ""
    project = ProjectAccess(options.repo, options.scope, [about]) if options.reads_project else None
    is_shared = not has_separate_contexts(options.model or "")
    prompt = TEMPLATES.text(role, state=state, criteria=CRITERIA[options.domain], is_shared=is_shared, **shown)
    return ModelRequest(f"{key}-{role}", prompt, reply, check=check, project=project)


def _write(state: ReasonState, key: str, role: str, title: str, **shown: Any) -> Steps[str]:
    (reply,) = yield from consult(title, [_request(state, key, role, Answer, **shown)])
    return reply.text


def draft(state: ReasonState, key: str) -> Steps[str]:
    return _write(state, key, "draft", "The model is writing a first draft")


def challenge(state: ReasonState, key: str, a: str) -> Steps[tuple[dict[str, str], list[Weakness]]]:
    number = len(state.rounds) + 1
    request = _request(state, key, "critic", Critique, partial(_misquotes, a), a=a)
    (critique,) = yield from consult(f"Round {number}: the critic is reading", [request])
    weaknesses = [each for each in critique.weaknesses if _stands_in(a, each.quote)]
    texts = {"A": a}
    texts["B"] = yield from _write(state, key, "rewrite", f"Round {number}: rewriting", a=a, weaknesses=weaknesses)
    if state.options.merges:
        # It is not told which is the rewrite, and the order changes with the round.
        pair = [a, texts["B"]][:: (-1) ** number]
        texts["AB"] = yield from _write(state, key, "merge", f"Round {number}: merging", pair=pair)
    return texts, weaknesses


def _stands_in(text: str, quote: str) -> bool:
    """Marks and spaces do not count, since a quote of Markdown often loses them."""
    whole, part = ("".join(filter(str.isalnum, each.casefold())) for each in (redact(text), quote))
    return part in whole


def _misquotes(text: str, reply: Critique) -> str:
    false = (each.quote for each in reply.weaknesses if not _stands_in(text, each.quote))
    return "; ".join(f"{shorten(quote, 80)!r} is not in the text" for quote in false)


def _fault(choice: ChoiceOfThree) -> str:
    return "the runner-up must be another candidate than the winner" * (choice.winner == choice.runner_up)


def judge(state: ReasonState, current: Round, key: str) -> Steps[events.Voted]:
    shape = ChoiceOfThree if len(current.contest.labels) == len(events.LABELS) else ChoiceOfTwo
    requests = [
        _request(
            state, f"{key}-{seat + 1}", "judge", shape, _fault, who=persona(state, seat), texts=in_order(current, seat)
        )
        for seat in range(len(current.ballots), state.options.judges)
    ]
    choices = yield from consult(f"Round {current.number}: the judges are reading", requests)
    ballots = [
        events.Ballot(
            ranking=list(dict.fromkeys([each.winner, each.runner_up])),
            reasoning=each.reasoning,
            strength=each.winning_strength,
            gap=each.runner_up_gap,
        )
        for each in choices
    ]
    return events.Voted(ballots=ballots)
