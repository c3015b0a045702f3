"""Our own notebooks in a batch."""

import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest

import autoresearch_nb as ar

ROOT = Path(__file__).parents[2]
TOPIC = "Retry failed webhook deliveries with backoff"

pytestmark = pytest.mark.usefixtures("rules_only")


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ({"topic": TOPIC, "depth": "bottomless"}, "row 2: depth='bottomless' cannot be used"),
        ({"topic": TOPIC, "repo": "nowhere"}, "nowhere does not exist"),
        ({"topic": TOPIC, "answers": "missing.yml"}, "missing.yml"),
        ({"topic": TOPIC, "out": "mine"}, "row 2: out: another row has mine too"),
        ({"topic": TOPIC, "chain": "loop"}, "git"),
        ({"personas": 4}, "row 2: topic: there is none"),
    ],
)
def test_every_row_is_checked_by_the_workflow_before_any_runs(shop, refusal, row, message):
    assert message in refusal("probe", [{"topic": TOPIC, "out": "mine"}, row], common={"repo": shop})


@pytest.mark.slow
def test_status_and_figures_come_from_the_run_and_answers_are_taken_up(shop, kernelspec, monkeypatch):
    kernelspec("python3", argv=[sys.executable, "-c", "raise SystemExit('somebody else')"])
    monkeypatch.chdir(shop)
    Path("brief.md").write_text("A delivery is attempted 6 times.")
    Path("rows.tsv").write_text(f"topic\tmode\tbrief\titerations\n{TOPIC}\tautonomous\tbrief.md\t\n{TOPIC}\t\t\t1\n")
    results = ar.batch("probe", "rows.tsv")
    alone, waiting = map(ar.load, results["output_dir"])
    assert results["status"].tolist() == [alone.status, "NEEDS_ANSWERS"]
    assert results["hidden_assumptions"].tolist() == [1, 0]
    assert results.loc[0, list(alone.figures)].to_dict() == alone.figures
    assert results["reason"][0] == alone.reason
    assert not any(path.startswith("batch/") for path in ar.relevant_files(TOPIC, shop)["path"])
    assert ar.batch("probe", "rows.tsv")["reused"].tolist() == [True, True]

    waiting.finish({waiting.questions[0].id: "A delivery must be retried for at most 10 minutes."})
    Path("brief.md").write_text("A delivery is attempted 3 times.")
    again = ar.batch("probe", "rows.tsv")
    assert again["reused"].tolist() == [False, False]
    assert again["hidden_assumptions"][0] == 0
    assert (again["status"][1], again["constraints"][1]) == ("BOUNDED", waiting.figures["constraints"])
    assert again["constraints"][1] > results["constraints"][1]


def test_a_chain_has_the_status_of_the_stage_that_it_has_reached(shop, refusal):
    row = {"topic": TOPIC, "repo": shop, "mode": "autonomous", "brief": "Each attempt is logged.", "chain": "research"}
    (shop / "answers.yml").write_text("size: standard\nmotivation: Partners miss events.\n")
    (result,) = ar.batch("probe", [row | {"answers": shop / "answers.yml"}]).to_dict("records")
    probe = ar.load(result["output_dir"])
    assert (probe.status, result["status"]) == ("BOUNDED", "NEEDS_ANSWERS")
    assert result["reason"] == f"research: {probe.next.reason}"
    assert result["score"] == probe.figures["score"]


@pytest.mark.slow
def test_loops_run_side_by_side_on_one_project(refusal):
    project = shutil.copytree(ROOT / "examples/forecast", "forecast", ignore=shutil.ignore_patterns("loop", "plan"))
    git = ["git", "-C", project, "-c", "user.name=Test", "-c", "user.email=test@example.com"]
    for arguments in (["init"], ["add", "."], ["commit", "-m", "Start"]):
        subprocess.run([*git, *arguments], check=True, capture_output=True)
    common = {"config": project}
    assert "Leave detach out" in refusal("loop", [{"detach": True}], common=common)
    results = ar.batch("loop", {"iterations": [1, 2]}, jobs=2, common=common)
    assert results[["status", "attempts"]].values.tolist() == [["BOUNDED", 1], ["BOUNDED", 2]]


@pytest.mark.slow
def test_the_batch_notebook_ranks_a_backlog_under_plain_papermill(shop, processes):
    header, retries, _, _, alerts, _ = (ROOT / "examples/backlog.tsv").read_text(encoding="utf-8").splitlines()
    Path("backlog.tsv").write_text(f"{header}\n{alerts}\n{retries}\n")
    source = shutil.copy(ROOT / "notebooks/batch.ipynb", ".")
    papermill = processes.start(
        "-m", "papermill", source, "done.ipynb", "-p", "repo", shop, "-p", "backlog", "backlog.tsv"
    )
    assert papermill.wait() == 0
    cells = {cell.id: cell for cell in nbformat.read("done.ipynb", 4).cells}
    (progress,) = cells["batch"].outputs
    assert '<progress value="2" max="2"' in progress.data["text/html"]
    ranking = cells["ranking"].outputs[0].data["text/html"]
    assert ranking.index("SHOP-101") < ranking.index("SHOP-104")
    assert "image/png" in cells["plot"].outputs[0].data
    assert "MAX_ATTEMPTS" in cells["assumptions"].outputs[0].data["text/html"]
