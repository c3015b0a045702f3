"""Where jobs run, and the pool of kernels on this machine."""

import contextlib
import os
import signal
import threading
from collections.abc import Iterator
from concurrent import futures
from typing import Protocol

from autoresearch_nb.compute.fork_client import ForkServer
from autoresearch_nb.compute.job import Job, JobResult

TICK_SECONDS = 0.1


class Pool(Protocol):
    @property
    def capacity(self) -> int:
        """How many jobs should be in hand."""

    @property
    def note(self) -> str:
        """What the user should know while waiting."""

    def submit(self, job: Job) -> None: ...

    def collect(self) -> Iterator[tuple[str, JobResult]]:
        """The jobs that have ended, by name, each once. Waits a moment if there is none."""

    def stop(self) -> None:
        """Makes the jobs in hand end soon. They are still collected."""

    def close(self) -> None: ...


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class LocalPool:
    """A thread for each kernel. The threads only pass messages, and the work is in the kernels."""

    note = ""

    def __init__(self, jobs: int) -> None:
        self.capacity = jobs
        self._threads = futures.ThreadPoolExecutor(jobs, "autoresearch-batch")
        self._running: dict[futures.Future[JobResult], str] = {}
        self._stop = threading.Event()
        self._server: ForkServer | None = None

    def submit(self, job: Job) -> None:
        from autoresearch_nb.compute.kernels import will_fork

        if self._server is None and will_fork(job):
            self._server = ForkServer(job)
            self._server.start()
        from autoresearch_nb.compute.execution import execute  # takes seconds, in which the server warms up

        self._running[self._threads.submit(execute, job, self._server, self._stop.is_set)] = job.name

    def collect(self) -> Iterator[tuple[str, JobResult]]:
        for future in futures.wait(self._running, TICK_SECONDS, futures.FIRST_COMPLETED).done:
            yield self._running.pop(future), future.result()

    def stop(self) -> None:
        self._stop.set()

    def close(self) -> None:
        self.stop()
        self._threads.shutdown()
        if self._server is not None:
            self._server.close()


@contextlib.contextmanager
def deferred_signals() -> Iterator[list[int]]:
    """Notes Ctrl+C and SIGTERM in place of acting on them, so that neither can land between a row and its record."""
    caught: list[int] = []

    with contextlib.ExitStack() as stack:
        for number in (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ():
            if signal.getsignal(number) not in (signal.SIG_IGN, None):
                stack.callback(signal.signal, number, signal.signal(number, lambda got, _: caught.append(got)))
        yield caught
