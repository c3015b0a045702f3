"""Ship: a checklist, a dry run, and then a delivery that happens at most once."""

from autoresearch_nb.engine.workflow import Workflow
from autoresearch_nb.workflows.ship import documents, events, forms, handoff, options, report, state, steps

WORKFLOW = Workflow(
    name="ship",
    options=options.ShipOptions,
    events=events,
    state=state.ShipState,
    steps=steps.steps,
    report=report.report,
    files=documents.files,
    question_ids=r"item-[a-z-]+|deliver-[0-9a-f]{8}|happened-\d+-\d+",
    is_long=True,
    commands=forms.commands,
    export_context=handoff.export_context,
    handoff_keys=handoff.handoff_keys,
)
