"""What debug passes on: its findings, and their reproductions as the target of a fix."""

from typing import Any

from autoresearch_nb._util import limits
from autoresearch_nb._util.text import shorten
from autoresearch_nb.engine.context import ChainContext
from autoresearch_nb.engine.issues import Issue
from autoresearch_nb.engine.workflow import RunInfo
from autoresearch_nb.experiment.error_counts import REPRODUCTIONS, counting_failures
from autoresearch_nb.workflows._shared.checks import source_globs
from autoresearch_nb.workflows._shared.issues import handoff_rows, worst_first
from autoresearch_nb.workflows.debug.state import DebugState

_MOST_TARGETS = 20


def export_context(state: DebugState) -> ChainContext:
    issues = state.issues
    # A change that did not help speaks against a cause. Only a reproduction that passes speaks against the fault.
    results = {trial.proposed.earlier: trial for trial in state.trials if trial.proposed and trial.outcome}
    cleared = {key for key, trial in results.items() if trial.result == "disproven" and trial.changed is None}
    cleared -= {issue.replaces for issue in issues}
    issues += (issue.measured_as("disproven") for issue in state.options.known.open_issues if issue.key in cleared)
    files = list(dict.fromkeys(issue.at.path for issue in state.issues if issue.at))
    return ChainContext(issues=issues, files=files, fix_config=_fix_config(state))


def _fix_config(state: DebugState) -> dict[str, Any]:
    bugs: list[Issue] = []
    for bug in worst_first(state.issues)[:_MOST_TARGETS]:
        size = len(counting_failures([each.reproduction for each in (*bugs, bug)]))
        bugs += [bug] if bug.reproduction and size <= limits.COMMAND_CHARACTERS else []
    if not bugs:
        return {}
    proposals = [state.bugs[bug.id][0].proposed for bug in bugs]
    scope = [edit.path for proposed in proposals if proposed for edit in proposed.change]
    if not all(proposals):  # where a check fails need not be where the cause is
        scope += state.options.scope or source_globs(state.survey.files)
    notes = [f"{bug.id}, at {bug.location or 'an unknown place'}: {bug.description}" for bug in bugs]
    notes += (f"A whole fix of {bug.id}: {bug.recommendation}" for bug in bugs if bug.recommendation)
    symptom = [f"The symptom: {shorten(state.options.symptom, 600)}"] if state.options.symptom else []
    config = {
        "goal": shorten(f"Fix: {'; '.join(bug.title for bug in bugs)}", 300),
        "scope": list(dict.fromkeys(scope)),
        "metric": REPRODUCTIONS,
        "direction": "lower",
        "verify": counting_failures([bug.reproduction for bug in bugs]),
        "guard": state.survey.guard,
        "approach": ["Mend the cause for every input, and not only for those of the reproduction.", *symptom, *notes],
    }
    return {name: value for name, value in config.items() if value}


def handoff_keys(state: DebugState, info: RunInfo) -> dict[str, Any]:
    issues, options = state.issues, state.options
    rows = zip(handoff_rows(issues), issues, strict=True)
    return {
        "results_tsv": "debug-results.tsv",
        "findings": [row | {"reproduction": issue.reproduction} for row, issue in rows],
        "config": {"scope": options.scope, "symptom": options.symptom},
        "score": state.score,
    }
