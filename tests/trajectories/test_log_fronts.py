"""Logs from the command line, the picker, the notebook and our own runs."""

import json
import os
import threading
from pathlib import Path

import nbformat
import papermill
import pytest

import autoresearch_nb as ar
from autoresearch_nb.frontends import logs
from autoresearch_nb.frontends.cli import run_command
from autoresearch_nb.frontends.notebook import explorer as explorer_module
from autoresearch_nb.trajectories.plots import figure

ROOT = Path(__file__).parents[2]
LOG = "loss|seconds|status|description\n4|10|baseline|a\n3|12|keep|<b>bold</b> \x1b[2J $5\n"
TWO_SEGMENTS = LOG + "80|10|baseline|harder\n70|11|keep|d\n"


def test_show_a_log(write, tmp_path, capsys):
    assert run_command(["show", str(write(LOG)), "--plot", str(tmp_path / "p.png")]) == 0
    out = capsys.readouterr().out
    assert "Baseline 4, best 3 at #1: a gain of 1 (25%)." in out
    assert "\x1b" not in out
    assert (tmp_path / "p.png").read_bytes().startswith(b"\x89PNG")


def test_show_as_json_with_choices(write, capsys):
    flags = ["--json", "--metric", "seconds", "--direction", "higher", "--segment", "0"]
    assert run_command(["show", str(write(TWO_SEGMENTS)), *flags]) == 0
    result = json.loads(capsys.readouterr().out)
    assert (result["metric"], result["best"], result["top_wins"][0]["gain"]) == ("seconds", 12, 2)


def test_show_names_flags_and_not_keywords(write, capsys):
    run_command(["show", str(write("run|x|y\n1|4|5\n2|3|6\n"))])
    out = capsys.readouterr().out
    assert "choose with --metric." in out
    assert "Give --direction higher or --direction lower." in out


@pytest.mark.parametrize("target", ["missing/p.png", "p.docx"])
def test_show_cannot_save(write, tmp_path, capsys, target):
    assert run_command(["show", str(write(LOG)), "--plot", str(tmp_path / target)]) == 2
    assert "Name a PNG, SVG or PDF file" in capsys.readouterr().err


def test_a_probe_s_scores_are_a_trajectory(start, capsys):
    run = start()
    for answer in ("At most 5 attempts.", "The delay must double after each failure."):
        run.answer({run.questions[0].id: answer})
    scores = list(run.ledgers["rounds"]["score"])
    for place in (run, run.path, run.path / "journal.jsonl"):
        log = ar.read_results(place)
        assert (list(log.frame["metric"]), log.direction, log.best) == (scores, "higher", max(scores))
    assert len(scores) == 2
    assert log.plot().axes[0].get_xlabel() == "round"
    assert list(ar.compare([run]).frame["metric"]) == scores
    assert run_command(["show", str(run.path), "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["workflow"] == "probe"


def test_html_escapes_the_log(read):
    html = read(LOG)._repr_html_()
    assert "<svg" in html
    assert "<b>bold" not in html
    assert "&lt;b&gt;bold&lt;/b&gt; [2J <span>$</span>5" in html


@pytest.fixture
def explore(monkeypatch):
    monkeypatch.setattr(logs, "is_interactive_kernel", lambda: True)
    monkeypatch.setattr(logs, "_explorers", {})
    monkeypatch.setattr(figure, "to_svg", lambda _: "<svg/>")  # rendering would be most of each click
    yield ar.explore_results
    for explorer in logs._explorers.values():
        explorer.close()


def names(menu):
    return [name for name, _ in menu.options]


def test_the_picker_lists_logs_and_nothing_else(explore, write, tmp_path):
    for age, name in enumerate(["new/tries.tsv", ".auto/log.tsv", "results.tsv", "node_modules/x/results.tsv"]):
        os.utime(write(LOG, name), (1000 - age, 1000 - age))
    write("name,price\nmug,4\n", "products.csv")
    assert names(explore(tmp_path).files) == ["new/tries.tsv", ".auto/log.tsv", "results.tsv"]


def test_picking_a_metric_a_segment_and_several_logs(explore, write, tmp_path):
    other, path = write(LOG, "other.tsv"), write(TWO_SEGMENTS)
    picker = explore(tmp_path)
    picker.files.value = [path]
    assert (picker.shown.best, names(picker.metric)) == (70, ["automatic (loss)", "loss", "seconds"])
    assert picker.metric.label == "automatic (loss)"
    picker.segment.value = 0
    assert picker.shown.best == 3
    picker.metric.value, picker.direction.value = "seconds", "higher"
    assert picker.shown.best == 12
    picker.files.value = [other, path]
    assert list(picker.shown.summary()["best"]) == [3, 70]


def test_the_picker_shows_an_error_and_recovers(explore, write, tmp_path):
    picker = explore(tmp_path / write(LOG).name)
    picker.path.value = str(tmp_path / "missing.tsv")
    assert "Check the path" in picker._message.value
    picker.path.value = str(write("loss|status\n9|keep\n", "elsewhere/log.txt"))
    assert (picker.shown.best, picker._message.value) == (9, "")
    picker.files.value = []
    with pytest.raises(ar.InputError, match="shows no log"):
        _ = picker.shown


def test_following_a_log_ends_when_the_cell_is_run_again(explore, write, monkeypatch):
    monkeypatch.setattr(explorer_module, "POLL_SECONDS", 0.01)
    path, redrawn = write(LOG), threading.Event()
    picker = explore(path, follow=True)
    (thread,) = (each for each in threading.enumerate() if each.name == "autoresearch-follow")
    picker._view.observe(lambda _: redrawn.set(), "value")
    with path.open("a") as file:
        file.write("2\t9\tkeep\te\n")
    assert redrawn.wait(120)
    assert picker.shown.best == 2
    explore(path)
    thread.join(120)
    assert not thread.is_alive()


def test_without_a_readable_log_the_example_is_shown(write, tmp_path):
    write("")
    shown = ar.explore_results(tmp_path).shown
    assert shown.name == f"No log was found under {tmp_path}, so this is a made-up example"
    assert shown.best == 226.3


def test_with_nobody_at_the_kernel_the_page_and_the_chart_are_two_outputs(monkeypatch):
    outputs = []
    monkeypatch.setattr("IPython.display.display", lambda output, **_: outputs.append(output))
    ar.explore_results(ROOT / "examples/logs/*.tsv")._ipython_display_()
    page, chart = outputs
    assert "2 logs compared" in page["text/html"]
    assert "<svg" not in page["text/html"]
    assert chart.axes[0].get_legend_handles_labels()[1] == ["monday-results.tsv", "tuesday-results.tsv"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("parameters", "expected"),
    [({}, "a made-up example"), ({"logs": str(ROOT / "examples/logs/*.tsv")}, "2 logs compared")],
)
def test_the_notebook_under_papermill(tmp_path, parameters, expected):
    notebook = ROOT / "notebooks/trajectories.ipynb"
    assert not any(cell.get("outputs") for cell in nbformat.read(notebook, 4).cells)
    executed = papermill.execute_notebook(notebook, None, parameters, progress_bar=False, cwd=tmp_path)
    page, chart = (output.data for output in next(cell for cell in executed.cells if cell.id == "explore").outputs)
    assert expected in page["text/html"]
    assert "image/png" in chart
    assert "jupyter.widget" not in json.dumps(executed)


def test_a_run_s_folder_stands_for_its_ledger(write):
    folder = write('{"format": 1, "workflow": "loop"}\n', "run/journal.jsonl").parent
    header = "iteration|timestamp|commit|metric|delta|guard|guard-metric|status|description|readings|seconds|reason\n"
    rows = "0|-|a1|9|0|-|-|baseline|start|3|1.5|\n1|-|'-|||-|-|crash|'=x|0|9|timed out\n"
    rows += '2|-|b2|7|\'-2|pass|-|keep|"a, b"|4|2|\n'
    write("# metric_direction: lower_is_better\n" + header + rows, "run/results.tsv")
    log = ar.read_results(folder)
    assert (log.name, log.best, log.direction_inferred, log.notes) == ("run", 7, False, [])
    assert (list(log.frame["description"]), log.frame["delta"][2]) == (["start", "=x", "a, b"], -2)


def test_the_picker_shows_other_tools_logs_and_tables(explore):
    tools = Path(__file__).with_name("tools")
    picker = explore(tools)
    for _, path in picker.files.options:
        picker.files.value = [path]
        assert (picker._message.value, picker.shown.best is None) == ("", False)
        picker._tabs.widget.selected_index = len(picker._tabs.widget.children) - 1  # a curve has fewer
    picker.files.value = [tools / "keras.log", tools / "lightning_logs/version_0/metrics.csv"]
    assert list(picker.shown.summary()["metric"]) == ["val_loss", "val_loss"]
    picker = explore(picker.shown.results["keras.log"].frame[["epoch", "val_loss", "val_accuracy"]])
    picker.metric.value = "val_accuracy"
    assert (names(picker.files), picker.shown.direction) == (["DataFrame"], "higher")
