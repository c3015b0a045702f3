"""The caller's side of the fork server: what it should import, and requests to it."""

import contextlib
import json
import os
import re
import select
import subprocess
import sys
import threading
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from autoresearch_nb._util import notebooks
from autoresearch_nb.compute.job import OWN_FOLDER, Job

# macOS has fork, but its system libraries do not survive one.
CAN_FORK = sys.platform == "linux"

# Without the current folder on the path, where a user's random.py would be taken for Python's.
# It is run by its path, since a project's Python has nothing of ours.
_START = (
    "import sys; sys.path[:] = filter(None, sys.path); "
    "exec(open(sys.argv.pop(1), 'rb').read(), own := {}); own['main']()"
)
_SERVER = str(Path(__file__).with_name("fork_server.py"))
_PLOTTING = ("matplotlib.pyplot", "matplotlib.backends.backend_agg", "PIL.PngImagePlugin")
_LIBRARIES = {
    r"\b(numpy|pandas|matplotlib|seaborn|scipy|sklearn)\b": ("numpy", "numpy.random"),
    r"\b(pandas|seaborn)\b": ("pandas", "pandas.io.formats.html", "pandas.io.formats.string"),
    r"\b(matplotlib|seaborn)\b|\.plot\b": _PLOTTING,
    r"(?s)\bpandas\b.*\.(plot|hist|boxplot)\b": ("pandas.plotting._matplotlib",),
}
# Libraries read their thread counts and backends from the environment once, as they are imported.
PREPARES_IMPORTS = re.compile(
    r"_THREADS|MPL[A-Z]|MATPLOTLIBRC|NPY_|PANDAS_|load_dotenv|%dotenv|[%!]\s*(pip|conda|uv)\b"
)


def modules_for(job: Job) -> list[str]:
    code = "\n".join(map(notebooks.source, notebooks.code_cells(job.notebook)))
    if PREPARES_IMPORTS.search(code):
        return []
    if job.workflow:
        ours = ("autoresearch_nb.api", f"autoresearch_nb.workflows.{job.workflow}")
        return ["numpy.random", "pandas", *_PLOTTING, *ours]
    return usual_modules(code)


def usual_modules(code: str) -> list[str]:
    return [name for pattern, names in _LIBRARIES.items() if re.search(pattern, code) for name in names]


def kernel_environment(job: Job) -> dict[str, str]:
    changed = dict(os.environ) | job.environment | {"AUTORESEARCH_OUTPUT_DIR": job.output_dir}
    return {name: value for name, value in changed.items() if value is not None}


class ForkServer:
    """Serves the jobs of one batch or loop, from any thread. It is started again if it has ended."""

    def __init__(self, job: Job, python: str = sys.executable, modules: Sequence[str] | None = None) -> None:
        self._command = [python, "-c", _START, _SERVER, *(modules_for(job) if modules is None else modules)]
        # Where a new kernel would look for a matplotlibrc, and for the relative folders in PYTHONPATH.
        self._cwd = sys.prefix if job.cwd == OWN_FOLDER else job.cwd
        self._environment = kernel_environment(job)
        # ipykernel would set this, but by then matplotlib has been imported.
        if not self._environment.get("MPLBACKEND"):
            self._environment["MPLBACKEND"] = "module://matplotlib_inline.backend_inline"
        self._process: subprocess.Popen[bytes] | None = None
        self._kernels: set[int] = set()
        self._lock = threading.RLock()

    def start(self) -> None:
        """Returns at once, while the server warms up."""
        with self._lock:
            if self._process is None or self._process.poll() is not None:
                self.close()
                self._process = subprocess.Popen(
                    self._command,
                    env=self._environment,
                    cwd=self._cwd,
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.DEVNULL,
                    start_new_session=True,  # Ctrl+C is for the caller, who ends the kernels in good order
                )

    def wait_until_warm(self, check_stop: Callable[[], None]) -> None:
        with self._lock, contextlib.suppress(OSError):
            self.start()
            self._request(check_stop, ping=True)

    def fork(self, arguments: Sequence[str], cwd: str, environment: Mapping[str, str], log: str) -> int | None:
        """A new kernel's process id, or None if it has to be started in the ordinary way."""
        with self._lock, contextlib.suppress(OSError):
            self.start()
            if pid := self._request(arguments=arguments, cwd=cwd, environment=dict(environment), log=log):
                self._kernels.add(pid)
                return pid
        return None

    def poll(self, pid: int) -> int | None:
        """A kernel's exit code, once. A kernel ends with its server, and then has the code 1."""
        with self._lock, contextlib.suppress(OSError):
            if pid in self._kernels:
                if (code := self._request(poll=pid)) is not None:
                    self._kernels.remove(pid)
                return code
        return 1

    def close(self) -> None:
        with self._lock:
            process, self._process = self._process, None
            self._kernels.clear()
            if process is not None:
                with contextlib.suppress(BrokenPipeError), process:
                    process.kill()

    def _request(self, check_stop: Callable[[], None] = lambda: None, /, **request: Any) -> int | None:
        assert self._process is not None
        requests, replies = self._process.stdin, self._process.stdout
        assert requests is not None
        assert replies is not None
        requests.write(json.dumps(request).encode() + b"\n")
        requests.flush()
        while not select.select([replies], [], [], 0.1)[0]:
            check_stop()
        if not (line := replies.readline()):
            raise BrokenPipeError
        reply: int | None = json.loads(line)
        return reply
