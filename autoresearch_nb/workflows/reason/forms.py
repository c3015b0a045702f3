"""What people are asked: for candidates, and each judge by themselves for a ballot."""

from collections.abc import Sequence

from autoresearch_nb._util.errors import InputError
from autoresearch_nb.engine.forms import FINISH, Action, Form, Question, Reply
from autoresearch_nb.workflows.reason import events
from autoresearch_nb.workflows.reason.panel import CRITERIA, in_order, persona
from autoresearch_nb.workflows.reason.state import ReasonState, Round

_FINISH = [Action(name=FINISH, label="Finish")]


def supplying(state: ReasonState, key: str, field: Sequence[str]) -> Form:
    first = len({*field, *(text for each in state.rounds for text in each.contest.texts.values())}) + 1
    numbers = range(first, first + len(events.LABELS) - len(field))
    questions = [Question(id=f"candidate{number}", text=f"Candidate {number}") for number in numbers]
    intro = "Write each answer in full, with nothing that gives its author away. The last may stay empty."
    return Form(key=key, title="Candidates", intro=intro, questions=questions, actions=_FINISH)


def supplied(field: Sequence[str], reply: Reply) -> events.Supplied:
    texts = [text for text in dict.fromkeys(reply.given(name) for name in sorted(reply.answers)) if text]
    texts = [text for text in texts if text not in field]
    if reply.action == FINISH and not texts:
        return events.Supplied(texts=[])
    if len(field) + len(texts) < 2:
        raise InputError("The judges need two different candidates. Give another, or go on with a model.")
    return events.Supplied(texts=texts)


def _name(current: Round) -> str:
    return f"r{current.number}j{len(current.ballots) + 1}"


def judging(state: ReasonState, current: Round, key: str) -> Form:
    name, seat, labels = _name(current), len(current.ballots), list(current.contest.labels)
    best = Question(
        id=name,
        text="Which is the best answer?",
        why=f"Weigh {CRITERIA[state.options.domain]}.",
        kind="choice",
        options=labels,
        preview="\n\n".join(f"Candidate {label}\n\n{text}" for label, text in in_order(current, seat).items()),
    )
    second = Question(id=f"{name}-second", text="Which comes second? It breaks a tie.", kind="choice", options=labels)
    questions = [best, *[second] * (len(labels) > 2), Question(id=f"{name}-why", text="Why? You may leave this empty.")]
    who = f", as {persona(state, seat)}" if state.options.judge_personas else ""
    title = f"Round {current.number}: judge {seat + 1} of {state.options.judges}{who}"
    intro = "The labels are shuffled. No vote is shown until all are in."
    return Form(key=key, title=title, intro=intro, questions=questions, actions=_FINISH)


def voted(current: Round, reply: Reply) -> events.Voted:
    name, is_last = _name(current), reply.action == FINISH
    best, second = reply.given(name), reply.given(f"{name}-second")
    if not best and not is_last:
        raise InputError(f"Choose the best of {', '.join(current.contest.labels)} for {name}.")
    if best and best == second:
        raise InputError(f"{best} cannot come both first and second.")
    ballot = events.Ballot(ranking=[best, *filter(None, [second])], reasoning=reply.given(f"{name}-why"))
    return events.Voted(ballots=[ballot] * bool(best), is_last=is_last)
