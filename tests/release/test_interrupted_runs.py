"""Runs that release 0.1.0 left waiting, or died in, go on in this one. Never remake the archives to suit the code."""

import json
import os
import tarfile
from pathlib import Path

import pytest
from interrupt import STORED, shown

import autoresearch_nb as ar
from benchmarks.scenarios import SCENARIOS, git, journals, run_folder

ARCHIVES = Path(__file__).with_name("interrupted-0.1.0")
EXPECTED = json.loads((ARCHIVES / "expected.json").read_text(encoding="utf-8"))


@pytest.fixture
def unpack(tmp_path, monkeypatch, rules_only):
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)

    def unpacked(name):
        with tarfile.open(ARCHIVES / f"{name}.tar.xz") as archive:
            archive.extractall(tmp_path / "shop", filter="data")
        return tmp_path / "shop"

    return unpacked


def test_each_workflow_and_a_chain_is_stored_both_ways():
    released = ("probe", "plan", "loop", "converge", "research", "blueprint", "chain")
    for how in ("waiting", "killed"):
        assert {name.removeprefix("manual-") for name in EXPECTED} >= {f"{name}-{how}" for name in released}


def promised(ended, opened):
    """Research and a blueprint that had no results yet get today's, and so does the review of that blueprint."""
    stages = ["research", "blueprint", "converge"] if "blueprint" in ended else ["research"]
    anew = [name for name in stages if name in ended and not opened.get(name, {}).get("figures")]
    return ended | {
        name: ended[name] | {"figures": set(ended[name]["figures"]), "rows": set(ended[name]["rows"])} for name in anew
    }


@pytest.mark.parametrize("name", EXPECTED)
def test_it_opens_resumes_and_ends_as_it_did_in_its_own_release(name, unpack):
    project = unpack(name)
    stored = {path: path.read_bytes() for path in journals(project)}
    assert shown(project) == EXPECTED[name]["opened"]
    if probe := next((run for run in map(ar.load, stored) if run.workflow == "probe"), None):
        questions, statements = probe.ledgers["questions-asked"], set(probe.ledgers["constraints"].atom)
    last = STORED[name.rpartition("-")[0]].play(project)
    assert last.status.finished, last.reason
    assert all(path.read_bytes().startswith(was) for path, was in stored.items())
    ended, expected = shown(project), EXPECTED[name]["ended"]
    # The probe asks other questions than it did, so what follows its recorded rounds differs too.
    if probe:
        assert {key: run["status"] for key, run in ended.items()} == {
            key: run["status"] for key, run in expected.items()
        }
        asked, answers = (ar.load(probe.path).ledgers["questions-asked"][key] for key in ("question", "answer"))
        assert list(asked[: len(questions)]) == list(questions.question)
        assert all(was in ("", now) for was, now in zip(questions.answer, answers, strict=False))
        assert statements <= set(ar.load(probe.path).ledgers["constraints"].atom)
    else:
        opened = EXPECTED[name]["opened"]
        assert promised(ended, opened) == promised(expected, opened)
    for run in map(ar.load, stored):
        difference = run.reproduce().difference
        if run.workflow == "blueprint":  # its journal holds prose that rules wrote, and write no longer
            assert "the rules have changed since" in difference
        else:
            assert "made by another version" in difference if run.workflow == "probe" else difference is None


def test_a_killed_loop_ends_with_its_best_code_on_its_branch(unpack):
    project = unpack("loop-killed")
    run = SCENARIOS["loop"].play(project)
    branch = json.loads((run.path / "handoff.json").read_text(encoding="utf-8"))["branch"]
    assert git(project, "log", "--format=%b", f"main..{branch}").split("\n\n")[:-1] == [
        "value: 6 -> 5 (attempt 4)",
        "value: 8 -> 6 (attempt 3)",
        "value: 10 -> 8 (attempt 1)",
    ]


@pytest.mark.parametrize(("added", "status"), [("", "NEEDS_ANSWERS"), ("without: [link]\n", "ERROR")])
def test_only_the_users_own_edit_changes_a_checklist_across_the_upgrade(added, status, unpack):
    project = unpack("checklist-waiting")
    run = ar.load(run_folder(project))
    (project / "rules.yml").write_text(f"extends: general\n{added}")
    run.answer({run.questions[0].id: "Edited"})
    assert (run.status, "The review has changed" in run.reason) == (status, bool(added))


def test_a_half_done_batch_does_only_the_rest(unpack):
    project = unpack("batch-killed")
    results = ar.batch(project / "squares.ipynb", {"n": [1, 2, 3, 4]}, out=project / "out", progress=False)
    assert results[["status", "square", "reused"]].to_numpy().tolist() == [
        ["COMPLETE", 1, True],
        ["COMPLETE", 4, True],
        ["COMPLETE", 9, False],
        ["COMPLETE", 16, False],
    ]
