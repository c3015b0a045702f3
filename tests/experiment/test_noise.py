import pytest

from autoresearch_nb.experiment.noise import MAX_READINGS, Noise, compare, simulate


@pytest.mark.parametrize(
    ("trouble", "false_keeps", "found", "readings"),
    [
        ({}, 0.5, 0.9, 2.5),
        ({"drift": 0.02}, 1, 0.85, 3.5),
        ({"drift": -0.02}, 1, 0.85, 3.5),
        ({"strays": 0.05}, 1, 0.85, 3.5),
    ],
)
def test_noise_is_not_progress(trouble, false_keeps, found, readings):
    rates = simulate(MAX_READINGS, 6, runs=100, **trouble)
    assert rates.false_keeps <= false_keeps
    assert rates.found >= found
    assert rates.readings <= readings


def judge(baseline, candidate, **options):
    test, asked = compare(Noise.of(baseline), **options), []
    try:
        asked.append(next(test))
        while True:
            asked.append(
                test.send(candidate if asked[-1] == "candidate" else baseline[asked.count("incumbent") % len(baseline)])
            )
    except StopIteration as end:
        return end.value, asked


def test_a_deterministic_metric_costs_one_reading():
    assert [
        (verdict.is_better, len(asked)) for verdict, asked in (judge([5, 5, 5], value) for value in (5.001, 5, 4))
    ] == [(True, 1), (False, 1), (False, 1)]


@pytest.mark.parametrize("baseline", [[-0.9700, -0.9704] * 3, [-0.9704, -0.9700] * 3, [-0.9700, -0.9704, -0.9700]])
def test_a_gain_inside_the_spread_of_the_baseline_is_noise(baseline):
    verdict, _ = judge(baseline, -0.9699)
    assert (verdict.is_better, verdict.within_noise) == (False, True)


def test_noise_comes_from_repeats_and_not_from_the_gap_between_experiments():
    verdict, _ = judge([-100, -101, -99], -60)
    assert verdict.is_better
    assert verdict.promoted().sigma < 1.5


@pytest.mark.parametrize("cap", [1, 2, 3, 5])
def test_the_cap_holds(cap):
    assert len(judge([1, 2, 3], 4, cap=cap)[1]) <= cap
