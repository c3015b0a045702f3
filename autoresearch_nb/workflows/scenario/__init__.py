"""Scenario: the situations that a feature must cope with, found by taking twelve dimensions in turn."""

from autoresearch_nb.engine.workflow import Workflow
from autoresearch_nb.offline.local_models import load_models
from autoresearch_nb.workflows.scenario import documents, events, handoff, options, report, state, steps

WORKFLOW = Workflow(
    name="scenario",
    options=options.ScenarioOptions,
    events=events,
    state=state.ScenarioState,
    steps=steps.steps,
    report=report.report,
    files=documents.files,
    question_ids=r"scenario|r\d+-[a-z-]+",
    offers={"Test the risks against the code": "debug", "Write a plan for the team": "blueprint"},
    warm_up=load_models,
    export_context=handoff.export_context,
    handoff_keys=handoff.handoff_keys,
)
