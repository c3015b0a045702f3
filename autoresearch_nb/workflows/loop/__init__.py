"""The loop: try a change, measure it, and keep it only if it is really better."""

from autoresearch_nb.engine.workflow import Workflow
from autoresearch_nb.workflows.loop import options, records, report, state, steps

WORKFLOW = Workflow(
    name="loop",
    options=options.LoopOptions,
    events=records.EVENTS,
    start=state.LoopState,
    steps=steps.steps,
    report=report.report,
    files=report.files,
    check=options.check,
    question_ids="accept|description",
    is_long=True,
    enter=lambda state, folder: state.evaluator.keep_files_in(folder),
    leave=lambda state: state.evaluator.close(state.options.repo),
    adds=report.adds,
    handoff_keys=report.handoff_keys,
)
