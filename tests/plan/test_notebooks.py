"""A notebook as people write it, in an environment of its own, through plan, loop and batch."""

import json
import shutil
import site
import sys
import venv
from pathlib import Path

import pytest

import autoresearch_nb as ar
from autoresearch_nb.compute.environments import KernelChoice, choose_kernel, project_environment
from autoresearch_nb.compute.printed import Printed, Rank
from autoresearch_nb.experiment.evaluate import Reading
from autoresearch_nb.workflows.plan.offers import offers_in

CELLS = (
    "from only_here import SVC, cross_val_score\nprint('   width  height\\n0    1.5       3\\n1    2.5       4')",
    "score = cross_val_score(\n    SVC(C=1, degree=2),\n    cv=5,\n)\nprint(f'CV accuracy: {score:.4f} +/- 0.0347')",
    "print('Train accuracy: 0.99')\nobject()",
)
LIBRARY = "SVC = dict\ndef cross_val_score(model, cv): return 0.7 + abs(model['degree'] - 2) / 100\n"


def notebook(*sources, kernel="python3"):
    cell = {"cell_type": "code", "metadata": {}, "outputs": [], "execution_count": None}
    metadata = {"kernelspec": {"name": kernel, "display_name": kernel, "language": "python"}}
    content = {"nbformat": 4, "nbformat_minor": 4, "metadata": metadata}
    return json.dumps(content | {"cells": [cell | {"source": source} for source in sources]}, indent=1)


def make_environment(folder, *, has_ipykernel=True):
    """It borrows this one's packages but none of its programs, and has a library that this one lacks."""
    venv.create(folder, symlinks=True)
    (packages,) = folder.glob("lib/python*/site-packages")
    (packages / "only_here.py").write_text(LIBRARY)
    (packages / "borrowed.pth").write_text(site.getsitepackages()[0] if has_ipykernel else "")
    return folder


def intro(run):
    return run._controller.form.intro


@pytest.mark.slow
def test_from_a_goal_to_a_tuned_notebook_and_a_batch_with_no_edit(project):
    make_environment(project.path / ".venv")
    text, driver = notebook(*CELLS).replace("\n", "\r\n"), notebook("import autoresearch_nb as ar")
    project.write({"notebooks/time series - v2.ipynb": text, "a.ipynb": driver})
    run = ar.plan("Raise the cross-validated accuracy", repo=project.path).answer({"scope": ""})
    names = [option.partition(":")[0] for option in run.questions[0].options]
    assert names == ["CV accuracy", "CV accuracy spread", "Train accuracy"]
    run.answer({"metric": "cv accuracy (higher)"}).answer({"guard": "No guard"})
    assert "`SVC.C = 1`" in intro(run)
    assert "only if you name them: `cross_val_score.cv`" in intro(run)
    loop = run.answer({"tune": "degree=3..4"}).answer({"launch": "2 attempts"}).next
    assert (loop.figures["baseline"], loop.figures["best"]) == (0.7, 0.72)
    assert run.reproduce().identical
    assert loop.reproduce().identical
    path = project.path / "notebooks/time series - v2.ipynb"
    results = ar.batch(path, {"degree": [5]}, out=project.path / "out", progress=False)
    assert results.loc[0, ["status", "CV accuracy", "Train accuracy"]].tolist() == ["COMPLETE", 0.73, 0.99]
    assert path.read_bytes() == text.encode()


@pytest.mark.slow
@pytest.mark.parametrize("verify", ["a.ipynb", "papermill a.ipynb out.ipynb"])
def test_an_error_in_a_widget_is_an_error_in_the_projects_environment(project, verify):
    make_environment(project.path / ".venv")
    cells = "import only_here, ipywidgets\nwith ipywidgets.Output():\n    1 / 0", "print('loss: 0.5')"
    project.write({"a.ipynb": notebook(*cells)})
    run = ar.plan(**project.config(scope="a.ipynb", verify=verify, metric="loss"))
    assert "ZeroDivisionError: division by zero" in intro(run)


def test_an_environment_without_ipykernel_is_named(project):
    folder = make_environment(project.path / "venv", has_ipykernel=False)
    project.write({"a.ipynb": notebook("n = 1")})
    assert f"{folder} has no ipykernel" in intro(ar.plan("Lower it", repo=project.path, scope="a.ipynb"))
    with pytest.raises(ar.InputError, match="has no ipykernel"):
        ar.batch(project.path / "a.ipynb", {"n": [2]}, out=project.path / "out")


@pytest.mark.parametrize(
    ("name", "manifest", "current", "is_taken"),
    [
        ("other-env", "notes.txt", "work", False),
        ("other-env", "notes.txt", ".", False),
        ("venv", "notes.txt", "work", False),
        ("venv", "notes.txt", ".", True),
        (".venv", "notes.txt", "work", True),
        ("other-env", "requirements-dev.txt", "work", True),
    ],
)
def test_outside_git_a_neighbours_environment_is_not_taken(tmp_path, monkeypatch, name, manifest, current, is_taken):
    for variable in ("VIRTUAL_ENV", "CONDA_PREFIX"):
        monkeypatch.delenv(variable, raising=False)
    around = tmp_path / "around"
    for file in (f"{name}/pyvenv.cfg", manifest, "work/a.ipynb"):
        (around / file).parent.mkdir(parents=True, exist_ok=True)
        (around / file).touch()
    monkeypatch.chdir(around / current)
    assert project_environment(around / "work") == (around / name if is_taken else None)


def test_which_environment_a_notebook_runs_in(project, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("JUPYTER_PATH", str(tmp_path / "jupyter"))
    monkeypatch.delenv("CONDA_PREFIX", raising=False)
    conda, folder = tmp_path / "envs/lab", project.path / "a/b"
    files = {"envs/lab/conda-meta/history": "", ".conda/environments.txt": f"{conda}\n", ".venv/pyvenv.cfg": ""}
    project.write(files | {"jupyter/kernels/mine/kernel.json": "{}"}, root=tmp_path).write({"a/b/n.ipynb": ""})
    assert choose_kernel("python3", "python", folder) == KernelChoice("python3")
    assert choose_kernel("conda-env-lab-py", "python", folder).environment == conda
    project.write({"environment.yml": "name: lab\n"})
    assert project_environment(folder) == conda
    project.write({"a/myenv/pyvenv.cfg": ""})
    for saved_with in ("python3", "a-colleagues", None):
        assert choose_kernel(saved_with, "python", folder).environment == project.path / "a/myenv"
    assert choose_kernel("mine", "python", folder) == KernelChoice("mine")
    assert choose_kernel("ir", "R", folder) == KernelChoice("ir")
    shutil.rmtree(project.path / "a/myenv")
    (project.path / ".venv").symlink_to(Path(sys.prefix))
    assert choose_kernel("python3", "python", folder) == KernelChoice("python3")


@pytest.mark.parametrize(
    ("goal", "first"),
    [
        ("Raise the cross-validated accuracy", ("CV acc", "higher")),
        ("Lower the root mean squared error", ("RMSE", "lower")),
        ("Improve the MAE", ("Mean absolute error", "lower")),
        ("Better F1", ("macro avg f1-score", "higher")),
        ("Make the predictions more accurate on the test set", ("Test accuracy", "higher")),
        ("A smaller negated loss", ("neg_log_loss", None)),
        ("Make it better", ("Test accuracy", "higher")),
    ],
)
def test_the_number_that_the_goal_means_comes_first(goal, first):
    names = ["Train accuracy", "CV acc", "RMSE", "Mean absolute error", "Test accuracy", "rows"]
    numbers = [Printed("neg_log_loss", -1.0), *(Printed(name, 0.5) for name in names)]
    numbers += [Printed("macro avg f1-score", 0.5, Rank.SECONDARY), Printed("CV acc spread", 0.1, Rank.SECONDARY)]
    offer = offers_in("papermill a.ipynb - --no-progress-bar", Reading(numbers=numbers), "", goal)[0]
    assert (offer.name, offer.direction) == first


@pytest.mark.slow
def test_a_loops_kernels_are_forked_with_the_libraries_and_without_the_projects_modules(project, tmp_path):
    (packages,) = make_environment(project.path / ".venv").glob("lib/python*/site-packages")
    (packages / "counted.py").write_text(f"open({str(tmp_path / 'imports')!r}, 'a').write('x')")
    (packages / "work.py").write_text("COST = 0")  # an installed copy
    cells = (
        "import sys, time, counted\nsys.path.insert(0, 'src')\nimport work",
        "for left in (4, 3, 2, 1, 0):\n    print(f'METRIC cost={work.COST + left}')\n    time.sleep(20 * (work.COST + left == 52))",
    )
    project.write({"n.ipynb": notebook(*cells), "src/work.py": "COST = 10\n", ".gitignore": ".venv\n"})
    changes = [{"src/work.py": f"COST = {cost}\n"} for cost in (12, 11, 50, "9; raise SystemExit", 8)]
    run = project.loop(*changes, scope="src/work.py", verify="n.ipynb", metric="cost", prune=True)
    table = run.ledgers["results"]
    assert list(table.status) == ["baseline", "discard", "discard", "pruned", "crash", "keep"]
    assert list(table.metric.dropna()) == [10, 12, 11, 8]
    assert (tmp_path / "imports").read_text() == "x"
