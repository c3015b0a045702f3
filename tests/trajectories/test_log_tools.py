"""Logs that other tools wrote: Optuna, MLflow and TensorBoard here and now, and the rest once, into tools/."""

import contextlib
import gzip
import json
import logging
import shutil
import sqlite3
import sys
from pathlib import Path

import optuna
import pandas as pd
import pytest

import autoresearch_nb as ar
from autoresearch_nb._util import confinement
from autoresearch_nb.frontends.cli import run_command
from autoresearch_nb.frontends.logs import open_results
from autoresearch_nb.trajectories.finding import change_stamp, find_logs

TOOLS = Path(__file__).with_name("tools")


def figures(log):
    return log.metric_name, log.direction, log.baseline, log.best


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def legend(figure):
    return figure.axes[0].get_legend_handles_labels()[1]


def search(storage, name="width", direction="maximize"):
    """The pruned trial has the highest value."""

    def objective(trial):
        trial.suggest_int("width", 1, 9)
        if trial.number == 1:
            raise ValueError
        if trial.number == 2:
            trial.report(99, 0)
            raise optuna.TrialPruned
        return [5, 0, 0, 7, 6][trial.number]

    sampler = optuna.samplers.RandomSampler(0)
    study = optuna.create_study(storage=storage, study_name=name, direction=direction, sampler=sampler)
    study.optimize(objective, 5, catch=ValueError)
    return study


def journal(path):
    return optuna.storages.JournalStorage(optuna.storages.journal.JournalFileBackend(str(path)))


@pytest.mark.parametrize("name", ["a study #1.db", "study.log"])
def test_an_optuna_study_has_optuna_s_best(tmp_path, name):
    path = tmp_path / name
    study = search(f"sqlite:///{path}" if name.endswith("db") else journal(path))
    before = contents(tmp_path)
    for source in (path, tmp_path, study, f"sqlite:///{path}"):
        log = ar.read_results(source)
        assert (figures(log), log.direction_inferred) == (("value", "higher", 5, study.best_value), False)
    assert list(log.frame["status"]) == ["complete", "crash", "pruned", "complete", "complete"]
    assert log.frame["description"][3] == f"width={study.best_params['width']}"
    assert "These have a value, and do not: 1 pruned." in log.notes[0]
    assert legend(log.plot()) == ["running best", "baseline", "new best", "other", "crash", "not counted"]
    assert contents(tmp_path) == before


def test_an_older_optuna_s_database_is_read_and_not_migrated(tmp_path):
    (tmp_path / "old.db").write_bytes(gzip.decompress((TOOLS / "optuna-2.10.db.gz").read_bytes()))
    before, handlers = contents(tmp_path), list(logging.root.handlers)
    assert ar.read_results(tmp_path / "old.db").best == pytest.approx(3.99984, abs=1e-5)
    assert (contents(tmp_path), logging.root.handlers) == (before, handlers)


def test_optuna_s_table_does_not_say_which_way_is_better(tmp_path):
    table = search(None).trials_dataframe().sort_values("value")
    table.to_csv(tmp_path / "trials.csv")
    for source in (table, tmp_path / "trials.csv"):
        with pytest.warns(UserWarning, match="Nothing settles which way value is better"):
            assert "lowest 5 at #0, highest 7 at #3" in repr(ar.read_results(source))
        assert figures(ar.read_results(source, direction="higher")) == ("value", "higher", 5, 7)


def test_each_study_is_a_segment_with_its_own_objectives(tmp_path, capsys):
    storage = journal(path := tmp_path / "studies.log")
    search(storage, "small", "minimize")
    study = optuna.create_study(storage=storage, study_name="both", directions=["maximize", "minimize"])
    study.optimize(lambda trial: (trial.number, 10 - trial.number), 3)
    with path.open("a") as file:
        file.write('{"op_code":4,"wor')
    log = open_results(path)
    assert (figures(log), log.metric_choices) == (("values_0", "higher", 0, 2), ["values_0", "values_1"])
    assert list(log.skipped.values()) == ["half written"]
    assert "It holds 0 (small), 1 (both)." in log.notes[-1]
    assert (figures(small := log.segment("small")), small.metric_choices) == (("value", "lower", 5, 5), [])
    assert figures(open_results(path, metric="values_1")) == ("values_1", "lower", 10, 8)
    with pytest.warns(UserWarning, match="ambiguous"):
        assert list(ar.compare(path).results) == ["studies.log, small", "studies.log, both"]
    assert run_command(["show", str(path), "--segment", "small", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["best"] == 5


def test_a_database_with_a_write_ahead_log_is_read_whole_and_left_alone(tmp_path):
    with contextlib.closing(sqlite3.connect(tmp_path / "s.db")) as held:
        held.execute("PRAGMA journal_mode=WAL")
        held.execute("SELECT * FROM sqlite_master")
        search(f"sqlite:///{tmp_path}/s.db")
        (moved := tmp_path / "moved").mkdir()
        for name in ("s.db", "s.db-wal"):
            shutil.copy(tmp_path / name, moved)
    before = contents(moved)
    assert ar.read_results(moved / "s.db").best == 7
    assert contents(moved) == before


def track(address):
    """Three runs that finish, one that fails with the best value, and one that is deleted."""
    from mlflow import MlflowClient

    client = MlflowClient(address)
    experiment = client.create_experiment("forecast")
    runs = [("first", 3, "FINISHED"), ("second", 2, "FINISHED"), ("broken", 0.5, "FAILED"), ("third", 4, "FINISHED")]
    for at, (name, error, status) in enumerate([*runs, ("gone", 0.1, "FINISHED")]):
        run = client.create_run(experiment, start_time=1000 * (at + 1), run_name=name).info.run_id
        client.log_param(run, "batch_size", 8 * (at + 1))
        for step, more in enumerate((2, -0.25, 0)):
            client.log_metric(run, "train_rmse", 1 + more, step=step)
            client.log_metric(run, "val/RMSE", error + more, step=step)
        client.set_terminated(run, status)
    client.delete_run(run)
    return experiment


@pytest.fixture
def mlflow_here(monkeypatch, tmp_path):
    monkeypatch.setenv("MLFLOW_DISABLE_TELEMETRY", "true")
    monkeypatch.setenv("MLFLOW_ALLOW_FILE_STORE", "true")
    monkeypatch.chdir(tmp_path)


@pytest.mark.usefixtures("mlflow_here")
@pytest.mark.parametrize("name", ["mlruns", pytest.param("mlflow.db", marks=pytest.mark.slow)])
def test_an_mlflow_store(tmp_path, monkeypatch, name):
    import mlflow

    path = tmp_path / name
    address = path.as_uri() if name == "mlruns" else f"sqlite:///{path}"
    experiment = track(address)
    monkeypatch.setenv("MLFLOW_TRACKING_URI", address)
    table = mlflow.search_runs([experiment])
    monkeypatch.delenv("MLFLOW_ALLOW_FILE_STORE")
    for folder in (*tmp_path.glob("mlruns/.trash"), *tmp_path.glob("mlruns/*/*/artifacts")):
        folder.rmdir()  # as git does
    table.to_csv(tmp_path / "runs.csv", index=False)
    before = contents(tmp_path)
    for source in (table, tmp_path / "runs.csv", path):
        log = ar.read_results(source)
        assert figures(log) == ("val/rmse", "lower", 3, 2)
        assert list(log.frame["status"]) == ["finished", "finished", "crash", "finished"]
        assert log.frame["description"][1] == "second, batch_size=16"
        assert ar.read_results(source, metric="train_rmse").best == 1
    assert "Left out, as deleted in MLflow: 1 run." in log.notes
    run = ar.read_results(path, segment="second")
    assert (run.kind, list(run.frame["metric"]), list(run.frame["train_rmse"])) == ("curve", [4, 1.75, 2], [3, 0.75, 1])
    if name == "mlruns":
        assert ar.read_results(path / experiment).best == 2
        assert ar.read_results(path / experiment / log.frame["run_id"][1]).best == 1.75
    assert set(find_logs(tmp_path)) == {path, tmp_path / "runs.csv"}
    assert contents(tmp_path) == before
    if name == "mlruns":
        assert ar.read_results((path / experiment).rename("renamed")).best == 2
        assert ar.read_results(Path("renamed", log.frame["run_id"][1]).rename("one run")).best == 1.75


@pytest.mark.parametrize(
    "times",
    [
        ("2026-03-03 10:00:00", "2026-03-03 10:00:00", "2026-03-01 09:00:00"),
        ("02-04-2026 10:00", "02-04-2026 10:00", "03-03-2026 09:00"),
    ],
)
def test_an_export_from_mlflow_s_page_is_read_oldest_first(read, times):
    rows = ("7.0s,c,RUNNING,0.2,0.01", "6.0s,b,FINISHED,0.3,0.5", "1.1min,a,FINISHED,0.1,0.9")
    lines = [f"{time},{row}\n" for time, row in zip(times, rows, strict=True)]
    log = read("".join(["Start Time,Duration,Name,Status,test_size,mean_squared_error\n", *lines]))
    assert (figures(log), list(log.frame["description"])) == (("mean_squared_error", "lower", 0.9, 0.5), list("abc"))


def events(folder, points):
    from tensorboard.summary import Writer

    writer = Writer(str(folder))
    for tag, step, value in points:
        writer.add_scalar(tag, value, step)
    writer.close()


def test_keras_s_two_folders_of_events_are_one_run(tmp_path):
    events(tmp_path / "fit/train", [("epoch_loss", step, 4 - step) for step in range(4)])
    events(tmp_path / "fit/validation", [("epoch_loss", *point) for point in enumerate([5, 3, 3.5, float("nan")])])
    assert find_logs(tmp_path) == [tmp_path / "fit"]
    log = ar.read_results(tmp_path)
    assert (figures(log), log.runs) == (("validation/epoch_loss", "lower", 5, 3), 4)
    assert "`validation/epoch_loss` is NaN or infinite 1 time, first at step 3." in log.notes
    assert legend(log.plot()) == ["validation/epoch_loss", "train/epoch_loss", "best: 3 at step 1"]


def test_every_event_is_read_and_a_torn_end_is_named(tmp_path):
    events(tmp_path, [("Loss/train", step, 1 + (step != 777)) for step in range(1500)])
    (file,), stamp = tmp_path.iterdir(), change_stamp(tmp_path)
    file.write_bytes(file.read_bytes()[:-5])
    log = ar.read_results(file, metric="Loss/train")
    assert (log.runs, log.summary().best_iteration) == (1499, "777")
    assert "half written or damaged" in log.notes[0]
    assert change_stamp(tmp_path) != stamp


def test_runs_of_a_folder_are_compared_as_curves_and_an_empty_one_is_named(tmp_path):
    for name, values in (("run_10", [3, 1, 2]), ("run_9", [4, 3, 2]), ("never", [])):
        events(tmp_path / name, [("loss", 10 * at, value) for at, value in enumerate(values)])
    with pytest.warns(UserWarning, match="never has no scalars"):
        comparison = ar.compare(tmp_path)
    ax = comparison.plot().axes[0]
    assert (legend(ax.figure), ax.get_xlabel()) == (["run_9", "run_10"], "step")
    assert ax.lines[2].get_xydata().tolist() == [[0, 3], [10, 1], [20, 2]]
    assert "keep rate" not in repr(comparison)


@pytest.mark.parametrize(("module", "package"), [("tensorboard", "tensorboard"), ("mlflow", "mlflow-skinny")])
def test_a_missing_extra_is_named(write, monkeypatch, module, package):
    experiment = write("artifact_location: x\nexperiment_id: '1'\n", "mlruns/1/meta.yaml").parent
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(ar.InputError, match=f'needs the {module} extra. Run: .* -m pip install "{package}>='):
        ar.read_results(TOOLS / "events" if module == "tensorboard" else experiment)


@pytest.mark.parametrize("place", ["lightning_logs", "events"])
def test_lightning(place):
    logged = pd.read_csv(TOOLS / "lightning_logs/version_0/metrics.csv")
    log = ar.read_results(TOOLS / place)
    assert (log.kind, log.metric, log.kept, log.runs) == ("curve", "val_loss", 0, logged["step"].nunique())
    for name in ("val_loss", "train_loss", "test_acc"):
        assert list(log.frame[name].dropna()) == pytest.approx(list(logged[name].dropna()))
    assert legend(log.plot()) == ["val_loss", "train_loss", "best: 0.58598 at step 35"]
    assert "keep" not in (repr(log) + log.html(with_plot=False).partition("</style>")[2]).lower()


def test_keras():
    logged = pd.read_csv(TOOLS / "keras.log")
    for source in (TOOLS / "keras.log", logged, logged.drop(columns="epoch"), logged.set_index("epoch")):
        log = ar.read_results(source)
        assert (log.kind, log.metric, log.summary().best_iteration) == ("curve", "val_loss", "8")
        assert log.best == pytest.approx(logged["val_loss"].min())
    assert ar.read_results(logged, metric="val_accuracy").best == logged["val_accuracy"].max()
    twice = ar.read_results(TOOLS / "keras-twice.csv")
    assert (list(twice.segments["runs"]), len(twice.plot().axes)) == ([4, 4], 2)


def test_trainer_s_state_has_trainer_s_best(tmp_path):
    state = json.loads((TOOLS / "trainer/trainer_state.json").read_text())
    log = ar.read_results(TOOLS / "trainer")
    assert (log.metric, log.best, log.frame["metric"].count()) == ("eval_accuracy", state["best_metric"], 6)
    assert log.summary().best_iteration == str(state["best_global_step"])
    assert log.frame["final_eval_loss"].count() == 1
    shutil.copytree(
        TOOLS / "trainer",
        tmp_path / "out",
        ignore=lambda folder, _: ["trainer_state.json"] * folder.endswith("trainer"),
    )
    assert find_logs(tmp_path) == [tmp_path / "out/checkpoint-48/trainer_state.json"]


def test_ray_tune():
    log = ar.read_results(TOOLS / "tune")
    assert figures(log) == figures(ar.read_results(TOOLS / "tune.csv")) == ("val_loss", "lower", 0.65, 0.45)
    assert list(log.frame["description"]) == ["lr=0.3", "lr=0.1", "lr=0.9"]
    assert list(log.frame["status"]) == ["terminated", "terminated", "crash"]
    assert list(ar.compare(TOOLS / "tune").summary()["best"]) == [0.5333, 0.3333, 1.8]
    for file in (TOOLS / "tune").glob("*_00001/[pr][re]*"):
        assert "best 0.3333 at training_iteration 3" in repr(ar.read_results(file))


def test_openevolve():
    log = ar.read_results(TOOLS / "openevolve")
    best = json.loads((TOOLS / "openevolve/checkpoints/checkpoint_6/metadata.json").read_text())["best_program_id"]
    assert (figures(log), log.frame["program_id"][4]) == (("combined_score", "higher", 1 / 7, 0.5), best)
    assert (list(log.frame["iteration"]), log.frame["status"][3]) == (list(range(7)), "crash")
    last = ar.read_results(TOOLS / "openevolve/checkpoints/checkpoint_6/metadata.json")
    assert (last.runs, last.best) == (6, 0.5)
    assert "No program is saved for 1 iteration" in last.notes[0]


def test_an_earlier_run_in_openevolve_s_folder_is_a_segment_of_its_own(tmp_path):
    shutil.copytree(TOOLS / "openevolve", tmp_path / "out")
    for file in list(tmp_path.glob("out/*/checkpoint_3/programs/*")):
        program = json.loads(file.read_text())
        program |= {key: program[key] and f"old{program[key]}" for key in ("id", "parent_id")}
        program |= {"timestamp": program["timestamp"] - 999, "metrics": {"combined_score": 80}}
        file.with_stem(program["id"]).write_text(json.dumps(program))
    assert ar.read_results(tmp_path / "out").segments[["runs", "best"]].to_numpy().tolist() == [[4, 80], [7, 0.5]]


def test_each_tool_s_log_is_found_once():
    assert sorted(path.relative_to(TOOLS).as_posix() for path in find_logs(TOOLS)) == [
        *("events/version_0", "keras-twice.csv", "keras.log", "lightning_logs/version_0/metrics.csv", "openevolve"),
        *("trainer/trainer_state.json", "tune", "tune.csv"),
    ]


def test_what_cannot_be_read_is_refused_with_the_cause(write, tmp_path):
    with contextlib.closing(sqlite3.connect(tmp_path / "shop.db")) as shop:
        shop.execute("CREATE TABLE runs (price)")
    for source, message in [
        (tmp_path / "shop.db", "neither Optuna nor MLflow"),
        (write((tmp_path / "shop.db").read_bytes()[:150], "cut.db"), "cannot read .* damaged"),
        (write(b"\x80\x04N.", "tuner.pkl"), "is a pickle"),
        (write('{"log_history": [{"step": 1, "lo', "trainer_state.json"), "not a whole JSON object"),
        (write("words", "events.out.tfevents.1"), "has no scalars"),
        ("postgresql://me:secret@localhost/studies", "^That is a server's address"),
        (pd.DataFrame({"city": ["Oslo"]}), "The DataFrame is not a log"),
    ]:
        with pytest.raises(ar.InputError, match=message):
            ar.read_results(source)


@pytest.mark.parametrize("name", ["events/version_0", "tune", "openevolve"])
def test_a_store_s_links_do_not_lead_out_of_a_served_folder(tmp_path, monkeypatch, name):
    shutil.copytree(TOOLS / name, tmp_path / "log", copy_function=lambda source, link: Path(link).symlink_to(source))
    monkeypatch.setattr(confinement, "_root", tmp_path)
    with pytest.raises(ar.InputError, match=r"leads outside|no program that can be read"):
        ar.read_results(tmp_path / "log")
