import os
import re
import subprocess
import sys

import nbformat
import pytest

from autoresearch_nb._util.notebooks import bundled_notebooks
from autoresearch_nb.frontends.cli.lab import copy_notebooks
from autoresearch_nb.registry import WORKFLOWS
from autoresearch_nb.workflows import workflow_named

NOTEBOOKS = {path.stem: path for path in bundled_notebooks()}


def papermill(shop, *arguments):
    command = [sys.executable, "-m", "papermill", NOTEBOOKS["probe"], "out.ipynb", *arguments]
    return subprocess.run(command, cwd=shop, capture_output=True, text=True, check=False)


def test_plain_papermill_gives_a_notebook_that_reads_without_a_kernel(shop, rules_only):
    done = papermill(shop, "-p", "topic", "Retry failed webhook deliveries", "-p", "adversarial", "false")
    assert done.returncode == 0, done.stderr
    notebook = nbformat.read(shop / "out.ipynb", 4)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert "widget" not in " ".join(
        [*notebook.metadata, *(kind for output in outputs for kind in output.get("data", {}))]
    )
    assert "Which failures deserve another attempt" in outputs[0]["data"]["text/html"]
    assert any("image/png" in output.get("data", {}) for output in outputs)
    assert re.search(r"(?s)NEEDS_ANSWERS.*score 0.*answers\.yml", outputs[-1]["text"])


def test_an_unknown_parameter_fails_the_notebook(shop):
    done = papermill(shop, "-p", "topic", "Retry failed deliveries", "-p", "persons", "4")
    assert done.returncode != 0
    assert "no parameter 'persons'. Did you mean personas?" in done.stderr
    assert not (shop / "probe").exists()


@pytest.mark.parametrize("name", WORKFLOWS)
def test_a_keyword_its_flag_and_its_parameter_share_one_name(name, command, monkeypatch):
    monkeypatch.setenv("COLUMNS", "200")
    options = {key for key, field in workflow_named(name).options.model_fields.items() if field.description}
    (cell,) = (
        cell for cell in nbformat.read(NOTEBOOKS[name], 4).cells if "parameters" in cell.metadata.get("tags", [])
    )
    assert options <= set(re.findall(r"(?m)^(\w+) =", cell.source))
    assert (
        len(options - {flag.replace("-", "_") for flag in re.findall(r"--([\w-]+)", command(name, "--help")[1])}) <= 1
    )


def test_notebooks_are_stored_without_outputs():
    cells = [cell for path in NOTEBOOKS.values() for cell in nbformat.read(path, 4).cells]
    assert cells
    assert not any(cell.get("outputs") for cell in cells)


@pytest.mark.parametrize("folder", [[], ["."]])
def test_lab_passes_flags_on_with_or_without_a_folder(folder, shop, command, monkeypatch):
    started = []
    monkeypatch.chdir(shop)
    monkeypatch.setattr(os, "environ", dict(os.environ))
    monkeypatch.setattr(os, "execv", lambda program, arguments: started.extend(arguments))
    command("lab", *folder, "--port", "8890", "--no-browser")
    assert f"--ServerApp.root_dir={shop}" in started
    assert started[-3:] == ["--port", "8890", "--no-browser"]


def test_lab_without_its_extra_names_the_install_command(shop, command, monkeypatch):
    monkeypatch.setitem(sys.modules, "jupyterlab", None)
    code, _, error = command("lab", shop)
    assert (code, "-m pip install jupyterlab" in error) == (2, True)
    assert not (shop / "notebooks").exists()


def test_lab_never_replaces_a_notebook(shop):
    copy_notebooks(shop)
    (shop / "notebooks/probe.ipynb").write_text("mine")
    assert copy_notebooks(shop) == []
    assert (shop / "notebooks/probe.ipynb").read_text() == "mine"
