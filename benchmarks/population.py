"""A population against greedy and OpenEvolve, with one scripted proposer, on problems with local optima.

The strategy was tuned on other problems and seeds. It is the second that was measured on these.
"""

import ast
import json
import os
import random
import re
import shlex
import statistics
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

import autoresearch_nb as ar
from benchmarks.figures import CannotMeasureError, Figure

_SEEDS, _EVALUATIONS = 10, 100
_EVALUATOR = """import math

def evaluate(path):
    x = eval(open(path).read().partition("=")[2])
    score = {score}
    with open({log!r}, "a") as log:
        print(score, file=log)
    return {{"combined_score": score}}

if __name__ == "__main__":
    print(evaluate("program.txt")["combined_score"])
"""


@dataclass(frozen=True)
class Problem:
    score: str
    """Of the list `x`. It is above 0, and higher is better, as OpenEvolve expects."""
    size: int
    step: float
    """Of the proposer's Gaussian move. With 0, the values are 1 or -1, and it turns one over."""

    def start(self, seed: int) -> str:
        chance = random.Random(seed)
        x = [round(chance.uniform(-4, 4), 4) if self.step else chance.choice((-1, 1)) for _ in range(self.size)]
        return f"X = {x}\n"

    def proposer(self, seed: int) -> Callable[[str], str]:
        chance = random.Random(f"moves-{seed}")

        def propose(program: str) -> str:
            x, at = ast.literal_eval(program.partition("=")[2].strip()), chance.randrange(self.size)
            x[at] = round(x[at] + chance.gauss(0, self.step), 4) if self.step else -x[at]
            return f"X = {x}\n"

        return propose


PROBLEMS = {
    "Rastrigin": Problem("100 - sum(10 + v * v - 10 * math.cos(math.tau * v) for v in x)", 2, 0.25),
    "sine hills": Problem(
        "10 - math.sin(x[0]) * math.cos(x[1]) - math.sin(x[0] * x[1]) - (x[0] ** 2 + x[1] ** 2) / 20", 2, 0.4
    ),
    # The merit factor of a binary sequence with low autocorrelation.
    "LABS": Problem("128 / sum(sum(a * b for a, b in zip(x, x[k:])) ** 2 for k in range(1, 16))", 16, 0),
}


def _ours(problem: Problem, seed: int, folder: Path, evaluations: int, strategy: str) -> None:
    (folder / "program.txt").write_text(problem.start(seed))
    subprocess.run(["git", "init", "-q"], cwd=folder, check=True)
    move = problem.proposer(seed)

    def propose(attempt: Any) -> None:
        path = attempt / "program.txt"
        path.write_text(move(path.read_text()))

    keys = {"goal": "Raise it", "scope": "program.txt", "metric": "score", "direction": "higher", "model": "none"}
    verify = shlex.join([sys.executable, "-IS", "evaluator.py"])
    run = ar.loop(keys, verify=verify, repo=folder, proposer=propose, iterations=evaluations, strategy=strategy)
    assert run.status == "BOUNDED", run
    (folder.parent / "scores").write_text(str(run.figures["best"]))


def _openevolve(problem: Problem, seed: int, folder: Path, evaluations: int, python: str) -> None:
    """With its default search. Its model is a server on loopback that applies the proposer to the prompt's program."""
    move = problem.proposer(seed)

    class Model(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            prompt = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["messages"][-1]["content"]
            (program,) = re.findall(r"# Current Program\n```\w*\n(.*)", prompt)
            message = {"role": "assistant", "content": f"```python\n{move(program)}```"}
            body = json.dumps({"choices": [{"index": 0, "finish_reason": "stop", "message": message}]}).encode()
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_: Any) -> None:
            pass

    (folder / "program.py").write_text(problem.start(seed))
    with ThreadingHTTPServer(("127.0.0.1", 0), Model) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        llm = {
            "api_base": f"http://127.0.0.1:{server.server_port}/v1",
            "api_key": "none",
            "models": [{"name": "moves"}],
        }
        config = {"llm": llm, "random_seed": seed, "diff_based_evolution": False, "language": "python"}
        config |= {"database": {"random_seed": seed}, "evaluator": {"cascade_evaluation": False}, "log_level": "ERROR"}
        (folder / "config.yml").write_text(json.dumps(config))
        command = [
            python,
            "-m",
            "openevolve.cli",
            "program.py",
            "evaluator.py",
            "-c",
            "config.yml",
            "-i",
            str(evaluations),
        ]
        environment = {"PATH": os.defpath, "HOME": str(folder)}
        done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, check=False)
        server.shutdown()
    scores = folder.parent / "scores"
    if not scores.exists() or len(scores.read_text().split()) != 1 + evaluations:
        raise CannotMeasureError(
            f"OpenEvolve did not make {evaluations} evaluations: {(done.stdout + done.stderr)[-500:]}"
        )


def _best(name: str, seed: int, evaluations: int, tool: str) -> float:
    """`tool` is one of our strategies, or the Python that has OpenEvolve."""
    with tempfile.TemporaryDirectory() as scratch:
        problem, folder, scores = PROBLEMS[name], Path(scratch, "task"), Path(scratch, "scores")
        folder.mkdir()
        (folder / "evaluator.py").write_text(_EVALUATOR.format(score=problem.score, log=str(scores)))
        (_ours if tool in ("greedy", "population") else _openevolve)(problem, seed, folder, evaluations, tool)
        return round(max(map(float, scores.read_text().split())), 6)


def against_others(openevolve: Path | None, seeds: int = _SEEDS, evaluations: int = _EVALUATIONS) -> Iterator[Figure]:
    tools = {"population": "population", "greedy": "greedy"}
    tools |= {"OpenEvolve": str(openevolve.absolute())} if openevolve else {}
    with ProcessPoolExecutor() as pool:
        for name in PROBLEMS:
            jobs = {
                label: [pool.submit(_best, name, seed, evaluations, tool) for seed in range(seeds)]
                for label, tool in tools.items()
            }
            bests = {label: [job.result() for job in each] for label, each in jobs.items()}
            ours = bests.pop("population")
            for label, theirs in bests.items():
                medians = statistics.median(ours), statistics.median(theirs)
                pairs = list(zip(ours, theirs, strict=True))
                counts = f"ahead in {sum(a > b for a, b in pairs)} seeds, behind in {sum(a < b for a, b in pairs)}"
                yield Figure(
                    f"{name}: population less {label}",
                    medians[0] - medians[1],
                    at_least=1e-6 if label == "greedy" else 0,
                    detail=f"medians {medians[0]:.4f} and {medians[1]:.4f}; {counts}",
                )
    if not openevolve:
        raise CannotMeasureError("To compare with OpenEvolve, give --openevolve the Python of a venv that has it.")
