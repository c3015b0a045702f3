"""A kernel for one row: forked where that changes nothing, and ended with all that it started."""

import asyncio
import contextlib
import os
import signal
import sys
import tempfile
import time
from collections.abc import AsyncIterator, Callable
from pathlib import Path
from queue import Empty
from typing import Any

import psutil
from jupyter_client.asynchronous.client import AsyncKernelClient
from jupyter_client.connect import KernelConnectionInfo
from jupyter_client.kernelspec import KernelSpec, KernelSpecManager, NoSuchKernel
from jupyter_client.manager import AsyncKernelManager
from jupyter_client.provisioning.local_provisioner import LocalProvisioner

from autoresearch_nb._util.errors import Cancelled, InputError, RunError, suggest
from autoresearch_nb.compute import watchdog
from autoresearch_nb.compute.environments import is_python_environment, kernelspec_of
from autoresearch_nb.compute.fork_client import CAN_FORK, ForkServer, kernel_environment
from autoresearch_nb.compute.job import Job

_START_SECONDS = 120
_EXIT_SECONDS = 10
_LONGEST_SOCKET_PATH = 100
_PLAIN = ["-m", "ipykernel_launcher", "-f", "{connection_file}"]
# After a shutdown request, ipykernel 7 often deadlocks with its own control thread. Left to itself, ask_exit idles
# for a tenth of a second.
_EXIT = """\
_shell = __import__("IPython").get_ipython()
_shell.ask_exit()
_shell.kernel.io_loop.call_later(0.01, _shell.kernel.io_loop.stop)
"""


class StartError(RunError):
    """A kernel never became ready."""


class _OneSpec(KernelSpecManager):
    spec: KernelSpec

    def get_kernel_spec(self, kernel_name: str) -> KernelSpec:
        return self.spec


def _specs(kernel: str | None) -> KernelSpecManager:
    # With no folders to look in, only this interpreter's kernel is left, whatever JUPYTER_PATH holds.
    return KernelSpecManager(kernel_dirs=[]) if kernel is None else KernelSpecManager()


def find_spec(kernel: str | None) -> KernelSpec:
    specs = _specs(kernel)
    try:
        return specs.get_kernel_spec(kernel or "python3")
    except NoSuchKernel:
        hint = suggest(str(kernel), sorted(specs.find_kernel_specs()))
        mend = "Install it, give the project a .venv, or name another: in the notebook, or as a batch's kernel."
        raise InputError(f"The kernel {kernel!r} is not installed. {mend} {hint}") from None
    except ValueError as error:
        raise InputError(f"The kernel.json of {kernel!r} is damaged ({error}). Install that kernel again.") from None


def spec_for(job: Job) -> KernelSpec:
    if job.project_environment and Path(job.project_environment).is_dir():
        return KernelSpec(**kernelspec_of(Path(job.project_environment)))
    return find_spec(job.kernel)


def environment_of(spec: KernelSpec) -> Path | None:
    """Where the Python of a kernelspec is installed, unless that is here."""
    folder = Path(spec.argv[0]).parent.parent if _is_local_ipykernel(spec) and not is_ours(spec) else None
    return folder if folder and folder.is_absolute() and is_python_environment(folder) else None


def is_ours(spec: KernelSpec) -> bool:
    """Whether the kernelspec starts a plain ipykernel in this interpreter."""
    program, *arguments = [word for word in spec.argv if word != "-Xfrozen_modules=off"] or [""]
    is_plain = arguments == _PLAIN and not spec.env
    if not (is_plain and _is_local_ipykernel(spec)):
        return False
    # Links are not followed out of the folder: every virtual environment's python leads to the same file.
    path, own = Path(program), Path(sys.executable)
    is_beside = path.parent == own.parent and path.exists() and path.samefile(own)
    return is_beside or program in ("python", "python3", f"python3.{sys.version_info.minor}")


def _is_local_ipykernel(spec: KernelSpec) -> bool:
    """Started by a Python itself, and not through ssh, a container or a provisioner."""
    provisioner = spec.metadata.get("kernel_provisioner", {}).get("provisioner_name", "local-provisioner")
    is_ipykernel = not {"ipykernel", "ipykernel_launcher"}.isdisjoint(spec.argv)
    return is_ipykernel and Path(spec.argv[0]).name.startswith("python") and provisioner == "local-provisioner"


def python_to_fork(job: Job) -> str | None:
    """The Python of a job's kernel, if that is a plain ipykernel. It may be another than this one."""
    spec = spec_for(job)
    if not (CAN_FORK and _is_local_ipykernel(spec)):
        return None
    is_plain = [word for word in spec.argv[1:] if word != "-Xfrozen_modules=off"] == _PLAIN
    is_others = is_plain and Path(spec.argv[0]).is_absolute() and bool(job.project_environment or not spec.env)
    return sys.executable if is_ours(spec) else spec.argv[0] if is_others else None


def will_fork(job: Job) -> bool:
    return CAN_FORK and job.fork and is_ours(spec_for(job))


class _Forked:
    """As much of `Popen` as a provisioner uses."""

    stdin = stdout = stderr = None

    def __init__(self, server: ForkServer, pid: int) -> None:
        self._server = server
        self._code: int | None = None
        self.pid = pid

    def poll(self) -> int | None:
        if self._code is None:
            self._code = self._server.poll(self.pid)
        return self._code

    wait = poll  # a provisioner polls until the end before it waits

    def send_signal(self, number: int) -> None:
        if self.poll() is None:
            os.kill(self.pid, number)

    def kill(self) -> None:
        self.send_signal(signal.SIGKILL)


class _ForkProvisioner(LocalProvisioner):
    server: ForkServer

    async def launch_kernel(self, cmd: list[str], **options: Any) -> KernelConnectionInfo:
        pid = self.server.fork(cmd[cmd.index("-f") :], options["cwd"], options["env"], options["stderr"].name)
        if pid is None:
            return await super().launch_kernel(cmd, **options)
        self.process = _Forked(self.server, pid)  # type: ignore[assignment]
        self.pid = self.pgid = pid
        return self.connection_info


class Kernel:
    client: AsyncKernelClient

    def __init__(self, job: Job, scratch: Path) -> None:
        specs = _OneSpec()
        self.spec = specs.spec = spec_for(job)
        self.is_ipython = _is_local_ipykernel(self.spec)
        self.log = scratch / "log"
        self.info: dict[str, Any] = {}
        self._descendants: set[psutil.Process] = set()
        self.manager = AsyncKernelManager(
            kernel_name=job.kernel or "python3",
            kernel_spec_manager=specs,
            connection_file=str(scratch / "kernel.json"),
        )
        # Kernels that start together can pick the same TCP port. Not every other kernel speaks IPC.
        if os.name == "posix" and self.is_ipython and len(bytes(scratch / "ipc-9")) <= _LONGEST_SOCKET_PATH:
            self.manager.transport, self.manager.ip = "ipc", str(scratch / "ipc")

    def log_size(self) -> int:
        try:
            return self.log.stat().st_size
        except OSError:  # a notebook may clear the temporary folder
            return 0

    async def exit_description(self) -> str:
        code = await self.manager.provisioner.poll() if self.manager.provisioner else None
        if code is None or code >= 0:
            return f"(exit code {code})"
        return f"(signal {-code}: {'killed, perhaps for want of memory' if code == -9 else signal.strsignal(-code)})"

    async def wait_until_ready(self, stopped: Callable[[], bool]) -> None:
        """jupyter_client's own wait cannot be stopped, and spends a fifth of a second listening to silence."""
        deadline = time.monotonic() + _START_SECONDS

        async def check() -> None:
            if stopped():
                raise Cancelled
            if not await self.manager.is_alive():
                last_words = self.log.read_text(errors="replace").strip().rpartition("\n")[2]
                raise StartError(f"The kernel ended as it started {await self.exit_description()}. {last_words}")
            if time.monotonic() > deadline:
                raise StartError(f"The kernel did not answer within {_START_SECONDS} s of its start.")

        # A client that connects too early sleeps before it tries again.
        while self.manager.transport == "ipc" and not Path(f"{self.manager.ip}-{self.manager.iopub_port}").exists():
            await check()
            await asyncio.sleep(0.01)
        self.client.start_channels(hb=False)
        self.client.allow_stdin = False
        while True:
            await check()
            self.client.kernel_info()
            with contextlib.suppress(Empty):
                self.info = (await self.client.get_shell_msg(timeout=0.5))["content"]
                # Output is lost until the subscription has gone through.
                await self.client.get_iopub_msg(timeout=0.1)
                return

    async def interrupt(self) -> None:
        self._note_descendants()
        await self.manager.interrupt_kernel()

    async def exit(self, stopped: Callable[[], bool]) -> None:
        """An orderly exit flushes the files that the notebook left open, and runs its atexit hooks."""
        self._note_descendants()
        if self.is_ipython:
            self.client.execute(_EXIT, silent=True, store_history=False)
        else:
            await self.manager.request_shutdown()
        await self._wait_for_exit(stopped)

    async def kill(self) -> None:
        self._note_descendants()
        watchdog.kill(self._descendants)
        if self.manager.provisioner:
            await self.manager.provisioner.kill()
        await self._wait_for_exit(lambda: False)

    def _note_descendants(self) -> None:
        """Once their parent has ended, they can no longer be traced to the kernel."""
        if pid := getattr(self.manager.provisioner, "pid", None):
            self._descendants.update(watchdog.descendants(pid))

    async def _wait_for_exit(self, stopped: Callable[[], bool]) -> None:
        deadline = time.monotonic() + _EXIT_SECONDS
        while await self.manager.is_alive() and time.monotonic() < deadline and not stopped():
            await asyncio.sleep(0.01)


@contextlib.asynccontextmanager
async def started(job: Job, cwd: str, server: ForkServer | None, stopped: Callable[[], bool]) -> AsyncIterator[Kernel]:
    async with contextlib.AsyncExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="ar-", ignore_cleanup_errors=True)))
        kernel = Kernel(job, scratch)
        manager, environment = kernel.manager, kernel_environment(job)
        if is_ours(kernel.spec):
            # So that this environment's commands are found even if it was never activated.
            environment["PATH"] = f"{environment.get('PATH', os.defpath)}{os.pathsep}{Path(sys.executable).parent}"
        if server is not None:
            provisioner = _ForkProvisioner(kernel_id=job.name, kernel_spec=kernel.spec, parent=manager)
            provisioner.server, manager.provisioner = server, provisioner
        stack.push_async_callback(manager.cleanup_resources)
        # One history database for all kernels would be a lock that they queue for.
        arguments = ["--HistoryManager.enabled=False"] if kernel.is_ipython else []
        with kernel.log.open("ab") as log:
            await manager.start_kernel(cwd=cwd, env=environment, stdout=log, stderr=log, extra_arguments=arguments)
        stack.enter_context(watchdog.guarding(getattr(manager.provisioner, "pgid", None), scratch))
        stack.push_async_callback(kernel.kill)
        kernel.client = manager.client()
        stack.callback(kernel.client.stop_channels)
        await kernel.wait_until_ready(stopped)
        yield kernel
        if await manager.is_alive():
            await kernel.exit(stopped)
