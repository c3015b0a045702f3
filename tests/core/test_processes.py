import subprocess
import sys
import time

import psutil
import pytest

from autoresearch_nb.core import processes


def wait_until(condition):
    for _ in range(300):
        if condition():
            return True
        time.sleep(0.1)
    return False


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_input_output_and_code():
    outcome = processes.run("cat; echo no >&2; exit 3", stdin="é")
    assert (outcome.code, outcome.stdout, outcome.stderr) == (3, "é", "no\n")


@pytest.mark.parametrize(("ending", "code"), [("wait", None), ("true", 0)])
def test_no_child_outlives_the_command(ending, code):
    outcome = processes.run(f"sleep 600 & echo $!; {ending}", timeout=2)
    assert outcome.code == code
    assert wait_until(lambda: is_gone(int(outcome.stdout)))


def test_no_child_outlives_a_killed_parent(tmp_path):
    code = "from autoresearch_nb.core.processes import run; run('sleep 600 & echo $! > pid; wait')"
    with subprocess.Popen([sys.executable, "-c", code], cwd=tmp_path) as parent:
        started = wait_until(lambda: (tmp_path / "pid").exists() and (tmp_path / "pid").read_text())
        parent.kill()
    assert started
    assert wait_until(lambda: is_gone(int((tmp_path / "pid").read_text())))


def test_long_output_keeps_its_start_and_end():
    outcome = processes.run([sys.executable, "-c", "print('first', 'x' * 3_000_000, 'last')"])
    assert outcome.stdout.startswith("first")
    assert outcome.stdout.endswith("last\n")
    assert len(outcome.stdout) < processes.MAX_OUTPUT_BYTES + 100
