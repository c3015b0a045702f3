"""What a plan passes on."""

from typing import Any

from autoresearch_nb.engine.context import CONFIG, ChainContext
from autoresearch_nb.engine.workflow import Handoff, RunInfo
from autoresearch_nb.experiment import assumptions
from autoresearch_nb.experiment.noise import Noise
from autoresearch_nb.workflows.plan.state import PlanState


def export_context(state: PlanState) -> ChainContext:
    baseline = Noise.of(state.checked.measured.readings).level if state.checked else None
    context = ChainContext(config=state.settings.config_keys(), baseline=baseline)
    return context.then(assumptions.passed_on(state.revised))


def handoff_keys(state: PlanState, info: RunInfo) -> dict[str, Any]:
    return {"baseline": export_context(state).baseline, "config_path": CONFIG}


def launched_loop(state: PlanState) -> Handoff | None:
    if state.launch == "no":
        return None
    return Handoff("loop", {"config": state.settings.config_keys()}, state.launch == "detached")
