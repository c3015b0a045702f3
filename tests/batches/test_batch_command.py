"""The command, and how a batch takes being stopped."""

import csv
import json
import os
import signal
import subprocess
from pathlib import Path
from unittest.mock import Mock

import psutil
import pytest

import autoresearch_nb as ar
from autoresearch_nb.batches.options import BatchOptions
from autoresearch_nb.frontends.cli import run_command

COMMAND = ("-m", "autoresearch_nb", "batch")


def statuses(folder="out"):
    with Path(folder, "results.tsv").open(encoding="utf-8", newline="") as file:
        return [row["status"] for row in csv.DictReader(file, delimiter="\t")]


def test_exit_codes_and_json(notebook, capsys):
    path = str(notebook("n = 1\nscale = 1\ncode = ''", "print(f'METRIC share={scale / n} seen={code!r} gap=nan')"))
    Path("rows.csv").write_text("id,n\nA,4\nB,0\n")
    arguments = ["batch", path, "rows.csv", "--label", "id", "--set", "scale=2", "--set", "code=010"]
    assert run_command([*arguments, "--json", "--timeout", "10m"]) == 4
    printed = capsys.readouterr()
    result = json.loads(printed.out)
    assert (result["workflow"], result["status"]) == ("batch", "ERROR")
    assert result["path"] == str(Path("batch/analysis-rows").resolve())
    found = [[row[name] for name in ("id", "status", "share", "seen", "gap")] for row in result["rows"]]
    assert found == [["A", "COMPLETE", 0.5, "'010'", None], ["B", "ERROR", None, None, None]]
    assert "/2] ERROR id=B, n=0: ZeroDivisionError" in printed.err

    Path("rows.csv").write_text("id,n\nA,4\n")
    assert run_command(arguments) == 0
    assert capsys.readouterr().out.startswith("1 row (all from an earlier call): 1 COMPLETE.\nResults: ")

    assert run_command([*arguments, "--set", "scale"]) == 2
    assert capsys.readouterr().err == "autoresearch-nb: --set scale has no value. Write it as --set NAME=VALUE.\n"


def test_every_option_has_a_flag(command, monkeypatch):
    run_batch = Mock(side_effect=KeyboardInterrupt)
    monkeypatch.setattr("autoresearch_nb.frontends.cli.batch.run_batch", run_batch)
    flags = (
        "--jobs 3 --scheduler here --kernel ir --common a=1 --repo shop --labels id --out o --cwd c --timeout 2m "
        "--inputs x y --force --hide-code --no-fork --no-progress"
    )
    for given in ("", flags):
        assert command("batch", "a.ipynb", "rows.csv", *given.split())[0] == 1
    defaults, options = (call.args[2] for call in run_batch.call_args_list)
    assert defaults == BatchOptions()
    assert dict(options) == {
        "jobs": 3,
        "scheduler": "here",
        "kernel": "ir",
        "common": {"a": "1", "repo": "shop"},
        "labels": ["id"],
        "out": Path("o"),
        "cwd": Path("c"),
        "timeout": 120,
        "inputs": [Path("x"), Path("y")],
        "force": True,
        "hide_code": True,
        "fork": False,
        "progress": False,
    }


def test_ctrl_c_leaves_true_statuses_and_the_next_call_does_the_rest(lingering, processes):
    Path("rows.tsv").write_text("n\n0\n1\n2\n")
    command = processes.start(
        *(*COMMAND, lingering, "rows.tsv", "--jobs=1", "--out=out"), stdout=subprocess.PIPE, start_new_session=True
    )
    pids = processes.family_in("pids-1")
    with pytest.raises(ar.InputError, match="Another batch is running"):
        ar.batch(lingering, "rows.tsv", out="out")
    for _ in range(2):  # to the whole group, as a terminal sends it, and twice, as people do
        os.killpg(command.pid, signal.SIGINT)
    assert command.communicate()[0].startswith("3 rows: 1 COMPLETE, 1 USER_INTERRUPT, 1 PENDING.")
    assert command.returncode == 1
    assert statuses() == ["COMPLETE", "USER_INTERRUPT", "PENDING"]
    processes.until(lambda: all(map(processes.is_gone, pids)))
    Path("go").touch()
    results = ar.batch(lingering, "rows.tsv", out="out")
    assert results[["double", "reused"]].values.tolist() == [[0, True], [2, False], [4, False]]


@pytest.mark.parametrize(
    ("number", "fork", "left"),
    [(signal.SIGTERM, True, "USER_INTERRUPT"), (signal.SIGKILL, True, "PENDING"), (signal.SIGKILL, False, "PENDING")],
)
@pytest.mark.slow
def test_no_kernel_outlives_a_script_that_is_ended(lingering, processes, number, fork, left):
    # With no __main__ guard, which multiprocessing would need.
    Path("script.py").write_text(
        f"import autoresearch_nb as ar\nar.batch({lingering.name!r}, [{{'n': 1}}], out='out', fork={fork})"
    )
    script = processes.start("script.py")
    pids = processes.family_in("pids-1")
    processes.until(Path("out/results.tsv").exists)
    pids += [child.pid for child in psutil.Process(script.pid).children(recursive=True)]
    script.send_signal(number)
    assert script.wait() == -number
    assert statuses() == [left]
    processes.until(lambda: all(map(processes.is_gone, pids)))


@pytest.mark.slow
def test_the_slow_grammar_is_loaded_only_when_it_is_used(notebook, processes):
    script = (
        f"import sys, autoresearch_nb as ar; ar.batch({notebook('n = 0').name!r}, [{{}}]); import jsonschema\n"
        "print('rfc3987_syntax' in sys.modules)\n"
        "print([jsonschema.FormatChecker().conforms(text, 'iri') for text in ('urn:a:b', 'no iri')])"
    )
    assert processes.start("-c", script, stdout=subprocess.PIPE).communicate()[0] == "False\n[True, False]\n"
