"""What text costs that is within the limits and awkward to read, such as one huge word.

Each shape has 90,000 characters, or as many as its reader's limit allows, and is given to each of eleven readers.
"""

import contextlib
import json
import signal
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import autoresearch_nb as ar
from autoresearch_nb._util import limits
from benchmarks import stress
from benchmarks.faults import FaultError, Forked
from benchmarks.figures import Figure
from benchmarks.latency import statements
from benchmarks.scenarios import SCENARIOS

LENGTH = 90_000
UNITS = {
    "one word": "x",
    "spaces": " ",
    "line ends": "\n",
    "digits": "1",
    "numbers": "1, ",
    "brackets": "[",
    "a path": "a/",
    "no full stop": "retry at most 5 and ",
}
_CPU_SECONDS = 60


def shaped(unit: str, length: int = LENGTH) -> str:
    return f"Retry webhook {unit * (length // len(unit))}! 5"


def _play(
    name: str,
    folder: Path,
    files: Mapping[str, str] | None = None,
    answers: Mapping[str, str] | None = None,
    **options: Any,
) -> None:
    usual = SCENARIOS[name]
    scenario = replace(
        usual,
        files={**usual.files, **(files or {})},
        options={**usual.options, **options},
        answers={**(answers or {}), **usual.answers},
    )
    scenario.set_up(folder)
    run = scenario.play(folder)
    if not run.status.finished:
        raise FaultError(f"{run.status}: {run.reason}")


def _project(text: str) -> dict[str, str]:
    names = ("docs/retry.md", "retry.yml", "shop/retry.py", "retry.sql", "pyproject.toml", "setup.cfg", "package.json")
    return dict.fromkeys(names, text)


def _written(path: Path, text: str) -> Path:
    path.write_text(text, encoding="utf-8")
    return path


def _tsv(text: str) -> str:
    return f"# {text}\nmetric\tstatus\tdescription\n1\tkeep\t{text}\n{text}\tkeep\tb\n2\t{text}\tc\n"


def _jsonl(text: str) -> str:
    rows = [{"type": "config", "metricName": text}, {"metric": 1, "status": "keep", "description": text}]
    return "".join(f"{json.dumps(row)}\n" for row in rows)


_PRINTS = "cat said.txt; echo; echo METRIC value=$(cat wert*)"
READERS: dict[str, Callable[[Path, str], object]] = {
    "a brief": lambda at, text: _play("probe", at, brief=text, iterations=1),
    "an answer": lambda at, text: _play("probe", at, answers={"r1q1": text}, iterations=1),
    "a project's files": lambda at, text: _play("research", at, _project(text)),
    "a handoff": lambda at, text: ar.probe(_written(at / "constraints.md", f"# Retry it\n\n- C1 {text}"), repo=at),
    "a config": lambda at, text: ar.loop(_written(at / "c.yml", f"Goal: Lower it\nMetric: {text}"), repo=at),
    "a command's output": lambda at, text: _play("loop", at, {"said.txt": text}, verify=_PRINTS, iterations=1),
    "a document": lambda at, text: _play("converge", at, {"docs/spec.md": f"# Spec\n\n- FR-001: {text}\n"}),
    "a TSV log": lambda at, text: str(ar.read_results(_written(at / "l.tsv", _tsv(text)))),
    "a JSONL log": lambda at, text: str(ar.read_results(_written(at / "l.jsonl", _jsonl(text)))),
    "a statement": lambda at, text: ar.find_conflicts([text[: limits.STATEMENT_CHARACTERS], "Retry 3 times."]),
    "a search": lambda at, text: ar.relevant_files(text, _written(at / "a.py", "retry = 1").parent),
}


def _read(reader: str, text: str) -> float:
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        began = time.process_time()
        with contextlib.suppress(ar.InputError):  # a refusal is an outcome too
            READERS[reader](Path(folder), text)
        return time.process_time() - began


def _cost(reader: str, text: str) -> float:
    """CPU seconds, in a fork of the workbench. It raises `FaultError` if they pass the cap, or if the run fails."""

    def capped() -> float:
        signal.setitimer(signal.ITIMER_VIRTUAL, _CPU_SECONDS)
        return _read(reader, text)

    seconds: float = Forked(capped).result()
    return seconds


def costs(reader: str, texts: Mapping[str, str]) -> dict[str, float]:
    _read(reader, "Retry a webhook 5 times.")  # pays for the imports
    return {name: _cost(reader, text) for name, text in texts.items()}


def against_prose() -> Iterator[Figure]:
    """Against the dearest ordinary text, which is a brief."""
    with stress.workbench(mount=False) as call:
        prose = call(costs, "a brief", {"": " ".join(statements(1000) * 3)[:LENGTH]})[""]
        for reader in READERS:
            found = call(costs, reader, {shape: shaped(unit) for shape, unit in UNITS.items()})
            worst = max(found, key=found.__getitem__)
            detail = f"{worst}: {found[worst]:.2f} s / {prose:.2f} s"
            yield Figure(f"{reader}, worst shape / prose", found[worst] / prose, at_most=5, detail=detail)
