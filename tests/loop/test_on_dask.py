"""The loop on `dask scheduler` and `dask worker` processes, all on loopback, each worker with a folder of its own."""

import socket
import subprocess
import sys
from pathlib import Path

import distributed
import psutil
import pytest

import autoresearch_nb as ar
from autoresearch_nb.compute import cluster

LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
# A value from 20 up notes its process and its worker's, and waits for a file.
WAITING = """if [ "$(cat value.txt)" -ge 20 ] && [ ! -e {0}/go ]; then
sleep 600 & echo $! $PPID >> {0}/pids; until [ -e {0}/go ]; do sleep 0.1; done; fi 2> /dev/null; cat value.txt"""


@pytest.fixture(scope="module")
def scheduler(tmp_path_factory):
    folder, started = tmp_path_factory.mktemp("dask"), []

    def start(*arguments):
        command = [sys.executable, "-m", "dask", *map(str, arguments), *LOOPBACK]
        started.append(subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL))

    try:
        file = folder / "scheduler.json"
        start("scheduler", "--port", 0, "--scheduler-file", file)
        for name in "ab":
            start(
                "worker", "--scheduler-file", file, "--nthreads", 2, "--no-nanny", "--local-directory", f"worker-{name}"
            )
        with distributed.Client(scheduler_file=file, timeout=180, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=180)
            yield client
    finally:
        for process in started:
            process.kill()
            process.wait()


def waiting(folder):
    return [line.split() for line in (folder / "pids").read_text().splitlines()] if (folder / "pids").exists() else []


@pytest.mark.slow
def test_every_reading_is_taken_on_a_worker_from_what_was_sent(project, scheduler, tmp_path):
    score = (
        "import os, a, b\nassert 'worker-' in os.getcwd()\n"
        "print(f\"METRIC value={a.N + b.N + int(open('data/more').read())}\\nMETRIC size={-b.N}\")\n"
    )
    project.write({"a.py": "N = 10\n", "b.py": "N = 10\n", "eval.py": score, ".gitignore": "data/\n"}, commit=True)
    project.write({"data/more": "100", "a.py": "N = 20\n"})
    changes = {"a.py": "N = 15\n"}, {"b.py": "N = 7\n"}, {"a.py": "N = (\n"}, {"b.py": "N = -50\n"}

    def proposer(attempt):
        project.write({} if attempt.feedback else changes[attempt.iteration - 1], root=attempt.path)

    keys = {"scope": "?.py", "verify": "python eval.py", "require": "size <= 0", "jobs": 4, "iterations": 4}
    run = project.loop(proposer=proposer, scheduler=scheduler, **keys)
    table = run.ledgers["results"].set_index("candidate")
    assert (run.figures["baseline"], run.figures["best"]) == (130, 122), run.reason
    assert [table.status[number] for number in (1, 2, 3, 4)] == ["keep", "keep", "crash", "discard"]
    assert "SyntaxError" in (run.path / table.patch[3]).with_name("verify-1.log").read_text()
    assert run.reproduce().identical


def left_on(scheduler):
    folders = scheduler.run(lambda dask_worker: dask_worker.local_directory).values()
    return [path for folder in folders for path in Path(folder).glob("*/project")]


@pytest.mark.slow
def test_a_link_into_the_project_leads_into_the_workers_copy(project, scheduler):
    (project.path / "latest").symlink_to(project.path / "value.txt")
    assert project.loop(7, scheduler=scheduler, verify="cat latest").figures["best"] == 7


@pytest.mark.slow
def test_linked_data_that_a_worker_lacks_is_named_and_nothing_stays_there(project, scheduler):
    project.write({".gitignore": "data\n", "data/big": "1"})

    def take_away(attempt):
        (project.path / "data").rename(project.path / "elsewhere")
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        project.loop(take_away, 7, scheduler=scheduler, link="data", out=project.path.parent / "run")
    run = ar.load(project.path.parent / "run").resume()
    assert "data is missing" in run.reason
    assert not left_on(scheduler)


@pytest.mark.slow
def test_stop_ends_the_remote_process_trees(project, scheduler, tmp_path, wait_until, is_gone):
    run = project.loop(20, 21, jobs=2, scheduler=scheduler, verify=WAITING.format(tmp_path), wait=False)
    wait_until(lambda: len(waiting(tmp_path)) == 2)
    assert len({worker for _, worker in waiting(tmp_path)}) == 2
    assert run.stop().status == "USER_INTERRUPT"
    wait_until(lambda: all(is_gone(pid) for pid, _ in waiting(tmp_path)))
    (tmp_path / "go").touch()
    assert sorted(run.resume().ledgers["results"].metric) == [10, 20, 21]


@pytest.mark.slow
def test_a_killed_loop_leaves_nothing_running(project, scheduler, tmp_path, wait_until, is_gone):
    keys = project.config(agent="echo 20 > value.txt", verify=WAITING.format(tmp_path), iterations=1)
    keys |= {"scheduler": scheduler.scheduler.address, "out": tmp_path / "run"}
    flags = [word for name, value in keys.items() for word in (f"--{name}", str(value))]
    with subprocess.Popen([sys.executable, "-m", "autoresearch_nb", "loop", *flags]) as loop:
        wait_until(lambda: waiting(tmp_path) or loop.poll() is not None)
        loop.kill()
    wait_until(lambda: is_gone(waiting(tmp_path)[0][0]))
    (tmp_path / "go").touch()
    moved = keys["scheduler"].removeprefix("tcp://")
    run = ar.loop(**keys | {"scheduler": moved})
    assert (list(run.ledgers["results"].metric), run._driver.history.options.scheduler) == ([10, 20], moved)
    assert run.reproduce().identical
    assert not left_on(scheduler)


@pytest.mark.slow
def test_a_lost_worker_costs_one_reading(project, scheduler, tmp_path, wait_until, is_gone):
    """The last to use the cluster, which it leaves a worker short."""
    run = project.loop(20, 21, 7, jobs=2, scheduler=scheduler, verify=WAITING.format(tmp_path), wait=False)
    wait_until(lambda: len(waiting(tmp_path)) == 2)
    pid, worker = waiting(tmp_path)[0]
    assert psutil.Process(int(worker)).parent() == psutil.Process()
    psutil.Process(int(worker)).kill()
    wait_until(lambda: len(waiting(tmp_path)) == 3 and is_gone(pid))
    (tmp_path / "go").touch()
    assert (sorted(run.wait().ledgers["results"].metric), run.figures["best"]) == ([7, 10, 20, 21], 7)
    assert len(waiting(tmp_path)) == 3


def test_an_unreachable_scheduler_is_refused_before_anything_runs(project, monkeypatch):
    monkeypatch.setattr(cluster, "_CONNECT_SECONDS", 0.5)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(ar.InputError, match="No Dask scheduler answers at"):
            project.loop(9, scheduler=f"tcp://127.0.0.1:{closed.getsockname()[1]}")
    assert not (project.path / "loop").exists()
