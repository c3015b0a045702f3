"""Debug: hypotheses about a bug, each settled by an experiment in a private copy."""

from autoresearch_nb.engine.workflow import Workflow
from autoresearch_nb.workflows.debug import documents, events, forms, handoff, options, report, state, steps

WORKFLOW = Workflow(
    name="debug",
    options=options.DebugOptions,
    events=events,
    state=state.DebugState,
    steps=steps.steps,
    report=report.report,
    files=documents.files,
    question_ids="experiments|command",
    is_long=True,
    commands=forms.commands,
    export_context=handoff.export_context,
    handoff_keys=handoff.handoff_keys,
    offers={"Fix it": "fix"},
)
