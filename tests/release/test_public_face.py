"""Programs written against a release keep working: a word may be added to public-face.txt, and none removed."""

import dataclasses
import inspect
import re
from pathlib import Path

import nbformat
import pytest

import autoresearch_nb as ar
from autoresearch_nb._util.notebooks import bundled_notebooks
from autoresearch_nb.registry import WORKFLOWS
from autoresearch_nb.workflows import workflow_named
from autoresearch_nb.workflows.loop.function_proposer import Attempt

PINNED = Path(__file__).with_name("public-face.txt")
ROOT = Path(__file__).parents[2]
LOGS = ROOT / "examples/logs"


def arguments(function):
    """A position is part of the promise only for those that can be given without their name."""
    given = [one for one in inspect.signature(function).parameters.values() if one.name != "self"]
    return {
        f"{place}:{one.name}" if one.kind is one.POSITIONAL_OR_KEYWORD else one.name
        for place, one in enumerate(given)
        if one.kind is not one.VAR_KEYWORD
    }


def members(thing):
    fields = [field.name for field in dataclasses.fields(thing)] if dataclasses.is_dataclass(thing) else []
    return {name for name in [*dir(thing), *fields] if not name.startswith("_")}


def documented(thing):
    """Of a log's members, those that the manual names are public."""
    code = " ".join(re.findall(r"`([^`\n]+)`", (ROOT / "docs/trajectories.md").read_text(encoding="utf-8")))
    return members(thing) & set(re.findall(r"\w+", code))


@pytest.fixture
def face(command, start, monkeypatch):
    monkeypatch.setenv("COLUMNS", "200")
    found = {"ar": set(ar.__all__), "Status": {f"{status}={status.exit_code}" for status in ar.Status}}
    for name in ar.__all__:
        if inspect.isfunction(function := getattr(ar, name)):
            found[f"ar.{name}()"] = arguments(function)
    for name in WORKFLOWS:
        options = workflow_named(name).options.model_fields
        found[f"{name} options"] = {key for key, field in options.items() if field.description}
    found["Run"] = members(ar.Run)
    for name, method in inspect.getmembers(ar.Run, inspect.isfunction):
        if not name.startswith("_") and arguments(method):
            found[f"Run.{name}()"] = arguments(method)
    run = start()
    found["a question"] = set(type(run.questions[0]).model_fields)
    found["a reproduction"] = members(run.reproduce())
    found["an attempt"] = members(Attempt)
    found["a log"] = documented(ar.read_results(LOGS / "monday-results.tsv"))
    found["a comparison"] = documented(ar.compare(LOGS / "*.tsv"))
    found["commands"] = set(re.findall(r"(?m)^│ ([a-z][a-z-]*) ", command("--help")[1]))
    for name in found["commands"]:
        found[f"{name} flags"] = set(re.findall(r"(?m)^│[ *A-Z_-]*? (--[a-z-]+)", command(name, "--help")[1]))
    for path in bundled_notebooks():
        (cell,) = (cell for cell in nbformat.read(path, 4).cells if "parameters" in cell.metadata.get("tags", []))
        found[path.name] = set(re.findall(r"(?m)^(\w+) =", cell.source))
    return {subject: words for subject, words in found.items() if words}


def test_the_public_face_is_the_pinned_one(face):
    lines = (line.partition(": ") for line in PINNED.read_text(encoding="utf-8").splitlines())
    pinned = {(subject, word) for subject, _, words in lines for word in words.split()}
    current = {(subject, word) for subject, words in face.items() for word in words}
    assert sorted(pinned - current) == [], "These were promised."
    assert sorted(current - pinned) == [], f"Make these private, or promise them in {PINNED.name}."
