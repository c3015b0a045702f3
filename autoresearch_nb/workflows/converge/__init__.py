"""Converge: review, fix and review again against a frozen check, until no FAIL is left that a program can mend."""

from autoresearch_nb.engine.workflow import Workflow
from autoresearch_nb.workflows.converge import forms, options, records, report, state, steps

WORKFLOW = Workflow(
    name="converge",
    options=options.ConvergeOptions,
    events=records.EVENTS,
    start=state.ConvergeState,
    steps=steps.steps,
    report=report.report,
    files=report.files,
    check=options.check,
    question_ids=forms.QUESTION_IDS,
    goes_on=lambda state: not state.is_undone,
    adds=report.adds,
    handoff_keys=report.handoff_keys,
)
