"""A small project and a scripted user for each workflow and for a chain, and all that such a run leaves behind."""

import re
import subprocess
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import autoresearch_nb as ar
from autoresearch_nb.engine import journal
from autoresearch_nb.engine.forms import Question

_MOST_FORMS = 40
_TOPIC = "Retry failed webhook deliveries"
_SHOP = {
    "README.md": "# Shop\n\nA webhook is delivered at most 3 times.\n",
    "shop/webhooks.py": "MAX_ATTEMPTS = 3\nTIMEOUT = 10  # tune: 1..12\n\ndef deliver_webhook(url):\n    return url\n",
    "shop/größe.py": "def webhook_size(payload):\n    return len(payload)\n",
    "tests/test_webhooks.py": "from shop.webhooks import deliver_webhook\n",
}
_DOCUMENTS = {
    "docs/guide.md": "# Guide\n\nThere are three steps:\n\n1. Order\n2. Pay\n\n[Setup](#set-up)\n\n### Setup\n\nRun.\n",
    "docs/größe.md": "# Limits\n\n- [Size](#sizes)\n\n## Size\n\nSee [the guide](Guide.md), and [prices](prices.md).\n",
}
_PROPOSER = """
def propose(attempt):
    value = [8, 9, 3, 5][attempt.iteration - 1] + 3 * bool(attempt.feedback)
    (attempt / "wert ü.txt").write_text(str(value))
"""
_VALUE = {"goal": "Lower it", "scope": "wert*.txt"}
_ANSWERS = {
    "r1q3": "Payloads are at most 1 MB",
    "r2q3": "All payloads are at least 5 MB",
    "motivation|problem": "Customers in Köln miss orders when their server is briefly down.",
    "essence|behaviour": "A failed webhook delivery is tried again after a pause.",
    "criteria": "A failed delivery is tried 5 times.\nA delivery that gets a 404 is not tried again.",
    "direction": "lower",
    r"[a-z-]+-[0-9a-f]{8}": "Leave it",
}


@dataclass(frozen=True)
class Scenario:
    workflow: str
    files: Mapping[str, str]
    options: Mapping[str, Any]
    answers: Mapping[str, str]
    """By a pattern for the question's id. Any other question gets its first suggestion."""

    def set_up(self, project: Path) -> None:
        for name, text in self.files.items():
            (project / name).parent.mkdir(parents=True, exist_ok=True)
            (project / name).write_text(text, encoding="utf-8")
        for arguments in (["init", "-q", "-b", "main", "--template="], ["add", "-A"], ["commit", "-qm", "Start"]):
            git(project, *arguments)

    def start(self, project: Path, out: Path | None) -> ar.Run:
        function: Callable[..., ar.Run] = getattr(ar, self.workflow)
        return function(**self.options, repo=project, out=out)

    def answer(self, question: Question) -> Any:
        for pattern, text in self.answers.items():
            if re.fullmatch(pattern, question.id):
                return text
        return question.rows if question.kind == "table" else question.default or next(iter(question.options), "")

    def finish(self, run: ar.Run) -> ar.Run:
        """Answers until nothing is asked. Returns the last stage."""
        for _ in range(_MOST_FORMS):
            while following := run.next:
                run = following
            if run.status != "NEEDS_ANSWERS":
                break
            run.answer({asked.id: self.answer(asked) for asked in run.questions})
        return run

    def play(self, project: Path) -> ar.Run:
        """To the end, from wherever an earlier process has left the run."""
        out = run_folder(project)
        return self.finish(ar.load(out).resume() if journal.is_run_folder(out) else self.start(project, out))


SCENARIOS = {
    "probe": Scenario("probe", _SHOP, {"topic": _TOPIC, "iterations": 3, "brief": "We make 5 attempts."}, _ANSWERS),
    "plan": Scenario(
        "plan",
        {"wert ü.txt": "10\n"},
        _VALUE,
        _ANSWERS | {"metric": 'echo "$(cat wert*)%"', "guard": "test -s wert*", "launch": "no"},
    ),
    "loop": Scenario(
        "loop",
        {"wert ü.txt": "10\n", "proposer.py": _PROPOSER},
        _VALUE
        | {"metric": "value", "direction": "lower", "verify": "cat wert*", "guard": '[ "$(cat wert*)" -gt 3 ]'}
        | {"proposer": "proposer.py:propose", "iterations": "4"},
        {},
    ),
    "converge": Scenario("converge", _DOCUMENTS, {"paths": "docs"}, _ANSWERS),
    "research": Scenario("research", _SHOP, {"request": _TOPIC, "gate": "continue"}, _ANSWERS),
    "blueprint": Scenario("blueprint", _SHOP, {"task": _TOPIC, "mode": "detailed", "tasks": True}, _ANSWERS),
    "scenario": Scenario(
        "scenario",
        _SHOP,
        {"scenario": _TOPIC, "iterations": 6},
        {r"r1-(?:happy-path|scale)": "high: a server in Köln is down -> it is tried again\nA server in Köln is down"},
    ),
    "reason": Scenario(
        "reason",
        _SHOP,
        {"task": _TOPIC, "candidates": ["At once", "Later", "Never", "Zügig"], "judges": 2},
        {r".*-second": ""},
    ),
    "learn": Scenario("learn", _DOCUMENTS, {"mode": "update"}, {}),
    "debug": Scenario(
        "debug", _SHOP, {"command": "grep -H 'ATTEMPTS = 5' shop/webhooks.py", "guard": "test -s README.md"}, {}
    ),
    "ship": Scenario(
        "ship", _SHOP, {"type": "code-pr", "guard": "test -s README.md", "deliver": "false", "dry_run": "true"}, {}
    ),
    "predict": Scenario(
        "predict",
        _SHOP,
        {"depth": "shallow"},
        {"reliability": "high shop/webhooks.py:1 Three tries are few", "sceptic": "größe.py:2 It counts characters"},
    ),
    "security": Scenario(
        "security", _SHOP | {"shop/prüfung.py": "def check(rule):\n    return eval(rule)\n"}, {"scanners": "ruff"}, {}
    ),
    "chain": Scenario(
        "probe",
        _SHOP | {"pause.sh": "awk '/^TIMEOUT/ {print $3}' shop/webhooks.py\n"},
        {"topic": _TOPIC, "iterations": 1, "chain": "plan,loop,research,blueprint,converge"},
        _ANSWERS
        | {"scope": "shop/webhooks.py", "metric": "sh pause.sh", "guard": "No guard"}
        | {"launch": "3 attempts"},
    ),
}


def git(project: Path, *arguments: str) -> str:
    done = subprocess.run(["git", *arguments], cwd=project, capture_output=True, check=True)
    return done.stdout.decode(errors="replace")


def run_folder(project: Path) -> Path:
    return project / "runs" / "första run"


def journals(project: Path) -> list[Path]:
    return sorted(project.glob(f"*/*/{journal.NAME}"))


# Two undisturbed runs differ in these too: times of day, durations, forecasts from them, and a random token.
_TIMES = re.compile(
    r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d[\d:+.-]*|[\d.]+ (?:s|ms|min)\b|seconds\W+[\d.e-]+|Forecast:.*|run: \w{32}"
)
_TIME_COLUMNS = ["seconds", "timestamp", "duration_s"]
_UNCOMPARED = re.compile(r"journal\.jsonl|report\.html|\.views\.json|.*\.png")


def _content(path: Path) -> str:
    text = "" if _UNCOMPARED.fullmatch(path.name) else path.read_text("utf-8")
    if path.name in ("results.tsv", "learn-results.tsv"):
        rows = [line.split("\t") for line in text.splitlines() if not line.startswith("#")]
        kept = [at for at, name in enumerate(rows[0]) if name not in _TIME_COLUMNS]
        text = "\n".join("\t".join(row[at] for at in kept) for row in rows)
    return text


def result(project: Path) -> dict[str, str]:
    """Each run's ending, figures and ledgers, every file in the project and in the runs' folders, and git's state."""
    found = {}
    for run in map(ar.load, journals(project)):
        found[f"{run.workflow}: ending"] = f"{run.status} {run.reason}"
        found[f"{run.workflow}: figures"] = str(run.figures)
        found[f"{run.workflow}: replays"] = str(run.reproduce().identical)
        for name, ledger in run.ledgers.items():
            found[f"{run.workflow}: {name}"] = ledger.drop(columns=_TIME_COLUMNS, errors="ignore").to_csv()
    found["git: commits"] = git(project, "log", "--all", "--format=%D %T %B")
    found["git: index"] = git(project, "ls-files", "--stage")
    found["git: worktrees"] = git(project, "worktree", "list")
    found["git: locks"] = str(
        [path.name for part in ("*.lock", "refs/**/*.lock") for path in project.glob(f".git/{part}")]
    )
    for path in sorted(project.rglob("*")):
        name = path.relative_to(project).as_posix()
        if path.is_file() and {".git", "__pycache__"}.isdisjoint(name.split("/")) and path.name != ".lock":
            found[name] = _content(path)
    return {name: _TIMES.sub("…", text) for name, text in found.items()}
