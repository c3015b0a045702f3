"""The blueprint: from a task to a plan for the team, and one task for each of its acceptance criteria."""

from autoresearch_nb.engine.workflow import Workflow
from autoresearch_nb.workflows.blueprint import forms, options, report, state, steps

WORKFLOW = Workflow(
    name="blueprint",
    options=options.BlueprintOptions,
    events=state.EVENTS,
    start=state.BlueprintState,
    steps=steps.steps,
    report=report.report,
    files=report.files,
    check=options.check,
    question_ids=forms.IDS,
    adds=report.adds,
    goes_on=lambda state: not state.is_aborted,
    handoff_keys=report.handoff_keys,
)
