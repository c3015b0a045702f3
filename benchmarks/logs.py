"""Reading logs: real ones against model-labelled values, and a million rows against pandas.

The values of a log are its metric, direction, runs, keeps, baseline and best. A ratio is the median of seven pairs, in
processor time. The TSV has 5 columns, and the CSV 8, with a third of its descriptions quoted. Decimal commas, broken
rows, JSON and curves are slower. The manual's figures are with pandas 3.1.
"""

import math
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from autoresearch_nb._util.errors import InputError
from autoresearch_nb.frontends.logs import open_results
from benchmarks.figures import Figure, read_rows

ROWS = 1_000_000
_CELLS = ("metric_column", "direction", "runs", "kept", "baseline", "best_kept")


def _found(path: Path) -> dict[str, object]:
    try:
        log = open_results(path)
    except InputError:
        return {}
    return dict(
        zip(_CELLS, (log.metric, log.direction or "unknown", log.runs, log.kept, log.baseline, log.best), strict=True)
    )


def _agrees(found: object, expected: str) -> bool:
    return math.isclose(found, float(expected)) if isinstance(found, int | float) else found == expected


def accuracy(data: Path) -> Iterator[Figure]:
    folder = data / "results-logs"
    rows, cells, wrong = read_rows(folder / "expected.tsv"), 0, []
    for row in rows:
        found = _found(folder / row["file"])
        for name in filter(row.get, _CELLS):
            cells += 1
            if not _agrees(found.get(name), row[name]):
                wrong.append(f"{row['file']}: {name} is {found.get(name)}, not {row[name]}")
    detail = "; ".join([f"{cells - len(wrong)} of {cells} cells, {len(rows)} files", *wrong])
    yield Figure("real logs: share of cells right", 1 - len(wrong) / cells, at_least=1, detail=detail)


def _layouts() -> Iterator[tuple[str, str, str, pd.DataFrame]]:
    """A name, the delimiter, the comment on top, and the rows."""
    random = np.random.default_rng(0)
    values = (2 - np.arange(ROWS) / ROWS + random.exponential(0.01, ROWS)).round(6)
    status = np.where(values == np.minimum.accumulate(values), "keep", "discard")
    crashed = (random.random(ROWS) < 0.02) & (status == "discard")
    status = np.where(crashed, "crash", status)
    commit = [f"{number:07x}" for number in random.integers(0, 16**7, ROWS)]
    text = [f"set the learning rate of layer {row % 48} to {rate:.5f}" for row, rate in enumerate(random.random(ROWS))]
    memory = random.uniform(20, 80, ROWS).round(1)
    first = {"commit": commit, "val_bpb": np.where(crashed, 0, values), "memory_gb": memory}
    yield "5 columns, TSV", "\t", "", pd.DataFrame({**first, "status": status, "description": text})
    first = {"iteration": range(ROWS), "commit": commit, "metric": np.where(crashed, np.nan, values)}
    more = {"delta": np.diff(values, prepend=2).round(6), "guard": "pass", "guard-metric": "-", "status": status}
    quoted = [f'{line}, the "usual" way' if row % 3 == 0 else line for row, line in enumerate(text)]
    yield (
        "8 columns, quoted CSV",
        ",",
        "# metric_direction: lower_is_better\n",
        pd.DataFrame({**first, **more, "description": quoted}),
    )


def speed() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "results.tsv")
        for name, delimiter, comment, frame in _layouts():
            path.write_text(comment + frame.to_csv(sep=delimiter, index=False, lineterminator="\n"), encoding="utf-8")
            yield _against_pandas(name, path, delimiter, skip=comment.count("\n"))


def _processor_seconds(work: Callable[[], object]) -> float:
    """Both readers use one thread, and waiting for a busy machine is the fault of neither."""
    start = time.process_time()
    work()
    return time.process_time() - start


def _against_pandas(name: str, path: Path, delimiter: str, skip: int) -> Figure:
    ratios = sorted(
        _processor_seconds(lambda: open_results(path).best)
        / _processor_seconds(lambda: pd.read_csv(path, sep=delimiter, skiprows=skip))
        for _ in range(7)
    )
    detail = f"from {ratios[0]:.1f} to {ratios[-1]:.1f} in {len(ratios)} pairs"
    return Figure(f"million rows / pandas, {name}", statistics.median(ratios), at_most=1.6, detail=detail)
