"""Finds a project's own build, tests, type checker and linter, and runs commands in the private copy."""

import re
from collections.abc import Collection, Iterable
from datetime import UTC, datetime
from pathlib import Path

from pydantic import BaseModel

from autoresearch_nb._util.markup import printable
from autoresearch_nb._util.text import both_ends, shorten
from autoresearch_nb.compute.processes import CommandResult
from autoresearch_nb.experiment.environment import site_packages
from autoresearch_nb.experiment.evaluate import Evaluator
from autoresearch_nb.project.files import read_unredacted, role
from autoresearch_nb.project.manifests import test_command
from autoresearch_nb.project.secrets import redact

CHECK_SECONDS = 3600

_KEPT = 3000
_COLOUR = re.compile(r"\x1b\[[\d;]*m")
# The check, its command, and the files that show that a project uses it, each with a text that it must hold.
_TOOLS = (
    ("build", "npm run build", {"package.json": '"build":'}),
    ("build", "go build ./...", {"go.mod": ""}),
    ("build", "cargo build -q", {"Cargo.toml": ""}),
    ("types", "mypy", {"pyproject.toml": "[tool.mypy", "setup.cfg": "[mypy", "mypy.ini": "", ".mypy.ini": ""}),
    ("types", "pyright", {"pyproject.toml": "[tool.pyright", "pyrightconfig.json": ""}),
    ("types", "tsc --noEmit", {"tsconfig.json": ""}),
    ("lint", "ruff check .", {"pyproject.toml": "[tool.ruff", "ruff.toml": "", ".ruff.toml": ""}),
    ("lint", "flake8", {".flake8": "", "setup.cfg": "[flake8", "tox.ini": "[flake8"}),
    ("lint", "npm run lint", {"package.json": '"lint":'}),
    ("lint", "go vet ./...", {"go.mod": ""}),
    ("lint", "cargo clippy -q", {"Cargo.toml": ""}),
)


class Outcome(BaseModel):
    """How a command ended."""

    command: str
    code: int | None
    """None if the time limit ended it."""
    seconds: float = 0.0
    output: str = ""
    """Its start and its end, without secrets."""

    @property
    def passed(self) -> bool:
        return self.code == 0

    @property
    def is_missing(self) -> bool:
        """Whether the program is not installed, so that nothing was checked."""
        return self.code in (126, 127) or bool(re.fullmatch(r"\S*python\S*: No module named \S+", self.output))

    @property
    def ending(self) -> str:
        if self.code is None:
            return "it ran out of time"
        last = shorten(self.output.rpartition("\n")[2], 200)
        return f"exit code {self.code}" + f": {last}" * bool(last)

    @property
    def verdict(self) -> str:
        """Of a check, to follow its command in a sentence."""
        return "passes" if self.passed else "is not installed" if self.is_missing else f"fails ({self.ending})"


def now() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def find_checks(root: Path, paths: Collection[str], environment: dict[str, str]) -> dict[str, str]:
    """Commands by name: build, tests, types and lint. A checker counts only if the project has set it up."""
    found = {"build": "", "tests": _tests(root, paths, environment)}
    for name, command, marks in _TOOLS:
        texts = [
            text for path, mark in marks.items() if path in paths and mark in (text := read_unredacted(root, path))
        ]
        if texts and not found.get(name):
            needs_a_path = command == "mypy" and not re.search(r"(?m)^(?:files|packages|modules) *=", texts[0])
            found[name] = command + " ." * needs_a_path
    return {name: command for name, command in found.items() if command}


def _tests(root: Path, paths: Collection[str], environment: dict[str, str]) -> str:
    if command := test_command(root, paths):
        return f"python -m {command}" if command.startswith("pytest") else command  # which puts the copy on the path
    if not any(re.search(r"(?:^|/)(?:test_[^/]*|[^/]*_test)\.py$", path) for path in paths):
        return ""
    if any((folder / "pytest").is_dir() for folder in site_packages(environment)):
        return "python -m pytest -q"
    is_apart = (root / "tests").is_dir() and "tests/__init__.py" not in paths
    return "python -m unittest discover" + " -s tests" * is_apart


def source_globs(paths: Iterable[str]) -> list[str]:
    """A scope for all of a project's code."""
    sources = (path.partition("/") for path in paths if role(path) == "source" and not path.startswith("."))
    return sorted({f"{top}/**" if slash else top for top, slash, _ in sources if slash or "." in top})


def run_in_copy(evaluator: Evaluator, log: str, command: str, timeout: float) -> tuple[Outcome, str]:
    """On the files as they now are in the copy. It also gives the whole output."""
    workspace = evaluator.workspace
    return logged(evaluator, log, command, workspace.run(command, timeout), workspace.path)


def logged(evaluator: Evaluator, log: str, command: str, result: CommandResult, cwd: Path) -> tuple[Outcome, str]:
    """Keeps the output as checks/LOG.log, with paths from the project's folder."""
    both = "\n".join(filter(None, [result.stdout.strip(), result.stderr.strip()]))
    text = redact(printable(_COLOUR.sub("", both)).replace(f"{cwd.resolve()}/", "").replace(f"{cwd}/", ""))
    ending = "out of time" if result.code is None else f"exit code {result.code}"
    evaluator.save(f"checks/{log}.log", f"$ {command}\n{text}\n[{ending}, {result.seconds:.2f} s]\n")
    kept = both_ends(text, _KEPT)
    return Outcome(command=command, code=result.code, seconds=round(result.seconds, 2), output=kept), text
