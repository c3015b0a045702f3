"""Tables of any origin: which are curves, what their metric is, and that no row is lost."""

import json

import pandas as pd
import pytest

import autoresearch_nb as ar
from autoresearch_nb.trajectories.finding import find_logs


def values(log):
    return list(log.frame["metric"].dropna())


@pytest.mark.parametrize(
    ("header", "metric", "direction"),
    [
        ("epoch,time,accuracy,loss,val_accuracy,val_loss", "val_loss", "lower"),
        ("epoch,lr,train_loss,test_acc1", "test_acc1", "higher"),
        ("step,val_loss_step,val_loss_epoch", "val_loss_epoch", "lower"),
        ("step,eval_runtime,grad_norm,loss", "loss", "lower"),
        ("epoch,time,metrics/precision(B),metrics/mAP50-95(B),val/box_loss", "metrics/map50_95(b)", "higher"),
        ("duration,n_estimators,train_f1,val_f1", "val_f1", "higher"),
        ("depth,neg_mean_squared_error", "neg_mean_squared_error", "higher"),
        ("run,time", "time", "lower"),
        ("epoch,step", None, None),
    ],
)
def test_the_metric_by_its_name(read, header, metric, direction):
    width = header.count(",")
    log = read("\n".join([header, *(",".join([str(at), *[f"0.{at}"] * width]) for at in (1, 2, 3))]))
    assert (log.metric, log.direction, log.metric_choices) == (metric, direction, [])


@pytest.mark.parametrize(
    "content",
    [
        "step,loss,status\n1,3,keep\n2,4,discard\n",
        "step,loss,description\n1,3,as it is\n2,2,wider\n",
        "epoch,accuracy\n30,0.5\n10,0.6\n20,0.7\n5,0.4\n",
    ],
)
def test_a_step_does_not_make_a_curve_of_attempts_or_settings(read, content):
    assert read(content).kind == "attempts"


@pytest.mark.parametrize(
    "content",
    [
        "epoch,phase,loss\n1,train,9\n1,val,3\n2,train,1\n2,val,2\n",
        "tag,step,value\ntrain_loss,1,9\ntrain_loss,2,1\nval_loss,1,3\nval_loss,2,2\n",
        "epoch,train_loss,val_loss\n2,1,2\n1,9,3\n",
        json.dumps({"loss": [9, 1], "val_loss": [3.0, 2.0]}),
        json.dumps({"name": "x", "history": [{"epoch": 1, "val_loss": 3.0}, {"epoch": 2, "val_loss": 2.0}]}),
    ],
)
def test_other_layouts_of_a_curve(read, content):
    log = read(content)
    assert (log.kind, log.metric, values(log), len(log.segments)) == ("curve", "val_loss", [3, 2], 1)


def test_several_runs_in_one_table_are_segments(read):
    log = read("model,epoch,loss\na,1,9\nb,1,5\na,2,1\nb,2,4\n")
    assert log.segments[["title", "best"]].to_numpy().tolist() == [["model=a", 1], ["model=b", 4]]


def test_a_step_that_comes_again_keeps_each_value(read):
    log = read("step,loss,val_loss\n1,9,\n1,,8\n2,,7\n3,,6\n2,,5\n3,4,\n")
    assert (values(log), list(log.frame["loss"].dropna())) == ([8, 7, 5, 6], [9, 4])
    assert list(log.frame["line"]) == [3, 4, 6, 5]
    assert "comes again for the same step 1 time" in log.notes[0]


def test_a_curve_that_turns_to_nan_says_so(read):
    assert "no number after epoch 1, though the log goes on to 2" in read("epoch,loss\n0,3\n1,2\n2,nan\n").notes[0]


@pytest.mark.parametrize(
    "table",
    ["epoch,loss\n0,3\n1,2\n2,4\nmean,1\n", "number,value,state\n0,3,COMPLETE\n1,2,COMPLETE\n2,4,COMPLETE\nmean,1,\n"],
)
def test_a_spreadsheet_s_last_row_is_no_step_and_no_trial(read, table):
    log = read(table, direction="lower")
    assert (log.best, list(log.skipped)) == (2, [5])


def test_a_loop_s_rows_newest_first_are_turned_round(read):
    log = read("timestamp,loss,status\n2026-01-03,1,keep\n2026-01-02,4,discard\n2026-01-01,3,keep\n")
    assert (log.baseline, log.best) == (3, 1)


@pytest.mark.parametrize("first", ["—|baseline", "|start", "ok|Baseline run"])
def test_a_first_row_without_a_decision_is_the_baseline(read, first):
    log = read(f"loss|status|description\n9|{first}\n7|keep|b\n8|discard|c\n")
    assert (log.baseline, log.best, log.runs) == (9, 7, 3)


def test_rows_that_are_left_out_are_named(read):
    log = read("0|9|keep|early\niteration|metric|status|description\n1|8|keep|a\n# 2|1|keep|b\n3|7|keep|c\n")
    assert log.skipped == {1: "above the header", 4: "commented out"}
    wrapped = {"baseline": {"loss": 9.0}, "runs": [{"run": 1, "loss": 8.0, "status": "keep"}]}
    assert "The numbers in `baseline` are not read." in read(json.dumps(wrapped)).notes[0]


def test_a_data_frame_of_any_types_is_read_and_not_changed():
    table = pd.DataFrame(
        {
            "Val Loss": pd.array([3, None, 2], dtype="Int64"),
            "kept": [True, False, True],
            "note": pd.Categorical(["start", None, "wider"]),
            "when": pd.to_datetime(["2026-01-01", None, "2026-01-03"]),
            7: [[1], {}, None],
        },
        index=[5, 5, 2],
    )
    before = table.copy()
    log = ar.read_results(table, metric="Val Loss")
    assert (log.baseline, log.best, list(log.frame["description"])) == (3, 2, ["start", "", "wider"])
    pd.testing.assert_frame_equal(table, before)
    assert list(ar.compare([table, table, log]).summary()["best"]) == [2, 2, 2]
    assert ar.explore_results(table).shown.best == ar.read_results(log.frame, direction="lower").best == 2


def own_run(write, name, workflow="loop", rows="", **options):
    header = json.dumps({"format": 1, "workflow": workflow, "options": options})
    if rows:
        columns = "iteration|metric|guard-metric|status|description|reason|readings"
        write(f"# metric_direction: lower_is_better\n{columns}\n{rows}", f"{name}/results.tsv")
    return write(f"{header}\n", f"{name}/journal.jsonl").parent


def test_our_own_runs_have_their_metrics_names_and_their_own_counts(write, tmp_path):
    rows = "0|9||baseline|a||1\n1|||rejected|b|protected|0\n2|8||keep|c||1\n"
    runs = [own_run(write, name, rows=rows, metric=name) for name in ("bytes", "rmse")]
    own_run(write, "plan", "plan")
    assert sorted(find_logs(tmp_path)) == runs
    summary = ar.read_results(runs[1]).summary()
    assert (summary.metric, summary.keep_rate) == ("rmse", 1)
    assert summary.statuses == {"baseline": 1, "rejected": 1, "keep": 1}
    assert ar.compare(runs).plot().axes[0].get_ylabel() == "gain over the baseline, %"


def test_a_folder_with_a_loop_stands_for_it_and_not_for_its_curves(write, tmp_path):
    write("loss|status\n3|keep\n2|keep\n")
    write("epoch,loss\n0,9\n1,8\n", "logs/metrics.csv")
    log = ar.read_results(tmp_path)
    assert (log.best, log.notes) == (2, ["The folder also holds logs/metrics.csv."])
