"""An update with no model: the sure fixes are made, and the person chooses among the others."""

from collections.abc import Sequence

from autoresearch_nb.engine.effects import Tick
from autoresearch_nb.engine.forms import Form, Question, Reply
from autoresearch_nb.workflows._shared.findings import Fix
from autoresearch_nb.workflows.learn.editing import Plan
from autoresearch_nb.workflows.learn.state import LearnState

LEAVE = "Leave it"
_MOST_ASKED = 40


def choosing(state: LearnState, key: str) -> Form:
    doubtful = [each for each in state.findings if each.fixes and each.kind != "MECHANICAL"]
    questions = [
        Question(
            id=each.id,
            text=each.message,
            kind="choice",
            options=[*(fix.label for fix in each.fixes), LEAVE],
            default=each.fixes[0].label if each.recommended else LEAVE,
            evidence=each.sides[:5],
        )
        for each in sorted(doubtful, key=lambda each: each.severity)[:_MOST_ASKED]
    ]
    return Form(key=key, title="Stale references", intro="The run can be undone afterwards.", questions=questions)


def chosen(state: LearnState, reply: Reply | None) -> list[Fix]:
    """A question with no answer changes nothing."""
    sure = [each.fixes[0] for each in state.findings if each.kind == "MECHANICAL"]
    return sure + [fix for each in state.findings for fix in each.fixes if reply and reply.text(each.id) == fix.label]


def plan(state: LearnState, fixes: Sequence[Fix], tick: Tick) -> Plan:
    planned, files = Plan(), state.files()
    for page in state.health.pages:
        if own := [fix for fix in fixes if fix.edits[0].path == page.path]:
            planned.edit(files, page.path, [edit for fix in own for edit in fix.edits], digest=page.digest)
            planned.notes[page.path] = "; ".join(fix.label for fix in own)
    return planned
