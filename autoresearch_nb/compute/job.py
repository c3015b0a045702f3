"""One row's work and how it ended. Both are plain data, so they can travel to a Dask worker and back."""

from dataclasses import dataclass, field
from typing import Any

from autoresearch_nb.engine.status import Status

COMPLETE = "COMPLETE"
TIMEOUT = "TIMEOUT"
PENDING = "PENDING"
ERROR = Status.ERROR.value
INTERRUPTED = Status.USER_INTERRUPT.value
NEEDS_ANSWERS = Status.NEEDS_ANSWERS.value
UNFINISHED = (ERROR, TIMEOUT, INTERRUPTED, NEEDS_ANSWERS, PENDING, Status.RUNNING.value)

OWN_FOLDER = "{output_dir}"
"""As a working directory: each row's own folder."""


@dataclass(frozen=True)
class Job:
    name: str
    notebook: dict[str, Any]
    """Without outputs. All rows share it, so none may change it."""
    parameters: dict[str, Any]
    language: str
    kernel: str | None
    """None for this interpreter, whatever kernelspecs are installed."""
    workflow: str | None
    cwd: str
    output_dir: str
    output_parameter: str | None
    """The parameter through which the notebook is told of `output_dir`."""
    saved_as: str
    timeout: float | None
    fork: bool
    environment: dict[str, str | None] = field(default_factory=dict)
    """Changes to the kernel's environment. None removes a variable."""


@dataclass(frozen=True)
class JobResult:
    status: str
    error: str = ""
    reason: str = ""
    """Why a workflow's run has its status."""
    figures: dict[str, Any] = field(default_factory=dict)
    elapsed: float | None = None
    cwd: str = ""

    @property
    def finished(self) -> bool:
        return self.status not in UNFINISHED
