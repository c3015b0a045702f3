import subprocess
import sys

import pytest

from autoresearch_nb._util.errors import Cancelled
from autoresearch_nb.compute import processes

# The fork lives until the test closes its input.
FORKS = """
import os, subprocess, sys
from autoresearch_nb.compute.watchdog import guarding
child = subprocess.Popen(["sleep", "600"], start_new_session=True)
with guarding(child.pid, sys.argv[1]):
    if os.fork():
        print(child.pid, flush=True)
    sys.stdin.read()
    os._exit(0)
"""


def test_input_output_and_code():
    outcome = processes.run("cat; echo no >&2; exit 3", stdin="é")
    assert (outcome.code, outcome.stdout, outcome.stderr) == (3, "é", "no\n")


@pytest.mark.parametrize(("ending", "code"), [("wait", None), ("true", 0)])
def test_no_child_outlives_the_command(ending, code, wait_until, is_gone):
    outcome = processes.run(f"sleep 600 & echo $!; {ending}", timeout=1 if ending == "wait" else None)
    assert outcome.code == code
    wait_until(lambda: is_gone(int(outcome.stdout)))


def test_no_child_outlives_a_killed_parent(tmp_path, wait_until, is_gone):
    code = "from autoresearch_nb.compute.processes import run; run('sleep 600 & echo $! > pid; wait')"
    with subprocess.Popen([sys.executable, "-c", code], cwd=tmp_path) as parent:
        wait_until(lambda: (tmp_path / "pid").exists() and (tmp_path / "pid").read_text())
        parent.kill()
    wait_until(lambda: is_gone(int((tmp_path / "pid").read_text())))


def test_a_stop_also_ends_a_child_that_has_left_the_group(tmp_path, wait_until, is_gone):
    def check_stop():
        if (tmp_path / "pid").exists() and (tmp_path / "pid").read_text():
            raise Cancelled

    with pytest.raises(Cancelled):
        processes.run("set -m; sleep 600 & echo $! > pid; wait", cwd=tmp_path, check_stop=check_stop)
    wait_until(lambda: is_gone((tmp_path / "pid").read_text()))


def test_the_watchdog_does_not_wait_for_a_fork_of_its_killed_parent(tmp_path, wait_until, is_gone):
    (scratch := tmp_path / "a scratch folder").mkdir()
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", FORKS, scratch], **pipes) as parent:
        guarded = parent.stdout.readline()
        parent.kill()
        wait_until(lambda: is_gone(guarded) and not scratch.exists())


def test_long_output_keeps_its_start_and_end():
    outcome = processes.run([sys.executable, "-c", "print('first', 'x' * 3_000_000, 'last')"])
    assert outcome.stdout.startswith("first")
    assert outcome.stdout.endswith("last\n")
    assert len(outcome.stdout) < processes.MAX_OUTPUT_BYTES + 100
