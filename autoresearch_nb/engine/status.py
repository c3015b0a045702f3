"""Where a run stands, and the exit code for each case."""

from enum import StrEnum

FAILED_GATE = 5
"""The exit code of a run that has finished with findings as bad as its `fail_on`."""


class Status(StrEnum):
    """A run's status. Members compare equal to their names."""

    RUNNING = "RUNNING"
    NEEDS_ANSWERS = "NEEDS_ANSWERS"
    COMPLETE = "COMPLETE"
    SATURATED = "SATURATED"
    BOUNDED = "BOUNDED"
    SCOPE_LOCKED = "SCOPE_LOCKED"
    USER_INTERRUPT = "USER_INTERRUPT"
    ERROR = "ERROR"

    @property
    def finished(self) -> bool:
        """Whether the workflow reached one of its own ends, so that there is nothing to resume."""
        return self not in (Status.RUNNING, Status.NEEDS_ANSWERS, Status.USER_INTERRUPT, Status.ERROR)

    @property
    def exit_code(self) -> int:
        return {Status.USER_INTERRUPT: 1, Status.NEEDS_ANSWERS: 3, Status.ERROR: 4}.get(self, 0)
