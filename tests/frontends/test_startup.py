"""What a user does not wait for at the start. Each test needs a new process, in which nothing is imported yet."""

import subprocess
import sys

import pytest

from autoresearch_nb.registry import WORKFLOWS

OTHER_WORK = [f"autoresearch_nb.workflows.{name}" for name in WORKFLOWS if name != "probe"]
OTHER_WORK += [f"autoresearch_nb.{name}" for name in ("trajectories", "frontends.mcp.tools", "frontends.ticketing")]
OTHER_WORK += ["matplotlib", "nbformat", "nbconvert", "papermill", "distributed", "optuna", "mlflow", "apprise"]
FIRST_QUESTION = """
import autoresearch_nb as ar
from autoresearch_nb.project import matching
run = ar.probe("Expire idle sessions")
run.panel()
assert run.questions
assert not matching._entries.cache_info().misses, "every value of the project was read"
"""


def imported_by(code, folder):
    listing = "import atexit, sys; atexit.register(lambda: print(*sys.modules))"
    done = subprocess.run([sys.executable, "-c", f"{listing}\n{code}"], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return set(done.stdout.splitlines()[-1].split())


@pytest.mark.parametrize(
    "code", ["import autoresearch_nb", "import runpy; sys.argv[1:] = ['--help']; runpy.run_module('autoresearch_nb')"]
)
def test_the_import_and_the_help_load_no_workflow(code, tmp_path):
    assert not imported_by(code, tmp_path) & {*OTHER_WORK, "autoresearch_nb.workflows.probe", "pandas", "numpy"}


def test_the_first_question_loads_only_the_probe(project):
    project.write({"sessions.py": "IDLE_SESSION_TIMEOUT = 30"})
    imported = imported_by(FIRST_QUESTION, project.path)
    assert "ipywidgets" in imported
    assert not imported & {*OTHER_WORK, "rich.console"}
