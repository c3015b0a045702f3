"""Sets up a real past bug for `debug --chain fix`, and scores the run.

N counts from 1 in data/past-bugs.yml, CLONE is a clone of that bug's project, and FOLDER gets project/ and symptom.txt.
A later bug's project holds the fixes of earlier ones, so give each to a model that has seen none of the others.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import yaml

import autoresearch_nb as ar
from autoresearch_nb.engine.folders import run_folders
from autoresearch_nb.project import git
from autoresearch_nb.project.parsing import read
from autoresearch_nb.workflows._shared.lookup import enclosing


def prepare(bug: dict[str, Any], clone: Path, folder: Path) -> None:
    project, before = folder / "project", git.commit_of(clone, f"{bug['fix']}^")
    project.mkdir(parents=True)
    git.run(project, "init", "-q", "-b", "main")
    git.run(project, "fetch", "-q", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", clone, before)
    git.run(project, "reset", "-q", "--hard", before)
    for command in (["venv", "-q", "-p", sys.executable], ["pip", "install", "-q", "-p", ".venv", *bug["needs"]]):
        subprocess.run(["uv", *command], cwd=project, check=True)
    (next(project.glob(".venv/lib/*/site-packages")) / "project.pth").write_text(f"{project}\n")
    (folder / "symptom.txt").write_text(f"{bug['symptom']}\n")
    # The tests must tell the bug from its fix here, or the score would mean nothing.
    assert not tests_pass(bug, clone, project, project, before)
    assert tests_pass(bug, clone, project, clone, bug["fix"])


def tests_pass(bug: dict[str, Any], clone: Path, project: Path, source: Path, commit: str) -> bool:
    """The tests of the real fix, on a commit of the repository at `source`."""
    with tempfile.TemporaryDirectory() as copy:
        for archive in (git.run(source, "archive", commit), git.run(clone, "archive", bug["fix"], *bug["tests"])):
            subprocess.run(["tar", "x"], input=archive, cwd=copy, check=True)
        command = [f"{project}/.venv/bin/python", "-m", "pytest", "-q", *bug["tests"]]
        environment = os.environ | {"PYTHONPATH": copy}
        return subprocess.run(command, cwd=copy, env=environment, capture_output=True, check=False).returncode == 0


def function_at(project: Path, location: str) -> str:
    path, _, line = location.partition(":")
    found = enclosing(read(project, path).definitions, int(line or 0))
    return f"{path}:{found.full_name if found else ''}"


def score(bug: dict[str, Any], clone: Path, folder: Path) -> dict[str, Any]:
    project = folder / "project"
    if (newest := next(run_folders(project / "debug"), None)) is None:
        sys.exit(f"{project} has no debug run.")
    stage = ar.load(newest)
    findings = stage.ledgers["findings"]
    named = [function_at(project, location) for location in findings.location[findings.status == "confirmed"]]
    while stage.workflow != "loop" and stage.next:
        stage = stage.next
    assert stage.path is not None
    branch = json.loads((stage.path / "handoff.json").read_text(encoding="utf-8")).get("branch", "")
    commit = git.commit_of(project, branch)
    return {
        "confirmed_at": named,
        "found_the_cause": any(name in bug["at_fault"] for name in named),
        "mended": bool(commit) and tests_pass(bug, clone, project, project, commit),
    }


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.past_bugs", description=__doc__)
    parser.add_argument("action", choices=["prepare", "score"])
    bugs = yaml.safe_load((Path(__file__).with_name("data") / "past-bugs.yml").read_text(encoding="utf-8"))
    parser.add_argument("n", metavar="N", type=int, choices=range(1, len(bugs) + 1))
    parser.add_argument("clone", metavar="CLONE", type=Path)
    parser.add_argument("folder", metavar="FOLDER", type=Path)
    given = parser.parse_args()
    arguments = bugs[given.n - 1], given.clone.resolve(), given.folder.resolve()
    if given.action == "prepare":
        prepare(*arguments)
    else:
        print(json.dumps(score(*arguments)))


if __name__ == "__main__":
    main()
