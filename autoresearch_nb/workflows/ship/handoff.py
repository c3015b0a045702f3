"""What ship passes on."""

from typing import Any

from autoresearch_nb.engine.context import ChainContext
from autoresearch_nb.engine.status import Status
from autoresearch_nb.engine.workflow import RunInfo
from autoresearch_nb.workflows._shared.issues import handoff_rows
from autoresearch_nb.workflows.ship.state import ShipState


def export_context(state: ShipState) -> ChainContext:
    passed = {item.name for item in state.items if item.result == "pass"}
    fixed = [issue.measured_as("fixed") for issue in state.options.known.open_issues if f"fixed-{issue.key}" in passed]
    own = [issue for issue in state.issues if not issue.rule.startswith(("fixed-", "findings-"))]
    return ChainContext(issues=[*fixed, *own])


def handoff_keys(state: ShipState, info: RunInfo) -> dict[str, Any]:
    status = str(info.status)
    if info.status is Status.COMPLETE:
        status = "DRY_RUN" if not state.is_delivered else "ROLLBACK" if state.options.rollback else status
    shipment = state.shipment.model_dump(include={"type", "target", "branch", "remote"}) if state.checked else {}
    shipment |= {"commit": state.shipment.commit} if state.checked else {}
    return {"status": status, "findings": handoff_rows(state.issues), "score": state.score, "shipment": shipment}
