import contextlib
import subprocess
import sys

import pytest

import autoresearch_nb as ar

PROPOSER = """
def propose(attempt):
    value = [8, 9, 3, 6, 7, 5][attempt.iteration - 1] + 3 * bool(attempt.feedback)
    (attempt / "value.txt").write_text(str(value))
"""
# The same run is killed again and again, one record further on, so that each step is done once without its record.
KILLER = """
import os, sys
import autoresearch_nb.workflows.loop
from autoresearch_nb.frontends.cli import run_command
from autoresearch_nb.engine.driver import Driver
from autoresearch_nb.engine.journal import Journal

append, Driver._write_files = Journal.append, lambda *_, **__: None
for count in range(2, int(sys.argv[1])):
    if not (child := os.fork()):
        def dying(self, record, **how):
            if record["type"] != "intent" and sum(r.get("type") != "intent" for r in self.records) >= count:
                os.kill(os.getpid(), 9)
            append(self, record, **how)
        Journal.append = dying
        os._exit(run_command(sys.argv[2:]))
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == -9, count
"""


@pytest.mark.slow
def test_sigkill_before_each_record_loses_and_doubles_nothing(project, tmp_path):
    project.write({"p.py": PROPOSER}, commit=True)
    keys = project.config(proposer="p.py:propose", iterations=4, guard='[ "$(cat value.txt)" -gt 3 ]')
    whole = ar.loop(**keys)
    flags = [word for name, value in keys.items() for word in (f"--{name}", str(value))]
    records = str(sum(record.get("type") != "intent" for record in whole._driver.journal.records))
    subprocess.run([sys.executable, "-c", KILLER, records, "loop", *flags, "--out", tmp_path / "run"], check=True)
    run = ar.load(tmp_path / "run").resume()
    columns = ["iteration", "status", "metric", "readings"]
    assert run.ledgers["results"][columns].equals(whole.ledgers["results"][columns])
    assert project.git("rev-list", "--count", "main.." + project.git("branch", "--list", "autoresearch/run*")) == "2"
    assert len(project.git("worktree", "list").splitlines()) == 1
    assert run.reproduce().identical


def test_another_verify_never_continues_the_same_run(project, tmp_path):
    def interrupt(attempt):
        raise KeyboardInterrupt

    with contextlib.suppress(KeyboardInterrupt):
        project.loop(9, interrupt, out=tmp_path / "run")
    with pytest.raises(ar.InputError):
        project.loop(8, out=tmp_path / "run", verify="wc -c < value.txt")
    assert ar.load(tmp_path / "run").figures["attempts"] == 1


def test_the_same_call_goes_on_after_an_interrupt(project, tmp_path):
    def interrupt(attempt):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        project.loop(9, 8, 11, interrupt, iterations=5, out=tmp_path / "run")
    assert ar.load(tmp_path / "run").status == "USER_INTERRUPT"
    run = project.loop(7, 6, 5, iterations=5, out=tmp_path / "run")
    assert list(run.ledgers["results"].metric) == [10, 9, 8, 11, 7, 6]
    with pytest.raises(ar.InputError, match="another verify"):
        project.loop(iterations=5, out=tmp_path / "run", verify="head -1 value.txt")


@pytest.mark.parametrize("how", [pytest.param({"detach": True}, marks=pytest.mark.slow), {"wait": False}])
def test_stop_ends_a_reading_under_way_here_or_detached(project, tmp_path, wait_until, is_gone, how):
    pid = tmp_path / "pid"
    verify = f"if grep -q 3 value.txt; then sleep 600 & echo $! > {pid}; wait; fi; cat value.txt"
    run = project.write({"p.py": PROPOSER}).loop(proposer="p.py:propose", verify=verify, timeout=600, **how)
    wait_until(lambda: pid.exists() and pid.read_text())
    other = ar.load(run.path)
    assert (run.status, other.status, other.figures["attempts"]) == ("RUNNING", "RUNNING", 2)
    assert other.stop().status == "USER_INTERRUPT"
    wait_until(lambda: is_gone(pid.read_text()))
    assert run.wait().status == "USER_INTERRUPT"
    assert len((run.path / "results.tsv").read_text().splitlines()) == 5
