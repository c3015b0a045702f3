"""What a loop passes on."""

from pathlib import Path
from typing import Any

from autoresearch_nb.engine.context import ChainContext
from autoresearch_nb.engine.workflow import ImprovedCode, RunInfo
from autoresearch_nb.experiment import assumptions
from autoresearch_nb.workflows.loop import ledgers
from autoresearch_nb.workflows.loop.report import figures
from autoresearch_nb.workflows.loop.state import LoopState


def export_context(state: LoopState) -> ChainContext:
    if state.begun is None:
        return ChainContext(config=state.options.config_keys())
    gain = ledgers.gain(state)
    measured = ChainContext(config=state.options.config_keys(), baseline=gain.baseline, best=gain.best)
    measured = measured.model_copy(update={"branch": state.start.branch if len(state.keeps) > 1 else ""})
    return measured.then(assumptions.passed_on(state.revised))


def handoff_keys(state: LoopState, info: RunInfo) -> dict[str, Any]:
    if state.begun is None:
        return {}
    return {
        "results_tsv": "results.tsv",
        "branch": state.start.branch,
        "base": state.start.snapshot.commit,
        **figures(state),
        "findings": [row.description for row in state.keeps[1:]],
        "config": state.options.config_keys(),
    }


def improved_code(state: LoopState, folder: Path) -> ImprovedCode | None:
    if len(state.keeps) < 2:
        return None
    by_hand = [row for row in state.rows if row.has_patch and row.readings] if state.start.proposer == "manual" else []
    patches = [folder / f"{ledgers.stem_of(row.iteration)}change.patch" for row in by_hand]
    return ImprovedCode(state.start.snapshot.top, [row.commit for row in state.keeps], patches, state.start.branch)
