"""An audit of the user's own code: scanners, a threat model, traced vectors, and a second look at each finding."""

from autoresearch_nb.engine.workflow import Workflow
from autoresearch_nb.workflows._shared import review
from autoresearch_nb.workflows.security import documents, events, handoff, options, report, scanners, state, steps

WORKFLOW = Workflow(
    name="security",
    options=options.SecurityOptions,
    events=events,
    state=state.SecurityState,
    steps=steps.steps,
    report=report.report,
    files=documents.files,
    question_ids="",
    commands=lambda state: {name: scanners.COMMANDS[name] for name in state.options.allowed_scanners},
    export_context=review.export_context,
    handoff_keys=handoff.handoff_keys,
)
