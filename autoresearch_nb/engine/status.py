"""Where a run stands, and the exit code for each case."""

from enum import StrEnum

FAILED_GATE = 5
"""The exit code of a run that has finished with findings as bad as its `fail_on`."""


class Status(StrEnum):
    """A run's status. Members compare equal to their names."""

    RUNNING = "RUNNING"
    """It is working, here or in another process."""
    NEEDS_ANSWERS = "NEEDS_ANSWERS"
    """It waits for answers, or for the caller's replies."""
    COMPLETE = "COMPLETE"
    """It has ended, with its work done."""
    SATURATED = "SATURATED"
    """It has ended, because the last rounds or attempts added too little."""
    BOUNDED = "BOUNDED"
    """It has ended at a limit, such as the number of rounds, or on request."""
    SCOPE_LOCKED = "SCOPE_LOCKED"
    """A probe has ended, because two rounds in a row gave only what is out of scope."""
    USER_INTERRUPT = "USER_INTERRUPT"
    """It was stopped, and can be resumed."""
    ERROR = "ERROR"
    """It could not go on. `run.reason` says why."""

    @property
    def finished(self) -> bool:
        """Whether the workflow reached one of its own ends, so that there is nothing to resume."""
        return self not in (Status.RUNNING, Status.NEEDS_ANSWERS, Status.USER_INTERRUPT, Status.ERROR)

    @property
    def exit_code(self) -> int:
        return {Status.USER_INTERRUPT: 1, Status.NEEDS_ANSWERS: 3, Status.ERROR: 4}.get(self, 0)
