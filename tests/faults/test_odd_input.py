"""Input and surroundings that are within the limits, and strange."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import autoresearch_nb as ar
from autoresearch_nb._util import limits
from autoresearch_nb.engine.output_files import MANIFEST
from benchmarks import shapes, stress

TOPIC = "Retry failed webhook deliveries for 東京"


@pytest.fixture(scope="module")
def call():
    with stress.workbench(mount=False) as calling:
        yield calling


@pytest.mark.parametrize("reader", shapes.READERS)
def test_awkward_text_is_read_to_its_end(call, reader):
    """A pattern that tries each start of such a run takes minutes, and the workbench then ends it with an error."""
    texts = {shape: shapes.shaped(shapes.UNITS[shape]) for shape in ("one word", "spaces", "line ends")}
    assert call(shapes.costs, reader, texts).keys() == texts.keys()


TAKE_A_PATH = {
    "load": lambda path, shop: ar.load(path),
    "log": lambda path, shop: ar.read_results(path),
    "config": lambda path, shop: ar.loop(path, repo=shop),
    "repo": lambda path, shop: ar.probe(TOPIC, repo=path),
    "answers": lambda path, shop: ar.probe(TOPIC, repo=shop, answers=path),
    "brief": lambda path, shop: ar.probe(TOPIC, repo=shop, brief=Path(path)),
    "search": lambda path, shop: ar.relevant_files(TOPIC, path),
    "notebook": lambda path, shop: ar.batch(path, [{}]),
    "table": lambda path, shop: ar.batch("probe", path),
}


@pytest.mark.parametrize("use", TAKE_A_PATH)
@pytest.mark.parametrize("path", ["x" * 50_000, "a\0b", "~$book.csv", "ring"], ids=["long", "zero", "tilde", "ring"])
def test_a_path_that_cannot_be_used_is_refused_in_one_short_line(shop, rules_only, monkeypatch, use, path):
    monkeypatch.chdir(shop)
    Path("ring").symlink_to("ring")
    with pytest.raises(ar.InputError, match=r"xxx|a\\x00b|~\$book|ring") as refusal:
        TAKE_A_PATH[use](path, shop)
    assert len(str(refusal.value)) < 700


def test_a_message_that_quotes_a_huge_input_keeps_its_cause_and_its_mend(start):
    with pytest.raises(ar.InputError, match=r"^scope: 'x{1,300} … x{1,300}' matches no file .* such as"):
        start(scope="x" * 50_000)


def test_half_a_character_is_replaced(start):
    run = start("Retry failed webhook deliveries in the caf\udce9").answer({"r1q1": "At most 5 attempts \ud83d"})
    assert "deliveries in the caf\ufffd" in str(run)
    assert "At most 5 attempts \ufffd" in (run.path / "questions-asked.tsv").read_text("utf-8")


def test_a_current_folder_that_is_gone_is_named(tmp_path, monkeypatch):
    (tmp_path / "gone").mkdir()
    monkeypatch.chdir(tmp_path / "gone")
    (tmp_path / "gone").rmdir()
    with pytest.raises(ar.InputError, match="The current folder is gone"):
        ar.probe(TOPIC)


def test_a_search_passes_over_pipes_and_folders_past_the_depth(tmp_path):
    os.mkfifo(tmp_path / ".gitignore")
    deepest = tmp_path.joinpath(*"a" * limits.DEPTH)
    (deepest / "b").mkdir(parents=True)
    for folder in (deepest, deepest / "b"):
        (folder / "retry.py").write_text("retries = 3\n")
    code = "import autoresearch_nb as ar; print(*ar.relevant_files('retry').path)"
    found = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, capture_output=True, timeout=60, check=True)
    assert found.stdout.decode().split() == ["a/" * limits.DEPTH + "retry.py"]


@pytest.mark.parametrize("text", ["[]", '{"report.html": 1}', "{"])
def test_a_damaged_list_of_the_files_loses_none_of_them(start, text):
    run = start()
    before = (run.path / "report.html").read_bytes()
    (run.path / MANIFEST).write_text(text)
    assert run.answer({"r1q1": "At most 5 attempts."}).status == "NEEDS_ANSWERS"
    assert (run.path / "report.html").read_bytes() == before


def probe_at_the_prompt(shop, **streams):
    command = [sys.executable, "-m", "autoresearch_nb", "probe", TOPIC, "--mode", "autonomous", "--out", "run"]
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | streams
    done = subprocess.run(command, cwd=shop, timeout=120, check=False, **streams)
    assert ar.load(shop / "run").status.finished
    return done


def test_a_run_goes_on_when_its_reader_has_left(shop, rules_only):
    reading, writing = os.pipe()
    os.close(reading)
    with os.fdopen(writing, "wb") as pipe:
        assert probe_at_the_prompt(shop, stdout=pipe, stderr=pipe).returncode == 0


def test_a_result_that_cannot_be_printed_is_an_error_and_the_run_is_kept(shop, rules_only):
    with (shop / "README.md").open("rb") as unwritable:
        done = probe_at_the_prompt(shop, stdout=unwritable)
    assert done.returncode == 4
    assert done.stderr.splitlines()[-1].startswith(b"autoresearch-nb: Cannot print the result: ")


def test_letters_that_the_terminal_lacks_are_escaped(shop, rules_only):
    done = probe_at_the_prompt(shop, env=os.environ | {"PYTHONIOENCODING": "ascii"})
    assert (done.returncode, rb"deliveries for \u6771\u4eac" in done.stdout) == (0, True)


def test_a_description_that_git_cannot_hold_is_mended(project):
    def change(attempt):
        (attempt / "value.txt").write_text("5\n")
        return "five\0 it is"

    assert project.loop(change).figures["kept"] == 1
    assert "experiment: five it is" in project.git("log", "--all", "--format=%s")
