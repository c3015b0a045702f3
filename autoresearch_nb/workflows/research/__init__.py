"""Research: from a feature request to findings with evidence, their ambiguities and a quality score."""

from autoresearch_nb.engine.workflow import Workflow
from autoresearch_nb.offline.local_models import load_models
from autoresearch_nb.workflows.research import documents, options, records, report, state, steps

WORKFLOW = Workflow(
    name="research",
    options=options.ResearchOptions,
    events=records.EVENTS,
    start=state.ResearchState,
    steps=steps.steps,
    report=report.report,
    files=documents.files,
    check=options.check,
    question_ids="request|size|motivation|essence|strategy|categories|gate|questions",
    warm_up=load_models,
    goes_on=lambda state: all(check.passed for check in state.prerequisites),
    adds=documents.adds,
    handoff_keys=documents.handoff_keys,
)
