"""What the engine is given by the layers above it."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel

from autoresearch_nb.engine.effects import ModelRequest
from autoresearch_nb.engine.forms import Form
from autoresearch_nb.engine.history import History
from autoresearch_nb.engine.model_calls import ModelClient
from autoresearch_nb.engine.report import Report
from autoresearch_nb.engine.state import State
from autoresearch_nb.engine.workflow import RunInfo, Workflow

if TYPE_CHECKING:
    from autoresearch_nb.engine.driver import Driver


@dataclass(frozen=True)
class Services:
    """What the driver needs of the layers above it."""

    page: Callable[[Report, RunInfo, Form | None], str]
    client_for: Callable[[str], ModelClient]
    pose: Callable[[ModelRequest[Any]], tuple[str, dict[str, Any]]]
    read_reply: Callable[[ModelRequest[Any], Any], BaseModel]
    handoff_files: Callable[[Workflow, State[Any], RunInfo], dict[str, str]]
    handoff_report: Callable[[Report, Workflow, State[Any], RunInfo], Report]
    has_ended: Callable[["Driver"], None] = lambda driver: None
    """Hears that a finished run's files are written."""
    stale_note: Callable[[History], str] = lambda history: ""
    author: Callable[[Path], str] = lambda repo: ""
    """Who is answering, if they have not said."""
