"""The plan wizard: from a goal to a loop's config whose commands have been run and checked."""

from autoresearch_nb.engine.workflow import Workflow
from autoresearch_nb.workflows.plan import commands, documents, events, handoff, options, report, state, steps

WORKFLOW = Workflow(
    name="plan",
    options=options.PlanOptions,
    events=events,
    state=state.PlanState,
    steps=steps.steps,
    report=report.report,
    files=documents.files,
    question_ids="goal|scope|metric|direction|guard|holdout|accept|tune|launch|allow-[0-9a-f]{8}",
    is_long=True,
    commands=commands.commands,
    after_update="Its metric and commands are the earlier ones. If the change bears on them, start a new plan.",
    export_context=handoff.export_context,
    handoff_keys=handoff.handoff_keys,
    handoff=handoff.launched_loop,
)
