"""Nothing is lost."""

import codecs
import signal
import subprocess
import sys

import pytest

import autoresearch_nb as ar
from autoresearch_nb._util.disk import digest
from autoresearch_nb.workflows._shared.docs.files import Files
from autoresearch_nb.workflows._shared.docs.records import Patch
from autoresearch_nb.workflows._shared.findings import Edit

TEXT = "# Café  \n\n| a | b |\n{}| 1\t| 2 |\n\n```\n##Code\n```\n\n##{}Next"
KILLED = """
import os, signal, sys
import autoresearch_nb as ar
from autoresearch_nb.workflows._shared.docs.files import Files
write = Files._write
def write_one(*given):
    write(*given)
    os.kill(os.getpid(), signal.SIGKILL)
Files._write = write_one
ar.converge(".", repo=sys.argv[1], out=sys.argv[2])
"""


@pytest.mark.parametrize(
    ("mark", "codec", "newline"),
    [
        (b"", "utf-8", "\r\n"),
        (b"", "utf-8", "\r"),
        (b"", "cp1252", "\n"),
        (codecs.BOM_UTF8, "utf-8", "\n"),
        (codecs.BOM_UTF16_LE, "utf-16-le", "\r\n"),
        (codecs.BOM_UTF16_BE, "utf-16-be", "\n"),
    ],
)
def test_a_file_stays_as_it_was_saved(docs, mark, codec, newline):
    wrong, right = (
        mark + TEXT.format(*gaps).replace("\n", newline).encode(codec) for gaps in (("", ""), ("|---|---|\n", " "))
    )
    docs.write({"a.md": wrong})
    (docs.path / "a.md").chmod(0o640)
    run = docs.converge()
    assert (docs.contents(), (docs.path / "a.md").stat().st_mode & 0o777) == ({"a.md": right}, 0o640)
    run.undo()
    assert docs.contents() == {"a.md": wrong}


def test_a_dry_run_shows_the_diff_of_a_real_one(example, command):
    before = example.contents()
    _, out, _ = command("converge", ".", "--repo", example.path, "--dry-run")
    assert "+|---|---|" in out
    dry = example.converge(dry_run=True)
    example.accept(dry)
    assert (dry.status, example.contents()) == ("COMPLETE", before)
    subprocess.run(["git", "apply", dry.path / "changes.diff"], cwd=example.path, check=True)
    assert example.faults() == []


def test_a_whole_run_is_undone_from_another_process(example, command):
    before, run = example.contents(), example.converge()
    example.accept(run)
    assert command("undo", run.path)[0] == 0
    assert (example.contents(), run.reason) == (before, "Undone: 3 files restored.")


def test_undo_leaves_a_file_that_was_edited_since(example):
    before, run = example.contents(), example.accept(example.converge())
    edited = example.replace("design.md", "A worker", "One worker").contents()["design.md"]
    assert "design.md could not be" in run.undo().reason
    assert example.contents() == before | {"design.md": edited}


def test_an_edit_between_review_and_fix_is_kept(docs, monkeypatch):
    apply = Files.apply

    def edit_first(files, patches):
        monkeypatch.setattr(Files, "apply", apply)
        docs.write("Mine.\n\n##Part one\n")
        return apply(files, patches)

    monkeypatch.setattr(Files, "apply", edit_first)
    assert docs.write("##Part one\n").converge().status == "COMPLETE"
    assert docs.text() == "Mine.\n\n## Part one\n"


def test_a_decision_is_applied_to_the_file_as_it_is_by_then(example):
    run = example.converge()
    example.replace("design.md", "# Design\n", "# Design\n\nAdded while it waited.\n")
    assert example.accept(run).status == "COMPLETE"
    assert "Added while it waited." in example.text("design.md")
    assert "at most 5 times" in example.text("design.md")


def test_a_kill_between_two_files_is_recovered(docs, tmp_path):
    before = docs.write({"a.md": "##Part a\n", "b.md": "##Part b\n"}).contents()
    killed = subprocess.run([sys.executable, "-c", KILLED, docs.path, tmp_path / "run"], check=False)
    assert (killed.returncode, docs.text("a.md"), docs.text("b.md")) == (-signal.SIGKILL, "## Part a\n", "##Part b\n")
    run = ar.load(tmp_path / "run").resume()
    assert (run.status, docs.text("a.md"), docs.text("b.md")) == ("COMPLETE", "## Part a\n", "## Part b\n")
    run.undo()
    assert docs.contents() == before


def test_a_link_to_a_document_stays_a_link(docs):
    docs.write({"real/a.md": "##Part a\n"})
    (docs.path / "b.md").symlink_to("real/a.md")
    docs.converge()
    assert ((docs.path / "b.md").is_symlink(), docs.text("real/a.md")) == (True, "## Part a\n")


def test_a_changed_review_stops_the_run_until_it_is_put_back(docs):
    rules = "extends: general\nrules: [{heading: Risks}]\n"
    run = docs.write({"a.md": "##Part a\n", "rules.yml": rules}).converge(review="rules.yml")
    docs.write({"a.md": "## Part a\n\n## Risks\n", "rules.yml": "extends: general\n"})
    run.answer({run.questions[0].id: "Edited"})
    assert (run.status, run.figures["fails"]) == ("ERROR", 1)
    assert "The review has changed" in run.reason
    docs.write({"rules.yml": rules})
    assert run.resume().status == "COMPLETE"


def test_a_review_that_rewrites_itself_is_not_believed(docs):
    review = docs.write("# A\n").script("open(sys.argv[0], 'a').write('# more\\n')\nprint('[]')\n")
    run = docs.converge(review=review)
    assert (run.status, "The review has changed" in run.reason) == ("ERROR", True)


def test_a_run_whose_review_has_changed_can_be_undone(docs):
    run = docs.write({"a.md": "##Part a\n", "rules.yml": "extends: general\nrules: [{heading: Risks}]\n"}).converge(
        review="rules.yml"
    )
    docs.write({"rules.yml": "extends: general\n"})
    assert run.answer({run.questions[0].id: "Edited"}).status == "ERROR"
    run.undo()
    assert docs.text() == "##Part a\n"


@pytest.mark.parametrize("codec", ["shift_jis", "gbk", "euc_kr"])
def test_a_patch_that_release_0_1_0_made_by_counting_bytes_is_applied_and_taken_back(tmp_path, codec):
    words = {
        "shift_jis": "これは注文の仕様書です。",
        "gbk": "请求失败以后最多重试的次数",
        "euc_kr": "실패한 요청을 다시 시도하는 횟수입니다",
    }
    before, after = (f"# A\n\n{words[codec]}\n\n##{space}Stack\n".encode(codec) for space in ("", " "))
    edit = Edit(path="a.md", at=before.index(b"Stack"), old="", new=" ")
    patch = Patch(path="a.md", before=digest(before), after=digest(after), edits=[edit])
    (tmp_path / "a.md").write_bytes(before)
    assert (Files(tmp_path).apply([patch]).left, (tmp_path / "a.md").read_bytes()) == ({}, after)
    assert (Files(tmp_path, [patch]).take_back([patch]).left, (tmp_path / "a.md").read_bytes()) == ({}, before)
