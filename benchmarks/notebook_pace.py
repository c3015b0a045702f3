"""A search of a notebook's constants beside plain Optuna's of the same code. Each is timed as a whole command."""

import os
import subprocess
import sys
import sysconfig
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.figures import CannotMeasureError, Figure, read_lines, seconds

_IMPORTS = """\
import time
from sklearn.datasets import load_digits
from sklearn.model_selection import train_test_split
from sklearn.svm import SVC
X_train, X_test, y_train, y_test = train_test_split(*load_digits(return_X_y=True), random_state=0)
"""
# The wait makes every fit as long, whatever values are tried.
_FIT = """\
began = time.monotonic()
model = SVC(C=C, gamma=gamma).fit(X_train, y_train)
time.sleep(max(0, began + 1 - time.monotonic()))
accuracy = model.score(X_test, y_test)
"""
_CONSTANTS = "C = 0.1  # tune: 0.01..100 log\ngamma = 0.01  # tune: 1e-5..0.1 log"
_PLAIN = """\
import sys
sys.path.append({ours!r})
import optuna
{imports}
def objective(trial):
    C, gamma = trial.suggest_float("C", 0.01, 100, log=True), trial.suggest_float("gamma", 1e-5, 0.1, log=True)
    {fit}
    return accuracy
optuna.create_study(direction="maximize").optimize(objective, {trials})
"""


def against_optuna(environment: Path | None, trials: int = 25) -> Iterator[Figure]:
    import nbformat

    if environment is None or not (python := environment.absolute() / "bin/python").exists():
        raise CannotMeasureError("Give --sklearn, an environment of this Python with scikit-learn and ipykernel.")
    fit = _FIT.replace("\n", "\n    ")
    plain = _PLAIN.format(ours=sysconfig.get_path("purelib"), imports=_IMPORTS, fit=fit, trials=trials)
    with tempfile.TemporaryDirectory() as folder:
        cells = _IMPORTS, _CONSTANTS, _FIT, 'print("accuracy:", accuracy)'
        nbformat.write(nbformat.v4.new_notebook(cells=[*map(nbformat.v4.new_code_cell, cells)]), f"{folder}/fit.ipynb")
        subprocess.run(["git", "init", "-q"], cwd=folder, check=True)
        flags = f"--goal Fit --scope fit.ipynb --metric accuracy --direction higher --model none --iterations {trials}"
        variables = os.environ | {"VIRTUAL_ENV": str(environment.absolute()), "PYTHONDONTWRITEBYTECODE": ""}

        def timed(*command: str | Path) -> float:
            return seconds(lambda: subprocess.run(command, cwd=folder, env=variables, check=True, capture_output=True))

        timed(python, "-c", _IMPORTS)  # so that neither is the first to read the libraries from the disk
        theirs = timed(python, "-c", plain)
        ours = timed(sys.executable, "-m", "autoresearch_nb", "loop", *flags.split())
        rows = [line.split("\t") for line in read_lines(next(Path(folder).glob("loop/*/results.tsv")))[3:]]
        readings = len(list(Path(folder).glob("loop/*/**/*.log")))
        if sum(bool(row[3]) for row in rows) != trials:
            raise CannotMeasureError("Not every trial was measured.")
    detail = f"{ours:.1f} s with {readings} readings, against {theirs:.1f} s"
    yield Figure(f"{trials} trials on a notebook, against Optuna", ours / theirs, at_most=2, detail=detail)
