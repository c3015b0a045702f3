"""The files in a debug run's folder."""

from autoresearch_nb._util.tables import write_tsv
from autoresearch_nb.engine.workflow import RunInfo
from autoresearch_nb.workflows._shared import issues as shared
from autoresearch_nb.workflows._shared.templates import Templates
from autoresearch_nb.workflows.debug import report
from autoresearch_nb.workflows.debug.state import DebugState


def files(state: DebugState, info: RunInfo) -> dict[str, str]:
    templates = Templates("debug", facts=lambda one: shared.as_markdown([one.model_copy(update={"reproduction": ""})]))
    values = {"state": state, "info": info, "figures": report.figures(state), "notes": list(report.notes(state, info))}
    return {
        "debug-results.tsv": f"# metric_direction: higher_is_better\n{write_tsv(report.results(state))}",
        **{name: templates.page(name, **values) for name in ("findings.md", "eliminated.md", "summary.md")},
        **shared.files("debug", state.issues),
        **shared.regression_tests(state.issues),
    }
