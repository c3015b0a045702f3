"""The bugs that an earlier stage has confirmed, in a loop whose metric is their reproductions."""

from autoresearch_nb.engine.issues import Issue
from autoresearch_nb.experiment.error_counts import reproductions_in
from autoresearch_nb.workflows.loop.assisted import Change, Replacement
from autoresearch_nb.workflows.loop.options import LoopOptions


def targets(options: LoopOptions) -> list[Issue]:
    commands = reproductions_in(options.verify or "")
    return [issue for issue in options.known.open_issues if issue.reproduction in commands]


def tested_change(options: LoopOptions, attempt: int) -> Change | None:
    """The first attempts are the changes that confirmed the bugs, so that nobody has to make them again."""
    for bug in [bug for bug in targets(options) if bug.edits][attempt - 1 : attempt]:
        return Change(description=f"Fix: {bug.title}"[:200], edits=[Replacement(**edit) for edit in bug.edits])
    return None
