"""Rows in real kernels: what they get, what they give back, and how they end."""

import gzip
import json
import os
import sys
from pathlib import Path

import nbformat
import pandas as pd
import psutil
import pytest

import autoresearch_nb as ar
from autoresearch_nb.compute.notebook_metrics import read_metrics

GLUE = """\
from IPython.display import display
def glue(name, data):
    scrap = {"name": name, "data": data, "encoder": "json", "version": 1}
    display({"application/scrapbook.scrap.json+json": scrap}, raw=True)
"""
IS_FORKED = "import psutil\nprint('METRIC forked=%s' % ('fork_server' in ' '.join(psutil.Process().cmdline())))"
forks = pytest.mark.skipif(sys.platform != "linux", reason="kernels are forked only on Linux")


def executed(path):
    notebook = nbformat.read(path, 4)
    nbformat.validate(notebook)
    return notebook


def cell_statuses(path):
    return [cell.metadata.papermill.status for cell in executed(path).cells if cell.cell_type == "code"]


def test_values_arrive_unchanged_and_figures_become_columns(notebook):
    texts = ["010", "no", "12e4567", 'é "q" \\n {x} $HOME \u2028 👩‍🔬\n%time\n!ls', "../../up"]
    path = notebook("value = None\nn = 0", GLUE, "glue('seen', [value, n])\nprint(f'METRIC half={n / 2} n={n}')")
    results = ar.batch(path, pd.DataFrame({"value": texts, "n": range(5)}), jobs=2)
    assert list(results.columns) == [
        *("value", "n", "status", "error", "half", "n_figure", "seen"),
        *("elapsed", "reused", "output_dir", "notebook", "page"),
    ]
    assert results["seen"].tolist() == [[text, n] for n, text in enumerate(texts)]
    assert results["half"].tolist() == [0, 0.5, 1, 1.5, 2]
    assert set(results["status"]) == {"COMPLETE"}
    assert {Path(saved).parent for saved in results["notebook"]} == {Path(results.attrs["path"], "notebooks")}
    assert "é" in executed(results["notebook"][3]).cells[1].source


def test_metric_lines():
    def stream(text, name="stdout"):
        return {"output_type": "stream", "name": name, "text": text}

    outputs = [
        stream("METRIC loss=9\nMETRIC lo"),
        stream("a warning\n", "stderr"),
        stream("ss=1e-3\r\n\x1b[32mMETRIC val/acc = 0.9\x1b[0m\nMETRIC commit=12e4567 id=010 note=two words\n"),
        stream("the METRIC fake=1\nMETRIC of note=1\nMETRIC steps=-3\n"),
    ]
    expected = {"loss": 0.001, "val/acc": 0.9, "commit": "12e4567", "id": "010", "note": "two words", "steps": -3}
    assert repr(read_metrics({"cells": [{"outputs": outputs}]})) == repr(expected)


def test_each_way_to_fail_is_told_and_stops_no_other_row(notebook):
    path = notebook(
        "code = ''", "import os, sys\nprint('METRIC early=1')", "exec(code)", "print('METRIC late=2')\nsys.exit(0)"
    )
    codes = ["1 / 0", "sys.exit(0)", "os._exit(7)", "os.kill(os.getpid(), 9)", "input()", "exit()", "pass"]
    results = ar.batch(path, {"code": codes}, jobs=3)
    assert results["status"].tolist() == ["ERROR"] * 6 + ["COMPLETE"]
    assert results["error"][:4].tolist() == [
        "ZeroDivisionError: division by zero (in cell [4])",
        "An exit in cell [4] ended the notebook before its last cell.",
        "The kernel died in cell [4] (exit code 7).",
        "The kernel died in cell [4] (signal 9: killed, perhaps for want of memory).",
    ]
    assert results["error"][4].startswith("StdinNotImplementedError")
    assert results["early"].tolist() == [pd.NA] * 6 + [1]
    for saved in results["notebook"][:6]:
        assert cell_statuses(saved) == ["completed"] * 3 + ["failed", "pending"]
    assert "division by zero" in executed(results["notebook"][0]).cells[0].source


def test_a_row_ends_at_its_time_limit(notebook):
    results = ar.batch(notebook("import time; time.sleep(600)"), [{}], timeout=0.5)
    assert results[["status", "error"]].values.tolist() == [["TIMEOUT", "The time limit of 0.5 s ran out in cell [1]."]]


@pytest.mark.parametrize(
    "damage",
    [
        *({"cells": cells} for cells in ({}, [1], [{"source": "n = 0"}])),
        *({"cells": [{"cell_type": "code"} | cell]} for cell in ({"source": 1}, {"metadata": {"tags": 1}})),
        *({"metadata": []}, {"nbformat": 3}, {"nbformat_minor": None}),
    ],
)
def test_json_of_another_shape_is_no_notebook(notebook, refusal, damage):
    path = notebook("n = 0")
    path.write_text(json.dumps(json.loads(path.read_text()) | damage))
    assert "is not a notebook in format 4" in refusal(path, [{}])


@pytest.mark.slow
def test_the_time_limit_ends_a_row_and_all_that_it_started(notebook, processes):
    path = notebook(
        "deaf = False",
        "import os, pathlib, signal, subprocess\n"
        "child = subprocess.Popen(['sleep', '600'], start_new_session=True)\n"
        "pathlib.Path(f'pids-{deaf}').write_text(f'{os.getpid()} {child.pid}')\n"
        "if deaf: signal.signal(signal.SIGINT, signal.SIG_IGN)\n"
        "while True: pass",
        "print('never')",
    )
    results = ar.batch(path, {"deaf": [False, True]}, jobs=2, timeout=3)
    assert results["status"].tolist() == ["TIMEOUT"] * 2
    assert set(results["error"]) == {"The time limit of 3 s ran out in cell [3]."}
    assert cell_statuses(results["notebook"][1]) == ["completed", "completed", "failed", "pending"]
    assert executed(results["notebook"][0]).cells[3].outputs[-1].ename == "KeyboardInterrupt"
    pids = processes.family_in("pids-False") + processes.family_in("pids-True")
    processes.until(lambda: all(map(processes.is_gone, pids)))


@forks
@pytest.mark.slow
def test_a_forked_kernel_loses_no_file_that_was_left_open(notebook, here):
    path = notebook(
        "n = 0",
        "import atexit, gzip, helper, json, pathlib\n"
        "own, helper.held = gzip.open('own.gz', 'wt'), gzip.open('helper.gz', 'wt')\n"
        "json.held = open('library.txt', 'w')\n"
        "for file in own, helper.held, json.held: file.write('kept')\n"
        "atexit.register(pathlib.Path('hook.txt').write_text, 'kept')",
        IS_FORKED,
    )
    (here / "helper.py").touch()
    assert ar.batch(path, {"n": [1]})["forked"].all()
    assert [gzip.decompress((here / name).read_bytes()) for name in ("own.gz", "helper.gz")] == [b"kept"] * 2
    assert [(here / name).read_text() for name in ("library.txt", "hook.txt")] == ["kept"] * 2


@pytest.mark.slow
def test_forked_kernels_share_nothing_and_leave_nothing(notebook, here):
    path = notebook(
        "n = 0\noutput_dir = None",
        "import builtins, os, random, numpy as np, pandas as pd\n"
        "print(f'METRIC draws={np.random.randint(2**31)}/{random.random()} used={hasattr(pd, \"used\")}')\n"
        "print(f'METRIC cwd={os.getcwd()}')\n"
        "pd.used = True\n"
        "import helper\n"
        "left_open = open(f'{output_dir}/n.txt', 'w'); left_open.write(str(n + helper.TEN))\n"
        "assert os.environ['AUTORESEARCH_OUTPUT_DIR'] == output_dir\n"
        "assert get_ipython().kernel.parent.transport == 'ipc'\n"
        "os.chdir('/')",
        IS_FORKED,
        "pd.Series([1, 2]).plot()",
        name="study/analysis.ipynb",
    )
    (here / "study/helper.py").write_text("TEN = 10")
    (here / "study/random.py").write_text("raise SystemExit('not the standard library')")
    children = set(psutil.Process().children())
    results = ar.batch(path, {"n": range(8)}, jobs=8)
    assert results["error"].tolist() == [""] * 8
    assert results["forked"].all()
    assert not results["used"].any()
    assert len({draw for pair in results["draws"] for draw in pair.split("/")}) == 16
    assert set(results["cwd"]) == {str(here / "study")}
    assert [Path(folder, "n.txt").read_text() for folder in results["output_dir"]] == [str(10 + n) for n in range(8)]
    assert set(psutil.Process().children()) == children
    saved = executed(results["notebook"][0])
    assert [sorted(output.data) for output in saved.cells[-1].outputs] == [["text/plain"], ["image/png", "text/plain"]]


def test_widgets_are_saved_as_they_last_looked(notebook):
    path = notebook(
        "n = 0",
        "from tqdm.auto import tqdm\nfor _ in tqdm(range(3)): pass",
        "import ipywidgets\nipywidgets.interact(lambda k=7: print(f'METRIC square={k * k}'));",
    )
    results = ar.batch(path, [{}])
    saved = executed(results["notebook"][0])
    (bar,), (controls, printed) = (cell.outputs for cell in saved.cells[1:])
    assert bar.data["text/plain"].split()[:2] == ["100%", "3/3"]
    assert (controls.data, printed.text) == ({"text/plain": "k: 7"}, "METRIC square=49\n")
    assert results["square"][0] == 49
    assert "widgets" not in saved.metadata


@pytest.mark.parametrize(
    ("language", "written"),
    [("R", 'city = "Zürich $5"\nn = 2\nfast = FALSE\n'), ("julia", 'city = "Zürich \\$5"\nn = 2\nfast = false\n')],
)
def test_other_languages_get_their_values_unchanged(notebook, kernelspec, language, written):
    kernelspec("other", argv=["/bin/sh", "-c", "exit 1"], language=language)
    Path("rows.csv").write_text("city,n,fast\nZürich $5,2,no\n", encoding="utf-8")
    results = ar.batch(notebook('city <- "Oslo"\nn = 1L # rows\nfast <- TRUE', kernel="other"), "rows.csv")
    assert executed(results["notebook"][0]).cells[-1].source == f"# Parameters\n{written}"


@forks
@pytest.mark.slow
def test_a_warm_start_changes_nothing_that_a_notebook_can_set(notebook, here):
    early = "import os, sys\nos.environ['OMP_NUM_THREADS'] = '1'\nprint(f'METRIC early={\"numpy\" in sys.modules}')"
    assert ar.batch(notebook("n = 0", early, IS_FORKED), [{}])[["early", "forked"]].values.tolist() == [[False, True]]
    (here / "pandas.py").write_text("OWN = 5")
    shadowed = ar.batch(notebook("n = 0", "import pandas\nprint(f'METRIC own={pandas.OWN}')", IS_FORKED), [{}])
    assert shadowed[["own", "forked"]].values.tolist() == [[5, False]]


@forks
@pytest.mark.slow
def test_a_forked_kernel_reads_its_folder_s_settings(notebook, here, monkeypatch):
    code = "import matplotlib.pyplot as plt, mine\nprint('METRIC dpi=%g' % plt.rcParams['savefig.dpi'])"
    path = notebook("n = 0", code, IS_FORKED, name="study/analysis.ipynb")
    (here / "study/matplotlibrc").write_text("savefig.dpi: 33")
    (here / "study/src").mkdir()
    (here / "study/src/mine.py").touch()
    monkeypatch.setenv("PYTHONPATH", "src")
    assert ar.batch(path, [{}])[["error", "dpi", "forked"]].values.tolist() == [["", 33, True]]


def test_a_twin_in_another_folder_is_another_notebook_and_outputs_are_not_inputs(notebook, here):
    code = "import pathlib\npathlib.Path(output_dir, 'made.txt').touch()\nprint('METRIC v=' + open('v.txt').read())"
    first, second = (notebook("output_dir = ''", code, name=f"{folder}/analysis.ipynb") for folder in "ab")
    (here / "a/v.txt").write_text("1")
    (here / "b/v.txt").write_text("2")
    results = pd.concat(ar.batch(path, [{}], inputs="**/*.txt") for path in (first, first, second))
    assert results[["v", "reused"]].values.tolist() == [[1, False], [1, True], [2, False]]


@forks
@pytest.mark.slow
def test_a_batch_outlives_its_fork_server(notebook):
    path = notebook("n = 0", IS_FORKED, "import os, time\nif n == 0: os.kill(os.getppid(), 9); time.sleep(600)")
    results = ar.batch(path, {"n": [0, 1]}, jobs=1)
    assert results["status"].tolist() == ["ERROR", "COMPLETE"]
    assert results["forked"][1]


@pytest.mark.slow
def test_a_notebook_runs_on_its_own_kernelspec_or_the_one_named(notebook, kernelspec, refusal):
    kernelspec("theirs", env={"FLAVOUR": "mint"})
    kernelspec("broken", argv=[sys.executable, "-c", "raise SystemExit('no ipykernel here')"])
    kernelspec("odd", language="cobol")
    flavour = "import os\nprint('METRIC flavour=' + os.environ.get('FLAVOUR', 'plain'))"
    path = notebook("n = 0", flavour, IS_FORKED, kernel="theirs")
    assert ar.batch(path, [{}])[["flavour", "forked"]].values.tolist() == [["mint", False]]
    named = ar.batch(path, [{}], kernel="python3", fork=False)
    assert named[["flavour", "forked"]].values.tolist() == [["plain", False]]
    broken = ar.batch(path, [{}], kernel="broken")
    assert broken["error"][0] == "The kernel ended as it started (exit code 1). no ipykernel here"
    assert "cannot write parameters in cobol" in refusal(path, [{}], kernel="odd")
    assert "The kernel 'gone' is not installed" in refusal(notebook("n = 0", kernel="gone"), [{}])


@pytest.mark.slow
def test_a_kernel_on_tcp_that_fails_to_start_is_tried_again(notebook, kernelspec):
    script = 'if [ -e tried ]; then exec "$0" -m ipykernel_launcher -f "$1"; fi; touch tried; exit 1'
    kernelspec("wrapped", argv=["/bin/sh", "-c", script, sys.executable, "{connection_file}"])
    path = notebook("n = 0", "print('METRIC transport=' + get_ipython().kernel.parent.transport)", kernel="wrapped")
    assert ar.batch(path, [{}])[["status", "transport"]].values.tolist() == [["COMPLETE", "tcp"]]


def test_a_long_row_s_notebook_is_saved_as_it_goes(notebook, monkeypatch):
    monkeypatch.setattr("autoresearch_nb.compute.execution._SAVE_SECONDS", 0.1)
    path = notebook(
        "n = 0",
        "print('half' + 'way')",
        "import pathlib, time\n"
        "while not any('half' + 'way' in saved.read_text() for saved in pathlib.Path().glob('out/notebooks/[!.]*')):\n"
        "    time.sleep(0.05)",
    )
    assert ar.batch(path, [{}], out="out", timeout=120)["status"][0] == "COMPLETE"


def test_each_row_can_work_in_its_own_folder(notebook):
    code = "import os, shutil\nopen('n.txt', 'w').write(str(n))\nassert shutil.which('papermill')"
    path = notebook("n = 0", code, IS_FORKED)
    results = ar.batch(path, {"n": [1, 2]}, cwd="{output_dir}")
    assert results["forked"].tolist() == [sys.platform == "linux"] * 2
    assert results["error"].tolist() == ["", ""]
    assert [Path(folder, "n.txt").read_text() for folder in results["output_dir"]] == ["1", "2"]
    assert executed(results["notebook"][0]).metadata.papermill.cwd == results["output_dir"][0]


@pytest.mark.slow
def test_running_again_does_only_what_is_missing_or_changed(notebook, here):
    def ran(rows, **options):
        (here / "ran").write_text("")
        results = ar.batch(path, {"n": rows}, inputs="data/{n}.txt", **options)
        assert results["n"].tolist() == rows
        done = sorted(map(int, (here / "ran").read_text().split()))
        assert sorted(results["n"][~results["reused"]]) == done
        return done, results

    cells = [
        "n = 0\noutput_dir = ''",
        "with open('ran', 'a') as file: print(n, file=file)",
        "value = int(open(f'data/{n}.txt').read())\nopen(f'{output_dir}/value', 'w').write(str(value))",
        "print(f'METRIC value={value}')",
    ]
    path = notebook(*cells)
    (here / "data").mkdir()
    for n, text in enumerate(["10", "11", "broken", "13"]):
        (here / f"data/{n}.txt").write_text(text)
    assert ran([0, 1, 2])[0] == [0, 1, 2]
    assert ran([3, 2, 1, 0, 0])[0] == [0, 2, 3]  # a new row, a failed one, and a row given twice

    (here / "data/1.txt").write_text("21")
    os.utime(here / "data/0.txt")
    saved = json.loads(path.read_text())
    saved["cells"][3].update(execution_count=4, outputs=[{"output_type": "stream", "name": "stdout", "text": "x"}])
    path.write_text(json.dumps(saved, indent=1))
    done, results = ran([0, 1])
    assert (done, results["value"].tolist()) == ([1], [10, 21])
    assert [kept.read_text() for kept in here.glob("batch/analysis/replaced/n-1_*/*/outputs/value")] == ["11"]

    Path(results["notebook"][0]).unlink()
    Path(results["page"][1]).unlink()
    assert ran([0, 1])[0] == [0]
    assert Path(results["page"][1]).is_file()
    assert ran([0], force=True)[0] == [0]
    notebook(*cells, "print('one more cell')")
    assert ran([0])[0] == [0]
