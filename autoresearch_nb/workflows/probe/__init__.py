"""The probe: personas question a topic until their answers stop yielding new constraints."""

from autoresearch_nb.engine.workflow import Workflow
from autoresearch_nb.offline.local_models import load_models
from autoresearch_nb.workflows.probe import documents, events, handoff, options, report, revising, state, steps

WORKFLOW = Workflow(
    name="probe",
    options=options.ProbeOptions,
    events=events,
    state=state.ProbeState,
    steps=steps.steps,
    report=report.report,
    files=documents.files,
    question_ids=r"r\d+q\d+|[ac]\d+|metric|direction|verify|guard|topic|mode|depth|personas|saturation_threshold|scope|chain",
    answer_table=documents.QUESTIONS,
    writes_documents=True,
    offers={"Write a plan for the team": "blueprint", "Optimise a number": "plan,loop"},
    warm_up=load_models,
    export_context=handoff.export_context,
    items=revising.items,
    handoff_keys=handoff.handoff_keys,
)
