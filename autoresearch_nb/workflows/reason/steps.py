"""Each round sets challengers against the incumbent under shuffled labels, and has them judged."""

from datetime import UTC, datetime
from functools import partial

from autoresearch_nb._util.text import counted
from autoresearch_nb.engine.effects import Steps, ask, work
from autoresearch_nb.engine.events import Event, Finished, Reopened
from autoresearch_nb.engine.status import Status
from autoresearch_nb.workflows._shared.inputs import ask_subject
from autoresearch_nb.workflows._shared.reopening import offer_reopening
from autoresearch_nb.workflows._shared.voting import shuffled
from autoresearch_nb.workflows.reason import assisted, events, forms
from autoresearch_nb.workflows.reason.options import EXAMPLE
from autoresearch_nb.workflows.reason.state import CHANGES, ReasonState


def steps(state: ReasonState) -> Steps[None]:
    while True:
        yield (yield from _next(state, f"step-{state.step}"))


def _next(state: ReasonState, key: str) -> Steps[Event]:
    has_model = bool(state.options.model)
    if state.task is None:
        return events.Stated(task=(yield from ask_subject(key, "task", "What is to be worked out?", EXAMPLE)))
    if state.finished:
        yield from offer_reopening(key, "Run more rounds" if has_model else "Add a challenger")
        return Reopened()
    if ending := _ending(state):
        return ending
    if current := state.open_round:
        if len(current.contest.texts) == 1:
            return events.Voted(ballots=[])
        if has_model:
            return (yield from assisted.judge(state, current, key))
        read = partial(forms.voted, current)
        return read((yield from ask(forms.judging(state, current, key), read)))
    field = [*(each.text for each in state.rounds[-1:]), *state.waiting]
    if len(field) > 1:
        return (yield from _contest(state, key, dict(zip("ABC", field, strict=False)), []))
    if not has_model:
        take = partial(forms.supplied, field)
        return take((yield from ask(forms.supplying(state, key, field), take)))
    if not field:
        return events.Supplied(texts=[(yield from assisted.draft(state, key))])
    return (yield from _contest(state, key, *(yield from assisted.challenge(state, key, field[0]))))


def _contest(state: ReasonState, key: str, texts: dict[str, str], weaknesses: list[events.Weakness]) -> Steps[Event]:
    now = yield from work(f"{key}-time", "Shuffling", str, lambda tick: f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}")
    # Two copies of one text would split its votes, or let it unseat itself.
    first = {" ".join(text.split()): name for name, text in reversed(texts.items())}
    texts = {name: text for name, text in texts.items() if name in first.values()}
    labels = dict(zip(events.LABELS, shuffled(texts, f"{key}{state.task}{texts}"), strict=False))
    return events.Contested(texts=texts, labels=labels, weaknesses=weaknesses, timestamp=now)


def _ending(state: ReasonState) -> Finished | None:
    options, rounds = state.options, counted(len(state.rounds), "round")
    played = len(state.rounds) - state.earlier_rounds
    if played and state.has_converged:
        return Finished(status=Status.COMPLETE, reason=f"Converged after {rounds}, with {state.streak} wins in a row.")
    if state.wants_to_finish:
        return Finished(status=Status.BOUNDED, reason=f"Finished by the user after {rounds}.")
    if not played or state.open_round:
        return None
    if not options.model and not state.waiting:
        return Finished(status=Status.COMPLETE, reason=f"Every candidate has been judged, in {rounds}.")
    if played >= options.iterations:
        return Finished(status=Status.BOUNDED, reason=f"Stopped at the cap, after {rounds}.")
    if state.is_swinging and options.mode != "creative" and not state.waiting:
        return Finished(status=Status.BOUNDED, reason=f"Not converged: the winner changed {CHANGES} times in a row.")
    return None
