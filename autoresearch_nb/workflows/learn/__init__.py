"""Learn: documents are checked against the code, and then mended or written until they hold."""

from autoresearch_nb.engine.workflow import Workflow
from autoresearch_nb.workflows.learn import documents, events, handoff, options, report, state, steps

WORKFLOW = Workflow(
    name="learn",
    options=options.LearnOptions,
    events=events,
    state=state.LearnState,
    steps=steps.steps,
    report=report.report,
    files=documents.files,
    question_ids=r"[a-z-]+-[0-9a-f]{8}",
    export_context=handoff.export_context,
    handoff_keys=handoff.handoff_keys,
)
