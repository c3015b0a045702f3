"""Research: from a feature request to findings with evidence, their ambiguities and a quality score."""

from autoresearch_nb.engine.workflow import Workflow
from autoresearch_nb.offline.local_models import load_models
from autoresearch_nb.workflows.research import documents, events, handoff, options, report, state, steps

WORKFLOW = Workflow(
    name="research",
    options=options.ResearchOptions,
    events=events,
    state=state.ResearchState,
    steps=steps.steps,
    report=report.report,
    files=documents.files,
    question_ids="request|size|motivation|essence|strategy|categories|gate|questions",
    writes_documents=True,
    after_update="Its findings are the earlier ones. If the change bears on them, start a new research.",
    offers={"Write a plan for the team": "blueprint"},
    warm_up=load_models,
    export_context=handoff.export_context,
    handoff_keys=handoff.handoff_keys,
)
