"""Why smart mode stops after a phase."""

from autoresearch_nb._util.text import counted, join
from autoresearch_nb.workflows.blueprint import documents
from autoresearch_nb.workflows.blueprint.records import Phase
from autoresearch_nb.workflows.blueprint.state import BlueprintState

_FEW_EXAMPLES = _MANY_GAPS = 3


def reasons(state: BlueprintState, phase: Phase) -> list[str]:
    scope, survey, research, design, plan = state.scope, state.survey, state.research, state.design, state.plan
    assert scope is not None
    gaps = {f"There are {len(scope.gaps)} learning gaps.": len(scope.gaps) >= _MANY_GAPS}
    triggers = gaps | {
        "This does not look like software, so the plan will name no code or tests.": scope.domain != "software"
    }
    triggers |= dict.fromkeys(scope.conflicts, True)
    if phase != "scope" and survey and research:
        is_thin = survey.examples < _FEW_EXAMPLES
        thin = f"The risk is {research.risk.lower()}, and the project has {counted(survey.examples, 'file')} to follow."
        if phase == "research":
            triggers = {
                thin: is_thin and research.risk in ("High", "Critical"),
                "No pattern was found in the project.": not survey.patterns,
            }
        elif phase == "design" and design:
            triggers = gaps | {
                "The complexity is very high.": design.complexity == "VERY_HIGH",
                thin: is_thin and research.risk in ("High", "Critical"),
                "The approach has no precedent in the project.": design.score_of("novelty") == 3,
            }
        elif plan:
            critical = join([f"{area.name} (“{area.keyword}”)" for area in research.kept if area.is_critical])
            triggers = {
                f"The risk is critical: {critical}. Edit & Retry can dismiss an area.": bool(critical),
                "The tier is deep.": plan.tier == "deep",
                documents.tier_note(state): bool(documents.tier_note(state)),
            }
    return [reason for reason, holds in triggers.items() if holds]
