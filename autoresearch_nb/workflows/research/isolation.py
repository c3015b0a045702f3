"""Runs the researcher apart from the run, so that neither its failure nor its slowness can hold the run up."""

import threading
import time
from collections.abc import Callable

from autoresearch_nb._util.errors import Cancelled
from autoresearch_nb.engine.effects import Progress, Tick
from autoresearch_nb.workflows.research.records import SearchResult


def isolated(research: Callable[[Tick], SearchResult], seconds: float, tick: Tick) -> SearchResult:
    """Its results; or empty ones with the error, if it raises one or is not done in time."""
    outcome: list[SearchResult] = []
    abandoned, latest = threading.Event(), [Progress("")]

    def listen(progress: Progress) -> None:
        if abandoned.is_set():
            raise Cancelled
        if progress.text:
            latest[0] = progress

    def serve() -> None:
        try:
            outcome.append(research(listen))
        except Cancelled:
            pass
        except Exception as error:
            outcome.append(SearchResult(error=f"{type(error).__name__}: {error}"))

    thread = threading.Thread(target=serve, daemon=True, name="autoresearch-researcher")
    deadline, shown = time.monotonic() + seconds, latest[0]
    thread.start()
    try:
        while thread.is_alive() and (left := deadline - time.monotonic()) > 0:
            thread.join(min(0.1, left))
            tick(Progress("") if latest[0] is shown else (shown := latest[0]))
    finally:
        abandoned.set()
    return outcome[0] if outcome else SearchResult(error=f"The search was not done within {seconds:g} seconds.")
