"""The metric, the direction and the segments of a log, and what its summary makes of them."""

import json

import pytest

import autoresearch_nb as ar

LOWER = "# metric_direction: lower_is_better\n"


def table(*rows, header="metric|status|description"):
    return "\n".join([header, *rows, ""])


def test_decisions_show_the_direction_and_it_is_labelled_as_inferred(read):
    log = read(table("9|keep|a", "7|keep|b", "8|discard|c", header="score|status|description"))
    assert (log.direction, log.direction_inferred) == ("lower", True)
    assert "score: lower is better (inferred from 2 of 2 decisions)." in repr(log)
    assert "inferred" in log.plot().axes[0].get_ylabel()


@pytest.mark.parametrize(
    ("name", "direction"),
    [("val_loss", "lower"), ("top1_acc", "higher"), ("errors_per_sec", "higher"), ("score", None)],
)
def test_the_name_tells_if_there_are_no_decisions(read, name, direction):
    assert read(table("9|keep|a", header=f"{name}|status|description")).direction == direction


def test_one_odd_decision_does_not_overrule_the_name_but_three_do(read):
    rows, header = ["1|keep|a", "2|keep|b", "3|keep|c", "4|keep|d"], "loss|status|description"
    assert read(table(*rows[:2], header=header)).direction == "lower"
    assert read(table(*rows, header=header)).direction == "higher"


def test_divided_decisions_leave_the_direction_open(write):
    path = write(table("5|baseline|a", "6|keep|b", "7|discard|c", "4|keep|d", "3|discard|e"))
    with pytest.warns(UserWarning, match='Give direction="higher" or "lower"'):
        log = ar.read_results(path)
    assert (log.direction, log.best, log.summary().gain) == (None, None, None)
    chosen = ar.read_results(path, direction="higher")
    assert (chosen.best, chosen.direction_inferred) == (6, False)


def test_a_guard_s_direction_is_not_the_metric_s(read):
    assert read("# guard_direction: lower_is_better\n" + table("5|baseline|a")).direction is None


def test_the_metric_is_the_column_that_explains_the_decisions(read):
    rows = ["8|100|0.5|keep", "16|200|0.4|discard", "16|300|0.7|keep", "4|400|0.6|discard", "4|500|0.8|keep"]
    log = read(table(*rows, header="width|total_calls|quality|status"))
    assert (log.metric, log.metric_choices, log.best) == ("quality", [], 0.8)


def test_columns_that_explain_them_equally_are_listed(write):
    path = write(table("0.5|90|3|keep", "0.7|80|3|keep", "0.6|95|4|discard", header="f1|p95|memory_gb|status"))
    with pytest.warns(UserWarning, match="it may be f1, p95. The first is used; choose with metric="):
        assert ar.read_results(path).metric_choices == ["f1", "p95"]
    log = ar.read_results(path, metric="P95")
    assert (log.direction, log.best, log.metric_choices) == ("lower", 80, [])


def test_a_declared_direction_is_not_applied_to_another_column(read):
    log = read(LOWER + table("9|0.5|baseline", "8|0.7|keep", header="metric|accuracy|status"), metric="accuracy")
    assert (log.direction, log.best, list(log.frame["logged_metric"])) == ("higher", 0.7, [9, 8])


def test_a_log_without_decisions_has_a_best_measured_value_only(read):
    log = read("run,note,accuracy\n1,a,0.5\n2,b,0.7\n3,c,0.6\n")
    assert (log.baseline, log.best) == (0.5, None)
    assert "best measured 0.7 at #2" in repr(log)


def test_a_crashed_first_run_is_no_baseline(read):
    log = read(LOWER + table("1|crash|baseline", "9|keep|a", "8|keep|b"))
    assert (log.baseline, log.best) == (9, 8)
    assert "The first run gives no baseline, so #1 stands for it." in log.notes


def test_a_new_baseline_opens_a_segment(read):
    log = read(LOWER + table("10|baseline|a", "8|keep|b", "500|baseline|harder test", "450|keep|c"))
    assert list(log.frame["segment"]) == [0, 0, 1, 1]
    assert (log.baseline, log.best, log.segment(0).best) == (500, 450, 8)
    assert log.segments[["runs", "baseline", "best"]].to_numpy().tolist() == [[2, 10, 8], [2, 500, 450]]
    assert "The log has 2 segments" in log.notes[0]


@pytest.mark.parametrize(("closing", "segments", "best"), [(79, 1, 80), (5, 2, 5)])
def test_a_closing_baseline_near_the_last_keep_is_a_repeat(read, closing, segments, best):
    log = read(LOWER + table("100|baseline|a", "80|keep|b", f"{closing}|baseline|c"))
    assert (len(log.segments), log.best) == (segments, best)


@pytest.mark.parametrize(
    "content",
    [
        table("0|9|keep", "1|8|keep", "2|7|keep", "0|50|keep", header="iteration|metric|status"),
        table("a|9|keep", "a|8|keep", "a|7|keep", "b|50|keep", header="metric_name|metric|status"),
        table("9|keep|baseline", "8|keep|a", "7|keep|b") + table("50|keep|baseline"),
        LOWER + table("9|keep|a", "8|keep|b", "7|keep|c", "# metric_direction: higher", "50|keep|d"),
    ],
)
def test_other_signs_of_a_new_segment(read, content):
    assert list(read(content).frame["segment"]) == [0, 0, 0, 1]


def test_each_config_line_opens_a_segment_with_its_own_direction(read):
    entries = [
        {"type": "config", "metricName": "ms", "bestDirection": "lower"},
        *({"run": at, "metric": value, "status": "keep"} for at, value in [(1, 9), (2, 7)]),
        {"type": "config", "metric_name": "coverage", "direction": "higher"},
        *({"run": at, "metric": value, "status": "keep"} for at, value in [(3, 60), (4, 70)]),
    ]
    log = read("\n".join(map(json.dumps, entries)))
    assert log.direction is None
    assert log.segments[["metric", "direction", "best"]].to_numpy().tolist() == [
        ["ms", "lower", 7],
        ["coverage", "higher", 70],
    ]
    assert [ax.get_ylabel() for ax in log.plot().axes] == ["ms (lower is better)", "coverage (higher is better)"]


def test_summary(read):
    rows = [
        "200|keep|baseline",
        "180|keep|small",
        "0|crash|x",
        "190|discard|y",
        "150|keep|large",
        "170|discard|z",
        "160|discard|w",
    ]
    summary = read(LOWER + table(*rows)).summary()
    assert (summary.gain, summary.gain_percent, summary.keep_rate) == (50, 25, 0.4)
    assert summary.top_wins[["description", "gain"]].to_numpy().tolist() == [["large", 30], ["small", 20]]
    assert (summary.since_best, summary.plateau, summary.noise, len(summary.doubtful_keeps)) == (2, False, None, 0)


def test_a_gain_is_positive_from_a_negative_baseline_and_has_no_percentage_from_zero(read):
    assert read(table("-4|baseline|a", "-1|keep|b")).summary().gain_percent == 75
    from_zero = read(table("0|baseline|a", "3|keep|b")).summary()
    assert (from_zero.gain, from_zero.gain_percent) == (3, None)


@pytest.mark.parametrize(("discards", "plateau"), [(14, False), (15, True)])
def test_a_plateau_counts_measured_attempts(read, discards, plateau):
    log = read(LOWER + table("9|baseline|a", "8|keep|b", *["9|discard|c"] * discards, *["0|crash|d"] * 5))
    assert log.summary().plateau is plateau


def doubts(log):
    return dict(log.summary().doubtful_keeps[["description", "doubt"]].to_numpy().tolist())


@pytest.mark.parametrize(
    ("description", "doubt"),
    [
        ("random seed 42→137", "only changes the seed"),
        ("Change seed to 7 (lucky?)", "only changes the seed"),
        ("SEED=3", "only changes the seed"),
        ("wider layers and seed 1 -> 2", "changes the seed"),
        ("Confirmation run", "the same code, measured again"),
        ("mean over 3 seeds with a wider layer", None),
        ("seed the cache at start", None),
        ("new seed data for the shop", None),
        ("repeat the key heads", None),
    ],
)
def test_a_keep_that_changes_the_seed(read, description, doubt):
    assert doubts(read(LOWER + table("9|baseline|a", f"5|keep|{description}"))).get(description) == doubt


def test_noise_comes_from_repeats_of_the_same_code(read):
    summary = (
        log := read(LOWER + table("100|baseline|a", "102|baseline|b", "101|keep|small", "60|keep|large"))
    ).summary()
    assert summary.noise == pytest.approx(2**0.5)
    assert doubts(log) == {"small": "within noise"}


def test_noise_from_a_list_of_readings_a_column_a_comment_or_the_caller(read):
    readings = table("10|baseline|9 10 11", "5|keep|4 5 6", header="metric|status|readings")
    assert read(readings).summary().noise == 1
    assert read(readings, noise=3).summary().noise == 3
    assert read("# noise: 0.5\n" + readings).summary().noise == 0.5
    assert read(table("10|0.25|keep", header="loss|loss_std|status")).summary().noise == 0.25
    assert read(table("10|baseline|3", "5|keep|4", header="metric|status|readings")).summary().noise is None


def test_different_experiments_give_no_noise_but_near_misses_cast_doubt(read):
    log = read(LOWER + table("100|baseline|a", "101|discard|b", "99|keep|c", "60|keep|d", "61|discard|e", "59|keep|f"))
    assert log.summary().noise is None
    assert doubts(log) == dict.fromkeys("cf", "no larger than the near misses")


def test_keeps_that_gain_nothing(read):
    log = read(LOWER + table("9|baseline|a", "9|keep|same", "10|keep|worse", "9.999|keep|tiny"))
    assert doubts(log) == {"same": "no gain", "worse": "worse than the keep before", "tiny": "under 0.1%"}


@pytest.mark.parametrize("name", ["pass_at_1", "branch_coverage", "best_val_acc", "information_gain"])
def test_a_metric_whose_name_has_a_word_of_another_role(read, name):
    rows = ["1|7|0.5|11|keep", "2|8|0.7|12|keep", "3|9|0.6|11|discard_slow"]
    log = read(table(*rows, header=f"parent_id|created_at|{name}|memory_gb|status"))
    assert (log.metric, log.metric_choices, log.best, log.summary().keep_rate) == (name, [], 0.7, 0.5)


def test_a_header_of_unknown_names(read):
    log = read("epoch,error\n1,0.5\n2,0.4\n3,0.3\n")
    assert (log.metric, log.direction, list(log.frame["iteration"])) == ("error", "lower", [1, 2, 3])


@pytest.mark.parametrize(("noise", "readings", "doubted"), [(1, 1, True), (1, 9, False), (0, 1, False)])
def test_many_readings_or_no_noise_make_a_small_gain_sure(read, noise, readings, doubted):
    rows = [f"2000|baseline|a|3|{noise}", f"1999|keep|b|{readings}|{noise}"]
    assert bool(doubts(read(LOWER + table(*rows, header="metric|status|description|readings|noise")))) is doubted
