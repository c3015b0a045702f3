"""The files in a ship run's folder."""

from autoresearch_nb._util.tables import write_tsv
from autoresearch_nb.engine.workflow import RunInfo
from autoresearch_nb.workflows._shared import issues
from autoresearch_nb.workflows._shared.templates import Templates
from autoresearch_nb.workflows.ship import report
from autoresearch_nb.workflows.ship.state import ShipState


def files(state: ShipState, info: RunInfo) -> dict[str, str]:
    templates = Templates("ship", verdict=report.verdict)
    values = {
        "state": state,
        "info": info,
        "notes": list(report.notes(state, info)),
        "outcomes": report.outcomes(state),
    }
    return {
        **{name: templates.page(name, **values) for name in ("checklist.md", "summary.md")},
        "ship-log.tsv": write_tsv(report.ship_log(state, info)),
        **issues.files("ship", state.issues, ["level"]),
    }
