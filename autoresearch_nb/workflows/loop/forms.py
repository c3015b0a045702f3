"""What a loop asks: for the user's own change, and what to do once it has finished."""

import shlex

from autoresearch_nb._util.errors import InputError
from autoresearch_nb._util.text import join, shorten
from autoresearch_nb.engine.forms import FINISH, REMEASURE, REOPEN, Action, Form, Question, Reply
from autoresearch_nb.engine.report import figure_text
from autoresearch_nb.workflows.loop.bugs import tested_change
from autoresearch_nb.workflows.loop.state import LoopState


def manual(state: LoopState, stem: str) -> Form:
    scope = shlex.join(state.options.scope)
    task = f"Edit `{scope}` in your project, and save. Your files are measured as they are, and never changed."
    return Form(
        key=f"{stem}-manual{state.turn}",
        title=f"Attempt {len(state.rows)}",
        intro="\n".join([*_last_verdict(state), task]),
        questions=[Question(id="description", text="What did you change?")],
        submit="Measure this",
        actions=[Action(name=FINISH, label="Enough, finish")],
    )


def _last_verdict(state: LoopState) -> list[str]:
    row, metric = state.rows[-1], state.options.metric
    if not row.iteration:
        return []
    best = figure_text(state.level)
    if row.is_kept:
        before = figure_text((row.metric or 0.0) - (row.delta or 0.0))
        lines = [f"Attempt {row.iteration} was kept: {metric} went from {before} to {best}."]
    else:
        value = "" if row.metric is None else f", at {figure_text(row.metric)}"
        lines = [f"Attempt {row.iteration} was not kept ({row.status}{value}): {row.reason}. The best is still {best}."]
    if row.left_out and row.readings:
        lines.append(f"Edits outside the scope were left out: {join(row.left_out)}.")
    if tested_change(state.options, row.iteration):
        lines.append("That change was debug's, and is not in your files." + " `apply` it first." * row.is_kept)
    elif row.is_undecided:
        lines.append("Measure it again as it is, and it may have twice the readings.")
    elif row.readings and not row.is_kept:
        lines.append("The change is still in your files. Undo it, unless you mean to build on it.")
    return lines


def finished(state: LoopState) -> Form:
    again = [Action(name=REMEASURE, label="Measure the undecided again")] if state.undecided else []
    actions = [Action(name=REOPEN, label="Run as much again"), *again]
    return Form(key=f"finished-{state.reopenings}", title="Finished", need="offer", actions=actions)


def to_measure_again(state: LoopState, reply: Reply) -> list[int]:
    """The attempts that a reply to the last form asks for: the one that it names, or else all that are undecided."""
    if reply.action is None:
        raise InputError("The run has finished and waits for no answers. Reopen it to go on.")
    if reply.action != REMEASURE:
        return []
    if not (named := reply.text("iteration")):
        if not state.undecided:
            raise InputError("No attempt is undecided. Name the one to measure again.")
        return state.open_attempts
    row = next((row for row in state.rows[1:] if str(row.iteration) == named), None)
    if row is None:
        raise InputError(f"iteration: there is no attempt {shorten(named, 40)}. The run made {len(state.rows) - 1}.")
    if row.is_kept or not row.readings:
        why = "was kept" if row.is_kept else f"was never measured ({row.reason})"
        raise InputError(f"iteration: attempt {named} {why}. Name one that was measured and not kept.")
    return [row.iteration]
