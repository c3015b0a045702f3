"""How long a user waits at the start, against the libraries that a notebook imports anyway.

Each figure is the median of 7 new processes, in turn with the baseline's. The first question is on 200 of Django's
files. The figure with the panel includes importing IPython, which a kernel has done already.
"""

import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.conflicts import models
from benchmarks.figures import CannotMeasureError, Figure

_REPEATS = 7
_FILES = 200
_PANDAS = ["-c", "import pandas; print('ready')"]
_NOTEBOOK = ["-c", "import pandas, ipywidgets, matplotlib.pyplot; print('ready')"]
_PROBE = "import autoresearch_nb as ar; run = ar.probe('Expire idle sessions after a timeout'); "


def _until_output(arguments: list[str], folder: Path) -> float:
    """From starting Python to its first line of output."""
    start = time.perf_counter()
    with subprocess.Popen([sys.executable, "-u", *arguments], cwd=folder, stdout=subprocess.PIPE) as child:
        assert child.stdout is not None
        line = child.stdout.readline()
        took = time.perf_counter() - start
        child.communicate()
    if child.returncode or not line:
        raise CannotMeasureError(f"python {' '.join(arguments)} failed.")
    return took


def _ratio(name: str, ours: list[str], baseline: list[str], folder: Path, at_most: float | None) -> Figure:
    pairs = []
    for _ in range(_REPEATS):
        pairs.append((_until_output(ours, folder), _until_output(baseline, folder)))
        shutil.rmtree(folder / "probe", ignore_errors=True)
    taken, base = (statistics.median(side) for side in zip(*pairs, strict=True))
    return Figure(name, taken / base, at_most=at_most, detail=f"{taken:.2f} s / {base:.2f} s")


def _small_project(django: Path, folder: Path) -> None:
    """The code that the topic is about, and a sample of the rest."""
    files = sorted(path for path in (django / "django").rglob("*.py") if path.stat().st_size)
    about = [path for path in files if "sessions" in path.parts]
    rest = random.Random(0).sample([path for path in files if path not in about], _FILES - len(about))
    for path in about + rest:
        copy = folder / path.relative_to(django)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, copy)
    for command in (["init", "-q"], ["add", "."], ["commit", "-qm", "Start"]):
        subprocess.run(["git", "-c", "user.name=bench", "-c", "user.email=", *command], cwd=folder, check=True)


def waits(django: Path) -> Iterator[Figure]:
    models()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        _small_project(django, folder)
        yield _ratio("import / import pandas", ["-c", "import autoresearch_nb; print('ready')"], _PANDAS, folder, 0.3)
        yield _ratio("--help / import pandas", ["-m", "autoresearch_nb", "--help"], _PANDAS, folder, 1)
        question = ["-c", f"{_PROBE} print(run.questions[0].text)"]
        yield _ratio("first question / a notebook's imports", question, _NOTEBOOK, folder, 2)
        panel = ["-c", f"{_PROBE} run.panel(); print(run.questions[0].text)"]
        yield _ratio("the same, in a panel", panel, _NOTEBOOK, folder, 1.5)
