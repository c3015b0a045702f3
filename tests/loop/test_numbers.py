import pandas as pd
import pytest

import autoresearch_nb as ar
from autoresearch_nb.experiment import requirements

VERIFY = """read a b < value.txt; echo "METRIC value=$a"; echo "METRIC memory_mb=$b"; echo METRIC seconds=1 >&2"""


@pytest.fixture
def run(project):
    project.write({"value.txt": "10 100\n"}, commit=True)
    changes = "9 300", "2 900", "2 901", "2 nan", "12 50", "11 400", "8 500"
    return project.loop(*changes, verify=VERIFY, require="memory_mb <= 500")


def test_every_metric_line_is_a_column_and_a_gain_past_a_limit_is_not_kept(run):
    table = pd.read_csv(run.path / "results.tsv", sep="\t", skiprows=1)
    assert list(table.status) == ["baseline", "keep", "discard", "discard", "discard", "keep"]
    assert list(table.memory_mb.fillna(0)) == [100, 300, 0, 50, 400, 500]
    assert list(table.columns[-3:]) == ["metric_seconds", "value", "memory_mb"]
    assert table.reason[2] == "it gives no number for memory_mb, and `memory_mb <= 500` is required"
    assert ar.read_results(run.path).best == 8
    assert run.reproduce().identical


def test_the_pareto_front(run):
    assert list(run.pareto("memory_mb").iteration) == [3, 0, 1, 5]
    assert list(run.pareto("memory_mb (higher)", "value").iteration) == [5]
    front = next(each for each in run.plot("memory_mb").axes[0].collections if each.get_label() == "Pareto front")
    assert front.get_offsets().tolist() == [[50, 12], [100, 10], [300, 9], [500, 8]]
    with pytest.raises(ar.InputError, match="Did you mean memory_mb"):
        run.plot("memory_gb")


def test_each_tuned_parameter_is_a_column_and_has_an_importance(project):
    project.write({"set.sh": 'A=9  # tune: 0..100\nB=9  # tune: 0..100\nKIND="x"  # tune: x, y\n'}, commit=True)
    verify = ". ./set.sh && echo $(( 100 * (A - 70) * (A - 70) + B ))"
    run = ar.loop(**project.config(scope="set.sh", verify=verify, iterations=20))
    table = run.ledgers["results"]
    assert list(table.metric) == list(100 * (table.A - 70) ** 2 + table.B)
    assert set(table.KIND) == {"x", "y"}
    assert run.importance().parameter[0] == "A"
    assert run.plot("importance").axes[0].get_yticklabels()[-1].get_text() == "A"


def test_how_limits_are_written():
    limits = requirements.parse(["a<=8,000, 0 < b <= 1e-3 and CV accuracy ≥ .5"])
    assert list(map(str, limits)) == ["a <= 8000", "b > 0", "b <= 0.001", "CV accuracy >= 0.5"]


@pytest.mark.parametrize(
    "keys",
    [
        *({"require": text} for text in ("memory", "a <= 8GB", "a =< 1", "a < b", "1 < 2", "a <= nan", 5)),
        *({"prune": "soon"}, {"track": "wandb"}, {"notify": "hunter2"}, {"notify": "nosuch://hunter2"}),
        {"notify": "$NOT_SET_ANYWHERE"},
    ],
)
def test_a_bad_value_is_refused_before_anything_runs(project, keys):
    with pytest.raises(ar.InputError, match=f"^{next(iter(keys))}") as caught:
        project.loop(1, **keys)
    assert "hunter2" not in str(caught.value)
    assert not (project.path / "loop").exists()


@pytest.mark.parametrize("keys", [{"require": "memory_gb < 1"}, {"prune": True}])
def test_what_verify_does_not_print_is_refused_before_the_first_attempt(project, keys):
    run = project.loop(1, verify=VERIFY, **keys)
    assert (run.status, run.reason.partition(":")[0]) == ("ERROR", next(iter(keys)))


STEPS = """read v wait < value.txt; for i in 9 8 7 6 5 4 3 2 1 0; do echo "%s$((v + i))"; [ $i = 5 ] && sleep $wait; done; true"""


@pytest.mark.parametrize(
    ("pruner", "label"), [("median", "METRIC value="), ("percentile", "value: "), ("halving", "METRIC value=")]
)
def test_a_loser_is_pruned_and_a_winner_is_not(project, pruner, label):
    project.write({"value.txt": "10 0\n"}, commit=True)
    verify = STEPS % label
    run = project.loop("11 0", "9 0", "50 25", "5 0.3", verify=verify, prune=pruner)
    table = run.ledgers["results"]
    assert list(table.status) == ["baseline", "discard", "keep", "pruned", "keep"]
    assert table.reason[3] == "it was behind at step 2 of 10"
    assert run.reproduce().identical


def test_a_curve_is_drawn_while_its_reading_runs_and_nothing_is_pruned_unasked(project, tmp_path, wait_until):
    project.write({"value.txt": "10 0\n"}, commit=True)
    verify = (STEPS % "METRIC value=").replace(
        "sleep $wait", f"while [ $wait = 1 -a ! -e {tmp_path}/go ]; do sleep .1; done"
    )
    run = project.loop("11 0", "9 0", "50 1", verify=verify, wait=False)

    def drawn():
        plots = [section.blocks[1:] for section in run._driver.report().sections[:1]]
        lines = plots[0][0].draw().axes[0].lines if plots and plots[0] else []
        return [list(line.get_ydata()) for line in lines if line.get_label() == "attempt 3, now"]

    wait_until(lambda: run.path and any(run.path.glob("live/attempts-0003*")))
    wait_until(lambda: drawn() == [[59, 58, 57, 56, 55]])
    (tmp_path / "go").touch()
    assert run.wait().ledgers["results"].metric[3] == 50
