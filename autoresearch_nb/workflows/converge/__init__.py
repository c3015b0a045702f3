"""Converge: review, fix and review again against a frozen check, until no FAIL is left that a program can mend."""

from autoresearch_nb.engine.workflow import Workflow
from autoresearch_nb.workflows.converge import documents, events, forms, handoff, options, report, state, steps

WORKFLOW = Workflow(
    name="converge",
    options=options.ConvergeOptions,
    events=events,
    state=state.ConvergeState,
    steps=steps.steps,
    report=report.report,
    files=documents.files,
    question_ids=forms.QUESTION_IDS,
    differences=state.differences,
    is_lower_better=True,
    commands=lambda state: {"review": state.options.review} if state.options.reviewer.kind == "command" else {},
    after_update="Its verdict is on the earlier documents. Reopen it to review them as they are now.",
    export_context=handoff.export_context,
    handoff_keys=handoff.handoff_keys,
)
