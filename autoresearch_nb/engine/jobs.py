"""Does submitted jobs, each in a thread. Their results come back to the run's own thread, which alone records them."""

import contextlib
import queue
import threading
from collections.abc import Callable
from functools import partial
from typing import Any

from autoresearch_nb._util.errors import Cancelled
from autoresearch_nb.engine.effects import Barrier, Consult, Job, Progress, Work
from autoresearch_nb.engine.model_calls import CallBudget, ModelClient
from autoresearch_nb.engine.recorder import Recorder


class JobPool:
    def __init__(self, recorder: Recorder, client: Callable[[], ModelClient]) -> None:
        self._recorder, self._client = recorder, client
        self._queued: dict[str, Job] = {}
        self._running: dict[str, tuple[Job, threading.Thread]] = {}
        self._news: queue.SimpleQueue[Progress | tuple[Job, Any]] = queue.SimpleQueue()
        self._cancelled = threading.Event()
        self._failures: list[BaseException] = []

    @property
    def is_idle(self) -> bool:
        return not (self._queued or self._running or self._failures)

    def submit(self, job: Job) -> None:
        """Steps that start again submit their jobs again, and each is still done once."""
        if not any(job.key in known for known in (self._recorder.history.results, self._queued, self._running)):
            self._recorder.record(type="intent", key=job.key, title=job.title)
            self._queued[job.key] = job

    def start(self) -> None:
        """Starts what may start, and raises what a job has failed with."""
        if self._failures:
            raise self._failures[0]
        barriers = [job for job in self._queued.values() if isinstance(job, Barrier)]
        for job in list(self._queued.values()):
            if job.overlaps or not barriers:
                client = self._client() if isinstance(job, Consult) else None
                thread = threading.Thread(target=self._do, args=(job, client), daemon=True, name="autoresearch-job")
                self._running[job.key] = self._queued.pop(job.key), thread
                thread.start()
        if barriers and all(job.overlaps for job, _ in self._running.values()):
            self._news.put((self._queued.pop(barriers[0].key), None))

    def collect(self, wait: float = 0) -> list[Progress]:
        """Records the results and the usage that have come in, and gives what there is to show."""
        shown = []
        with contextlib.suppress(queue.Empty):
            while True:
                item, wait = self._news.get(timeout=wait), 0
                if isinstance(item, Progress):
                    if item.usage:
                        self._recorder.record(type="usage", usage=item.usage.model_dump(exclude_defaults=True))
                    shown.append(item)
                    continue
                job, value = item
                self._running.pop(job.key, None)
                if isinstance(value, BaseException):
                    self._failures.append(value)
                else:
                    is_free = not isinstance(job, Consult)
                    self._recorder.record(type="result", key=job.key, value=value, is_repeatable=is_free)
        return shown

    def close(self) -> None:
        """Ends the jobs. What they had finished is kept, and the rest is done again when the run goes on."""
        self._cancelled.set()
        for job, thread in list(self._running.values()):
            thread.join(2 if isinstance(job, Consult) else None)  # a call holds nothing of the run's
        self.collect()

    def _tick(self, progress: Progress) -> None:
        if progress != Progress(""):
            self._news.put(progress)
        if self._cancelled.is_set():
            raise Cancelled

    def _do(self, job: Job, client: ModelClient | None) -> None:
        try:
            self._tick(Progress(job.title))
            if isinstance(job, Work):
                value = job.result.dump_python(job.do(self._tick), mode="json")
            else:
                assert client is not None
                assert isinstance(job, Consult)
                # The steps hold the budget, by starting no more. A call that is cut short would be paid for in vain.
                check = partial(self._tick, Progress(""))
                budget = CallBudget(
                    check,
                    lambda usage: self._news.put(Progress("", usage=usage)),
                    check,
                    tell=lambda news: self._tick(Progress(news, is_warning=bool(news))),
                )
                (request,) = job.requests
                value = client(request, budget).model_dump(mode="json")
        except BaseException as error:
            value = error
        self._news.put((job, value))
