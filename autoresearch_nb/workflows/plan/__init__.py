"""The plan wizard: from a goal to a loop's config whose commands have been run and checked."""

from autoresearch_nb.engine.workflow import Workflow
from autoresearch_nb.workflows.plan import options, report, state, steps

WORKFLOW = Workflow(
    name="plan",
    options=options.PlanOptions,
    events=state.EVENTS,
    start=state.PlanState,
    steps=steps.steps,
    report=report.report,
    files=report.files,
    check=options.check,
    question_ids="goal|scope|metric|direction|guard|holdout|accept|tune|launch",
    is_long=True,
    enter=lambda state, folder: state.evaluator.keep_files_in(folder),
    leave=lambda state: state.evaluator.close(state.options.repo),
    adds=report.adds,
    handoff_keys=report.handoff_keys,
    handoff=report.handoff,
)
