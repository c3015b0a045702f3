"""What a loop runs."""

from autoresearch_nb.experiment.commands import described
from autoresearch_nb.workflows.loop.state import LoopState


def commands(state: LoopState) -> dict[str, str]:
    # Once it has begun, verify is the one on record, which may have been mended.
    options = state.options.model_copy(update={"verify": state.begun.verify}) if state.begun else state.options
    options = options.model_copy(update={"iterations": state.guidance.iterations, "hours": state.guidance.hours})
    more = {"proposer": options.proposer, "scheduler": options.scheduler, "jobs": options.slots > 1 and options.slots}
    return described(options) | {name: str(value) for name, value in more.items() if value}
