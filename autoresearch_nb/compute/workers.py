"""Gives each job a Dask worker of its own to call, and another when that one is lost."""

import contextlib
import threading
import time
import uuid
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

from autoresearch_nb._util.errors import InputError, RunError
from autoresearch_nb.compute.cluster import check_versions, connect
from autoresearch_nb.engine.effects import Progress, Tick

T = TypeVar("T")

_COUNT_SECONDS = 1
_LOST = "The connection to the Dask scheduler was lost. Resume, or start the loop again with the new `scheduler`."


class WorkerLostError(Exception):
    """The worker died or left before it answered."""


class Workers:
    def __init__(self, scheduler: str) -> None:
        try:
            self._client = connect(scheduler)
        except InputError as error:
            raise RunError(f"{error} Then resume.") from None
        self._lock = threading.Lock()
        self._threads: dict[str, int] = {}
        self._counted = 0.0
        self._assigned: dict[int | None, str] = {}
        self._checked: set[str] = set()

    def assign(self, slot: int | None, tick: Tick, *, may_move: bool) -> str:
        """A job stays with its worker, unless it may move and a thread has become free. None is the run's own work."""
        wanted = None
        while not (threads := self._alive()):
            with self._connection():
                wanted = wanted or self._client.submit(time.time, pure=False)  # which makes an adaptive cluster grow
            tick(Progress("Waiting for a Dask worker to join", is_warning=True))
            time.sleep(0.1)
        with self._lock:
            load = Counter(worker for other, worker in self._assigned.items() if other not in (slot, None))
            own, idlest = self._assigned.get(slot), min(threads, key=lambda worker: load[worker] / threads[worker])
            if own not in threads or (may_move and load[own] >= threads[own] and load[idlest] < threads[idlest]):
                own = self._assigned[slot] = idlest
            if own not in self._checked:
                with self._connection():
                    check_versions(self._client, [own])
                self._checked.add(own)
            return own

    def call(self, worker: str, tick: Tick, function: Callable[..., T], *arguments: Any, data: bytes = b"") -> T:
        """Whatever `tick` raises cancels the call. Large `data` is sent apart, and is the last argument."""
        done = threading.Event()
        with self._connection(worker):
            sent = self._client.scatter([data], workers=[worker], hash=False, direct=False) if data else []
            key = f"reading-{uuid.uuid4().hex}"
            future = self._client.submit(function, *arguments, *sent, key=key, workers=[worker], retries=0)
        try:
            future.add_done_callback(lambda _: done.set())
            while not done.wait(0.1):
                tick(Progress(""))
                if worker not in self._alive():
                    raise WorkerLostError
            with self._connection(worker):
                result: T = future.result()
                return result
        finally:
            future.release()  # which is how a task that is running learns of a stop

    def peek(self, worker: str, function: Callable[..., T], *arguments: Any) -> T | None:
        """A quick call, which needs none of the worker's threads. None if it fails."""
        with contextlib.suppress(Exception):
            result: T = self._client.run(function, *arguments, workers=[worker], callback_timeout=5)[worker]
            return result
        return None

    def close(self, function: Callable[..., Any], *arguments: Any) -> None:
        """After calling the function on every worker that was used."""
        with contextlib.suppress(Exception):  # a cluster that is gone has nothing left to clear
            if used := list(self._checked & self._alive(fresh=True).keys()):
                self._client.run(function, *arguments, workers=used, on_error="ignore", callback_timeout=30)
        self._client.close()

    def _alive(self, *, fresh: bool = False) -> dict[str, int]:
        with self._lock, self._connection():
            if fresh or time.monotonic() - self._counted > _COUNT_SECONDS:
                self._threads, self._counted = self._client.nthreads(), time.monotonic()
            return self._threads

    @contextlib.contextmanager
    def _connection(self, worker: str | None = None) -> Iterator[None]:
        from distributed import KilledWorker

        if self._client.status != "running":
            raise RunError(_LOST)
        try:
            yield
        except (RunError, InputError) as error:
            raise RunError(f"On a Dask worker: {error}") from None
        except Exception as error:
            if worker is None or self._client.status != "running":
                raise RunError(_LOST) from None
            if isinstance(error, KilledWorker) or worker not in self._alive(fresh=True):
                raise WorkerLostError from None
            raise
