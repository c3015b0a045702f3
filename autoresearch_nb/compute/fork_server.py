"""A process that imports the slow libraries once, and then forks a kernel whenever it is asked.

multiprocessing's own fork server will not do: it imports the caller's script again, there is only one of it, and a
daemon such as a Dask worker may not start it. This one reads a JSON request a line, and answers each with a line.
It may run in a project's own Python, so it imports nothing of ours.
"""

from __future__ import annotations

import atexit
import contextlib
import gc
import importlib
import io
import json
import os
import select
import sys
import threading
from pathlib import Path
from typing import Any

_IDLE_SECONDS = 60
_KERNEL_MODULES = (
    "ipykernel.kernelapp",
    "ipykernel.debugger",
    "IPython.core.completerlib",
    "IPython.core.debugger",
    "IPython.core.oinspect",
    "IPython.core.pylabtools",
    "IPython.extensions.storemagic",
)


def main() -> None:
    # Whatever an import prints must not be taken for a reply.
    requests, replies = os.dup(0), os.dup(1)
    _redirect(os.devnull)
    gc.disable()  # imports leave next to no garbage
    libraries: dict[str, Any] = {}
    atexit.register(_spare_libraries, libraries)  # first, so that it runs last
    for name in (*_KERNEL_MODULES, *sys.argv[1:]):
        with contextlib.suppress(Exception):  # the notebook's own import will say what is wrong
            around, _, last = name.rpartition(".")
            __import__(around or name, fromlist=[last])  # the last part may be a class, or a module that loads late
    if "matplotlib.pyplot" in sys.modules:
        with contextlib.suppress(Exception):
            _draw_once()
    libraries.update({name: each for name, each in sys.modules.items() if name not in ("__main__", "builtins", "sys")})
    libraries[""] = libraries  # a frozen cycle is never freed
    gc.freeze()  # a collection would touch every page, and so copy it into each kernel
    gc.enable()
    if request := _serve(requests, replies):
        _become_kernel(request)


def _spare_libraries(libraries: dict[str, Any]) -> None:
    """Python ends by taking apart what is in `sys.modules`, which for the libraries takes longer than a short notebook.

    The notebook's variables and the modules that it loaded are still taken apart, which closes their files. A file
    that only a library holds is flushed here.
    """
    for each in gc.get_objects():  # what was made since the fork
        if issubclass(type(each), (io.TextIOWrapper, io.BufferedWriter, io.BufferedRandom)):
            with contextlib.suppress(Exception):
                each.flush()
    for name in libraries:
        sys.modules.pop(name, None)


def _draw_once() -> None:
    """The first plot of a process spends a third of its time choosing fonts. pyplot knows nothing of this one."""
    from matplotlib.figure import Figure

    figure = Figure()
    figure.subplots().bar(["a"], [1])
    figure.savefig(io.BytesIO(), format="png", bbox_inches="tight")


def _serve(requests_fd: int, replies_fd: int) -> dict[str, Any] | None:
    """Returns its request in a forked child, and None in the server when there is no more to do."""
    kernels: set[int] = set()
    loaded = {name.partition(".")[0] for name in sys.modules} - {*getattr(sys, "stdlib_module_names", ())}
    files = [str(vars(module).get("__file__")) for module in list(sys.modules.values()) if type(module) is type(os)]
    uninstalled = [os.path.realpath(file) for file in files if os.path.isabs(file) and "-packages" + os.sep not in file]
    with os.fdopen(requests_fd, "rb") as requests, os.fdopen(replies_fd, "wb", buffering=0) as replies:
        while select.select([requests], [], [], None if kernels else _IDLE_SECONDS)[0] and (
            line := requests.readline()
        ):
            request: dict[str, Any] = json.loads(line)
            reply = None
            if "poll" in request:
                pid, status = os.waitpid(request["poll"], os.WNOHANG)
                if pid:
                    kernels.remove(pid)
                    reply = os.waitstatus_to_exitcode(status)
            elif "cwd" in request and _is_like_new(request, loaded, uninstalled):
                if (reply := os.fork()) == 0:
                    return request
                kernels.add(reply)
            replies.write(json.dumps(reply).encode() + b"\n")
    return None


def _is_like_new(request: dict[str, Any], loaded: set[str], uninstalled: list[str]) -> bool:
    """Whether a fork would be the same as a new kernel. The files of a loop's copy change between two of them."""
    if not (copy := request["environment"].get("AUTORESEARCH_COPY")):
        return not _overrides(Path(request["cwd"]), loaded)
    folders = [request["cwd"], *filter(None, request["environment"].get("PYTHONPATH", "").split(os.pathsep))]
    is_stale = any(file.startswith(copy + os.sep) for file in uninstalled) or threading.active_count() > 1
    return not is_stale and not any(_overrides(Path(folder), loaded) for folder in folders)


def _overrides(cwd: Path, loaded: set[str]) -> bool:
    """Whether a new kernel would take something from this folder that is already loaded from elsewhere."""
    for name in loaded:
        for local in (cwd / f"{name}.py", cwd / name / "__init__.py"):
            if local.is_file() and str(local) != getattr(sys.modules.get(name), "__file__", None):
                return True
    return False


def _redirect(log: str) -> None:
    with Path(os.devnull).open("rb") as nothing, Path(log).open("ab") as output:
        os.dup2(nothing.fileno(), 0)
        os.dup2(output.fileno(), 1)
        os.dup2(output.fileno(), 2)


def _become_kernel(request: dict[str, Any]) -> None:
    from ipykernel.kernelapp import IPKernelApp

    os.setsid()
    _redirect(request["log"])
    os.chdir(request["cwd"])
    os.environ.clear()
    os.environ.update(request["environment"], JPY_PARENT_PID=str(os.getppid()))
    # Python reseeds `random` after a fork. Left alone, numpy would give every row the same numbers.
    if numpy_random := sys.modules.get("numpy.random"):
        numpy_random.seed()
    if torch := sys.modules.get("torch"):
        torch.default_generator.seed()
    importlib.invalidate_caches()  # the folders on the path have changed since they were listed
    sys.argv = ["ipykernel_launcher", *request["arguments"]]
    IPKernelApp.launch_instance(parent_handle=os.getppid())
    if "AUTORESEARCH_COPY" in os.environ:  # what a reading writes is thrown away, and taking Python apart is slow
        atexit._run_exitfuncs()
        os._exit(0)
