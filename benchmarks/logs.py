"""Reading logs: real ones against model-labelled values, and a million rows against pandas."""

import math
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from autoresearch_nb.api.logs import open_results
from autoresearch_nb.core.errors import InputError
from benchmarks.figures import Figure, read_rows, seconds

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


def _layouts() -> Iterator[tuple[str, str, pd.DataFrame]]:
    """A name, the comment on top, and the rows."""
    random = np.random.default_rng(0)
    values = (2 - np.arange(ROWS) / ROWS + random.exponential(0.01, ROWS)).round(6)
    status = np.where(values == np.minimum.accumulate(values), "keep", "discard")
    crashed = (random.random(ROWS) < 0.02) & (status == "discard")
    status = np.where(crashed, "crash", status)
    commit = [f"{number:07x}" for number in random.integers(0, 16**7, ROWS)]
    text = [f"set the learning rate of layer {row % 48} to {rate:.5f}" for row, rate in enumerate(random.random(ROWS))]
    memory = random.uniform(20, 80, ROWS).round(1)
    first = {"commit": commit, "val_bpb": np.where(crashed, 0, values), "memory_gb": memory}
    yield "5 columns", "", pd.DataFrame({**first, "status": status, "description": text})
    first = {"iteration": range(ROWS), "commit": commit, "metric": np.where(crashed, np.nan, values)}
    more = {"delta": np.diff(values, prepend=2).round(6), "guard": "pass", "guard-metric": "-", "status": status}
    quoted = [f'{line}, the "usual" way' if row % 3 == 0 else line for row, line in enumerate(text)]
    yield (
        "8 columns, quotes",
        "# metric_direction: lower_is_better\n",
        pd.DataFrame({**first, **more, "description": quoted}),
    )


def speed() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "results.tsv")
        for name, comment, frame in _layouts():
            path.write_text(comment + frame.to_csv(sep="\t", index=False, lineterminator="\n"), encoding="utf-8")
            yield _against_pandas(name, path, skip=bool(comment))


def _against_pandas(name: str, path: Path, skip: int) -> Figure:
    # In turn, and the best of each, so that a busy moment hits neither alone.
    pairs = [
        (seconds(lambda: open_results(path).best), seconds(lambda: pd.read_csv(path, sep="\t", skiprows=int(skip))))
        for _ in range(3)
    ]
    ours, theirs = map(min, zip(*pairs, strict=True))
    return Figure(
        f"a million rows / read_csv, {name}", ours / theirs, at_most=3, detail=f"{ours:.2f} s / {theirs:.2f} s"
    )
