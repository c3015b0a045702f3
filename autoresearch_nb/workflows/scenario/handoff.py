"""What an exploration passes on."""

from typing import Any

from autoresearch_nb.engine.context import ChainContext, Statement
from autoresearch_nb.engine.workflow import RunInfo
from autoresearch_nb.workflows.scenario.state import ScenarioState

_MOST_RISKS = 15


def export_context(state: ScenarioState) -> ChainContext:
    """Situations are risks to weigh. They bind no later stage, as a requirement would."""
    worst = [each for each in state.ranked if each.handled != "yes"][:_MOST_RISKS]
    risks = [Statement(kind="risk", text=each.sentence, evidence=str(each.at or "")) for each in worst]
    earlier = state.options.known
    return ChainContext(
        statements=risks,
        issues=state.issues,
        open_questions=[f"What should follow? {each.sentence}" for each in state.kept if not each.expected],
        files=list(dict.fromkeys([*earlier.files, *(each.at.path for each in state.ranked if each.at)])),
    )


def handoff_keys(state: ScenarioState, info: RunInfo) -> dict[str, Any]:
    options, fields = state.options, {"title", "dimension", "severity", "handled"}
    return {
        "results_tsv": "scenario-results.tsv",
        "config": options.known.config | {"scenario": state.scenario, "domain": options.domain, "scope": options.scope},
        "summary": state.figures,
        "findings": [
            {"id": f"S-{each.id}", **each.model_dump(include=fields)}
            | {"description": each.sentence, "location": str(each.at or "")}
            for each in state.ranked
        ],
    }
