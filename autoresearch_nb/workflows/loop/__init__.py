"""The loop: try a change, measure it, and keep it only if it is really better."""

from autoresearch_nb.engine.workflow import Workflow
from autoresearch_nb.workflows.loop import commands, documents, events, handoff, options, report, state, steering, steps
from autoresearch_nb.workflows.loop.announcing import announce

WORKFLOW = Workflow(
    name="loop",
    options=options.LoopOptions,
    events=events,
    state=state.LoopState,
    steps=steps.steps,
    report=report.report,
    files=documents.files,
    announce=announce,
    question_ids="accept|description",
    after_update="Its attempts may break them. Read its diff before you apply it, or reopen it for more attempts.",
    is_long=True,
    can_detach=True,
    commands=commands.commands,
    steering=steering.steering,
    improved_code=handoff.improved_code,
    export_context=handoff.export_context,
    handoff_keys=handoff.handoff_keys,
)
