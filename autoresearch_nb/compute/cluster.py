"""Runs jobs on Dask distributed. A job takes its notebook along and brings its files back, so no disk is shared.

A row whose workers die more often than `distributed.scheduler.allowed-failures` is an error.
"""

import asyncio
import contextlib
import io
import json
import os
import sys
import tempfile
import threading
import time
import uuid
import zipfile
from collections.abc import Callable, Iterator
from concurrent import futures
from dataclasses import dataclass, replace
from importlib import metadata
from pathlib import Path
from typing import Any

from autoresearch_nb._util.disk import write_atomically
from autoresearch_nb._util.errors import InputError, RunError
from autoresearch_nb.compute.fork_client import ForkServer
from autoresearch_nb.compute.job import ERROR, INTERRUPTED, OWN_FOLDER, PENDING, TIMEOUT, Job, JobResult
from autoresearch_nb.compute.pools import TICK_SECONDS

_PACKAGE = "autoresearch-nb"
_CONNECT_SECONDS = 10
_STOP_SECONDS = 15
_SLOW_FETCH_SECONDS = 5
# A row sees the caller's values of these. Dask would set the thread counts to 1 and fix the hash seed.
FORWARDED = (
    *("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS", "PYTHONHASHSEED"),
    *("AUTORESEARCH_MODEL", "AUTORESEARCH_REPO", "AUTORESEARCH_RULES_ONLY"),
)


@dataclass(frozen=True)
class _Payload:
    """Dask looks inside lists and dicts for its own keys, and leaves this alone."""

    job: Job
    batch: str
    needs_cwd: bool
    files: bytes


class _Fetch:
    """Brings a result over in the client's own thread, since a large one may take minutes on a slow link."""

    def __init__(self, client: Any, future: Any) -> None:
        async def gather() -> tuple[JobResult, bytes, bytes]:
            return await client.gather(future, asynchronous=True)  # type: ignore[no-any-return]

        self.future, self._began = future, time.monotonic()
        self.transfer = asyncio.run_coroutine_threadsafe(gather(), client.loop.asyncio_loop)

    def is_past(self, seconds: float | None) -> bool:
        return seconds is not None and time.monotonic() - self._began > seconds


def connect(scheduler: Any) -> Any:
    """A client of a cluster whose workers have this package. If one is given, it is the same."""
    try:
        import distributed
    except ImportError:
        command = f"{sys.executable} -m pip install distributed"
        raise InputError(f"A scheduler needs Dask, which is not installed. Install it with: {command}") from None
    dask: Any = distributed
    with contextlib.ExitStack() as unless_it_works:
        try:
            if isinstance(scheduler, str):
                dask.comm.resolve_address(scheduler)  # given a malformed one, a Client cannot even be closed
            client = scheduler
            if not isinstance(scheduler, dask.Client):
                client = dask.Client(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)
                unless_it_works.callback(client.close)
            check_versions(client)
        except InputError:
            raise
        except (OSError, ValueError, TypeError, RuntimeError):
            raise InputError(
                f"No Dask scheduler answers at {scheduler}. Give the address that `dask scheduler` prints, such as "
                "tcp://127.0.0.1:8786."
            ) from None
        unless_it_works.pop_all()
    return client


def check_versions(client: Any, workers: list[str] | None = None) -> None:
    # A function of the standard library, which a worker can run whatever it lacks.
    versions = client.run(metadata.version, _PACKAGE, workers=workers, on_error="return")
    own = metadata.version(_PACKAGE)
    # A worker that has just died is not one that lacks it.
    if lacking := [worker for worker, found in versions.items() if found != own and not isinstance(found, OSError)]:
        raise InputError(f"The worker {lacking[0]} does not have {_PACKAGE} {own}. Install it on every worker.")


class ClusterPool:
    def __init__(self, scheduler: Any, jobs: int | None, *, needs_cwd: bool) -> None:
        self._client = connect(scheduler)
        self._dask: Any = sys.modules["distributed"]
        self._owns_client = self._client is not scheduler
        self._batch = f"batch-{uuid.uuid4().hex}"
        self._jobs, self._needs_cwd = jobs, needs_cwd
        self._running: dict[Any, Job] = {}
        self._fetch: _Fetch | None = None
        self._deadline: float | None = None
        self._threads, self._counted = 0, -1.0

    @property
    def capacity(self) -> int:
        # More than there are threads, so that none waits for us and an adaptive cluster sees a reason to grow.
        return self._jobs or max(8, 2 * self._threads)

    @property
    def note(self) -> str:
        if self._fetch and self._fetch.is_past(_SLOW_FETCH_SECONDS):
            return "Fetching a row's files from the cluster."
        return "" if self._threads or self._counted < 0 else "Waiting for a Dask worker to join."

    def submit(self, job: Job) -> None:
        job = replace(job, environment={name: os.environ.get(name) for name in FORWARDED})
        payload = _Payload(job, self._batch, self._needs_cwd, _pack(Path(job.output_dir)))
        with self._connection():
            self._running[self._client.submit(_work, payload, key=f"row-{uuid.uuid4().hex}", retries=0)] = job

    def collect(self) -> Iterator[tuple[str, JobResult]]:
        with self._connection():
            if time.monotonic() - self._counted > 1:
                self._threads, self._counted = sum(self._client.nthreads().values()), time.monotonic()
        is_overdue = self._deadline is not None and (time.monotonic() > self._deadline or not self._threads)
        for future in [future for future in self._running if is_overdue and not future.done()]:
            unanswered = JobResult(INTERRUPTED, "Stopped, and no worker reported back.")
            yield self._end(future), unanswered if self._threads else JobResult(PENDING)
        if self._fetch and not (self._fetch.future in self._running and self._fetch.future.done()):
            self._drop_fetch()  # its worker died with the result, and the row is being done again
        # One at a time, so that each has the whole link for the time that it is allowed.
        if not self._fetch and (ended := next((future for future in self._running if future.done()), None)):
            self._fetch = _Fetch(self._client, ended)
        if (fetch := self._fetch) is None:
            time.sleep(TICK_SECONDS)
        elif outcome := self._receive(fetch):
            self._drop_fetch()
            yield self._end(fetch.future), outcome

    def stop(self) -> None:
        if self._deadline is None:
            self._deadline = time.monotonic() + _STOP_SECONDS
            with self._connection():
                self._dask.Event(self._batch, self._client).set()  # cancelling a future does not end its task

    def close(self) -> None:
        self._drop_fetch()
        with contextlib.suppress(RunError), self._connection():
            self._client.cancel(list(self._running))
            self._dask.Event(self._batch, self._client).clear()
            self._client.run(_close_server, self._batch, on_error="ignore")
        if self._owns_client:
            self._client.close()

    @contextlib.contextmanager
    def _connection(self) -> Iterator[None]:
        lost = RunError("The connection to the Dask scheduler was lost. Run the batch again for the remaining rows.")
        if self._client.status != "running":
            raise lost
        try:
            yield
        except (OSError, RuntimeError, AttributeError):
            raise lost from None

    def _end(self, future: Any) -> str:
        name = self._running.pop(future).name
        future.release()
        return name

    def _drop_fetch(self) -> None:
        if self._fetch:
            self._fetch.transfer.cancel()
        self._fetch = None

    def _give_up(self, fetch: _Fetch) -> JobResult | None:
        limit = self._running[fetch.future].timeout
        if self._deadline and fetch.is_past(_SLOW_FETCH_SECONDS if time.monotonic() < self._deadline else 1):
            return JobResult(INTERRUPTED, "Stopped before its files had come from the cluster.")
        if fetch.is_past(limit):
            late = f"It ran, but its files did not come from the cluster within {limit:g} s"
            return JobResult(TIMEOUT, f"{late}. Raise timeout, or write large files to shared storage.")
        return None

    def _receive(self, fetch: _Fetch) -> JobResult | None:
        job = self._running[fetch.future]
        with contextlib.suppress(TimeoutError, futures.CancelledError):
            fetch.transfer.exception(TICK_SECONDS)
        if not fetch.transfer.done():
            return self._give_up(fetch)
        try:
            outcome, notebook, files = fetch.transfer.result()
        except self._dask.KilledWorker:
            return JobResult(ERROR, "Every worker that took this row died. It may need more memory than they have.")
        except Exception as error:
            with self._connection():
                cause = " ".join(f"{type(error).__name__}: {error}".split())
                return JobResult(ERROR, f"Dask could not run the row: {cause}")
        if notebook:
            _unpack(files, Path(job.output_dir))
            write_atomically(Path(job.saved_as), notebook)
        return outcome


def _pack(folder: Path) -> bytes:
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", strict_timestamps=False) as archive:
        for path in sorted(folder.rglob("*")):
            if path.is_file() or path.is_dir():
                archive.write(path, path.relative_to(folder))
    return data.getvalue()


def _unpack(data: bytes, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        archive.extractall(folder)


# What follows runs on the workers.

_servers: dict[str, ForkServer] = {}
_servers_lock = threading.Lock()


def _work(payload: _Payload) -> tuple[JobResult, bytes, bytes]:
    """Starts from nothing but the payload, so it is safe to repeat when a worker dies."""
    from distributed import get_worker

    from autoresearch_nb.compute.execution import execute

    job, stopped = payload.job, _stop_check(payload.batch)
    if stopped():
        return JobResult(PENDING), b"", b""
    if job.cwd != OWN_FOLDER and not Path(job.cwd).is_dir():
        if payload.needs_cwd:
            return JobResult(ERROR, f"cwd: the worker has no folder {job.cwd}. Name one that it has."), b"", b""
        job = replace(job, cwd=OWN_FOLDER)
    # Dask clears its own folder away after a worker that was killed.
    with tempfile.TemporaryDirectory(dir=get_worker().local_directory, ignore_cleanup_errors=True) as scratch:
        outputs, saved = Path(scratch, job.name), Path(scratch, "notebook.ipynb")
        _unpack(payload.files, outputs)
        here = replace(job, output_dir=str(outputs), saved_as=str(saved))
        outcome = execute(here, _server_for(payload.batch, here), stopped)
        # What comes back must name the folder where the files will be, and not the one that is about to go.
        passing, final = (json.dumps(each.output_dir, ensure_ascii=False)[1:-1] for each in (here, job))
        fields = json.loads(json.dumps(vars(outcome), ensure_ascii=False).replace(passing, final))
        return JobResult(**fields), saved.read_text(encoding="utf-8").replace(passing, final).encode(), _pack(outputs)


def _stop_check(batch: str) -> Callable[[], bool]:
    """True once the caller has asked for a stop, or has gone."""
    import distributed

    dask: Any = distributed
    worker, event = dask.get_worker(), dask.Event(batch)
    key, asked, answer = worker.get_current_task(), -1.0, False

    def stopped() -> bool:
        nonlocal asked, answer
        if not answer and time.monotonic() - asked > 0.5:
            asked = time.monotonic()
            answer = getattr(worker.state.tasks.get(key), "state", "cancelled") == "cancelled" or event.is_set()
        return answer

    return stopped


def _server_for(batch: str, job: Job) -> ForkServer | None:
    from autoresearch_nb.compute.kernels import will_fork

    with _servers_lock, contextlib.suppress(InputError):  # the row itself reports a missing kernel
        if batch not in _servers and will_fork(job):
            _servers[batch] = ForkServer(job)
    return _servers.get(batch)


def _close_server(batch: str) -> None:
    if server := _servers.pop(batch, None):
        server.close()
