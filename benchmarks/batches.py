"""A batch's throughput beside papermill's own API, and its memory over 500 rows.

The notebook has five cells: it makes a frame of 5,000 rows, describes it, draws a bar chart and prints a metric. For
throughput, 24 rows run two at once, and papermill runs with its defaults in two threads. The sides take three turns,
and the median ratio counts. The manual's figures are with papermill 2.7 and ipykernel 7.4, on cores that other work was
using.
"""

import contextlib
import multiprocessing
import os
import statistics
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor, wait
from functools import partial
from pathlib import Path

import psutil

from benchmarks.figures import CannotMeasureError, Figure, read_rows, seconds

_ROWS, _MANY_ROWS, _JOBS = 24, 500, 2
_CELLS = (
    "seed = 0",
    "import matplotlib.pyplot as plt\nimport numpy as np\nimport pandas as pd",
    "random = np.random.default_rng(seed)\n"
    "sales = pd.DataFrame({'shop': random.integers(8, size=5000), 'amount': random.gamma(2, 30, size=5000)})\n"
    "sales.describe()",
    "sales.groupby('shop').amount.mean().plot.bar()\nplt.show()",
    "print(f'METRIC mean={sales.amount.mean()}')",
)


def _write_notebook(folder: Path, cells: tuple[str, ...]) -> Path:
    import nbformat

    spec = {"name": "python3", "display_name": "Python 3", "language": "python"}
    notebook = nbformat.v4.new_notebook(
        cells=list(map(nbformat.v4.new_code_cell, cells)), metadata={"kernelspec": spec}
    )
    notebook.cells[0].metadata.tags = ["parameters"]
    nbformat.write(notebook, folder / "sales.ipynb")
    return folder / "sales.ipynb"


def _with_papermill(notebook: Path, out: Path) -> None:
    import papermill

    def run(seed: int) -> None:
        papermill.execute_notebook(notebook, out / f"{seed}.ipynb", {"seed": seed}, progress_bar=False)

    out.mkdir()
    with Path(os.devnull).open("w") as nowhere:
        os.dup2(nowhere.fileno(), 2)  # each kernel on TCP prints a warning
    with ThreadPoolExecutor(_JOBS) as threads:
        list(threads.map(run, range(_ROWS)))


def _with_batch(notebook: Path, out: Path, rows: int = _ROWS, jobs: int = _JOBS) -> None:
    import autoresearch_nb as ar

    results = ar.batch(notebook, {"seed": range(rows)}, jobs, out=out, progress=False)
    if (results["status"] != "COMPLETE").any() or results["mean"].nunique() != rows:
        raise CannotMeasureError(f"Not every row gave its own result: {results['error'].max()}")


def _new_process() -> ProcessPoolExecutor:
    return ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))


def _timed(work: Callable[[], None]) -> float:
    """In a new process, so that each side pays for its own imports."""
    with _new_process() as pool:
        return pool.submit(seconds, work).result()


def throughput() -> Iterator[Figure]:
    """The batch's time also covers its server's start, its HTML pages and its index."""
    with tempfile.TemporaryDirectory() as name:
        notebook = _write_notebook(Path(name), _CELLS)
        turns = [
            [
                _timed(partial(side, notebook, Path(name, f"{side.__name__}-{turn}")))
                for side in (_with_papermill, _with_batch)
            ]
            for turn in range(3)
        ]
    ratio = statistics.median(theirs / ours for theirs, ours in turns)
    detail = f"{_ROWS} rows, {_JOBS} at once; " + ", ".join(f"{theirs:.1f} s / {ours:.1f} s" for theirs, ours in turns)
    yield Figure("batch / papermill's API: throughput", ratio, at_least=4, detail=detail)


def _lasting_use(caller: psutil.Process) -> tuple[int, int]:
    """The memory and the open files of the caller and its fork server. Kernels come and go."""
    lasting = [caller, *(child for child in caller.children() if "fork_server" in " ".join(child.cmdline()))]
    return sum(process.memory_info().rss for process in lasting), sum(process.num_fds() for process in lasting)


def endurance() -> Iterator[Figure]:
    """Eight at once, which is where kernels on TCP lose races for their ports."""
    samples = []
    with tempfile.TemporaryDirectory() as name, _new_process() as pool:
        notebook, out = _write_notebook(Path(name), _CELLS), Path(name, "out")
        caller = pool.submit(os.getpid).result()
        work = pool.submit(seconds, partial(_with_batch, notebook, out, _MANY_ROWS, 8))
        while not wait([work], 0.5).done:
            with contextlib.suppress(psutil.Error):
                samples.append((len(list(out.glob("pages/*.html"))), *_lasting_use(psutil.Process(caller))))
        took, left = work.result(), len(psutil.Process(caller).children(recursive=True))
        times = [float(row["elapsed"]) for row in read_rows(out / "results.tsv")]
    slowest = max(times) / statistics.median(times)
    early, late = ([sample for sample in samples if first <= sample[0] < first + 50] for first in (50, 440))
    for at, what, unit in ((1, "memory", 1e6), (2, "open files", 1)):
        before, after = (statistics.median(sample[at] for sample in part) / unit for part in (early, late))
        detail = f"{after:.0f} / {before:.0f}{' MB' * (at == 1)}"
        yield Figure(f"rows 440-490 / rows 50-100: {what}", after / before, at_most=1.1, detail=detail)
    yield Figure("slowest / median row: time", slowest, at_most=5)
    yield Figure("processes left after 500 rows", left, at_most=0, detail=f"all completed in {took:.0f} s")
