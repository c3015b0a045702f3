"""What release 0.1.0 stored opens whole in every later one. Never change format-1/ or format-1.json to suit the code."""

import json
import shutil
from pathlib import Path

import pytest

import autoresearch_nb as ar
from autoresearch_nb.registry import WORKFLOWS

STORED = Path(__file__).with_name("format-1")
EXPECTED = json.loads(STORED.with_suffix(".json").read_text(encoding="utf-8"))


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_every_workflow_has_a_stored_run():
    assert {ar.load(STORED / name).workflow for name in EXPECTED} == set(WORKFLOWS)


@pytest.mark.parametrize("name", EXPECTED)
def test_a_stored_run_opens_whole_without_its_project(name, tmp_path, command):
    folder, expected = shutil.copytree(STORED / name, tmp_path / "run"), EXPECTED[name]
    before, run = contents(folder), ar.load(folder)
    assert (run.status, [question.id for question in run.questions]) == (expected["status"], expected["questions"])
    assert {key: run.figures[key] for key in expected["figures"]} == pytest.approx(expected["figures"])
    for title, table in expected["ledgers"].items():
        assert json.loads(run.ledgers[title][table["columns"]].to_json(orient="values")) == table["data"]
    assert expected["status"] in run._repr_html_()
    code, printed, _ = command("show", folder, "--json")
    assert (code, json.loads(printed)["status"]) == (0, expected["status"])
    assert run.plot().axes or run.workflow == "plan"
    assert contents(folder) == before


def test_a_stored_run_goes_on(shop, rules_only):
    run = ar.load(shutil.copytree(STORED / "probe/waiting", shop / "probe/waiting"))
    run.answer({run.questions[0].id: "We keep failures for 30 days."}).finish()
    spec = (run.path / "probe-spec.md").read_text(encoding="utf-8")
    assert run.status == "BOUNDED"
    assert "Payloads are at most 1 MB" in spec
    assert "We keep failures for 30 days" in spec


@pytest.mark.parametrize("verb", ["show", "resume", "stop", "reproduce"])
def test_a_newer_format_is_refused_and_left_as_it_is(verb, tmp_path, command):
    folder = shutil.copytree(STORED / "loop/finished", tmp_path / "run")
    journal = folder / "journal.jsonl"
    journal.write_bytes(journal.read_bytes().replace(b'"format": 1', b'"format": 2', 1) + b"in a new notation\n")
    before = contents(folder)
    code, _, said = command(verb, folder)
    assert code == 2
    assert "has format 2, and this release reads 1. Upgrade" in " ".join(said.split())
    assert contents(folder) == before
