"""The probe: personas question a topic until their answers stop yielding new constraints."""

from autoresearch_nb.core.workflow import Workflow
from autoresearch_nb.text.embedded import load_models
from autoresearch_nb.workflows.probe import documents, findings, options, records, report, state, steps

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
    adds=findings.adds,
    handoff_keys=findings.handoff_keys,
)
