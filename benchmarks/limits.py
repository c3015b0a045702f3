"""Input past each limit is refused quickly and in little memory, and the cost below a limit grows with the size.

Each refusal has a new process, capped at 4 GB of address space and 60 seconds, and its time includes the imports.
Growth takes the better of two new processes at each size. Below 10 times, fixed costs dominate.
"""

import json
import multiprocessing
import os
import re
import resource
import signal
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass
from pathlib import Path

import autoresearch_nb as ar
from autoresearch_nb._util import limits
from autoresearch_nb.batches.notebook import read_notebook
from autoresearch_nb.batches.rows import read_rows
from autoresearch_nb.compute import processes
from autoresearch_nb.experiment.command_safety import refuse_if_dangerous
from benchmarks.figures import Figure
from benchmarks.latency import statements

_ADDRESS_SPACE, _SECONDS = 4 * 2**30, 60
_TOPIC = "Retry failed deliveries"
ALIAS_BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60))
_DEEP = "[" * 100_000 + "]" * 100_000


def _file(folder: Path, name: str, content: str | int) -> Path:
    """A number is a size, which takes no room on disk."""
    path = folder / name
    path.write_text(content if isinstance(content, str) else "", encoding="utf-8")
    if isinstance(content, int):
        os.truncate(path, content)
    return path


def _probe(folder: Path, brief: str | Path | None = None) -> ar.Run:
    (folder / "project").mkdir(exist_ok=True)
    _file(folder / "project", "deliveries.py", "MAX_RETRIES = 3\n")
    run: ar.Run = ar.probe(_TOPIC, repo=folder / "project", brief=brief)
    return run


def _answers(name: str, content: str | int) -> Callable[[Path], object]:
    return lambda folder: _probe(folder).resume(_file(folder, name, content))


def _config(content: str) -> Callable[[Path], object]:
    return lambda folder: ar.loop(_file(folder, "config.yml", content), repo=folder)


def _log(name: str, content: Callable[[], str | int]) -> Callable[[Path], object]:
    return lambda folder: ar.read_results(_file(folder, name, content()))


def _notebook(output: str = "") -> str:
    shown = [{"output_type": "stream", "name": "stdout", "text": output}]
    cell = {"cell_type": "code", "source": "x = 1", "metadata": {"tags": ["parameters"]}, "outputs": shown}
    return json.dumps({"nbformat": 4, "nbformat_minor": 4, "metadata": {}, "cells": [cell]})


def _table(name: str, content: Callable[[], str]) -> Callable[[Path], object]:
    return lambda folder: ar.batch(_file(folder, "n.ipynb", _notebook()), _file(folder, name, content()))


def _documents(content: Callable[[], str | int], count: int = 1, review: str = "") -> Callable[[Path], ar.Run]:
    def give(folder: Path) -> ar.Run:
        (folder / "docs").mkdir()
        for number in range(count):
            _file(folder, f"docs/d{number}.md", content())
        run: ar.Run = ar.converge("docs", repo=folder, review=review and str(_file(folder, "c.yml", review)))
        return run

    return give


def _command(text: str) -> Callable[[Path], object]:
    return lambda folder: refuse_if_dangerous("verify", text, folder)


@dataclass(frozen=True)
class Excess:
    give: Callable[[Path], object]
    message: str
    """A pattern that the refusal has."""


EXCESSES = {
    "answer": Excess(lambda folder: _probe(folder).answer({"r1q1": "word " * 10**6}), "r1q1 has 5,000,000 characters"),
    "answers file": Excess(_answers("a.tsv", 10**10), "a.tsv is over 20 MB"),
    "answers: aliases": Excess(_answers("a.yml", ALIAS_BOMB), r"a.yml, line \d+: it has more than 500,000 values"),
    "answers: nesting": Excess(_answers("a.yml", f"r1q1: {_DEEP}"), "a.yml, line 1: it is nested more than 100"),
    "brief": Excess(lambda folder: _probe(folder, _file(folder, "b.md", "word " * 10**6)), "the limit is 100,000"),
    "brief with no end": Excess(lambda folder: _probe(folder, Path("/dev/zero")), "is over 20 MB"),
    "config: aliases": Excess(_config(ALIAS_BOMB), "more than 500,000 values"),
    "config: nesting": Excess(_config(f"goal: {_DEEP}"), "nested more than 100"),
    "option": Excess(lambda folder: ar.blueprint(_TOPIC, repo=folder, problem="word " * 10**6), "problem: it has 5,0"),
    "statement": Excess(lambda folder: ar.find_conflicts(["1, " * 10**6]), "Statement 0 has 3,000,000 characters"),
    "document": Excess(_documents(lambda: 20 * limits.MB), "d0.md is over 5 MB"),
    "document: lines": Excess(_documents(lambda: "\n" * 10**6), "d0.md has over 100,000 lines"),
    "document: nesting": Excess(_documents(lambda: "> " * 10**5), "d0.md:1 is nested over 40 deep"),
    "documents": Excess(_documents(lambda: "", limits.DOCUMENTS + 1), "over 5,000 documents"),
    "documents: size": Excess(_documents(lambda: 4 * limits.MB, 100), "5,000 documents or 50 MB"),
    "checklist: aliases": Excess(_documents(lambda: "# A\n", review=ALIAS_BOMB), "more than 500,000 values"),
    "log": Excess(_log("l.tsv", lambda: 10**10), "l.tsv is over 500 MB"),
    "log: columns": Excess(_log("l.tsv", lambda: "metric\tstatus" + "\tx" * 10**6), "l.tsv: .* 2,000 columns"),
    "log: keys": Excess(
        _log("l.jsonl", lambda: "".join(f'{{"metric": 1, "k{n}": 1}}\n' for n in range(50_000))), "2,000 columns"
    ),
    "log: nesting": Excess(_log("l.jsonl", lambda: '{"a":' * 10**5 + "1" + "}" * 10**5), "l.jsonl is not a log"),
    "notebook": Excess(lambda folder: ar.batch(_file(folder, "n.ipynb", 10**10), [{}]), "n.ipynb is over 200 MB"),
    "notebook: nesting": Excess(lambda folder: ar.batch(_file(folder, "n.ipynb", _DEEP), [{}]), "nested more than 100"),
    "table: rows": Excess(_table("t.csv", lambda: "x\n" + "1\n" * 5 * 10**6), "line 100002: .* 100,000 rows"),
    "table: YAML size": Excess(_table("t.yml", lambda: "- x: 1\n" * 10**6), "the limit is 5,000,000"),
    "table: YAML values": Excess(_table("t.yml", lambda: f"x: [{'1,' * 2 * 10**6}]"), "more than 500,000 values"),
    "table: aliased text": Excess(
        _table("t.yml", lambda: f"x: [&a {'y' * 10**5}{', *a' * 10**5}]"), "its aliases make it more than 5,000,000"
    ),
    "table: endless alias": Excess(_table("t.yml", lambda: "x: &a [*a]"), "nested more than 100"),
    "table: JSON nesting": Excess(_table("t.json", lambda: _DEEP), "nested more than 100"),
    "command": Excess(_command("echo " + "x" * 10**6), "more than 20,000 characters"),
    "command: programs": Excess(_command("cat|" * 4000 + "cat"), "more than 200 programs"),
    "command: nesting": Excess(_command("( " * 4000 + "true" + " )" * 4000), "nested too deeply"),
}


def _flood(folder: Path) -> None:
    raise ar.InputError(processes.run("yes", timeout=_SECONDS).stderr)


def _refusal(name: str) -> tuple[str, float, float]:
    """The message, the seconds that it took and the process's peak memory in MB, under the caps."""
    os.environ["AUTORESEARCH_RULES_ONLY"] = "1"
    resource.setrlimit(resource.RLIMIT_AS, (_ADDRESS_SPACE, _ADDRESS_SPACE))
    signal.alarm(_SECONDS)
    with tempfile.TemporaryDirectory() as folder:
        began, message = time.perf_counter(), "It was not refused."
        try:
            (EXCESSES[name].give if name in EXCESSES else _flood)(Path(folder))
        except (ar.InputError, MemoryError) as error:
            message = str(error)
        return message, time.perf_counter() - began, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def refusals() -> Iterator[Figure]:
    wanted = {name: excess.message for name, excess in EXCESSES.items()}
    wanted["output with no end"] = f"printing more than {limits.megabytes(limits.OUTPUT_BYTES)}"
    results = {}
    for name in wanted:
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            try:
                results[name] = pool.submit(_refusal, name).result()
            except BrokenProcessPool:
                results[name] = "", _SECONDS, 0
    unclear = [name for name, (message, *_) in results.items() if not re.search(wanted[name], message)]
    yield Figure(f"of {len(results)} excesses, not refused by name", len(unclear), at_most=0, detail=", ".join(unclear))
    slowest, largest = (max(results, key=lambda name: results[name][at]) for at in (1, 2))
    yield Figure("slowest refusal in seconds, with imports", results[slowest][1], at_most=10, detail=slowest)
    yield Figure("peak memory of a refusal in MB", results[largest][2], at_most=500, detail=largest)


def _rows(folder: Path, name: str, text: str) -> object:
    known = read_notebook(_file(folder, "n.ipynb", _notebook())).parameters("python")
    return read_rows(_file(folder, name, text), known, {}, [])


def _attempts(count: int, row: str) -> str:
    return "".join(row % (n, 1 + 1 / (n + 1), "discard" if n % 9 else "keep", n) for n in range(count))


def _summary(log: Path) -> str:
    return str(ar.read_results(log, direction="lower"))


def _sections(count: int) -> str:
    parts = (f"## Part {n}\n\n{text} See [the start](#part-0).\n\n" for n, text in enumerate(statements(count)))
    return "# Guide\n\n" + "".join(parts)


_TSV, _JSON = "%d\t%f\t%s\ttry %d\n", '{"run": %d, "metric": %f, "status": "%s", "description": "try %d"}\n'
_HEADER = "iteration\tmetric\tstatus\tdescription\n"
# What is read, its usual size, and the work for a size.
_USUAL: dict[str, tuple[int, Callable[[Path, int], object]]] = {
    "sentences in an answer": (10, lambda at, n: _probe(at).answer({"r1q1": " ".join(statements(n))})),
    "statements in a brief": (50, lambda at, n: _probe(at, "\n".join(statements(n)))),
    "sections of a document": (100, lambda at, n: _documents(lambda: _sections(n))(at)),
    "rows of a TSV log": (1000, lambda at, n: _summary(_file(at, "l.tsv", _HEADER + _attempts(n, _TSV)))),
    "rows of a JSONL log": (1000, lambda at, n: _summary(_file(at, "l.jsonl", _attempts(n, _JSON)))),
    "rows of a YAML table": (500, lambda at, n: _rows(at, "t.yml", "".join(f"- x: {x}\n" for x in range(n)))),
    "rows of a CSV table": (500, lambda at, n: _rows(at, "t.csv", "x\n" + "".join(f"{x}\n" for x in range(n)))),
    "MB of a notebook": (2, lambda at, n: read_notebook(_file(at, "n.ipynb", _notebook("x" * n * limits.MB)))),
    "MB of a command's output": (1, lambda at, n: processes.run(f"yes | head -c {n * limits.MB}")),
}


def _cost(name: str, size: int) -> float:
    """CPU seconds, after a smaller run has paid for the imports."""
    os.environ["AUTORESEARCH_RULES_ONLY"] = "1"
    usual, work = _USUAL[name]
    for amount in (max(usual // 5, min(usual, 10)), size):
        with tempfile.TemporaryDirectory() as folder:
            began = time.process_time()
            work(Path(folder), amount)
    return time.process_time() - began


def tenfold() -> Iterator[Figure]:
    for name, (usual, _) in _USUAL.items():
        # Statements are cached once read, so each timing has its own process.
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1) as pool:
            few, many = (min(pool.map(_cost, [name] * 2, [size] * 2)) for size in (usual, 10 * usual))
        yield Figure(f"{10 * usual:,} / {usual:,} {name}", many / few, at_most=15, detail=f"{many:.3f} s / {few:.3f} s")
