"""A panel of reviewers looks for trouble in code: alone at first, then in debate, and code counts the votes."""

from autoresearch_nb.engine.workflow import Workflow
from autoresearch_nb.workflows._shared import review
from autoresearch_nb.workflows.predict import documents, events, handoff, options, personas, report, state, steps

WORKFLOW = Workflow(
    name="predict",
    options=options.PredictOptions,
    events=events,
    state=state.PredictState,
    steps=steps.steps,
    report=report.report,
    files=documents.files,
    question_ids="|".join([*personas.PERSONAS, "votes"]),
    export_context=review.export_context,
    handoff_keys=handoff.handoff_keys,
)
