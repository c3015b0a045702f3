"""A run goes with its project."""

import json
import shutil
from pathlib import Path

import pytest

import autoresearch_nb as ar
from autoresearch_nb.engine.relocation import translation


def copied(run, project, to):
    shutil.copytree(project, to)
    return ar.load(to / run.path.relative_to(project))


def test_a_probe_goes_on_in_a_project_that_was_renamed_twice(start, shop):
    place = start().answer({"r1q3": "Payloads are at most 1 MB"}).path.relative_to(shop)
    second = shop.rename(shop.with_name('a "second" näme'))
    ar.load(second / place).answer({"r2q1": "We keep failures for 30 days."})
    third = second.rename(shop.with_name("third"))
    run = ar.load(third / place).finish()
    assert (run.status, run.figures["constraints"]) == ("BOUNDED", 2)
    assert (run.reproduce().identical, run.reproduce().changed_inputs) == (True, [])


def test_a_copy_s_run_changes_the_copy(project, rules_only, tmp_path):
    broken = "# Guide\n\n[Setup](#set-up)\n\n## Setup\n\nRun.\n"
    project.write({"docs/guide.md": broken})
    run = ar.converge(project.path / "docs", repo=project.path)
    mended = (project.path / "docs/guide.md").read_text()
    copied(run, project.path, tmp_path / "copy").undo()
    assert mended != broken
    assert [(folder / "docs/guide.md").read_text() for folder in (project.path, tmp_path / "copy")] == [mended, broken]


@pytest.mark.parametrize("part", [".", "part"])
def test_a_copy_s_loop_commits_to_the_copy(project, tmp_path, part):
    proposer = "def propose(attempt):\n    (attempt / 'value.txt').write_text(str(10 - attempt.iteration))\n"
    project.write({f"{part}/value.txt": "10\n", f"{part}/tries.py": proposer}, commit=True)
    run = ar.loop(**project.config(repo=project.path / part, proposer="tries.py:propose", iterations=1))
    before = project.git("log", "--all", "--format=%H")
    again = copied(run, project.path, tmp_path / "copy").reopen()
    assert (again.status, again.figures["best"]) == ("BOUNDED", 8)
    assert project.git("log", "--all", "--format=%H") == before
    assert len(project.git("-C", tmp_path / "copy", "log", "--all", "--format=%H").split()) == len(before.split()) + 1


def test_a_chain_finds_its_next_stage_after_a_move(start, shop, tmp_path):
    run = start(chain="research").answer({"r1q3": "Payloads are at most 1 MB"}).finish()
    following = copied(run, shop, tmp_path / "copy").next
    assert following.path == tmp_path / "copy" / run.next.path.relative_to(shop)


def test_a_run_that_was_put_away_keeps_its_project_and_says_when_that_is_gone(start, shop, tmp_path):
    run = start().answer({"r1q3": "Payloads are at most 1 MB"})
    kept = shutil.copytree(run.path, tmp_path / "archive" / run.path.relative_to(shop))
    assert ar.load(kept).answer({"r2q1": "We keep failures for 30 days."}).figures["constraints"] == 2
    shutil.rmtree(shop)
    before = (kept / "journal.jsonl").read_bytes()
    with pytest.raises(ar.InputError, match=f"without its project, .*put the run at probe/{kept.name} in"):
        ar.load(kept).resume()
    assert (kept / "journal.jsonl").read_bytes() == before


def test_only_paths_in_the_project_are_translated():
    texts = ["/a/shop", "/a/shop/x.py", "/a/shopping", "/a/brief.md", "see /a/shop/x.py", 'say "/a/shop"', "/a"]
    line = translation(Path("/a/shop"), Path("/b/shop"))(json.dumps(texts).encode())
    assert json.loads(line) == ["/b/shop", "/b/shop/x.py", *texts[2:-1], "/b"]
