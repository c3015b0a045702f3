"""Reason: an answer is attacked, rewritten and judged blind, round after round, until one keeps winning."""

from autoresearch_nb.engine.workflow import Workflow
from autoresearch_nb.workflows.reason import documents, events, handoff, options, report, state, steps

WORKFLOW = Workflow(
    name="reason",
    options=options.ReasonOptions,
    events=events,
    state=state.ReasonState,
    steps=steps.steps,
    report=report.report,
    files=documents.files,
    question_ids=r"task|candidate\d+|r\d+j\d(?:-second|-why)?",
    offers={"List the situations that it must cope with": "scenario", "Write a plan for the team": "blueprint"},
    export_context=handoff.export_context,
    handoff_keys=handoff.handoff_keys,
)
