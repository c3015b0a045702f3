"""The files in a loop's folder."""

import io
from collections.abc import Callable

from autoresearch_nb._util.tables import write_tsv
from autoresearch_nb.engine.context import CONFIG
from autoresearch_nb.engine.workflow import RunInfo
from autoresearch_nb.workflows._shared.issues import regression_tests
from autoresearch_nb.workflows.loop import bugs, ledgers
from autoresearch_nb.workflows.loop.report import trajectory
from autoresearch_nb.workflows.loop.state import LoopState


def files(state: LoopState, info: RunInfo) -> dict[str, str | Callable[[], bytes]]:
    options = state.options
    if state.begun is None:
        return {CONFIG: options.as_yaml()}
    table = ledgers.results(state)

    def chart() -> bytes:
        image = io.BytesIO()
        trajectory(state, table).savefig(image, format="png", dpi=120)
        return image.getvalue()

    return {
        "results.tsv": f"# metric_direction: {options.direction}_is_better\n{write_tsv(table)}",
        "progress.png": chart,
        **regression_tests(bugs.targets(options)),
        CONFIG: options.as_yaml(),
    }
