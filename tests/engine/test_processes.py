import subprocess
import sys

import pytest

from autoresearch_nb.compute import processes


def test_input_output_and_code():
    outcome = processes.run("cat; echo no >&2; exit 3", stdin="é")
    assert (outcome.code, outcome.stdout, outcome.stderr) == (3, "é", "no\n")


@pytest.mark.parametrize(("ending", "code"), [("wait", None), ("true", 0)])
def test_no_child_outlives_the_command(ending, code, wait_until, is_gone):
    outcome = processes.run(f"sleep 600 & echo $!; {ending}", timeout=2)
    assert outcome.code == code
    wait_until(lambda: is_gone(int(outcome.stdout)))


def test_no_child_outlives_a_killed_parent(tmp_path, wait_until, is_gone):
    code = "from autoresearch_nb.compute.processes import run; run('sleep 600 & echo $! > pid; wait')"
    with subprocess.Popen([sys.executable, "-c", code], cwd=tmp_path) as parent:
        wait_until(lambda: (tmp_path / "pid").exists() and (tmp_path / "pid").read_text())
        parent.kill()
    wait_until(lambda: is_gone(int((tmp_path / "pid").read_text())))


def test_long_output_keeps_its_start_and_end():
    outcome = processes.run([sys.executable, "-c", "print('first', 'x' * 3_000_000, 'last')"])
    assert outcome.stdout.startswith("first")
    assert outcome.stdout.endswith("last\n")
    assert len(outcome.stdout) < processes.MAX_OUTPUT_BYTES + 100
