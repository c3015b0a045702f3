"""Runs an experiment in the private copy. Its result follows from exit codes, and from nobody's opinion."""

from collections.abc import Sequence
from pathlib import Path

from autoresearch_nb._util.text import shorten
from autoresearch_nb.engine.effects import ProjectAccess
from autoresearch_nb.engine.issues import Severity
from autoresearch_nb.experiment.source_files import EditError, replace_text
from autoresearch_nb.project.secrets import redact_diff
from autoresearch_nb.workflows._shared.checks import CHECK_SECONDS, Outcome, now, run_in_copy
from autoresearch_nb.workflows._shared.issues import checked_place
from autoresearch_nb.workflows.debug.assisted import objection
from autoresearch_nb.workflows.debug.records import Edit, Failure, Hypothesis, Result, Trial
from autoresearch_nb.workflows.debug.state import DebugState
from autoresearch_nb.workflows.debug.tracebacks import error_in, frames_in

_SEVERITIES: dict[str, Severity] = {"types": "MEDIUM", "lint": "LOW"}
_DIFF_CHARACTERS = 6000


def repeat(state: DebugState, key: str, failure: Failure) -> Trial:
    """A failing check or test by itself. With a model it is only a lead, since its cause is yet to be shown."""
    claim = f"`{failure.test or failure.command}` fails each time that it runs."
    severity = _SEVERITIES.get(failure.check, "HIGH")
    trial = Trial(type="check", hypothesis=claim, technique="minimal reproduction", severity=severity, time=now())
    outcome = _observe(state, trial, key, failure.command, CHECK_SECONDS, is_traceback=severity == "HIGH")
    trial.at = next(iter(trial.frames), None)
    trial.title = shorten(error_in(outcome.output) or f"`{failure.command}` fails", 160)
    if outcome.passed:
        return _ended(trial, "disproven", "Run by itself, it passes.")
    if doubt := _doubt(outcome) or _unsteadiness(state, key, outcome, CHECK_SECONDS):
        return _ended(trial, "inconclusive", doubt)
    return _ended(trial, "new_lead" if state.has_model else "confirmed", f"It failed twice ({_failure(outcome)}).")


def test(state: DebugState, key: str, proposed: Hypothesis) -> Trial:
    """Confirmed means that it fails on the untouched project, passes with the cause taken away, and fails again."""
    evaluator, limit = state.evaluator, state.options.timeout
    trial = Trial(type="hypothesis", hypothesis=proposed.statement, technique=proposed.technique, time=now())
    trial.title, trial.severity = proposed.title or shorten(proposed.statement, 160), proposed.severity
    trial.at, trial.proposed = checked_place(ProjectAccess(state.options.repo), proposed.cause), proposed
    if fault := objection(state, proposed):  # a reply that was refused once is taken the second time
        return _ended(trial, "inconclusive", f"It was not run: {fault}.")
    outcome = _observe(state, trial, key, proposed.experiment, limit)
    if doubt := _doubt(outcome):
        return _ended(trial, "inconclusive", doubt)
    if proposed.purpose == "observe":
        return _ended(trial, "new_lead", f"An observation, which confirms nothing ({outcome.ending}).")
    if outcome.passed:
        return _ended(trial, "disproven", "The reproduction passes on the untouched project.")
    if not proposed.change:
        return _ended(trial, "new_lead", f"It fails ({_failure(outcome)}), but no change has tested the cause.")
    workspace = evaluator.prepare()
    if misfit := misfit_of(workspace.path, proposed.change):
        return _ended(trial, "inconclusive", f"It fails, but the change does not fit: {misfit}.")
    patch, _ = workspace.capture(workspace.snapshot.commit)
    trial.diff = redact_diff(patch.decode(errors="replace"))[:_DIFF_CHARACTERS]
    trial.changed, _ = run_in_copy(evaluator, f"{key}-changed", proposed.experiment, limit)
    if not trial.changed.passed:
        is_same = _failure(trial.changed) == _failure(outcome)
        reason = f"With the change it still fails ({_failure(trial.changed)})."
        return _ended(trial, "disproven" if is_same else "inconclusive", reason)
    if doubt := _unsteadiness(state, key, outcome, limit):
        return _ended(trial, "inconclusive", doubt)
    reason = f"The reproduction fails ({_failure(outcome)}), passes with the change, and fails again without it."
    return _ended(trial, "confirmed", reason)


def _ended(trial: Trial, result: Result, reason: str) -> Trial:
    return trial.model_copy(update={"result": result, "reason": reason})


def _observe(
    state: DebugState, trial: Trial, key: str, command: str, limit: float, *, is_traceback: bool = True
) -> Outcome:
    state.evaluator.prepare()
    trial.outcome, output = run_in_copy(state.evaluator, key, command, limit)
    workspace = state.evaluator.prepare()  # so that the lines are the project's, whatever the command did to them
    trial.frames = frames_in(output, workspace.path, workspace.files(), is_traceback=is_traceback)
    return trial.outcome


def _failure(outcome: Outcome) -> str:
    return shorten(error_in(outcome.output), 200) or outcome.ending


def _doubt(outcome: Outcome) -> str:
    if outcome.code is None:
        return "It ran out of time. To show a hang, a reproduction has to give up by itself."
    return f"It could not run ({outcome.ending})." if outcome.is_missing else ""


def _unsteadiness(state: DebugState, key: str, first: Outcome, limit: float) -> str:
    state.evaluator.prepare()
    again, _ = run_in_copy(state.evaluator, f"{key}-again", first.command, limit)
    return "" if again.code == first.code else f"It is flaky: it failed, and on the same code gave {again.ending}."


def misfit_of(root: Path, edits: Sequence[Edit]) -> str:
    """Makes the edits, up to one that does not fit, and says why that does not."""
    try:
        for edit in edits:
            replace_text(root, edit.path, edit.old, edit.new)
    except EditError as error:
        return str(error)
    return ""
