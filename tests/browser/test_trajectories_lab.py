"""The trajectories notebook in JupyterLab."""

import shutil
from pathlib import Path

from playwright.sync_api import expect

EXAMPLES = Path(__file__).parents[2] / "examples/logs"


def test_pick_compare_and_follow(lab, shop):
    lab.command("docmanager:open", path="notebooks/trajectories.ipynb")
    expect(lab.page.get_by_role("heading", name="Trajectories")).to_be_visible()
    lab.page.evaluate("() => window.jupyterapp.shell.currentWidget.sessionContext.ready")
    lab.run_all()
    lab.shows("Baseline 409.1, best 226.3")  # the example, as the project has no log yet

    expect(lab.panel.get_by_label("Metric", exact=True)).to_have_value("automatic (p95_ms)")

    shutil.copytree(EXAMPLES, shop / "logs")
    lab.press("Look again")
    files, chart = lab.panel.get_by_label("Logs", exact=True), lab.panel.get_by_role("img").locator("svg")
    files.select_option(label="logs/autoresearch.jsonl")
    lab.shows("The log has 2 segments")
    lab.panel.get_by_label("Segment", exact=True).select_option(label="0: Faster test suite (5)")
    lab.shows("Baseline 84.2, best 48.7")

    files.select_option(label=["logs/monday-results.tsv", "logs/tuesday-results.tsv"])
    lab.shows("2 logs compared")

    files.select_option(label="logs/tuesday-results.tsv")
    lab.shows("Baseline 2.3152, best 2.1842")
    lab.panel.get_by_label("Follow as it grows").check()
    with (shop / "logs/tuesday-results.tsv").open("a") as log:
        log.write("abc1234\t2.1\t9.4\tkeep\tcosts $5 <b>or</b> $6\n")
    lab.shows("Baseline 2.3152, best 2.1 at #8")
    lab.shows("costs $5 <b>or</b> $6")
    lab.panel.get_by_label("Metric", exact=True).select_option(label="memory_gb")
    lab.shows("Baseline 11.2")

    lab.command("apputils:change-theme", theme="JupyterLab Dark")
    expect(chart).to_have_css("fill", "rgb(255, 255, 255)")
