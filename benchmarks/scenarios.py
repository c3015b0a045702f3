"""A small project and a scripted user for each workflow, for runs that are disturbed and then compared."""

import re
import subprocess
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import autoresearch_nb as ar
from autoresearch_nb.core.journal import is_run_folder
from autoresearch_nb.core.questions import Question

_MOST_FORMS = 40
_SHOP = {
    "README.md": "# Shop\n\nA webhook is delivered at most 3 times.\n",
    "shop/webhooks.py": "MAX_ATTEMPTS = 3\nTIMEOUT = 10\n\n\ndef deliver_webhook(url, payload):\n    return url\n",
    "tests/test_webhooks.py": "from shop.webhooks import deliver_webhook\n",
}
_PROPOSER = """
def propose(attempt):
    value = [8, 9, 3, 5][attempt.iteration - 1] + 3 * bool(attempt.feedback)
    (attempt / "value.txt").write_text(str(value))
"""


def _first_option(question: Question) -> Any:
    return question.rows if question.kind == "table" else question.default or next(iter(question.options), "")


@dataclass(frozen=True)
class Scenario:
    workflow: str
    files: Mapping[str, str]
    options: Mapping[str, Any]
    answers: Mapping[str, Any] = field(default_factory=dict)
    """By question id. A user who has no answer here takes the first suggestion."""

    def set_up(self, project: Path) -> None:
        for name, text in self.files.items():
            (project / name).parent.mkdir(parents=True, exist_ok=True)
            (project / name).write_text(text, encoding="utf-8")
        for arguments in (["init", "-q", "-b", "main"], ["add", "-A"], ["commit", "-qm", "Start"]):
            git(project, *arguments)

    def play(self, project: Path) -> ar.Run:
        """To the end, from wherever an earlier process has left the run."""
        out = run_folder(project)
        start: Callable[..., ar.Run] = getattr(ar, self.workflow)
        run = ar.load(out).resume() if is_run_folder(out) else start(**self.options, repo=project, out=out)
        for _ in range(_MOST_FORMS):
            if run.status != "NEEDS_ANSWERS":
                break
            run.answer({asked.id: self.answers.get(asked.id, _first_option(asked)) for asked in run.questions})
        return run


SCENARIOS = {
    scenario.workflow: scenario
    for scenario in (
        Scenario(
            "probe",
            _SHOP,
            {"topic": "Retry failed webhook deliveries", "iterations": 3, "brief": "We make 5 attempts.\n"},
            {"r1q3": "Payloads are at most 1 MB", "r2q3": "All payloads are at least 5 MB"},
        ),
        Scenario(
            "plan",
            {"value.txt": "10\n"},
            {"goal": "Lower it", "scope": "value.txt"},
            {"metric": 'echo "$(cat value.txt)%"', "direction": "lower", "guard": "test -s value.txt", "launch": "no"},
        ),
        Scenario(
            "loop",
            {"value.txt": "10\n", "proposer.py": _PROPOSER},
            {
                **dict(goal="Lower it", scope="value.txt", metric="value", direction="lower", verify="cat value.txt"),  # noqa: C408
                "guard": '[ "$(cat value.txt)" -gt 3 ]',
                "proposer": "proposer.py:propose",
                "iterations": 4,
            },
        ),
    )
}


def git(project: Path, *arguments: str) -> str:
    return subprocess.run(["git", *arguments], cwd=project, capture_output=True, text=True, check=True).stdout


def run_folder(project: Path) -> Path:
    return project / "runs" / "första run"


# What two undisturbed runs differ in too: dates, durations, and what is forecast from a duration.
_TIMES = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d[\d:+.]*|\b\d{6}-\d{4}\b|\d+\.\d+(?:e-\d+)?|Forecast:.*")
_UNCOMPARED = re.compile(r"journal\.jsonl|report\.html|\.views\.json|.*\.png")


def result(project: Path) -> dict[str, str]:
    """All that a run leaves: its ending, its figures, every file in the project and in its folder, and git's state."""
    run = ar.load(run_folder(project))
    found = {
        "status": str(run.status),
        "reason": run.reason,
        "figures": str({name: value for name, value in run.figures.items() if name != "seconds"}),
        "replays": str(run.reproduce().identical),
        "commits": git(project, "log", "--all", "--format=%D %T %s"),
        "worktrees": str(len(git(project, "worktree", "list").splitlines())),
    }
    for path in sorted(project.rglob("*")):
        name = path.relative_to(project)
        if path.is_file() and {".git", "__pycache__"}.isdisjoint(name.parts):
            found[name.as_posix()] = (
                "" if _UNCOMPARED.fullmatch(path.name) else _TIMES.sub("…", path.read_text("utf-8"))
            )
    return found
