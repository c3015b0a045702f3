import json
import re
from pathlib import Path

import pytest
import yaml

import autoresearch_nb as ar
from autoresearch_nb._util import limits
from autoresearch_nb._util.safe_load import load_json, load_yaml
from autoresearch_nb.compute import processes
from autoresearch_nb.offline.grammar import sentences
from benchmarks.limits import EXCESSES


@pytest.mark.parametrize("name", EXCESSES)
def test_input_past_a_limit_is_refused_in_one_short_line(name, tmp_path, rules_only):
    with pytest.raises(ar.InputError, match=EXCESSES[name].message) as refusal:
        EXCESSES[name].give(tmp_path)
    assert len(str(refusal.value).replace(str(tmp_path), "")) < 200
    assert "\n" not in str(refusal.value)


@pytest.mark.parametrize("load", [load_yaml, load_json])
def test_nesting_is_taken_up_to_the_limit(load):
    deepest = "[" * limits.DEPTH + "]" * limits.DEPTH
    assert json.dumps(load(deepest, "file")) == deepest
    with pytest.raises(ar.InputError, match="nested"):
        load(f"[{deepest}]", "file")


def test_aliases_work_and_count_towards_the_depth():
    assert load_yaml("a: &x [no, 010]\nb: *x", "file") == {"a": ["no", "010"], "b": ["no", "010"]}
    chain = "a0: &a0 []\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(limits.DEPTH))
    with pytest.raises(ar.InputError, match="line 100: it is nested"):
        load_yaml(chain, "file")


def test_bad_syntax_is_left_to_the_caller():
    with pytest.raises(yaml.YAMLError):
        load_yaml("a: [1", "file")


def test_a_refused_answer_leaves_the_round_open(start):
    run = start()
    asked = run.questions
    with pytest.raises(ar.InputError, match="Shorten it"):
        run.answer({"r1q1": "x" * (limits.ANSWER_CHARACTERS + 1)})
    assert ar.load(run.path).questions == asked


@pytest.mark.parametrize("unit", ["word, ", "x"])
def test_a_sentence_with_no_end_is_read_in_parts_and_loses_nothing(unit):
    parts = sentences(unit * 5001)
    assert max(map(len, parts)) <= limits.SENTENCE_CHARACTERS
    assert "".join(parts).replace(" ", "") == unit.strip() * 5001


def test_a_list_on_one_line_is_read_whole(tmp_path):
    (tmp_path / "log.jsonl").write_text(json.dumps([{"metric": n + 0.5, "status": "keep"} for n in range(20_000)]))
    assert len(ar.read_results(tmp_path / "log.jsonl").frame) == 20_000


# It prints some 3 MB a second, so that a test that fails cannot fill the disk.
CHATTER = "while true; do head -c 30000 /dev/zero | tr '\\0' x; sleep 0.01; done"


@pytest.mark.parametrize("stream", ["", ">&2"])
def test_a_command_that_prints_without_end_is_ended(monkeypatch, stream):
    monkeypatch.setattr(limits, "OUTPUT_BYTES", limits.MB)
    outcome = processes.run(f"{CHATTER} {stream}", timeout=60)
    assert (outcome.code, outcome.stderr) == (137, "It was ended for printing more than 1 MB. Make it quieter.")


def test_a_loop_goes_on_after_an_attempt_that_floods(project, monkeypatch):
    monkeypatch.setattr(limits, "OUTPUT_BYTES", limits.MB)
    run = project.loop(3, 8, verify=f"if grep -q 3 value.txt; then {CHATTER}; fi; cat value.txt", timeout=60)
    results = run.ledgers["results"]
    assert (results.status.iloc[-1], "crash" in set(results.status)) == ("keep", True)
    assert "printing more than 1 MB" in (run.path / "journal.jsonl").read_text()


def test_a_row_that_prints_without_end_fails_alone(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "NOTEBOOK_BYTES", limits.MB)
    monkeypatch.setattr(limits, "OUTPUT_BYTES", 2 * limits.MB)
    code = """
import time
from IPython.display import clear_output
for _ in range(40 if how == "clears" else 3000):
    if how == "logs":
        get_ipython().kernel.log.error("x" * 100_000)
    else:
        print("x" * 100_000, flush=True)
    if how == "clears":
        clear_output(wait=True)
    time.sleep(0.01)
"""
    cells = [
        {"cell_type": "code", "source": source, "metadata": {"tags": tags}}
        for source, tags in (('how = ""', ["parameters"]), (code, []))
    ]
    (tmp_path / "n.ipynb").write_text(json.dumps({"nbformat": 4, "nbformat_minor": 4, "metadata": {}, "cells": cells}))
    batch = ar.batch(tmp_path / "n.ipynb", {"how": ["prints", "logs", "clears"]}, out=tmp_path / "out")
    assert list(batch.status) == ["ERROR", "ERROR", "COMPLETE"]
    assert [error.partition(" in ")[0] for error in batch.error[:2]] == [
        "The output passed 1 MB",
        "The output passed 2 MB",
    ]


def test_a_huge_change_is_rejected_and_never_stored(project, monkeypatch):
    monkeypatch.setattr(limits, "CHANGE_BYTES", limits.MB)
    huge = {"value.txt": "3\n", "value-dump.txt": "x" * 2 * limits.MB}
    run = project.loop(huge, 8, scope="value*")
    results = run.ledgers["results"]
    assert list(results.status[1:]) == ["rejected", "keep"]
    assert results.reason[1] == "its files hold over 1 MB; the largest is value-dump.txt"
    sizes = project.git("cat-file", "--batch-all-objects", "--batch-check=%(objectsize)").split()
    assert max(map(int, sizes)) < limits.MB


@pytest.mark.parametrize("ignored", ["", "model.bin\n"])
def test_a_huge_checkpoint_that_is_left_from_trying_verify_is_no_part_of_the_change(project, monkeypatch, ignored):
    monkeypatch.setattr(limits, "CHANGE_BYTES", limits.MB)
    project.write({".gitignore": ignored}, commit=True)
    run = project.loop({"value.txt": "3\n", "model.bin": "x" * 2 * limits.MB}, verify="echo >model.bin; cat value.txt")
    assert run.figures["kept"] == 1


# The row of the manual's tables that states each limit, and its unit there.
STATED = {
    "FILE_BYTES": ("A file of answers", "MB"),
    "DOCUMENT_BYTES": ("A document for", "MB"),
    "LOG_BYTES": ("A log", "MB"),
    "NOTEBOOK_BYTES": ("A notebook for", "MB"),
    "OUTPUT_BYTES": ("What a row of a batch prints", "MB in its kernel"),
    "CHANGE_BYTES": ("The files that a loop", "MB"),
    "ANSWER_CHARACTERS": ("An answer", "characters"),
    "SENTENCE_CHARACTERS": ("A sentence", "characters"),
    "BRIEF_CHARACTERS": ("A brief", "characters"),
    "STATEMENT_CHARACTERS": ("A statement", "characters"),
    "COMMAND_CHARACTERS": ("A command", "characters"),
    "COMMAND_PROGRAMS": ("A command", "programs"),
    "DOCUMENTS": ("All of its documents", "files"),
    "ALL_DOCUMENTS_BYTES": ("All of its documents", "MB"),
    "DOCUMENT_LINES": ("A document for", "lines"),
    "MARKDOWN_DEPTH": ("A document for", "deep"),
    "CHECKLIST_RULES": ("Its review", "rules"),
    "SKILL_CHARACTERS": ("Its review", "characters"),
    "YAML_CHARACTERS": ("YAML", "characters"),
    "YAML_VALUES": ("YAML", "values"),
    "DEPTH": ("Nesting", "levels"),
    "COLUMNS": ("A log", "columns"),
    "CELLS": ("A log", "cells"),
    "TABLE_ROWS": ("A table other", "rows"),
    "TABLE_CELLS": ("A table other", "cells"),
}


def test_the_manual_states_each_limit():
    page = (Path(__file__).parents[2] / "docs/limits.md").read_text("utf-8")

    def stated(row, unit):
        number, million = re.search(rf"(?m)^\| {row}[^|]*\|[^|]*?([\d,]+)( million)? {unit}", page).groups()
        return int(number.replace(",", "")) * (limits.MB if million or unit.startswith("MB") else 1)

    own = {name: value for name, value in vars(limits).items() if name.isupper() and name != "MB"}
    assert {name: stated(*place) for name, place in STATED.items()} == own
