"""Runs one job through papermill, and says truly how it ended."""

import ast
import asyncio
import contextlib
import json
import sys
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import nbformat
import zmq
from nbclient.exceptions import CellExecutionError, DeadKernelError
from papermill.clientwrap import PapermillNotebookClient
from papermill.engines import NotebookExecutionManager

from autoresearch_nb._util import limits
from autoresearch_nb._util.disk import write_atomically
from autoresearch_nb._util.errors import AutoresearchError, Cancelled
from autoresearch_nb._util.markup import printable, to_markdown
from autoresearch_nb._util.notebooks import NOTICE, code_cells, tags
from autoresearch_nb.compute import kernels
from autoresearch_nb.compute.cells import parameterized, static_outputs
from autoresearch_nb.compute.fork_client import ForkServer
from autoresearch_nb.compute.job import COMPLETE, ERROR, INTERRUPTED, OWN_FOLDER, TIMEOUT, Job, JobResult
from autoresearch_nb.compute.notebook_metrics import read_figures, read_metrics

_SAVE_SECONDS = 10
_OUTPUT_OVERHEAD = 100  # bytes of JSON around each piece of output
_GRACE_SECONDS = 3
"""How long a cell has to unwind after an interrupt, before its kernel is killed."""
_MAY_RAISE = "raises-exception"  # the tag by which Jupyter lets a cell fail
_READ_RUN = "__import__('json').dumps(run._outcome(), default=lambda number: number.item())"


class _UnsavedManager(NotebookExecutionManager):  # type: ignore[misc]
    def save(self, **_: Any) -> None:
        """papermill calls this twice for each cell, which can cost as much as the cell. A timer saves instead."""


class _LimitedClient(PapermillNotebookClient):  # type: ignore[misc]
    """Keeps count of the output that it holds, and takes no more past the limit."""

    on_text: Callable[[str, str], object] | None = None
    output_bytes = 0
    _cell = _cell_bytes = 0
    shown_error: dict[str, Any] | None = None
    """Under %%capture or in an Output widget an exception is only shown, and its cell is reported to have passed."""

    def output(self, outs: list[Any], msg: dict[str, Any], display_id: str | None, cell_index: int) -> Any:
        if msg["msg_type"] == "error" and _MAY_RAISE not in tags(self.nb.cells[cell_index]):
            self.shown_error = self.shown_error or msg["content"]
        if self.output_bytes > limits.NOTEBOOK_BYTES:
            return None
        content = msg["content"]
        if self.on_text and msg["msg_type"] == "stream":
            self.on_text(content["name"], content["text"])
        size = _OUTPUT_OVERHEAD + len(content["text"] if "text" in content else str(content))
        self._cell_bytes = size + (self._cell_bytes if cell_index == self._cell else 0)
        self.output_bytes, self._cell = self.output_bytes + size, cell_index
        return super().output(outs, msg, display_id, cell_index) if self.output_bytes <= limits.NOTEBOOK_BYTES else None

    def clear_output(self, outs: list[Any], msg: dict[str, Any], cell_index: int) -> None:
        if cell_index == self._cell and self.output_bytes <= limits.NOTEBOOK_BYTES:
            self.output_bytes, self._cell_bytes = self.output_bytes - self._cell_bytes, 0
        super().clear_output(outs, msg, cell_index)


def execute(
    job: Job,
    server: ForkServer | None,
    stopped: Callable[[], bool],
    on_text: Callable[[str, str], object] | None = None,
) -> JobResult:
    """Blocks, and needs a thread with no event loop. Whatever goes wrong is in the outcome."""
    return asyncio.run(_Execution(job, stopped, on_text).run(server))


class _Execution:
    def __init__(self, job: Job, stopped: Callable[[], bool], on_text: Callable[[str, str], object] | None) -> None:
        self._job, self._on_text = job, on_text
        self._stopped = stopped
        self._notebook = parameterized(job)
        self._manager = _UnsavedManager(self._notebook, progress_bar=False, autosave_cell_every=0)
        self._abort: JobResult | None = None
        """Why the row is being cut short."""
        self._where = ""

    async def run(self, server: ForkServer | None) -> JobResult:
        job, began = self._job, time.monotonic()
        cwd = job.output_dir if job.cwd == OWN_FOLDER else job.cwd
        self._manager.notebook_start()
        try:
            Path(job.output_dir).mkdir(parents=True, exist_ok=True)
            try:
                outcome = await self._attempt(cwd, server)
            except kernels.StartError:  # no cell has run, and it may only have lost a race for a TCP port
                outcome = await self._attempt(cwd, server)
        except Cancelled:
            outcome = JobResult(INTERRUPTED, "Stopped before the first cell.")
        except AutoresearchError as error:
            outcome = JobResult(ERROR, str(error))
        except Exception as error:  # one row's trouble, whatever it is, must not end the others
            outcome = JobResult(ERROR, f"{type(error).__name__}: {error}")
        outcome = replace(outcome, error=_one_line(outcome.error), elapsed=round(time.monotonic() - began, 2), cwd=cwd)
        self._finish(outcome)
        return outcome

    async def _attempt(self, cwd: str, server: ForkServer | None) -> JobResult:
        async with kernels.started(self._job, cwd, server, self._stopped) as kernel:
            return await self._run_in(kernel)

    async def _run_in(self, kernel: kernels.Kernel) -> JobResult:
        self._notebook.metadata.language_info = kernel.info.get("language_info", {"name": self._job.language})
        self._notebook.metadata.kernelspec = {
            "name": kernel.manager.kernel_name,
            "display_name": kernel.spec.display_name,
            "language": kernel.spec.language,
        }
        client = _LimitedClient(self._manager, km=kernel.manager, record_timing=False, iopub_timeout=600)
        client.kc, client.on_text = kernel.client, self._on_text
        watch = asyncio.create_task(self._watch(kernel, client))
        try:
            error = await self._run_cells(client, kernel)
            run = await self._read_run(kernel) if self._job.workflow and not error and not self._abort else None
        finally:
            watch.cancel()
            await asyncio.gather(watch, return_exceptions=True)
        for cell in code_cells(self._notebook):
            cell["outputs"] = static_outputs(cell["outputs"], client)
        if abort := self._abort or self._overflow(kernel, client):
            return abort
        if error:
            return JobResult(ERROR, error)
        return run or JobResult(COMPLETE, figures=read_figures(self._notebook))

    async def _run_cells(self, client: Any, kernel: kernels.Kernel) -> str:
        """The error, if there is one. A cell that did not end is never marked as completed."""
        cells = self._notebook.cells
        last = max(at for at, cell in enumerate(cells) if cell.cell_type == "code" and cell.source.strip())
        replies: list[Any] = []
        client.on_cell_executed = lambda execute_reply, **_: replies.append(execute_reply["content"])
        for at, cell in enumerate(cells):
            if self._abort:
                break
            count = client.code_cells_executed + 1
            self._where = f"cell [{count}]"
            self._manager.cell_start(cell, at)
            error = ""
            try:
                await client.async_execute_cell(cell, at)
            except CellExecutionError as failure:
                error = self._describe(failure.ename, failure.evalue, kernel)
            except DeadKernelError:
                error = f"The kernel died in {self._where} {await kernel.exit_description()}."
            if not error and (shown := client.shown_error):
                error = self._describe(shown.get("ename"), shown.get("evalue"), kernel)
            if replies and _is_exit(replies.pop()):
                error = "" if at == last else f"An exit in {self._where} ended the notebook before its last cell."
            if error or self._abort:
                self._manager.cell_exception(cell, at)
            self._manager.cell_complete(cell, at)
            if error:
                return error
        return ""

    def _describe(self, kind: str, message: str, kernel: kernels.Kernel) -> str:
        program = sys.executable if kernels.is_ours(kernel.spec) else kernel.spec.argv[0]
        python = f", run by {program}" if kind == "ModuleNotFoundError" else ""
        return f"{kind}: {message}".removesuffix(": ") + f" (in {self._where}{python})"

    def _overflow(self, kernel: kernels.Kernel, client: _LimitedClient) -> JobResult | None:
        for size, limit in ((client.output_bytes, limits.NOTEBOOK_BYTES), (kernel.log_size(), limits.OUTPUT_BYTES)):
            if size > limit:
                return JobResult(ERROR, f"The output passed {limits.megabytes(limit)} in {self._where}. Print less.")
        return None

    async def _watch(self, kernel: kernels.Kernel, client: _LimitedClient) -> None:
        """Saves on a timer, and ends the row at a limit on time or output, or when the batch is stopped."""
        began = saved = time.monotonic()
        limit = self._job.timeout
        while self._abort is None:
            await asyncio.sleep(0.05)
            # For an Output widget nbclient sends on this socket, which can swallow the wake-up for a cell's reply.
            kernel.client.shell_channel.socket.get(zmq.EVENTS)
            now = time.monotonic()
            if self._stopped():
                self._abort = JobResult(INTERRUPTED, f"Stopped in {self._where}.")
            elif limit is not None and now - began > limit:
                self._abort = JobResult(TIMEOUT, f"The time limit of {limit:g} s ran out in {self._where}.")
            elif overflow := self._overflow(kernel, client):
                self._abort = overflow
            elif now - saved > _SAVE_SECONDS:
                with contextlib.suppress(OSError):  # the last save reports it
                    self._save()
                saved = time.monotonic()
        # An interrupt comes first: its traceback shows where the time went, and a workflow records its stop.
        try:
            await kernel.interrupt()
            await asyncio.sleep(_GRACE_SECONDS)
        finally:
            await kernel.kill()

    async def _read_run(self, kernel: kernels.Kernel) -> JobResult:
        """A workflow's notebook runs to its end whatever became of the run, so the run itself is asked."""
        reply = asyncio.ensure_future(kernel.client.execute("", True, user_expressions={"run": _READ_RUN}, reply=True))
        while not (await asyncio.wait([reply], timeout=0.5))[0]:
            if not await kernel.manager.is_alive():
                reply.cancel()
                return JobResult(ERROR, f"The kernel died after the last cell {await kernel.exit_description()}.")
        answer = reply.result()["content"].get("user_expressions", {}).get("run", {})
        if answer.get("status") != "ok":
            return JobResult(ERROR, f"The notebook ended without a {self._job.workflow} run in the variable `run`.")
        status, reason, figures = json.loads(ast.literal_eval(answer["data"]["text/plain"]))
        error = reason if status in (ERROR, INTERRUPTED) else ""
        return JobResult(status, error, reason, figures | read_metrics(self._notebook))

    def _finish(self, outcome: JobResult) -> None:
        # papermill's own ending would mark the cells that never ran as completed.
        ending, now = self._notebook.metadata.papermill, self._manager.now().isoformat()
        ending.update(end_time=now, duration=outcome.elapsed, exception=bool(outcome.error), cwd=outcome.cwd)
        if outcome.error:
            text = f"> **{to_markdown(outcome.status)}** {to_markdown(outcome.error)}"
            self._notebook.cells.insert(0, nbformat.v4.new_markdown_cell(text, metadata={"tags": [NOTICE]}))
        self._save()

    def _save(self) -> None:
        write_atomically(Path(self._job.saved_as), nbformat.v4.writes(self._notebook).encode(errors="replace") + b"\n")


def _is_exit(reply: dict[str, Any]) -> bool:
    """Whether a cell called `sys.exit(0)` or IPython's `exit()`, either of which papermill takes for success."""
    if reply.get("ename") == "SystemExit":
        return reply.get("evalue") in ("", "0", "None")
    return any(payload.get("source") == "ask_exit" for payload in reply.get("payload", []))


def _one_line(text: str, limit: int = 600) -> str:
    line = " ".join(printable(text).split())
    return line if len(line) <= limit else f"{line[: limit - 100]} … {line[-97:]}"
