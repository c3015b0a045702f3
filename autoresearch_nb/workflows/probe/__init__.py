"""The probe: personas question a topic until their answers stop yielding new constraints."""

from autoresearch_nb.engine.workflow import Workflow
from autoresearch_nb.offline.local_models import load_models
from autoresearch_nb.workflows.probe import documents, handoff, options, records, report, state, steps

WORKFLOW = Workflow(
    name="probe",
    options=options.ProbeOptions,
    events=records.EVENTS,
    start=state.ProbeState,
    steps=steps.steps,
    report=report.report,
    files=documents.files,
    check=options.check,
    question_ids=r"r\d+q\d+|metric|direction|verify|guard|topic|mode|depth|personas|saturation_threshold|scope|chain",
    answer_table=documents.QUESTIONS,
    warm_up=load_models,
    adds=handoff.adds,
    handoff_keys=handoff.handoff_keys,
)
