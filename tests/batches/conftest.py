import contextlib
import json
import os
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

import autoresearch_nb as ar


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    """The current folder. Its braces would break an output path of papermill's."""
    folder = tmp_path / "my {wörk}"
    folder.mkdir()
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def notebook(here):
    """Writes a notebook whose first cell holds its parameters."""

    def write(*sources, name="analysis.ipynb", kernel="python3", tag="parameters"):
        cells = [
            {
                "cell_type": "code",
                "id": f"c{at}",
                "metadata": {},
                "source": source,
                "outputs": [],
                "execution_count": None,
            }
            for at, source in enumerate(sources)
        ]
        cells[0]["metadata"]["tags"] = [tag]
        metadata = {"kernelspec": {"name": kernel, "display_name": kernel, "language": "python"}}
        path = here / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(json.dumps({"nbformat": 4, "nbformat_minor": 5, "metadata": metadata, "cells": cells}))
        return path

    return write


@pytest.fixture
def refusal(here):
    """The message with which a batch is refused, having made nothing."""

    def refuse(*arguments, **options):
        before = sorted(here.rglob("*"))
        with pytest.raises(ar.InputError) as caught:
            ar.batch(*arguments, **options)
        assert sorted(here.rglob("*")) == before
        assert "\n" not in str(caught.value)
        return str(caught.value)

    return refuse


@pytest.fixture
def kernelspec(tmp_path, monkeypatch):
    """Installs a kernelspec for this test alone."""
    monkeypatch.setenv("JUPYTER_PATH", str(tmp_path / "jupyter"))

    def install(name, argv=(sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}"), **more):
        folder = tmp_path / "jupyter/kernels" / name
        folder.mkdir(parents=True)
        (folder / "kernel.json").write_text(
            json.dumps({"argv": argv, "display_name": name, "language": "python"} | more)
        )

    return install


class Processes:
    """Starts Python processes, and waits for things without depending on how long they take."""

    def __init__(self):
        self._started = []

    def start(self, *arguments, **options):
        self._started.append(subprocess.Popen([sys.executable, *map(str, arguments)], text=True, **options))
        return self._started[-1]

    def close(self):
        for process in reversed(self._started):
            with process, contextlib.suppress(psutil.NoSuchProcess):
                for member in (
                    [*psutil.Process(process.pid).children(recursive=True), process] if process.poll() is None else ()
                ):
                    member.kill()

    @staticmethod
    def until(condition):
        deadline = time.monotonic() + 180
        while not (value := condition()):
            assert time.monotonic() < deadline, "it never happened"
            time.sleep(0.05)
        return value

    @staticmethod
    def is_gone(pid):
        with contextlib.suppress(psutil.NoSuchProcess):
            return psutil.Process(int(pid)).status() == psutil.STATUS_ZOMBIE
        return True

    def family_in(self, path):
        """The process ids that a notebook has written to a file, once it has."""
        return self.until(lambda: Path(path).exists() and Path(path).read_text().split())


@pytest.fixture
def processes():
    with contextlib.closing(Processes()) as started:
        yield started


@pytest.fixture(scope="module")
def lasting_processes():
    with contextlib.closing(Processes()) as started:
        yield started


@pytest.fixture
def lingering(notebook, here):
    """A notebook whose rows from 1 up start a child, write both process ids to `pids-N`, and wait for a file `go`."""
    return notebook(
        "n = 0",
        "import os, pathlib, subprocess, time\n"
        f"here = pathlib.Path({os.fspath(here)!r})\n"
        "if n and not (here / 'go').exists():\n"
        "    child = subprocess.Popen(['sleep', '600'])\n"
        "    (here / f'pids-{n}').write_text(f'{os.getpid()} {child.pid}')\n"
        "    while not (here / 'go').exists():\n"
        "        time.sleep(0.05)",
        "print(f'METRIC double={2 * n}')",
    )
