"""The blueprint: from a task to a plan for the team, and one task for each of its acceptance criteria."""

from autoresearch_nb.engine.workflow import Workflow
from autoresearch_nb.workflows.blueprint import documents, events, forms, handoff, options, report, state, steps

WORKFLOW = Workflow(
    name="blueprint",
    options=options.BlueprintOptions,
    events=events,
    state=state.BlueprintState,
    steps=steps.steps,
    report=report.report,
    files=documents.files,
    question_ids=forms.QUESTION_IDS,
    writes_documents=True,
    offers={"Review the plan": "converge"},
    export_context=handoff.export_context,
    handoff_keys=handoff.handoff_keys,
)
