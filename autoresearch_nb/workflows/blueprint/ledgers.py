"""A blueprint's tables."""

from autoresearch_nb.engine.ledgers import Ledger, ledger
from autoresearch_nb.workflows.blueprint.state import BlueprintState


def ledgers(state: BlueprintState) -> dict[str, Ledger]:
    patterns, areas = state.survey.patterns if state.survey else [], state.research.areas if state.research else []
    return {
        "patterns": ledger(
            "pattern confidence description files",
            ((each.name, each.confidence, each.description, ", ".join(each.files)) for each in patterns),
        ),
        "risks": ledger(
            "area keyword sentence dismissed:bool",
            ((area.name, area.keyword, area.sentence, area.dismissed) for area in areas),
        ),
        "units": ledger(
            "unit name phase after modify create test criteria:int",
            (
                (
                    *(unit.id, unit.name, unit.stage, ", ".join(f"U{number}" for number in unit.after)),
                    *(*map(", ".join, (unit.modify, unit.create, unit.tests)), len(unit.criteria)),
                )
                for unit in state.units or ()
            ),
        ),
        "complexity": ledger(
            "dimension score:int evidence",
            ((each.dimension, each.score, each.evidence) for each in (state.design.scores if state.design else ())),
        ),
        "tasks": ledger(
            "task unit priority criterion after test_file test",
            (
                (
                    *(task.id, task.label, task.priority, task.criterion.text),
                    *(", ".join(f"T{n:02}" for n in task.after), task.criterion.test_file, task.criterion.test_name),
                )
                for task in state.tasks
            ),
        ),
        "gates": ledger(
            "phase gate passed:bool fault",
            ((each.phase, gate, not fault, fault) for each in state.gates for gate, fault in each.faults.items()),
        ),
    }
