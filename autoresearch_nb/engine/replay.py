"""Runs a workflow's rules again over a journal's recorded results. It performs no effect and writes nothing."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from autoresearch_nb._util.disk import digest
from autoresearch_nb.engine.events import Event, Intervention, OptionsChanged, Refused
from autoresearch_nb.engine.history import History
from autoresearch_nb.engine.journal import own_version
from autoresearch_nb.engine.workflow import Workflow


@dataclass(frozen=True)
class Reproduction:
    """Whether today's rules lead from a run's recorded answers to its recorded events."""

    events: int
    """How many events the run has recorded."""
    difference: str | None
    """The first difference in words, or None."""
    changed_inputs: list[str]
    """The files that have changed since the run read them."""

    @property
    def identical(self) -> bool:
        """Whether the replay found no difference."""
        return self.difference is None

    def __str__(self) -> str:
        lines = [self.difference or f"Reproduced: all {self.events} events are identical."]
        if self.changed_inputs:
            lines += ["Inputs that have changed since the run read them:", *(f"  {p}" for p in self.changed_inputs)]
        return "\n".join(lines)


def reproduce(history: History) -> Reproduction:
    changed = [path for path, was in history.state.inputs.items() if _digest_now(Path(path)) != was]
    try:
        difference = _first_difference(history.workflow, history)
    except Exception as error:  # today's steps may not fit the results that other steps recorded
        difference = f"Today's rules cannot use what the run recorded ({type(error).__name__}: {error!s:.200})."
    if difference and (theirs := history.journal.header.get("version")) != own_version():
        difference = (
            f"This run was made by another version ({theirs}; this is {own_version()}), and the rules have changed "
            f"since. It still opens and resumes. {difference}"
        )
    return Reproduction(len(history.events), difference, changed)


def _digest_now(path: Path) -> str | None:
    try:
        return digest(path.read_bytes())
    except OSError:
        return None


def _first_difference(workflow: Workflow, history: History) -> str | None:
    state = workflow.state(history.first_options)
    steps = workflow.steps(state)
    for number, recorded in enumerate(history.events, 1):
        if isinstance(recorded, OptionsChanged | Intervention):
            state.fold(recorded)
            steps = workflow.steps(state)
            continue
        where = f"Event {number} ({recorded.tag})"
        # Steps that have returned start again when the run is resumed.
        step = next(steps, None) or next(steps := workflow.steps(state), None)
        while step is not None and not isinstance(step, Event):
            if missing := history.missing(step):
                return f"{where} differs: the rules now need {missing[0]!r}, which the run did not record."
            step = steps.send(history.result_of(step))
        if step is None or type(step) is not type(recorded):
            return f"{where} differs: the rules now give {step.tag if step else 'nothing'}."
        if difference := _compare(recorded.model_dump(mode="json"), step.model_dump(mode="json"), ""):
            return f"{where} differs at {difference}."
        state.fold(step)
        if isinstance(step, Refused):
            steps = workflow.steps(state)
    return None


def _compare(was: Any, now: Any, path: str) -> str | None:
    if was == now:
        return None
    if isinstance(was, list) and isinstance(now, list):
        was, now = dict(enumerate(was)), dict(enumerate(now))
    if isinstance(was, dict) and isinstance(now, dict):
        key = next(key for key in {**was, **now} if key not in was or key not in now or was[key] != now[key])
        if inner := _compare(was.get(key), now.get(key), f"{path}.{key}"):
            return inner
    return f"{path.lstrip('.')}: recorded {was!r:.200}, replayed {now!r:.200}"
